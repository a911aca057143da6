//! What a cluster has: the sizes that templates see, and whether it can run a lab.

mod load;

use std::path::Path;

use futures::FutureExt;

use super::{Link, SITE_LABEL};
use crate::addon::storage::waiting_provisioner;
use crate::addon::{self, Addon};
use crate::cluster::{NodeReadings, Served};
use crate::error::{Error, Result};
use crate::lab::{Extras, Facts, Need, NodeFacts};
use crate::object::{KubeObject, Namespace, Node, OrEmpty, Parts, Pod, StorageClass, Taint};
use crate::pod::{self, Side};
use crate::provider::Abilities;
use crate::remedy::Remedy;
use crate::text::shell_word;

pub(super) use load::node_load;

#[derive(Debug, Clone)]
pub struct Survey {
    /// Whether the labs are set up for the learners of a class, and not for this machine's user.
    pub is_shared: bool,
    nodes: Vec<Node>,
    /// Pods that are no lab's, and so will stay.
    lasting_pods: Vec<Pod>,
    minor_version: u32,
    addons: Vec<Addon>,
    storage_classes: Vec<StorageClass>,
    abilities: Abilities,
    /// Whether labs may change nodes and cluster-wide objects.
    consent: bool,
    /// The attempts on this cluster share these readings.
    pub readings: NodeReadings,
}

/// Only a lasting mark counts: podlab's own taints and those of passing pressure say nothing about the cluster.
fn takes_pods(node: &Node) -> bool {
    let bars_pods = |taint: &Taint| {
        let key = &taint.key;
        taint.effect != "PreferNoSchedule" && !key.starts_with("podlab") && !key.ends_with("-pressure")
    };
    node.is("Ready") && !node.spec().taints.or_empty().iter().any(bars_pods)
}

fn whole(number: i128) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

impl Survey {
    pub async fn take(link: &Link, consent: bool) -> Result<Self> {
        let cluster = &link.cluster;
        let all_nodes = Node::all();
        let all_pods = Pod::all();
        let lab_namespaces = Namespace::all().with_labels(SITE_LABEL);
        let (nodes, mut pods, namespaces, version, addons, storage_classes) = tokio::try_join!(
            cluster.list(&all_nodes),
            cluster.list(&all_pods),
            cluster.list(&lab_namespaces),
            cluster.version(),
            addon::present(if link.abilities.wreckable { &[] } else { &Addon::ALL }, cluster),
            addon::storage::classes(cluster).map(Ok),
        )?;
        pods.retain(|pod| namespaces.iter().all(|namespace| namespace.name() != pod.namespace()));
        Ok(Self {
            is_shared: false,
            nodes,
            lasting_pods: pods,
            minor_version: version.minor.trim_end_matches('+').parse().unwrap_or(0),
            addons,
            storage_classes,
            abilities: link.abilities,
            consent: consent || link.abilities.disposable,
            readings: NodeReadings::default(),
        })
    }

