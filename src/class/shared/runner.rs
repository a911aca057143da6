//! Runs one learner's labs on the server: sets them up, grades them live, and reports to the room.

use std::cell::RefCell;
use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::SharedClass;
use super::lab_state::{CurrentLab, LabState, Status};
use crate::class::protocol::{Entry, Graded, Report};
use crate::class::{Batch, Bulletin, Scope};
use crate::engine::{self, Attempt, Home, RemovalWait, sweep, timeline};
use crate::error::{Error, Result};
use crate::progress::{Progress, Update};
use crate::store::{Phase, now};

/// Between two reports of a step that has not passed.
const REPORT_PAUSE: Duration = Duration::from_secs(1);
const RETRY_PAUSE: Duration = Duration::from_secs(5);

/// What the learner should have on the cluster.
#[derive(Debug, Clone)]
pub enum DesiredLab {
    /// Whatever they had when the server last ran.
    AsBefore,
    Lab(String),
    Afresh(String),
    Nothing,
}

pub struct LabRunner {
    pub shared_class: Arc<SharedClass>,
    pub number: u32,
    pub scope: Scope,
    /// A store of the learner's own, on the server, so that the engine sees one learner as it always does.
    pub home: Home,
    pub lab_state: watch::Sender<LabState>,
    /// By subject.
    pub reported: RefCell<HashMap<String, Report>>,
}

impl LabRunner {
    pub fn bulletin(&self) -> Bulletin {
        self.shared_class.room.bulletin(self.number)
    }

    pub fn attempt(&self) -> Result<Option<Attempt>> {
        Attempt::running(&self.home)
    }

    pub fn set_status(&self, status: Status) {
        self.lab_state
            .send_if_modified(|lab_state| std::mem::replace(&mut lab_state.status, status) != lab_state.status);
    }

    fn progress(&self) -> Progress {
        let lab_state = self.lab_state.clone();
        Progress::new(move |update| {
            if let Update::Awaiting(what) = update {
                lab_state.send_if_modified(|lab_state| {
                    std::mem::replace(&mut lab_state.status, Status::Busy(what)) != lab_state.status
                });
            }
        })
    }

