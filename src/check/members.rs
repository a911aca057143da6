//! What `includes` looks for in a list.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::Value;

use super::scalar::{Scalar, plain};
use super::value_words;
use crate::text::joined;

#[derive(Debug, Clone, Deserialize)]
pub struct Members(Value);

impl JsonSchema for Members {
    fn schema_name() -> Cow<'static, str> {
        "Members".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let value = generator.subschema_for::<Scalar>();
        let more = generator.subschema_for::<Self>();
        json_schema!({
            "description": "What a list must have: `delete`, `[get, list]` or `{name: data, readOnly: true}`.",
            "anyOf": [value, {"type": ["object", "null"], "additionalProperties": more}, {"type": "array", "items": more}],
        })
    }
}

/// A mapping or a list may have more than is wanted.
fn is_met(wanted: &Value, found: &Value) -> bool {
    match (wanted, found) {
        (Value::Object(fields), Value::Object(_)) => fields.iter().all(|(key, wanted)| is_met(wanted, &found[key])),
        (Value::Array(wanted), Value::Array(items)) => {
            wanted.iter().all(|wanted| items.iter().any(|item| is_met(wanted, item)))
        }
        (Value::Null, found) => found.is_null(),
        (Value::Object(_) | Value::Array(_), _) | (_, Value::Object(_) | Value::Array(_) | Value::Null) => false,
        _ => Scalar { written: plain(wanted) }.equals(&plain(found)),
    }
}

impl Members {
    fn wanted(&self) -> &[Value] {
        self.0.as_array().map_or(std::slice::from_ref(&self.0), Vec::as_slice)
    }

    /// Every list among the values found must have them. Single values are taken together as one list.
    pub fn are_in(&self, found: &[Value]) -> bool {
        let has_all = |items: &[Value]| self.wanted().iter().all(|wanted| items.iter().any(|it| is_met(wanted, it)));
        let lists: Vec<&Vec<Value>> = found.iter().filter_map(Value::as_array).collect();
        if lists.is_empty() { has_all(found) } else { lists.iter().all(|items| has_all(items)) }
    }

    pub fn describe(&self) -> String {
        let item = |wanted: &Value| {
            let words = value_words::describe(wanted);
            if wanted.is_object() { format!("an item with {words}") } else { words }
        };
        joined(self.wanted().iter().map(item), " and ")
    }

    pub fn validate(&self) -> Result<(), String> {
        let is_blank = |item: &Value| item.is_null() || item.as_object().is_some_and(serde_json::Map::is_empty);
        if self.wanted().is_empty() || self.wanted().iter().any(is_blank) {
            return Err("`includes` needs a value, a mapping of fields, or a list of those".to_owned());
        }
        Ok(())
    }
}
