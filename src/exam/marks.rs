//! An exam's result. It is stored, and `exam finish --json` prints it.

use serde::{Deserialize, Serialize};

use super::Domain;
use crate::check::Verdict;
use crate::engine::{CheckReport, Score};
use crate::text::{counted, minutes_and_seconds};

/// In percent.
pub const PASS_MARK: u32 = 66;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Marks {
    /// Counts this learner's exams.
    pub id: i64,
    pub seed: u32,
    /// `unknown` when no task could be judged.
    pub verdict: Verdict,
    pub score: Score,
    pub percent: u32,
    pub pass_mark: u32,
    pub minutes: u32,
    pub seconds_used: u32,
    pub finished_at: jiff::Timestamp,
    pub domains: Vec<DomainScore>,
    pub tasks: Vec<TaskMarks>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct DomainScore {
    pub domain: Domain,
    pub score: Score,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskMarks {
    pub number: u32,
    pub lab: String,
    pub seed: u32,
    pub title: String,
    pub domain: Domain,
    pub verdict: Verdict,
    /// 0 of 0 for a task that was not judged.
    pub score: Score,
    /// Why it is left out of the total.
    pub not_judged: Option<String>,
    /// Markdown.
    pub text: String,
    pub checks: Vec<CheckReport>,
    /// Shell commands.
    pub solution: String,
    pub docs: Option<String>,
}

impl Marks {
    /// The result, in a sentence or two.
    pub fn summary(&self) -> String {
        let word = match self.verdict {
            Verdict::Pass => "Passed",
            Verdict::Fail => "Not passed",
            Verdict::Unknown => return "No task could be judged, so there is no score.".to_owned(),
        };
        let left_out = match self.tasks.iter().filter(|task| task.not_judged.is_some()).count() {
            0 => String::new(),
            count => format!(" Left out, since podlab could not judge: {}.", counted(count, "task")),
        };
        let (Score { earned, possible }, time) = (self.score, minutes_and_seconds(self.seconds_used));
        format!(
            "{word}: {}% ({earned} of {possible} points) in {time}. The pass mark is {}%.{left_out}",
            self.percent, self.pass_mark
        )
    }
}

impl TaskMarks {
    /// The checks and guards that cost points.
    pub fn faults(&self) -> impl Iterator<Item = &CheckReport> {
        self.checks.iter().filter(|check| self.not_judged.is_none() && check.verdict == Verdict::Fail)
    }

    pub fn replay_command(&self) -> String {
        format!("podlab run {} --seed {}", self.lab, self.seed)
    }
}

/// The domains that have any points, in the curriculum's order.
pub fn by_domain(scores: &[(Domain, Score)]) -> Vec<DomainScore> {
    let of = |domain| scores.iter().filter(|(other, _)| *other == domain).map(|(_, score)| *score).sum();
    let all = Domain::ALL.into_iter().map(|domain| DomainScore { domain, score: of(domain) });
    all.filter(|row| row.score.possible > 0).collect()
}

pub fn verdict_of(score: Score) -> Verdict {
    match score.percent() {
        _ if score.possible == 0 => Verdict::Unknown,
        PASS_MARK.. => Verdict::Pass,
        _ => Verdict::Fail,
    }
}
