//! The policy of an exam: every task is there at once, there is no help and no verdict, and the clock ends it.

use std::cell::Cell;
use std::ops::RangeInclusive;
use std::time::Duration;

use async_trait::async_trait;
use serde::Deserialize;
use tokio::sync::Notify;

use super::command::{Command, Reply};
use super::own_cluster::stop_others;
use super::policy::{Goal, Policy};
use super::publisher::Publisher;
use super::session::Session;
use super::view::{ExamView, LabView, Status};
use crate::catalog::addons_of;
use crate::engine::{Conditions, Kubectl, Link, RemovalWait, random_seed, sweep};
use crate::error::{Error, Result};
use crate::exam::{self, Exam, Staging, Unjudged};
use crate::progress::Progress;

const GOES_ON: &str = "The exam's clock is still running. `podlab exam` takes you back to it.";
/// Between two looks at the store, for what commands in the candidate's shell have done.
const LOOK_PAUSE: Duration = Duration::from_millis(500);

/// In minutes, as is the next.
pub const EXAM_LENGTHS: RangeInclusive<i64> = 1..=1440;
pub const USUAL_EXAM_LENGTH: u32 = 120;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct ExamOptions {
    pub seed: Option<u32>,
    pub minutes: u32,
    pub is_strict: bool,
    pub has_control_planes: bool,
}

impl Default for ExamOptions {
    fn default() -> Self {
        Self { seed: None, minutes: USUAL_EXAM_LENGTH, is_strict: false, has_control_planes: true }
    }
}

pub fn no_exam() -> Error {
    Error::input("no exam is running").hint("`podlab exam start` begins one")
}

impl Session {
    /// The exam whose clock is running.
    pub fn exam_under_way(&self) -> Result<Exam<'_>> {
        match Exam::open(&self.home)? {
            Some(exam) if exam.deadline().is_some() => Ok(exam),
            Some(_) => Err(Error::environment("the exam is still being set up").hint("try again in a moment")),
            None => Err(no_exam()),
        }
    }

    pub async fn bring_up_for_exam(&self) -> Result<Link> {
        let course = self.catalog()?.course()?;
        let labs: Vec<_> = exam::tasks(&course).iter().map(|task| task.lab).collect();
        self.require_trust(labs.iter().copied()).await?;
        let link = self.bring_up_with_two_nodes().await?;
        link.provide(&addons_of(labs), &self.progress).await.map(|()| link)
    }

    /// Sets the tasks up in place of any lab, and starts the clock.
    pub async fn start_exam(&self, link: &Link, options: ExamOptions) -> Result<()> {
        let ExamOptions { seed, minutes, is_strict, has_control_planes } = options;
        let (seed, conditions) = (seed.map_or_else(random_seed, Ok)?, Conditions { is_strict, is_blind: false });
        let (home, progress, course) = (&self.home, &self.progress, self.catalog()?.course()?);
        stop_others(home, link, None, None, progress).await?;
        sweep(home, link, RemovalWait::UntilGone, progress).await?;
        let (survey, mut tasks) = (self.survey(link).await?, exam::tasks(&course));
        tasks.retain(|task| has_control_planes || !task.has_own_cluster());
        Staging::set_up(home, link, &survey, &tasks, (seed, minutes), conditions, progress).await?.start().await?;
        let mut exam = self.exam_under_way()?;
        exam.go_to(exam.record.current, progress).await
    }

    /// Removes the labs of work that has ended, and an exam whose setup did not end.
    pub async fn sweep_up(&self, link: &Link) -> Result<()> {
        // Opening such an exam discards it.
        Exam::open(&self.home)?;
        sweep(&self.home, link, RemovalWait::UntilGone, &self.progress).await
    }
}

pub struct Sitting {
    session: Session,
    view: Publisher,
    /// Set once the candidate has handed in. The grading takes minutes, so it waits until the screen is closed.
    handed_in: Cell<Option<Unjudged>>,
    has_handed_in: Notify,
}

impl Sitting {
    pub fn new(session: &Session, view: &Publisher) -> Self {
        view.update(|view| view.farewell = Some(GOES_ON.to_owned()));
        Self { session: session.clone(), view: view.clone(), handed_in: Cell::new(None), has_handed_in: Notify::new() }
    }

    fn show(&self, exam: &Exam) -> Result<()> {
        let has_turned = self.view.get().exam.is_none_or(|shown| shown.current != exam.record.current);
        let lab = has_turned.then(|| LabView::of(&exam.current_attempt()?)).transpose()?;
        self.view.update(|view| {
            (view.exam, view.status) = (Some(ExamView::of(exam)), Status::Ready);
            view.lab = lab.or(view.lab.take());
        });
        Ok(())
    }

    /// `choose` is given the current number and the number of tasks.
    async fn turn(&self, log: &Progress, choose: impl Fn(u32, u32) -> u32) -> Result<Reply> {
        let mut exam = self.session.exam_under_way()?;
        exam.go_to(choose(exam.record.current, exam.assigned_tasks.len() as u32), &self.view.progress(log)).await?;
        let namespace = exam.current_attempt()?.site.namespace;
        Kubectl::point_learner_at(&self.session.home, &exam.credentials()?, Some(&namespace))?;
        self.show(&exam).map(|()| Reply::Done)
    }
}

#[async_trait(?Send)]
impl Policy for Sitting {
    async fn serve(&self, command: &Command, progress: &Progress) -> Result<Option<Reply>> {
        let reply = match *command {
            Command::Top => return Ok(None),
            Command::Task(number) => self.turn(progress, |current, _| number.unwrap_or(current)).await?,
            Command::Next => self.turn(progress, |current, count| current % count + 1).await?,
            Command::Back => {
                self.turn(progress, |current, count| if current == 1 { count } else { current - 1 }).await?
            }
            Command::Flag(number) => {
                let exam = self.session.exam_under_way()?;
                let number = number.unwrap_or(exam.record.current);
                let is_flagged = exam.toggle_flag(number)?;
                self.show(&self.session.exam_under_way()?)?;
                Reply::Flagged { number, is_flagged }
            }
            Command::Finish { accept } => {
                self.handed_in.set(Some(if accept { Unjudged::Accept } else { Unjudged::Keep }));
                self.has_handed_in.notify_one();
                Reply::Done
            }
            _ => return Err(Error::input("an exam has no hints, verdicts or other labs")),
        };
        Ok(Some(reply))
    }

    async fn follow(&self) -> Result<Goal> {
        while let Some(exam) = self.session.running_exam()?.filter(|exam| exam.handed_in.is_none()) {
            if exam.is_overdue() {
                self.handed_in.set(Some(Unjudged::Keep));
            }
            if self.handed_in.get().is_some() {
                break;
            }
            self.show(&exam)?;
            let _ = tokio::time::timeout(LOOK_PAUSE, self.has_handed_in.notified()).await;
        }
        self.view.update(|view| view.farewell = None);
        Ok(Goal::End)
    }

    async fn close(&self, _: bool) -> Result<()> {
        let (Some(unjudged), Some(_)) = (self.handed_in.get(), Exam::open(&self.session.home)?) else { return Ok(()) };
        self.session.exam_under_way()?.finish(unjudged, &self.session.progress).await
    }
}
