//! The workspaces that a class's server keeps for learners with only a browser.
//!
//! Each has a thread and a runtime to itself, so that one learner's store holds up nobody else.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::JoinHandle;

use axum::response::IntoResponse;
use tokio::sync::{Mutex, oneshot};
use tokio_util::sync::CancellationToken;

use super::shared::Shared;
use super::watcher::Watcher;
use crate::error::{Doing, Error, Result};
use crate::tutor::shell::ShellPod;
use crate::tutor::{Activities, Ending, SharedClass};
use crate::web::feed::feed;

const OPENING: &str = "open your workspace";

struct Open {
    shared: Arc<Shared>,
    thread: JoinHandle<()>,
}

pub struct HostedWorkspaces {
    class: Arc<SharedClass>,
    shell_image: String,
    /// The folder of the page's libraries.
    pub libraries: PathBuf,
    /// Each has a lock of its own, so that opening one holds up no other.
    open: Mutex<HashMap<u32, Arc<Mutex<Option<Open>>>>>,
    closing: CancellationToken,
}

/// What one workspace's thread is given.
struct Hosting {
    class: Arc<SharedClass>,
    number: u32,
    token: String,
    shell_pod: Arc<ShellPod>,
    closing: CancellationToken,
}

impl Hosting {
    fn run(self, opened: oneshot::Sender<Result<Arc<Shared>>>) {
        let Self { class, number, token, shell_pod, closing } = self;
        let prepare = || -> Result<_> {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().doing(OPENING)?;
            Ok((runtime, Activities::new(&class.session_for(number, &token, shell_pod)?)?))
        };
        let (runtime, activities) = match prepare() {
            Ok(prepared) => prepared,
            Err(error) => return drop(opened.send(Err(error))),
        };
        let (shared, mut calls) = Shared::new(&activities);
        if opened.send(Ok(shared.clone())).is_err() {
            return;
        }
        // The tutor is dropped and never closed, since closing it would remove the lab.
        let failure = runtime.block_on(Box::pin(async {
            tokio::select! {
                biased;
                () = class.removal_of(number) => None,
                () = closing.cancelled() => None,
                ended = shared.serve(&mut calls, &activities) => ended.err(),
            }
        }));
        shared.terminals.close();
        activities.show_ending(class.farewell(number).map(Ending::Farewell).or(failure.map(Ending::Failure)));
        drop(activities);
        shared.changed.send_replace(());
    }
}

impl HostedWorkspaces {
    pub fn new(class: Arc<SharedClass>, shell_image: String, libraries: PathBuf) -> Self {
        Self { class, shell_image, libraries, open: Mutex::default(), closing: CancellationToken::new() }
    }

    /// The workspace of the learner whose `token` this is. It is opened if need be.
    pub async fn of(&self, number: u32, token: String) -> Result<Arc<Shared>> {
        let slot = self.open.lock().await.entry(number).or_default().clone();
        let mut open = slot.lock().await;
        if let Some(Open { shared, .. }) = open.as_ref().filter(|it| !it.thread.is_finished()) {
            return Ok(shared.clone());
        }
        if self.closing.is_cancelled() {
            return Err(Error::environment("the class's server is stopping"));
        }
        let shell_pod = Arc::new(self.class.shell_pod(number, &self.shell_image).await?);
        let hosting = Hosting { class: self.class.clone(), number, token, shell_pod, closing: self.closing.clone() };
        let (opened, has_opened) = oneshot::channel();
        let thread = std::thread::Builder::new().spawn(|| hosting.run(opened)).doing(OPENING)?;
        let shared = has_opened.await.doing(OPENING)??;
        Ok(open.insert(Open { shared, thread }).shared.clone())
    }

    /// A feed of the learner's terminal, as text. Nothing can be typed through it.
    pub async fn watch(&self, number: u32) -> Result<impl IntoResponse + use<>> {
        let slot = self.open.lock().await.get(&number).cloned().unwrap_or_default();
        let shared = slot.lock().await.as_ref().map(|it| it.shared.clone());
        let shared = shared.ok_or_else(|| Error::input("this learner has no terminal in a browser"))?;
        let (changes, mut watcher) = (shared.terminals.activity(), Watcher::of(shared));
        Ok(feed(changes, move || Ok(serde_json::to_string(&watcher.screen()).doing("describe the terminal")? + "\n")))
    }

    /// Returns once none of them will touch the cluster or the disk again.
    pub async fn close(&self) {
        self.closing.cancel();
        let slots = std::mem::take(&mut *self.open.lock().await);
        for slot in slots.into_values() {
            if let Some(open) = slot.lock().await.take() {
                let _ = tokio::task::spawn_blocking(|| open.thread.join()).await;
            }
        }
    }
}
