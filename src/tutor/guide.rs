//! Gives a lesson with this podlab's engine: the one loop from lab to lab, whichever the policy and the host.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::Notify;

use super::command::{Activity, ActivityKind, Command, Reply};
use super::host::LabHost;
use super::offer::Action;
use super::place::{Departure, Lesson};
use super::policy::{Goal, Policy};
use super::publisher::Publisher;
use super::steps::Steps;
use super::view::{Ending, State, Status};
use crate::check::Verdict;
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::store::{Help, Phase};

/// A far longer wait would overflow the clock.
const LONGEST_WAIT: Duration = Duration::from_hours(24 * 365);
const RETRY_PAUSE: Duration = Duration::from_secs(5);

pub struct Guide {
    steps: Steps,
    /// Where a command says what it waits for.
    progress: RefCell<Progress>,
    /// Where the cleanup says what it waits for.
    closing_progress: Progress,
    /// While `guide` runs, a command that changes the lab hands it a goal and returns at once.
    is_guiding: Cell<bool>,
    goal: Cell<Option<Goal>>,
    has_goal: Notify,
}

impl Guide {
    /// With no `activity`, the guide only serves commands.
    pub fn new(
        host: Rc<dyn LabHost>,
        policy: Rc<dyn Policy>,
        activity: Option<&Activity>,
        view: &Publisher,
        progress: &Progress,
    ) -> Self {
        let first = activity.map(|activity| match activity.choice() {
            Some(choice) => Goal::Open(choice),
            None if *activity == Activity::Resume => Goal::AsBefore,
            None => Goal::Next,
        });
        Self {
            steps: Steps { host, policy, view: view.clone() },
            progress: RefCell::new(progress.clone()),
            closing_progress: progress.clone(),
            is_guiding: Cell::new(false),
            goal: Cell::new(first),
            has_goal: Notify::new(),
        }
    }

    async fn serve(&self, command: Command, progress: &Progress) -> Result<Reply> {
        if let Some(reply) = self.steps.policy.serve(&command, progress).await? {
            return Ok(reply);
        }
        match command {
            Command::Open(choice) => self.change(Goal::Open(choice), progress).await,
            Command::Reset => self.change(Goal::Reset, progress).await,
            Command::Stop { wait } => self.change(Goal::Stop { wait }, progress).await,
            Command::Next if self.steps.view.get().allows(Action::Next) => self.change(Goal::Next, progress).await,
            Command::Next => Err(Error::input("only a drill's task can be passed over; `open LAB` takes another lab")),
            Command::AwaitStep => self.steps.await_step(progress).await.map(|()| Reply::Done),
            Command::Check { wait } => {
                self.steps.check(wait.map(|wait| wait.min(LONGEST_WAIT)), progress).await.map(Reply::Graded)
            }
            Command::Answer(text) => self.steps.answer(&text).await.map(Reply::Answered),
            Command::Diff => self.steps.diff().await.map(Reply::Diff),
            Command::Hint => self.steps.give_help(Help::Hint).map(Reply::Markdown),
            Command::Solution => self.steps.give_help(Help::Solution).map(Reply::Markdown),
            Command::Shown(receipt) => self.steps.take_receipt(&receipt).map(|()| Reply::Done),
            _ => Err(Error::input("you are sitting no exam")),
        }
    }

    async fn change(&self, goal: Goal, progress: &Progress) -> Result<Reply> {
        if !self.is_guiding.get() {
            return self.arrange(goal, progress).await;
        }
        self.set_goal(goal);
        Ok(Reply::Done)
    }

    fn set_goal(&self, goal: Goal) {
        // At once, so that nobody who has had a reply can take the old view for the new.
        if goal != Goal::Pause {
            self.show_setting_out_for(&goal);
        }
        self.goal.set(Some(goal));
        self.has_goal.notify_one();
    }

    fn show_setting_out_for(&self, goal: &Goal) {
        self.steps.view.update(|view| {
            view.status = Status::Busy("Getting your lab ready".to_owned());
            match goal {
                Goal::Open(_) => view.clear_lab(),
                // A stop ends the activity, so whatever is asked for meanwhile has to begin another.
                Goal::Stop { .. } => {
                    view.clear_lab();
                    view.state = State::Closing;
                    view.status = Status::Busy("Saving your work, and removing the lab".to_owned());
                }
                // The verdicts are of work that is being thrown away, and would invite a fix before the lab is ready.
                Goal::Reset => {
                    view.report = None;
                    view.timeline.clear();
                }
                _ => {}
            }
        });
    }

