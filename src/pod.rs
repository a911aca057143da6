//! What a pod's fields mean: its containers, their state, and what it asks of a node.

use serde_json::Value;

use crate::object::{Fields, Object};
use crate::quantity::Quantity;
use crate::text::shorten;

/// One container of a pod: what was declared, and what the kubelet reports.
#[derive(Debug, Clone, Copy)]
pub struct Container<'a> {
    pub spec: &'a Value,
    /// Null until the kubelet reports.
    pub status: &'a Value,
    /// It runs to its end before the others start. A sidecar does not.
    pub is_init: bool,
}

impl<'a> Container<'a> {
    pub fn name(&self) -> &'a str {
        self.spec["name"].text()
    }

    pub fn is_running(&self) -> bool {
        self.status["state"]["running"].is_object()
    }

    pub fn restarts(&self) -> i64 {
        self.status["restartCount"].number()
    }

    pub fn waiting_reason(&self) -> Option<&'a str> {
        self.status["state"]["waiting"]["reason"].as_str()
    }

    pub fn cannot_pull(&self) -> bool {
        let failed = ["ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"];
        self.waiting_reason().is_some_and(|reason| failed.contains(&reason))
    }

    /// Newest first. A crash loop shows its last end in `state` at times, and in `lastState` at others.
    pub fn terminations(&self) -> impl Iterator<Item = &'a Value> + use<'a> {
        let status = self.status;
        ["state", "lastState"].into_iter().map(move |key| &status[key]["terminated"]).filter(|end| end.is_object())
    }

    /// What is in force: during a resize, that is the status and not the spec.
    pub fn resource(&self, side: &str, name: &str) -> &'a Value {
        let reported = &self.status["resources"];
        let resources = if self.is_running() && reported.is_object() { reported } else { &self.spec["resources"] };
        &resources[side][name]
    }

    /// "OOMKilled (137) after 2 s, limit 100Mi".
    pub fn describe_end(&self, end: &Value) -> String {
        let mut text = format!("{} ({})", end["reason"].text(), end["exitCode"]);
        if let Some((started, finished)) = end["startedAt"].time().zip(end["finishedAt"].time())
            && started.as_second() > 0
        {
            text += &match finished.duration_since(started).as_secs() {
                // The runtime takes the two times from different places, so the end can seem to come first.
                ..=0 => " at once".to_owned(),
                seconds => format!(" after {seconds} s"),
            };
        }
        match self.resource("limits", "memory").as_str() {
            Some(limit) if end["reason"] == "OOMKilled" => format!("{text}, limit {limit}"),
            _ => text,
        }
    }

    pub fn describe(&self) -> String {
        let last_end = self.terminations().next().map(|end| self.describe_end(end));
        match (self.waiting_reason(), last_end) {
            (Some(reason), Some(end)) => format!("{reason}, last {end}"),
            (Some(reason), None) => reason.to_owned(),
            (None, Some(end)) if self.is_running() => format!("running again, last {end}"),
            (None, Some(end)) => end,
            (None, None) if self.is_running() => "running".to_owned(),
            (None, None) => "not started".to_owned(),
        }
    }
}

/// The containers of a pod or of a workload's template, init containers first.
pub fn containers(object: &Object) -> Vec<Container<'_>> {
    let lists = [("initContainers", "initContainerStatuses", true), ("containers", "containerStatuses", false)];
    let mut all = Vec::new();
    for (specs, statuses, early) in lists {
        for spec in object.pod_spec()[specs].items() {
            let status = object["status"][statuses].items().iter().find(|status| status["name"] == spec["name"]);
            let is_init = early && spec["restartPolicy"] != "Always";
            all.push(Container { spec, status: status.unwrap_or(&Value::Null), is_init });
        }
    }
    all
}

pub fn node_name(pod: &Object) -> Option<&str> {
    pod["spec"]["nodeName"].as_str()
}

/// A finished pod holds nothing on its node.
pub fn is_finished(pod: &Object) -> bool {
    matches!(pod["status"]["phase"].text(), "Succeeded" | "Failed")
}

/// The pod's `Ready` condition can lag behind a container's death, so both must agree.
pub fn is_ready(pod: &Object) -> bool {
    pod.is("Ready") && containers(pod).iter().all(|container| container.is_init || container.is_running())
}

/// Why the scheduler found no node, if it has said so.
pub fn unschedulable(pod: &Object) -> Option<&str> {
    pod.condition("PodScheduled").filter(|scheduled| scheduled["status"] == "False").map(|c| c["message"].text())
}

/// The image that cannot be pulled, if there is one.
pub fn unpullable_image(pod: &Object) -> Option<&str> {
    containers(pod).into_iter().find(Container::cannot_pull).map(|container| container.spec["image"].text())
}

