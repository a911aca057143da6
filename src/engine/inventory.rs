//! Lists what is on a cluster, of every kind that it serves.

use futures::future::join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::addon;
use crate::cluster::{ApiPath, Cluster};
use crate::error::{Error, Result};
use crate::object::{Fields, Object};

/// The cluster writes these kinds by itself, all the time.
const RESTLESS: [&str; 7] =
    ["Event", "Lease", "Endpoints", "EndpointSlice", "IPAddress", "CSINode", "ControllerRevision"];

#[derive(Debug, Clone, Default)]
pub struct Inventory {
    pub objects: Vec<(ApiPath, Object)>,
    /// The kinds that the credentials may not list, such as `Secret`.
    pub forbidden: Vec<String>,
}

/// An object that is in no namespace.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClusterObject {
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub path: ApiPath,
    pub created: Option<Timestamp>,
}

impl ClusterObject {
    /// The object's kind and name, as kubectl takes them.
    pub fn reference(&self) -> String {
        format!("{}/{}", self.kind.to_lowercase(), self.name)
    }
}

impl Inventory {
    pub async fn take(cluster: &Cluster) -> Result<Self> {
        Self::of_kinds(cluster, true).await
    }

    /// Lists only the kinds that have no namespace.
    pub async fn take_cluster_wide(cluster: &Cluster) -> Result<Self> {
        Self::of_kinds(cluster, false).await
    }

    async fn of_kinds(cluster: &Cluster, with_namespaced: bool) -> Result<Self> {
        let failed = |what: &str, error| Error::from(error).within(format!("could not list the cluster's {what}"));
        let mut kinds = cluster.kinds().await.map_err(|error| failed("kinds", error))?;
        kinds.retain(|kind| (with_namespaced || !kind.is_namespaced) && !RESTLESS.contains(&kind.name.as_str()));
        let mut inventory = Self::default();
        // Only a few kinds are listed at a time, since each request in flight costs a TLS handshake.
        for some in kinds.chunks(4) {
            let paths: Vec<ApiPath> = some.iter().map(|kind| ApiPath::of(kind, None)).collect();
            for (kind, listed) in some.iter().zip(join_all(paths.iter().map(|path| cluster.list(path))).await) {
                let with_path =
                    |object: Object| (ApiPath::of(kind, Some(object.namespace())).named(object.name()), object);
                match listed {
                    Ok(objects) => inventory.objects.extend(objects.into_iter().map(with_path)),
                    Err(error) if error.is(403) => inventory.forbidden.push(kind.name.clone()),
                    // The kind's definition was deleted a moment ago, and its objects with it.
                    Err(error) if error.is(404) => {}
                    Err(error) => return Err(failed(&kind.plural, error)),
                }
            }
        }
        Ok(inventory)
    }

    /// The objects in no namespace that somebody made, and that are not being deleted.
    pub fn made_cluster_wide(&self) -> Vec<ClusterObject> {
        let is_wanted =
            |object: &Object| object.namespace().is_empty() && !object.is_terminating() && !is_the_clusters_own(object);
        let describe = |(path, object): &(ApiPath, Object)| ClusterObject {
            kind: object.kind().to_owned(),
            name: object.name().to_owned(),
            uid: object.uid().to_owned(),
            path: path.clone(),
            created: object["metadata"]["creationTimestamp"].time(),
        };
        self.objects.iter().filter(|(_, object)| is_wanted(object)).map(describe).collect()
    }
}

/// Whether the API server, a controller or a kubelet made it. They make these again, so age does not tell.
fn is_the_clusters_own(object: &Object) -> bool {
    let name = object.name();
    let annotations = &object["metadata"]["annotations"];
    let is_marked = !object["metadata"]["ownerReferences"].items().is_empty()
        || object.label("kubernetes.io/bootstrapping").is_some()
        || object.label("kube-aggregator.kubernetes.io/automanaged").is_some()
        || object.label(addon::LABEL).is_some()
        || annotations["apf.kubernetes.io/autoupdate-spec"] == "true";
    is_marked
        || match object.kind() {
            "Node" | "VolumeAttachment" => true,
            "Namespace" => ["default", "kube-system", "kube-public", "kube-node-lease"].contains(&name),
            "PriorityClass" => name.starts_with("system-"),
            "ServiceCIDR" => name == "kubernetes",
            "CertificateSigningRequest" => ["system:node:", "system:bootstrap:"]
                .iter()
                .any(|who| object["spec"]["username"].text().starts_with(who)),
            "PersistentVolume" => addon::storage::goes_with_its_claim(object),
            _ => false,
        }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cluster::Served;
    use crate::object::Node;

    #[test]
    fn only_what_somebody_made_outside_every_namespace_is_listed_as_made() {
        let objects = [
            json!({"kind": "ClusterRoleBinding", "metadata": {"name": "stray"}}),
            json!({"kind": "Namespace", "metadata": {"name": "shop"}}),
            json!({"kind": "CertificateSigningRequest", "metadata": {"name": "ana"}, "spec": {"username": "admin"}}),
            json!({"kind": "CertificateSigningRequest", "metadata": {"name": "a"}, "spec": {"username": "system:node:n"}}),
            json!({"kind": "Namespace", "metadata": {"name": "going", "deletionTimestamp": "2026-01-01T00:00:00Z"}}),
            json!({"kind": "Namespace", "metadata": {"name": "default"}}),
            json!({"kind": "Node", "metadata": {"name": "node2"}}),
            json!({"kind": "Pod", "metadata": {"name": "till", "namespace": "shop"}}),
            json!({"kind": "ClusterRole", "metadata": {"name": "view", "labels": {"kubernetes.io/bootstrapping": "x"}}}),
            json!({"kind": "Widget", "metadata": {"name": "owned", "ownerReferences": [{"uid": "1"}]}}),
        ];
        let objects = objects.map(|object| (Node::all().read_as(), Object(object))).to_vec();
        let made = Inventory { objects, forbidden: Vec::new() }.made_cluster_wide();
        assert_eq!(made.iter().map(|object| object.name.as_str()).collect::<Vec<_>>(), ["stray", "shop", "ana"]);
    }
}
