//! How a case came out.

use std::path::PathBuf;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
    /// The cluster went away or could not be listed, so the case says nothing about the lab.
    Unknown,
}

impl Status {
    /// For what this cluster, or these credentials, cannot do.
    pub(super) fn of_passed_over(strict: bool) -> Self {
        if strict { Self::Failed } else { Self::Skipped }
    }
}

#[derive(Debug, Clone, Serialize)]
pub struct CaseResult {
    pub lab: String,
    pub case: String,
    pub seed: u32,
    pub status: Status,
    pub seconds: f64,
    /// Why it failed or was skipped, or that it passed in an earlier run.
    pub reason: Option<String>,
    /// The folder with the failure's events, statuses, logs and verdicts.
    pub evidence: Option<PathBuf>,
}

impl CaseResult {
    pub fn new(lab: &str, case: &str, seed: u32, status: Status, reason: Option<String>) -> Self {
        Self { lab: lab.to_owned(), case: case.to_owned(), seed, status, seconds: 0.0, reason, evidence: None }
    }
}
