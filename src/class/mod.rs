//! A class: the instructor's room, a learner's link to it, and a shared cluster on which the server does the grading.

mod bulletin;
mod code;
pub mod learner;
pub mod limits;
mod progress;
mod protocol;
pub mod room;
pub mod shared;
mod syllabus;
pub mod tls;

pub use bulletin::{Bulletin, Withheld};
pub use code::{Address, JoinCode};
pub use progress::{LabResult, Scope, StepResult};
pub use protocol::{Batch, Join, LabFiles, Problem, Refusal, Tagged, Welcome};
pub use syllabus::{Syllabus, Topic};

use crate::error::{Error, Result};

/// `bytes` random bytes, in hex.
fn secret(bytes: usize) -> Result<String> {
    let mut drawn = vec![0; bytes];
    getrandom::fill(&mut drawn).map_err(|error| Error::environment(format!("could not draw a secret: {error}")))?;
    Ok(hex::encode(drawn))
}

/// What is stored and compared in place of a secret, so that neither a copy of the file nor a stopwatch reveals it.
fn digest(secret: impl AsRef<[u8]>) -> String {
    hex::encode(<sha2::Sha256 as sha2::Digest>::digest(secret))
}
