//! podlab's own provisioner. Each volume is a folder on one node.

use std::collections::HashSet;

use serde_json::json;

use super::super::controller::{Nodes, keep_reconciling};
use super::PROVISIONED_BY;
use crate::cluster::{Cluster, Served};
use crate::error::Result;
use crate::object::{
    Event, KubeObject, Node, OrEmpty, Parts, PersistentVolume, PersistentVolumeClaim, PersistentVolumeClaimSpec,
    StorageClass,
};
use crate::text::shell_word;

const PROVISIONER: &str = "podlab/local-path";
const NODE_ANNOTATION: &str = "podlab/node";

/// The path follows from the volume's name, which nobody can change, so that nothing else on the node is ever removed.
fn folder(volume: &str) -> String {
    format!("/var/lib/podlab/volumes/{volume}")
}

/// It never returns.
pub async fn provision(cluster: &Cluster, shells: &impl Nodes) {
    keep_reconciling(
        cluster,
        &["PersistentVolumeClaim", "PersistentVolume", "StorageClass", "Node"],
        async |objects| {
            let volumes = objects.all::<PersistentVolume>();
            let classes = objects.all::<StorageClass>();
            let nodes = objects.all::<Node>();
            let made: HashSet<&str> = volumes.iter().map(|volume| volume.name()).collect();
            // One failure does not keep the others waiting.
            let mut result = Ok(());
            for claim in objects
                .all()
                .into_iter()
                .filter(|claim| is_waiting(claim) && !made.contains(volume_name(claim).as_str()))
            {
                let class = classes.iter().find(|class| claim.spec().storage_class_name.or_empty() == class.name());
                if let Some((class, node)) = class.and_then(|class| Some((class, node_for(claim, class, &nodes)?))) {
                    result = result.and(make(cluster, shells, claim, class, node).await);
                }
            }
            for volume in volumes.iter().filter(|volume| is_spent(volume)) {
                result = result.and(remove(cluster, shells, volume, &nodes).await);
            }
            result
        },
    )
    .await;
}

fn volume_name(claim: &PersistentVolumeClaim) -> String {
    format!("pvc-{}", claim.uid())
}

/// The controller manager sets this annotation when no existing volume suits the claim.
fn is_waiting(claim: &PersistentVolumeClaim) -> bool {
    claim.annotation("volume.kubernetes.io/storage-provisioner") == Some(PROVISIONER)
        && claim.spec().volume_name.or_empty().is_empty()
        && !claim.is_terminating()
}

fn is_spent(volume: &PersistentVolume) -> bool {
    volume.annotation(PROVISIONED_BY) == Some(PROVISIONER)
        && volume.spec().persistent_volume_reclaim_policy.or_empty() == "Delete"
        && volume.status().phase.or_empty() == "Released"
}

/// `None` until the scheduler has chosen one, if the class waits for that.
fn node_for<'a>(claim: &'a PersistentVolumeClaim, class: &StorageClass, nodes: &[&'a Node]) -> Option<&'a str> {
    let chosen = claim.annotation("volume.kubernetes.io/selected-node");
    chosen.or_else(|| {
        nodes.first().filter(|_| class.volume_binding_mode.or_empty() == "Immediate").map(|node| node.name())
    })
}

fn refusal(spec: &PersistentVolumeClaimSpec) -> Option<&'static str> {
    if spec.volume_mode.or_empty() == "Block" {
        Some("it makes folders, and so no block volumes")
    } else if spec.selector.is_some() {
        Some("a claim with a selector can only bind to a volume that exists")
    } else {
        spec.data_source_ref.is_some().then_some("it cannot fill a volume from a data source")
    }
}

async fn make(
    cluster: &Cluster,
    shells: &impl Nodes,
    claim: &PersistentVolumeClaim,
    class: &StorageClass,
    node: &str,
) -> Result<()> {
    let name = volume_name(claim);
    let spec = claim.spec();
    let reference = json!({
        "apiVersion": "v1", "kind": "PersistentVolumeClaim",
        "namespace": claim.namespace(), "name": claim.name(), "uid": claim.uid(),
    });
    if let Some(why) = refusal(spec) {
        let now = jiff::Timestamp::now().to_string();
        let event = json!({
            "metadata": {"name": name}, "involvedObject": reference, "source": {"component": PROVISIONER},
            "type": "Warning", "reason": "ProvisioningFailed", "message": format!("{PROVISIONER}: {why}"),
            "firstTimestamp": now, "lastTimestamp": now,
        });
        return Ok(cluster.create_if_absent(&Event::within(claim.namespace()), &event).await?);
    }
    // Open to all, since a pod may run as any user.
    shells.run(node, &format!("mkdir -p -m 777 {}", shell_word(&folder(&name)))).await?;
    let on_node = json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}]});
    let volume = json!({
        "metadata": {"name": name, "annotations": {PROVISIONED_BY: PROVISIONER, NODE_ANNOTATION: node}},
        "spec": {
            "claimRef": reference,
            "storageClassName": class.name(),
            "persistentVolumeReclaimPolicy": class.reclaim_policy,
            "accessModes": spec.access_modes,
            "capacity": {"storage": spec.resources.or_empty().requests.or_empty().get("storage")},
            "hostPath": {"path": folder(&name), "type": "DirectoryOrCreate"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [on_node]}},
        },
    });
    // An earlier round may have made it already.
    Ok(cluster.create_if_absent(&PersistentVolume::all(), &volume).await?)
}

async fn remove(cluster: &Cluster, shells: &impl Nodes, volume: &PersistentVolume, nodes: &[&Node]) -> Result<()> {
    // A node that has gone took the folder with it.
    if let Some(node) = nodes.iter().find(|node| volume.annotation(NODE_ANNOTATION) == Some(node.name())) {
        shells.run(node.name(), &format!("rm -rf {}", shell_word(&folder(volume.name())))).await?;
    }
    Ok(cluster.delete(&PersistentVolume::named(volume.name()), volume.uid()).await?)
}
