//! The scheduler's commonest tests of one pod against one node: room, taints and labels.

use std::collections::BTreeSet;

use crate::check::label_meets;
use crate::object::{
    KubeObject, Node, NodeSelectorRequirement, NodeSelectorTerm, OrEmpty, Parts, Pod, PodSpec, Taint, Toleration,
};
use crate::pod::{self, Side};
use crate::quantity::Quantity;
use crate::text::joined;

/// A resource of which a node has less left than a pod asks for.
pub struct Shortfall<'a> {
    pub resource: &'a str,
    pub allocatable: Quantity,
    pub requested: Quantity,
    pub asked: Quantity,
}

pub fn request(pod: &Pod, resource: &str) -> Quantity {
    if resource == "pods" { Quantity::from_units(1) } else { pod::effective(pod, Side::Requests, resource) }
}

pub fn shortfalls<'a>(pod: &'a Pod, node: &Node, tenants: &[&Pod]) -> Vec<Shortfall<'a>> {
    let containers = pod::containers(pod);
    let named = containers.iter().filter_map(|container| container.spec.resources.or_empty().requests.as_ref());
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

/// The node's taints that keep the pod off, each as `kubectl taint` writes it.
pub fn untolerated_taints(spec: &PodSpec, node: &Node) -> Vec<String> {
    let repels = |taint: &&Taint| {
        taint.effect != "PreferNoSchedule" && !spec.tolerations.or_empty().iter().any(|it| tolerates(it, taint))
    };
    let write = |taint: &Taint| {
        let value = taint.value.as_ref().map(|value| format!("={value}")).unwrap_or_default();
        format!("{}{value}:{}", taint.key, taint.effect)
    };
    node.spec().taints.or_empty().iter().filter(repels).map(write).collect()
}

fn tolerates(toleration: &Toleration, taint: &Taint) -> bool {
    let covers = |given: &Option<String>, its: &str| ["", its].contains(&given.or_empty());
    let value_suits =
        toleration.operator.or_empty() == "Exists" || toleration.value.or_empty() == taint.value.or_empty();
    covers(&toleration.key, &taint.key) && covers(&toleration.effect, &taint.effect) && value_suits
}

/// What the pod's nodeSelector and required node affinity want, and the node does not offer.
pub fn unmet_labels(spec: &PodSpec, node: &Node) -> Vec<String> {
    let has = |key: &str| node.label(key).map_or(format!("no label {key}"), |value| format!("{key}={value}"));
    let selector = spec.node_selector.or_empty().iter();
    let mut unmet: Vec<String> = selector
        .filter(|(key, value)| node.label(key) != Some(value))
        .map(|(key, value)| format!("nodeSelector wants {key}={value}, and the node has {}", has(key)))
        .collect();

    let asked_for = |rule: &NodeSelectorRequirement| {
        let values = joined(rule.values.or_empty(), ", ");
        let values = if values.is_empty() { values } else { format!(" ({values})") };
        format!("node affinity wants {} {}{values}", rule.key, rule.operator)
    };
    let objection = |term: &NodeSelectorTerm| {
        let on_label = term.match_expressions.or_empty().iter().find(|rule| !holds(rule, node.label(&rule.key)));
        let on_name =
            || term.match_fields.or_empty().iter().find(|rule| !holds(rule, Some(node.name()))).map(asked_for);
        on_label.map(|rule| format!("{}, and the node has {}", asked_for(rule), has(&rule.key))).or_else(on_name)
    };
    let required = spec
        .affinity
        .or_empty()
        .node_affinity
        .or_empty()
        .required_during_scheduling_ignored_during_execution
        .or_empty();
    // Terms are alternatives: one that has no objection is enough.
    let objections: Option<Vec<String>> = required.node_selector_terms.iter().map(objection).collect();
    unmet.extend(objections.unwrap_or_default());
    unmet
}

fn holds(rule: &NodeSelectorRequirement, found: Option<&str>) -> bool {
    let numbers = || found?.parse::<i64>().ok().zip(rule.values.or_empty().first()?.parse::<i64>().ok());
    match rule.operator.as_str() {
        "Gt" => numbers().is_some_and(|(found, bound)| found > bound),
        "Lt" => numbers().is_some_and(|(found, bound)| found < bound),
        operator => label_meets(found, operator, rule.values.or_empty()).unwrap_or(true),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::object::parsed;

    #[test]
    fn a_toleration_must_agree_in_every_field_that_it_gives() {
        let taint = serde_json::from_value(json!({"key": "team", "value": "a", "effect": "NoSchedule"})).unwrap();
        for (toleration, expected) in [
            (json!({"operator": "Exists"}), true),
            (json!({"key": "team", "value": "a"}), true),
            (json!({"key": "team"}), false),
            (json!({"key": "team", "value": "a", "effect": "NoExecute"}), false),
            (json!({"key": "other", "operator": "Exists"}), false),
        ] {
            assert_eq!(
                tolerates(&serde_json::from_value(toleration.clone()).unwrap(), &taint),
                expected,
                "{toleration}"
            );
        }
    }

    #[test]
    fn one_satisfied_affinity_term_is_enough() {
        let term = |operator| json!({"matchExpressions": [{"key": "cores", "operator": operator, "values": ["4"]}]});
        let node = parsed(json!({"metadata": {"labels": {"cores": "16"}}}));
        let unmet = |terms| {
            let affinity = json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}});
            unmet_labels(&serde_json::from_value(json!({"affinity": {"nodeAffinity": affinity}})).unwrap(), &node)
        };
        assert_eq!(unmet(vec![term("Lt"), term("Gt")]), [""; 0]);
        assert_eq!(unmet(vec![term("In")]), ["node affinity wants cores In (4), and the node has cores=16"]);
    }
}