    async fn arrange(&self, goal: Goal, progress: &Progress) -> Result<Reply> {
        let host = &self.steps.host;
        match goal {
            Goal::Open(choice) => self.steps.open(&choice, progress).await?,
            Goal::Reset => host.rebuild(&self.steps.current()?, progress).await?,
            Goal::Stop { wait } => return host.remove(wait, progress).await.map(Reply::Stopped),
            Goal::AsBefore => host.restore(progress).await?,
            Goal::Next | Goal::Pause | Goal::End => {}
        }
        Ok(Reply::Done)
    }

    /// Pursues the goal, and tries again after trouble for as long as there is a lab on show.
    async fn work(&self, mut goal: Goal, progress: &Progress) -> Result<()> {
        loop {
            let result = self.pursue(std::mem::replace(&mut goal, Goal::AsBefore), progress).await;
            match &result {
                Err(error) if self.steps.view.get().lab.is_some() => self.steps.view.trouble(error),
                _ => return result,
            }
            // A setup that failed would fail again, a namespace at a time. The learner can ask for another.
            tokio::time::sleep(RETRY_PAUSE).await;
            while self.steps.current().is_ok_and(|attempt| attempt.site.phase != Phase::Ready) {
                tokio::time::sleep(RETRY_PAUSE).await;
            }
        }
    }

    async fn pursue(&self, mut goal: Goal, progress: &Progress) -> Result<()> {
        if goal == Goal::Next {
            goal = self.next_goal(progress).await?;
        }
        match &goal {
            Goal::End => return Ok(()),
            Goal::Pause => return std::future::pending().await,
            Goal::Open(_) => self.show_setting_out_for(&goal),
            _ => {}
        }
        self.arrange(goal, progress).await?;
        self.steps.follow(progress).await
    }

    async fn next_goal(&self, progress: &Progress) -> Result<Goal> {
        let view = self.steps.view.get();
        if view.activity == Some(ActivityKind::OneLab) {
            self.steps.view.set_ending(Ending::LabDone);
            return Ok(Goal::End);
        }
        // A drill's task is graded as it is handed in, since the live verdicts may not be in yet.
        if view.drill.is_some() && view.is_working() {
            match self.steps.grade(None, progress).await {
                Ok(report) if report.verdict == Verdict::Pass && self.steps.view.get().is_working() => {
                    return Ok(Goal::AsBefore);
                }
                // A task that cannot be judged is not counted, and must not hold the learner.
                Err(error) if error.kind != ErrorKind::Environment => return Err(error),
                _ => {}
            }
        }
        self.steps.policy.next().await
    }

    async fn close_labs(&self, departure: Departure) -> Result<()> {
        if departure == Departure::Left {
            self.steps.view.set_ending(self.steps.view.get().ending.unwrap_or(Ending::Paused));
            return self.steps.host.vacate(&self.closing_progress).await;
        }
        // The learner's work is worth more than the room that it takes.
        if self.steps.host.current()?.is_some() {
            self.steps.view.set_ending(Ending::LeftInPlace);
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Lesson for Guide {
    async fn prepare(&self) -> Result<()> {
        self.steps.policy.prepare().await
    }

    async fn guide(&self, log: &Progress) -> Result<()> {
        self.is_guiding.set(true);
        self.progress.replace(log.clone());
        let progress = self.steps.view.progress(log);
        let mut work = Box::pin(self.work(self.goal.take().unwrap_or(Goal::Next), &progress));
        let mut tending = Box::pin(self.steps.tend());
        loop {
            tokio::select! {
                biased;
                () = self.has_goal.notified() => {
                    if let Some(goal) = self.goal.take() {
                        work = Box::pin(self.work(goal, &progress));
                    }
                }
                goal = self.steps.policy.follow() => match goal? {
                    Goal::End => return Ok(()),
                    goal => self.set_goal(goal),
                },
                ending = &mut work => return ending,
                Err(error) = &mut tending => return Err(error),
            }
        }
    }

    async fn send(&self, command: Command) -> Result<Reply> {
        let progress = self.progress.borrow().clone();
        let reply = self.serve(command, &progress).await;
        let shown = self.steps.show_help();
        reply.and_then(|reply| shown.map(|()| reply))
    }

    async fn close(&self, departure: Departure) -> Result<()> {
        let is_of_labs = self.steps.view.get().activity.is_some_and(ActivityKind::is_of_labs);
        let removed = if is_of_labs { self.close_labs(departure).await } else { Ok(()) };
        removed.and(self.steps.policy.close(departure).await)
    }
}
