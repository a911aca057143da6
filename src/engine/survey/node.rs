//! What a Node object says of its room for pods.

use crate::object::{Fields, Object};
use crate::quantity::Quantity;

pub(super) fn size(node: &Object, side: &str, resource: &str) -> Quantity {
    Quantity::of(&node["status"][side][resource]).unwrap_or_default()
}

/// Only a lasting mark counts: podlab's own taints and those of passing pressure say nothing about the cluster.
pub(super) fn takes_pods(node: &Object) -> bool {
    let bars_pods = |taint: &serde_json::Value| {
        let key = taint["key"].text();
        taint["effect"] != "PreferNoSchedule" && !key.starts_with("podlab") && !key.ends_with("-pressure")
    };
    node.is("Ready") && !node["spec"]["taints"].items().iter().any(bars_pods)
}
