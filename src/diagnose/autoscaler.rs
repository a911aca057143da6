//! An autoscaler that has nothing to scale, nothing to go by, or no room left.

use serde_json::Value;

use super::evidence::{WORKLOADS, state_of};
use super::{Cause, Evidence, Explanation};
use crate::object::{Fields, Object};
use crate::pod;

pub fn explain(evidence: &Evidence, autoscaler: &Object) -> Option<Explanation> {
    let (spec, wanted) = (&autoscaler["spec"], &autoscaler["spec"]["scaleTargetRef"]);
    let Some(target) = evidence.beside(autoscaler, wanted["kind"].text(), wanted["name"].text()) else {
        let kind = WORKLOADS.into_iter().find(|kind| wanted["kind"] == *kind)?;
        return evidence.missing(autoscaler, kind, autoscaler.namespace(), wanted["name"].text());
    };
    let blind =
        autoscaler.condition("ScalingActive").filter(|it| it["status"] == "False" && it["reason"] != "ScalingDisabled");
    let is_at_most = |limited: &&Value| limited["status"] == "True" && limited["reason"] == "TooManyReplicas";
    let found = if let Some((container, resource)) = unrequested(evidence, autoscaler, target) {
        Explanation::new(
            autoscaler,
            Cause::NoMetrics,
            format!("Container {container} of {} requests no {resource}", target.reference()),
        )
        .fact(format!("The autoscaler aims for a percentage of the {resource} request."))
        .means("Without a request in every container there is no percentage, and nothing is scaled.")
    } else if let Some(blind) = blind {
        Explanation::new(autoscaler, Cause::NoMetrics, "It gets no figures, and so scales nothing")
            .fact(state_of(blind))
            .means("CPU and memory come from metrics-server, and only for pods that have been Ready for a while.")
            .see("top pods")
    } else {
        let limited = autoscaler.condition("ScalingLimited").filter(is_at_most)?;
        let summary = format!("It would go past its maxReplicas of {}", spec["maxReplicas"].number());
        Explanation::new(autoscaler, Cause::Idle, summary).fact(state_of(limited)).problem_if(false)
    };
    Some(found.see_description())
}

/// From a pod where there is one, since a LimitRange may have filled the request in.
fn unrequested<'a>(evidence: &'a Evidence, autoscaler: &'a Object, target: &'a Object) -> Option<(&'a str, &'a str)> {
    let is_its =
        |pod: &&Object| !pod.is_terminating() && evidence.lineage(pod).any(|owner| owner.uid() == target.uid());
    let sample = evidence.here("Pod").find(is_its).unwrap_or(target);
    let metrics = autoscaler["spec"]["metrics"].items().iter().map(|metric| &metric["resource"]);
    metrics.filter(|metric| metric["target"]["type"] == "Utilization").find_map(|metric| {
        let resource = metric["name"].text();
        let lacks = |it: &pod::Container| {
            !it.is_init && ["requests", "limits"].iter().all(|side| it.spec["resources"][side][resource].is_null())
        };
        let container = pod::containers(sample).into_iter().find(lacks)?;
        sample.pod_spec()["resources"]["requests"][resource].is_null().then_some((container.name(), resource))
    })
}
