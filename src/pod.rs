//! What a pod's fields mean: its containers, their state, and what it asks of a node.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::api::resource;

use crate::object::{
    self, ContainerPort, ContainerState, ContainerStatus, Event, KubeObject, Node, OrEmpty, Parts, Pod,
    ResourceRequirements, timestamp,
};
use crate::quantity::Quantity;
use crate::text::shorten;

/// How one run of a container ended.
pub type End = object::ContainerStateTerminated;

/// Quantities as they are written, by the name of the resource.
pub type Amounts = BTreeMap<String, resource::Quantity>;

pub fn written<'a>(amounts: &'a Option<Amounts>, name: &str) -> Option<&'a str> {
    amounts.or_empty().get(name).map(|amount| amount.0.as_str())
}

pub fn amount(written: Option<&str>) -> Option<Quantity> {
    written?.parse().ok()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Requests,
    Limits,
}

impl Side {
    pub fn of<'a>(self, resources: &'a Option<ResourceRequirements>, name: &str) -> Option<&'a str> {
        let resources = resources.as_ref()?;
        written(if self == Self::Requests { &resources.requests } else { &resources.limits }, name)
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Requests { "requests" } else { "limits" })
    }
}

/// One container of a pod: what was declared, and what the kubelet reports.
#[derive(Debug, Clone, Copy)]
pub struct Container<'a> {
    pub spec: &'a object::Container,
    pub status: Option<&'a ContainerStatus>,
    /// Whether it runs to its end before the others start. A sidecar does not.
    pub is_init: bool,
}

