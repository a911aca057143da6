//! The tutor itself: the one dispatch of commands, and the one loop from lab to lab.

use std::cell::Cell;
use std::process::Command as Program;
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::{Notify, watch};

use super::command::{Command, Reply};
use super::policy::{Goal, Policy};
use super::publisher::Publisher;
use super::runner::Runner;
use super::session::Session;
use super::view::{Action, Status, View};
use crate::check::Verdict;
use crate::engine::Meter;
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::store::Help;

/// A far longer one would overflow the clock.
const LONGEST_WAIT: Duration = Duration::from_hours(24 * 365);
const RETRY_PAUSE: Duration = Duration::from_secs(5);

pub struct Tutor {
    session: Session,
    view: Publisher,
    policy: Rc<dyn Policy>,
    runner: Box<dyn Runner>,
    /// While `guide` runs, a command that changes the lab hands it a goal and returns at once.
    is_guiding: Cell<bool>,
    goal: Cell<Option<Goal>>,
    has_goal: Notify,
    meter: Cell<Meter>,
}

impl Tutor {
    pub(super) fn new(
        session: &Session,
        view: Publisher,
        policy: Rc<dyn Policy>,
        runner: impl Runner + 'static,
    ) -> Self {
        let (is_guiding, goal, has_goal, meter) = Default::default();
        Self { session: session.clone(), view, policy, runner: Box::new(runner), is_guiding, goal, has_goal, meter }
    }

    pub fn view(&self) -> View {
        self.view.get()
    }

    pub fn watch(&self) -> watch::Receiver<View> {
        self.view.watch()
    }

    pub async fn send(&self, command: Command) -> Result<Reply> {
        // A guided screen has no room for a spinner.
        let progress = &if self.is_guiding.get() { Progress::silent() } else { self.session.progress.clone() };
        if let Some(reply) = self.policy.serve(&command, progress).await? {
            return Ok(reply);
        }
        match command {
            Command::Open(choice) => self.change(Goal::Open(choice)).await,
            Command::Reset => self.change(Goal::Reset).await,
            Command::Stop { wait } => self.change(Goal::Stop { wait }).await,
            Command::Next if self.view().allows(Action::Next) => self.change(Goal::Next).await,
            Command::Next => Err(Error::input("only a drill's task can be passed over; `open LAB` takes another lab")),
            Command::AwaitStep => self.runner.await_step(progress).await.map(|()| Reply::Done),
            Command::Check { wait } => {
                self.runner.check(wait.map(|wait| wait.min(LONGEST_WAIT)), progress).await.map(Reply::Graded)
            }
            Command::Answer(text) => self.runner.answer(&text, progress).await.map(Reply::Answered),
            Command::Hint => self.runner.help(Help::Hint).await.map(Reply::Markdown),
            Command::Solution => self.runner.help(Help::Solution).await.map(Reply::Markdown),
            Command::Why => {
                let (link, namespace) = self.session.connect(None).await?;
                link.diagnose(&namespace, None).await.map(Reply::Diagnosis)
            }
            Command::Top => {
                let ((link, namespace), mut meter) = (self.session.connect(None).await?, self.meter.take());
                let usage = self.session.usage(&link, Some(&namespace), &mut meter).await;
                self.meter.set(meter);
                usage.map(Reply::Usage)
            }
            Command::Labs => Err(Error::input("there are no other labs to choose from here")),
            Command::Hand(_) | Command::Dismiss => Err(Error::input("you are in no class")),
            Command::Back | Command::Task(_) | Command::Flag(_) | Command::Finish { .. } => {
                Err(Error::input("you are sitting no exam"))
            }
        }
    }

    pub async fn shell(&self) -> Result<Program> {
        self.session.shell().await
    }