    /// It may be dropped at any point, as a podlab may be killed at any point.
    pub async fn work(&self, mut desired: DesiredLab) -> Infallible {
        loop {
            let Err(error) = self.arrange_and_grade(std::mem::replace(&mut desired, DesiredLab::AsBefore)).await;
            let attempt = self.attempt().ok().flatten();
            let unknown = attempt.as_ref().map(|it| engine::Report::unknown(&it.record.lab, it.step(), &error.cause));
            self.lab_state.send_modify(|lab_state| {
                (lab_state.status, lab_state.graded) = (Status::Trouble(error.cause), unknown.map(Graded::from));
            });
            let _ = self.report().await;
            if attempt.is_none_or(|attempt| attempt.site.phase != Phase::Ready) {
                // A setup that failed would fail again, a namespace at a time. The learner can ask for another.
                std::future::pending::<()>().await;
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
    }

    async fn arrange_and_grade(&self, desired: DesiredLab) -> Result<Infallible> {
        self.arrange(desired).await?;
        let mut announcements = self.shared_class.room.announcements();
        loop {
            let attempt = self.attempt()?;
            self.set_current(attempt.as_ref())?;
            match attempt.filter(|attempt| !attempt.record.is_finished) {
                Some(attempt) if self.bulletin().is_locked(&attempt.record.lab) => self.set_status(Status::Locked),
                Some(attempt) => {
                    self.grade(attempt).await?;
                    continue;
                }
                None => self.set_status(Status::Ready),
            }
            self.report().await?;
            announcements.changed().await.map_err(Error::environment)?;
        }
    }

    pub async fn arrange(&self, desired: DesiredLab) -> Result<()> {
        let (home, link, progress) = (&self.home, &self.shared_class.link, self.progress());
        let standing = self.attempt()?;
        let is_sound =
            standing.as_ref().is_some_and(|it| it.site.phase == Phase::Ready && it.site.cluster == link.identity);
        let lab = match (desired, &standing) {
            (DesiredLab::AsBefore, _) if is_sound => return Ok(()),
            (DesiredLab::Lab(lab), Some(it)) if is_sound && it.record.lab == lab && !it.record.is_finished => {
                return Ok(());
            }
            (DesiredLab::AsBefore, _) => {
                standing.as_ref().filter(|it| !it.record.is_finished).map(|it| it.record.lab.clone())
            }
            (DesiredLab::Lab(lab) | DesiredLab::Afresh(lab), _) => Some(lab),
            (DesiredLab::Nothing, _) => None,
        };
        // Recorded before the old site goes, so that a server that is killed in between still knows of the lab.
        let listed = self.shared_class.room.labs.iter().find(|listed| Some(listed.id()) == lab.as_deref());
        let prepare =
            |listed| Attempt::prepare(home, link, &self.shared_class.survey, &self.scope.plan(listed, &home.store)?);
        let next = listed.map(prepare).transpose()?;
        self.set_current(None)?;
        for (site, _) in home.store.sites()? {
            if site.cluster != link.identity {
                engine::forget(home, &site)?;
            } else if next.as_ref().is_none_or(|next| next.site != site) {
                home.store.set_phase(&site.id, Phase::Leaving)?;
            }
        }
        // Until the old pods are gone, so that no learner holds two namespaces' worth.
        sweep(home, link, RemovalWait::UntilVacant, &progress).await?;
        let Some(mut attempt) = next else { return Ok(()) };
        progress.awaiting("Waiting for your turn to be set up");
        let _turn = self.shared_class.setups.acquire().await;
        self.set_current(Some(&attempt))?;
        self.report().await?;
        attempt.build(link, &progress).await
    }

    fn passed_setting(attempt: &Attempt) -> String {
        format!("passed/{}", attempt.record.id)
    }

    fn set_current(&self, attempt: Option<&Attempt>) -> Result<()> {
        let mut lab_state =
            LabState { status: Status::Busy("Getting your lab ready".to_owned()), ..LabState::default() };
        if let Some(attempt) = attempt {
            lab_state.current = Some(CurrentLab::of(attempt));
            lab_state.graded = Some(attempt.recorded()?.into());
            lab_state.passed = self.home.store.setting(&Self::passed_setting(attempt))?.unwrap_or_default();
        }
        self.lab_state.send_modify(|before| {
            // With nothing to wait for, a moment of being busy would only wake the learner for nothing.
            let is_idle = attempt.is_none_or(|it| it.record.is_finished) && before.status == Status::Ready;
            *before = LabState { status: if is_idle { Status::Ready } else { lab_state.status }, ..lab_state };
        });
        Ok(())
    }

    /// Returns when the step passes, or the lab is locked.
    async fn grade(&self, mut attempt: Attempt) -> Result<()> {
        let link = &self.shared_class.link;
        attempt.readings = self.shared_class.survey.readings.clone();
        // The learner is let in only now, so cannot have touched the baseline or the outcome.
        attempt.open_step(link, &self.progress()).await?;
        self.shared_class.isolation.admit(self.number, &attempt.site.namespace).await?;
        let (mut grading, mut announcements) = (attempt.grading(link)?, self.shared_class.room.announcements());
        let (mut reported_at, mut handout) = (None::<Instant>, String::new());
        announcements.mark_changed();
        loop {
            let (report, timeline) = grading.next(timeline).await?;
            if announcements.has_changed().unwrap_or(false) {
                announcements.mark_unchanged();
                let bulletin = self.bulletin();
                if bulletin.is_locked(&attempt.record.lab) {
                    return Ok(());
                }
                handout = bulletin.handout(&attempt)?;
            }
            let (has_passed, earned) = (grading.has_passed(&report), report.score.earned);
            let graded = Graded::from(report);
            if has_passed {
                attempt.advance(earned)?;
                let passed = [self.lab_state.borrow().passed.clone(), vec![graded]].concat();
                self.home.store.set_setting(&Self::passed_setting(&attempt), &passed)?;
                return self.report().await;
            }
            let latest = (Status::Ready, Some(graded), timeline, handout.clone());
            self.lab_state.send_if_modified(|lab_state| {
                let is_news = (&lab_state.status, &lab_state.graded, &lab_state.timeline, &lab_state.handout)
                    != (&latest.0, &latest.1, &latest.2, &latest.3);
                (lab_state.status, lab_state.graded, lab_state.timeline, lab_state.handout) = latest;
                is_news
            });
            if reported_at.is_none_or(|at| at.elapsed() >= REPORT_PAUSE) {
                self.report().await?;
                reported_at = Some(Instant::now());
            }
        }
    }

    /// Tells the room what has changed, as a learner's own laptop would.
    pub async fn report(&self) -> Result<()> {
        let (room, graded) =
            (&self.shared_class.room, self.lab_state.borrow().graded.clone().map(engine::Report::from));
        let labs = room.state().class.all_ever_taught();
        let mut reports = self.scope.reports(&self.home, &labs, graded.as_ref())?;
        reports.retain(|report| self.reported.borrow().get(&report.subject()) != Some(report));
        if reports.is_empty() {
            return Ok(());
        }
        let sequence = room.state().learners.get(&self.number).map_or(0, |learner| learner.last_sequence()) + 1;
        let entries = reports.iter().map(|report| Entry { sequence, report: report.clone() }).collect();
        room.take(self.number, Batch { sent_at: now(), entries }).await?;
        self.reported.borrow_mut().extend(reports.into_iter().map(|report| (report.subject(), report)));
        Ok(())
    }
}
