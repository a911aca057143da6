//! Quantities that the API server accepts, and that nobody can have meant.

use super::{Cause, Evidence, Explanation};
use crate::object::{KubeObject, Node, Pod};
use crate::pod::{self, Container, Side};
use crate::quantity::Quantity;

/// No container starts in less memory than this.
const LEAST_MEMORY: u64 = 1 << 20;
/// From here up, a number of cores looks like a number of millicores.
const MANY_CORES: u64 = 100;

/// For a pod, or for the template of a workload whose pods are refused.
pub fn slips(evidence: &Evidence, object: &dyn KubeObject) -> Vec<Explanation> {
    let containers = pod::containers(object);
    let each =
        |container| ["memory", "cpu"].into_iter().filter_map(move |name| slip(evidence, object, container, name));
    containers.iter().flat_map(each).collect()
}

fn slip(evidence: &Evidence, object: &dyn KubeObject, container: &Container, name: &str) -> Option<Explanation> {
    let is_absurd = |amount: Quantity| {
        if name == "memory" {
            return amount > Quantity::ZERO && amount < Quantity::from_units(LEAST_MEMORY);
        }
        amount >= Quantity::from_units(MANY_CORES)
            && evidence.all::<Node>().all(|node| amount > pod::allocatable(node, "cpu"))
    };
    let fact = |side: Side| {
        let written = container.declared(side, name)?;
        let amount = written.parse().ok().filter(|amount| is_absurd(*amount))?;
        let unit = if name == "cpu" { "whole CPUs" } else { "bytes" };
        Some(format!("{side}.{name} is {written}, which is {} {unit}.", amount.as_number()))
    };
    let facts: Vec<String> = [Side::Requests, Side::Limits].into_iter().filter_map(fact).collect();
    let (what, meaning) = if name == "cpu" {
        ("more CPUs than any node has", "A bare number counts whole CPUs. Half of one is 500m, or 0.5.")
    } else {
        (
            "less than 1Mi of memory",
            "A bare number counts bytes, and m means thousandths. Mebibytes are Mi, as in 128Mi.",
        )
    };
    let summary = format!("A unit slip: container {} is given {what}", container.name());
    let found = Explanation::new(object, Cause::UnitSlip, summary)
        .problem_if(!object.as_kind::<Pod>().is_some_and(pod::is_ready));
    (!facts.is_empty()).then(|| found.facts(facts).means(meaning).see_description())
}
