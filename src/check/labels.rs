//! A label selector as the API writes it, with `matchLabels` and `matchExpressions`.

use serde_json::Value;

use super::finding::Judged;
use super::world::Scene;
use crate::object::Fields;

/// Whether a map of `labels` meets every requirement. An empty selector selects everything.
pub fn selects(selector: &Value, labels: &Value) -> bool {
    let meets = |expression: &Value| {
        let (value, listed) = (&labels[expression["key"].text()], expression["values"].items());
        match expression["operator"].text() {
            "In" => listed.contains(value),
            "NotIn" => !listed.contains(value),
            "Exists" => !value.is_null(),
            "DoesNotExist" => value.is_null(),
            _ => false,
        }
    };
    selector["matchLabels"].as_object().into_iter().flatten().all(|(key, value)| labels[key] == *value)
        && selector["matchExpressions"].items().iter().all(meets)
}

/// `None` when there is no such namespace.
pub fn of_namespace<'a>(scene: &Scene<'a>, name: &str) -> Judged<Option<&'a Value>> {
    let namespace = scene.list("namespace", None)?.find(|namespace| namespace.name() == name);
    Ok(namespace.map(|namespace| &namespace["metadata"]["labels"]))
}
