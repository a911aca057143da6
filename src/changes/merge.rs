//! Makes a change again, to an object that may differ from the one that it was first made to.

use std::collections::BTreeSet;

use serde_json::{Map, Value};

/// The fields by which Kubernetes tells a list's items apart, in the order in which to try them.
const MERGE_KEYS: [&str; 7] = ["mountPath", "name", "containerPort", "port", "key", "ip", "type"];

/// The field that every item of each list has a value of its own for.
pub(super) fn merge_key(lists: &[&[Value]]) -> Option<&'static str> {
    let tells_apart = |key: &str, items: &[Value]| {
        let values: BTreeSet<String> = items.iter().filter_map(|item| Some(item.get(key)?.to_string())).collect();
        values.len() == items.len()
    };
    MERGE_KEYS.into_iter().find(|key| lists.iter().all(|items| tells_apart(key, items)))
}

pub(super) fn counterpart<'a>(item: &Value, key: &str, among: &'a [Value]) -> Option<&'a Value> {
    among.iter().find(|other| other[key] == item[key])
}

/// `live`, changed as `before` was to become `after`. A list's items are matched by their merge key.
pub fn merge(before: &Value, after: &Value, live: &Value) -> Value {
    match (before, after, live) {
        _ if before == after && !live.is_null() => live.clone(),
        (_, Value::Object(after), Value::Object(live)) => {
            merge_fields(before.as_object().unwrap_or(&Map::new()), after, live).into()
        }
        (Value::Array(before), Value::Array(after), Value::Array(live))
            if let Some(key) = merge_key(&[before, after, live]) =>
        {
            let among = |item, items| counterpart(item, key, items);
            let merged = after.iter().map(|item| {
                merge(among(item, before).unwrap_or(&Value::Null), item, among(item, live).unwrap_or(&Value::Null))
            });
            let others = live.iter().filter(|item| among(item, before).or(among(item, after)).is_none());
            merged.chain(others.cloned()).collect()
        }
        _ => after.clone(),
    }
}

fn merge_fields(
    before: &Map<String, Value>,
    after: &Map<String, Value>,
    live: &Map<String, Value>,
) -> Map<String, Value> {
    let mut merged = live.clone();
    merged.retain(|key, _| after.contains_key(key) || !before.contains_key(key));
    for (key, value) in after.iter().filter(|(key, value)| before.get(*key) != Some(value)) {
        let [was, is] = [before, live].map(|fields| fields.get(key).unwrap_or(&Value::Null));
        merged.insert(key.clone(), merge(was, value, is));
    }
    merged
}
