//! RBAC rules taken apart into single rights, so that they can be compared.

use std::fmt;

use crate::object::kinds::BUILT_IN;
use crate::object::{OrEmpty, PolicyRule};

/// RBAC places these in the core group, though they are no kinds.
const IMPERSONATED: [&str; 2] = ["groups", "users"];

/// The verbs that the API server ever asks about for a built-in kind.
const VERBS: [&str; 13] = [
    "*",
    "bind",
    "create",
    "delete",
    "deletecollection",
    "escalate",
    "get",
    "impersonate",
    "list",
    "patch",
    "proxy",
    "update",
    "watch",
];

/// The built-in resources that share their name with one of the core group.
const NAMESAKES: [(&str, &str); 3] =
    [("events.k8s.io", "events"), ("metrics.k8s.io", "pods"), ("metrics.k8s.io", "nodes")];

/// One verb on one target. Wildcards stay as they are written.
pub struct Right<'a> {
    pub verb: &'a str,
    pub target: Target<'a>,
    /// `None` is the whole cluster.
    pub namespace: Option<&'a str>,
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Resource { group: &'a str, plural: &'a str, subresource: &'a str, name: Option<&'a str> },
    Url(&'a str),
}

fn texts(list: &Option<Vec<String>>) -> impl Iterator<Item = &str> {
    list.or_empty().iter().map(String::as_str)
}

/// A rule without names is about every object.
pub fn names_or_all<'a>(names: impl Iterator<Item = &'a str>) -> Vec<Option<&'a str>> {
    let names: Vec<_> = names.map(Some).collect();
    if names.is_empty() { vec![None] } else { names }
}

impl<'a> Right<'a> {
    /// What a role's rule gives when it is bound in `namespace`.
    pub fn all_of(rule: &'a PolicyRule, namespace: Option<&'a str>) -> Vec<Self> {
        let mut rights = Vec::new();
        for verb in &rule.verbs {
            let right = |target| Self { verb, target, namespace };
            for group in texts(&rule.api_groups) {
                for resource in texts(&rule.resources) {
                    let (plural, subresource) = resource.split_once('/').unwrap_or((resource, ""));
                    let names = names_or_all(texts(&rule.resource_names)).into_iter();
                    rights.extend(names.map(|name| right(Target::Resource { group, plural, subresource, name })));
                }
            }
            // A URL is in no namespace, so a RoleBinding cannot grant it.
            if namespace.is_none() {
                rights.extend(texts(&rule.non_resource_urls).map(|url| right(Target::Url(url))));
            }
        }
        rights
    }

    /// Whether every request that `other` allows is allowed by this too.
    pub fn covers(&self, other: &Self) -> bool {
        (self.verb == "*" || self.verb == other.verb)
            && (self.namespace.is_none() || self.namespace == other.namespace)
            && self.target.covers(&other.target)
    }

    /// A rule pairs each of its groups with each of its resources, so an honest one for pods and Deployments also names
    /// `pods.apps`. Outside the core group, the `known` rights show which group a resource really belongs to.
    pub fn is_on_nothing(&self, known: &[Self]) -> bool {
        let Target::Resource { group, plural, .. } = self.target else { return false };
        let kinds =
            || BUILT_IN.iter().filter(|kind| kind.plural == plural && [kind.group.as_str(), "*"].contains(&group));
        // Within its own namespace, a RoleBinding can grant rights to that namespace, and the right to bind a ClusterRole.
        let reaches_into_it = plural == "namespaces" || plural == "clusterroles" && ["bind", "*"].contains(&self.verb);
        let is_cluster_wide = kinds().next().is_some() && kinds().all(|kind| !kind.is_namespaced);
        if !VERBS.contains(&self.verb) && kinds().next().is_some()
            || self.namespace.is_some() && is_cluster_wide && !reaches_into_it
        {
            return true;
        }
        if group == "*" || plural == "*" || NAMESAKES.contains(&(group, plural)) {
            return false;
        }
        if group.is_empty() {
            return !IMPERSONATED.contains(&plural)
                && !BUILT_IN.iter().any(|kind| kind.group.is_empty() && kind.plural == plural);
        }
        let homes = known.iter().filter_map(|right| match right.target {
            Target::Resource { group: home, plural: known, .. } if known == plural => Some(home),
            _ => None,
        });
        let homes: Vec<&str> = homes.collect();
        !homes.is_empty() && homes.iter().all(|&home| home != group && home != "*")
    }
}

impl Target<'_> {
    fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Url(own), Self::Url(url)) => {
                own.strip_suffix('*').map_or(own == url, |start| url.starts_with(start))
            }
            (
                Self::Resource { group, plural, subresource, name },
                Self::Resource { group: its_group, plural: its_plural, subresource: its_subresource, name: its_name },
            ) => {
                // `*` takes in subresources, and `*/scale` that one of every resource. `pods/*` is no wildcard.
                let covers_resource = match (*plural, *subresource) {
                    ("*", "") => true,
                    ("*", _) => subresource == its_subresource,
                    _ => plural == its_plural && subresource == its_subresource,
                };
                covers_resource && (*group == "*" || group == its_group) && (name.is_none() || name == its_name)
            }
            _ => false,
        }
    }
}

impl fmt::Display for Right<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |mark: &str, text: &str| if text.is_empty() { String::new() } else { format!("{mark}{text}") };
        match self.target {
            Target::Url(url) => write!(f, "{} {url}", self.verb),
            Target::Resource { group, plural, subresource, name } => {
                let name = part(" named ", name.unwrap_or_default());
                write!(f, "{} {plural}{}{}{name}", self.verb, part(".", group), part("/", subresource))
            }
        }
    }
}
