//! `fields`: any field of any kind.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Needs, Test};
use crate::check::compare::Compare;
use crate::check::path::FieldPath;
use crate::check::{Finding, Judged, Scene, Subject, plain};
use crate::object::Object;
use crate::text::{joined, shorten};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct FieldValues(BTreeMap<FieldPath, Compare>);

fn judge_field(object: &Object, path: &FieldPath, comparison: &Compare) -> Finding {
    let found = path.find(object);
    let shown = if found.is_empty() { "not set".to_owned() } else { joined(found.iter().copied().map(plain), ", ") };
    Finding::of(comparison.accepts_values(&found), format!("{path} is {}", shorten(&shown, 120)))
}

impl FieldValues {
    pub fn searched_as_text(&self) -> impl Iterator<Item = &FieldPath> {
        self.0.iter().filter(|(_, comparison)| comparison.searches_text()).map(|(path, _)| path)
    }
}

impl Test for FieldValues {
    fn needs(&self) -> Needs {
        Needs::Objects
    }

    fn expected(&self) -> String {
        joined(self.0.iter().map(|(path, comparison)| format!("{path} {}", comparison.describe())), ", ")
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each(|object| Ok(Finding::all(self.0.iter().map(|(path, wanted)| judge_field(object, path, wanted)))))
    }

    fn validate(&self) -> Result<(), String> {
        if self.0.is_empty() {
            return Err("`fields` names no field".to_owned());
        }
        self.0.values().try_for_each(|comparison| comparison.validate_for_field())
    }
}
