//! What podlab's own controllers have in common.

use std::collections::HashSet;
use std::time::Duration;

use futures::FutureExt;

use crate::check::{Scene, Source, Wants};
use crate::cluster::{Cluster, Observer};
use crate::error::Result;
use crate::object::Object;

/// Who they are to the API server. Their manifests grant rights to this name.
pub const USER: &str = "podlab:add-ons";

const RETRY_PAUSE: Duration = Duration::from_secs(1);

/// How a controller reaches the nodes.
pub trait Nodes {
    /// Runs a shell script as root, and fails if that does.
    async fn run(&self, node: &str, script: &str) -> Result<()>;
}

/// Calls `reconcile` with every object of each kind, whenever one has changed, and again after a failure. It never returns.
pub(super) async fn keep_reconciling<const N: usize>(
    cluster: &Cluster,
    kinds: [&str; N],
    mut reconcile: impl AsyncFnMut([Vec<&Object>; N]) -> Result<()>,
) {
    let sources = kinds.map(|kind| Source { kind: kind.to_owned(), namespace: Scene::EVERY_NAMESPACE.to_owned() });
    let mut observer = Observer::new(cluster, "", HashSet::new());
    observer.supply(Wants { sources: sources.iter().cloned().collect(), ..Wants::default() });
    let mut last_failure = None;
    loop {
        if last_failure.is_some() {
            tokio::time::sleep(RETRY_PAUSE).await;
        } else {
            observer.next().await;
        }
        // Only the latest state matters, so a burst of changes costs one round.
        while observer.next().now_or_never().is_some() {}
        let listings = sources.each_ref().map(|source| observer.world.listings.get(source)?.as_ref().ok());
        if listings.iter().all(Option::is_some) {
            let failure =
                reconcile(listings.map(|it| it.into_iter().flat_map(|all| all.values()).collect())).await.err();
            if let Some(error) = failure.as_ref().filter(|_| failure != last_failure) {
                eprintln!("{error}");
            }
            last_failure = failure;
        }
    }
}
