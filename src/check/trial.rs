//! A trial run: the Job that podlab makes from a learner's template, and what its pod's state means.

use std::time::Duration;

use serde_json::{Value, json};

use super::tool::code_of_refusal;
use crate::object::{KubeObject, Object, Observed, OrEmpty, Parts, Pod, Typed};
use crate::pod::{self, Container, End};
use crate::text::gist;

pub const NAME_PREFIX: &str = "podlab-trial-";
pub const START_LIMIT: Duration = Duration::from_secs(50);
pub const RUN_LIMIT: Duration = Duration::from_secs(30);
/// The cluster ends a trial after this long, and removes it a little later, even if podlab has been killed.
const DEADLINE_SECONDS: i64 = 90;
const SECONDS_KEPT: i64 = 30;

/// One template, to be run once.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Trial {
    pub namespace: String,
    /// The manifest that the function `job` makes.
    pub job: Value,
    /// The container whose log is read.
    pub container: String,
    /// The versions of the ConfigMaps and Secrets that it reads. A change in one calls for a new run.
    pub inputs: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    /// The text says what the pod waits for.
    Starting(String),
    Running,
    Ended {
        succeeded: bool,
        how: String,
    },
    /// The pod could not run, for a reason that may lie with the cluster.
    Prevented(String),
}

/// One pod of the CronJob or Job `source`, with no retry. It has no owner, so no CronJob counts it.
/// The template is copied as JSON, so that it keeps the fields that the types lack.
pub fn job(source: &Object) -> Value {
    let spec = if source.kind() == "CronJob" { &source["spec"]["jobTemplate"]["spec"] } else { &source["spec"] };
    let metadata = &spec["template"]["metadata"];
    let mut labels = metadata["labels"].as_object().cloned().unwrap_or_default();
    labels.retain(|key, _| !matches!(key.trim_start_matches("batch.kubernetes.io/"), "controller-uid" | "job-name"));
    let mut pod = source.pod_spec().as_object().cloned().unwrap_or_default();
    pod.insert("restartPolicy".to_owned(), "Never".into());
    pod.insert("activeDeadlineSeconds".to_owned(), DEADLINE_SECONDS.into());
    pod.insert("terminationGracePeriodSeconds".to_owned(), 1.into());
    json!({
        "metadata": {"generateName": NAME_PREFIX},
        "spec": {
            "completions": 1,
            "completionMode": spec["completionMode"],
            "backoffLimit": 0,
            "activeDeadlineSeconds": DEADLINE_SECONDS,
            "ttlSecondsAfterFinished": SECONDS_KEPT,
            "template": {"metadata": {"labels": labels, "annotations": metadata["annotations"]}, "spec": pod},
        },
    })
}

/// Whether it is a trial's Job, pod or event. No label decides this, or a learner could hide any object with one.
pub fn is_of_a_trial(object: &Observed) -> bool {
    object.name().starts_with(NAME_PREFIX)
        && match object.typed() {
            Typed::Job(job) => job.spec().active_deadline_seconds == Some(DEADLINE_SECONDS),
            Typed::Pod(pod) => pod.spec().active_deadline_seconds == Some(DEADLINE_SECONDS),
            _ => object.kind() == "Event",
        }
}

fn failed(how: String) -> Progress {
    Progress::Ended { succeeded: false, how }
}

/// What the template itself keeps from starting.
fn fault_at_start(container: &Container) -> Option<String> {
    let message = container.waiting_message();
    let is_fault = match container.waiting_reason()? {
        "InvalidImageName" => true,
        // The kubelet gives the same reason when its own cache is slow.
        "CreateContainerConfigError" => !message.contains("timed out"),
        _ => code_of_refusal(message).is_some(),
    };
    is_fault.then(|| format!("could not start: {}", gist(message, 200)))
}

fn describe_failure(container: &Container, end: &End) -> Progress {
    let message = end.message.or_empty();
    match end.reason.or_empty() {
        _ if code_of_refusal(message).is_some() => {
            let cause = message.rsplit_once("exec: ").map_or(message, |(_, cause)| cause);
            failed(format!("could not start: {}", gist(cause.trim_end_matches(": unknown"), 200)))
        }
        "StartError" | "ContainerStatusUnknown" => Progress::Prevented(gist(message, 200)),
        _ => failed(format!("ended with {}", container.describe_end(end))),
    }
}

pub fn progress(pod: &Pod) -> Progress {
    let containers = pod::containers(pod);
    // A sidecar is stopped when the work is done, and its exit code then means nothing.
    let workers = || containers.iter().filter(|container| container.spec.restart_policy.or_empty() != "Always");
    let failure = workers().find_map(|it| Some((it, it.terminations().find(|end| end.exit_code != 0)?)));
    if pod.status().phase.or_empty() == "Succeeded" {
        Progress::Ended { succeeded: true, how: "completed".to_owned() }
    } else if pod.is_terminating() || pod.is("DisruptionTarget") {
        Progress::Prevented("its pod was removed".to_owned())
    } else if pod.status().reason.is_some() {
        Progress::Prevented(pod::describe(pod))
    } else if let Some((container, end)) = failure {
        describe_failure(container, end)
    } else if let Some(fault) = containers.iter().find_map(fault_at_start) {
        failed(fault)
    } else if let Some(image) = pod::unpullable_image(pod) {
        Progress::Prevented(format!("the image {image} cannot be pulled"))
    } else if workers().any(Container::is_running) {
        Progress::Running
    } else {
        Progress::Starting(pod::describe(pod))
    }
}
