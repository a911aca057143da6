//! Gives a learner one lab at a time on a cluster of their own.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;

use async_trait::async_trait;

use super::host::LabHost;
use super::session::Session;
use crate::catalog::{Catalog, Listed, addons_of};
use crate::cluster::Served;
use crate::engine::{Attempt, Home, Link, Plan, RemovalWait, clean_up, sweep, sweep_own_clusters, unsaved_parts};
use crate::error::Result;
use crate::lab::Need;
use crate::object::{KubeObject, Namespace};
use crate::progress::Progress;
use crate::provider::{Status, Target};
use crate::store::{AttemptRecord, Phase, Purpose, Site};

pub struct OwnCluster {
    session: Session,
    /// The link that the last setup made, which saves the wait for its step a connection.
    fresh_link: Cell<Option<Link>>,
    /// The labs that have been set up through this host.
    opened: RefCell<Vec<String>>,
}

impl OwnCluster {
    pub fn new(session: &Session) -> Self {
        Self { session: session.clone(), fresh_link: Cell::new(None), opened: RefCell::default() }
    }
}

#[async_trait(?Send)]
impl LabHost for OwnCluster {
    fn current(&self) -> Result<Option<Attempt>> {
        Attempt::running(&self.session.home)
    }

    async fn link(&self, attempt: &Attempt) -> Result<Link> {
        match self.fresh_link.take().filter(|link| link.identity == attempt.site.cluster) {
            Some(link) => Ok(link),
            None => Link::to(&self.session.home, &attempt.site).await,
        }
    }

    async fn set_up(&self, plan: &Plan<'_>, progress: &Progress) -> Result<()> {
        self.opened.borrow_mut().push(plan.lab.id().to_owned());
        let link = set_up(&self.session, plan, &self.session.target().await?, true, progress).await?;
        self.fresh_link.set(Some(link));
        Ok(())
    }

    async fn rebuild(&self, attempt: &Attempt, progress: &Progress) -> Result<()> {
        let lab = lab_of(&self.session.home, &attempt.record)?;
        let home = &self.session.home;
        let target = attempt.site.target.chosen();
        // A reset of a lab whose cluster was lost, or whose setup was cut short, is how the learner gets their work back.
        let is_gone = Link::access(home, &attempt.site.target).is_err()
            || Link::existing(home, &attempt.site.target).await.is_ok_and(|link| link.identity != attempt.site.cluster);
        let resumed = Plan::resuming(&lab, std::slice::from_ref(&attempt.record), &home.store)?;
        if let Some(plan) = resumed.filter(|plan| plan.is_saved && (is_gone || attempt.site.phase != Phase::Ready)) {
            self.fresh_link.set(Some(set_up(&self.session, &plan, &target, true, progress).await?));
            return Ok(());
        }
        let mut plan = Plan::continuing(&lab, &attempt.record);
        if attempt.record.is_finished {
            // Its score stays on record, and what is done from now on is judged by itself.
            plan = Plan { conditions: attempt.conditions()?, ..Plan::new(&lab, plan.purpose, plan.seed) };
        } else if !attempt.lab.replays_to(&attempt.record.step) {
            plan.discards_work = true;
            progress.note(format!("{} has no solutions to replay, so it begins again at its first step.", lab.id()));
            plan.step = None;
            plan.continuing = None;
        }
        plan.validate()?;
        if plan.purpose != Purpose::Learner {
            // What a killed demo left becomes the learner's own attempt.
            plan.purpose = Purpose::Learner;
            plan.continuing = None;
        }
        self.fresh_link.set(Some(set_up(&self.session, &plan, &target, false, progress).await?));
        Ok(())
    }

    async fn remove(&self, wait: bool, progress: &Progress) -> Result<Option<String>> {
        let home = &self.session.home;
        let Some(site) = home.current_site()? else { return Ok(None) };
        let lab = home.store.attempt(site.attempt)?.lab;
        clean_up(home, &site, if wait { RemovalWait::UntilGone } else { RemovalWait::None }, progress).await?;
        Ok(Some(lab))
    }

    fn unsaved(&self, attempt: &Attempt) -> Result<Vec<String>> {
        unsaved_parts(&self.session.home, &attempt.site, None)
    }

