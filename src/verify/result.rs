//! How a case, and a whole run, came out.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use crate::check::Verdict;
use crate::error::{Error, Result};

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
    /// The status of something that this cluster, or these credentials, cannot do.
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

/// A whole run. `verify --json` prints this.
#[derive(Debug, Serialize)]
pub struct Verification<'a> {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub unknown: usize,
    pub seconds: u64,
    pub cases: &'a [CaseResult],
}

impl<'a> Verification<'a> {
    pub fn of(cases: &'a [CaseResult], took: Duration) -> Self {
        let count = |status| cases.iter().filter(|case| case.status == status).count();
        Self {
            passed: count(Status::Passed),
            failed: count(Status::Failed),
            skipped: count(Status::Skipped),
            unknown: count(Status::Unknown),
            seconds: took.as_secs(),
            cases,
        }
    }

    /// A failed case fails the run, whatever else is unjudged. A run that proved nothing is an error.
    pub fn verdict(&self) -> Result<Verdict> {
        match (self.failed, self.unknown, self.passed) {
            (1.., _, _) => Ok(Verdict::Fail),
            (_, 1.., _) => {
                Err(Error::environment("the cluster went away or did not answer, so not every case was judged")
                    .hint("run it again with --resume"))
            }
            (_, _, 0) => Err(Error::environment("no lab was verified, since all were skipped")),
            _ => Ok(Verdict::Pass),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Status::{Failed, Passed, Skipped, Unknown};
    use super::*;

    #[test]
    fn a_run_passes_only_if_it_proved_something_and_left_nothing_unjudged() {
        for (statuses, verdict) in [
            ([Passed, Skipped], Some(Verdict::Pass)),
            ([Failed, Unknown], Some(Verdict::Fail)),
            ([Passed, Unknown], None),
            ([Skipped, Skipped], None),
        ] {
            let cases = statuses.map(|status| CaseResult::new("lab", "case", 0, status, None));
            assert_eq!(Verification::of(&cases, Duration::ZERO).verdict().ok(), verdict, "{statuses:?}");
        }
    }
}
