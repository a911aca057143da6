//! `onlyMay`: least privilege.

use schemars::JsonSchema;
use serde::Deserialize;

use super::grants::{self, Grant};
use super::identity::Identity;
use super::right::{Right, Target, names_or_all};
use super::split_resource;
use crate::check::kinds::{Test, from_objects};
use crate::check::{Finding, Judged, Scene, Subject};
use crate::text::{joined, shorten};

/// An upper bound on someone's rights, judged from every Role, ClusterRole and binding in the cluster. What Kubernetes'
/// own bindings give to everyone who is signed in, or to every ServiceAccount, does not count. Nor does a right
/// that does not exist: `pods.apps`, a verb such as `read`, or nodes within a namespace. Having no rights passes, so use it beside `can`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct OnlyMay {
    /// Whose rights.
    #[serde(rename = "as")]
    who: Identity,
    /// All that they may have.
    rules: Vec<Permission>,
}

/// Each of these verbs on each of these resources. A wildcard in a role is within only a wildcard here.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct Permission {
    /// Such as `get` or `delete`.
    verbs: Vec<String>,
    /// Plurals, each with its API group and subresource if it has them: `pods`, `deployments.apps/scale`, `*.*`.
    resources: Vec<String>,
    /// Only the objects with these names.
    #[serde(default)]
    names: Vec<String>,
    /// In any namespace and cluster-wide. By default, only in the lab's namespace.
    #[serde(default)]
    everywhere: bool,
}

impl Permission {
    fn rights<'a>(&'a self, lab_namespace: &'a str) -> Vec<Right<'a>> {
        let namespace = (!self.everywhere).then_some(lab_namespace);
        let mut rights = Vec::new();
        for (plural, group, subresource) in self.resources.iter().map(|resource| split_resource(resource)) {
            for name in names_or_all(self.names.iter().map(String::as_str)) {
                let target = Target::Resource { group, plural, subresource, name };
                rights.extend(self.verbs.iter().map(|verb| Right { verb, target, namespace }));
            }
        }
        rights
    }

    fn describe(&self) -> String {
        let names = if self.names.is_empty() { String::new() } else { format!(" named {}", self.names.join(" or ")) };
        let place = if self.everywhere { " everywhere" } else { "" };
        format!("{} {}{names}{place}", self.verbs.join(", "), self.resources.join(", "))
    }
}

impl OnlyMay {
    fn excess(&self, grant: &Grant, permitted: &[Right]) -> Option<Finding> {
        let is_excess =
            |right: &&Right| !right.is_on_nothing(permitted) && !permitted.iter().any(|bound| bound.covers(right));
        let excess: Vec<&Right> = grant.rights.iter().filter(is_excess).collect();
        let place = excess.first()?.namespace.map_or("everywhere".to_owned(), |namespace| format!("in {namespace}"));
        let role = grant.role.reference();
        let rights = shorten(&joined(&excess, ", "), 100);
        Some(from_objects(false, &format!("{role} also lets {} {rights} {place}", self.who)).about(grant.binding))
    }
}

impl Test for OnlyMay {
    fn expected(&self, _: &str) -> String {
        match self.rules.as_slice() {
            [] => format!("{} has no rights of its own", self.who),
            rules => format!("{} may only {}", self.who, joined(rules.iter().map(Permission::describe), "; ")),
        }
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, _: &Subject<'a>) -> Judged {
        let (common, own): (Vec<Grant>, Vec<Grant>) =
            grants::reaching(scene, &self.who)?.into_iter().partition(|grant| grant.is_common);
        let mut permitted: Vec<Right> = self.rules.iter().flat_map(|rule| rule.rights(scene.namespace())).collect();
        permitted.extend(common.into_iter().flat_map(|grant| grant.rights));
        let excesses: Vec<Finding> = own.iter().filter_map(|grant| self.excess(grant, &permitted)).collect();
        if !excesses.is_empty() {
            return Ok(Finding::all(excesses));
        }
        let observed = match joined(own.iter().map(|grant| grant.binding.reference()), ", ").as_str() {
            "" => format!("no binding gives {} rights of its own", self.who),
            bindings => format!("{} gets nothing more from {bindings}", self.who),
        };
        Ok(Finding { object: Some(self.who.to_string()), ..from_objects(true, &observed) })
    }

    fn validate(&self) -> Result<(), String> {
        let is_complete = self.rules.iter().all(|rule| !rule.verbs.is_empty() && !rule.resources.is_empty());
        if is_complete { Ok(()) } else { Err("each of the `rules` needs `verbs` and `resources`".to_owned()) }
    }
}
