//! podlab's own provisioner. Each volume is a folder on one node.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::super::controller::{Nodes, keep_reconciling};
use super::{PROVISIONED_BY, goes_with_its_claim};
use crate::cluster::{Cluster, Served};
use crate::error::Result;
use crate::object::{Event, Fields, Object, PersistentVolume};
use crate::text::shell_word;

const PROVISIONER: &str = "podlab/local-path";
const NODE_ANNOTATION: &str = "podlab/node";

/// From the volume's name, which nobody can change, so that nothing else on the node is ever removed.
fn folder(volume: &str) -> String {
    format!("/var/lib/podlab/volumes/{volume}")
}

/// It never returns.
pub async fn provision(cluster: &Cluster, shells: &impl Nodes) {
    let kinds = ["persistentvolumeclaim", "persistentvolume", "storageclass", "node"];
    keep_reconciling(cluster, kinds, async |[claims, volumes, classes, nodes]| {
        let made: HashSet<&str> = volumes.iter().map(|volume| volume.name()).collect();
        // One failure does not keep the others waiting.
        let mut result = Ok(());
        for claim in claims.iter().filter(|claim| is_waiting(claim) && !made.contains(volume_name(claim).as_str())) {
            let class = classes.iter().find(|class| claim["spec"]["storageClassName"] == class.name());
            if let Some((class, node)) = class.and_then(|class| Some((class, node_for(claim, class, &nodes)?))) {
                result = result.and(make(cluster, shells, claim, class, node).await);
            }
        }
        for volume in volumes.iter().filter(|volume| is_spent(volume)) {
            result = result.and(remove(cluster, shells, volume, &nodes).await);
        }
        result
    })
    .await;
}

fn volume_name(claim: &Object) -> String {
    format!("pvc-{}", claim.uid())
}

/// The controller manager sets this annotation when no existing volume suits the claim.
fn is_waiting(claim: &Object) -> bool {
    claim["metadata"]["annotations"]["volume.kubernetes.io/storage-provisioner"] == PROVISIONER
        && claim["spec"]["volumeName"].text().is_empty()
        && !claim.is_terminating()
}

fn is_spent(volume: &Object) -> bool {
    volume["metadata"]["annotations"][PROVISIONED_BY] == PROVISIONER
        && goes_with_its_claim(volume)
        && volume["status"]["phase"] == "Released"
}

/// `None` until the scheduler has chosen one, if the class waits for that.
fn node_for<'a>(claim: &'a Object, class: &Object, nodes: &[&'a Object]) -> Option<&'a str> {
    let chosen = claim["metadata"]["annotations"]["volume.kubernetes.io/selected-node"].as_str();
    chosen.or_else(|| nodes.first().filter(|_| class["volumeBindingMode"] == "Immediate").map(|node| node.name()))
}

fn refusal(spec: &Value) -> Option<&'static str> {
    if spec["volumeMode"] == "Block" {
        Some("it makes folders, and so no block volumes")
    } else if !spec["selector"].is_null() {
        Some("a claim with a selector can only bind to a volume that exists")
    } else {
        (!spec["dataSourceRef"].is_null()).then_some("it cannot fill a volume from a data source")
    }
}

async fn make(cluster: &Cluster, shells: &impl Nodes, claim: &Object, class: &Object, node: &str) -> Result<()> {
    let (name, spec) = (volume_name(claim), &claim["spec"]);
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
            "persistentVolumeReclaimPolicy": class["reclaimPolicy"],
            "accessModes": spec["accessModes"],
            "capacity": {"storage": spec["resources"]["requests"]["storage"]},
            "hostPath": {"path": folder(&name), "type": "DirectoryOrCreate"},
            "nodeAffinity": {"required": {"nodeSelectorTerms": [on_node]}},
        },
    });
    // An earlier round may have made it already.
    Ok(cluster.create_if_absent(&PersistentVolume::all(), &volume).await?)
}

async fn remove(cluster: &Cluster, shells: &impl Nodes, volume: &Object, nodes: &[&Object]) -> Result<()> {
    // A node that has gone took the folder with it.
    if let Some(node) = nodes.iter().find(|node| volume["metadata"]["annotations"][NODE_ANNOTATION] == node.name()) {
        shells.run(node.name(), &format!("rm -rf {}", shell_word(&folder(volume.name())))).await?;
    }
    Ok(cluster.delete(&PersistentVolume::named(volume.name()), volume.uid()).await?)
}
