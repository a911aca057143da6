//! A label selector as the API writes it, with `matchLabels` and `matchExpressions`.

use super::finding::Judged;
use super::world::Scene;
use crate::object::{KubeObject, LabelSelector, Labels, Namespace, OrEmpty};

/// Whether a map of `labels` meets every requirement. An empty selector selects everything.
pub fn selects(selector: &Option<LabelSelector>, labels: &Labels) -> bool {
    let LabelSelector { match_labels, match_expressions } = selector.or_empty();
    let are_met = match_expressions.or_empty().iter().all(|expression| {
        let value = labels.get(&expression.key);
        let is_listed = value.is_some_and(|value| expression.values.or_empty().contains(value));
        match expression.operator.as_str() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            _ => false,
        }
    });
    are_met && match_labels.or_empty().iter().all(|(key, value)| labels.get(key) == Some(value))
}

/// `None` when there is no such namespace.
pub fn of_namespace<'a>(scene: &Scene<'a>, name: &str) -> Judged<Option<&'a Labels>> {
    let namespace = scene.all::<Namespace>(None)?.into_iter().find(|namespace| namespace.name() == name);
    Ok(namespace.map(|namespace| namespace.metadata.labels.or_empty()))
}
