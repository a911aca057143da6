//! Takes a learner through the steps of one lab. Nothing else moves a learner on to the next step.

use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use super::command::{Answered, Choice, Receipt};
use super::help;
use super::host::LabHost;
use super::place::no_lab;
use super::policy::Policy;
use super::publisher::{LOOK_PAUSE, Publisher};
use super::view::{LabView, Status};
use crate::check::Verdict;
use crate::class::Graded;
use crate::engine::{Attempt, Diff, Link, Report, timeline};
use crate::error::{Error, ErrorKind, Result};
use crate::lab::Role;
use crate::progress::Progress;
use crate::remedy::Remedy;
use crate::store::{Help, Phase};

/// The clock is wound twice a minute.
const LOOKS_TO_A_WINDING: u64 = 60;

/// Each method puts what came of it in the view.
pub struct Steps {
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
            .remedy(Remedy::Reset)
            .remedy(Remedy::Stop)),
    }
}

fn passes_setting(attempt: &Attempt) -> String {
    format!("passed/{}", attempt.record.id)
}

/// The gradings that passed the attempt's steps, in order.
fn passes(attempt: &Attempt) -> Result<Vec<Report>> {
    let stored: Option<Vec<Graded>> = attempt.home.store.setting(&passes_setting(attempt))?;
    Ok(stored.into_iter().flatten().map(Report::from).collect())
}

fn record_pass(attempt: &Attempt, report: &Report) -> Result<()> {
    // Two podlabs may both see a step pass.
    let earlier = passes(attempt)?.into_iter().filter(|earlier| earlier.step != report.step);
    let all: Vec<Graded> = earlier.chain([report.clone()]).map(Graded::from).collect();
    attempt.home.store.set_setting(&passes_setting(attempt), &all)
}

impl Steps {
    pub fn current(&self) -> Result<Attempt> {
        self.host.current()?.ok_or_else(no_lab)
    }

    fn wind_clock(&self, attempt: &Attempt) -> Result<()> {
        if attempt.record.is_finished {
            return Ok(());
        }
        attempt.home.store.wind_clock(attempt.record.id, self.view.get().activity.is_some())
    }

    /// Shows what is on record of the attempt's step.
    fn show(&self, attempt: &Attempt) -> Result<()> {
        self.wind_clock(attempt)?;
        let lab = LabView::of(attempt)?;
        let report = attempt.recorded()?;
        let passed = passes(attempt)?;
        self.view.update(|view| {
            if view.lab.as_ref() != Some(&lab) {
                view.clear_lab();
            }
            view.status = if lab.record.is_finished { Status::Ready } else { Status::Busy("Looking".to_owned()) };
            view.lab = Some(lab);
            view.report = Some(report);
            view.passed = passed;
        });
        self.show_help_for(attempt)
    }

    pub async fn open(&self, choice: &Choice, progress: &Progress) -> Result<()> {
        let lab = self.policy.find(&choice.lab)?;
        self.host.set_up(&self.policy.plan(&lab, choice)?, progress).await?;
        self.show(&self.current()?)
    }

    pub async fn await_step(&self, progress: &Progress) -> Result<()> {
        match self.current()? {
            attempt if attempt.record.is_finished => self.show(&attempt),
            attempt => self.open_step(&attempt, progress).await.map(drop),
        }
    }

    async fn open_step(&self, attempt: &Attempt, progress: &Progress) -> Result<Link> {
        let link = self.host.link(attempt).await?;
        attempt.open_step(&link, progress).await?;
        // Only now, so that the learner cannot have touched the baseline or the outcome.
        self.host.admit(attempt).await?;
        self.show(attempt).map(|()| link)
    }

    pub async fn check(&self, wait: Option<Duration>, progress: &Progress) -> Result<Report> {
        if self.current()?.conditions()?.is_blind {
            return Err(Error::input("this drill is blind, so its checks are shown when the task is handed in")
                .hint("go on to the next task in the drill's own screen"));
        }
        self.grade(wait, progress).await
    }

    /// As `check`, and also for a task whose checks are hidden.
    pub async fn grade(&self, wait: Option<Duration>, progress: &Progress) -> Result<Report> {
        let mut attempt = self.current()?;
        self.show(&attempt)?;
        let graded = async {
            require_ready(&attempt)?;
            let link = self.host.link(&attempt).await?;
            // A save that fails leaves the last one standing, and must not cost the learner their verdict.
            tokio::join!(attempt.grade(&link, wait, progress), attempt.save_work(&link)).0
        };
        let report = graded.await.inspect_err(|error| {
            if error.kind == ErrorKind::Environment {
                self.view.trouble(error);
            }
        })?;
        match report.verdict {
            Verdict::Pass => self.take_pass(&mut attempt, &report).await?,
            _ => self.take_grading(&attempt, &report, Vec::new()).await?,
        }
        Ok(report)
    }

    async fn take_pass(&self, attempt: &mut Attempt, report: &Report) -> Result<()> {
        self.wind_clock(attempt)?;
        record_pass(attempt, report)?;
        attempt.advance(report.score.earned)?;
        self.policy.hear(attempt, report, true).await?;
        self.show(attempt)
    }

    async fn take_grading(&self, attempt: &Attempt, report: &Report, timeline: Vec<String>) -> Result<()> {
        let is_new = self.view.update(|view| {
            view.status = Status::Ready;
            view.report = Some(report.clone());
            view.timeline = timeline;
        });
        if is_new { self.policy.hear(attempt, report, false).await } else { Ok(()) }
    }

