//! Where attempts are set up: the learner's own cluster, a class's shared one, or the demo's.

use async_trait::async_trait;

use crate::engine::{Attempt, Link, Plan};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// Each method may be dropped at any point, as a podlab may be killed.
#[async_trait(?Send)]
pub trait LabHost {
    fn current(&self) -> Result<Option<Attempt>>;

    async fn link(&self, attempt: &Attempt) -> Result<Link>;

    /// Keeps a site that already meets `plan`.
    async fn set_up(&self, plan: &Plan<'_>, progress: &Progress) -> Result<()>;

    /// Sets the attempt's step up afresh. That throws its work away, unless its site was lost or never finished.
    async fn rebuild(&self, attempt: &Attempt, _progress: &Progress) -> Result<()> {
        Err(Error::input(format!("{} cannot be reset here", attempt.record.lab)))
    }

    /// Returns the lab that was running.
    async fn remove(&self, wait: bool, progress: &Progress) -> Result<Option<String>>;

    /// The parts of the learner's work that leaving the attempt would drop.
    fn unsaved(&self, _attempt: &Attempt) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Mends what a server that was killed left of the lab.
    async fn restore(&self, _progress: &Progress) -> Result<()> {
        Ok(())
    }

    /// Gives the learner their rights to a step that is ready.
    async fn admit(&self, _attempt: &Attempt) -> Result<()> {
        Ok(())
    }

    /// Gives up the room that the guided labs take, now that the learner has left them.
    async fn vacate(&self, progress: &Progress) -> Result<()> {
        self.remove(false, progress).await.map(drop)
    }
}
