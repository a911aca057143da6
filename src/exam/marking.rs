//! Grades an exam's tasks. What one try cannot judge is tried again, and what it could judge is kept.

use std::cell::Cell;
use std::time::Duration;

use futures::future::join_all;
use futures::{StreamExt, stream};
use jiff::Timestamp;
use tokio::time::Instant;

use super::machines;
use super::marks::verdict_of;
use super::sitting::Paper;
use super::{AssignedTask, Exam, Marks, PASS_MARK, TaskMarks, by_domain};
use crate::changes::Difference;
use crate::check::{Finding, State, Verdict};
use crate::cluster::Served;
use crate::engine::{Attempt, CheckReport, Link, Report, Score};
use crate::error::Result;
use crate::object::{KubeObject, Namespace};
use crate::progress::Progress;

/// A change made at the last moment gets this long to take effect.
const SETTLING_LIMIT: Duration = Duration::from_secs(90);
/// Some effects show in no pod, such as a node's return or a Service's new rules. A task that has earned something
/// is being worked on, and gets this long to earn the rest.
const LAST_CALL: Duration = Duration::from_secs(15);
/// Checks run commands in pods, and too many at once make a small node miss their time limits.
const AT_ONCE: usize = 4;
/// No second try begins later than this after the first of them.
const SECOND_TRIES_LIMIT: Duration = Duration::from_mins(5);

/// A task whose points are not certain yet.
struct OpenTask {
    number: u32,
    attempt: Attempt,
    /// Each check's latest verdict that was not `unknown`, if it has had one.
    checks: Vec<CheckReport>,
    is_at_rest: bool,
    changes: Option<Vec<Difference>>,
}

impl OpenTask {
    fn add(&mut self, report: Report) {
        let newer = self.checks.iter_mut().zip(report.checks);
        for (kept, new) in newer.filter(|(kept, new)| new.verdict != Verdict::Unknown || kept.verdict == new.verdict) {
            *kept = new;
        }
    }

    fn give_up(&mut self, why: &str) {
        self.add(Report::unknown(&self.attempt.record.lab, self.attempt.step(), why));
    }

    /// The report of what is certain, and the best possible score if something is still unjudged.
    fn certain_and_best(&self) -> Result<(Report, Option<Score>)> {
        let certain = self.attempt.rescore(&self.checks, State::Unknown)?;
        let best = self.attempt.rescore(&self.checks, State::Pass)?.score;
        let is_open = best != certain.score || certain.verdict == Verdict::Unknown;
        Ok((certain, is_open.then_some(best)))
    }

    fn deserves_a_second_try(&self) -> Result<bool> {
        let (certain, best) = self.certain_and_best()?;
        Ok(best.is_some() || !self.is_at_rest && certain.verdict != Verdict::Pass)
    }

    async fn grade(&mut self, link: &Link) -> Result<()> {
        let attempt = self.attempt.clone();
        let path = Namespace::named(&attempt.site.namespace);
        if !link.abilities.wreckable && link.cluster.find(&path).await?.is_none_or(|it| it.is_terminating()) {
            // If the task counted as unjudged, deleting its namespace would be a way to be rid of it.
            let findings = vec![Finding::missing("the task's namespace was deleted"); self.checks.len()];
            self.add(Report::new(&attempt.record.lab, attempt.step(), &findings, &[]));
            return Ok(());
        }
        if self.changes.is_none() {
            // They only explain the marks, so the task is graded without them too.
            self.changes = attempt.diff(link).await.ok().map(|diff| diff.changes);
        }
        self.add(attempt.grade(link, None, &Progress::silent()).await?);
        let (certain, _) = self.certain_and_best()?;
        if certain.verdict == Verdict::Fail && certain.score.earned > 0 {
            self.add(attempt.grade(link, Some(LAST_CALL), &Progress::silent()).await?);
        }
        Ok(())
    }

