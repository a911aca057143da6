//! `exists`, `absent` and `count`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, refuse_if};
use crate::check::compare::Compare;
use crate::check::{Finding, Judged, Scene, Subject};
use crate::text::{counted, joined, shorten};

fn found(subject: &Subject) -> String {
    let references = joined(subject.objects.iter().map(|object| object.reference()), ", ");
    match subject.objects.len() {
        0 => subject.why_none.clone(),
        count => format!("{}: {}", counted(count, "object"), shorten(&references, 120)),
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Exists(bool);

impl Test for Exists {
    fn expected(&self, _: &str) -> String {
        "it exists".to_owned()
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each(|_| Ok(Finding::of(true, "exists")))
    }

    fn validate(&self) -> Result<(), String> {
        refuse_if(!self.0, "write `absent: true` and not `exists: false`")
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Absent(bool);

impl Test for Absent {
    fn expected(&self, _: &str) -> String {
        "none".to_owned()
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        Ok(Finding::of(subject.objects.is_empty(), found(subject)))
    }

    fn validate(&self) -> Result<(), String> {
        refuse_if(!self.0, "write `exists: true` and not `absent: false`")
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Count(Compare);

impl Test for Count {
    fn expected(&self, _: &str) -> String {
        format!("count {}", self.0.describe())
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        Ok(Finding::of(self.0.accepts_count(subject.objects.len()), found(subject)))
    }

    fn validate(&self) -> Result<(), String> {
        self.0.validate_amounts()
    }
}
