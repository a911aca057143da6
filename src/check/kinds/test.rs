//! What every kind of test implements, and the words that they share.

use crate::check::compare::Compare;
use crate::check::finding::{Finding, Judged};
use crate::check::selector::Selector;
use crate::check::subject::Subject;
use crate::check::world::Scene;

/// What a check must select for a test to make sense.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Needs {
    Nothing,
    Objects,
    Pods,
}

pub trait Test {
    /// `kind` is that of the selected objects, as the selector writes it.
    fn expected(&self, kind: &str) -> String;

    /// The comparisons of text that it holds. Its check validates them, and asks whether they can be put in words.
    fn comparisons(&self) -> Vec<&Compare> {
        Vec::new()
    }

    /// Whether `expected` says all the rest. Where it does not, the check's `says` stands in.
    fn is_worded(&self, _kind: &str) -> bool {
        true
    }

    /// Whether its evidence tells only what the learner wrote, and so may be shown where the answer is concealed.
    fn observes_only_their_own(&self) -> bool {
        false
    }

    /// Whether judging it makes something on the cluster.
    fn starts_something(&self) -> bool {
        false
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged;

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    /// The objects that it names itself, beside those that its check selects.
    fn selectors(&self) -> Vec<&Selector> {
        Vec::new()
    }

    /// Where it looks without the API server: on this node, or with `Some(None)` in the lab's folder.
    fn place(&self) -> Option<Option<&str>> {
        None
    }
}

/// Whether `observed` suits a comparison that the lab may have left out.
pub(super) fn suits(comparison: Option<&Compare>, observed: &str) -> bool {
    comparison.is_none_or(|comparison| comparison.accepts(Some(observed)))
}

/// ", message containing …" for a comparison that is there, and nothing for one that is not.
pub(super) fn clause(name: &str, comparison: Option<&Compare>) -> String {
    comparison.map(|comparison| format!(", {name} {}", comparison.describe())).unwrap_or_default()
}

pub fn refuse_if(is_wrong: bool, cause: &str) -> Result<(), String> {
    if is_wrong { Err(cause.to_owned()) } else { Ok(()) }
}

/// A finding about what objects mean, which says so, since nothing was tried.
pub(super) fn from_objects(passed: bool, observed: &str) -> Finding {
    Finding::of(passed, format!("{observed} (judged from the objects)"))
}

pub(super) fn negation(wanted: bool) -> &'static str {
    if wanted { "" } else { "not " }
}

pub(super) fn yes() -> bool {
    true
}
