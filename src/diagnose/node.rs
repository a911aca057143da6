//! A node that does not report, is short of something, or takes no pods.

use super::evidence::state_of;
use super::{Cause, Explanation};
use crate::object::{KubeObject, Node, Parts};

const SHORTAGES: [(&str, &str); 3] =
    [("MemoryPressure", "memory"), ("DiskPressure", "disk space"), ("PIDPressure", "process ids")];

pub fn explain(node: &Node) -> Vec<Explanation> {
    let sick = |summary: &str, condition| Explanation::new(node, Cause::SickNode, summary).fact(state_of(condition));
    let mut found = Vec::from_iter(node.condition("Ready").and_then(|ready| match ready.status {
        "Unknown" => Some(sick("Its kubelet has stopped reporting", ready).means(
            "The machine is down or cut off, or its kubelet is not running. What its pods show is out of date. On the \
             node, look at `systemctl status kubelet` and `journalctl -u kubelet`.",
        )),
        "False" => Some(sick("Its kubelet reports that it is not Ready", ready).means("No new pod is placed on it.")),
        _ => None,
    }));
    for (name, what) in SHORTAGES {
        if let Some(shortage) = node.condition(name).filter(|condition| condition.status == "True") {
            let short = sick(&format!("It is short of {what}"), shortage);
            found.push(short.means("The kubelet evicts pods until the shortage is over, and keeps new ones off."));
        }
    }
    if node.spec().unschedulable == Some(true) {
        let cordoned = Explanation::new(node, Cause::Idle, "It is cordoned, and takes no new pods")
            .fact("spec.unschedulable is true.");
        found.push(
            cordoned.means("`kubectl drain` leaves a node so, and `kubectl uncordon` undoes it.").problem_if(false),
        );
    }
    found.into_iter().map(Explanation::see_description).collect()
}
