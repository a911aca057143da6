//! `can`: what RBAC allows.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::identity::Identity;
use super::split_resource;
use crate::check::kinds::{Test, yes};
use crate::check::{Finding, Judged, Probe, Reading, Scene, Subject};

/// The answer of `kubectl auth can-i`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Can {
    /// Who asks.
    #[serde(rename = "as")]
    who: Identity,
    /// Such as `get` or `delete`.
    verb: String,
    /// The plural, with its API group and subresource if it has them: `pods`, `deployments.apps`, `pods/log`.
    resource: String,
    /// One object's name.
    name: Option<String>,
    /// Where: the lab's namespace by default, or `""` for the whole cluster.
    namespace: Option<String>,
    /// `false` demands a refusal.
    #[serde(default = "yes")]
    allowed: bool,
}

impl Can {
    fn sentence(&self, allowed: bool) -> String {
        format!("{} {} {} {}", self.who, if allowed { "can" } else { "cannot" }, self.verb, self.resource)
    }
}

impl Test for Can {
    fn expected(&self, _: &str) -> String {
        self.sentence(self.allowed)
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, _: &Subject<'a>) -> Judged {
        let (user, groups) = self.who.user_and_groups(scene.namespace());
        let (resource, group, subresource) = split_resource(&self.resource);
        let review = json!({"user": user, "groups": groups, "resourceAttributes": {
            "namespace": self.namespace.as_deref().unwrap_or(scene.namespace()),
            "verb": self.verb, "group": group, "resource": resource, "subresource": subresource, "name": self.name,
        }});
        let allowed = matches!(scene.sample(Probe::Access(review.to_string()))?.back(), Some(Reading::Allowed(true)));
        Ok(Finding {
            object: Some(self.who.to_string()),
            ..Finding::of(allowed == self.allowed, self.sentence(allowed))
        })
    }
}
