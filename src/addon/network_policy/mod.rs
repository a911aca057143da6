//! `network-policy`: NetworkPolicies are enforced.

mod ruleset;

use std::collections::HashMap;

use futures::future::join_all;

use super::controller::{Nodes, keep_reconciling};
use super::objects::create;
use crate::cluster::{ApiResult, Cluster, Served};
use crate::error::Result;
use crate::object::{ClusterRole, DaemonSet, KubeObject, Node, OrEmpty, Parts};
use crate::pod;

const OWN_ROLE: &str = "system:podlab:network-policy";
/// No object says that policies are enforced, so the plugins that do it are known by their DaemonSets.
const ENFORCERS: [&str; 7] = ["anetd", "antrea-agent", "calico-node", "canal", "cilium", "kube-router", "weave-net"];
/// kind's own plugin enforces them since kind 0.24. Its tags are dates.
const FIRST_ENFORCING_KINDNET: &str = "v20240813";

pub(super) async fn is_present(cluster: &Cluster) -> ApiResult<bool> {
    Ok(cluster.find(&ClusterRole::named(OWN_ROLE)).await?.is_some()
        || cluster.list(&DaemonSet::all()).await?.iter().any(enforces))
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
    use serde_json::json;

    use super::*;
    use crate::object::parsed;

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
