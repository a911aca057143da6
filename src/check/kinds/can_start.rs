//! `canStart`: whether a workload's next pod would find all that it needs.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, refuse_if};
use crate::check::finding::settle;
use crate::check::{Finding, Judged, Scene, Subject};
use crate::object::needs::{Needed, needs_of};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[schemars(inline)]
pub struct CanStart(bool);

fn judge_need(scene: &Scene, namespace: &str, Needed { kind, name, keys }: Needed) -> Judged {
    let kind = kind.to_lowercase();
    let found = scene.list(&kind, Some(namespace))?.find(|it| it.name() == name && !it.is_terminating());
    let Some(object) = found.map(|it| it.json()) else {
        return Ok(Finding::of(false, format!("a new pod needs {kind}/{name}, which does not exist")));
    };
    Ok(match keys.into_iter().find(|key| object["data"][key].is_null() && object["binaryData"][key].is_null()) {
        Some(key) => Finding::of(false, format!("a new pod needs the key {key}, which {kind}/{name} lacks")),
        None => Finding::of(true, ""),
    })
}

impl Test for CanStart {
    fn expected(&self, _: &str) -> String {
        "all that a new pod needs exists".to_owned()
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        let objects = if subject.owners.is_empty() { &subject.objects } else { &subject.owners };
        Subject { objects: objects.clone(), ..subject.clone() }.each(|workload| {
            let needs = needs_of(workload.json().pod_spec()).into_iter();
            let findings = needs.map(|needed| settle(judge_need(scene, workload.namespace(), needed)));
            Ok(Finding::all(findings.chain([Finding::of(true, "all that a new pod needs exists")])))
        })
    }

    fn validate(&self) -> Result<(), String> {
        refuse_if(!self.0, "put `canStart: true` inside `not`")
    }
}
