//! Whether a lab's manifests reach outside its namespace, which makes it `cluster-wide` whatever its `needs` say.

use crate::object::{Fields, Object, kinds};

/// A cluster-scoped object is outside even if it names the lab's namespace, which the API server then ignores.
pub fn is_outside(object: &Object, namespace: &str) -> bool {
    let group = object["apiVersion"].text().rsplit_once('/').map_or("", |(group, _)| group);
    let kind = kinds::built_in(&format!("{}.{group}", object.kind().to_lowercase()));
    kind.is_some_and(|kind| !kind.is_namespaced) || !["", namespace].contains(&object.namespace())
}
