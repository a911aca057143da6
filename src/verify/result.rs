//! How a case, and a whole run, came out.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::check::Verdict;
use crate::error::{Error, Result};
use crate::text::counted;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
    Skipped,
    /// The cluster went away, or was too busy to be read, so the case says nothing about the lab.
    Unknown,
    /// A wrong mutant passed, or a right one failed.
    Survived,
}

/// How the mutants of a lab, or of a run, were judged.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MutantCounts {
    pub in_memory: usize,
    /// Each of these is a case.
    pub on_cluster: usize,
    pub accepted: usize,
    /// The solutions' changes of which no mutant can be made.
    pub out_of_reach: Vec<String>,
}

impl fmt::Display for MutantCounts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { in_memory, on_cluster, accepted, out_of_reach } = self;
        let all = counted(in_memory + on_cluster + accepted, "mutant");
        write!(f, "{all}: {in_memory} judged in memory, {on_cluster} on the cluster, {accepted} accepted")?;
        if out_of_reach.is_empty() { Ok(()) } else { write!(f, "; out of reach: {}", out_of_reach.join(", ")) }
    }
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
    /// A walkthrough has those of its lab.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub mutants: Option<MutantCounts>,
}

impl CaseResult {
    pub fn new(lab: &str, case: &str, seed: u32, status: Status, reason: Option<String>) -> Self {
        Self {
            lab: lab.to_owned(),
            case: case.to_owned(),
            seed,
            status,
            seconds: 0.0,
            reason,
            evidence: None,
            mutants: None,
        }
    }
}

/// A whole run. `verify --json` prints this.
#[derive(Debug, Serialize)]
pub struct Verification<'a> {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub unknown: usize,
    pub survived: usize,
    /// What was out of reach is told for each lab, and not here.
    pub mutants: MutantCounts,
    pub seconds: u64,
    pub cases: &'a [CaseResult],
    /// Whether a survivor fails the run.
    #[serde(skip)]
    pub is_strict: bool,
}

impl<'a> Verification<'a> {
    pub fn of(cases: &'a [CaseResult], took: Duration, is_strict: bool) -> Self {
        let sum = |part: fn(&MutantCounts) -> usize| cases.iter().flat_map(|case| &case.mutants).map(part).sum();
        let count = |status| cases.iter().filter(|case| case.status == status).count();
        Self {
            passed: count(Status::Passed),
            failed: count(Status::Failed),
            skipped: count(Status::Skipped),
            unknown: count(Status::Unknown),
            survived: count(Status::Survived),
            mutants: MutantCounts {
                in_memory: sum(|counts| counts.in_memory),
                on_cluster: sum(|counts| counts.on_cluster),
                accepted: sum(|counts| counts.accepted),
                out_of_reach: Vec::new(),
            },
            seconds: took.as_secs(),
            cases,
            is_strict,
        }
    }

    /// A failed case fails the run, whatever else is unjudged. A run that proved nothing is an error.
    pub fn verdict(&self) -> Result<Verdict> {
        match (self.failed, self.unknown, self.passed) {
            (1.., _, _) => Ok(Verdict::Fail),
            _ if self.is_strict && self.survived > 0 => Ok(Verdict::Fail),
            (_, 1.., _) => Err(Error::environment(
                "the cluster went away, did not answer or was too busy, so not every case was judged",
            )
            .hint("run it again with --resume, and with fewer --jobs if the node was busy")),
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
            assert_eq!(Verification::of(&cases, Duration::ZERO, false).verdict().ok(), verdict, "{statuses:?}");
        }
    }
}
