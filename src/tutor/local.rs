//! Runs a learner's lab with the engine of this podlab. Nothing else moves a learner on to the next step.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;

use super::command::{Answered, Choice};
use super::help;
use super::policy::Policy;
use super::publisher::Publisher;
use super::runner::Runner;
use super::view::{LabView, Status};
use crate::check::Verdict;
use crate::engine::{Attempt, Link, Plan, Report, timeline};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::store::{Help, Phase};

/// Between two looks at the store, for what another podlab has done.
const LOOK_PAUSE: Duration = Duration::from_millis(250);

/// Where attempts are set up: the learner's own cluster, a class's shared one, or the demo's.
#[async_trait(?Send)]
pub trait LabHost {
    fn current(&self) -> Result<Option<Attempt>>;

    /// False once another podlab has moved the attempt on, or has reset or stopped it.
    fn is_current(&self, _attempt: &Attempt) -> Result<bool> {
        Ok(true)
    }

    async fn link(&self, attempt: &Attempt) -> Result<Link>;

    /// Keeps a site that already meets `plan`.
    async fn set_up(&self, plan: &Plan<'_>, progress: &Progress) -> Result<()>;

    async fn rebuild(&self, attempt: &Attempt, _progress: &Progress) -> Result<()> {
        Err(Error::input(format!("{} cannot be reset here", attempt.record.lab)))
    }

    /// Returns the lab that was running.
    async fn remove(&self, wait: bool, progress: &Progress) -> Result<Option<String>>;

    async fn restore(&self, _progress: &Progress) -> Result<()> {
        Ok(())
    }

    /// Gives the learner their rights to a step that is ready.
    async fn admit(&self, _attempt: &Attempt) -> Result<()> {
        Ok(())
    }

    async fn leave(&self, ending: Result<()>, _progress: &Progress) -> Result<()> {
        ending
    }
}

pub struct Local {
    pub host: Rc<dyn LabHost>,
    pub policy: Rc<dyn Policy>,
    pub view: Publisher,
}

fn require_ready(attempt: &Attempt) -> Result<()> {
    let lab = &attempt.record.lab;
    match attempt.site.phase {
        Phase::Ready => Ok(()),
        _ if attempt.home.is_in_use(&attempt.site)? => {
            Err(Error::environment(format!("{lab} is still being set up")).hint("try again in a moment"))
        }
        _ => Err(Error::environment(format!("the setup of {lab} was interrupted"))
            .hint("`podlab reset` sets it up again, and `podlab stop` removes it")),
    }
}

impl Local {
    fn current(&self) -> Result<Attempt> {
        let none =
            || Error::input("no lab is running").hint("start one with `podlab start LAB`; `podlab list` names them");
        self.host.current()?.ok_or_else(none)
    }

    /// Shows what is on record of the attempt's step, with the grading that `passed` the step before.
    fn show(&self, attempt: &Attempt, passed: Option<Report>) -> Result<()> {
        let (lab, report) = (LabView::of(attempt)?, attempt.recorded()?);
        self.view.update(|view| {
            if view.lab.as_ref() != Some(&lab) {
                view.clear_lab();
            }
            view.status = if lab.record.is_finished { Status::Ready } else { Status::Busy("Looking".to_owned()) };
            passed.into_iter().for_each(|report| view.note_pass(report, &lab.record));
            (view.lab, view.report) = (Some(lab), Some(report));
        });
        Ok(())
    }

    fn take_grading(
        &self,
        attempt: &mut Attempt,
        report: Report,
        timeline: Vec<String>,
        has_passed: bool,
    ) -> Result<()> {
        if has_passed {
            attempt.advance(report.score.earned)?;
            self.policy.hear(attempt, &report, true)?;
            return self.show(attempt, Some(report));
        }
        let latest = (Status::Ready, Some(report.clone()), timeline);
        if self.view.update(|view| (view.status, view.report, view.timeline) = latest) {
            self.policy.hear(attempt, &report, false)?;
        }
        Ok(())
    }

    async fn grade(&self, wait: Option<Duration>, progress: &Progress) -> Result<Report> {
        let mut attempt = self.current()?;
        self.show(&attempt, None)?;
        let graded = async {
            require_ready(&attempt)?;
            attempt.grade(&self.host.link(&attempt).await?, wait, progress).await
        };
        let is_unjudged = |error: &&Error| error.kind == ErrorKind::Environment;
        let graded = graded.await;
        graded.as_ref().err().filter(is_unjudged).into_iter().for_each(|error| self.view.trouble(error));
        let report = graded?;
        self.take_grading(&mut attempt, report.clone(), Vec::new(), report.verdict == Verdict::Pass)?;
        Ok(report)
    }