    pub async fn answer(&self, text: &str) -> Result<Answered> {
        let attempt = self.current()?;
        require_ready(&attempt)?;
        let (question, is_right) = attempt.answer(self.host.link(&attempt), text).await?;
        let recorded = attempt.recorded()?;
        self.view.update(|view| {
            // The next grading may be a long way off, as while a pod starts, so the answer is shown now.
            if let Some(report) =
                view.report.as_mut().filter(|it| (&it.lab, &it.step) == (&recorded.lab, &recorded.step))
            {
                for (shown, recorded) in report.checks.iter_mut().zip(&recorded.checks) {
                    if recorded.role == Role::Question {
                        shown.clone_from(recorded);
                    }
                }
                if view.status == Status::Ready {
                    view.status = Status::Busy("Grading your answer".to_owned());
                }
            }
        });
        Ok(Answered {
            step: attempt.record.step.clone(),
            is_right,
            explanation: question.explain.clone().filter(|_| is_right),
            next: attempt.open_question()?.map(|(_, question)| question.says()),
        })
    }

    pub async fn diff(&self) -> Result<Diff> {
        let attempt = self.current()?;
        require_ready(&attempt)?;
        attempt.diff(&self.host.link(&attempt).await?).await
    }

    /// Returns the help in Markdown.
    pub fn give_help(&self, kind: Help) -> Result<String> {
        let attempt = self.current()?;
        help::give(&attempt, kind, self.policy.help_rules(&attempt)?)
    }

    pub fn take_receipt(&self, receipt: &Receipt) -> Result<()> {
        let Some(attempt) = self.host.current()? else { return Ok(()) };
        help::take_receipt(&attempt, receipt, self.policy.help_rules(&attempt)?)
    }

    pub fn show_help(&self) -> Result<()> {
        // Another podlab may be stopping the lab, and then there is no help to show.
        self.host.current().ok().flatten().map_or(Ok(()), |attempt| self.show_help_for(&attempt))
    }

    fn show_help_for(&self, attempt: &Attempt) -> Result<()> {
        let (seen, handout) = help::so_far(attempt, self.policy.help_rules(attempt)?)?;
        let unsaved = self.host.unsaved(attempt)?;
        self.view.update(|view| {
            let is_this_step =
                |lab: &LabView| (lab.record.id, &lab.record.step) == (attempt.record.id, &attempt.record.step);
            // A single command shows no lab, and still passes on what the instructor has released.
            if view.lab.as_ref().map_or(view.activity.is_none(), is_this_step) {
                view.help = seen;
                view.handout = handout;
                view.unsaved = unsaved;
            }
        });
        Ok(())
    }

    /// Keeps the step's clock wound, and shows the help that another podlab gives or that the instructor releases.
    pub async fn tend(&self) -> Result<Infallible> {
        let mut views = self.view.watch();
        loop {
            let _ = views.wait_for(|view| view.is_working() && view.exam.is_none()).await;
            let shown = self.view.get().lab;
            let attempt = self.host.current().ok().flatten();
            for look in 1.. {
                attempt.iter().try_for_each(|attempt| self.show_help_for(attempt))?;
                tokio::time::sleep(LOOK_PAUSE).await;
                if views.borrow().lab != shown {
                    break;
                }
                attempt.iter().filter(|_| look % LOOKS_TO_A_WINDING == 0).try_for_each(|it| self.wind_clock(it))?;
            }
        }
    }

    /// Grades live, step after step, and follows what other podlabs do. It returns when there is no lab.
    pub async fn follow(&self, progress: &Progress) -> Result<()> {
        while let Some(attempt) = self.host.current()? {
            if attempt.site.phase != Phase::Ready && attempt.home.is_in_use(&attempt.site)? {
                progress.awaiting("Waiting for another podlab to finish setting up");
                tokio::time::sleep(LOOK_PAUSE / 2).await;
                continue;
            }
            // Its setup may have ended since it was read.
            let Some(attempt) = self.host.current()? else { break };
            require_ready(&attempt)?;
            match self.follow_step(attempt.clone(), progress).await {
                // Another podlab has removed what was being waited for.
                Err(_) if !attempt.is_current()? => {}
                followed => followed?,
            }
        }
        self.view.update(|view| view.clear_lab());
        Ok(())
    }

    /// Returns when the step has passed, or is no longer the learner's current one.
    async fn follow_step(&self, attempt: Attempt, progress: &Progress) -> Result<()> {
        self.show(&attempt)?;
        let link = if attempt.record.is_finished { None } else { Some(self.open_step(&attempt, progress).await?) };
        let is_blind = attempt.conditions()?.is_blind;
        let Some(link) = link.filter(|_| !is_blind) else {
            while attempt.is_current()? {
                let recorded = attempt.recorded()?;
                self.view.update(|view| {
                    view.status = Status::Ready;
                    view.report = Some(recorded);
                });
                tokio::time::sleep(LOOK_PAUSE * 2).await;
            }
            return Ok(());
        };
        tokio::select! {
            biased;
            graded = self.grade_live(attempt.clone(), &link) => graded,
            never = Box::pin(attempt.keep_saving(&link)) => match never {},
        }
    }

    async fn grade_live(&self, mut attempt: Attempt, link: &Link) -> Result<()> {
        let mut grading = attempt.grading(link)?;
        loop {
            let graded = grading.next(timeline).await;
            if !attempt.is_current()? {
                return Ok(());
            }
            let (report, timeline) = graded?;
            if grading.has_passed(&report) {
                return self.take_pass(&mut attempt, &report).await;
            }
            self.take_grading(&attempt, &report, timeline).await?;
        }
    }
}
