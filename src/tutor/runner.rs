//! What sets a learner's lab up and grades it: the engine on this machine, or a shared class's server.

use std::time::Duration;

use async_trait::async_trait;

use super::command::{Answered, Choice};
use crate::engine::Report;
use crate::error::Result;
use crate::progress::Progress;
use crate::store::Help;

/// Each method puts what came of it in the view. Each may be dropped at any point, as a podlab may be killed.
#[async_trait(?Send)]
pub trait Runner {
    async fn open(&self, choice: &Choice, progress: &Progress) -> Result<()>;

    async fn reset(&self, progress: &Progress) -> Result<()>;

    /// Returns the lab that was running.
    async fn stop(&self, wait: bool, progress: &Progress) -> Result<Option<String>>;

    /// Mends what a server that was killed left of the lab.
    async fn restore(&self, _progress: &Progress) -> Result<()> {
        Ok(())
    }

    async fn await_step(&self, progress: &Progress) -> Result<()>;

    async fn check(&self, wait: Option<Duration>, progress: &Progress) -> Result<Report>;

    /// As `check`, and also for a task whose checks are hidden.
    async fn hand_in(&self, progress: &Progress) -> Result<Report> {
        self.check(None, progress).await
    }

    async fn answer(&self, text: &str, progress: &Progress) -> Result<Answered>;

    /// Markdown.
    async fn help(&self, kind: Help) -> Result<String>;

    /// Grades live, step after step, and follows what other podlabs do. It returns when there is no lab.
    async fn follow(&self, progress: &Progress) -> Result<()>;

    /// Whether a setup has begun, and has not succeeded.
    fn is_half_built(&self) -> bool {
        false
    }

    /// Gives up the room that a guided lab takes on its cluster, and passes `ending` on.
    async fn leave(&self, ending: Result<()>, progress: &Progress) -> Result<()>;
}
