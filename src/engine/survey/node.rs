//! What a Node object says of its room for pods.

use crate::object::{KubeObject, Node, OrEmpty, Parts, Taint};

/// Only a lasting mark counts: podlab's own taints and those of passing pressure say nothing about the cluster.
pub(super) fn takes_pods(node: &Node) -> bool {
    let bars_pods = |taint: &Taint| {
        let key = &taint.key;
        taint.effect != "PreferNoSchedule" && !key.starts_with("podlab") && !key.ends_with("-pressure")
    };
    node.is("Ready") && !node.spec().taints.or_empty().iter().any(bars_pods)
}
