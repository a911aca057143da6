//! Gives a change time to show all its effects, so that nothing is failed merely for being early.

use std::time::Duration;

use tokio::time::Instant;

use super::{Attempt, Link};
use crate::check::{Judged, Scene, State, is_observed};
use crate::error::{Error, Result};
use crate::object::{Event, KubeObject, OrEmpty, Parts, Pod};
use crate::pod;

const QUIET: Duration = Duration::from_secs(2);
const USUAL_START_UP: Duration = Duration::from_secs(10);

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Motion {
    AtRest,
    /// A pod has been tried, and is not Ready. Only time tells whether it will be.
    Warming,
    /// Something, named here, is certainly still under way.
    Moving(String),
}

fn motion_of(pod: &Pod, events: &[&Event]) -> Motion {
    let is_preempting = pod.status().nominated_node_name.is_some() && pod::node_name(pod).is_none();
    if pod.is_terminating() || is_preempting {
        return Motion::Moving(pod.reference());
    }
    let is_unseen = pod.status().observed_generation.is_some_and(|seen| seen < pod.metadata.generation.unwrap_or(0));
    if pod::is_ready(pod) {
        return if is_unseen || pod.is("PodResizeInProgress") { Motion::Warming } else { Motion::AtRest };
    }
    if pod::is_finished(pod) || pod::unschedulable(pod).is_some() {
        return Motion::AtRest;
    }
    // The pod may name a scheduler that does not exist.
    if pod::node_name(pod).is_none() && !matches!(pod.spec().scheduler_name.or_empty(), "" | "default-scheduler") {
        return Motion::Warming;
    }
    let was_tried = |container: &pod::Container| {
        let is_stuck =
            container.waiting_reason().is_some_and(|reason| !matches!(reason, "ContainerCreating" | "PodInitializing"));
        container.is_running() || is_stuck || container.terminations().next().is_some()
    };
    let is_setback = |event: &&Event| {
        let reason = event.reason.or_empty();
        event.involved_object.uid.or_empty() == pod.uid()
            && reason.starts_with("Failed")
            && reason != "FailedScheduling"
    };
    if pod::containers(pod).iter().any(was_tried) || events.iter().any(is_setback) {
        Motion::Warming
    } else {
        Motion::Moving(pod.reference())
    }
}

fn motion(scene: &Scene, is_wreckable: bool) -> Judged<Motion> {
    let pods = scene.all::<Pod>(None);
    let events = scene.all::<Event>(None);
    let [deployments, sets, nodes] = ["deployment", "replicaset", "node"].map(|kind| scene.list(kind, None));
    // Nothing moves on a node that is down. These credentials may not be allowed to know of any.
    let down: Vec<&str> =
        nodes.into_iter().flatten().filter(|node| !node.is("Ready")).map(|node| node.name()).collect();
    let pods = pods?.into_iter().filter(|pod| pod::node_name(pod).is_none_or(|node| !down.contains(&node)));
    let events = events?;
    let unseen = deployments?
        .chain(sets?)
        .filter(|workload| !is_observed(workload))
        .map(|workload| Motion::Moving(workload.reference()));
    // What waits for a scheduler or a controller may wait for ever, where those can be broken.
    let uncertain = |motion: Motion| if is_wreckable { motion.min(Motion::Warming) } else { motion };
    let of_pod = |pod| match motion_of(pod, &events) {
        motion if pod::node_name(pod).is_none() => uncertain(motion),
        motion => motion,
    };
    Ok(pods.map(of_pod).chain(unseen.map(uncertain)).max().unwrap_or(Motion::AtRest))
}

impl Attempt {
    /// Waits for the lab to come to rest, and fails if something is still under way after `limit`.
    pub async fn settle(&self, link: &Link, limit: Duration) -> Result<()> {
        let start_up = self.step().settle.as_ref().map_or(USUAL_START_UP, |span| span.length);
        let mut grader = self.grader(link, [])?;
        let began = Instant::now();
        let mut last_moved = Instant::now();
        let mut last_stirred = Instant::now();
        loop {
            let seen = grader.next(|scene| motion(scene, link.abilities.wreckable)).await?;
            let seen = seen.unwrap_or_else(|unseen| match unseen.state {
                // The API server is broken, and not merely slow.
                State::Missing => Motion::AtRest,
                _ => Motion::Moving(format!("its lists ({})", unseen.observed)),
            });
            match grader.under_way().map_or(seen, |what| Motion::Moving(format!("its control plane ({what})"))) {
                Motion::Moving(what) if began.elapsed() > limit => {
                    return Err(Error::environment(format!(
                        "the cluster did not come to rest: it is still busy with {what}"
                    )));
                }
                Motion::Moving(_) => (last_moved, last_stirred) = (Instant::now(), Instant::now()),
                Motion::Warming => last_stirred = Instant::now(),
                Motion::AtRest => {}
            }
            if last_stirred.elapsed() >= QUIET || last_moved.elapsed() >= start_up.max(QUIET) {
                return Ok(());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::object::parsed;

    fn motion_with(state: serde_json::Value, event: &str) -> Motion {
        let spec = json!({"nodeName": "node1", "containers": [{"name": "app"}]});
        let status = json!({"containerStatuses": [{"name": "app", "state": state}]});
        let pod =
            parsed(json!({"kind": "Pod", "metadata": {"name": "web", "uid": "1"}, "spec": spec, "status": status}));
        motion_of(&pod, &[&parsed(json!({"type": "Warning", "reason": event, "involvedObject": {"uid": "1"}}))])
    }

    #[test]
    fn a_pod_that_is_only_slow_to_start_is_waited_for_however_long_it_takes() {
        let creating = json!({"waiting": {"reason": "ContainerCreating"}});
        assert_eq!(motion_with(creating.clone(), "MissingClusterDNS"), Motion::Moving("pod/web".to_owned()));
        assert_eq!(motion_with(creating, "FailedMount"), Motion::Warming);
    }

    #[test]
    fn a_pod_that_names_another_scheduler_is_not_waited_for_without_end() {
        let waiting_for = |name| motion_of(&parsed(json!({"kind": "Pod", "spec": {"schedulerName": name}})), &[]);
        assert_eq!(waiting_for("nobody"), Motion::Warming);
        assert!(matches!(waiting_for("default-scheduler"), Motion::Moving(_)));
    }

    #[test]
    fn a_crashed_pod_gets_time_to_start_again() {
        assert_eq!(motion_with(json!({"waiting": {"reason": "CrashLoopBackOff"}}), "BackOff"), Motion::Warming);
    }
}
