//! The scheduler's commonest tests of one pod against one node: room, taints and labels.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::object::{Fields, Object};
use crate::pod;
use crate::quantity::Quantity;
use crate::text::joined;

/// A resource of which a node has less left than a pod asks for.
pub struct Shortfall<'a> {
    pub resource: &'a str,
    pub allocatable: Quantity,
    pub requested: Quantity,
    pub asked: Quantity,
}

pub fn request(pod: &Object, resource: &str) -> Quantity {
    if resource == "pods" { Quantity::from_units(1) } else { pod::effective(pod, "requests", resource) }
}

pub fn shortfalls<'a>(pod: &'a Object, node: &Object, tenants: &[&Object]) -> Vec<Shortfall<'a>> {
    let containers = pod::containers(pod);
    let named = containers.iter().filter_map(|container| container.spec["resources"]["requests"].as_object());
    let resources: BTreeSet<&str> =
        named.flat_map(|requests| requests.keys().map(String::as_str)).chain(["cpu", "memory", "pods"]).collect();
    let measure = |resource| Shortfall {
        resource,
        allocatable: pod::allocatable(node, resource),
        requested: tenants.iter().map(|tenant| request(tenant, resource)).sum(),
        asked: request(pod, resource),
    };
    let is_short = |it: &Shortfall| it.asked > Quantity::ZERO && it.requested + it.asked > it.allocatable;
    resources.into_iter().map(measure).filter(is_short).collect()
}

/// Each as `kubectl taint` writes it.
pub fn untolerated_taints(pod: &Object, node: &Object) -> Vec<String> {
    let repels = |taint: &&Value| {
        taint["effect"] != "PreferNoSchedule"
            && !pod["spec"]["tolerations"].items().iter().any(|toleration| tolerates(toleration, taint))
    };
    let write = |taint: &Value| {
        let value = taint["value"].as_str().map(|value| format!("={value}")).unwrap_or_default();
        format!("{}{value}:{}", taint["key"].text(), taint["effect"].text())
    };
    node["spec"]["taints"].items().iter().filter(repels).map(write).collect()
}

fn tolerates(toleration: &Value, taint: &Value) -> bool {
    let covers = |field: &str| toleration[field].text().is_empty() || toleration[field] == taint[field];
    let value_suits = toleration["operator"] == "Exists" || toleration["value"].text() == taint["value"].text();
    covers("key") && covers("effect") && value_suits
}

/// What the pod's nodeSelector and required node affinity want, and the node does not offer.
pub fn unmet_labels(pod: &Object, node: &Object) -> Vec<String> {
    let has = |key: &str| node.label(key).map_or(format!("no label {key}"), |value| format!("{key}={value}"));
    let selector = pod["spec"]["nodeSelector"].as_object().into_iter().flatten();
    let mut unmet: Vec<String> = selector
        .filter(|(key, value)| node.label(key) != value.as_str())
        .map(|(key, value)| format!("nodeSelector wants {key}={}, and the node has {}", value.text(), has(key)))
        .collect();

    let asked_for = |rule: &Value| {
        let values = joined(rule["values"].items().iter().map(Fields::text), ", ");
        let values = if values.is_empty() { values } else { format!(" ({values})") };
        format!("node affinity wants {} {}{values}", rule["key"].text(), rule["operator"].text())
    };
    let objection = |term: &Value| {
        let on_label =
            term["matchExpressions"].items().iter().find(|rule| !holds(rule, node.label(rule["key"].text())));
        let on_name = || term["matchFields"].items().iter().find(|rule| !holds(rule, Some(node.name()))).map(asked_for);
        on_label
            .map(|rule| format!("{}, and the node has {}", asked_for(rule), has(rule["key"].text())))
            .or_else(on_name)
    };
    let required = &pod["spec"]["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
    // Terms are alternatives: one that has no objection is enough.
    let objections: Option<Vec<String>> = required["nodeSelectorTerms"].items().iter().map(objection).collect();
    unmet.extend(objections.unwrap_or_default());
    unmet
}

fn holds(rule: &Value, found: Option<&str>) -> bool {
    let is_listed = found.is_some_and(|found| rule["values"].items().iter().any(|value| value == found));
    let numbers = || found?.parse::<i64>().ok().zip(rule["values"][0].text().parse::<i64>().ok());
    match rule["operator"].text() {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => found.is_some(),
        "DoesNotExist" => found.is_none(),
        "Gt" => numbers().is_some_and(|(found, bound)| found > bound),
        "Lt" => numbers().is_some_and(|(found, bound)| found < bound),
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_toleration_must_agree_in_every_field_that_it_gives() {
        let taint = json!({"key": "team", "value": "a", "effect": "NoSchedule"});
        for (toleration, expected) in [
            (json!({"operator": "Exists"}), true),
            (json!({"key": "team", "value": "a"}), true),
            (json!({"key": "team"}), false),
            (json!({"key": "team", "value": "a", "effect": "NoExecute"}), false),
            (json!({"key": "other", "operator": "Exists"}), false),
        ] {
            assert_eq!(tolerates(&toleration, &taint), expected, "{toleration}");
        }
    }

    #[test]
    fn one_satisfied_affinity_term_is_enough() {
        let term = |operator| json!({"matchExpressions": [{"key": "cores", "operator": operator, "values": ["4"]}]});
        let node = Object(json!({"metadata": {"labels": {"cores": "16"}}}));
        let unmet = |terms| {
            let affinity = json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}});
            unmet_labels(&Object(json!({"spec": {"affinity": {"nodeAffinity": affinity}}})), &node)
        };
        assert_eq!(unmet(vec![term("Lt"), term("Gt")]), [""; 0]);
        assert_eq!(unmet(vec![term("In")]), ["node affinity wants cores In (4), and the node has cores=16"]);
    }
}
