//! The solution with one value a little off: a number past its bound, or another port, name or protocol.

use regex::regex;
use serde_json::Value;

use super::edit::{Edit, set};
use super::forged::documents_of;
use super::mutant::Mutant;
use super::parts::Part;
use super::solved::Solved;
use crate::check::plain;

const KIND: &str = "bent";
/// Each word of a pair is the likeliest slip for the other.
const SLIPS: [(&str, &str); 13] = [
    ("TCP", "UDP"),
    ("Exact", "Prefix"),
    ("Exact", "PathPrefix"),
    ("NodePort", "ClusterIP"),
    ("LoadBalancer", "NodePort"),
    ("Retain", "Delete"),
    ("ReadWriteOnce", "ReadWriteMany"),
    ("NoSchedule", "PreferNoSchedule"),
    ("Forbid", "Allow"),
    ("Never", "OnFailure"),
    ("In", "NotIn"),
    ("WaitForFirstConsumer", "Immediate"),
    ("DoNotSchedule", "ScheduleAnyway"),
];
/// Ten times as many of these would swamp the node, or would be no port.
const COUNTS_AND_PORTS: [&str; 8] =
    ["containerPort", "maxReplicas", "minReplicas", "nodePort", "number", "port", "replicas", "targetPort"];

/// The digits and the unit of an amount such as `256Mi`.
fn amount(text: &str) -> Option<(u64, &str)> {
    let found = regex!(r"^(\d{1,12})(m|k|M|G|Ki|Mi|Gi|%)?$").captures(text)?;
    Some((found[1].parse().ok()?, found.get(2).map_or("", |unit| unit.as_str())))
}

fn other_amounts(solved: &Solved, leaf: &Part, number: u64, unit: &str) -> Vec<(&'static str, u64)> {
    if COUNTS_AND_PORTS.contains(&leaf.key()) || solved.states(&plain(leaf.value)) {
        return vec![("is one more", number + 1)];
    }
    // A bare number in the text may be anything, but one with the same unit is likely a bound.
    let stated =
        || solved.words().filter_map(amount).filter(|(_, its)| *its == unit && !unit.is_empty()).map(|it| it.0);
    let above = stated().filter(|bound| *bound > number).min().map(|bound| ("is just over a stated amount", bound + 1));
    let below = stated().filter(|bound| (2..number).contains(bound)).max();
    let below = below.map(|bound| ("is just under a stated amount", bound - 1));
    [("has a digit added", number * 10)].into_iter().chain(above).chain(below).collect()
}

fn other_values(solved: &Solved, leaf: &Part, is_secret: bool) -> Vec<(String, Value)> {
    let text = plain(leaf.value);
    if let Some((number, unit)) = amount(&text).filter(|_| !is_secret) {
        let spell = |number: u64| if leaf.value.is_number() { number.into() } else { format!("{number}{unit}").into() };
        return other_amounts(solved, leaf, number, unit)
            .into_iter()
            .map(|(how, it)| (how.to_owned(), spell(it)))
            .collect();
    }
    let slips = SLIPS.iter().flat_map(|(a, b)| [(a, b), (b, a)]).filter(|(word, _)| **word == text);
    let slips: Vec<_> = slips.map(|(_, other)| (format!("is {other}"), Value::from(*other))).collect();
    match leaf.value {
        _ if !slips.is_empty() => slips,
        Value::Bool(truth) => vec![(format!("is {}", !truth), (!truth).into())],
        // This is `other` in base64.
        Value::String(_) if is_secret => vec![("is another value".to_owned(), "b3RoZXI=".into())],
        // An image that does not exist fails whatever the checks are, and a script with a letter added is the same.
        Value::String(_) if leaf.key() != "image" && !text.contains(char::is_whitespace) => {
            vec![("has a letter added".to_owned(), format!("{text}x").into())]
        }
        _ => Vec::new(),
    }
}

pub(super) fn of(solved: &Solved) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for touched in solved.touched() {
        let carries_traffic = ["NetworkPolicy", "Service"].contains(&touched.object.kind());
        let is_a_port = |leaf: &Part| carries_traffic && ["port", "targetPort", "protocol"].contains(&leaf.key());
        let is_bent = |leaf: &&Part| solved.asks_for(&touched, leaf) || leaf.is_changed() && is_a_port(leaf);
        for leaf in touched.parts.iter().filter(is_bent) {
            let is_secret = touched.object.kind() == "Secret" && leaf.parent_key() == "data";
            for (how, value) in other_values(solved, leaf, is_secret) {
                let edit = Edit::patch(touched.object, set(&leaf.path, value));
                mutants.push(Mutant::wrong(KIND, format!("{} {how}", leaf.name()), edit));
            }
        }
    }
    for (path, text) in solved.handed_in().filter(|(_, text)| documents_of(text).is_none()) {
        let after = Some(format!("{}0\n", text.trim_end()));
        let edit = Edit::Write { path: path.to_owned(), before: text.to_owned(), after };
        mutants.push(Mutant::wrong(KIND, "has a digit added", edit));
    }
    mutants
}