    pub fn schedulable(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| takes_pods(node))
    }

    fn dns_image(&self) -> Option<&str> {
        let servers = self.lasting_pods.iter().filter(|pod| pod.label("k8s-app") == Some("kube-dns"));
        servers
            .filter_map(|pod| pod.spec().containers.first()?.image.as_deref())
            .find(|image| image.contains("coredns"))
    }

    fn lacks_nodes(&self, count: usize, what: &str) -> String {
        let remedy = format!(", which {}", Remedy::ResizeCluster(count));
        format!("it needs a cluster with {what}{}", if self.abilities.disposable { &remedy } else { "" })
    }

    /// The image that keeps an add-on from starting.
    fn unpullable_image(&self, addon: Addon) -> Option<&str> {
        let mut pods = self.lasting_pods.iter().filter(|pod| pod.label(addon::LABEL) == Some(addon.name()));
        pods.find_map(pod::unpullable_image)
    }

    fn lacks_addon(&self, addon: Addon) -> Option<String> {
        let why = match self.unpullable_image(addon) {
            _ if self.addons.contains(&addon) => return None,
            Some(image) => format!("whose image {image} cannot be pulled"),
            None => "which this cluster does not have".to_owned(),
        };
        Some(format!("it needs the add-on {addon}, {why}"))
    }

    /// Whether a lab that merely wants the add-on gets it. On somebody else's cluster, an Ingress may be public or cost
    /// money, and an add-on may behave in a way that no lab was proven with.
    fn offers(&self, addon: Addon) -> bool {
        let is_usual = addon != Addon::Storage || waiting_provisioner(&self.storage_classes).is_some();
        self.abilities.disposable && self.addons.contains(&addon) && is_usual
    }

    /// Whether podlab would add what this need asks for, once a lab has it.
    pub fn can_gain(&self, need: Need) -> bool {
        match need.addon() {
            Some(addon @ Addon::Ingress) => self.abilities.disposable && self.unpullable_image(addon).is_none(),
            _ => need == Need::TwoNodes && self.abilities.resizable,
        }
    }

    pub fn has_node_out_of_service(&self) -> bool {
        self.schedulable().count() < self.nodes.len()
    }

    pub fn require(&self, what: &str, needs: &[Need]) -> Result<()> {
        let refusal = |reason| Err(Error::environment(format!("{what} cannot run on this cluster: {reason}")));
        self.lack(needs).map_or(Ok(()), refusal)
    }

    /// Why this cluster cannot run a lab with these needs.
    pub fn lack(&self, needs: &[Need]) -> Option<String> {
        if needs.iter().any(|need| need.is_of_own_cluster()) {
            return self.abilities.kubeadm().lack(needs);
        }
        let since = |minor: u32, what: &str| {
            (self.minor_version < minor)
                .then(|| format!("{what} needs Kubernetes 1.{minor}, and this is 1.{}", self.minor_version))
        };
        let has_linux = self.schedulable().any(|node| node.status().node_info.or_empty().operating_system == "linux");
        needs.iter().find_map(|need| match need {
            Need::MemoryLimits | Need::CpuLimits if !has_linux => {
                Some("it needs a Linux node that takes pods".to_owned())
            }
            Need::ClusterWide if !self.consent => {
                Some("it changes nodes or cluster-wide objects, which --allow-cluster-changes permits".to_owned())
            }
            Need::OneNode if self.schedulable().count() != 1 => Some(self.lacks_nodes(1, "one schedulable node")),
            Need::TwoNodes if self.schedulable().count() < 2 => Some(self.lacks_nodes(2, "two schedulable nodes")),
            Need::NodeShell if !self.abilities.disposable => {
                Some("it needs a shell on a node, which podlab has only on its own clusters".to_owned())
            }
            Need::Dns if self.dns_image().is_none() => Some("it needs CoreDNS, and this cluster runs none".to_owned()),
            Need::SafeToFill if !self.abilities.safe_to_fill => {
                Some("it fills a node's memory, which is safe only with --provider builtin".to_owned())
            }
            Need::InPlaceResize => since(33, "resizing in place"),
            Need::Sidecars => since(29, "a sidecar"),
            _ => need.addon().and_then(|addon| self.lacks_addon(addon)),
        })
    }

    pub fn facts(&self, namespace: &str, files: &Path) -> Result<Facts> {
        let describe = |node: &Node| {
            let free = |resource: &str| {
                let requested = pod::on_node(&self.lasting_pods, node.name())
                    .map(|pod| pod::effective(pod, Side::Requests, resource));
                pod::allocatable(node, resource) - requested.sum()
            };
            let capacity = |resource| pod::amount(pod::written(&node.status().capacity, resource)).unwrap_or_default();
            NodeFacts {
                name: node.name().to_owned(),
                cpu: whole(pod::allocatable(node, "cpu").millis()),
                memory: whole(pod::allocatable(node, "memory").mebibytes()),
                free_cpu: whole(free("cpu").millis()),
                free_memory: whole(free("memory").mebibytes()),
                capacity_cpu: whole(capacity("cpu").millis()),
                capacity_memory: whole(capacity("memory").mebibytes()),
            }
        };
        let nodes: Vec<NodeFacts> = self.schedulable().map(describe).collect();
        let node = nodes
            .first()
            .cloned()
            .ok_or_else(|| Error::environment("no node of the cluster takes pods").remedy(Remedy::LookAtTaints))?;
        let largest =
            |resource| self.nodes.iter().map(|node| pod::allocatable(node, resource)).max().unwrap_or_default();
        Ok(Facts {
            namespace: namespace.to_owned(),
            node,
            nodes,
            largest_cpu: whole(largest("cpu").millis()),
            largest_memory: whole(largest("memory").mebibytes()),
            podlab: Extras {
                folder: if self.is_shared { super::folder_by_variable() } else { shell_word(&files.to_string_lossy()) },
                dns_image: self.dns_image().unwrap_or_default().to_owned(),
                provisioner: waiting_provisioner(&self.storage_classes).unwrap_or_default().to_owned(),
                storage_classes: self.storage_classes.iter().map(|class| class.name().to_owned()).collect(),
                has: Addon::flags(|addon| self.offers(addon)),
            },
        })
    }
}
