//! Cluster-wide objects that appeared during an exam, and that none of its tasks declares.
//!
//! They may be the user's own work, so they are removed only on request. They are looked for only on podlab's own
//! clusters, since on any other they could be anybody's.

use serde::{Deserialize, Serialize};

use super::journal::Journal;
use super::{ClusterObject, ExamSite, Home, Inventory, Link};
use crate::error::{Error, Result};
use crate::provider::Target;

/// The UIDs of the cluster-wide objects that were there when the clock started.
const BEFORE_NOTE: &str = "cluster-wide";
const FORMAT: u32 = 1;

/// The strays of one cluster.
#[derive(Debug, Serialize, Deserialize)]
pub struct Strays {
    format: u32,
    cluster: String,
    pub objects: Vec<ClusterObject>,
}

fn setting(target: &Target) -> String {
    format!("strays/{target}")
}

async fn cluster_wide(link: &Link) -> Result<Vec<ClusterObject>> {
    Ok(Inventory::take_cluster_wide(&link.cluster).await?.made_cluster_wide())
}

impl ExamSite<'_> {
    pub async fn note_what_is_there(&self, link: &Link) -> Result<()> {
        if !link.abilities.disposable {
            return Ok(());
        }
        let uids: Vec<String> = cluster_wide(link).await?.into_iter().map(|object| object.uid).collect();
        self.home.store.set_note(&self.site.id, BEFORE_NOTE, &uids)
    }

    /// Returns the objects that have appeared since the clock started, and keeps them on record for `clean`.
    pub async fn record_strays(&self, link: &Link) -> Result<Vec<ClusterObject>> {
        let Some(before) = self.home.store.note::<Vec<String>>(&self.site.id, BEFORE_NOTE)? else {
            return Ok(Vec::new());
        };
        let mut declared = Vec::new();
        for (site, _) in self.home.store.sites()?.iter().filter(|(site, _)| site.cluster == link.identity) {
            declared.extend(Journal::of(self.home, link, site).paths().await?);
        }
        let mut found = cluster_wide(link).await?;
        found.retain(|object| !before.contains(&object.uid) && !declared.contains(&object.path));
        let mut strays = Strays::remaining(self.home, link).await?;
        strays.objects.retain(|earlier| !found.contains(earlier));
        strays.objects.extend(found.iter().cloned());
        strays.save(self.home, link).map(|()| found)
    }
}

impl Strays {
    /// Whether any strays are on record, which is known without the cluster.
    pub fn are_recorded(home: &Home, target: &Target) -> Result<bool> {
        Ok(home.store.setting::<serde_json::Value>(&setting(target))?.is_some())
    }

    pub fn forget(home: &Home, target: &Target) -> Result<()> {
        home.store.remove_setting(&setting(target))
    }

    /// The recorded strays that the cluster still has. The others are forgotten.
    pub async fn remaining(home: &Home, link: &Link) -> Result<Self> {
        let recorded = home.store.setting::<Self>(&setting(&link.target))?;
        if recorded.as_ref().is_some_and(|strays| strays.format != FORMAT) {
            return Err(Error::environment("a later podlab recorded what an exam left behind").hint("upgrade podlab"));
        }
        let mut strays = Self { format: FORMAT, cluster: link.identity.clone(), objects: Vec::new() };
        for object in recorded.into_iter().filter(|it| it.cluster == link.identity).flat_map(|it| it.objects) {
            let live = link.cluster.find(&object.path).await?;
            let is_there = live.is_some_and(|live| live.uid() == object.uid && !live.is_terminating());
            strays.objects.extend(is_there.then_some(object));
        }
        strays.save(home, link).map(|()| strays)
    }

    pub async fn remove(&self, home: &Home, link: &Link) -> Result<()> {
        for object in &self.objects {
            link.cluster.delete(&object.path, &object.uid).await?;
        }
        Self::forget(home, &link.target)
    }

    fn save(&self, home: &Home, link: &Link) -> Result<()> {
        if self.objects.is_empty() {
            return Self::forget(home, &link.target);
        }
        home.store.set_setting(&setting(&link.target), self)
    }
}
