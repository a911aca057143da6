//! Reads YAML within limits, in the two dialects that podlab meets.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::source::{Place, SourceFile};
use crate::error::Result;

pub const LARGEST_FILE: usize = 2 << 20;
const DEEPEST: usize = 48;
const MOST_NODES: usize = 100_000;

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
    line: u64,
    column: u64,
    cause: String,
}

/// The first mistake that kubectl would meet in this text.
pub fn mistake_in_manifest(text: &str) -> Option<Mistake> {
    parse(&SourceFile::new("", text).text, Dialect::Kubectl).err()
}

fn parse(text: &str, dialect: Dialect) -> Result<Vec<Value>, Mistake> {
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

/// The documents that are not empty.
pub fn documents(file: &SourceFile, dialect: Dialect) -> Result<Vec<Value>> {
    let documents = parse(&file.text, dialect).map_err(|Mistake { line, column, cause }| {
        let error = file.error_on_line(line, column, &cause);
        if let Some(index) = file.text.lines().position(|text| text.contains(":\u{a0}") || text.starts_with('\u{a0}')) {
            return error.hint(format!("line {} has a no-break space, where YAML needs a plain one", index + 1));
        }
        match file.text.lines().nth((line as usize).saturating_sub(1)) {
            _ if cause.contains("limit") || cause.contains("too large") => {
                error.hint(format!("with aliases expanded, a file may have {MOST_NODES} nodes, nested {DEEPEST} deep"))
            }
            Some(text) if text.starts_with("```") => error.hint("remove the Markdown fence around the YAML"),
            Some(text) if dialect == Dialect::Lab && text.contains("{{") => {
                error.hint("quote a value that starts with `{{`")
            }
            _ => error,
        }
    })?;
    Ok(documents.into_iter().filter(|document| !document.is_null()).collect())
}

/// Gives a node of `file` its type.
pub fn typed<T: DeserializeOwned>(file: &SourceFile, place: &Place, node: &Value) -> Result<T> {
    serde_path_to_error::deserialize(node).map_err(|error| {
        let place = place.within(error.path());
        let message = error.inner().to_string();
        // serde writes: unknown field `x`, expected one of `a`, `b`
        let mut quoted = message.split('`').skip(1).step_by(2);
        match (message.split(' ').take(2).collect::<Vec<_>>().as_slice(), quoted.next()) {
            (["unknown", what @ ("field" | "variant")], Some(typed)) => file
                .error_at(&place, format!("unknown {} `{typed}`", if *what == "field" { "key" } else { "value" }))
                .suggest(typed, quoted)
                .hint("`podlab schema` and the book's lab reference list what is allowed"),
            (["missing", "field"], Some(key)) => file.error_at(&place, format!("the key `{key}` is missing")),
            _ if message.starts_with("invalid type: null") => file.error_at(&place, "this key has no value"),
            _ if message.starts_with("invalid type: map, expected a string") => file
                .error_at(&place, "expected text, found a mapping")
                .hint("quote text that has `: ` or starts with `{`"),
            _ => file.error_at(&place, crate::text::shorten(&message, 300)),
        }
    })
}
