//! Finds out why objects that podlab has deleted are still there.

use crate::cluster::{ApiPath, Cluster, Served};
use crate::error::{Error, Result};
use crate::object::{Fields, Observed, OrEmpty, Parts, Pod, Service};
use crate::pod;
use crate::remedy::Remedy;
use crate::text::joined;

const MOST_NAMED: usize = 5;

pub enum Blocker {
    /// A finalizer that nothing in Kubernetes removes.
    Finalizer {
        object: Observed,
        name: String,
    },
    StoppingPod(Observed),
    BrokenNode(String),
    /// Any other reason, in the cluster's own words.
    Other(String),
}

/// A pod that has no node, or that has ended, takes no room on one.
pub(super) fn takes_room(pod: &Pod) -> bool {
    pod::node_name(pod).is_some() && !pod::is_finished(pod)
}

/// A Service that a foreign finalizer holds may never go, so it is not waited for.
fn will_free_a_node_port(service: &Service) -> bool {
    let is_held = service.metadata.finalizers.or_empty().iter().any(|finalizer| is_foreign(finalizer));
    !is_held && service.spec().ports.or_empty().iter().any(|port| port.node_port.is_some())
}

/// Whether the namespace still has a pod or a port on the nodes, either of which the next lab may need.
pub async fn occupies_nodes(cluster: &Cluster, namespace: &str) -> Result<bool> {
    Ok(cluster.list(&Pod::within(namespace)).await?.iter().any(takes_room)
        || cluster.list(&Service::within(namespace)).await?.iter().any(will_free_a_node_port))
}

/// The cluster's own finalizers, such as the one on a volume in use, end by themselves.
pub(super) fn is_foreign(finalizer: &str) -> bool {
    !finalizer.contains("kubernetes.io/")
        && !finalizer.contains(".k8s.io")
        && !matches!(finalizer, "foregroundDeletion" | "orphan")
}

fn of_object(object: &Observed) -> Option<Blocker> {
    let mut finalizers = object.json()["metadata"]["finalizers"].items().iter().map(Fields::text);
    match object.kind() {
        "Node" => Some(Blocker::BrokenNode(object.name().to_owned())),
        // A pod that still runs is not being held by its finalizers.
        _ if object.as_kind::<Pod>().is_some_and(takes_room) => Some(Blocker::StoppingPod(object.clone())),
        _ => finalizers
            .find(|name| is_foreign(name))
            .map(|name| Blocker::Finalizer { object: object.clone(), name: name.to_owned() }),
    }
}

/// The namespace's controller says nothing for as long as it waits for pods, so those are always looked at.
pub(super) async fn contents(cluster: &Cluster, namespace: &Observed) -> Result<Vec<Observed>> {
    let mut objects = cluster.list(&Pod::within(namespace.name()).read_as()).await?;
    let remaining = namespace.condition("NamespaceContentRemaining").map_or("", |condition| condition.message);
    // "Some resources are remaining: configmaps. has 1 resource instances, widgets.example.com has 2 resource instances"
    let kinds = remaining.split_once(": ").into_iter().flat_map(|(_, counts)| counts.split(", "));
    for kind in kinds.filter_map(|count| count.split(' ').next()).filter(|kind| *kind != "pods.") {
        if let Some(kind) = cluster.kind(kind.trim_end_matches('.')).await? {
            objects.extend(cluster.list(&ApiPath::of(&kind, Some(namespace.name())).read_as()).await?);
        }
    }
    Ok(objects)
}

pub async fn find(cluster: &Cluster, going: &[Observed]) -> Result<Vec<Blocker>> {
    let mut blockers = Vec::new();
    for object in going {
        let inside = if object.kind() == "Namespace" { contents(cluster, object).await? } else { Vec::new() };
        let named: Vec<Blocker> = inside.iter().chain([object]).filter_map(of_object).collect();
        if named.is_empty() {
            let conditions = object.conditions().into_iter().filter(|it| it.status == "True");
            let finalizers = object.json()["metadata"]["finalizers"].items().iter();
            blockers.extend(conditions.map(|condition| Blocker::Other(condition.message.to_owned())));
            blockers.extend(finalizers.map(|name| Blocker::Other(format!("it waits for {}", name.text()))));
        }
        blockers.extend(named);
    }
    Ok(blockers)
}

impl Blocker {
    fn cause(&self) -> String {
        match self {
            Self::Finalizer { object, name } => format!("{} has the finalizer {name}", object.reference()),
            Self::StoppingPod(pod) => {
                let grace = pod.json()["metadata"]["deletionGracePeriodSeconds"].number();
                format!("{} is still stopping, and its grace period is {grace} s", pod.reference())
            }
            Self::BrokenNode(name) => format!("{name} has not become Ready since its repair"),
            Self::Other(message) => message.clone(),
        }
    }

    fn next_step(&self) -> String {
        match self {
            Self::Finalizer { object, .. } => {
                Remedy::RemoveFinalizer { namespace: object.namespace().to_owned(), object: object.reference() }
                    .to_string()
            }
            Self::BrokenNode(_) => Remedy::CleanOrReplaceCluster.to_string(),
            Self::StoppingPod(_) | Self::Other(_) => format!("the cluster goes on deleting it; {}", Remedy::CleanLater),
        }
    }

    pub fn is_lasting(&self) -> bool {
        matches!(self, Self::Finalizer { .. })
    }
}

/// `what` names the objects that were deleted.
pub fn explain(what: &str, mut blockers: Vec<Blocker>) -> Error {
    blockers.sort_by_key(|blocker| !blocker.is_lasting());
    if blockers.is_empty() {
        blockers.push(Blocker::Other("the cluster gives no reason".to_owned()));
    }
    let more = blockers.len().checked_sub(MOST_NAMED).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    let causes = joined(blockers.iter().take(MOST_NAMED).map(Blocker::cause).chain(more), "; ");
    let state = match blockers[0] {
        Blocker::Finalizer { .. } => "will not go away",
        Blocker::BrokenNode(_) => "is not put right",
        _ => "is not gone yet",
    };
    Error::environment(format!("{what} {state}: {causes}")).hint(blockers[0].next_step())
}
