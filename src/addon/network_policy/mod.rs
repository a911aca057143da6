//! `network-policy`: NetworkPolicies are enforced.

mod ruleset;
mod trial;

use std::collections::HashMap;

use futures::future::join_all;
use serde_json::json;

pub use self::trial::PolicyTrial;
use super::controller::{Nodes, keep_reconciling};
use super::objects::{LABEL, create};
use crate::cluster::{ApiResult, Cluster, Served};
use crate::error::Result;
use crate::object::{ClusterRole, DaemonSet, KubeObject, Node, OrEmpty, Parts};
use crate::pod;
use crate::progress::Progress;

const OWN_ROLE: &str = "system:podlab:network-policy";
/// A role with no rights, which records that the network plugin let a denied connection through.
const FAILS_OPEN: &str = "system:podlab:network-policy-fails-open";
/// No object says that policies are enforced, so the plugins that do it are known by their DaemonSets.
const ENFORCERS: [&str; 7] = ["anetd", "antrea-agent", "calico-node", "canal", "cilium", "kube-router", "weave-net"];
/// kind's own plugin enforces them since kind 0.24. Its tags are dates.
const FIRST_ENFORCING_KINDNET: &str = "v20240813";

pub(super) async fn is_present(cluster: &Cluster) -> ApiResult<bool> {
    Ok(cluster.find(&ClusterRole::named(OWN_ROLE)).await?.is_some()
        || has_plugin(cluster).await? && cluster.find(&ClusterRole::named(FAILS_OPEN)).await?.is_none())
}

async fn has_plugin(cluster: &Cluster) -> ApiResult<bool> {
    Ok(cluster.list(&DaemonSet::all()).await?.iter().any(enforces))
}

/// Tries a denied connection, since kindnet stays healthy and lets everything through on a kernel that lacks what it needs.
pub async fn try_plugin(cluster: &Cluster, image: &str, progress: &Progress) {
    let tried = async {
        if !has_plugin(cluster).await? {
            return Ok(());
        }
        record(cluster, PolicyTrial { cluster, namespace: "kube-system", image }.is_enforced().await?, progress).await
    };
    if let Err(error) = tried.await {
        progress.note(format!("Could not try whether NetworkPolicies are enforced: {}", error.in_one_line()));
    }
}

async fn record(cluster: &Cluster, is_enforced: bool, progress: &Progress) -> Result<()> {
    if is_enforced {
        return Ok(cluster.delete_if_present(&ClusterRole::named(FAILS_OPEN)).await?);
    }
    progress.note("The cluster goes without the add-on network-policy: its plugin let a denied connection through.");
    let role = json!({"metadata": {"name": FAILS_OPEN, "labels": {LABEL: "true"}}});
    Ok(cluster.create_if_absent(&ClusterRole::all(), &role).await?)
}

fn enforces(plugin: &DaemonSet) -> bool {
    let image = pod::containers(plugin).iter().find(|it| !it.is_init).map_or("", |it| it.spec.image.or_empty());
    let tag = image.rsplit(':').next().unwrap_or_default();
    ENFORCERS.contains(&plugin.name()) || plugin.name() == "kindnet" && tag >= FIRST_ENFORCING_KINDNET
}

pub async fn announce(cluster: &Cluster) -> Result<()> {
    create(cluster, include_str!("own.yaml")).await
}

/// Nodes that are resumed from one saved guest share the kernel's id of the boot, and differ in their UID.
fn boot_of(node: &Node) -> String {
    [node.uid(), &node.status().node_info.or_empty().boot_id].concat()
}

/// podlab's own controller. Every node gets the same rules, whenever they change. It never returns.
pub async fn enforce(cluster: &Cluster, shells: &impl Nodes) {
    // The rules that each node has, by the id of its boot, since a reboot clears them.
    let mut in_force: HashMap<String, String> = HashMap::new();
    keep_reconciling(cluster, &["NetworkPolicy", "Pod", "Namespace", "Node"], async |objects| {
        let mut nodes = objects.all::<Node>();
        let script = format!("nft -f - <<'END'\n{}END\n", ruleset::of(&objects.all(), &objects.all(), &objects.all()));
        in_force.retain(|boot, rules| *rules == script && nodes.iter().any(|node| boot_of(node) == *boot));
        // A node whose kubelet has never reported is still booting, and has no pods.
        nodes.retain(|node| {
            !node.status().node_info.or_empty().boot_id.is_empty() && !in_force.contains_key(&boot_of(node))
        });
        let results = join_all(nodes.iter().map(|node| shells.run(node.name(), &script))).await;
        let done = nodes.iter().zip(&results).filter(|(_, result)| result.is_ok());
        in_force.extend(done.map(|(node, _)| (boot_of(node), script.clone())));
        results.into_iter().collect()
    })
    .await;
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::fake::Fake;
    use crate::object::parsed;

    #[tokio::test]
    async fn a_plugin_that_failed_its_trial_does_not_count_until_it_passes_one() {
        let fake = Fake::new();
        let (cluster, silent) = (fake.cluster(), Progress::silent());
        let spec = json!({"template": {"spec": {"containers": [{"name": "it", "image": "kindnetd:v20251212"}]}}});
        fake.put("/apis/apps/v1/namespaces/kube-system/daemonsets/kindnet", json!({"spec": spec}));
        assert!(is_present(&cluster).await.unwrap());

        for is_enforced in [false, true] {
            record(&cluster, is_enforced, &silent).await.unwrap();
            assert_eq!(is_present(&cluster).await.unwrap(), is_enforced);
        }
    }

    #[test]
    fn a_plugin_counts_only_if_it_enforces() {
        let counts = |(name, image)| {
            enforces(&parsed(
                json!({"metadata": {"name": name}, "spec": {"template": {"spec": {"containers": [{"image": image}]}}}}),
            ))
        };
        let plugins = [
            ("kindnet", "docker.io/kindest/kindnetd:v20251212-v0.29.0-alpha"),
            ("kindnet", "docker.io/kindest/kindnetd:v20240513-cd2ac642"),
            ("calico-node", "calico/node:v3"),
            ("kube-flannel-ds", "flannel:v9"),
        ];
        assert_eq!(plugins.map(counts), [true, false, true, false]);
    }
}
