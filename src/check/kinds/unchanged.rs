//! `unchanged`: named fields are as they were after setup.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::Test;
use crate::check::encoded::is_withheld;
use crate::check::finding::settle;
use crate::check::path::FieldPath;
use crate::check::subject::current_pods;
use crate::check::{Finding, Judged, Scene, Selector, Subject, value_words};
use crate::object::{Fields, Object, Observed};

use crate::quantity::Quantity;
use crate::text::{joined, shorten};

const CONTAINER_FIELDS: [&str; 13] = [
    "image",
    "command",
    "args",
    "env",
    "envFrom",
    "workingDir",
    "ports",
    "resources",
    "volumeMounts",
    "securityContext",
    "livenessProbe",
    "readinessProbe",
    "startupProbe",
];
const BOOKKEEPING: [&str; 3] = [
    "kubectl.kubernetes.io/restartedAt",
    "kubectl.kubernetes.io/last-applied-configuration",
    "deployment.kubernetes.io/revision",
];

/// The objects may be deleted and made again. Spellings, defaults and restart annotations do not count as changes.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Unchanged {
    /// Objects that exist after setup.
    pub object: Selector,
    /// Paths in the object. One that starts with a container's field (`image`, `command`, `args`, `env`, `resources`,
    /// `livenessProbe` and so on) is compared in each original container, in the template and in the running pods.
    fields: Vec<FieldPath>,
    /// Compare a container's fields in this container alone.
    container: Option<String>,
}

fn is_of_container(path: &FieldPath) -> bool {
    let written = path.to_string();
    CONTAINER_FIELDS.contains(&written.split(['.', '[']).next().unwrap_or_default())
}

/// Drops what means nothing, so that equal meanings are equal values.
fn meaning(value: &Value, is_amount: bool) -> Value {
    match value {
        Value::Object(fields) => {
            let kept = fields.iter().filter(|(key, _)| !BOOKKEEPING.contains(&key.as_str()));
            let meant = kept
                .map(|(key, value)| (key.clone(), meaning(value, is_amount || key == "resources" || key == "hard")));
            let fields: serde_json::Map<String, Value> = meant.filter(|(_, value)| !value.is_null()).collect();
            if fields.is_empty() { Value::Null } else { Value::Object(fields) }
        }
        Value::Array(items) if items.is_empty() => Value::Null,
        Value::Array(items) => items.iter().map(|item| meaning(item, is_amount)).collect(),
        _ => {
            Quantity::of(value).filter(|_| is_amount).map_or_else(|| value.clone(), |amount| amount.as_number().into())
        }
    }
}

fn read(path: &FieldPath, within: &Value) -> Vec<Value> {
    let written = path.to_string();
    let is_amount = written.contains("resources") || written.contains("hard");
    path.find(within).iter().map(|value| meaning(value, is_amount)).filter(|value| !value.is_null()).collect()
}

fn compare(name: &str, before: &[Value], now: &[Value]) -> Finding {
    let words = || shorten(&joined(now.iter().map(value_words::describe), " "), 100);
    match now {
        _ if before == now => Finding::of(true, "unchanged"),
        [] => Finding::of(false, format!("{name} was removed")),
        _ => Finding::of(false, format!("{name} is now {}", words())),
    }
}

fn compare_own(path: &FieldPath, before: &Object, now: &Object) -> Finding {
    let name = path.describe();
    let [was, is] = [before, now].map(|object| read(path, object));
    if is_withheld(now.kind(), &path.keys()) && was != is {
        return Finding::of(false, format!("{name} has changed"));
    }
    compare(&name, &was, &is)
}

fn short_image(image: &str) -> &str {
    let image = image.strip_prefix("docker.io/").unwrap_or(image);
    image.strip_prefix("library/").unwrap_or(image).trim_end_matches(":latest")
}

impl Unchanged {
    fn guards(&self, field: &str) -> bool {
        self.fields.iter().any(|path| path.to_string() == field)
    }

    fn read_container(&self, path: &FieldPath, spec: &Value) -> Vec<Value> {
        match path.to_string().as_str() {
            "image" => vec![short_image(spec["image"].text()).into()],
            // Where the words are split between the two makes no difference to what runs.
            "command" | "args" if self.guards("command") && self.guards("args") => {
                [spec["command"].items(), spec["args"].items()].concat()
            }
            _ => read(path, spec),
        }
    }

    fn judge_containers(&self, before: &Object, now: &Object, paths: &[&FieldPath]) -> Vec<Finding> {
        let originals: Vec<&Value> = before.containers().collect();
        let current: Vec<&Value> = now.containers().collect();
        let renamed = current.first().filter(|_| originals.len() == 1 && current.len() == 1);
        let guarded = originals.iter().filter(|c| self.container.as_ref().is_none_or(|name| name == c["name"].text()));
        let judge = |original: &Value, path: &FieldPath| match current
            .iter()
            .find(|container| container["name"] == original["name"])
            .or(renamed)
        {
            Some(container) => {
                let [before, now] = [original, container].map(|spec| self.read_container(path, spec));
                let name = path.describe();
                compare(if name == "args" && self.guards("command") { "command" } else { &name }, &before, &now)
            }
            None => Finding::of(false, format!("container {} is gone", original["name"].text())),
        };
        guarded.flat_map(|original| paths.iter().map(|path| judge(original, path))).collect()
    }

    fn judge_object(&self, scene: &Scene, before: &Object, now: &Observed) -> Judged {
        let (of_containers, of_object): (Vec<_>, Vec<_>) = self.fields.iter().partition(|path| is_of_container(path));
        let own = of_object.iter().map(|path| compare_own(path, before, now.json()));
        let mut findings = vec![
            Finding::all(own.chain(self.judge_containers(before, now.json(), &of_containers))).about(now.as_object()),
        ];
        // The image is the one part of a program that can be swapped in a running pod.
        let image: Vec<&FieldPath> = of_containers.into_iter().filter(|path| path.to_string() == "image").collect();
        if !image.is_empty() && now.kind() != "Pod" {
            let pods = current_pods(scene, now)?.into_iter();
            let swapped =
                pods.map(|pod| Finding::all(self.judge_containers(before, pod.json(), &image)).about(pod.as_object()));
            findings.extend(swapped.filter(|finding| finding.state != crate::check::State::Pass));
        }
        Ok(Finding::all(findings))
    }
}

impl Test for Unchanged {
    fn expected(&self, _: &str) -> String {
        format!(
            "{} keeps its {}",
            self.object,
            joined(self.fields.iter().map(|path| path.describe().trim_start_matches("the ").to_owned()), ", ")
        )
    }

    fn is_worded(&self, _: &str) -> bool {
        self.fields.iter().all(FieldPath::is_worded)
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, _: &Subject<'a>) -> Judged {
        let current = Subject::objects(scene, &self.object)?.objects;
        let originals = scene.baseline.get(&self.object.to_string()).filter(|objects| !objects.is_empty());
        let originals =
            originals.ok_or_else(|| Finding::unknown(format!("the lab's setup made no {}", self.object)))?;
        Ok(Finding::all(originals.iter().map(|before| match current.iter().find(|now| now.name() == before.name()) {
            Some(now) => settle(self.judge_object(scene, before, now)),
            None => Finding::missing("not found").called(before.reference()),
        })))
    }

    fn selectors(&self) -> Vec<&Selector> {
        vec![&self.object]
    }

    fn validate(&self) -> Result<(), String> {
        if self.fields.is_empty() { Err("`unchanged` names no field".to_owned()) } else { Ok(()) }
    }
}
