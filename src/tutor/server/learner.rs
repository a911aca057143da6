//! One learner on a shared class's server: where their lab is set up, and what the instructor allows them.

use std::sync::Arc;

use async_trait::async_trait;

use super::resources::Resources;
use crate::catalog::Listed;
use crate::class::shared::no_lab;
use crate::class::{Bulletin, Graded, Scope};
use crate::engine::{self, Attempt, Home, Link, Plan, RemovalWait, Report, sweep};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::store::Phase;
use crate::tutor::command::{Choice, Command, Reply};
use crate::tutor::help;
use crate::tutor::local::LabHost;
use crate::tutor::policy::{Goal, Policy};
use crate::tutor::publisher::Publisher;
use crate::tutor::view::Status;

pub struct ServedLearner {
    pub class: Arc<Resources>,
    pub number: u32,
    pub scope: Scope,
    /// A store of the learner's own, on the server, so that the engine sees one learner as it always does.
    pub home: Home,
    pub view: Publisher,
}

fn passed_setting(attempt: &Attempt) -> String {
    format!("passed/{}", attempt.record.id)
}

impl ServedLearner {
    /// The gradings that passed the attempt's steps, in order.
    pub fn passes(&self, attempt: &Attempt) -> Result<Vec<Graded>> {
        Ok(self.home.store.setting(&passed_setting(attempt))?.unwrap_or_default())
    }

    fn is_sound(&self, attempt: &Attempt) -> bool {
        attempt.site.phase == Phase::Ready && attempt.site.cluster == self.class.cluster.link.identity
    }

    /// Removes whatever the learner has, and then sets `lab` up.
    async fn replace(&self, lab: Option<&Listed>, progress: &Progress) -> Result<()> {
        let (home, link) = (&self.home, &self.class.cluster.link);
        // Recorded before the old site goes, so that a server that is killed in between still knows of the lab.
        let prepare =
            |lab| Attempt::prepare(home, link, &self.class.cluster.survey, &self.scope.plan(lab, &home.store)?);
        let next = lab.map(prepare).transpose()?;
        for (site, _) in home.store.sites()? {
            if site.cluster != link.identity {
                engine::forget(home, &site)?;
            } else if next.as_ref().is_none_or(|next| next.site != site) {
                home.store.set_phase(&site.id, Phase::Leaving)?;
            }
        }
        // Until the old pods are gone, so that no learner holds two namespaces' worth.
        sweep(home, link, RemovalWait::UntilVacant, progress).await?;
        let Some(mut attempt) = next else { return Ok(()) };
        progress.awaiting("Waiting for your turn to be set up");
        let _turn = self.class.setups.acquire().await;
        attempt.build(link, progress).await
    }
}

#[async_trait(?Send)]
impl LabHost for ServedLearner {
    fn current(&self) -> Result<Option<Attempt>> {
        let mut running = Attempt::running(&self.home)?;
        running.iter_mut().for_each(|attempt| attempt.readings = self.class.cluster.survey.readings.clone());
        Ok(running)
    }

    async fn link(&self, _: &Attempt) -> Result<Link> {
        Ok(self.class.cluster.link.clone())
    }

    async fn set_up(&self, plan: &Plan<'_>, progress: &Progress) -> Result<()> {
        if self.current()?.is_some_and(|it| self.is_sound(&it) && Some(it.record.id) == plan.continuing) {
            return Ok(());
        }
        self.replace(Some(plan.lab), progress).await
    }

    async fn rebuild(&self, attempt: &Attempt, progress: &Progress) -> Result<()> {
        self.replace(self.find(&attempt.record.lab).ok().as_ref(), progress).await
    }

    async fn remove(&self, wait: bool, progress: &Progress) -> Result<Option<String>> {
        let lab = self.current()?.map(|attempt| attempt.record.lab);
        self.replace(None, progress).await?;
        if wait {
            sweep(&self.home, &self.class.cluster.link, RemovalWait::UntilGone, progress).await?;
        }
        Ok(lab)
    }

    async fn restore(&self, progress: &Progress) -> Result<()> {
        match self.current()? {
            Some(attempt) if self.is_sound(&attempt) => Ok(()),
            Some(attempt) if !attempt.record.is_finished => self.rebuild(&attempt, progress).await,
            _ => self.replace(None, progress).await,
        }
    }

    async fn admit(&self, attempt: &Attempt) -> Result<()> {
        self.class.cluster.isolation.admit(self.number, &attempt.site.namespace).await
    }
}

#[async_trait(?Send)]
impl Policy for ServedLearner {
    async fn serve(&self, command: &Command, _: &Progress) -> Result<Option<Reply>> {
        let bulletin = self.class.room.bulletin(self.number);
        match command {
            Command::Stop { .. } => Ok(None),
            Command::Open(Choice { lab, .. }) => {
                bulletin.require_open(lab)?;
                let building = self.current()?.filter(|it| it.record.lab == *lab && it.site.phase == Phase::Building);
                let is_under_way = building.map_or(Ok(false), |attempt| self.home.is_in_use(&attempt.site))?;
                Ok(is_under_way.then_some(Reply::Done))
            }
            _ => bulletin.require_open(&self.current()?.ok_or_else(no_lab)?.record.lab).map(|()| None),
        }
    }

    fn find(&self, id: &str) -> Result<Listed> {
        let found = self.class.room.labs.iter().find(|lab| lab.id() == id).cloned();
        found.ok_or_else(|| Error::input(format!("`{id}` is not one of the class's labs")))
    }

    fn plan<'a>(&self, lab: &'a Listed, _: &Choice) -> Result<Plan<'a>> {
        self.scope.plan(lab, &self.home.store)
    }

    fn bulletin(&self) -> Result<Option<Bulletin>> {
        Ok(Some(self.class.room.bulletin(self.number)))
    }

    fn hear(&self, attempt: &Attempt, report: &Report, has_passed: bool) -> Result<()> {
        if !has_passed {
            return Ok(());
        }
        let passes = [self.passes(attempt)?, vec![report.clone().into()]].concat();
        self.home.store.set_setting(&passed_setting(attempt), &passes)
    }

    /// Hands out the help that the instructor releases, and grades nothing while the lab is locked.
    async fn follow(&self) -> Result<Goal> {
        let (mut announcements, mut views) = (self.class.room.announcements(), self.view.watch());
        loop {
            let (bulletin, view) = (self.class.room.bulletin(self.number), self.view.get());
            let is_locked =
                view.is_working() && view.lab.as_ref().is_some_and(|lab| bulletin.is_locked(&lab.record.lab));
            match (is_locked, view.status == Status::Locked) {
                (true, false) => {
                    self.view.set_status(Status::Locked);
                    return Ok(Goal::Pause);
                }
                (false, true) => return Ok(Goal::AsBefore),
                _ => {}
            }
            if let Some(attempt) = self.current()?.filter(|_| view.lab.is_some()) {
                let handout = help::handout(&attempt, &bulletin)?;
                self.view.update(|view| view.handout = handout);
            }
            tokio::select! {
                changed = announcements.changed() => changed.map_err(Error::environment)?,
                _ = views.wait_for(|now| now.lab != view.lab) => {}
            }
        }
    }

    fn is_permanent(&self) -> bool {
        true
    }
}