    /// An error leaves this task unjudged, and does not stop the grading of the others.
    async fn try_to_grade(&mut self, link: &Link) {
        if let Err(error) = self.grade(link).await {
            self.give_up(&error.cause);
        }
    }

    fn has_own_cluster(&self) -> bool {
        self.attempt.site.target.kubeadm().is_some()
    }

    async fn grade_on_own_cluster(&mut self, progress: &Progress) {
        if let Err(error) = Link::access(&self.attempt.home, &self.attempt.site.target) {
            // Resuming a cluster that has been deleted would make a new one.
            return self.grade_files(&error.cause);
        }
        match machines::resume(&self.attempt, None, &Progress::silent()).await {
            Ok(link) => {
                // What never comes to rest is graded as it is.
                let _ = self.attempt.settle(&link, machines::SETTLING_LIMIT).await;
                self.try_to_grade(&link).await;
                // The exam may stay open, and the next machine needs the core.
                machines::suspend(&self.attempt, &Progress::silent())
                    .await
                    .unwrap_or_else(|error| progress.note(error));
            }
            Err(error) => self.grade_files(&error.cause),
        }
    }

    fn grade_files(&mut self, why: &str) {
        self.add(self.attempt.grade_files_alone(why));
    }

    async fn settle(&mut self, link: &Link) {
        self.is_at_rest = self.attempt.settle(link, SETTLING_LIMIT).await.is_ok();
    }
}

async fn grade_all(open_tasks: &mut [OpenTask], link: Result<&Link, &str>, progress: &Progress) -> Result<()> {
    open_tasks.sort_by_key(OpenTask::has_own_cluster);
    let (together, apart) = open_tasks.split_at_mut(open_tasks.partition_point(|task| !task.has_own_cluster()));
    for open_task in &*apart {
        // This ends the candidate's shells there, and it resumes on other ports than those that they know.
        // One that has died is reported when it is to be resumed.
        let _ = machines::suspend(&open_task.attempt, &Progress::silent()).await;
    }
    match link {
        Ok(link) => grade_together(together, link, progress).await?,
        Err(why) => together.iter_mut().for_each(|open_task| open_task.grade_files(why)),
    }
    for open_task in apart {
        progress.awaiting(format!("Grading task {} on its own cluster", open_task.number));
        open_task.grade_on_own_cluster(progress).await;
    }
    Ok(())
}

async fn grade_together(open_tasks: &mut [OpenTask], link: &Link, progress: &Progress) -> Result<()> {
    progress.awaiting("Waiting for the last changes to take effect");
    join_all(open_tasks.iter_mut().map(|open_task| open_task.settle(link))).await;
    link.require_alive().await?;

    progress.awaiting("Grading the exam");
    let done = Cell::new(0);
    let count = open_tasks.len();
    let grade_one = async |open_task: &mut OpenTask| {
        open_task.try_to_grade(link).await;
        done.set(done.get() + 1);
        progress.detail(format!("{} of {count}", done.get()));
    };
    stream::iter(open_tasks.iter_mut()).for_each_concurrent(AT_ONCE, grade_one).await;

    let began = Instant::now();
    for open_task in open_tasks {
        if open_task.deserves_a_second_try()? && began.elapsed() < SECOND_TRIES_LIMIT {
            if link.require_alive().await.is_err() {
                break;
            }
            progress.awaiting(format!("Grading task {} again, by itself", open_task.number));
            // What never comes to rest is graded as it is.
            open_task.settle(link).await;
            open_task.try_to_grade(link).await;
        }
    }
    Ok(())
}

