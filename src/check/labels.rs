//! A label selector as the API writes it, with `matchLabels` and `matchExpressions`.

use super::finding::Judged;
use super::world::Scene;
use crate::object::{KubeObject, LabelSelector, Labels, Namespace, OrEmpty};

/// Whether a label's `value` meets one requirement of a selector. `None` for an operator that is not known here.
pub fn label_meets(value: Option<&str>, operator: &str, values: &[String]) -> Option<bool> {
    let is_listed = values.iter().any(|listed| Some(listed.as_str()) == value);
    match operator {
        "In" => Some(is_listed),
        "NotIn" => Some(!is_listed),
        "Exists" => Some(value.is_some()),
        "DoesNotExist" => Some(value.is_none()),
        _ => None,
    }
}

/// Whether a map of `labels` meets every requirement. An empty selector selects everything.
pub fn selects(selector: &Option<LabelSelector>, labels: &Labels) -> bool {
    let LabelSelector { match_labels, match_expressions } = selector.or_empty();
    let are_met = match_expressions.or_empty().iter().all(|rule| {
        label_meets(labels.get(&rule.key).map(String::as_str), &rule.operator, rule.values.or_empty()) == Some(true)
    });
    are_met && match_labels.or_empty().iter().all(|(key, value)| labels.get(key) == Some(value))
}

/// `None` when there is no such namespace.
pub fn of_namespace<'a>(scene: &Scene<'a>, name: &str) -> Judged<Option<&'a Labels>> {
    let namespace = scene.all::<Namespace>(None)?.into_iter().find(|namespace| namespace.name() == name);
    Ok(namespace.map(|namespace| namespace.metadata.labels.or_empty()))
}
