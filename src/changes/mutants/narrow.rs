//! The solution with one more condition on a route or a selector.

use serde_json::{Value, json};

use super::edit::{Edit, add, put};
use super::mutant::Mutant;
use super::parts::Part;
use super::solved::Solved;
use crate::object::Object;

fn of_part(object: &Object, part: &Part) -> Vec<(String, Value)> {
    let path = &part.path;
    let unless_set = |key: &str, what: &str, value: Value| {
        part.value.get(key).is_none().then(|| (what.to_owned(), add(&format!("{path}/{key}"), value)))
    };
    let one_more_label =
        |map: &str| (format!("{} needs one more label", part.name()), put(object, map, "mutant", "yes"));
    match (object.kind(), part.key()) {
        ("HTTPRoute", "matches") if part.value.is_object() => {
            let method = unless_set("method", "a match takes only GET", "GET".into());
            let query = unless_set("queryParams", "a match needs a query", json!([{"name": "mutant", "value": "yes"}]));
            method.into_iter().chain(query).collect()
        }
        ("NetworkPolicy", "podSelector" | "namespaceSelector") | ("PodDisruptionBudget", "selector") => {
            let exclusion = json!([{"key": "mutant", "operator": "DoesNotExist"}]);
            let excluding = unless_set("matchExpressions", &format!("{} excludes a label", part.name()), exclusion);
            // One namespace that is selected by its name has no such label.
            let is_one_namespace = part.value["matchLabels"].get("kubernetes.io/metadata.name").is_some();
            let excluding = excluding.filter(|_| object.kind() == "NetworkPolicy" && !is_one_namespace);
            [one_more_label(&format!("{path}/matchLabels"))].into_iter().chain(excluding).collect()
        }
        ("Service", "selector") => vec![one_more_label(path)],
        _ => Vec::new(),
    }
}

pub(super) fn of(solved: &Solved) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for touched in solved.touched() {
        for (what, operation) in touched.parts.iter().flat_map(|part| of_part(touched.object, part)) {
            mutants.push(Mutant::wrong("narrow", what, Edit::patch(touched.object, operation)));
        }
    }
    mutants
}
