//! The kinds that the fake tells its clients of. It stores objects of any other kind too.

use serde_json::{Value, json};

pub struct Kind {
    pub api_version: &'static str,
    pub name: &'static str,
    plural: &'static str,
    short_names: &'static [&'static str],
    namespaced: bool,
}

const fn namespaced(
    api_version: &'static str,
    name: &'static str,
    plural: &'static str,
    short_names: &'static [&'static str],
) -> Kind {
    Kind { api_version, name, plural, short_names, namespaced: true }
}

const KINDS: [Kind; 12] = [
    namespaced("v1", "ConfigMap", "configmaps", &["cm"]),
    namespaced("v1", "Secret", "secrets", &[]),
    namespaced("v1", "Pod", "pods", &["po"]),
    namespaced("v1", "Event", "events", &["ev"]),
    namespaced("v1", "Service", "services", &["svc"]),
    namespaced("v1", "ServiceAccount", "serviceaccounts", &["sa"]),
    namespaced("apps/v1", "Deployment", "deployments", &["deploy"]),
    namespaced("apps/v1", "ReplicaSet", "replicasets", &["rs"]),
    Kind { namespaced: false, ..namespaced("v1", "Namespace", "namespaces", &["ns"]) },
    Kind { namespaced: false, ..namespaced("v1", "Node", "nodes", &["no"]) },
    Kind { namespaced: false, ..namespaced("v1", "PersistentVolume", "persistentvolumes", &["pv"]) },
    Kind { namespaced: false, ..namespaced("scheduling.k8s.io/v1", "PriorityClass", "priorityclasses", &["pc"]) },
];

pub fn kind_in(collection: &str) -> Option<&'static Kind> {
    KINDS.iter().find(|kind| collection.rsplit('/').next() == Some(kind.plural))
}

/// The answer to a request for `path`, if that is one of discovery's.
pub fn document(path: &str) -> Option<Value> {
    match path {
        "/version" => Some(json!({
            "major": "1", "minor": "34", "gitVersion": "v1.34.0", "gitCommit": "", "gitTreeState": "",
            "buildDate": "", "goVersion": "", "compiler": "", "platform": "",
        })),
        "/api" => Some(json!({"kind": "APIVersions", "versions": ["v1"], "serverAddressByClientCIDRs": []})),
        "/apis" => Some(json!({"kind": "APIGroupList", "apiVersion": "v1", "groups": groups()})),
        _ => resources_of(path.strip_prefix("/api/").or(path.strip_prefix("/apis/"))?),
    }
}

fn groups() -> Vec<Value> {
    let describe = |kind: &Kind| {
        let (group, version) = kind.api_version.split_once('/')?;
        let version = json!({"groupVersion": kind.api_version, "version": version});
        Some(json!({"name": group, "versions": [version], "preferredVersion": version}))
    };
    let mut groups: Vec<Value> = KINDS.iter().filter_map(describe).collect();
    groups.dedup();
    groups
}

fn resources_of(api_version: &str) -> Option<Value> {
    let describe = |kind: &Kind| {
        json!({
            "kind": kind.name,
            "name": kind.plural,
            "singularName": kind.name.to_lowercase(),
            "shortNames": kind.short_names,
            "namespaced": kind.namespaced,
            "verbs": ["create", "delete", "get", "list", "patch", "update", "watch"],
        })
    };
    let resources: Vec<Value> = KINDS.iter().filter(|kind| kind.api_version == api_version).map(describe).collect();
    (!resources.is_empty()).then(
        || json!({"kind": "APIResourceList", "apiVersion": "v1", "groupVersion": api_version, "resources": resources}),
    )
}
