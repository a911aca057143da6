//! Puts an add-on's objects on a cluster.

use std::time::Duration;

use serde_json::{Value, json};

use crate::cluster::{ApiPath, ApiResult, Cluster, Served};
use crate::error::{Doing, Error, Result};
use crate::lab::Addon;
use crate::object::{Deployment, Object, Pod};
use crate::pod;
use crate::progress::Progress;
use crate::wait::{self, Look};

/// On every object that podlab makes as a part of a cluster. On a pod, its value is the add-on's name.
pub const LABEL: &str = "podlab/add-on";

const KIND_LIMIT: Duration = Duration::from_mins(1);
/// It covers pulling an image over a slow line, or unpacking it on an emulated CPU.
const START_LIMIT: Duration = Duration::from_mins(10);

/// Creates each object of `manifests` that is not there yet.
pub async fn create(cluster: &Cluster, manifests: &str) -> Result<()> {
    for mut object in serde_saphyr::from_multiple::<Value>(manifests).doing("read the cluster's own manifests")? {
        object["metadata"]["labels"][LABEL] = "true".into();
        let object = Object(object);
        // A kind that has just been defined is served a moment later.
        let served = wait::until(KIND_LIMIT, |_| async {
            Ok(cluster.kind_of(&object).await?.map_or(Look::NotYet(()), Look::Done))
        });
        let kind =
            served.await?.done_or(|()| Error::environment(format!("the cluster has no kind {}", object.kind())))?;
        let created = cluster.create_if_absent(&ApiPath::of(&kind, Some(object.namespace())), &object).await;
        created.map_err(|error| Error::from(error).within(object.reference()))?;
    }
    Ok(())
}

pub(super) async fn pods(addon: Addon, cluster: &Cluster) -> ApiResult<Vec<Pod>> {
    cluster.list(&Pod::within("kube-system").with_labels(&format!("{LABEL}={addon}"))).await
}

/// Waits for the add-on's pod. One whose image cannot be pulled stays, and the kubelet goes on trying.
pub(super) async fn until_running(
    addon: Addon,
    deployment: &str,
    cluster: &Cluster,
    progress: &Progress,
) -> Result<()> {
    progress.awaiting(format!("Starting the {addon} add-on"));
    // Somebody may have scaled it to zero.
    let path = Deployment::within("kube-system").named(deployment);
    cluster.patch(&path, &json!({"spec": {"replicas": 1}})).await?;
    let last = wait::until(START_LIMIT, |_| async {
        let pods = pods(addon, cluster).await?;
        if let Some(image) = pods.iter().find_map(pod::unpullable_image) {
            return Err(Error::environment(format!("its image {image} cannot be pulled")));
        }
        let state = pods.first().map_or_else(|| "it has no pod".to_owned(), pod::describe);
        progress.detail(&state);
        Ok(if pods.iter().any(pod::is_ready) { Look::Done(()) } else { Look::NotYet(state) })
    });
    last.await?.done_or(|state| Error::environment(format!("after {} s: {state}", START_LIMIT.as_secs())))
}
