//! What a lab can ask of its cluster. The doc comments here are a part of the book's lab reference.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::addon::Addon;

macro_rules! needs {
    ($($(#[$attribute:meta])* $name:ident,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum Need {
            $($(#[$attribute])* $name,)*
        }

        impl Need {
            pub const ALL: [Self; [$(Need::$name),*].len()] = [$(Self::$name),*];
        }
    };
}

needs! {
    /// The kernel enforces memory limits.
    MemoryLimits,
    /// The kernel enforces CPU limits.
    CpuLimits,
    /// The lab fills the node or measures its load, so no other lab may run beside it.
    Alone,
    /// The lab changes nodes or cluster-wide objects. It runs alone, and needs consent on a `--context` cluster.
    ClusterWide,
    /// There is one schedulable node, so that a pod cannot simply go to another.
    OneNode,
    /// The node's memory can be filled without hurting the host. Only the built-in cluster has that.
    SafeToFill,
    /// Pods can be resized in place: Kubernetes 1.33 or later.
    InPlaceResize,
    /// Init containers can be sidecars: Kubernetes 1.29 or later.
    Sidecars,
    /// The lab uses a second schedulable node, `{{ nodes[1].name }}`. It runs alone.
    TwoNodes,
    /// `podlab node` gives a root shell on a node. Only podlab's own clusters have that.
    NodeShell,
    /// Cluster DNS answers, and is CoreDNS.
    Dns,
    /// Helm is on the PATH of the learner and of the lab's commands. podlab fetches it if need be.
    Helm,
    /// `kubectl top` and autoscalers have figures.
    Metrics,
    /// NetworkPolicies are enforced.
    NetworkPolicy,
    /// A default StorageClass gives claims their volumes.
    Storage,
    /// A default IngressClass and a GatewayClass serve requests. podlab adds Traefik to its own clusters.
    Ingress,
    /// The lab gets a kubeadm cluster of its own, with a root shell on its node `controlplane`. It may be wrecked, and
    /// is thrown away afterwards. It has no add-ons. The node has etcdctl and etcdutl, and with no worker, its pod network
    /// in `/opt/pod-network.yaml`.
    ControlPlane,
    /// With `control-plane`: a second node, `node01`, which has joined.
    Worker,
    /// With `control-plane`: a second machine, `node01`, which has kubeadm and has not joined.
    UnjoinedWorker,
    /// With `control-plane`: Kubernetes 1.33, with the packages and images of 1.34 at hand.
    #[serde(rename = "kubernetes-1.33")]
    Kubernetes133,
    /// With `control-plane`: what only the built-in machines have: a kernel of their own, apt's repository,
    /// `/etc/kubeadm/init.yaml`, helm and yq.
    NodeTools,
}

impl Need {
    /// Whether it describes the cluster of a control-plane lab.
    pub fn is_of_own_cluster(self) -> bool {
        matches!(self, Self::ControlPlane | Self::Worker | Self::UnjoinedWorker | Self::Kubernetes133 | Self::NodeTools)
    }

    pub fn addon(self) -> Option<Addon> {
        Addon::ALL.into_iter().find(|addon| Self::from(*addon) == self)
    }

    pub(super) fn excludes_other_labs(self) -> bool {
        matches!(self, Self::Alone | Self::ClusterWide | Self::SafeToFill | Self::TwoNodes | Self::ControlPlane)
    }
}

impl From<Addon> for Need {
    fn from(addon: Addon) -> Self {
        match addon {
            Addon::Metrics => Self::Metrics,
            Addon::NetworkPolicy => Self::NetworkPolicy,
            Addon::Storage => Self::Storage,
            Addon::Ingress => Self::Ingress,
        }
    }
}
