//! Reads a lab's YAML, with errors that point into its file.

use serde::de::DeserializeOwned;
use serde_json::Value;

use super::source::{Place, SourceFile};
use crate::error::Result;
use crate::object::yaml::{DEEPEST, MOST_NODES, parse};
pub use crate::object::yaml::{Dialect, LARGEST_FILE, Mistake};

/// The first mistake that kubectl would meet in this text.
pub fn mistake_in_manifest(text: &str) -> Option<Mistake> {
    parse(&SourceFile::new("", text).text, Dialect::Kubectl).err()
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
