//! `all`, `any` and `not`.

use super::Test;
use crate::check::definition::{Group, Not};
use crate::check::{Finding, Judged, Scene, Subject};
use crate::text::joined;

impl<const NEEDS_ALL: bool> Test for Group<NEEDS_ALL> {
    fn expected(&self, kind: &str) -> String {
        let word = if NEEDS_ALL { " and " } else { " or " };
        format!("({})", joined(self.0.iter().map(|check| check.expected_within(kind)), word))
    }

    fn observes_only_their_own(&self) -> bool {
        true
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
    fn expected(&self, kind: &str) -> String {
        format!("not ({})", self.0.expected_within(kind))
    }

    fn observes_only_their_own(&self) -> bool {
        true
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        let subject = self.0.subject(scene, subject)?;
        if subject.is_selected() {
            subject.some()?;
        }
        if !subject.is_selected() || self.0.is_about_the_whole_set() {
            return Ok(self.0.judge_subject(scene, &subject).negated());
        }
        // The objects are judged one by one, or a single healthy pod would excuse all the others.
        Ok(Finding::all(subject.one_by_one().map(|one| self.0.judge_subject(scene, &one).negated())))
    }
}
