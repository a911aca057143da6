//! What a learner may do on a shared cluster, and how many of each thing they may have.

use serde_json::{Map, Value, json};

use crate::object::kinds::{Kind, built_in};

const READ: [&str; 3] = ["get", "list", "watch"];
const WRITE: [&str; 8] = ["get", "list", "watch", "create", "update", "patch", "delete", "deletecollection"];

/// A group, a resource, and how many of it a namespace may hold.
const WRITABLE: [(&str, &str, u32); 12] = [
    ("", "pods", 20),
    ("", "services", 10),
    ("", "configmaps", 20),
    ("", "secrets", 20),
    ("", "serviceaccounts", 10),
    ("apps", "deployments", 10),
    ("apps", "replicasets", 100),
    ("apps", "statefulsets", 5),
    ("apps", "daemonsets", 2),
    ("batch", "jobs", 20),
    ("batch", "cronjobs", 5),
    ("policy", "poddisruptionbudgets", 5),
];

/// No `status` is among them, and events can only be read: those are the evidence that grading rests on.
const SUBRESOURCES: [(&str, &[&str]); 2] = [
    (
        "",
        &[
            "pods/log",
            "pods/exec",
            "pods/attach",
            "pods/portforward",
            "pods/resize",
            "pods/eviction",
            "pods/ephemeralcontainers",
        ],
    ),
    ("apps", &["deployments/scale", "replicasets/scale", "statefulsets/scale"]),
];

/// Bound within a namespace, `namespaces` means that one alone.
const READABLE: [(&str, &[&str]); 6] = [
    (
        "",
        &[
            "namespaces",
            "events",
            "endpoints",
            "limitranges",
            "resourcequotas",
            "replicationcontrollers",
            "persistentvolumeclaims",
        ],
    ),
    ("apps", &["controllerrevisions"]),
    ("autoscaling", &["horizontalpodautoscalers"]),
    ("events.k8s.io", &["events"]),
    ("discovery.k8s.io", &["endpointslices"]),
    ("metrics.k8s.io", &["pods"]),
];

fn rule(group: &str, resources: &[&str], verbs: &[&str]) -> Value {
    json!({"apiGroups": [group], "resources": resources, "verbs": verbs})
}

pub fn in_namespace() -> Vec<Value> {
    let writable = WRITABLE.iter().map(|(group, resource, _)| rule(group, &[resource], &WRITE));
    let subresources = SUBRESOURCES.iter().map(|(group, resources)| rule(group, resources, &WRITE));
    writable
        .chain(subresources)
        .chain(READABLE.iter().map(|(group, resources)| rule(group, resources, &READ)))
        .collect()
}

pub fn writable_kinds() -> Vec<Kind> {
    WRITABLE.iter().filter_map(|(group, resource, _)| built_in(&format!("{resource}.{group}")).cloned()).collect()
}

pub fn in_cluster() -> Vec<Value> {
    vec![rule("", &["nodes"], &READ)]
}

/// Whether a lab may use this resource, to set it up or to judge it.
pub fn covers(group: &str, resource: &str) -> bool {
    let is_readable = READABLE.iter().any(|(its, resources)| *its == group && resources.contains(&resource));
    let is_unusable = ["namespaces", "persistentvolumeclaims", "horizontalpodautoscalers"].contains(&resource);
    WRITABLE.iter().any(|(its, name, _)| (*its, *name) == (group, resource)) || is_readable && !is_unusable
}

/// Counts only. A quota on CPU or memory would refuse the very pods that the labs are about.
pub fn quota() -> Map<String, Value> {
    let count = |(group, resource, most): &(&str, &str, u32)| {
        (format!("count/{resource}.{group}").trim_end_matches('.').to_owned(), most.to_string().into())
    };
    let none = ["persistentvolumeclaims", "services.nodeports", "services.loadbalancers"]
        .map(|name| (name.to_owned(), "0".into()));
    WRITABLE.iter().map(count).chain(none).collect()
}
