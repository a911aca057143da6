//! `fields`: any field of any kind.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Test, refuse_if};
use crate::check::compare::{AS_DESCRIBED, Compare};
use crate::check::encoded::{decode, is_encoded, is_withheld};
use crate::check::path::FieldPath;
use crate::check::value_words::{self, stray_space};
use crate::check::{Finding, Judged, Scene, Subject};
use crate::object::Object;
use crate::text::{joined, printable, shorten};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct FieldValues(BTreeMap<FieldPath, Compare>);

/// The one text that a comparison asks for, decoded where the field is in base64.
fn wanted_text(kind: &str, path: &FieldPath, comparison: &Compare) -> Option<String> {
    let written = comparison.exact()?;
    if is_encoded(kind, &path.keys()) { decode(written) } else { Some(written.to_owned()) }
}

/// `None` for base64 that cannot be put as text.
fn wanted_words(kind: &str, path: &FieldPath, comparison: &Compare) -> Option<String> {
    if !is_encoded(kind, &path.keys()) || comparison.asks_only_if_set() {
        return Some(comparison.describe());
    }
    let text = wanted_text(kind, path, comparison)?;
    let space = stray_space(&text).map(|space| format!(", which {space}")).unwrap_or_default();
    Some(format!("{}{space}", printable(text.trim())))
}

/// Says how a value that may not be shown differs from the one that is wanted.
fn withheld_words(kind: &str, path: &FieldPath, comparison: &Compare, found: &[Value]) -> String {
    let (Some(wanted), [Value::String(held)]) = (wanted_text(kind, path, comparison), found) else {
        return "set".to_owned();
    };
    let held = if is_encoded(kind, &path.keys()) { decode(held) } else { Some(held.clone()) };
    match held {
        Some(held) if held.trim() == wanted.trim() => {
            let shown = printable(&shorten(&wanted, 120));
            stray_space(&held).map_or_else(|| shown.clone(), |space| format!("{shown}, but {space}"))
        }
        Some(held) if decode(held.trim()).is_some_and(|inner| inner.trim() == wanted.trim()) => {
            "encoded in base64 twice".to_owned()
        }
        _ => "another value".to_owned(),
    }
}

fn shown_words(comparison: &Compare, found: &[Value]) -> String {
    let words = shorten(&joined(found.iter().map(value_words::describe), ", "), 120);
    match found.iter().filter_map(Value::as_str).find_map(|text| comparison.fault_of_space(text)) {
        Some(space) => format!("{words}, but {space}"),
        None => words,
    }
}

fn judge_field(object: &Object, path: &FieldPath, comparison: &Compare) -> Finding {
    let found = path.find(object);
    let observed = if found.is_empty() {
        path.describe_absence(object)
    } else if is_withheld(object.kind(), &path.keys()) {
        format!("{} is {}", path.describe(), withheld_words(object.kind(), path, comparison, &found))
    } else {
        format!("{} is {}", path.describe(), shown_words(comparison, &found))
    };
    Finding::of(comparison.accepts_values(&found), observed)
}

impl FieldValues {
    pub fn searched_as_text(&self) -> impl Iterator<Item = &FieldPath> {
        self.0.iter().filter(|(_, comparison)| comparison.searches_text()).map(|(path, _)| path)
    }
}

impl Test for FieldValues {
    fn expected(&self, kind: &str) -> String {
        let field = |(path, comparison): (&FieldPath, &Compare)| {
            let name = path.describe();
            let gap = if name.contains(' ') { ": " } else { " " };
            format!("{name}{gap}{}", wanted_words(kind, path, comparison).as_deref().unwrap_or(AS_DESCRIBED))
        };
        joined(self.0.iter().map(field), ", ")
    }

    fn is_worded(&self, kind: &str) -> bool {
        self.0.iter().all(|(path, it)| path.is_worded() && it.is_worded() && wanted_words(kind, path, it).is_some())
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each(|object| {
            Ok(Finding::all(self.0.iter().map(|(path, wanted)| judge_field(object.json(), path, wanted))))
        })
    }

    fn validate(&self) -> Result<(), String> {
        refuse_if(self.0.is_empty(), "`fields` names no field")?;
        self.0.values().try_for_each(|comparison| comparison.validate_for_field())
    }
}
