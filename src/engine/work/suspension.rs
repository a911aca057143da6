//! A lab's own cluster holds its work whole, so it is suspended when the learner leaves. Only the latest few are kept.

use std::sync::Arc;

use super::saving::keeps_work;
use crate::engine::attempt::site_lock;
use crate::engine::{Attempt, Home, Kubectl, Link};
use crate::error::Result;
use crate::progress::Progress;
use crate::provider;
use crate::store::{Phase, Site};

/// The most machines that are kept suspended, over all labs. A lab with a worker has two.
const MOST_MACHINES: usize = 4;

/// The suspended sites that have to go, if `site` is to be suspended. The one `wanted` next is not among them.
pub(super) fn displaced_by(home: &Home, site: &Site, wanted: Option<&str>) -> Result<Vec<Site>> {
    let machines = |site: &Site| site.target.kubeadm().map_or(0, |own| own.layout.node_names().len());
    let mut suspended = Vec::new();
    for (other, _) in home.store.sites()?.into_iter().filter(|(other, _)| other.phase == Phase::Suspended) {
        if Some(&*home.store.attempt(other.attempt)?.lab) != wanted {
            suspended.push((home.store.step_started_at(other.attempt)?, other));
        }
    }
    suspended.sort_by_key(|(last_begun, _)| std::cmp::Reverse(*last_begun));
    let mut count = machines(site);
    let is_too_many = |other: &Site| {
        count += machines(other);
        count > MOST_MACHINES
    };
    Ok(suspended.into_iter().map(|(_, other)| other).filter(is_too_many).collect())
}

/// Returns whether the site is kept. The sites that it displaces are marked for removal.
pub async fn try_to_suspend(home: &Home, site: &Site, progress: &Progress) -> Result<bool> {
    if !keeps_work(home, site)? {
        return Ok(false);
    }
    let provider = provider::open(&site.target, &home.settings);
    if provider.nodes()?.is_none() {
        return home.store.discard_work(site.attempt).map(|()| false);
    }
    progress.awaiting("Suspending the lab's cluster");
    provider.suspend(&|| true, progress).await?;
    for displaced in displaced_by(home, site, None)? {
        home.store.discard_work(displaced.attempt)?;
    }
    home.store.set_phase(&site.id, Phase::Suspended).map(|()| true)
}

impl Attempt {
    /// The attempt with the cluster of its own that holds its work, whether that runs, is suspended or has died.
    pub fn with_own_cluster(home: &Home, attempt: i64) -> Result<Option<Self>> {
        for (site, _) in home.store.sites()? {
            if site.attempt == attempt && site.target.kubeadm().is_some() && keeps_work(home, &site)? {
                return Self::load(home, site).map(Some);
            }
        }
        Ok(None)
    }

    /// Marks the site as on its way back, so that no other that is suspended meanwhile displaces it.
    pub fn reclaim(&mut self) -> Result<()> {
        self.lock = site_lock(&self.home, &self.site.id)?.map(Arc::new);
        self.home.store.set_phase(&self.site.id, Phase::Building)
    }

    pub async fn wake(self, progress: &Progress) -> Result<Link> {
        let woken = provider::open(&self.site.target, &self.home.settings).up(None, progress).await;
        self.lay_out_folder(progress)?.finish(true)?;
        // One that will not wake must be the learner's lab all the same, so that they can reset it.
        self.home.store.set_phase(&self.site.id, Phase::Ready)?;
        woken?;
        let link = Link::to(&self.home, &self.site).await?;
        self.home.store.restart_step_clock(self.record.id)?;
        progress.note(format!("The cluster of {} is back as you left it.", self.record.lab));
        Kubectl::point_learner_at(&self.home, &link.access, Some(&self.site.namespace)).map(|_| link)
    }
}