impl Exam<'_> {
    fn earlier(&self, assigned: &AssignedTask) -> Option<&TaskMarks> {
        self.handed_in.as_ref()?.tasks.iter().find(|task| task.number == assigned.number)
    }

    /// `None` for a task that is judged, was never set up, or is no longer on record.
    fn open_task(&self, assigned: &AssignedTask, why_unjudged: &str) -> Option<OpenTask> {
        let earlier = self.earlier(assigned);
        let is_open = assigned.problem.is_none() && earlier.is_none_or(|task| task.at_best.is_some());
        let attempt = self.attempt(assigned).ok().filter(|_| is_open)?;
        let blank = || Report::unknown(&assigned.lab, attempt.step(), why_unjudged).checks;
        let checks = earlier.map_or_else(blank, |task| task.checks.clone());
        let changes = earlier.and_then(|task| task.changes.clone());
        Some(OpenTask { number: assigned.number, checks, attempt, is_at_rest: true, changes })
    }

    fn task_marks(
        &self,
        assigned: &AssignedTask,
        open_task: Option<&OpenTask>,
        why_unjudged: &str,
    ) -> Result<TaskMarks> {
        if let (None, Some(earlier)) = (open_task, self.earlier(assigned)) {
            return Ok(earlier.clone());
        }
        let paper = assigned.paper.clone().or_else(|| Some(Paper::of(&self.attempt(assigned).ok()?)));
        let Paper { text, solution, docs } = paper.unwrap_or_default();
        let left_out = TaskMarks {
            number: assigned.number,
            lab: assigned.lab.clone(),
            seed: assigned.seed,
            title: assigned.title.clone(),
            domain: assigned.domain,
            verdict: Verdict::Unknown,
            score: Score::default(),
            at_best: None,
            not_judged: Some(assigned.problem.clone().unwrap_or_else(|| why_unjudged.to_owned())),
            text,
            checks: Vec::new(),
            changes: open_task.and_then(|task| task.changes.clone()),
            solution,
            docs,
        };
        let Some((report, at_best)) = open_task.map(OpenTask::certain_and_best).transpose()? else {
            return Ok(left_out);
        };
        let unknown = report.checks.iter().find(|check| check.verdict == Verdict::Unknown && at_best.is_some());
        let not_judged = unknown.map(|check| format!("\"{}\" could not be judged: {}", check.says, check.observed));
        Ok(TaskMarks {
            verdict: report.verdict,
            score: report.score,
            at_best,
            not_judged,
            checks: report.checks,
            ..left_out
        })
    }

    /// Grades every task that is not judged yet, and records nothing. In place of a link, it takes why there is none.
    pub async fn mark(&self, link: Result<&Link, &str>, progress: &Progress) -> Result<Marks> {
        let used = self.length().saturating_sub(self.time_left().unwrap_or(self.length()));
        let why = link.err().unwrap_or("its record is gone");
        let mut open_tasks: Vec<_> =
            self.assigned_tasks.iter().filter_map(|assigned| self.open_task(assigned, why)).collect();
        grade_all(&mut open_tasks, link, progress).await?;
        let open_task_of = |assigned: &AssignedTask| open_tasks.iter().find(|task| task.number == assigned.number);
        let tasks = self.assigned_tasks.iter().map(|assigned| self.task_marks(assigned, open_task_of(assigned), why));
        let tasks: Vec<TaskMarks> = tasks.collect::<Result<_>>()?;
        let score: Score = tasks.iter().map(|task| task.score).sum();
        let best: Score = tasks.iter().map(|task| task.at_best.unwrap_or(task.score)).sum();
        let judged = tasks.iter().filter(|task| task.not_judged.is_none());
        let first = self.handed_in.as_ref();
        Ok(Marks {
            id: self.record.id,
            seed: self.record.seed,
            verdict: verdict_of(score, best),
            score,
            percent: score.percent(),
            at_best: tasks.iter().any(|task| task.at_best.is_some()).then_some(best),
            open: false,
            pass_mark: PASS_MARK,
            minutes: self.record.minutes,
            seconds_used: first.map_or(used.as_secs() as u32, |marks| marks.seconds_used),
            finished_at: first.map_or_else(Timestamp::now, |marks| marks.finished_at),
            domains: by_domain(&judged.map(|task| (task.domain, task.score)).collect::<Vec<_>>()),
            tasks,
            strays: Vec::new(),
        })
    }
}
