//! Which cluster is meant. A site stores this, and `provider::open` gives the way to it.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::lab::{CONTROL_PLANE_NODE, Need, WORKER_NODE};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Builtin,
    Kind,
    Minikube,
    Context(String),
    /// The shared cluster of the class that the learner has joined.
    Class,
    /// A cluster that one control-plane lab has to itself.
    Kubeadm(KubeadmCluster),
}

impl Target {
    /// The clusters that podlab makes.
    pub const OWN: [Self; 3] = [Self::Builtin, Self::Kind, Self::Minikube];

    pub fn kubeadm(&self) -> Option<&KubeadmCluster> {
        if let Self::Kubeadm(cluster) = self { Some(cluster) } else { None }
    }

    /// The provider that makes the clusters of control-plane labs for a user who chose this target.
    pub fn maker(&self) -> Option<Maker> {
        match self {
            Self::Builtin => Some(Maker::Builtin),
            Self::Kind => Some(Maker::Kind),
            _ => None,
        }
    }

    /// What the user chose in order to get this cluster.
    pub fn chosen(&self) -> Self {
        match self.kubeadm().map(|cluster| cluster.maker) {
            Some(Maker::Builtin) => Self::Builtin,
            Some(Maker::Kind) => Self::Kind,
            None => self.clone(),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin => f.write_str("builtin"),
            Self::Kind => f.write_str("kind"),
            Self::Minikube => f.write_str("minikube"),
            Self::Context(name) => write!(f, "context {name}"),
            Self::Class => f.write_str("class"),
            Self::Kubeadm(_) => f.write_str("kubeadm"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Worker {
    Joined,
    Unjoined,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Layout {
    pub worker: Option<Worker>,
    /// The cluster has the minor version before the one that podlab otherwise runs.
    pub is_older: bool,
}

impl Layout {
    /// `None` for a lab that needs no cluster of its own.
    pub fn for_needs(needs: &[Need]) -> Option<Self> {
        let workers = [(Need::Worker, Worker::Joined), (Need::UnjoinedWorker, Worker::Unjoined)];
        let worker = workers.into_iter().find(|(need, _)| needs.contains(need)).map(|(_, worker)| worker);
        needs.contains(&Need::ControlPlane).then(|| Self { worker, is_older: needs.contains(&Need::Kubernetes133) })
    }

    pub fn node_names(self) -> &'static [&'static str] {
        if self.worker.is_some() { &[CONTROL_PLANE_NODE, WORKER_NODE] } else { &[CONTROL_PLANE_NODE] }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Maker {
    Builtin,
    Kind,
}

impl Maker {
    pub fn name(self) -> &'static str {
        match self {
            Self::Builtin => "builtin",
            Self::Kind => "kind",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct KubeadmCluster {
    pub maker: Maker,
    pub id: String,
    pub layout: Layout,
}