/// Whether `event` is the node's own report of an OOM kill at this `end`, which some runtimes call a plain `Error`.
pub fn witnesses_oom(event: &Object, pod: &Object, container: &Container, end: &Value) -> bool {
    let times = event["lastTimestamp"].time().zip(end["finishedAt"].time());
    end["reason"] == "Error"
        && end["exitCode"] == 137
        && !container.resource("limits", "memory").is_null()
        && matches!(event["reason"].text(), "SystemOOM" | "OOMKilling")
        && event["involvedObject"]["name"].as_str() == node_name(pod)
        && times.is_some_and(|(seen, ended)| seen.duration_since(ended).as_secs().abs() <= 2)
}

/// The pod's state in a few words.
pub fn describe(pod: &Object) -> String {
    if let Some(why) = unschedulable(pod) {
        // The rest is about preemption, and the same for nearly every pod.
        return format!("Pending: {}", shorten(why.split(". ").next().unwrap_or(why), 160));
    }
    if let Some(reason) = pod["status"]["reason"].as_str() {
        return format!("{reason}: {}", shorten(pod["status"]["message"].text(), 160));
    }
    if is_ready(pod) {
        return "Ready".to_owned();
    }
    let all = containers(pod);
    let finished_init = |c: &Container| c.is_init && c.status["state"]["terminated"]["exitCode"] == 0;
    match all.iter().find(|c| !finished_init(c) && (c.is_init || !c.is_running())) {
        _ if node_name(pod).is_none() => "Pending".to_owned(),
        Some(container) if all.len() > 1 => format!("container {}: {}", container.name(), container.describe()),
        Some(container) => container.describe(),
        None => "running, but not Ready".to_owned(),
    }
}

/// What the scheduler counts for `side` (`requests` or `limits`) of the resource `name`: the larger of the
/// containers together and the costliest moment of start-up, unless the pod states its own figure, plus overhead.
pub fn effective(pod: &Object, side: &str, name: &str) -> Quantity {
    let (mut together, mut start_up) = (Quantity::ZERO, Quantity::ZERO);
    let resize_refused = pod.condition("PodResizePending").is_some_and(|pending| pending["reason"] == "Infeasible");
    for container in containers(pod) {
        let declared = Quantity::of(&container.spec["resources"][side][name]).unwrap_or_default();
        let in_force = Quantity::of(container.resource(side, name)).unwrap_or_default();
        let amount = if resize_refused { in_force } else { declared.max(in_force) };
        if container.is_init {
            start_up = start_up.max(together + amount);
        } else {
            together = together + amount;
        }
    }
    let total = Quantity::of(&pod.pod_spec()["resources"][side][name]).unwrap_or(together.max(start_up));
    let overhead = Quantity::of(&pod.pod_spec()["overhead"][name]).unwrap_or_default();
    if side == "limits" && total == Quantity::ZERO { total } else { total + overhead }
}

/// What `node` offers to pods of the resource `name`.
pub fn allocatable(node: &Object, name: &str) -> Quantity {
    Quantity::of(&node["status"]["allocatable"][name]).unwrap_or_default()
}

/// The pods that hold a share of `node`.
pub fn on_node<'a>(pods: &'a [Object], node: &'a str) -> impl Iterator<Item = &'a Object> {
    pods.iter().filter(move |pod| node_name(pod) == Some(node) && !is_finished(pod))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn asking(cpu: &str) -> Value {
        json!({"name": cpu, "resources": {"requests": {"cpu": cpu}}})
    }

    fn cpu_of(spec: Value) -> String {
        effective(&Object(json!({"kind": "Pod", "spec": spec})), "requests", "cpu").as_cpu()
    }

    #[test]
    fn an_init_container_counts_with_the_sidecars_that_start_before_it() {
        let mut sidecar = asking("100m");
        sidecar["restartPolicy"] = json!("Always");
        let app = [asking("200m")];
        assert_eq!(cpu_of(json!({"initContainers": [sidecar, asking("500m")], "containers": app})), "600m");
        assert_eq!(cpu_of(json!({"initContainers": [asking("500m"), sidecar], "containers": app})), "500m");
        assert_eq!(cpu_of(json!({"initContainers": [asking("50m"), sidecar], "containers": app})), "300m");
    }

    #[test]
    fn an_end_that_is_dated_before_its_start_came_at_once() {
        let pod = Object(json!({"kind": "Pod", "spec": {"containers": [{"name": "app"}]}}));
        let end = json!({
            "reason": "Error", "exitCode": 1, "startedAt": "2026-01-01T00:00:01Z", "finishedAt": "2026-01-01T00:00:00Z",
        });
        assert_eq!(containers(&pod)[0].describe_end(&end), "Error (1) at once");
    }

    #[test]
    fn pod_level_resources_replace_the_sum_and_overhead_is_added() {
        let spec =
            json!({"containers": [asking("1")], "resources": {"requests": {"cpu": 2}}, "overhead": {"cpu": "5m"}});
        assert_eq!(cpu_of(spec), "2005m");
    }
}
