//! `storage`: a default StorageClass whose claims get volumes.

mod provisioner;

pub use self::provisioner::provision;
use super::objects::create;
use crate::cluster::{ApiResult, Cluster, Served};
use crate::error::Result;
use crate::object::{KubeObject, Object, OrEmpty, PersistentVolume, StorageClass};

const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";

fn default_class(classes: &[StorageClass]) -> Option<&StorageClass> {
    classes.iter().find(|class| class.annotation("storageclass.kubernetes.io/is-default-class") == Some("true"))
}

pub(super) async fn is_present(cluster: &Cluster) -> ApiResult<bool> {
    Ok(default_class(&cluster.list(&StorageClass::all()).await?).is_some())
}

/// None are known where these credentials may not list them.
pub async fn classes(cluster: &Cluster) -> Vec<StorageClass> {
    cluster.list(&StorageClass::all()).await.unwrap_or_default()
}

/// The provisioner of the default class, if it is known to wait for a claim's first pod. minikube's cannot.
pub fn waiting_provisioner(classes: &[StorageClass]) -> Option<&str> {
    let class = default_class(classes).filter(|it| it.volume_binding_mode.or_empty() == "WaitForFirstConsumer")?;
    Some(&class.provisioner)
}

pub async fn announce(cluster: &Cluster) -> Result<()> {
    create(cluster, include_str!("own.yaml")).await
}

/// An inventory holds objects of every kind as JSON, and asks this of each.
pub fn is_provisioned(volume: &Object) -> bool {
    volume["metadata"]["annotations"][PROVISIONED_BY].is_string()
}

/// Whether its provisioner removes it when its claim goes.
pub fn goes_with_its_claim(volume: &Object) -> bool {
    is_provisioned(volume) && volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
}

/// Has the volumes that were provisioned for claims in `namespace` go with them, even under the policy `Retain`.
pub async fn stop_retaining(cluster: &Cluster, namespace: &str) -> ApiResult<()> {
    for volume in cluster.list(&PersistentVolume::all().read_as::<Object>()).await? {
        if is_provisioned(&volume)
            && volume["spec"]["claimRef"]["namespace"] == namespace
            && !goes_with_its_claim(&volume)
        {
            let change = serde_json::json!({"metadata": {"uid": volume.uid()}, "spec": {"persistentVolumeReclaimPolicy": "Delete"}});
            cluster.patch(&PersistentVolume::named(volume.name()), &change).await?;
        }
    }
    Ok(())
}
