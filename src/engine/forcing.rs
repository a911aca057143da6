//! Ends a removal that would not end by itself. It is only for podlab's own clusters, where nothing depends on a lab.

use std::time::Duration;

use serde_json::json;

use super::blockers::{contents, is_foreign, takes_room};
use crate::cluster::{ApiPath, Cluster};
use crate::error::Result;
use crate::object::{Fields, Observed, Pod};

/// A pod's usual grace period is 30 s. A kubelet that is overloaded, or that does not run, may never report its end.
const POD_LIMIT: Duration = Duration::from_secs(45);
/// Kubernetes' own finalizers protect volumes and the like, and are given most of the time that a removal has.
const OWN_FINALIZER_LIMIT: Duration = Duration::from_secs(90);

/// Lets go of what has been `going` for too long. A finalizer that is not Kubernetes' own is removed at the first call.
pub async fn force(cluster: &Cluster, going: &[Observed], waited: Duration) -> Result<()> {
    for object in going.iter().filter(|object| object.kind() != "Node") {
        let is_namespace = object.kind() == "Namespace";
        let inside = if is_namespace { contents(cluster, object).await? } else { Vec::new() };
        for held in inside.iter().chain([object]) {
            release(cluster, held, waited).await?;
        }
        // An empty namespace waits for good while an aggregated API is down.
        if is_namespace && inside.is_empty() && waited >= OWN_FINALIZER_LIMIT {
            cluster.finalize_namespace(object).await?;
        }
    }
    Ok(())
}

async fn release(cluster: &Cluster, object: &Observed, waited: Duration) -> Result<()> {
    let is_running = object.as_kind::<Pod>().is_some_and(takes_room);
    if is_running && waited < POD_LIMIT {
        return Ok(());
    }
    let Some(kind) = cluster.kind_of(object.json()).await? else { return Ok(()) };
    let path = ApiPath::of(&kind, Some(object.namespace())).named(object.name());
    let finalizers = object.json()["metadata"]["finalizers"].items();
    let kept: Vec<_> = finalizers.iter().filter(|it| waited < OWN_FINALIZER_LIMIT && !is_foreign(it.text())).collect();
    if kept.len() < finalizers.len() {
        match cluster.patch(&path, &json!({"metadata": {"uid": object.uid(), "finalizers": kept}})).await {
            Err(error) if error.is(404) || error.is(409) => {}
            patched => drop(patched?),
        }
    }
    if object.kind() == "Pod" && waited >= POD_LIMIT {
        cluster.delete_within(&path, object.uid(), Duration::ZERO).await?;
    }
    Ok(())
}
