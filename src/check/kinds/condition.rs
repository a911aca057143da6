//! `condition`: an entry of `status.conditions`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, clause, suits};
use crate::check::compare::Compare;
use crate::check::{Finding, Judged, Scalar, Scene, Subject, is_observed};
use crate::object::Fields;
use crate::text::shorten;

/// A condition that describes the object's current generation.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Condition {
    /// Such as `Available` or `PodScheduled`.
    #[serde(rename = "type")]
    name: String,
    /// `true` (the default), `false` or `Unknown`.
    status: Option<Scalar>,
    /// Its reason.
    reason: Option<Compare>,
    /// Its message. Wording changes between releases, so prefer `reason`.
    message: Option<Compare>,
}

impl Condition {
    fn status(&self) -> &str {
        self.status.as_ref().map_or("true", |status| &status.written)
    }
}

impl Test for Condition {
    fn expected(&self, _: &str) -> String {
        let reason = clause("reason", self.reason.as_ref());
        let message = clause("message", self.message.as_ref());
        format!("{} is {}{reason}{message}", self.name, self.status())
    }

    fn comparisons(&self) -> Vec<&Compare> {
        self.reason.iter().chain(&self.message).collect()
    }

    fn judge<'a>(&'a self, _: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each(|object| {
            let json = object.json();
            let found = json["status"]["conditions"].items().iter().find(|it| it["type"] == *self.name);
            let found = found.ok_or_else(|| Finding::missing(format!("no {} condition", self.name)))?;
            let generation = json["metadata"]["generation"].number();
            // The scheduler and the kubelet leave a pod's conditions at the generation that they last changed in.
            let stale =
                object.kind() != "Pod" && found["observedGeneration"].as_i64().is_some_and(|seen| seen < generation);
            if stale || !is_observed(object) {
                return Err(Finding::unobserved());
            }
            let [status, reason, message] = ["status", "reason", "message"].map(|key| found[key].text());
            let passed = status.eq_ignore_ascii_case(self.status())
                && suits(self.reason.as_ref(), reason)
                && suits(self.message.as_ref(), message);
            let first_sentence = message.split(". ").next().unwrap_or(message);
            let detail = [reason, first_sentence].into_iter().filter(|part| !part.is_empty());
            let observed = detail.fold(format!("{} is {status}", self.name), |text, part| format!("{text}: {part}"));
            Ok(Finding::of(passed, shorten(&observed, 200)))
        })
    }
}
