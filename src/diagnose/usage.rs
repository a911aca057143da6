//! Used, requested and limit against allocatable, for nodes and for pods.

use std::cmp::Reverse;

use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::pending::tenants;
use super::{Evidence, Throttling};
use crate::object::{Fields, KubeObject, Node, Object, OrEmpty, Parts, Pod};
use crate::pod::{self, Side};
use crate::quantity::Quantity;

const FULL_PERCENT: u64 = 85;

/// The figures of one resource.
#[derive(Debug, Clone, Copy)]
pub struct Figures {
    pub resource: &'static str,
    /// `None` until the kubelet has measured it.
    pub used: Option<Quantity>,
    pub requested: Quantity,
    /// The sum of the limits that are set.
    pub limit: Quantity,
    /// False when a container has no limit, so that use can go past the sum.
    pub is_capped: bool,
    /// What the node offers to pods. It is `None` for a pod that has no node.
    pub allocatable: Option<Quantity>,
}

impl Figures {
    fn of(resource: &'static str, pods: &[&Pod], node: Option<&Node>, stats: Option<&Value>) -> Self {
        let sum = |side| pods.iter().map(|pod| pod::effective(pod, side, resource)).sum();
        let is_capped = |pod: &&Pod| {
            Side::Limits.of(&pod.spec().resources, resource).is_some()
                || pod::containers(*pod).iter().all(|c| c.is_init || c.resource(Side::Limits, resource).is_some())
        };
        let used = stats.and_then(|stats| match resource {
            "cpu" => stats["cpu"]["usageNanoCores"].as_u64().map(Quantity::from_nanos),
            _ => stats["memory"]["workingSetBytes"].as_u64().map(Quantity::from_units),
        });
        Self {
            resource,
            used,
            requested: sum(Side::Requests),
            limit: sum(Side::Limits),
            is_capped: pods.iter().all(is_capped),
            allocatable: node.map(|node| pod::allocatable(node, resource)),
        }
    }

    /// As the scheduler sees it: by requests, whatever is used.
    pub fn is_full(&self) -> bool {
        self.allocatable.is_some_and(|whole| self.requested.share_of(whole) >= Quantity::ratio(FULL_PERCENT, 100))
    }
}

/// In millicores, or in bytes.
impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let per_unit = if self.resource == "cpu" { 1 } else { 1000 };
        let whole = |amount: Quantity| i64::try_from(amount.millis() / per_unit).unwrap_or(i64::MAX);
        let figures = json!({
            "used": self.used.map(whole),
            "requested": whole(self.requested),
            "limit": whole(self.limit),
            "isCapped": self.is_capped,
            "allocatable": self.allocatable.map(whole),
        });
        figures.serialize(serializer)
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeUsage {
    pub name: String,
    /// The number of its pods, in every namespace.
    pub pods: usize,
    pub cpu_millicores: Figures,
    pub memory_bytes: Figures,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PodUsage {
    pub namespace: String,
    pub name: String,
    pub node: Option<String>,
    pub qos_class: String,
    pub cpu_millicores: Figures,
    pub memory_bytes: Figures,
    /// The throttling of its most throttled container.
    pub throttling: Option<Throttling>,
}

#[derive(Debug, Serialize)]
pub struct Usage {
    /// The namespace whose pods are listed. `None` is every namespace.
    pub namespace: Option<String>,
    pub nodes: Vec<NodeUsage>,
    /// The largest CPU request first.
    pub pods: Vec<PodUsage>,
    pub gaps: Vec<String>,
}

impl Usage {
    /// `summaries` are the kubelets' `stats/summary`.
    pub fn of(evidence: &Evidence, summaries: &[Object], namespace: Option<&str>) -> Self {
        let of_node = |node: &Node| {
            let pods = tenants(evidence, node);
            let stats = summaries.iter().map(|summary| &summary["node"]).find(|stats| stats["nodeName"] == node.name());
            let [cpu_millicores, memory_bytes] =
                ["cpu", "memory"].map(|name| Figures::of(name, &pods, Some(node), stats));
            NodeUsage { name: node.name().to_owned(), pods: pods.len(), cpu_millicores, memory_bytes }
        };
        let of_pod = |pod: &Pod| {
            let node = evidence.node_of(pod);
            let mut measured = summaries.iter().flat_map(|summary| summary["pods"].items());
            let stats = measured.find(|stats| stats["podRef"]["uid"] == kubelet_uid(pod));
            let [cpu_millicores, memory_bytes] = ["cpu", "memory"].map(|name| Figures::of(name, &[pod], node, stats));
            let throttling = evidence.throttling.iter().filter(|counted| counted.is_about(pod));
            PodUsage {
                namespace: pod.namespace().to_owned(),
                name: pod.name().to_owned(),
                node: pod::node_name(pod).map(str::to_owned),
                qos_class: pod.status().qos_class.or_empty().to_owned(),
                cpu_millicores,
                memory_bytes,
                throttling: throttling.max_by_key(|counted| (counted.is_notable(), counted.share())).cloned(),
            }
        };
        let mut pods: Vec<PodUsage> = Self::listed(evidence, namespace).map(of_pod).collect();
        pods.sort_by_key(|pod| {
            (pod.node.is_none(), Reverse((pod.cpu_millicores.requested, pod.memory_bytes.requested)))
        });
        Self {
            namespace: namespace.map(str::to_owned),
            nodes: evidence.all::<Node>().map(of_node).collect(),
            pods,
            gaps: evidence.gaps.clone(),
        }
    }

    /// The pods that get an entry of their own.
    pub fn listed<'a>(evidence: &'a Evidence, namespace: Option<&str>) -> impl Iterator<Item = &'a Pod> {
        evidence
            .all::<Pod>()
            .filter(move |pod| !pod::is_finished(pod) && namespace.is_none_or(|name| name == pod.namespace()))
    }
}

/// The API holds only a mirror of a static pod, such as kind's API server, under another UID.
fn kubelet_uid(pod: &Pod) -> &str {
    pod.annotation("kubernetes.io/config.mirror").unwrap_or(pod.uid())
}
