//! What a learner's podlab and the server say to each other, as JSON under `/v1`.

use http::StatusCode;
use serde::{Deserialize, Serialize};

use super::Bulletin;
pub use super::progress::Report;
use crate::engine;
use crate::error::{Error, ErrorKind};

#[derive(Debug, Serialize, Deserialize)]
pub struct Join {
    pub secret: String,
    pub name: String,
    /// The learner draws it, so that a join whose answer was lost can be repeated without enrolling a twin.
    pub token: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Welcome {
    pub number: u32,
    pub name: String,
    pub seed: u32,
    pub is_shared: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// Of two reports on one subject, the higher stands.
    pub sequence: i64,
    pub report: Report,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Batch {
    /// By the sender's clock, so that the server can allow for one that is wrong.
    pub sent_at: i64,
    pub entries: Vec<Entry>,
}

impl Batch {
    /// Whether it says anything about labs, as opposed to asking for help.
    pub fn claims_progress(&self) -> bool {
        self.entries.iter().any(|entry| !matches!(entry.report, Report::Hand(_)))
    }
}

/// A grading, with what its own JSON leaves out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Graded {
    report: engine::Report,
    pending: Vec<bool>,
}

impl From<engine::Report> for Graded {
    fn from(mut report: engine::Report) -> Self {
        Self { pending: report.checks.iter_mut().map(|check| std::mem::take(&mut check.is_pending)).collect(), report }
    }
}

impl From<Graded> for engine::Report {
    fn from(Graded { mut report, pending }: Graded) -> Self {
        report.checks.iter_mut().zip(pending).for_each(|(check, is_pending)| check.is_pending = is_pending);
        report
    }
}

/// A value with a tag that changes when it does. A request that names the tag waits for another.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tagged<T = Bulletin> {
    pub tag: String,
    pub value: T,
}

impl<T: Serialize> Tagged<T> {
    pub fn new(value: T) -> Self {
        Self { tag: super::digest(serde_json::to_vec(&value).unwrap_or_default()), value }
    }
}

/// The body of every refusal.
#[derive(Debug, Serialize, Deserialize)]
pub struct Problem {
    pub error: String,
    pub hints: Vec<String>,
}

#[derive(Debug)]
pub struct Refusal(pub StatusCode, pub Error);

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self(
            if error.kind == ErrorKind::Input { StatusCode::BAD_REQUEST } else { StatusCode::SERVICE_UNAVAILABLE },
            error,
        )
    }
}
