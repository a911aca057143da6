//! `terminated`: how a container ended.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, clause, suits};
use crate::check::compare::Compare;
use crate::check::world::typed;
use crate::check::{Finding, Judged, Scene, Subject};
use crate::object::{Event, OrEmpty, Pod};
use crate::pod::{self, Container, End};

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
fn node_saw_oom(scene: &Scene, pod: &Pod, container: &Container, end: &End) -> bool {
    if end.reason.or_empty() != "Error" || end.exit_code != 137 {
        return false;
    }
    let is_witness = |event: &Event| pod::witnesses_oom(event, pod, container, end);
    // Events about nodes are kept in `default`.
    scene.all(Some("default")).is_ok_and(|events| events.into_iter().any(is_witness))
}

impl Test for Terminated {
    fn expected(&self, _: &str) -> String {
        format!("terminated{}{}", clause("reason", self.reason.as_ref()), clause("exit code", self.exit_code.as_ref()))
    }

    fn comparisons(&self) -> Vec<&Compare> {
        self.reason.iter().chain(&self.exit_code).collect()
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each_container(|pod, container| {
            let pod = typed(pod)?;
            let reason_suits = |end: &End| {
                suits(self.reason.as_ref(), end.reason.or_empty())
                    || suits(self.reason.as_ref(), "OOMKilled") && node_saw_oom(scene, pod, container, end)
            };
            let mut ends = container.terminations();
            Ok(match ends.find(|end| suits(self.exit_code.as_ref(), &end.exit_code.to_string()) && reason_suits(end)) {
                Some(end) => Finding::of(true, container.describe_end(end)),
                None if container.status.is_none() => Finding::missing(pod::describe(pod)),
                None => Finding::of(false, container.describe()),
            })
        })
    }
}
