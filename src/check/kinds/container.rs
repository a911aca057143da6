//! `running`, `waiting` and `restarts`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, negation};
use crate::check::compare::Compare;
use crate::check::{Finding, Judged, Scene, Subject};
use crate::text::counted;

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Running(bool);

impl Test for Running {
    fn expected(&self, _: &str) -> String {
        format!("{}running", negation(self.0))
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each_container(|_, container| Ok(Finding::of(container.is_running() == self.0, container.describe())))
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Waiting(Compare);

impl Test for Waiting {
    fn expected(&self, _: &str) -> String {
        format!("waiting, reason {}", self.0.describe())
    }

    fn comparisons(&self) -> Vec<&Compare> {
        vec![&self.0]
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each_container(|_, container| {
            Ok(Finding::of(self.0.accepts(container.waiting_reason()), container.describe()))
        })
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct Restarts(Compare);

impl Test for Restarts {
    fn expected(&self, _: &str) -> String {
        format!("restarts {}", self.0.describe())
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each_container(|_, container| {
            if container.status.is_none() {
                return Err(Finding::missing("not started"));
            }
            let count = counted(container.restarts(), "restart");
            let last = container.terminations().next().map(|end| format!(", last {}", container.describe_end(end)));
            Ok(Finding::of(self.0.accepts_count(container.restarts()), count + &last.unwrap_or_default()))
        })
    }

    fn validate(&self) -> Result<(), String> {
        self.0.validate_amounts()
    }
}