    async fn change(&self, goal: Goal) -> Result<Reply> {
        if !self.is_guiding.get() {
            return self.arrange(goal, &self.session.progress).await;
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
        self.view.update(|view| {
            view.status = Status::Busy("Getting your lab ready".to_owned());
            match goal {
                Goal::Open(_) | Goal::Stop { .. } => view.clear_lab(),
                // The verdicts are of work that is being thrown away, and would invite a fix before the lab is ready.
                Goal::Reset => (view.report, view.timeline) = Default::default(),
                _ => {}
            }
        });
    }

    async fn arrange(&self, goal: Goal, progress: &Progress) -> Result<Reply> {
        match goal {
            Goal::Open(choice) => self.runner.open(&choice, progress).await?,
            Goal::Reset => self.runner.reset(progress).await?,
            Goal::Stop { wait } => return self.runner.stop(wait, progress).await.map(Reply::Stopped),
            Goal::AsBefore => self.runner.restore(progress).await?,
            Goal::Next | Goal::Pause | Goal::End => {}
        }
        Ok(Reply::Done)
    }

    /// Takes the learner from lab to lab and grades live, until the policy has no more. What is awaited goes into the
    /// view, and to `log`. Commands are sent meanwhile, and dropping this is how the learner quits.
    pub async fn guide(&self, log: &Progress) -> Result<()> {
        self.is_guiding.set(true);
        let first = if self.policy.is_permanent() { Goal::AsBefore } else { Goal::Next };
        let progress = self.view.progress(log);
        let mut work = Box::pin(self.work(first, &progress));
        loop {
            tokio::select! {
                biased;
                () = self.has_goal.notified() => {
                    if let Some(goal) = self.goal.take() {
                        work = Box::pin(self.work(goal, &progress));
                    }
                }
                goal = self.policy.follow() => match goal? {
                    Goal::End => return Ok(()),
                    goal => self.set_goal(goal),
                },
                ending = &mut work => return ending,
            }
        }
    }

    async fn work(&self, mut goal: Goal, progress: &Progress) -> Result<()> {
        loop {
            let result = self.pursue(std::mem::replace(&mut goal, Goal::AsBefore), progress).await;
            if let Err(error) = &result {
                self.view.trouble(error);
            }
            if result.is_ok() || self.view().lab.is_none() {
                return if self.policy.is_permanent() { std::future::pending().await } else { result };
            }
            // A setup that failed would fail again, a namespace at a time. The learner can ask for another.
            tokio::time::sleep(RETRY_PAUSE).await;
            while self.runner.is_half_built() {
                tokio::time::sleep(RETRY_PAUSE).await;
            }
        }
    }

    async fn pursue(&self, mut goal: Goal, progress: &Progress) -> Result<()> {
        if goal == Goal::Next {
            goal = if self.has_steps_left(progress).await? { Goal::AsBefore } else { self.policy.next().await? };
        }
        match &goal {
            Goal::End => return Ok(()),
            Goal::Pause => return std::future::pending().await,
            Goal::Open(_) => self.show_setting_out_for(&goal),
            _ => {}
        }
        self.arrange(goal, progress).await?;
        self.runner.follow(progress).await
    }

    /// Hands in a drill's task that the learner leaves unfinished, since the live verdicts may not be in yet.
    async fn has_steps_left(&self, progress: &Progress) -> Result<bool> {
        let view = self.view();
        if view.drill.is_none() || !view.is_working() {
            return Ok(false);
        }
        match self.runner.hand_in(progress).await {
            Ok(report) => Ok(report.verdict == Verdict::Pass && self.view().is_working()),
            // A task that cannot be judged is not counted, and must not hold the learner.
            Err(error) if error.kind == ErrorKind::Environment => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// Cleans up and reports, however the work ended, and passes `ending` on.
    pub async fn close(&self, ending: Result<()>) -> Result<()> {
        let ending = self.runner.leave(ending, &self.session.progress).await;
        let closed = self.policy.close(ending.is_err()).await;
        ending.and(closed)
    }
}
