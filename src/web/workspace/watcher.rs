//! What the instructor sees of a learner's terminal. The learner is shown that it exists for as long as it does.

use std::num::NonZeroU16;
use std::sync::Arc;

use serde::Serialize;

use super::state::Workspace;
use super::terminal::{Output, Position};

pub struct Watcher {
    workspace: Arc<Workspace>,
    parser: vt100::Parser,
    read: Option<Position>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Watched {
    text: String,
}

impl Watcher {
    pub fn of(workspace: Arc<Workspace>) -> Self {
        workspace.watchers.send_modify(|count| *count += 1);
        Self { workspace, parser: vt100::Parser::default(), read: None }
    }

    /// The screen of the terminal that was last typed in.
    pub fn screen(&mut self) -> Option<Watched> {
        let (position, output) = self.workspace.terminals.peek(self.read.take())?;
        let [rows, columns] = position.size;
        match output {
            Output::More(bytes) => self.parser.process(&bytes),
            Output::Replay(bytes) => {
                self.parser = vt100::Parser::new(NonZeroU16::new(rows)?, NonZeroU16::new(columns)?, 0);
                self.parser.process(&bytes);
            }
            Output::Ended => return None,
        }
        self.read = Some(position);
        let lines: Vec<String> = self.parser.screen().rows(0, columns).collect();
        Some(Watched { text: lines.join("\n").trim_end().to_owned() })
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.workspace.watchers.send_modify(|count| *count -= 1);
    }
}