    async fn open_step(&self, attempt: &Attempt, progress: &Progress) -> Result<Link> {
        let link = self.host.link(attempt).await?;
        attempt.open_step(&link, progress).await?;
        // Only now, so that the learner cannot have touched the baseline or the outcome.
        self.host.admit(attempt).await?;
        self.show(attempt, None).map(|()| link)
    }

    /// Returns when the step has passed, or is no longer the learner's current one.
    async fn follow_step(&self, mut attempt: Attempt, progress: &Progress) -> Result<()> {
        self.show(&attempt, None)?;
        let link = if attempt.record.is_finished { None } else { Some(self.open_step(&attempt, progress).await?) };
        let is_blind = attempt.conditions()?.is_blind;
        let Some(link) = link.filter(|_| !is_blind) else {
            while self.host.is_current(&attempt)? {
                let recorded = Some(attempt.recorded()?);
                self.view.update(|view| (view.status, view.report) = (Status::Ready, recorded));
                tokio::time::sleep(LOOK_PAUSE * 4).await;
            }
            return Ok(());
        };
        let mut grading = attempt.grading(&link)?;
        loop {
            let graded = grading.next(timeline).await;
            if !self.host.is_current(&attempt)? {
                return Ok(());
            }
            let (report, timeline) = graded?;
            let has_passed = grading.has_passed(&report);
            self.take_grading(&mut attempt, report, timeline, has_passed)?;
            if has_passed {
                return Ok(());
            }
        }
    }
}

#[async_trait(?Send)]
impl Runner for Local {
    async fn open(&self, choice: &Choice, progress: &Progress) -> Result<()> {
        let lab = self.policy.find(&choice.lab)?;
        self.host.set_up(&self.policy.plan(&lab, choice)?, progress).await?;
        self.show(&self.current()?, None)
    }

    async fn reset(&self, progress: &Progress) -> Result<()> {
        self.host.rebuild(&self.current()?, progress).await
    }

    async fn stop(&self, wait: bool, progress: &Progress) -> Result<Option<String>> {
        self.host.remove(wait, progress).await
    }

    async fn restore(&self, progress: &Progress) -> Result<()> {
        self.host.restore(progress).await
    }

    async fn await_step(&self, progress: &Progress) -> Result<()> {
        match self.current()? {
            attempt if attempt.record.is_finished => self.show(&attempt, None),
            attempt => self.open_step(&attempt, progress).await.map(drop),
        }
    }

    async fn check(&self, wait: Option<Duration>, progress: &Progress) -> Result<Report> {
        if self.current()?.conditions()?.is_blind {
            return Err(Error::input("this drill is blind, so its checks are shown when the task is handed in")
                .hint("go on to the next task in the drill's own screen"));
        }
        self.grade(wait, progress).await
    }

    async fn hand_in(&self, progress: &Progress) -> Result<Report> {
        self.grade(None, progress).await
    }

    async fn answer(&self, text: &str, _: &Progress) -> Result<Answered> {
        let attempt = self.current()?;
        require_ready(&attempt)?;
        let (question, is_right) = attempt.answer(self.host.link(&attempt), text).await?;
        if self.view.get().status == Status::Ready {
            // Until the next grading, which is the first to count this answer.
            self.view.set_status(Status::Busy("Grading your answer".to_owned()));
        }
        Ok(Answered {
            step: attempt.record.step.clone(),
            is_right,
            explanation: question.explain.clone().filter(|_| is_right),
            next: attempt.open_question()?.map(|(_, question)| question.says()),
        })
    }

    async fn help(&self, kind: Help) -> Result<String> {
        help::give(&self.current()?, kind, self.policy.bulletin()?.as_ref())
    }

    async fn follow(&self, progress: &Progress) -> Result<()> {
        while let Some(attempt) = self.host.current()? {
            if attempt.site.phase != Phase::Ready && attempt.home.is_in_use(&attempt.site)? {
                progress.awaiting("Waiting for another podlab to finish setting up");
                tokio::time::sleep(LOOK_PAUSE).await;
                continue;
            }
            // Its setup may have ended since it was read.
            let Some(attempt) = self.host.current()? else { break };
            require_ready(&attempt)?;
            match self.follow_step(attempt.clone(), progress).await {
                // Another podlab has removed what was being waited for.
                Err(_) if !self.host.is_current(&attempt)? => {}
                followed => followed?,
            }
        }
        self.view.update(|view| {
            view.clear_lab();
            view.status = Status::Ready;
        });
        Ok(())
    }

    fn is_half_built(&self) -> bool {
        self.host.current().is_ok_and(|attempt| attempt.is_some_and(|it| it.site.phase != Phase::Ready))
    }

    async fn leave(&self, ending: Result<()>, progress: &Progress) -> Result<()> {
        self.host.leave(ending, progress).await
    }
}
