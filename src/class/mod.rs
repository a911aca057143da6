//! A class: the instructor's room, a learner's link to it, and a shared cluster on which the server does the grading.

mod bulletin;
mod code;
mod invitation;
pub mod late;
pub mod learner;
pub mod limits;
pub mod listening;
mod progress;
mod protocol;
pub mod room;
pub mod shared;
mod syllabus;
pub mod taught;
pub mod tls;

pub use bulletin::{Bulletin, HelpRules, Message, Withheld};
pub use code::{Address, JoinCode};
pub use invitation::{Invitation, WORKSPACE_ROUTE};
pub use progress::{LabResult, Scope, StepResult};
pub use protocol::{Batch, Entry, Graded, Join, LateReport, Problem, ROUTES, Refusal, Report, Tagged, Welcome};
pub use syllabus::{ClassLab, LabFiles, Released, Syllabus};

// Secrets are stored and compared as digests, so that neither a copy of the file nor a stopwatch reveals one.
use crate::crypto::{digest, secret};
