//! Carries what a route asks for to the tutor, which lives on another thread.

use std::convert::Infallible;
use std::process::Command as Program;

use futures::StreamExt;
use tokio::sync::{mpsc, oneshot};

use crate::error::{Error, Result};
use crate::exam::Marks;
use crate::tutor::exam_gate::latest_marks;
use crate::tutor::{Activities, Reply, Request, no_exam};

/// More wait for their turn.
const AT_ONCE: usize = 16;

enum Call {
    Send(Request, oneshot::Sender<Result<Reply>>),
    Shell(oneshot::Sender<Result<Program>>),
    Marks(oneshot::Sender<Result<Marks>>),
}

pub struct Caller(mpsc::Sender<Call>);

pub struct Calls(mpsc::Receiver<Call>);

pub fn channel() -> (Caller, Calls) {
    let (sender, receiver) = mpsc::channel(AT_ONCE);
    (Caller(sender), Calls(receiver))
}

impl Caller {
    async fn call<T>(&self, call: impl FnOnce(oneshot::Sender<Result<T>>) -> Call) -> Result<T> {
        let (reply, replied) = oneshot::channel();
        let _ = self.0.send(call(reply)).await;
        replied.await.unwrap_or_else(|_| Err(Error::environment("podlab is stopping")))
    }

    pub async fn send(&self, request: Request) -> Result<Reply> {
        self.call(|reply| Call::Send(request, reply)).await
    }

    pub async fn shell(&self) -> Result<Program> {
        self.call(Call::Shell).await
    }

    /// Of the last exam.
    pub async fn marks(&self) -> Result<Marks> {
        self.call(Call::Marks).await
    }
}

impl Calls {
    pub async fn answer(&mut self, activities: &Activities) -> Infallible {
        let session = activities.session();
        let answer_one = async |call| match call {
            Call::Send(request, reply) => drop(reply.send(Box::pin(activities.send(request)).await)),
            Call::Shell(reply) => drop(reply.send(session.shell().await)),
            Call::Marks(reply) => drop(reply.send(latest_marks(session).and_then(|marks| marks.ok_or_else(no_exam)))),
        };
        futures::stream::poll_fn(|context| self.0.poll_recv(context)).for_each_concurrent(AT_ONCE, &answer_one).await;
        std::future::pending().await
    }
}
