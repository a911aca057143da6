//! A path's steps in plain words: "image of the container named app".

use jsonpath_rust::parser::model::{
    Comparable, Comparison, Filter, FilterAtom, Literal, Segment, Selector, SingularQuery, SingularQuerySegment,
};

use crate::text::joined;

/// Keys that only lead to a list, and tell nothing about which list it is.
const WRAPPERS: [&str; 5] = ["spec", "status", "metadata", "template", "jobTemplate"];

const LONGEST_WITH_A_FILTER: usize = 60;

fn unquoted(name: &str) -> &str {
    name.trim_matches(['\'', '"'])
}

pub fn key_of(segment: &Segment) -> Option<&str> {
    match segment {
        Segment::Selector(Selector::Name(name)) => Some(unquoted(name)),
        Segment::Descendant(inner) => key_of(inner),
        _ => None,
    }
}

/// The keys that a step names, such as `['command','args']`. It is empty for any other step.
fn keys_of(segment: &Segment) -> Vec<&str> {
    let Segment::Selectors(selectors) = segment else { return Vec::from_iter(key_of(segment)) };
    let keys = selectors.iter().map(|it| if let Selector::Name(name) = it { Some(unquoted(name)) } else { None });
    keys.collect::<Option<_>>().unwrap_or_default()
}

pub fn is_filter(segment: &Segment) -> bool {
    matches!(segment, Segment::Selector(Selector::Filter(_)))
}

/// Keys in a row, as `kubectl explain` writes them.
fn field(steps: &[Vec<&str>]) -> String {
    let keys: Vec<String> = steps.iter().map(|keys| keys.join(" or ")).collect();
    let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
    let is_odd = |key: &str| key.contains(['.', '/']);
    match keys.as_slice() {
        ["stringData", key] => format!("the key {key}"),
        ["metadata", "labels", key] if is_odd(key) => format!("the label {key}"),
        ["metadata", "annotations", key] if is_odd(key) => format!("the annotation {key}"),
        [parents @ .., key] if is_odd(key) && !parents.is_empty() => format!("{key} in {}", parents.join(".")),
        _ => keys.join("."),
    }
}

fn item_of(list: &str) -> String {
    match list {
        "tls" | "ingress" | "egress" | "status" => format!("{list} entry"),
        _ if list.ends_with("ies") => format!("{}y", list.trim_end_matches("ies")),
        _ if ["sses", "uses", "ases"].iter().any(|end| list.ends_with(end)) => {
            list.strip_suffix("es").unwrap_or(list).to_owned()
        }
        _ => list.strip_suffix('s').map_or_else(|| format!("{list} entry"), str::to_owned),
    }
}

/// `None` for anything but a field of the item that equals a value.
fn equality(comparison: &Comparison) -> Option<String> {
    let Comparison::Eq(Comparable::SingularQuery(SingularQuery::Current(steps)), Comparable::Literal(value)) =
        comparison
    else {
        return None;
    };
    let value = if let Literal::String(text) = value { text.clone() } else { value.to_string() };
    let keys = steps.iter().map(|step| match step {
        SingularQuerySegment::Name(name) => Some(unquoted(name)),
        SingularQuerySegment::Index(_) => None,
    });
    Some(match keys.collect::<Option<Vec<_>>>()?.as_slice() {
        [] => value,
        ["name"] => format!("named {value}"),
        keys => format!("with {} {value}", keys.join(".")),
    })
}

fn condition(filter: &Filter) -> Option<String> {
    match filter {
        Filter::And(parts) => {
            let conditions = parts.iter().map(condition).collect::<Option<Vec<_>>>()?;
            Some(conditions.join(" and "))
        }
        Filter::Atom(FilterAtom::Filter { expr, not: false }) => condition(expr),
        Filter::Atom(FilterAtom::Comparison(comparison)) => equality(comparison),
        _ => None,
    }
}

/// `None` when words cannot say which items the step takes.
fn choice(segment: &Segment, item: &str) -> Option<String> {
    let Segment::Selector(selector) = segment else { return None };
    match selector {
        Selector::Wildcard => Some(format!("each {item}")),
        Selector::Index(0) => Some(format!("the first {item}")),
        Selector::Index(1) => Some(format!("the second {item}")),
        Selector::Index(-1) => Some(format!("the last {item}")),
        Selector::Index(index @ 2..) => Some(format!("{item} number {}", index.saturating_add(1))),
        Selector::Filter(filter) => Some(format!("the {item} {}", condition(filter)?)),
        _ => None,
    }
}

/// Whether `describe` says all that the steps do, in few enough words to follow.
pub fn can_describe(segments: &[Segment]) -> bool {
    segments.iter().all(|segment| key_of(segment).is_some() || choice(segment, "").is_some())
        && (!segments.iter().any(is_filter) || describe(segments).len() <= LONGEST_WITH_A_FILTER)
}

pub fn describe(segments: &[Segment]) -> String {
    let mut keys = Vec::new();
    let mut outermost_first = Vec::new();
    for segment in segments {
        let named = keys_of(segment);
        if !named.is_empty() {
            keys.push(named);
            continue;
        }
        let item = keys.pop().map_or_else(|| "item".to_owned(), |lists| joined(lists.into_iter().map(item_of), " or "));
        keys.retain(|keys| !WRAPPERS.contains(&keys[0]));
        outermost_first.push(field(&std::mem::take(&mut keys)));
        outermost_first.push(choice(segment, &item).unwrap_or_else(|| format!("the {item} in question")));
    }
    outermost_first.push(field(&keys));
    joined(outermost_first.iter().rev().filter(|part| !part.is_empty()), " of ")
}
