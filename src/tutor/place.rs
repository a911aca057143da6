//! What the lifecycle needs of the place where a learner works, and of each activity there.

use std::process::Command as Program;
use std::rc::Rc;

use async_trait::async_trait;

use super::classroom::Classroom;
use super::command::{Activity, Command, Reply};
use crate::diagnose::{Diagnosis, Usage};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::remedy::Remedy;

/// How the learner parts with an activity.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Departure {
    /// They have chosen to, or the activity has no more for them.
    Left,
    /// Their terminal has gone, so they have chosen nothing.
    Detached,
    /// The cluster may be out of reach.
    Failed,
}

/// The learner's own machine, or a shared class's server.
#[async_trait(?Send)]
pub trait Place {
    fn classroom(&self) -> Result<Option<Rc<dyn Classroom>>>;

    /// The lab or the exam that is set up, with a name that tells it from any other.
    fn under_way(&self) -> Result<Option<(String, Activity)>>;

    /// Refuses a command that cannot succeed here, before anything is given up for it.
    async fn admit(&self, command: &Command) -> Result<()>;

    /// It may be dropped at any point, so it leaves nothing that needs cleaning up.
    async fn begin(&self, activity: Activity) -> Result<Rc<dyn Lesson>>;

    /// A lesson that is never guided, for `command` and for those that complete it. Its lab outlives it.
    async fn for_command(&self, command: &Command) -> Result<Rc<dyn Lesson>>;

    /// The labs of a learner who is in no class.
    fn catalogue(&self) -> Result<Reply>;

    async fn diagnose(&self) -> Result<Diagnosis>;

    async fn usage(&self) -> Result<Usage>;

    async fn shell(&self) -> Result<Program>;
}

/// One activity, while it lasts.
#[async_trait(?Send)]
pub trait Lesson {
    /// Sets up what has to be there before the learner can work. `close` follows however it ends.
    async fn prepare(&self) -> Result<()>;

    /// Grades live, and returns when there is no more to do. What it waits for goes into the view, and to `log`.
    async fn guide(&self, log: &Progress) -> Result<()>;

    async fn send(&self, command: Command) -> Result<Reply>;

    /// Cleans up, and puts the ending in the view.
    async fn close(&self, departure: Departure) -> Result<()>;
}

pub fn no_lab() -> Error {
    Error::input("no lab is running").remedy(Remedy::ChooseLab)
}

pub fn graded_live() -> Error {
    Error::input("the class's server grades each step as it is done, and the view has its verdicts")
}
