//! Reads YAML within limits, in the two dialects that podlab meets.

use serde::Serialize;
use serde_json::Value;

use super::fields::Fields;
use super::untyped::Object;

pub const LARGEST_FILE: usize = 2 << 20;
pub const DEEPEST: usize = 48;
pub const MOST_NODES: usize = 100_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// YAML 1.2, where the answer `no` is a word.
    Lab,
    /// YAML 1.1 as kubectl reads it, where `no` is false and `0644` is octal.
    Kubectl,
}

/// Why a text is not YAML. Its line and column count from 1.
#[derive(Debug, Serialize)]
pub struct Mistake {
    pub line: u64,
    pub column: u64,
    pub cause: String,
}

pub fn parse(text: &str, dialect: Dialect) -> Result<Vec<Value>, Mistake> {
    let options = serde_saphyr::options! {
        strict_booleans: dialect == Dialect::Lab,
        legacy_octal_numbers: dialect == Dialect::Kubectl,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: DEEPEST,
            max_nodes: MOST_NODES,
            max_total_scalar_bytes: 2 * LARGEST_FILE,
            enforce_alias_anchor_ratio: false,
        },
    };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| {
        let (line, column) = error.location().map_or((1, 1), |place| (place.line(), place.column()));
        let message = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        Mistake { line, column, cause: cause.to_owned() }
    })
}

/// The items of a `List`, or else the document itself.
pub fn unlist(document: Object) -> Vec<Object> {
    if document.kind() == "List" {
        document["items"].items().iter().cloned().map(Object).collect()
    } else {
        vec![document]
    }
}

/// The objects of a manifest in YAML or JSON, or why kubectl would not take it.
pub fn manifest(text: &str) -> Result<Vec<Object>, String> {
    let text = text.trim_start_matches('\u{feff}');
    // kubectl also takes JSON objects that follow each other, which is no YAML.
    let as_json = serde_json::Deserializer::from_str(text).into_iter().collect::<Result<Vec<Value>, _>>();
    let documents = as_json.or_else(|_| parse(text, Dialect::Kubectl));
    let documents = documents.map_err(|Mistake { line, cause, .. }| format!("line {line} is not YAML: {cause}"))?;
    let objects: Vec<Object> = documents.into_iter().filter(|it| !it.is_null()).map(Object).flat_map(unlist).collect();
    let is_whole = |object: &Object| {
        let is_named = !object.name().is_empty() || object["metadata"]["generateName"].is_string();
        object["apiVersion"].is_string() && !object.kind().is_empty() && is_named
    };
    match objects.iter().position(|object| !is_whole(object)) {
        Some(at) => Err(format!("its document {} lacks an apiVersion, a kind or a name", at + 1)),
        None if objects.is_empty() => Err("it holds no object".to_owned()),
        None => Ok(objects),
    }
}
