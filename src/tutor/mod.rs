//! Takes one learner through labs: commands go in, and a view comes out. Every front end is built on it.
//!
//! A [`Tutor`] has a policy (alone, drill, exam or class) and a runner (this podlab's engine, or a class's server).

mod activities;
mod activity;
mod attending;
mod command;
mod course;
mod demo;
mod drill;
pub mod exam_gate;
mod help;
mod local;
mod opening;
mod own_cluster;
mod pointing;
mod policy;
mod publisher;
mod remote;
mod runner;
mod server;
mod session;
pub mod shell;
mod sitting;
mod standing;
mod teaching;
#[cfg(test)]
mod tests;
mod view;

pub use activities::{Activities, Request};
pub use command::{Answered, Choice, Command, Reply};
pub use demo::{Scene, play_demo};
pub use drill::{DRILL_LENGTHS, DrillOptions};
pub use server::SharedClass;
pub use session::Session;
pub use sitting::{EXAM_LENGTHS, ExamOptions, USUAL_EXAM_LENGTH, no_exam};
pub use standing::{LabRow, Standing, catalogue};
pub use teaching::Tutor;
pub use view::{Action, ClassView, DrillResult, DrillView, Ending, ExamView, LabView, News, Question, Status, View};
