//! The handle through which every front end reaches a learner's tutor, from any thread.

use std::process::Command as Program;

use tokio::sync::{mpsc, oneshot, watch};

use super::command::{Activity, Command, Reply};
use super::publisher::Publisher;
use super::view::{Ending, State, Status, View};
use crate::error::{Error, Result};

/// The most requests that are served at once. More wait for their turn.
pub const REQUESTS_AT_ONCE: usize = 16;

pub enum Request {
    Command(Command, oneshot::Sender<Result<Reply>>),
    Shell(oneshot::Sender<Result<Program>>),
}

#[derive(Clone)]
pub struct Tutor {
    requests: mpsc::Sender<Request>,
    view: watch::Receiver<View>,
}

/// The other end of a [`Tutor`].
pub struct Inbox {
    pub requests: mpsc::Receiver<Request>,
    pub view: Publisher,
}

fn stopping() -> Error {
    Error::environment("podlab is stopping")
}

impl Tutor {
    pub(super) fn new() -> (Self, Inbox) {
        let (sender, requests) = mpsc::channel(REQUESTS_AT_ONCE);
        let view = Publisher::default();
        (Self { requests: sender, view: view.watch() }, Inbox { requests, view })
    }

    async fn ask<T>(&self, request: impl FnOnce(oneshot::Sender<Result<T>>) -> Request) -> Result<T> {
        let (reply, replied) = oneshot::channel();
        self.requests.send(request(reply)).await.map_err(|_| stopping())?;
        replied.await.map_err(|_| stopping())?
    }

    pub async fn send(&self, command: Command) -> Result<Reply> {
        self.ask(|reply| Request::Command(command, reply)).await
    }

    /// The learner's own shell, with kubectl pointed at their lab.
    pub async fn shell(&self) -> Result<Program> {
        self.ask(Request::Shell).await
    }

    pub fn view(&self) -> View {
        self.view.borrow().clone()
    }

    pub fn watch(&self) -> watch::Receiver<View> {
        let mut views = self.view.clone();
        views.mark_unchanged();
        views
    }

    /// Whether the tutor has gone, so that its view will not change again.
    pub fn is_closed(&self) -> bool {
        self.view.has_changed().is_err()
    }

    /// Waits for a view that `is_wanted`.
    pub async fn shows(&self, is_wanted: impl FnMut(&View) -> bool) -> Result<View> {
        Ok(self.watch().wait_for(is_wanted).await.map_err(|_| stopping())?.clone())
    }

    /// Begins the activity, and waits while it is prepared. It returns whether there is anything to work on.
    pub async fn begin(&self, activity: Activity) -> Result<bool> {
        self.send(Command::Begin(activity)).await?;
        Ok(self.shows(|view| view.state != State::Preparing).await?.state == State::Working)
    }

    /// Waits until the activity has been cleaned up after, and says how it ended.
    pub async fn ended(&self) -> Result<Option<Ending>> {
        match self.shows(|view| view.state == State::Idle).await? {
            View { status: Status::Trouble(failure), .. } => Err(failure),
            view => Ok(view.ending),
        }
    }
}
