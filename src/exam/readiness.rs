//! How ready the learner is. `progress --json` prints this.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;

use super::schedule::{DAY, mastery};
use super::{Domain, Marks, Task};
use crate::check::Verdict;
use crate::lab::{Need, Topic};
use crate::store::Practice;

const TREND_DAYS: i64 = 14;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Readiness {
    /// The domains together, by their weights.
    pub overall: DomainReadiness,
    pub domains: Vec<DomainReadiness>,
    /// The exams that were finished, oldest first.
    pub exams: Vec<ExamResult>,
    /// The untried tasks that cannot run here. They count in no figure.
    pub cannot_run: Vec<CannotRun>,
}

#[derive(Debug, Serialize)]
pub struct CannotRun {
    pub reason: String,
    pub tasks: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct DomainReadiness {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub domain: Option<Domain>,
    /// In percent: the average over the curriculum's topics, whether or not podlab covers them.
    pub readiness: u32,
    pub tried: usize,
    pub tasks: usize,
    /// The readiness on each of the last days, ending with now.
    pub trend: Vec<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<TopicReadiness>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TopicReadiness {
    pub topic: Topic,
    /// In percent: the average mastery that the latest go at each of its tasks showed. An untried task counts as 0.
    pub readiness: u32,
    /// A topic with no task is one that podlab does not cover, or whose tasks cannot run here.
    pub tasks: usize,
    /// Whether podlab has tasks for it, and none can run here. It then does not count.
    pub cannot_run: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExamResult {
    pub finished_at: Timestamp,
    pub seed: u32,
    pub verdict: Verdict,
    pub percent: u32,
}

/// The mastery that the latest go at `task` before `time` showed.
fn latest_mastery(task: &Task, history: &[Practice], time: i64) -> Option<u32> {
    history.iter().rfind(|result| result.lab == task.id() && result.at <= time).map(|result| mastery(task, result))
}

fn average(percentages: impl ExactSizeIterator<Item = u32>) -> u32 {
    let count = percentages.len() as u32;
    percentages.sum::<u32>().checked_div(count).unwrap_or(0)
}

fn domain_readiness(
    domain: Domain,
    tasks: &[Task],
    left_out: &[Task],
    history: &[Practice],
    now: i64,
) -> DomainReadiness {
    let own: Vec<&Task> = tasks.iter().filter(|task| task.domain == domain).collect();
    let of_topic = |topic: &Topic| tasks.iter().filter(|task| task.topics().contains(topic)).collect();
    let mut groups: Vec<Vec<&Task>> = domain.topics().iter().map(of_topic).collect();
    // The tasks that name no topic count together as one more.
    let without_topic: Vec<&Task> = own.iter().copied().filter(|task| task.topics().is_empty()).collect();
    groups.extend((!without_topic.is_empty()).then_some(without_topic));
    let of_group =
        |group: &[&Task], time| average(group.iter().map(|task| latest_mastery(task, history, time).unwrap_or(0)));
    let cannot_run =
        |topic: &Topic, group: &[&Task]| group.is_empty() && left_out.iter().any(|task| task.topics().contains(topic));
    let counts =
        |(at, group): &(usize, &Vec<&Task>)| !domain.topics().get(*at).is_some_and(|topic| cannot_run(topic, group));
    let counted: Vec<_> = groups.iter().enumerate().filter(counts).collect();
    let average_by = |time| average(counted.iter().map(|(_, group)| of_group(group, time)));
    let describe = |(topic, group): (&Topic, &Vec<&Task>)| TopicReadiness {
        topic: *topic,
        readiness: of_group(group, now),
        tasks: group.len(),
        cannot_run: cannot_run(topic, group),
    };
    DomainReadiness {
        domain: Some(domain),
        readiness: average_by(now),
        tried: own.iter().filter_map(|task| latest_mastery(task, history, now)).count(),
        tasks: own.len(),
        trend: (0..TREND_DAYS).rev().map(|days| average_by(now - days * DAY)).collect(),
        topics: domain.topics().iter().zip(&groups).map(describe).collect(),
    }
}

impl Readiness {
    /// `lacks` are the needs that the cluster does not meet, each with the reason.
    pub fn of(tasks: &[Task], lacks: &[(Need, String)], history: &[Practice], exams: &[Marks], now: i64) -> Self {
        // The learner can change the number of nodes, and can give their consent.
        let lasting =
            || lacks.iter().filter(|(need, _)| ![Need::OneNode, Need::TwoNodes, Need::ClusterWide].contains(need));
        let lack = |task: &Task| {
            let (_, reason) = lasting().find(|(need, _)| task.needs().contains(need))?;
            latest_mastery(task, history, now).is_none().then_some(reason)
        };
        let (left_out, tasks): (Vec<Task>, Vec<Task>) = tasks.iter().partition(|task| lack(task).is_some());
        let mut by_reason = BTreeMap::<String, Vec<String>>::new();
        for (task, reason) in left_out.iter().filter_map(|task| Some((task, lack(task)?))) {
            by_reason.entry(reason.clone()).or_default().push(task.id().to_owned());
        }
        let cannot_run = by_reason.into_iter().map(|(reason, tasks)| CannotRun { reason, tasks }).collect();
        let domains = Domain::ALL.map(|domain| domain_readiness(domain, &tasks, &left_out, history, now));
        let weighted = |day: usize| {
            Domain::ALL.iter().zip(&domains).map(|(domain, it)| domain.weight() * it.trend[day]).sum::<u32>() / 100
        };
        let trend: Vec<u32> = (0..TREND_DAYS as usize).map(weighted).collect();
        let overall = DomainReadiness {
            domain: None,
            readiness: trend.last().copied().unwrap_or(0),
            tried: domains.iter().map(|domain| domain.tried).sum(),
            tasks: tasks.len(),
            trend,
            topics: Vec::new(),
        };
        let result = |marks: &Marks| ExamResult {
            finished_at: marks.finished_at,
            seed: marks.seed,
            verdict: marks.verdict,
            percent: marks.percent,
        };
        Self { overall, domains: domains.into(), exams: exams.iter().map(result).collect(), cannot_run }
    }
}
