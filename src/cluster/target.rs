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

    /// What the user chose in order to get this cluster.
    pub fn chosen(&self) -> Self {
        match self {
            Self::Kubeadm(KubeadmCluster { chosen: Some(chosen), .. }) => (**chosen).clone(),
            Self::Kubeadm(KubeadmCluster { maker: Maker::Builtin, .. }) => Self::Builtin,
            Self::Kubeadm(KubeadmCluster { maker: Maker::Kind, .. }) => Self::Kind,
            _ => self.clone(),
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
    /// The provider that the user chose. Without it, that is the maker.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chosen: Option<Box<Target>>,
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_labs_own_cluster_belongs_to_the_chosen_provider_and_to_its_maker_if_none_was_stored() {
        let mut stored =
            json!({"kubeadm": {"maker": "builtin", "id": "a1", "layout": {"worker": null, "isOlder": false}}});
        assert_eq!(serde_json::from_value::<Target>(stored.clone()).unwrap().chosen(), Target::Builtin);
        stored["kubeadm"]["chosen"] = "minikube".into();
        assert_eq!(serde_json::from_value::<Target>(stored).unwrap().chosen(), Target::Minikube);
    }
}
