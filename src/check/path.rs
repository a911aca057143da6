//! Paths into objects.

use jsonpath_rust::parser::model::JpQuery;
use serde_json::Value;

use super::encoded::string_data;
use super::path_words::{self, is_filter, key_of};
use super::scalar::written_as_scalar;

/// No real path needs this many, and the JSONPath parser takes exponential time over nested brackets.
const MOST_BRACKETS: usize = 8;

#[derive(Debug, Clone, PartialEq)]
pub struct FieldPath {
    written: String,
    query: JpQuery,
}
written_as_scalar!(
    FieldPath,
    "A JSONPath, with or without its leading `$.`: `spec.replicas`, `spec.containers[?@.name=='app'].image`, `metadata.labels['a/b']`. In a Secret, `stringData.KEY` is the text that `data.KEY` holds in base64."
);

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

    pub fn find(&self, object: &Value) -> Vec<Value> {
        if object["kind"] == "Secret" && self.keys().first() == Some(&Some("stringData")) {
            return values_at(&self.query, &string_data(object));
        }
        values_at(&self.query, object)
    }

    pub fn describe(&self) -> String {
        path_words::describe(&self.query.segments)
    }

    /// Whether `describe` is complete, and easy to follow.
    pub fn is_worded(&self) -> bool {
        path_words::can_describe(&self.query.segments)
    }

    /// Describes a path that finds nothing in `object`, by naming the first item that is not there.
    pub fn describe_absence(&self, object: &Value) -> String {
        let segments = &self.query.segments;
        let mut filtered = (0..segments.len()).filter(|at| is_filter(&segments[*at])).map(|at| &segments[..=at]);
        match filtered.find(|steps| values_at(&JpQuery::new(steps.to_vec()), object).is_empty()) {
            Some(steps) => format!("{} is not there", path_words::describe(steps)),
            None => format!("{} is not set", self.describe()),
        }
    }
}

fn values_at(query: &JpQuery, object: &Value) -> Vec<Value> {
    let found = jsonpath_rust::query::js_path_process(query, object).unwrap_or_default();
    found.into_iter().map(|found| found.val()).filter(|value| !value.is_null()).cloned().collect()
}

// As the key of a mapping, a path is its text.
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
