//! `all`, `any` and `not`.

use super::{Needs, Test};
use crate::check::definition::{Group, Not};
use crate::check::{Check, Finding, Judged, Scene, Subject};
use crate::text::joined;

fn describe(checks: &[Check], kind: &str, word: &str) -> String {
    format!("({})", joined(checks.iter().map(|check| check.expected_of(kind)), word))
}

impl<const NEEDS_ALL: bool> Test for Group<NEEDS_ALL> {
    fn needs(&self) -> Needs {
        Needs::Nothing
    }

    fn expected(&self, kind: &str) -> String {
        describe(&self.0, kind, if NEEDS_ALL { " and " } else { " or " })
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        let findings = self.0.iter().map(|check| check.judge_within(scene, subject));
        Ok(if NEEDS_ALL { Finding::all(findings) } else { Finding::any(findings) })
    }

    fn validate(&self) -> Result<(), String> {
        if self.0.is_empty() { Err("`all` and `any` need at least one check".to_owned()) } else { Ok(()) }
    }
}

impl Test for Not {
    fn needs(&self) -> Needs {
        Needs::Nothing
    }

    fn expected(&self, kind: &str) -> String {
        format!("not {}", describe(std::slice::from_ref(&self.0), kind, ""))
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        let subject = self.0.subject(scene, subject)?;
        if !subject.is_selected() {
            return Ok(self.0.judge_subject(scene, &subject).negated());
        }
        if subject.objects.is_empty() {
            return Err(Finding::missing(subject.why_none));
        }
        if self.0.is_about_the_whole_set() {
            return Ok(self.0.judge_subject(scene, &subject).negated());
        }
        // One by one, or a single healthy pod would excuse all the others.
        Ok(Finding::all(subject.one_by_one().map(|one| self.0.judge_subject(scene, &one).negated())))
    }
}
