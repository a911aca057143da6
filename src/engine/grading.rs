//! Grades an attempt's current step: its live checks, its recorded outcome and its answers together.

use std::time::Duration;

use tokio::time::Instant;

use super::misplaced::Misplaced;
use super::outcome::Outcome;
use super::{Attempt, CheckReport, Conditions, Grader, Link, Report};
use crate::check::{Finding, Scene, State, Verdict};
use crate::error::Result;
use crate::lab::Role;
use crate::progress::Progress;
use crate::store::Purpose;

/// The checks that failed when the step began.
const OPEN_NOTE: &str = "open";
/// The checks that failed when it was last graded, which choose the next hint.
pub(super) const FAILING_NOTE: &str = "failing";

pub struct Grading {
    attempt: Attempt,
    grader: Grader,
    outcome: Outcome,
    open: Vec<usize>,
    failing: Option<Vec<usize>>,
    /// Misplaced work is looked for only where kubectl does not start in the lab's namespace.
    misplaced: Option<Misplaced>,
}

impl Attempt {
    /// Waits for the outcome, and notes how things stand before the learner acts.
    pub async fn open_step(&self, link: &Link, progress: &Progress) -> Result<()> {
        self.begin_step(self.step(), link, progress).await?;
        self.note_how_things_stand(link, None, progress).await
    }

    /// `known_open` holds the checks that failed when the step first began, if it has begun before.
    pub(super) async fn note_how_things_stand(
        &self,
        link: &Link,
        known_open: Option<Vec<usize>>,
        progress: &Progress,
    ) -> Result<()> {
        self.await_outcome(link, self.wait_limit, progress).await?;
        if self.open_checks_of(&self.record.step)?.is_some() {
            return Ok(());
        }
        self.record_live_answers(link, progress).await?;
        let open = match known_open {
            None if self.step().is_hands_on() => {
                progress.awaiting("Noting how things stand");
                let mut grading = self.grading(link)?;
                // The outcome has shown that the setup's fault is in force, and nothing is about to mend it.
                grading.grader.waits_for_control_plane = false;
                grading.once(progress).await?.failing()
            }
            known => known.unwrap_or_default(),
        };
        self.catch_up_with_controllers(link).await?;
        self.set_note(&self.of_step(OPEN_NOTE), &open)?;
        // The wait for the cluster is not the learner's time.
        self.home.store.restart_step_clock(self.record.id)
    }

    pub fn grading(&self, link: &Link) -> Result<Grading> {
        let live = self.step().graded().filter(|(role, _)| matches!(role, Role::Task | Role::Guard));
        Ok(Grading {
            grader: self.grader(link, live.map(|(_, check)| check))?,
            outcome: self.outcome()?.unwrap_or_default(),
            open: self.open_checks()?,
            failing: None,
            misplaced: self.conditions()?.is_strict.then(|| Misplaced::new(&link.cluster, &self.site.namespace)),
            attempt: self.clone(),
        })
    }

    /// What is on record, without a look at the cluster.
    pub fn recorded(&self) -> Result<Report> {
        self.report(Vec::new(), &self.outcome()?.unwrap_or_default(), &[])
    }

    /// Scores checks that may have been judged at different times. Each that was not judged counts as `unjudged`.
    pub fn rescore(&self, checks: &[CheckReport], unjudged: State) -> Result<Report> {
        let finding = |check: &CheckReport| {
            let state = match check.verdict {
                Verdict::Pass => State::Pass,
                Verdict::Fail => State::Fail,
                Verdict::Unknown => unjudged,
            };
            Finding { object: check.object.clone(), ..Finding::new(state, &check.observed) }
        };
        let findings: Vec<Finding> = checks.iter().map(finding).collect();
        Ok(Report::new(&self.record.lab, self.step(), &findings, &self.open_checks()?))
    }

    /// Only a drill can hand a blind task in, so one that has outlived its drill shows its checks.
    pub fn conditions(&self) -> Result<Conditions> {
        let stored = Conditions::of(&self.home.store, self.record.id)?;
        Ok(Conditions { is_blind: stored.is_blind && self.home.is_drilling()?, ..stored })
    }

    /// The positions of the checks that failed when the step began. Only those earn points by themselves.
    pub fn open_checks(&self) -> Result<Vec<usize>> {
        Ok(self.open_checks_of(&self.record.step)?.unwrap_or_default())
    }

    /// `None` until the step has been opened.
    pub(super) fn open_checks_of(&self, step: &str) -> Result<Option<Vec<usize>>> {
        self.note(&format!("{step}/{OPEN_NOTE}"))
    }

