//! Pods that were ended as a whole: by the kubelet, the scheduler or a drain.

use super::evidence::excerpt;
use super::{Cause, Evidence, Explanation};
use crate::object::{KubeObject, Node, OrEmpty, Parts, Pod};
use crate::pod::{self, Side};
use crate::quantity::Quantity;

const RANKING: &str = "The kubelet first evicts pods that use more than they request: by lowest Priority, then by the \
    size of the excess. That need not be the pod that caused the shortage. Request what the pod really uses.";
const OWN_LIMIT: &str = "The kubelet measures local storage now and then, and evicts a pod that is over its own limit, \
    however much disk the node has left. Raise the limit, or write less.";

pub fn explain(evidence: &Evidence, pod: &Pod) -> Option<Explanation> {
    let node = pod::node_name(pod)?;
    let disruption = pod.condition("DisruptionTarget").filter(|condition| condition.status == "True");
    let (reason, message) = match (pod.status().reason.as_deref(), disruption) {
        (Some(reason), _) if pod::is_finished(pod) => (reason, pod.status().message.or_empty()),
        (_, Some(condition)) => (condition.reason, condition.message),
        _ => return None,
    };
    let said = format!("{reason}: {}", excerpt(message));
    let evicted = |summary: String| Explanation::new(pod, Cause::Evicted, summary).fact(&said).see_description();
    let scarce = message.split_once("low on resource: ").and_then(|(_, rest)| rest.split(". ").next());
    let found = match (reason, scarce) {
        (_, Some(resource)) => evicted(format!("The kubelet evicted it because {node} was low on {resource}"))
            .facts(request(pod, resource))
            .facts(pressure_now(evidence, node, resource))
            .means(RANKING)
            .see_cluster(format!("describe node {node}")),
        ("Evicted", _) if message.contains("exceed") && message.contains("limit") => {
            evicted("The kubelet evicted it for going over its own storage limit".to_owned()).means(OWN_LIMIT)
        }
        ("Evicted" | "EvictionByEvictionAPI" | "DeletionByTaintManager", _) => {
            evicted(format!("It was evicted from {node}"))
        }
        ("PreemptionByScheduler", _) => evicted("The scheduler removed it for a pod of higher Priority".to_owned()),
        _ => Explanation::new(pod, Cause::Refused, format!("The kubelet of {node} refused or ended it"))
            .fact(&said)
            .see_description(),
    };
    let stays = pod::is_finished(pod) && !pod.is_terminating();
    Some(found.facts(stays.then_some("This pod will not run again. It stays as a record until it is deleted.")))
}

fn request(pod: &Pod, resource: &str) -> Option<String> {
    let amount = pod::effective(pod, Side::Requests, resource);
    let amount = if amount == Quantity::ZERO { "no".to_owned() } else { amount.as_resource(resource) + " of" };
    let class = pod.status().qos_class.or_empty();
    let priority = pod.spec().priority.unwrap_or(0);
    matches!(resource, "memory" | "ephemeral-storage")
        .then(|| format!("It requested {amount} {resource}. Its QoS class is {class}, and its Priority {priority}."))
}

fn pressure_now(evidence: &Evidence, name: &str, resource: &str) -> Option<String> {
    let condition = match resource {
        "memory" => "MemoryPressure",
        "pids" => "PIDPressure",
        _ => "DiskPressure",
    };
    let node = evidence.get::<Node>("", name)?;
    Some(format!("{name} {} {condition} now.", if node.is(condition) { "reports" } else { "does not report" }))
}
