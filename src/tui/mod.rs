//! The terminal's front ends of the tutor: the workbench, the one-pane screen, and plain lines where there is no terminal.

mod controls;
mod draw;
mod encode;
mod keys;
mod page;
mod panel;
mod plain;
mod screen;
mod shell;
mod terminal;
#[cfg(test)]
mod tests;

use std::io::IsTerminal;

pub use self::plain::pass_on_class_news;
use crate::error::Result;
use crate::store::AttemptRecord;
use crate::tutor::Tutor;

/// Whether a person is at the keys of a terminal that can be drawn on.
pub fn has_screen() -> bool {
    std::io::stdin().is_terminal()
        && std::io::stdout().is_terminal()
        && std::env::var("TERM").is_ok_and(|term| term != "dumb")
}

/// Returns when the learner quits, or the activity has no more for them, with the results that went with the screen.
pub async fn run(tutor: &Tutor, wants_shell: bool) -> Result<Vec<AttemptRecord>> {
    if has_screen() { screen::run(tutor, wants_shell).await } else { plain::run(tutor).await.map(|()| Vec::new()) }
}
