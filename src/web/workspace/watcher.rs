//! What the instructor sees of a learner's terminal. The learner is shown that it exists for as long as it does.

use std::sync::Arc;

use serde::Serialize;

use super::state::Workspace;

pub struct Watcher {
    workspace: Arc<Workspace>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Watched {
    text: String,
}

impl Watcher {
    pub fn of(workspace: Arc<Workspace>) -> Self {
        workspace.watchers.send_modify(|count| *count += 1);
        Self { workspace }
    }

    /// The screen of the terminal that was last typed in.
    pub fn screen(&self) -> Option<Watched> {
        self.workspace.terminals.latest_text().map(|text| Watched { text })
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.workspace.watchers.send_modify(|count| *count -= 1);
    }
}
