//! `can` and `onlyMay`: what RBAC allows.

mod can;
mod grants;
mod identity;
mod only_may;
mod right;

pub use can::Can;
pub use only_may::OnlyMay;

/// The plural, the API group and the subresource of `deployments.apps/scale`. The last two may be empty.
fn split_resource(written: &str) -> (&str, &str, &str) {
    let (resource, subresource) = written.split_once('/').unwrap_or((written, ""));
    let (plural, group) = resource.split_once('.').unwrap_or((resource, ""));
    (plural, group, subresource)
}
