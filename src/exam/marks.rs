//! An exam's result. It is stored, and `exam finish --json` prints it.

use serde::{Deserialize, Serialize};

use super::Domain;
use crate::changes::Difference;
use crate::check::Verdict;
use crate::engine::{CheckReport, Score};
use crate::text::{counted, minutes_and_seconds};

/// The lowest percentage that passes.
pub const PASS_MARK: u32 = 66;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Marks {
    /// The exam's number among this learner's exams.
    pub id: i64,
    pub seed: u32,
    /// The verdict is `unknown` when it depends on what is unjudged.
    pub verdict: Verdict,
    /// The points that are certain.
    pub score: Score,
    pub percent: u32,
    /// The score if everything that is unjudged is right. `None` when nothing is.
    #[serde(default)]
    pub at_best: Option<Score>,
    /// The exam's unjudged work is kept, and can be judged again.
    #[serde(default)]
    pub open: bool,
    pub pass_mark: u32,
    pub minutes: u32,
    pub seconds_used: u32,
    pub finished_at: jiff::Timestamp,
    /// Each domain's score, over the tasks that are judged.
    pub domains: Vec<DomainScore>,
    pub tasks: Vec<TaskMarks>,
    /// The cluster-wide objects that appeared during it, and that no task declares.
    #[serde(default)]
    pub strays: Vec<String>,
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
    /// The points that are certain. It is 0 of 0 for a task that is left out of the total.
    pub score: Score,
    /// Its score if its unjudged checks pass.
    #[serde(default)]
    pub at_best: Option<Score>,
    /// Why it is unjudged or left out.
    pub not_judged: Option<String>,
    /// The task's text, in Markdown.
    pub text: String,
    pub checks: Vec<CheckReport>,
    /// What the candidate changed. `None` if that could not be read.
    #[serde(default)]
    pub changes: Option<Vec<Difference>>,
    /// The shell commands of the first solution.
    pub solution: String,
    pub docs: Option<String>,
}

impl Marks {
    /// The result, in a few sentences.
    pub fn summary(&self) -> String {
        let word = match self.verdict {
            Verdict::Pass => "Passed",
            Verdict::Fail => "Not passed",
            Verdict::Unknown if self.score.possible == 0 => {
                return "No task could be judged, so there is no score.".to_owned();
            }
            Verdict::Unknown if self.open => "No verdict yet",
            Verdict::Unknown => "No verdict",
        };
        let mention = |what: &str, is_such: fn(&TaskMarks) -> bool| {
            let count = self.tasks.iter().filter(|task| is_such(task)).count();
            if count == 0 { String::new() } else { format!(" {what}: {}.", counted(count, "task")) }
        };
        format!(
            "{word}: {} ({} points) in {}. The pass mark is {}%.{}{}",
            self.percentage(),
            points(self.score, self.at_best),
            minutes_and_seconds(self.seconds_used),
            self.pass_mark,
            mention("Not fully judged", |task| task.at_best.is_some()),
            mention("Left out of the total", TaskMarks::is_left_out),
        )
    }

    /// One figure, or the range of those that are possible.
    pub fn percentage(&self) -> String {
        let highest = self.at_best.map(|best| format!(" to {}%", best.percent()));
        format!("{}%{}", self.percent, highest.unwrap_or_default())
    }
}

fn points(score: Score, at_best: Option<Score>) -> String {
    let highest = at_best.map(|best| format!(" to {}", best.earned));
    format!("{}{} of {}", score.earned, highest.unwrap_or_default(), score.possible)
}

impl TaskMarks {
    pub fn is_left_out(&self) -> bool {
        self.not_judged.is_some() && self.at_best.is_none()
    }

    /// Its points, or their range.
    pub fn result(&self) -> String {
        if self.is_left_out() { "left out".to_owned() } else { points(self.score, self.at_best) }
    }

    /// What to say of a task that is unjudged or left out.
    pub fn doubt(&self) -> Option<String> {
        let state = if self.is_left_out() { "Left out of the total" } else { "Not fully judged" };
        self.not_judged.as_ref().map(|why| format!("{state}: {why}"))
    }

    /// The checks and guards that cost points.
    pub fn faults(&self) -> impl Iterator<Item = &CheckReport> {
        self.checks.iter().filter(|check| check.verdict == Verdict::Fail)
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

/// The verdict on a score that lies somewhere from `lowest` to `highest`.
pub fn verdict_of(lowest: Score, highest: Score) -> Verdict {
    match (lowest.percent(), highest.percent()) {
        _ if lowest.possible == 0 => Verdict::Unknown,
        (PASS_MARK.., _) => Verdict::Pass,
        (_, ..PASS_MARK) => Verdict::Fail,
        _ => Verdict::Unknown,
    }
}
