//! The life of a cluster that one lab has to itself: it is made for a site, and thrown away with it.

use super::{Attempt, Home, Link, Plan, Survey};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::provider::{self, ClusterSpec, KubeadmCluster, Layout, Maker, Target};

impl Plan<'_> {
    /// Who would make the lab's own cluster, and how. It fails if `provider` cannot.
    pub fn own_cluster(&self, home: &Home, provider: &Target) -> Result<(Maker, Layout)> {
        let name = self.lab.id();
        let needs = &self.lab.file.header.needs;
        let abilities = provider::open(provider, &home.settings).abilities();
        let lack = abilities.kubeadm().lack(needs);
        let found = abilities.maker.zip(Layout::for_needs(needs)).filter(|_| lack.is_none());
        found.ok_or_else(|| {
            Error::environment(format!("{name} cannot run on this cluster: {}", lack.unwrap_or_default()))
        })
    }
}

impl Attempt {
    /// As `prepare`, on a new cluster that `provider` makes for this attempt.
    pub async fn prepare_with_cluster(
        home: &Home,
        provider: &Target,
        plan: &Plan<'_>,
        progress: &Progress,
    ) -> Result<(Self, Link)> {
        let (maker, layout) = plan.own_cluster(home, provider)?;
        let cluster =
            KubeadmCluster { maker, id: crate::crypto::secret(4)?, layout, chosen: Some(provider.chosen().into()) };
        let _claim = cluster.claim(&home.settings.paths)?;
        let prepared = async {
            let link = Link::bring_up(home, &Target::Kubeadm(cluster.clone()), ClusterSpec::ANY, progress).await?;
            Ok((Self::prepare(home, &link, &Survey::take(&link, true).await?, plan)?, link))
        };
        let prepared = prepared.await;
        if prepared.is_err() {
            // If this fails too, the next sweep finds it.
            let _ = remove_cluster(home, &cluster, progress).await;
        }
        prepared
    }
}

pub(super) async fn remove_cluster(home: &Home, cluster: &KubeadmCluster, progress: &Progress) -> Result<()> {
    provider::open(&Target::Kubeadm(cluster.clone()), &home.settings).down(progress).await?;
    cluster.forget(&home.settings.paths)
}

/// Removes the clusters of podlabs that were killed before they had recorded a site. Returns how many there were.
pub async fn remove_unrecorded_clusters(home: &Home, progress: &Progress) -> Result<usize> {
    let mut count = 0;
    for cluster in KubeadmCluster::all(&home.settings.paths) {
        // The sites are read after the claim, since its last holder may just have recorded one.
        let Some(_claim) = cluster.claim(&home.settings.paths)? else { continue };
        let is_its = |target: &Target| target.kubeadm().is_some_and(|other| other.id == cluster.id);
        if !home.store.sites()?.iter().any(|(site, _)| is_its(&site.target)) {
            remove_cluster(home, &cluster, progress).await?;
            count += 1;
        }
    }
    Ok(count)
}
