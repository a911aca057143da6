//! Finds the kinds that a cluster serves. The table of built-in kinds is tried first, so most labs need no request.
//!
//! It makes kube's discovery requests itself. `kube::Discovery` forgets short names, asks one group after another, and
//! fails as a whole when one aggregated API is down.

use std::sync::PoisonError;

use futures::future::join_all;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::APIResource;

use super::client::{if_found, in_time, when_admitted};
use super::{ApiResult, Cluster};
use crate::object::kinds::{BUILT_IN, Kind};
use crate::object::{Fields, Object};

/// These groups answer questions, and store nothing.
const GROUPS_WITHOUT_OBJECTS: [&str; 3] = ["authentication.k8s.io", "authorization.k8s.io", "metrics.k8s.io"];

fn served_everywhere(is_wanted: impl Fn(&Kind) -> bool) -> Option<Kind> {
    BUILT_IN.iter().find(|kind| !kind.version.is_empty() && is_wanted(kind)).cloned()
}

impl Cluster {
    /// `written` is as kubectl takes it. The answer is `None` when the cluster serves no such kind.
    pub async fn kind(&self, written: &str) -> ApiResult<Option<Kind>> {
        let is_wanted = |kind: &Kind| kind.answers_to(written);
        let remembered =
            || self.discovered.lock().unwrap_or_else(PoisonError::into_inner).iter().find(|it| is_wanted(it)).cloned();
        match served_everywhere(is_wanted).or_else(remembered) {
            Some(kind) => Ok(Some(kind)),
            None => Ok(self.kinds().await?.into_iter().find(is_wanted)),
        }
    }

    /// The kind that a manifest's `apiVersion` and `kind` name.
    pub async fn kind_of(&self, manifest: &Object) -> ApiResult<Option<Kind>> {
        let api_version = manifest["apiVersion"].text();
        let is_wanted = |kind: &Kind| kind.name == manifest.kind() && kind.api_version() == api_version;
        match served_everywhere(is_wanted) {
            Some(kind) => Ok(Some(kind)),
            None => Ok(self.kinds_in(api_version).await?.into_iter().find(is_wanted)),
        }
    }

    /// Every kind that can be watched, at its preferred version.
    pub async fn kinds(&self) -> ApiResult<Vec<Kind>> {
        let all = self.kinds_of_groups(|_| true).await?;
        self.discovered.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&all);
        Ok(all)
    }

    /// Every kind that a namespace can hold, and every custom kind. It asks only about the groups that the table leaves open.
    pub async fn namespaced_and_custom_kinds(&self) -> ApiResult<Vec<Kind>> {
        let needs_asking = |group: &str| {
            let mut known = BUILT_IN.iter().filter(|kind| kind.group == group).peekable();
            let is_open = known.peek().is_none() || known.any(|kind| kind.is_namespaced && kind.version.is_empty());
            is_open && !GROUPS_WITHOUT_OBJECTS.contains(&group)
        };
        let known = BUILT_IN.iter().filter(|kind| kind.is_namespaced && !kind.version.is_empty());
        let asked = self.kinds_of_groups(|group| !group.is_empty() && needs_asking(group)).await?;
        Ok(known.cloned().chain(asked).collect())
    }

    async fn kinds_of_groups(&self, is_wanted: impl Fn(&str) -> bool) -> ApiResult<Vec<Kind>> {
        let groups = when_admitted(|| in_time(self.client.list_api_groups())).await?.groups;
        let wanted = groups.iter().filter(|group| is_wanted(&group.name));
        let preferred = wanted.filter_map(|group| Some(&*group.preferred_version.as_ref()?.group_version));
        let versions: Vec<&str> = is_wanted("").then_some("v1").into_iter().chain(preferred).collect();
        let mut all = Vec::new();
        for found in join_all(versions.into_iter().map(|version| self.kinds_in(version))).await {
            match found {
                // An aggregated API whose server is down must not hide the others.
                Err(error) if error.is(503) => {}
                found => all.extend(found?),
            }
        }
        Ok(all)
    }

    async fn kinds_in(&self, api_version: &str) -> ApiResult<Vec<Kind>> {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let ask = || async {
            match group {
                "" => in_time(self.client.list_core_api_resources(version)).await,
                _ => in_time(self.client.list_api_group_resources(api_version)).await,
            }
        };
        let resources = if_found(when_admitted(ask).await)?.unwrap_or_default().resources;
        let is_watchable = |it: &APIResource| !it.name.contains('/') && it.verbs.iter().any(|verb| verb == "watch");
        let describe = |resource: APIResource| Kind {
            group: group.to_owned(),
            version: version.to_owned(),
            name: resource.kind,
            plural: resource.name,
            short_names: resource.short_names.unwrap_or_default(),
            is_namespaced: resource.namespaced,
        };
        Ok(resources.into_iter().filter(is_watchable).map(describe).collect())
    }
}
