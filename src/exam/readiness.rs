//! How ready the learner is. `progress --json` prints this.

use jiff::Timestamp;
use serde::Serialize;

use super::schedule::{DAY, mastery};
use super::{Domain, Marks, Task};
use crate::check::Verdict;
use crate::store::Practice;

const TREND_DAYS: i64 = 14;

#[derive(Debug, Serialize)]
pub struct Readiness {
    /// The domains together, by their weights.
    pub overall: Standing,
    pub domains: Vec<Standing>,
    /// Oldest first.
    pub exams: Vec<ExamResult>,
}

#[derive(Debug, Serialize)]
pub struct Standing {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<Domain>,
    /// In percent: the average mastery that the latest go at each task showed. An untried task counts as 0.
    pub readiness: u32,
    pub tried: usize,
    pub tasks: usize,
    /// The readiness on each of the last days, ending with now.
    pub trend: Vec<u32>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExamResult {
    pub finished_at: Timestamp,
    pub seed: u32,
    pub verdict: Verdict,
    pub percent: u32,
}

fn standing(domain: Domain, tasks: &[Task], history: &[Practice], now: i64) -> Standing {
    let tasks: Vec<&Task> = tasks.iter().filter(|task| task.domain == domain).collect();
    let shown_by = |time: i64| {
        let latest = move |task: &Task| history.iter().rfind(|result| result.lab == task.id() && result.at <= time);
        tasks.iter().filter_map(move |task| Some(mastery(task, latest(task)?)))
    };
    let average_by = |time| shown_by(time).sum::<u32>().checked_div(tasks.len() as u32).unwrap_or(0);
    Standing {
        domain: Some(domain),
        readiness: average_by(now),
        tried: shown_by(now).count(),
        tasks: tasks.len(),
        trend: (0..TREND_DAYS).rev().map(|days| average_by(now - days * DAY)).collect(),
    }
}

impl Readiness {
    pub fn of(tasks: &[Task], history: &[Practice], exams: &[Marks], now: i64) -> Self {
        let domains = Domain::ALL.map(|domain| standing(domain, tasks, history, now));
        let weighted = |day: usize| {
            Domain::ALL.iter().zip(&domains).map(|(domain, it)| domain.weight() * it.trend[day]).sum::<u32>() / 100
        };
        let trend: Vec<u32> = (0..TREND_DAYS as usize).map(weighted).collect();
        let overall = Standing {
            domain: None,
            readiness: trend.last().copied().unwrap_or(0),
            tried: domains.iter().map(|domain| domain.tried).sum(),
            tasks: tasks.len(),
            trend,
        };
        let result = |marks: &Marks| ExamResult {
            finished_at: marks.finished_at,
            seed: marks.seed,
            verdict: marks.verdict,
            percent: marks.percent,
        };
        Self { overall, domains: domains.into(), exams: exams.iter().map(result).collect() }
    }
}
