//! The addresses and ports that a cluster allots to Services. Each setup gets others, and a learner may have copied them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::object::{Fields, Object};

/// Each as text, by its Service and its use there.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Addresses(BTreeMap<String, String>);

fn replace(value: &mut Value, moves: &BTreeMap<&str, &str>) {
    match value {
        Value::Number(number) => {
            let moved = moves.get(number.to_string().as_str()).and_then(|new| new.parse().ok());
            moved.into_iter().for_each(|new| *number = new);
        }
        Value::String(text) => {
            let word = regex::regex!(r"\b\d+(\.\d+)*\b");
            let moved = |found: &regex::Captures| (*moves.get(&found[0]).unwrap_or(&&found[0])).to_owned();
            *text = word.replace_all(text, moved).into_owned();
        }
        Value::Array(items) => items.iter_mut().for_each(|item| replace(item, moves)),
        // A name must stay what it was.
        Value::Object(fields) => {
            fields.iter_mut().filter(|(key, _)| *key != "name").for_each(|(_, field)| replace(field, moves));
        }
        _ => {}
    }
}

impl Addresses {
    pub(super) fn note(&mut self, object: &Object) {
        if object.kind() != "Service" {
            return;
        }
        let spec = &object["spec"];
        let service = format!("{}/{}", object.namespace(), object.name());
        let ports = spec["ports"].items().iter().filter_map(|port| {
            Some((format!("{service}:{}/{}", port["port"], port["protocol"].text()), port.get("nodePort")?.to_string()))
        });
        self.0.extend(ports);
        self.0.insert(service, spec["clusterIP"].text().to_owned());
    }

    /// What rewrites an object that was written for these addresses, so that it suits those of `now`.
    pub(super) fn mover_to<'a>(&'a self, now: &'a Self) -> impl Fn(&mut Object) {
        let pairs = self.0.iter().filter_map(|(key, old)| Some((old.as_str(), now.0.get(key)?.as_str())));
        let moves: BTreeMap<&str, &str> = pairs.filter(|(old, new)| old != new).collect();
        move |object| replace(&mut object.0, &moves)
    }
}
