//! `terminated`: how a container ended.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::{Test, are_worded, clause, suits, validate_optional};
use crate::check::compare::Compare;
use crate::check::{Finding, Judged, Scene, Subject};
use crate::object::{Fields, Object};
use crate::pod::{self, Container};

/// An end of a container, in `state` or in `lastState`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Terminated {
    /// Such as `OOMKilled`, `Error` or `Completed`. Some runtimes call a real OOM kill `Error`, so an `Error` with
    /// code 137 counts as `OOMKilled` when the node reports an OOM kill during that run, under a memory limit.
    reason: Option<Compare>,
    /// Its exit code.
    exit_code: Option<Compare>,
}

/// Whether the node itself saw the kernel kill for memory while this run lasted.
fn node_saw_oom(scene: &Scene, pod: &Object, container: &Container, end: &Value) -> bool {
    if end["reason"] != "Error" || end["exitCode"] != 137 {
        return false;
    }
    let is_witness = |event: &Object| pod::witnesses_oom(event, pod, container, end);
    // Events about nodes are kept in `default`.
    scene.list("event", Some("default")).is_ok_and(|mut events| events.any(is_witness))
}

impl Test for Terminated {
    fn expected(&self, _: &str) -> String {
        format!("terminated{}{}", clause("reason", self.reason.as_ref()), clause("exit code", self.exit_code.as_ref()))
    }

    fn is_worded(&self, _: &str) -> bool {
        are_worded([&self.reason, &self.exit_code])
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each_container(|pod, container| {
            let reason_suits = |end: &Value| {
                suits(self.reason.as_ref(), end["reason"].text())
                    || suits(self.reason.as_ref(), "OOMKilled") && node_saw_oom(scene, pod, container, end)
            };
            let mut ends = container.terminations();
            Ok(
                match ends.find(|end| suits(self.exit_code.as_ref(), &end["exitCode"].to_string()) && reason_suits(end))
                {
                    Some(end) => Finding::of(true, container.describe_end(end)),
                    None if container.status.is_null() => Finding::missing(pod::describe(pod)),
                    None => Finding::of(false, container.describe()),
                },
            )
        })
    }

    fn validate(&self) -> Result<(), String> {
        validate_optional(self.reason.as_ref()).and(validate_optional(self.exit_code.as_ref()))
    }
}
