//! Takes one learner through labs: commands go in, and a view comes out. Every front end is built on it.
//!
//! A [`Tutor`] is a handle on a `Lifecycle`, which runs one activity after another at a `Place`: the learner's own
//! machine, or a shared class's server. Each activity is a `Lesson`. A `Guide` gives one with this podlab's engine,
//! under a `Policy`, and a `Remote` mirrors one that a class's server gives.

mod catalogue;
mod class_policy;
mod classroom;
mod command;
mod course;
mod demo;
mod drill;
mod enrolled;
mod exam;
pub mod exam_gate;
mod gauges;
mod guest;
mod guide;
mod handle;
mod help;
mod host;
mod leaving;
mod lifecycle;
mod offer;
mod own_cluster;
mod own_machine;
mod place;
mod pointing;
mod policy;
mod publisher;
mod remote;
pub mod server;
mod session;
pub mod shell;
mod steps;
#[cfg(test)]
mod tests;
mod view;

pub use catalogue::{LabProgress, LabRow, catalogue};
pub use command::{
    Activity, Answered, Choice, Command, DRILL_LENGTHS, DrillOptions, EXAM_LENGTHS, ExamOptions, Receipt, Reply,
    USUAL_EXAM_LENGTH,
};
pub use demo::{Scene, play_demo};
pub use exam::no_exam;
pub use gauges::{Consumer, Gauge, Remark, UsageView, Weight};
pub use guest::Guest;
pub use handle::Tutor;
pub use offer::{Action, Offer};
pub use own_machine::{at_terminal, in_background};
pub use remote::{Outcome, leave_class};
pub use session::Session;
pub use view::{ClassView, DrillResult, DrillView, Ending, ExamTask, ExamView, LabView, Question, State, Status, View};
