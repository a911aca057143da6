//! An object taken apart into its fields, each beside what it was before the solution.

use serde_json::Value;

use super::edit::escaped;
use crate::changes::defaults::is_default;
use crate::changes::merge::{counterpart, merge_key};
use crate::object::{Fields, Object};

/// What kubectl, or the API server, writes beside what the person asked for.
const BOOKKEEPING: [&str; 6] = [
    "kubectl.kubernetes.io/last-applied-configuration",
    "kubectl.kubernetes.io/restartedAt",
    "managedFields",
    "ownerReferences",
    "serviceAccount",
    "status",
];

/// A field or a list's item, at any depth.
pub(super) struct Part<'a> {
    /// Its JSON pointer.
    pub path: String,
    /// The keys that lead to it. A list's item has those of its list.
    pub keys: Vec<&'a str>,
    pub value: &'a Value,
    /// `None` for a part that is new.
    pub before: Option<&'a Value>,
    /// The part that holds it is new too.
    pub is_within_new: bool,
    /// It is, or is inside, a new item of a list, such as a container that was added.
    pub is_in_new_item: bool,
    /// For a list's item, the length of its list.
    pub list_length: Option<usize>,
}

impl<'a> Part<'a> {
    pub fn key(&self) -> &'a str {
        self.keys.last().copied().unwrap_or_default()
    }

    pub fn parent_key(&self) -> &'a str {
        self.keys.iter().rev().nth(1).copied().unwrap_or_default()
    }

    pub fn is_leaf(&self) -> bool {
        !self.value.is_object() && !self.value.is_array()
    }

    pub fn is_changed(&self) -> bool {
        self.before != Some(self.value)
    }

    pub fn is_default(&self) -> bool {
        self.before.is_none() && is_default(self.key(), self.value)
    }

    pub fn is_inside(&self, other: &Self) -> bool {
        self.path.strip_prefix(&other.path).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Such as `limits.memory`, or `an item of ports`.
    pub fn name(&self) -> String {
        let field = self.keys[self.keys.len().saturating_sub(2)..].join(".");
        if self.list_length.is_some() { format!("an item of {field}") } else { field }
    }

    fn children(&self) -> Vec<Self> {
        let child = |segment: String, key: Option<&'a str>, value, before, list_length| Self {
            path: format!("{}/{segment}", self.path),
            keys: self.keys.iter().copied().chain(key).collect(),
            value,
            before,
            is_within_new: self.before.is_none(),
            is_in_new_item: self.is_in_new_item || key.is_none() && Option::is_none(&before),
            list_length,
        };
        let earlier = self.before.map_or(&[][..], |before| before.items());
        match self.value {
            Value::Object(fields) => {
                let own = fields.iter().filter(|(key, _)| !BOOKKEEPING.contains(&key.as_str()));
                own.map(|(key, value)| {
                    child(escaped(key), Some(key), value, self.before.and_then(|it| it.get(key)), None)
                })
                .collect()
            }
            Value::Array(items) => {
                let key = merge_key(&[earlier, items]);
                let before = |index: usize, item: &Value| {
                    let namesake = key.and_then(|key| counterpart(item, key, earlier));
                    let in_its_place = earlier.get(index).filter(|_| earlier.len() == items.len());
                    namesake.or_else(|| earlier.iter().find(|it| *it == item)).or(in_its_place)
                };
                let of_item = |(index, item): (usize, _)| {
                    child(index.to_string(), None, item, before(index, item), Some(items.len()))
                };
                items.iter().enumerate().map(of_item).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Every part of the object but its kind and its name. Each comes before the parts inside it.
pub(super) fn parts_of<'a>(before: Option<&'a Object>, after: &'a Object) -> Vec<Part<'a>> {
    let before = before.map(|object| &object.0);
    let whole = Part {
        path: String::new(),
        keys: Vec::new(),
        value: after,
        before,
        is_within_new: false,
        is_in_new_item: false,
        list_length: None,
    };
    let mut parts = Vec::new();
    let mut left = Vec::from_iter(whole.children().into_iter().rev());
    while let Some(part) = left.pop() {
        left.extend(part.children().into_iter().rev());
        parts.push(part);
    }
    parts.retain(|part| {
        !matches!(part.keys[..], ["apiVersion" | "kind" | "metadata"] | ["metadata", "name" | "namespace"])
    });
    parts
}
