//! The policy of an exam: every task is there at once, there is no help and no verdict, and the clock ends it.

use std::cell::Cell;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::Notify;

use super::command::{Activity, Command, ExamOptions, Reply};
use super::exam_gate::{CLUSTER_IS_GONE, latest_marks, remove_remains, strays_text};
use super::own_cluster::stop_others;
use super::place::Departure;
use super::policy::{Goal, Policy};
use super::publisher::{LOOK_PAUSE, Publisher};
use super::session::Session;
use super::view::{Ending, ExamView, LabView, Status};
use crate::catalog::addons_of;
use crate::engine::{Conditions, Kubectl, Link, RemovalWait, random_seed, sweep};
use crate::error::{Error, Result};
use crate::exam::{self, Exam, Loss, Staging, Unjudged};
use crate::progress::Progress;
use crate::text::joined;

/// The pause between two looks at whether the exam's cluster is still there.
const LOSS_PAUSE: Duration = Duration::from_secs(5);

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

    /// Removes the labs of work that has ended, and an exam whose setup did not end.
    pub async fn sweep_up(&self, link: &Link) -> Result<()> {
        // Opening such an exam discards it.
        Exam::open(&self.home)?;
        sweep(&self.home, link, RemovalWait::UntilGone, &self.progress).await
    }
}

/// How the candidate ends an exam.
#[derive(Debug, Clone, Copy)]
enum Conclusion {
    HandIn(Unjudged),
    Abandon,
}

impl Conclusion {
    fn hand_in(accept: bool) -> Self {
        Self::HandIn(if accept { Unjudged::Accept } else { Unjudged::Keep })
    }
}

pub struct ExamPolicy {
    session: Session,
    view: Publisher,
    /// `None` for an exam that is under way already.
    options: Option<ExamOptions>,
    /// `None` until the exam is set up.
    exam_id: Cell<Option<i64>>,
    /// The cluster of a setup that has begun and has not been cleaned up after.
    unswept: Cell<Option<Link>>,
    /// Grading takes minutes, so the conclusion waits for `close`, when a terminal's screen has been given back.
    conclusion: Cell<Option<Conclusion>>,
    has_concluded: Notify,
}

impl ExamPolicy {
    pub fn new(session: &Session, view: &Publisher, activity: &Activity) -> Result<Self> {
        let options = if let Activity::Exam(options) = activity { Some(*options) } else { None };
        let conclusion = match activity {
            Activity::Marking { accept } => Some(Conclusion::hand_in(*accept)),
            Activity::Abandoning => Some(Conclusion::Abandon),
            _ => None,
        };
        let exam_id = match activity {
            Activity::Exam(_) => None,
            // The deadline may have closed the exam first, and handing it in then gives that result.
            Activity::Marking { .. } if Exam::open(&session.home)?.is_none() => {
                Some(latest_marks(session)?.ok_or_else(no_exam)?.id)
            }
            _ => Some(session.exam_under_way()?.record.id),
        };
        Ok(Self {
            session: session.clone(),
            view: view.clone(),
            options,
            exam_id: Cell::new(exam_id),
            unswept: Cell::default(),
            conclusion: Cell::new(conclusion),
            has_concluded: Notify::new(),
        })
    }

    /// Sets the tasks up in place of any lab, and starts the clock.
    async fn set_up(&self, options: ExamOptions) -> Result<()> {
        let session @ Session { home, progress, .. } = &self.session;
        let course = session.catalog()?.course()?;
        let mut tasks = exam::tasks(&course);
        session.require_trust(tasks.iter().map(|task| task.lab)).await?;
        let link = session.bring_up_with_two_nodes().await?;
        link.provide(&addons_of(tasks.iter().map(|task| task.lab)), progress).await?;

        self.unswept.set(Some(link.clone()));
        stop_others(home, &link, None, None, progress).await?;
        sweep(home, &link, RemovalWait::UntilGone, progress).await?;
        let survey = session.survey(&link).await?;
        tasks.retain(|task| options.has_control_planes || !task.has_own_cluster());
        let seed = options.seed.map_or_else(random_seed, Ok)?;
        let conditions = Conditions { is_strict: options.is_strict, is_blind: false };
        let staged = Staging::set_up(home, &link, &survey, &tasks, (seed, options.minutes), conditions, progress);
        staged.await?.start().await?;
        let mut exam = session.exam_under_way()?;
        self.exam_id.set(Some(exam.record.id));
        exam.go_to(exam.record.current, progress).await?;
        self.sweep_after_setup().await
    }

