//! Before a lab is left, the learner hears of any part of their work that cannot be saved, and is asked.

use super::session::Session;
use crate::engine::{save_labs_on, unsaved_parts};
use crate::error::{Error, Result};
use crate::provider::{self, ClusterSpec, Target};
use crate::store::Phase;
use crate::text::joined;

/// `None` if nothing would be dropped.
pub fn question_about(unsaved: &[String]) -> Option<String> {
    (!unsaved.is_empty()).then(|| format!("podlab cannot keep {}. Go on?", joined(unsaved, ", nor ")))
}

impl Session {
    /// What leaving the running lab would drop, unless that is `next_lab` itself.
    fn unsaved(&self, next_lab: Option<&str>) -> Result<Vec<String>> {
        let Some(site) = self.home.current_site()? else { return Ok(Vec::new()) };
        if Some(&*self.home.store.attempt(site.attempt)?.lab) == next_lab {
            return Ok(Vec::new());
        }
        unsaved_parts(&self.home, &site, next_lab)
    }

    /// With nobody to ask, it says what is dropped.
    async fn agrees_to_drop(&self, unsaved: &[String]) -> bool {
        let Some(question) = question_about(unsaved) else { return true };
        (self.confirm)(question).await.unwrap_or_else(|| {
            self.progress.note(format!("This drops {}.", joined(unsaved, ", and ")));
            true
        })
    }

    async fn require_consent_to_drop(&self, unsaved: &[String]) -> Result<()> {
        let refusal = || Error::input("nothing was done, and your lab is as it was");
        self.agrees_to_drop(unsaved).await.then_some(()).ok_or_else(refusal)
    }

    pub async fn may_leave_lab(&self) -> Result<bool> {
        Ok(self.agrees_to_drop(&self.unsaved(None)?).await)
    }

    /// Fails if the learner would rather stay in the running lab.
    pub async fn require_consent_to_leave(&self, next_lab: Option<&str>) -> Result<()> {
        self.require_consent_to_drop(&self.unsaved(next_lab)?).await
    }

    /// Saves the lab on a cluster that is about to be deleted, and fails if the learner would rather keep the cluster.
    pub async fn prepare_to_lose(&self, target: &Target) -> Result<()> {
        let is_on_it = self.home.current_site()?.is_some_and(|site| site.target.chosen() == *target);
        let mut unsaved = if is_on_it { self.unsaved(None)? } else { Vec::new() };
        if let Err(error) = save_labs_on(&self.home, target).await {
            unsaved.push(format!("what you changed in your lab while no podlab was watching ({error})"));
        }
        self.require_consent_to_drop(&unsaved).await
    }

    /// As `prepare_to_lose`, where `spec` has the cluster rebuilt or takes a node from it.
    pub(super) async fn prepare_to_resize(&self, target: &Target, spec: &ClusterSpec) -> Result<()> {
        let provider = provider::open(target, &self.home.settings);
        match (provider.nodes()?, spec.nodes) {
            (Some(now), Some(wanted)) if wanted < now || wanted > now && !provider.abilities().resizable => {
                self.prepare_to_lose(target).await
            }
            _ => Ok(()),
        }
    }

    /// Fails if the learner would rather keep the control-plane clusters that cannot outlast podlab's downloads.
    pub async fn require_consent_to_purge(&self) -> Result<()> {
        let store = &self.home.store;
        let mut unsaved = Vec::new();
        for (site, _) in store.sites()?.into_iter().filter(|(site, _)| site.phase != Phase::Leaving) {
            let record = store.attempt(site.attempt)?;
            match site.target.kubeadm() {
                Some(_) if !record.is_finished && store.has_first_state(&site)? => {
                    unsaved.push(format!("the cluster of {}", record.lab))
                }
                _ => unsaved.extend(unsaved_parts(&self.home, &site, None)?),
            }
        }
        self.require_consent_to_drop(&unsaved).await
    }
}
