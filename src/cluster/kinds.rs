//! From a kind as people write it (`deploy`, `Deployment`, `widgets.example.com`) to its API path.

use std::sync::PoisonError;

use futures::future::join_all;

use super::resource::{Resource, version_path};
use super::{ApiResult, Cluster};
use crate::object::Fields;

/// What nearly every lab reads, so that grading needs no discovery.
const WELL_KNOWN: [(&str, &str, &str, bool); 8] = [
    ("v1", "Pod", "po", true),
    ("v1", "Event", "ev", true),
    ("v1", "Service", "svc", true),
    ("v1", "ConfigMap", "cm", true),
    ("v1", "Node", "no", false),
    ("v1", "Namespace", "ns", false),
    ("apps/v1", "Deployment", "deploy", true),
    ("apps/v1", "ReplicaSet", "rs", true),
];

fn well_known() -> impl Iterator<Item = Resource> {
    WELL_KNOWN.into_iter().map(|(api_version, kind, short, namespaced)| Resource {
        api_version: api_version.to_owned(),
        kind: kind.to_owned(),
        plural: format!("{}s", kind.to_lowercase()),
        namespaced,
        short_names: vec![short.to_owned()],
    })
}

impl Cluster {
    /// `None` when the cluster serves no such kind.
    pub async fn resource(&self, written: &str) -> ApiResult<Option<Resource>> {
        let remembered = self.discovered.lock().unwrap_or_else(PoisonError::into_inner).clone();
        match well_known().chain(remembered).find(|resource| resource.answers_to(written)) {
            Some(resource) => Ok(Some(resource)),
            None => Ok(self.resources().await?.into_iter().find(|resource| resource.answers_to(written))),
        }
    }

    /// The resource that a manifest's `apiVersion` and `kind` name.
    pub async fn resource_of(&self, api_version: &str, kind: &str) -> ApiResult<Option<Resource>> {
        let is_it = |resource: &Resource| resource.api_version == api_version && resource.kind == kind;
        match well_known().find(is_it) {
            Some(resource) => Ok(Some(resource)),
            None => Ok(self.resources_in(api_version).await?.into_iter().find(is_it)),
        }
    }

    /// Every kind that can be listed, at its preferred version.
    pub async fn resources(&self) -> ApiResult<Vec<Resource>> {
        let groups = self.get("/apis").await?;
        let preferred = groups["groups"].items().iter().map(|group| group["preferredVersion"]["groupVersion"].text());
        let mut all = Vec::new();
        for found in join_all(std::iter::once("v1").chain(preferred).map(|version| self.resources_in(version))).await {
            match found {
                // An aggregated API whose server is down must not hide the others.
                Err(error) if error.is(503) => {}
                found => all.extend(found?),
            }
        }
        self.discovered.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&all);
        Ok(all)
    }

    async fn resources_in(&self, api_version: &str) -> ApiResult<Vec<Resource>> {
        let Some(list) = self.find(&version_path(api_version)).await? else { return Ok(Vec::new()) };
        let watchable = list["resources"].items().iter().filter(|entry| {
            !entry["name"].text().contains('/') && entry["verbs"].items().iter().any(|verb| verb == "watch")
        });
        let describe = |entry: &serde_json::Value| Resource {
            api_version: api_version.to_owned(),
            kind: entry["kind"].text().to_owned(),
            plural: entry["name"].text().to_owned(),
            namespaced: entry["namespaced"] == true,
            short_names: entry["shortNames"].items().iter().map(|name| name.text().to_owned()).collect(),
        };
        Ok(watchable.map(describe).collect())
    }
}