    async fn sweep_after_setup(&self) -> Result<()> {
        let Some(link) = self.unswept.take() else { return Ok(()) };
        self.session.sweep_up(&link).await.map_err(|error| error.hint("`podlab clean` removes what is left"))
    }

    /// Carries the candidate's conclusion out, unless another podlab has ended the exam, and says how the exam stands.
    async fn conclude(&self, exam_id: i64) -> Result<Ending> {
        let mut strays = Vec::new();
        match (self.session.running_exam()?.filter(|exam| exam.record.id == exam_id), self.conclusion.get()) {
            (Some(exam), Some(Conclusion::HandIn(unjudged))) => exam.finish(unjudged, &self.session.progress).await?,
            (Some(exam), Some(Conclusion::Abandon)) => strays = exam.abandon(&self.session.progress).await?,
            (Some(exam), None) if exam.handed_in.is_none() => return Ok(Ending::ExamGoesOn),
            _ => {}
        }
        Ok(match latest_marks(&self.session)?.filter(|marks| marks.id == exam_id) {
            Some(marks) => {
                let summary = joined([marks.summary()].into_iter().chain(strays_text(&marks.strays)), " ");
                Ending::Exam { summary, is_open: marks.open }
            }
            None => Ending::ExamAbandoned { strays },
        })
    }

    /// Returns once the exam's cluster has been deleted or replaced.
    async fn loss_of_cluster(&self) -> Result<()> {
        loop {
            tokio::time::sleep(LOSS_PAUSE).await;
            if let Some(exam) = self.session.running_exam()?
                && exam.loss().await == Some(Loss::Certain)
            {
                return Ok(());
            }
        }
    }

    fn hand_in_unless_concluded(&self) {
        self.conclusion.set(self.conclusion.get().or(Some(Conclusion::hand_in(false))));
    }

    fn show(&self, exam: &Exam) -> Result<()> {
        let has_turned = self.view.get().exam.is_none_or(|shown| shown.current != exam.record.current);
        let lab = has_turned.then(|| LabView::of(&exam.current_attempt()?)).transpose()?;
        self.view.update(|view| {
            view.exam = Some(ExamView::of(exam));
            view.status = Status::Ready;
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
impl Policy for ExamPolicy {
    async fn prepare(&self) -> Result<()> {
        match self.options {
            Some(options) => self.set_up(options).await,
            None => Ok(()),
        }
    }

    async fn serve(&self, command: &Command, progress: &Progress) -> Result<Option<Reply>> {
        let reply = match *command {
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
                self.conclusion.set(Some(Conclusion::hand_in(accept)));
                self.has_concluded.notify_one();
                Reply::Done
            }
            _ => return Err(Error::input("an exam has no hints, verdicts or other labs")),
        };
        Ok(Some(reply))
    }

    async fn follow(&self) -> Result<Goal> {
        let mut loss = std::pin::pin!(self.loss_of_cluster());
        while let Some(exam) = self.session.running_exam()?.filter(|exam| exam.handed_in.is_none()) {
            if exam.is_overdue() {
                self.hand_in_unless_concluded();
            }
            if self.conclusion.get().is_some() {
                break;
            }
            self.show(&exam)?;
            tokio::select! {
                _ = tokio::time::timeout(LOOK_PAUSE, self.has_concluded.notified()) => {}
                lost = &mut loss => {
                    lost?;
                    self.session.progress.note(CLUSTER_IS_GONE);
                    self.hand_in_unless_concluded();
                    break;
                }
            }
        }
        Ok(Goal::End)
    }

    async fn close(&self, _: Departure) -> Result<()> {
        self.sweep_after_setup().await?;
        let Some(exam_id) = self.exam_id.get() else { return Ok(()) };
        let ending = self.conclude(exam_id).await?;
        // The result comes first, since the tasks take a while to go.
        self.view.set_ending(ending.clone());
        if ending == Ending::ExamGoesOn { Ok(()) } else { remove_remains(&self.session, RemovalWait::UntilGone).await }
    }
}