impl<'a> Container<'a> {
    pub fn name(&self) -> &'a str {
        &self.spec.name
    }

    /// The runtime's ID of its latest run.
    pub fn id(&self) -> &'a str {
        self.status.map_or("", |status| status.container_id.or_empty())
    }

    fn state(&self) -> Option<&'a ContainerState> {
        self.status?.state.as_ref()
    }

    pub fn is_running(&self) -> bool {
        self.state().is_some_and(|state| state.running.is_some())
    }

    pub fn running_since(&self) -> Option<Timestamp> {
        timestamp(&self.state()?.running.as_ref()?.started_at)
    }

    pub fn restarts(&self) -> usize {
        self.status.map_or(0, |status| status.restart_count.try_into().unwrap_or(0))
    }

    pub fn waiting_reason(&self) -> Option<&'a str> {
        self.state()?.waiting.as_ref()?.reason.as_deref()
    }

    pub fn waiting_message(&self) -> &'a str {
        self.state().and_then(|state| state.waiting.as_ref()).map_or("", |waiting| waiting.message.or_empty())
    }

    pub fn cannot_pull(&self) -> bool {
        let failed = ["ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"];
        self.waiting_reason().is_some_and(|reason| failed.contains(&reason))
    }

    pub fn current_end(&self) -> Option<&'a End> {
        self.state()?.terminated.as_ref()
    }

    pub fn previous_end(&self) -> Option<&'a End> {
        self.status?.last_state.as_ref()?.terminated.as_ref()
    }

    /// The newest comes first. A crash loop shows its last end in `state` at times, and in `lastState` at others.
    pub fn terminations(&self) -> impl Iterator<Item = &'a End> + use<'a> {
        self.current_end().into_iter().chain(self.previous_end())
    }

    pub fn declared(&self, side: Side, name: &str) -> Option<&'a str> {
        side.of(&self.spec.resources, name)
    }

    /// The amount that is in force. During a resize, that is the status's and not the spec's.
    pub fn resource(&self, side: Side, name: &str) -> Option<&'a str> {
        let reported = self.status.filter(|status| self.is_running() && status.resources.is_some());
        side.of(reported.map_or(&self.spec.resources, |status| &status.resources), name)
    }

    /// "OOMKilled (137) after 2 s, limit 100Mi".
    pub fn describe_end(&self, end: &End) -> String {
        let mut text = format!("{} ({})", end.reason.or_empty(), end.exit_code);
        if let Some((started, finished)) = timestamp(&end.started_at).zip(timestamp(&end.finished_at))
            && started.as_second() > 0
        {
            text += &match finished.duration_since(started).as_secs() {
                // The runtime takes the two times from different places, so the end can seem to come first.
                ..=0 => " at once".to_owned(),
                seconds => format!(" after {seconds} s"),
            };
        }
        match self.resource(Side::Limits, "memory") {
            Some(limit) if end.reason.or_empty() == "OOMKilled" => format!("{text}, limit {limit}"),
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
pub fn containers(object: &dyn KubeObject) -> Vec<Container<'_>> {
    let Some(pod_spec) = object.pod_spec() else { return Vec::new() };
    let reported = object.as_kind::<Pod>().map(Pod::status);
    let lists = [
        (pod_spec.init_containers.or_empty(), reported.map(|it| it.init_container_statuses.or_empty()), true),
        (&pod_spec.containers, reported.map(|it| it.container_statuses.or_empty()), false),
    ];
    let mut all = Vec::new();
    for (specs, statuses, is_early) in lists {
        all.extend(specs.iter().map(|spec| Container {
            spec,
            status: statuses.unwrap_or_default().iter().find(|status| status.name == spec.name),
            is_init: is_early && spec.restart_policy.or_empty() != "Always",
        }));
    }
    all
}

/// The ports that its containers declare.
pub fn ports(pod: &Pod) -> impl Iterator<Item = &ContainerPort> {
    containers(pod).into_iter().flat_map(|container| container.spec.ports.or_empty())
}

pub fn node_name(pod: &Pod) -> Option<&str> {
    pod.spec().node_name.as_deref()
}

/// A finished pod holds nothing on its node.
pub fn is_finished(pod: &Pod) -> bool {
    matches!(pod.status().phase.or_empty(), "Succeeded" | "Failed")
}

/// The pod's `Ready` condition can lag behind a container's death, so both must agree.
pub fn is_ready(pod: &Pod) -> bool {
    pod.is("Ready") && containers(pod).iter().all(|container| container.is_init || container.is_running())
}

/// Why the scheduler found no node, if it has said so.
pub fn unschedulable(pod: &Pod) -> Option<&str> {
    pod.condition("PodScheduled").filter(|scheduled| scheduled.status == "False").map(|it| it.message)
}

/// The image that cannot be pulled, if there is one.
pub fn unpullable_image(pod: &Pod) -> Option<&str> {
    containers(pod).into_iter().find(Container::cannot_pull).map(|container| container.spec.image.or_empty())
}

/// Whether `event` is the node's own report of an OOM kill at this `end`, which some runtimes call a plain `Error`.
pub fn witnesses_oom(event: &Event, pod: &Pod, container: &Container, end: &End) -> bool {
    let times = timestamp(&event.last_timestamp).zip(timestamp(&end.finished_at));
    end.reason.or_empty() == "Error"
        && end.exit_code == 137
        && container.resource(Side::Limits, "memory").is_some()
        && matches!(event.reason.or_empty(), "SystemOOM" | "OOMKilling")
        && event.involved_object.name.as_deref() == node_name(pod)
        && times.is_some_and(|(seen, ended)| seen.duration_since(ended).as_secs().abs() <= 2)
}

/// The pod's state in a few words.
pub fn describe(pod: &Pod) -> String {
    if let Some(why) = unschedulable(pod) {
        // The rest is about preemption, and the same for nearly every pod.
        return format!("Pending: {}", shorten(why.split(". ").next().unwrap_or(why), 160));
    }
    if let Some(reason) = pod.status().reason.as_deref() {
        return format!("{reason}: {}", shorten(pod.status().message.or_empty(), 160));
    }
    if is_ready(pod) {
        return "Ready".to_owned();
    }
    let all = containers(pod);
    let finished_init = |c: &Container| c.is_init && c.current_end().is_some_and(|end| end.exit_code == 0);
    match all.iter().find(|c| !finished_init(c) && (c.is_init || !c.is_running())) {
        _ if node_name(pod).is_none() => "Pending".to_owned(),
        Some(container) if all.len() > 1 => format!("container {}: {}", container.name(), container.describe()),
        Some(container) => container.describe(),
        None => "running, but not Ready".to_owned(),
    }
}

/// What the scheduler counts for one side of the resource `name`: the larger of the
/// containers together and the costliest moment of start-up, unless the pod states its own figure, plus overhead.
pub fn effective(pod: &Pod, side: Side, name: &str) -> Quantity {
    let mut together = Quantity::ZERO;
    let mut start_up = Quantity::ZERO;
    let resize_refused = pod.condition("PodResizePending").is_some_and(|pending| pending.reason == "Infeasible");
    for container in containers(pod) {
        let declared = amount(container.declared(side, name)).unwrap_or_default();
        let in_force = amount(container.resource(side, name)).unwrap_or_default();
        let own = if resize_refused { in_force } else { declared.max(in_force) };
        if container.is_init {
            start_up = start_up.max(together + own);
        } else {
            together = together + own;
        }
    }
    let total = amount(side.of(&pod.spec().resources, name)).unwrap_or(together.max(start_up));
    let overhead = amount(written(&pod.spec().overhead, name)).unwrap_or_default();
    if side == Side::Limits && total == Quantity::ZERO { total } else { total + overhead }
}

/// What `node` offers to pods of the resource `name`.
pub fn allocatable(node: &Node, name: &str) -> Quantity {
    amount(written(&node.status().allocatable, name)).unwrap_or_default()
}

/// The pods that hold a share of `node`.
pub fn on_node<'a>(pods: impl IntoIterator<Item = &'a Pod>, node: &str) -> impl Iterator<Item = &'a Pod> {
    pods.into_iter().filter(move |pod| node_name(pod) == Some(node) && !is_finished(pod))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::object::parsed;

    fn asking(cpu: &str) -> Value {
        json!({"name": cpu, "resources": {"requests": {"cpu": cpu}}})
    }

    fn cpu_of(spec: Value) -> String {
        effective(&parsed(json!({"kind": "Pod", "spec": spec})), Side::Requests, "cpu").as_cpu()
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
        let pod: Pod = parsed(json!({"kind": "Pod", "spec": {"containers": [{"name": "app"}]}}));
        let end = json!({
            "reason": "Error", "exitCode": 1, "startedAt": "2026-01-01T00:00:01Z", "finishedAt": "2026-01-01T00:00:00Z",
        });
        assert_eq!(containers(&pod)[0].describe_end(&serde_json::from_value(end).unwrap()), "Error (1) at once");
    }

    #[test]
    fn pod_level_resources_replace_the_sum_and_overhead_is_added() {
        let spec =
            json!({"containers": [asking("1")], "resources": {"requests": {"cpu": 2}}, "overhead": {"cpu": "5m"}});
        assert_eq!(cpu_of(spec), "2005m");
    }
}
