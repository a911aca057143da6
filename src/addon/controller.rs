//! What podlab's own controllers have in common.

use std::collections::HashSet;
use std::time::Duration;

use futures::FutureExt;

use crate::check::{Scene, Source, Wants, World};
use crate::cluster::{Cluster, Observer};
use crate::error::Result;
use crate::object::Known;

/// The controllers' user name at the API server. Their manifests grant rights to this name.
pub const USER: &str = "podlab:add-ons";

const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// How a controller reaches the nodes.
pub trait Nodes {
    /// Runs a shell script as root, and fails if that does.
    async fn run(&self, node: &str, script: &str) -> Result<()>;
}

/// What a controller sees of the cluster.
pub(super) struct Objects<'a>(&'a World);

impl<'a> Objects<'a> {
    pub fn all<K: Known>(&self) -> Vec<&'a K> {
        let listings = self.0.listings.values().flatten();
        listings.flat_map(|listing| listing.values()).filter_map(|object| object.as_kind()).collect()
    }
}

/// Calls `reconcile` with every object of these kinds, whenever one has changed, and again after a failure. It never returns.
pub(super) async fn keep_reconciling(
    cluster: &Cluster,
    kinds: &[&str],
    mut reconcile: impl AsyncFnMut(Objects) -> Result<()>,
) {
    let everywhere = |kind: &&str| Source { kind: kind.to_lowercase(), namespace: Scene::EVERY_NAMESPACE.to_owned() };
    let mut observer = Observer::new(cluster, "", HashSet::new());
    observer.supply(Wants { sources: kinds.iter().map(everywhere).collect(), ..Wants::default() });
    let mut last_failure = None;
    loop {
        if last_failure.is_some() {
            tokio::time::sleep(RETRY_PAUSE).await;
        } else {
            observer.next().await;
        }
        // Only the latest state matters, so a burst of changes costs one round.
        while observer.next().now_or_never().is_some() {}
        let listings = &observer.world.listings;
        if listings.values().flatten().count() == kinds.len() {
            let failure = reconcile(Objects(&observer.world)).await.err();
            if let Some(error) = failure.as_ref().filter(|_| failure != last_failure) {
                eprintln!("{error}");
            }
            last_failure = failure;
        }
    }
}
