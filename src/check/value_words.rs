//! A field's value in plain words.

use serde_json::Value;

use super::encoded::looks_encoded;
use super::scalar::plain;
use crate::text::joined;

pub fn describe(value: &Value) -> String {
    let inner = |value: &Value| match value {
        Value::Object(fields) if !fields.is_empty() => format!("({})", describe(value)),
        Value::Array(items) if items.len() > 1 => format!("({})", describe(value)),
        _ => describe(value),
    };
    let words = match value {
        Value::Array(items) => joined(items.iter().map(inner), ", "),
        Value::Object(fields) => joined(fields.iter().map(|(key, value)| format!("{key}: {}", inner(value))), ", "),
        Value::String(text) if looks_encoded(text) => "data in base64".to_owned(),
        _ => plain(value),
    };
    if words.is_empty() { "empty".to_owned() } else { words }
}

/// "ends with a newline", for the white space around a text, which evidence cannot show.
pub fn stray_space(text: &str) -> Option<String> {
    let name = |edge: Option<char>| match edge.filter(|edge| edge.is_whitespace())? {
        '\n' | '\r' => Some("a newline"),
        '\t' => Some("a tab"),
        _ => Some("a space"),
    };
    let edges = [("begins", name(text.chars().next())), ("ends", name(text.chars().next_back()))];
    let phrases = edges.iter().filter_map(|(verb, what)| Some(format!("{verb} with {}", (*what)?)));
    Some(joined(phrases, " and ")).filter(|words| !words.is_empty())
}
