//! `event`: something that the cluster reported.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, clause, suits};
use crate::check::compare::Compare;
use crate::check::subject::replica_sets;
use crate::check::{Finding, Judged, Scene, Subject};
use crate::object::{self, OrEmpty};
use crate::text::gist;

/// An event. Those about a Deployment's ReplicaSets count as its own. The cluster forgets events after an hour.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Event {
    /// Such as `FailedScheduling` or `Evicted`.
    reason: String,
    /// Its message. Wording changes between releases, so use this sparingly.
    message: Option<Compare>,
}

impl Event {
    fn among<'a>(&self, events: impl IntoIterator<Item = &'a object::Event>) -> Finding {
        match events.into_iter().find(|event| {
            event.reason.or_empty() == self.reason && suits(self.message.as_ref(), event.message.or_empty())
        }) {
            Some(event) => Finding::of(true, format!("{}: {}", self.reason, gist(event.message.or_empty(), 200))),
            None => Finding::of(false, format!("no such {} event", self.reason)),
        }
    }
}

impl Test for Event {
    fn expected(&self, _: &str) -> String {
        format!("a {} event{}", self.reason, clause("message", self.message.as_ref()))
    }

    fn comparisons(&self) -> Vec<&Compare> {
        self.message.iter().collect()
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        if !subject.is_selected() {
            return Ok(self.among(scene.all(None)?));
        }
        subject.each(|object| {
            let namespace = Some(object.namespace()).filter(|name| !name.is_empty()).unwrap_or("default");
            let sets = if object.kind() == "Deployment" { replica_sets(scene, object)? } else { Vec::new() };
            let is_about_it = |event: &&object::Event| {
                let about = event.involved_object.uid.or_empty();
                // The kubelet gives a node's name in place of its UID.
                about == object.uid() || about == object.name() || sets.iter().any(|set| about == set.uid())
            };
            Ok(self.among(scene.all(Some(namespace))?.into_iter().filter(is_about_it)))
        })
    }
}