    async fn vacate(&self, progress: &Progress) -> Result<()> {
        let home = &self.session.home;
        let opened = self.opened.take();
        for (site, purpose) in home.store.sites()? {
            if purpose == Purpose::Learner && opened.contains(&home.store.attempt(site.attempt)?.lab) {
                clean_up(home, &site, RemovalWait::UntilGone, progress).await?;
            }
        }
        Ok(())
    }
}

/// The lab of an attempt, from the folder that it was started from.
pub fn lab_of(home: &Home, record: &AttemptRecord) -> Result<Listed> {
    let folder: Option<PathBuf> = home.store.setting(&folder_setting(record.id))?;
    Catalog::open(folder.as_deref())?.find(&record.lab)
}

/// Gives the learner the lab of `plan`, in place of any other. With `reuse`, a site that its attempt still has is kept.
async fn set_up(session: &Session, plan: &Plan<'_>, target: &Target, reuse: bool, progress: &Progress) -> Result<Link> {
    let home = &session.home;
    let before = session.home.current_site()?;
    let _turn = home.lock_setup(progress).await?;
    let running = Attempt::running(home)?.filter(|attempt| attempt.record.purpose == Purpose::Learner);
    // Another podlab has set it up while this one waited, so it is as new.
    let is_fresh = running.as_ref().is_some_and(|attempt| Some(&attempt.site) != before.as_ref());
    let resumed = running.as_ref().filter(|it| plan.continuing.is_none() && plan.is_met_by(it, is_fresh));
    let resumed = resumed.and_then(|attempt| {
        // One that must be built again cannot go on at a step that its lab no longer has.
        Some(Plan::continuing(plan.lab, &attempt.record))
            .filter(|plan| attempt.site.phase == Phase::Ready || plan.validate().is_ok())
    });
    let plan = resumed.as_ref().unwrap_or(plan);
    let is_reset = !reuse && !is_fresh;
    let running = running.filter(|attempt| Some(attempt.record.id) == plan.continuing);

    if plan.lab.file.header.has_own_cluster() {
        return set_up_with_cluster(session, plan, target, is_reset, progress).await;
    }
    let needs = &plan.lab.file.header.needs;
    let spec = session.spec_for(target, needs, addons_of([plan.lab]))?;
    let link = session.bring_up_with(target, spec, progress).await?;
    let standing = running.as_ref().filter(|it| (it.site.phase, &it.site.cluster) == (Phase::Ready, &link.identity));
    if let Some(Attempt { site, .. }) = standing
        && !is_reset
        && link.cluster.find(&Namespace::named(&site.namespace)).await?.is_some_and(|ns| !ns.is_terminating())
    {
        progress.note(format!("Resuming {}, which is still set up.", plan.lab.id()));
        return Ok(link);
    }
    let mut survey = session.survey(&link).await?;
    // A cluster that was stopped has only now shown whether it is the same.
    let plan = &Plan { discards_work: plan.discards_work || is_reset && standing.is_some(), ..plan.clone() };
    let mut placeholder = None;
    if needs.contains(&Need::TwoNodes) && survey.has_node_out_of_service() {
        // That may be the last lab's doing, which its removal mends.
        placeholder = running.map(|attempt| attempt.placeholder(Some(&link))).transpose()?;
        stop_others(home, &link, plan.continuing, placeholder.as_ref().map(|it| &it.site), progress).await?;
        sweep(home, &link, RemovalWait::UntilVacant, progress).await?;
        survey = session.survey(&link).await?;
    }
    // Before the last lab is stopped, so that a guided screen in another terminal always has a lab to follow.
    let mut attempt = Attempt::prepare(home, &link, &survey, plan)?;
    remember_folder(&attempt, plan)?;
    drop(placeholder);
    stop_others(home, &link, plan.continuing, Some(&attempt.site), progress).await?;
    // A lab that has the node to itself, or makes objects outside its namespace, must not meet the last one's remains.
    let wait_limit = if attempt.lab.runs_alone() { RemovalWait::UntilVacant } else { RemovalWait::None };
    sweep(home, &link, wait_limit, progress).await?;
    attempt.build(&link, progress).await.map(|()| link)
}

