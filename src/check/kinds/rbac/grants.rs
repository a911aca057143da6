//! The bindings that reach someone, and the rights that each gives.

use serde_json::Value;

use super::identity::{Identity, SERVICE_ACCOUNTS, SIGNED_IN, service_account_user};
use super::right::Right;
use crate::check::{Judged, Scene};
use crate::object::{Fields, Object};

pub struct Grant<'a> {
    pub binding: &'a Object,
    pub role: &'a Object,
    pub rights: Vec<Right<'a>>,
    /// The API server made it, for everyone who is signed in or for every ServiceAccount.
    pub is_common: bool,
}

fn is_bootstrap(binding: &Object) -> bool {
    binding.kind() == "ClusterRoleBinding"
        && binding.name().starts_with("system:")
        && binding.label("kubernetes.io/bootstrapping") == Some("rbac-defaults")
}

fn is_everyone(subject: &Value) -> bool {
    subject["kind"] == "Group" && [SIGNED_IN, SERVICE_ACCOUNTS].contains(&subject["name"].text())
}

/// An aggregated ClusterRole needs no care: its controller writes the rules into it.
pub fn reaching<'a>(scene: &Scene<'a>, who: &Identity) -> Judged<Vec<Grant<'a>>> {
    let [cluster_bindings, bindings, cluster_roles, roles] =
        ["clusterrolebinding", "rolebinding", "clusterrole", "role"]
            .map(|kind| scene.list(kind, Some(Scene::EVERY_NAMESPACE)));
    let roles: Vec<&Object> = cluster_roles?.chain(roles?).collect();
    let (user, groups) = who.user_and_groups(scene.namespace());
    let grant = |binding: &'a Object| {
        let namespace = Some(binding.namespace()).filter(|namespace| !namespace.is_empty());
        let is_them = |subject: &&Value| match (subject["kind"].text(), subject["name"].text()) {
            ("User", name) => name == user,
            ("Group", name) => groups.iter().any(|group| group == name),
            (_, name) => {
                service_account_user(subject["namespace"].as_str().unwrap_or(binding.namespace()), name) == user
            }
        };
        let mut subjects = binding["subjects"].items().iter().filter(is_them).peekable();
        subjects.peek()?;
        let role = roles.iter().copied().find(|role| {
            binding["roleRef"]["kind"] == role.kind()
                && binding["roleRef"]["name"] == role.name()
                && (role.kind() == "ClusterRole" || role.namespace() == binding.namespace())
        })?;
        let rights = role["rules"].items().iter().flat_map(|rule| Right::all_of(rule, namespace)).collect();
        Some(Grant { binding, role, rights, is_common: is_bootstrap(binding) && subjects.any(is_everyone) })
    };
    Ok(cluster_bindings?.chain(bindings?).filter_map(grant).collect())
}
