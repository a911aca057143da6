//! The bindings that reach someone, and the rights that each gives.

use super::identity::{Identity, SERVICE_ACCOUNTS, SIGNED_IN, service_account_user};
use super::right::Right;
use crate::check::{Judged, Scene};
use crate::object::{ClusterRole, ClusterRoleBinding, KubeObject, OrEmpty, Role, RoleBinding, RoleRef, Subject};

pub struct Grant<'a> {
    pub binding: &'a dyn KubeObject,
    pub role: &'a dyn KubeObject,
    pub rights: Vec<Right<'a>>,
    /// The API server made it, for everyone who is signed in or for every ServiceAccount.
    pub is_common: bool,
}

fn is_bootstrap(binding: &dyn KubeObject) -> bool {
    binding.kind() == "ClusterRoleBinding"
        && binding.name().starts_with("system:")
        && binding.label("kubernetes.io/bootstrapping") == Some("rbac-defaults")
}

fn is_everyone(subject: &Subject) -> bool {
    subject.kind == "Group" && [SIGNED_IN, SERVICE_ACCOUNTS].contains(&subject.name.as_str())
}

/// An aggregated ClusterRole needs no care: its controller writes the rules into it.
pub fn reaching<'a>(scene: &Scene<'a>, who: &Identity) -> Judged<Vec<Grant<'a>>> {
    let everywhere = Some(Scene::EVERY_NAMESPACE);
    // All four are asked for before any is awaited, so that they are listed at the same time.
    let cluster_bindings = scene.all::<ClusterRoleBinding>(everywhere);
    let bindings = scene.all::<RoleBinding>(everywhere);
    let cluster_roles = scene.all::<ClusterRole>(everywhere);
    let roles = scene.all::<Role>(everywhere);
    let cluster_roles = cluster_roles?.into_iter().map(|role| (role as &dyn KubeObject, &role.rules));
    let roles: Vec<_> = cluster_roles.chain(roles?.into_iter().map(|role| (role as _, &role.rules))).collect();
    let (user, groups) = who.user_and_groups(scene.namespace());
    let grant = |binding: &'a dyn KubeObject, subjects: &[Subject], role_ref: &RoleRef| {
        let namespace = Some(binding.namespace()).filter(|namespace| !namespace.is_empty());
        let is_them = |subject: &&Subject| match (subject.kind.as_str(), subject.name.as_str()) {
            ("User", name) => name == user,
            ("Group", name) => groups.iter().any(|group| group == name),
            (_, name) => {
                service_account_user(subject.namespace.as_deref().unwrap_or(binding.namespace()), name) == user
            }
        };
        let mut subjects = subjects.iter().filter(is_them).peekable();
        subjects.peek()?;
        let &(role, rules) = roles.iter().find(|(role, _)| {
            role_ref.kind == role.kind()
                && role_ref.name == role.name()
                && (role.kind() == "ClusterRole" || role.namespace() == binding.namespace())
        })?;
        let rights = rules.or_empty().iter().flat_map(|rule| Right::all_of(rule, namespace)).collect();
        Some(Grant { binding, role, rights, is_common: is_bootstrap(binding) && subjects.any(is_everyone) })
    };
    let cluster_wide = cluster_bindings?.into_iter().filter_map(|it| grant(it, it.subjects.or_empty(), &it.role_ref));
    let namespaced = bindings?.into_iter().filter_map(|it| grant(it, it.subjects.or_empty(), &it.role_ref));
    Ok(cluster_wide.chain(namespaced).collect())
}