/// For a lab that has a cluster to itself. One that holds the attempt's work is kept, unless this `is_reset`.
async fn set_up_with_cluster(
    session: &Session,
    plan: &Plan<'_>,
    target: &Target,
    is_reset: bool,
    progress: &Progress,
) -> Result<Link> {
    let home = &session.home;
    let last = Attempt::running(home)?
        .filter(|it| it.record.purpose == Purpose::Learner && it.site.target.kubeadm().is_some());
    if let Some(Attempt { site, .. }) = last.as_ref().filter(|it| Some(it.record.id) == plan.continuing && !is_reset)
        && site.phase == Phase::Ready
        && let Ok(link) = Link::to(home, site).await
        && link.provider.status().await? == Status::Running
    {
        // A podlab that was killed while it suspended the machines has left them paused.
        link.provider.up(None, progress).await?;
        progress.note(format!("Resuming {}, which is still set up.", plan.lab.id()));
        return Ok(link);
    }
    let held = plan.continuing.filter(|_| !is_reset).map(|attempt| Attempt::with_own_cluster(home, attempt));
    if let Some(mut held) = held.transpose()?.flatten() {
        held.reclaim()?;
        let site = held.site.clone();
        if let Some(last) = last.filter(|last| last.site.id != site.id) {
            clean_up(home, &last.site, RemovalWait::None, progress).await?;
        }
        let link = held.wake(progress).await?;
        let woken = Site { phase: Phase::Ready, ..site };
        return stop_others(home, &link, plan.continuing, Some(&woken), progress).await.map(|()| link);
    }
    plan.own_cluster(home, target)?;
    let plan = &Plan { discards_work: plan.discards_work || is_reset, ..plan.clone() };
    plan.discard_if_asked(&home.store)?;
    // The last lab's machine goes first, since two at once would each be slow. Its placeholder keeps a lab on record.
    let placeholder = last.as_ref().map(|last| last.placeholder(None)).transpose()?;
    if let Some(last) = &last {
        clean_up(home, &last.site, RemovalWait::None, progress).await?;
    }
    sweep_own_clusters(home, progress).await?;
    let (mut attempt, link) = Attempt::prepare_with_cluster(home, target, plan, progress).await?;
    drop(placeholder);
    session.remember_provider(&link).and(remember_folder(&attempt, plan))?;
    stop_others(home, &link, plan.continuing, Some(&attempt.site), progress).await?;
    attempt.build(&link, progress).await.map(|()| link)
}

fn remember_folder(attempt: &Attempt, plan: &Plan<'_>) -> Result<()> {
    let Some(folder) = plan.lab.entry.library.root() else { return Ok(()) };
    attempt.home.store.set_setting(&folder_setting(attempt.record.id), &folder.to_string_lossy())
}

/// Begins the removal of the learner's labs, but for `spared`. That of the attempt `continuing` goes without a word.
pub async fn stop_others(
    home: &Home,
    link: &Link,
    continuing: Option<i64>,
    spared: Option<&Site>,
    progress: &Progress,
) -> Result<()> {
    let mut sites = home.store.sites()?;
    sites.retain(|(site, purpose)| site.phase.is_occupied() && *purpose == Purpose::Learner && Some(site) != spared);
    for (site, _) in &sites {
        if Some(site.attempt) != continuing {
            progress.note(format!("Stopping {}. Your work on it is saved.", home.store.attempt(site.attempt)?.lab));
        }
        if site.target == link.target && site.cluster != link.identity {
            // A cluster that has been replaced may have been gone for days, which is not time spent on the lab.
            home.store.set_phase(&site.id, Phase::Leaving)?;
        }
        home.store.give_up_site(site)?;
        if site.target != link.target
            && let Err(error) = clean_up(home, site, RemovalWait::None, progress).await
        {
            progress.note(format!("It is left on {} until `podlab clean`: {error}", site.target));
        }
    }
    Ok(())
}

/// Where an attempt's lab came from, so that later commands need no `--labs`.
fn folder_setting(attempt: i64) -> String {
    format!("folder/{attempt}")
}
