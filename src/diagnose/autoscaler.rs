//! An autoscaler that has nothing to scale, nothing to go by, or no room left.

use super::evidence::{WORKLOADS, state_of};
use super::{Cause, Evidence, Explanation};
use crate::object::{Condition, HorizontalPodAutoscaler, KubeObject, OrEmpty, Parts, Pod};
use crate::pod::{self, Side};

pub fn explain(evidence: &Evidence, autoscaler: &HorizontalPodAutoscaler) -> Option<Explanation> {
    let wanted = &autoscaler.spec().scale_target_ref;
    let Some(target) = evidence.find(&wanted.kind, autoscaler.namespace(), &wanted.name) else {
        let kind = WORKLOADS.into_iter().find(|kind| wanted.kind == *kind)?;
        return evidence.missing(autoscaler, kind, autoscaler.namespace(), &wanted.name);
    };
    let blind =
        autoscaler.condition("ScalingActive").filter(|it| it.status == "False" && it.reason != "ScalingDisabled");
    let is_at_most = |limited: &Condition| limited.status == "True" && limited.reason == "TooManyReplicas";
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
        let summary = format!("It would go past its maxReplicas of {}", autoscaler.spec().max_replicas);
        Explanation::new(autoscaler, Cause::Idle, summary).fact(state_of(limited)).problem_if(false)
    };
    Some(found.see_description())
}

/// The container and the resource that lack a request. It looks at a pod if there is one,
/// since a LimitRange may have filled the request in.
fn unrequested<'a>(
    evidence: &'a Evidence,
    autoscaler: &'a HorizontalPodAutoscaler,
    target: &'a dyn KubeObject,
) -> Option<(&'a str, &'a str)> {
    let is_its = |pod: &&Pod| !pod.is_terminating() && evidence.lineage(*pod).any(|owner| owner.uid() == target.uid());
    let sample = evidence.here::<Pod>().find(is_its).map_or(target, |pod| pod);
    let metrics = autoscaler.spec().metrics.or_empty().iter().filter_map(|metric| metric.resource.as_ref());
    metrics.filter(|metric| metric.target.type_ == "Utilization").find_map(|metric| {
        let resource = metric.name.as_str();
        let lacks = |it: &pod::Container| {
            !it.is_init && it.declared(Side::Requests, resource).or(it.declared(Side::Limits, resource)).is_none()
        };
        let container = pod::containers(sample).into_iter().find(lacks)?;
        Side::Requests.of(&sample.pod_spec()?.resources, resource).is_none().then_some((container.name(), resource))
    })
}
