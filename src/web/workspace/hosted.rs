//! The workspaces that a class's server keeps for learners with only a browser.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use axum::response::IntoResponse;
use tokio::sync::Mutex;

use super::state::Workspace;
use super::watcher::Watcher;
use crate::error::{Doing, Error, Result};
use crate::tutor::server::SharedClass;
use crate::web::feed::feed;

/// Each learner's workspace has a lock of its own, so that opening one holds up no other.
type Slot = Arc<Mutex<Option<Arc<Workspace>>>>;

pub struct HostedWorkspaces {
    class: Arc<SharedClass>,
    shell_image: String,
    /// The folder of the page's libraries.
    pub libraries: PathBuf,
    slots: Mutex<HashMap<u32, Slot>>,
}

impl HostedWorkspaces {
    pub fn new(class: Arc<SharedClass>, shell_image: String, libraries: PathBuf) -> Self {
        Self { class, shell_image, libraries, slots: Mutex::default() }
    }

    /// The learner's workspace, which is opened if need be.
    pub async fn of(&self, number: u32) -> Result<Arc<Workspace>> {
        let slot = self.slots.lock().await.entry(number).or_default().clone();
        let mut open = slot.lock().await;
        if let Some(workspace) = open.as_ref().filter(|workspace| !workspace.tutor.is_closed()) {
            return Ok(workspace.clone());
        }
        let (tutor, shell_pod) = self.class.attach_browser(number, &self.shell_image).await?;
        Ok(open.insert(Workspace::open(tutor, Some(shell_pod))).clone())
    }

    /// A feed of the learner's terminal, as text. Nothing can be typed through it.
    pub async fn watch(&self, number: u32) -> Result<impl IntoResponse + use<>> {
        let slot = self.slots.lock().await.get(&number).cloned().unwrap_or_default();
        let workspace = slot.lock().await.clone();
        let workspace = workspace.ok_or_else(|| Error::input("this learner has no terminal in a browser"))?;
        let changes = workspace.terminals.activity();
        let watcher = Watcher::of(workspace);
        Ok(feed(changes, move || Ok(serde_json::to_string(&watcher.screen()).doing("describe the terminal")? + "\n")))
    }
}