    /// Puts the findings of the tasks and guards together with the outcome and the answers.
    fn report(&self, live: Vec<Finding>, outcome: &Outcome, open: &[usize]) -> Result<Report> {
        let step = self.step();
        let has_questions = step.graded().any(|(role, _)| role == Role::Question);
        let answers = if has_questions { self.home.store.answers(self.record.id, &step.id)? } else { Vec::new() };
        let mut live = live.into_iter();
        let mut seen = outcome.seen.iter();
        let finding = |(position, (role, _))| match role {
            Role::Task | Role::Guard => live.next(),
            Role::Outcome => {
                seen.next().map(|(observed, object)| Finding { object: object.clone(), ..Finding::of(true, observed) })
            }
            Role::Question => Some(
                match answers.iter().filter(|answer| answer.position == position).max_by_key(|answer| answer.is_right) {
                    Some(answer) => Finding::of(answer.is_right, format!("you answered \"{}\"", answer.text)),
                    None => Finding::of(false, "not answered yet"),
                },
            ),
        };
        let findings = step.graded().enumerate().map(finding);
        let findings: Vec<Finding> =
            findings.map(|found| found.unwrap_or_else(|| Finding::waiting("not seen yet"))).collect();
        let mut report = Report::new(&self.record.lab, step, &findings, open);
        if self.record.purpose == Purpose::Learner {
            report.conceal(step);
        }
        if self.step_index() == 0 {
            report.remarks.clone_from(&outcome.remarks);
        }
        Ok(report)
    }

    /// Grades once. With `wait`, it keeps on until the step passes or that time is up.
    pub async fn grade(&self, link: &Link, wait: Option<Duration>, progress: &Progress) -> Result<Report> {
        Ok(self.grade_with_evidence(link, wait, progress).await?.0)
    }

    /// As `grade`, with the grader that holds what the report rests on.
    pub async fn grade_with_evidence(
        &self,
        link: &Link,
        wait: Option<Duration>,
        progress: &Progress,
    ) -> Result<(Report, Grader)> {
        self.begin_step(self.step(), link, progress).await?;
        let began = Instant::now();
        if self.step().graded().any(|(role, _)| role == Role::Outcome) {
            self.await_outcome(link, wait.unwrap_or_default().max(self.wait_limit / 3), progress).await?;
        }
        progress.awaiting(format!("Grading the step `{}`", self.record.step));
        let mut grading = self.grading(link)?;
        while wait.is_some_and(|wait| began.elapsed() < wait) {
            let (report, ()) = grading.next(|_| ()).await?;
            if grading.has_passed(&report) {
                return Ok((report, grading.grader));
            }
            tell(&report, progress);
        }
        Ok((grading.once(progress).await?, grading.grader))
    }
}

fn tell(report: &Report, progress: &Progress) {
    let pending = report.checks.iter().find(|check| check.is_pending);
    if let Some(check) = pending.or_else(|| report.checks.iter().find(|check| check.verdict != Verdict::Pass)) {
        progress.detail(&check.observed);
    }
}

impl Grading {
    /// The verdicts as they stand after the next piece of news. It is cancel-safe.
    pub async fn next<T>(&mut self, also: impl FnOnce(&Scene) -> T) -> Result<(Report, T)> {
        // An API server that is starting would keep the search waiting.
        if let Some(misplaced) = self.misplaced.as_mut().filter(|_| self.grader.under_way().is_none()) {
            misplaced.refresh(self.attempt.step()).await;
        }
        let seen = self.grader.next(also).await?;
        Ok((self.report(self.grader.findings())?, seen))
    }

    /// A pass counts only while the cluster is in sight.
    pub fn has_passed(&self, report: &Report) -> bool {
        report.verdict == Verdict::Pass && self.grader.is_in_sight()
    }

    /// One grading, which takes as long as its `holds` and measurements need.
    pub async fn once(&mut self, progress: &Progress) -> Result<Report> {
        self.grader.begin_round();
        loop {
            let (report, ()) = self.next(|_| ()).await?;
            match self.grader.round_result() {
                Some(findings) => return self.report(findings),
                None => tell(&report, progress),
            }
        }
    }

    fn report(&mut self, live: Vec<Finding>) -> Result<Report> {
        let attempt = &self.attempt;
        let mut report = attempt.report(live, &self.outcome, &self.open)?;
        if let Some(misplaced) = &self.misplaced {
            misplaced.explain(attempt.step(), &mut report);
        }
        let failing = Some(report.failing());
        if failing != self.failing && !report.checks.iter().all(|check| check.is_pending) {
            attempt.set_note(&attempt.of_step(FAILING_NOTE), &failing)?;
            self.failing = failing;
        }
        Ok(report)
    }
}
