//! Paths into objects.

use jsonpath_rust::parser::model::{JpQuery, Segment, Selector};
use serde_json::Value;

use super::scalar::written_as_scalar;

/// Far more than a real path needs; the JSONPath parser takes exponential time over nested brackets.
const MOST_BRACKETS: usize = 8;

#[derive(Debug, Clone)]
pub struct FieldPath {
    written: String,
    query: JpQuery,
}
written_as_scalar!(
    FieldPath,
    "A JSONPath, with or without its leading `$.`: `spec.replicas`, `spec.containers[?@.name=='app'].image`, `metadata.labels['a/b']`."
);

fn key_of(segment: &Segment) -> Option<&str> {
    match segment {
        Segment::Selector(Selector::Name(name)) => Some(name.trim_matches(['\'', '"'])),
        Segment::Descendant(inner) => key_of(inner),
        _ => None,
    }
}

impl FieldPath {
    pub(super) fn parse(written: String) -> Result<Self, String> {
        if written.len() > 300 || written.matches(['[', '(']).count() > MOST_BRACKETS {
            return Err(format!("a path may have 300 characters and {MOST_BRACKETS} brackets at most"));
        }
        let bare = written.strip_prefix('$').unwrap_or(&written);
        let dot = if bare.starts_with(['.', '[']) { "" } else { "." };
        match jsonpath_rust::parser::parse_json_path(&format!("${dot}{bare}")) {
            Ok(query) => Ok(Self { written, query }),
            Err(_) => {
                Err(format!("`{written}` is not a JSONPath; write a key with `-`, `.` or `/` in it as ['the-key']"))
            }
        }
    }

    /// The key that each step takes, or `None` for a step that takes an index, a wildcard or a filter.
    pub fn keys(&self) -> Vec<Option<&str>> {
        self.query.segments.iter().map(key_of).collect()
    }

    pub fn find<'a>(&self, object: &'a Value) -> Vec<&'a Value> {
        let found = jsonpath_rust::query::js_path_process(&self.query, object).unwrap_or_default();
        found.into_iter().map(|found| found.val()).filter(|value| !value.is_null()).collect()
    }
}

// As the key of a mapping, a path is its text.
impl PartialEq for FieldPath {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl Eq for FieldPath {}

impl PartialOrd for FieldPath {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for FieldPath {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.written.cmp(&other.written)
    }
}
