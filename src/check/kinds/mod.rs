//! The kinds of test. A new one is a file or a folder here, and a line in `Check`.

mod condition;
mod connects;
mod container;
mod event;
mod exec;
mod fields;
mod logic;
mod logs;
mod measured;
mod placement;
mod policy;
mod presence;
mod rbac;
mod ready;
mod resources;
mod routes;
mod terminated;
mod trial;
mod unchanged;

pub use condition::Condition;
pub use connects::Connects;
pub use container::{Restarts, Running, Waiting};
pub use event::Event;
pub use exec::Exec;
pub use fields::FieldValues;
pub use logic::{All, Any, Not};
pub use logs::Logs;
pub use measured::{Gauge, Measured, window};
pub use placement::{Placement, Scheduled};
pub use policy::PolicyAllows;
pub use presence::{Absent, Count, Exists};
pub use rbac::{Can, OnlyMay};
pub use ready::{Ready, RolledOut};
pub use resources::{PodResources, Resources};
pub use routes::Routes;
pub use terminated::Terminated;
pub use trial::TrialRun;
pub use unchanged::Unchanged;

use super::Check;
use super::compare::Compare;
use super::finding::{Finding, Judged};
use super::selector::Selector;
use super::subject::Subject;
use super::world::Scene;

/// What a check must select for a test to make sense.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Needs {
    Nothing,
    Objects,
    Pods,
}

pub trait Test {
    fn needs(&self) -> Needs {
        Needs::Pods
    }

    /// `kind` is that of the selected objects, as the selector writes it.
    fn expected(&self, kind: &str) -> String;

    /// Whether `expected` says it all. It cannot for a regular expression, and the check's `says` then stands in.
    fn is_worded(&self, _kind: &str) -> bool {
        true
    }

    /// Whether judging it makes something on the cluster.
    fn starts_something(&self) -> bool {
        false
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged;

    fn validate(&self) -> Result<(), String> {
        Ok(())
    }

    fn nested(&self) -> &[Check] {
        &[]
    }

    /// The objects that it names itself, beside those that its check selects.
    fn selectors(&self) -> Vec<&Selector> {
        Vec::new()
    }
}

/// Whether `observed` suits a comparison that the lab may have left out.
fn suits(comparison: Option<&Compare>, observed: &str) -> bool {
    comparison.is_none_or(|comparison| comparison.accepts(Some(observed)))
}

/// ", message containing …" for a comparison that is there, and nothing for one that is not.
fn clause(name: &str, comparison: Option<&Compare>) -> String {
    comparison.map(|comparison| format!(", {name} {}", comparison.describe())).unwrap_or_default()
}

fn are_worded<'a>(comparisons: impl IntoIterator<Item = &'a Option<Compare>>) -> bool {
    comparisons.into_iter().flatten().all(|comparison| comparison.is_worded())
}

fn validate_optional(comparison: Option<&Compare>) -> Result<(), String> {
    comparison.map_or(Ok(()), |comparison| comparison.validate())
}

/// A finding about what objects mean, which says so, since nothing was tried.
fn from_objects(passed: bool, observed: &str) -> Finding {
    Finding::of(passed, format!("{observed} (judged from the objects)"))
}

fn negation(wanted: bool) -> &'static str {
    if wanted { "" } else { "not " }
}

fn yes() -> bool {
    true
}
