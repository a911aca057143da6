//! `trial`: one run of a CronJob's or a Job's own template.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::logs::telling_line;
use super::{Test, clause, suits, yes};
use crate::check::compare::Compare;
use crate::check::trial::{self, Trial};
use crate::check::{Finding, Judged, Probe, Reading, Scene, Subject};
use crate::object::{Fields, Observed};

/// One pod of the template, in a Job of podlab's own that no other check sees and that is removed afterwards. It is
/// run once the check's other tests pass, and again when the template, or a ConfigMap or Secret that it reads, changes.
/// A pod that is refused, or has not started after 50 s, gives `unknown`. One that runs for over 30 s has not succeeded.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct TrialRun {
    /// `false` demands that the run fails.
    #[serde(default = "yes")]
    succeeds: bool,
    /// What the last 200 lines of its log must be.
    log: Option<Compare>,
}

/// A ConfigMap or a Secret that a pod reads.
struct Input<'a> {
    kind: &'static str,
    name: &'a str,
    is_optional: bool,
}

fn inputs(spec: &Value) -> Vec<Input<'_>> {
    let fields = spec.as_object().into_iter().flatten().flat_map(|(key, value)| {
        let kind = match key.as_str() {
            "configMap" | "configMapRef" | "configMapKeyRef" => "configmap",
            "secret" | "secretRef" | "secretKeyRef" => "secret",
            _ => return inputs(value),
        };
        let name = value["name"].as_str().or(value["secretName"].as_str());
        name.map(|name| Input { kind, name, is_optional: value["optional"] == true }).into_iter().collect()
    });
    fields.chain(spec.items().iter().flat_map(inputs)).collect()
}

fn version_of(scene: &Scene, input: &Input) -> Judged<String> {
    match scene.list(input.kind, None)?.find(|object| object.name() == input.name) {
        Some(object) => Ok(object.version().to_owned()),
        None if input.is_optional => Ok(String::new()),
        None => Err(Finding::missing(format!("its pod needs {}/{}, which does not exist", input.kind, input.name))),
    }
}

fn plan<'a>(scene: &Scene, subject: &Subject<'a>, source: &'a Observed) -> Judged<Trial> {
    // In a shared class the server makes the Job, and only the lab's namespace holds it to the learner's limits.
    if !matches!(source.kind(), "CronJob" | "Job") || source.namespace() != scene.namespace() {
        return Err(Finding::unknown("only a CronJob or a Job in the lab's namespace can be given a trial run"));
    }
    Ok(Trial {
        namespace: scene.namespace().to_owned(),
        job: trial::job(source.json()),
        container: subject.main_container(source.as_object())?.name().to_owned(),
        inputs: inputs(source.json().pod_spec()).iter().map(|input| version_of(scene, input)).collect::<Judged<_>>()?,
    })
}

impl Test for TrialRun {
    fn expected(&self, _: &str) -> String {
        let end = if self.succeeds { "completes" } else { "fails" };
        format!("a trial run {end}{}", clause("log", self.log.as_ref()))
    }

    fn comparisons(&self) -> Vec<&Compare> {
        self.log.iter().collect()
    }

    fn starts_something(&self) -> bool {
        true
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, subject: &Subject<'a>) -> Judged {
        subject.each(|source| {
            let readings = scene.sample(Probe::Trial(plan(scene, subject, source)?))?;
            let Some(Reading::Trial { succeeded, how, log }) = readings.back() else {
                return Err(Finding::waiting("measuring"));
            };
            let log = log.trim_end();
            let passed = *succeeded == self.succeeds && suits(self.log.as_ref(), log);
            Ok(Finding::of(passed, format!("a trial run {how}, and {}", telling_line(log, self.log.as_ref()))))
        })
    }
}
