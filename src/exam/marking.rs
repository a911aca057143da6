//! Grades an exam, and ends it.

use std::cell::Cell;
use std::time::Duration;

use futures::future::join_all;
use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;

use super::marks::verdict_of;
use super::sitting::lock_path;
use super::staging::AT_ONCE;
use super::{Exam, Marks, PASS_MARK, Seat, TaskMarks, by_domain};
use crate::check::{Finding, Verdict};
use crate::engine::{Attempt, Link, Report, Score};
use crate::error::{Error, Result};
use crate::lab::Role;
use crate::paths::Lock;
use crate::progress::Progress;
use crate::store::Practice;

/// A change made at the last moment gets this long to take effect.
const SETTLING_LIMIT: Duration = Duration::from_secs(90);
/// Some effects show in no pod, such as a node's return or a Service's new rules. A task that has earned something
/// is being worked on, and gets this long to earn the rest.
const LAST_CALL: Duration = Duration::from_secs(15);

/// Why a report says nothing certain about the candidate. A broken guard is certain, whatever else is unknown.
pub(super) fn doubt(report: &Report) -> Option<String> {
    let is_zeroed = report.checks.iter().any(|check| check.role == Role::Guard && check.verdict == Verdict::Fail);
    let unknown = report.checks.iter().find(|check| check.verdict == Verdict::Unknown).filter(|_| !is_zeroed);
    unknown.map(|check| format!("\"{}\" could not be judged: {}", check.says, check.observed))
}

async fn grade(attempt: &Attempt, link: &Link) -> Result<Report> {
    let namespace = link.cluster.find(&format!("/api/v1/namespaces/{}", attempt.site.namespace)).await?;
    if namespace.is_none_or(|namespace| namespace.is_terminating()) {
        // Left out of the total, it would be a way to be rid of a hard task.
        let findings = vec![Finding::missing("the task's namespace was deleted"); attempt.step().graded().count()];
        return Ok(Report::new(&attempt.record.lab, attempt.step(), &findings, &[]));
    }
    let report = attempt.grade(link, None, &Progress::silent()).await?;
    if report.verdict == Verdict::Pass || report.verdict == Verdict::Fail && report.score.earned == 0 {
        return Ok(report);
    }
    attempt.grade(link, Some(LAST_CALL), &Progress::silent()).await
}

impl Exam<'_> {
    /// `None` when the exam's cluster no longer exists. One that only does not answer may come back.
    async fn link(&self) -> Result<Option<Link>> {
        let Some(desk) = self.site(&self.record.desk)? else { return Ok(None) };
        if crate::provider::open(&desk.target, &self.home.settings).access()?.is_none() {
            return Ok(None);
        }
        Ok(Some(Link::existing(self.home, &desk.target).await?).filter(|link| link.identity == desk.cluster))
    }

    async fn mark_task(&self, seat: &Seat, link: Option<&Link>) -> Result<TaskMarks> {
        let attempt = self.attempt(seat).ok();
        let report = match (&seat.problem, &attempt, link) {
            (Some(problem), ..) => Err(problem.clone()),
            (None, Some(attempt), Some(link)) => match grade(attempt, link).await {
                Ok(report) => doubt(&report).map_or(Ok(report), Err),
                // If the cluster has gone, nothing is recorded, and the exam can be graded when it is back.
                Err(error) => link.require_alive().await.map(|()| Err(error.cause))?,
            },
            _ => Err("the cluster was deleted or replaced".to_owned()),
        };
        let step = attempt.as_ref().map(Attempt::step);
        Ok(TaskMarks {
            number: seat.number,
            lab: seat.lab.clone(),
            seed: seat.seed,
            title: seat.title.clone(),
            domain: seat.domain,
            verdict: report.as_ref().map_or(Verdict::Unknown, |report| report.verdict),
            score: report.as_ref().map(|report| report.score).unwrap_or_default(),
            not_judged: report.as_ref().err().cloned(),
            text: step.map(|step| step.text.clone()).unwrap_or_default(),
            checks: report.map(|report| report.checks).unwrap_or_default(),
            solution: step.and_then(|step| step.solutions.first()).map(|it| it.run.clone()).unwrap_or_default(),
            docs: attempt.as_ref().and_then(|attempt| attempt.lab.docs.clone()),
        })
    }

    /// Grades every task as it stands, and records nothing.
    pub async fn mark(&self, progress: &Progress) -> Result<Marks> {
        let seconds_used = self.length().saturating_sub(self.time_left().unwrap_or(self.length())).as_secs() as u32;
        let link = self.link().await?;
        if let Some(link) = &link {
            progress.awaiting("Waiting for the last changes to take effect");
            let attempts: Vec<Attempt> = self.seats.iter().filter_map(|seat| self.attempt(seat).ok()).collect();
            // What never comes to rest is graded as it is.
            join_all(attempts.iter().map(|attempt| attempt.settle(link, SETTLING_LIMIT))).await;
        }
        progress.awaiting("Grading the exam");
        let done = Cell::new(0);
        let mark_one = async |seat| {
            let marks = self.mark_task(seat, link.as_ref()).await;
            done.set(done.get() + 1);
            progress.detail(format!("{} of {}", done.get(), self.seats.len()));
            marks
        };
        let mut tasks: Vec<TaskMarks> =
            stream::iter(&self.seats).map(mark_one).buffer_unordered(AT_ONCE).try_collect().await?;
        tasks.sort_by_key(|task| task.number);
        let score: Score = tasks.iter().map(|task| task.score).sum();
        Ok(Marks {
            id: self.record.id,
            seed: self.record.seed,
            verdict: verdict_of(score),
            score,
            percent: score.percent(),
            pass_mark: PASS_MARK,
            minutes: self.record.minutes,
            seconds_used,
            finished_at: Timestamp::now(),
            domains: by_domain(&tasks.iter().map(|task| (task.domain, task.score)).collect::<Vec<_>>()),
            tasks,
        })
    }

    /// Grades it, keeps the result and begins the removal of its sites. Of two podlabs at once, one does that.
    pub async fn finish(&self, progress: &Progress) -> Result<()> {
        let on_wait = || progress.awaiting("Waiting for another podlab, which is grading the exam");
        let _lock = Lock::take(&lock_path(self.home), on_wait).await?;
        if self.home.store.unfinished_exam()?.is_none_or(|exam| exam.id != self.record.id) {
            return Ok(());
        }
        let kept = |error: Error| {
            error.hint("the exam is kept: `podlab exam finish` tries again, and `podlab exam abandon` drops it")
        };
        let marks = self.mark(progress).await.map_err(kept)?;
        let result = |task: &TaskMarks| Practice {
            lab: task.lab.clone(),
            seed: task.seed,
            earned: task.score.earned,
            possible: task.score.possible,
            at: marks.finished_at.as_second(),
            ..Practice::default()
        };
        let results: Vec<Practice> = marks.tasks.iter().filter(|task| task.not_judged.is_none()).map(result).collect();
        self.home.store.finish_exam(self.record.id, &marks, &results)
    }
}
