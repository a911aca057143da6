//! What templates may know about the cluster.

use serde::Serialize;

use super::addon::{Addon, AddonFlags};
use super::model::{CONTROL_PLANE_NODE, WORKER_NODE};
use super::need::Need;

/// CPU is in millicores and memory in MiB.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct NodeFacts {
    pub name: String,
    /// What the node can allocate.
    pub cpu: i64,
    pub memory: i64,
    /// What it can allocate, less what pods outside podlab's namespaces request.
    pub free_cpu: i64,
    pub free_memory: i64,
    pub capacity_cpu: i64,
    pub capacity_memory: i64,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Facts {
    pub namespace: String,
    /// The first schedulable node.
    pub node: NodeFacts,
    pub nodes: Vec<NodeFacts>,
    /// The most CPU that any node, schedulable or not, can allocate.
    pub largest_cpu: i64,
    pub largest_memory: i64,
    pub podlab: Extras,
}

/// The facts below `podlab`. A lab's own variable of that name hides them, so a fact that is added here breaks no lab.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Extras {
    /// Where the lab's `files` are, quoted for a shell.
    pub folder: String,
    pub dns_image: String,
    /// The provisioner of the default StorageClass.
    pub provisioner: String,
    /// The names of the StorageClasses that the cluster has before the lab is set up.
    pub storage_classes: Vec<String>,
    pub has: AddonFlags,
}

impl Facts {
    /// A cluster whose nodes have the size of the built-in one, for work that has no cluster: linting, and the book.
    pub fn example(needs: &[Need]) -> Self {
        let [first, second] =
            if needs.contains(&Need::ControlPlane) { [CONTROL_PLANE_NODE, WORKER_NODE] } else { ["node1", "node2"] };
        let node = NodeFacts {
            name: first.to_owned(),
            cpu: 1900,
            memory: 1560,
            free_cpu: 1900,
            free_memory: 1560,
            capacity_cpu: 2000,
            capacity_memory: 1966,
        };
        let has_second = needs.contains(&Need::TwoNodes) || needs.contains(&Need::Worker);
        let second = has_second.then(|| NodeFacts { name: second.to_owned(), ..node.clone() });
        Self {
            namespace: "podlab-example".to_owned(),
            largest_cpu: node.cpu,
            largest_memory: node.memory,
            nodes: [node.clone()].into_iter().chain(second).collect(),
            node,
            podlab: Extras {
                folder: "/path/to/files".to_owned(),
                dns_image: "coredns".to_owned(),
                provisioner: "podlab/local-path".to_owned(),
                storage_classes: vec!["standard".to_owned()],
                has: Addon::flags(|_| true),
            },
        }
    }

    pub fn without_addons(mut self) -> Self {
        self.podlab.has = Addon::flags(|_| false);
        self
    }
}
