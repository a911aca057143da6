//! `storage`: a default StorageClass whose claims get volumes.

mod provisioner;

pub use self::provisioner::provision;
use super::objects::create;
use crate::cluster::{ApiResult, Cluster, Served};
use crate::error::Result;
use crate::object::{KubeObject, Object, OrEmpty, PersistentVolume, StorageClass};

const PROVISIONED_BY: &str = "pv.kubernetes.io/provisioned-by";

async fn default_class(cluster: &Cluster) -> ApiResult<Option<StorageClass>> {
    let is_default =
        |class: &StorageClass| class.annotation("storageclass.kubernetes.io/is-default-class") == Some("true");
    Ok(cluster.list(&StorageClass::all()).await?.into_iter().find(is_default))
}

pub(super) async fn is_present(cluster: &Cluster) -> ApiResult<bool> {
    Ok(default_class(cluster).await?.is_some())
}

/// The provisioner of the default class, if it is known to wait for a claim's first pod. minikube's cannot.
pub async fn waiting_provisioner(cluster: &Cluster) -> Option<String> {
    let class =
        default_class(cluster).await.ok()?.filter(|it| it.volume_binding_mode.or_empty() == "WaitForFirstConsumer")?;
    Some(class.provisioner)
}

/// None are known where these credentials may not list them.
pub async fn class_names(cluster: &Cluster) -> Vec<String> {
    cluster.list(&StorageClass::all()).await.unwrap_or_default().iter().map(|class| class.name().to_owned()).collect()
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
