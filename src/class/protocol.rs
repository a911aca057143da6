//! What a learner's podlab and the server say to each other, as JSON below [`ROUTES`].

use http::StatusCode;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Bulletin;
pub use super::progress::Report;
use crate::engine;
use crate::error::{Error, ErrorKind};
use crate::remedy::Remedy;

/// The prefix of the routes, which holds their version.
pub const ROUTES: &str = "/v2";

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
    /// The time by the sender's clock, so that the server can allow for one that is wrong.
    pub sent_at: i64,
    pub entries: Vec<Entry>,
    /// The learner has left, or has heard that the class has ended, and has nothing more to send.
    #[serde(default)]
    pub is_last: bool,
}

/// All of a learner's results, as a file for an instructor whose server they could not reach.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LateReport {
    pub format: u32,
    /// The digest of the learner's token, which only they and the class know.
    pub learner: String,
    pub entries: Vec<Entry>,
}

impl LateReport {
    pub const FORMAT: u32 = 1;
}

impl Batch {
    /// Whether it says anything about labs, as opposed to asking for help.
    pub fn claims_progress(&self) -> bool {
        self.entries.iter().any(|entry| !matches!(entry.report, Report::Hand(_)))
    }
}

/// A grading, with what its own JSON leaves out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Graded {
    report: engine::Report,
    pending: Vec<bool>,
}

impl Graded {
    /// Writes a field that holds a grading, and keeps which of its checks are pending.
    pub fn write<S: Serializer>(report: &Option<engine::Report>, serializer: S) -> Result<S::Ok, S::Error> {
        report.clone().map(Self::from).serialize(serializer)
    }

    pub fn read<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<engine::Report>, D::Error> {
        Ok(Option::<Self>::deserialize(deserializer)?.map(Into::into))
    }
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

/// What a podlab reads of a refusal.
#[derive(Debug, Deserialize)]
pub struct Problem {
    pub error: String,
    pub hints: Vec<String>,
    #[serde(default)]
    pub remedies: Vec<Remedy>,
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
