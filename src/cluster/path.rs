//! Where objects are in the API. No other module writes a path.

use std::fmt;
use std::marker::PhantomData;

use k8s_openapi::{ClusterResourceScope, NamespaceResourceScope, Resource};
use serde::{Deserialize, Serialize};

use crate::object::Object;
use crate::object::kinds::Kind;

/// The path of a collection or of one object, with its query. What is found there is read as `K`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct ApiPath<K = Object> {
    text: String,
    #[serde(skip)]
    read_as: PhantomData<fn() -> K>,
}

/// Gives each of k8s-openapi's kinds its paths, as in `Pod::within("shop").named("till")`.
pub trait Served: Resource + Sized {
    /// For a kind that has namespaces, it spans them all.
    fn all() -> ApiPath<Self> {
        ApiPath::collection(Self::API_VERSION, None, Self::URL_PATH_SEGMENT)
    }

    fn within(namespace: &str) -> ApiPath<Self>
    where
        Self: Resource<Scope = NamespaceResourceScope>,
    {
        ApiPath::collection(Self::API_VERSION, Some(namespace), Self::URL_PATH_SEGMENT)
    }

    fn named(name: &str) -> ApiPath<Self>
    where
        Self: Resource<Scope = ClusterResourceScope>,
    {
        Self::all().named(name)
    }
}

impl<K: Resource> Served for K {}

impl ApiPath {
    /// With no namespace, the collection spans them all.
    pub fn of(kind: &Kind, namespace: Option<&str>) -> Self {
        Self::collection(&kind.api_version(), namespace.filter(|_| kind.is_namespaced), &kind.plural)
    }

    /// A collection of the Gateway API, which is an add-on and has no types in k8s-openapi.
    pub fn of_gateway_api(plural: &str, namespace: Option<&str>) -> Self {
        Self::collection("gateway.networking.k8s.io/v1", namespace, plural)
    }
}

impl<K> ApiPath<K> {
    pub(super) fn new(text: impl ToString) -> Self {
        Self { text: text.to_string(), read_as: PhantomData }
    }

    fn collection(api_version: &str, namespace: Option<&str>, plural: &str) -> Self {
        let root = if api_version.contains('/') { "apis" } else { "api" };
        let scope = namespace.map(|namespace| format!("/namespaces/{namespace}")).unwrap_or_default();
        Self::new(format!("/{root}/{api_version}{scope}/{plural}"))
    }

    /// One object of this collection. The query is dropped.
    pub fn named(&self, name: &str) -> Self {
        Self::new(format!("{}/{name}", self.text.split('?').next().unwrap_or_default()))
    }

    /// For the path of one object: its kind as kubectl takes it, and its namespace, which may be empty.
    pub fn source(&self) -> Option<(String, String)> {
        let parts: Vec<&str> = self.text.split('/').collect();
        let (group, rest) = match &parts[..] {
            ["", "api", _, rest @ ..] => ("", rest),
            ["", "apis", group, _, rest @ ..] => (*group, rest),
            _ => return None,
        };
        match rest {
            ["namespaces", namespace, plural, _] => Some((format!("{plural}.{group}"), (*namespace).to_owned())),
            [plural, _] => Some((format!("{plural}.{group}"), String::new())),
            _ => None,
        }
    }

    /// The same path, whose objects are read in another form.
    pub fn read_as<T>(&self) -> ApiPath<T> {
        ApiPath::new(&self.text)
    }

    pub(super) fn with(&self, key: &str, value: impl ToString) -> Self {
        let pair = serde_urlencoded::to_string([(key, value.to_string())]).unwrap_or_default();
        Self::new(format!("{self}{}{pair}", if self.text.contains('?') { '&' } else { '?' }))
    }

    pub fn with_labels(&self, selector: &str) -> Self {
        self.with("labelSelector", selector)
    }

    pub fn with_fields(&self, selector: &str) -> Self {
        self.with("fieldSelector", selector)
    }

    /// The objects of this name, in whichever namespaces the collection spans.
    pub fn with_name(&self, name: &str) -> Self {
        self.with_fields(&format!("metadata.name={name}"))
    }

    /// What is posted here is judged by the API server, and not stored.
    pub fn dry_run(&self) -> Self {
        self.with("dryRun", "All")
    }

    /// What is posted here is created as by `kubectl apply`, so the learner's own `apply` meets no conflict.
    pub fn as_kubectl(&self) -> Self {
        self.with("fieldManager", "kubectl-client-side-apply").with("fieldValidation", "Strict")
    }
}

impl<K> fmt::Display for ApiPath<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::object::kinds::built_in;
    use crate::object::{Deployment, NetworkPolicy, Node, Pod};

    #[test]
    fn the_table_of_kinds_and_the_types_give_the_same_paths() {
        for (written, typed) in [
            ("po", Pod::within("shop").to_string()),
            ("Node", Node::all().to_string()),
            ("netpol", NetworkPolicy::within("shop").to_string()),
            ("deployments.apps", "/apis/apps/v1/namespaces/shop/deployments".to_owned()),
        ] {
            assert_eq!(ApiPath::of(built_in(written).unwrap(), Some("shop")).to_string(), typed);
        }
    }

    #[test]
    fn a_query_is_escaped_and_a_stored_path_is_plain_text() {
        let chosen = Pod::all().with_labels("a/b=c&d").dry_run();
        assert_eq!(chosen.to_string(), "/api/v1/pods?labelSelector=a%2Fb%3Dc%26d&dryRun=All");
        let one = Deployment::within("shop").as_kubectl().named("till");
        assert_eq!(serde_json::to_value(one).unwrap(), "/apis/apps/v1/namespaces/shop/deployments/till");
    }
}
