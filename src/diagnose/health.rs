//! Pods that are not Ready or fail a probe, though nothing has ended or been refused.

use jiff::SignedDuration;

use super::evidence::{USUAL_START, is_about, last_seen, quote};
use super::{Cause, Evidence, Explanation, signs};
use crate::object::{Fields, Object};
use crate::pod::{self, Container};
use crate::text::joined;

/// After this many, the kubelet reports only a few of an object's events.
const EVENT_BURST: i64 = 20;

pub fn failing_probe(evidence: &Evidence, pod: &Object, container: &Container) -> Option<Explanation> {
    let since = container.status["state"]["running"]["startedAt"].time()?;
    if container.status["ready"] == true {
        return None;
    }
    let probe = if container.status["started"] == false { "startup" } else { "readiness" };
    let failure = evidence.container_events(pod, container, "Unhealthy").into_iter().find(|event| {
        event["message"].text().to_lowercase().starts_with(probe) && last_seen(event).is_some_and(|seen| seen >= since)
    })?;
    let summary = format!("Container {} runs, but fails its {probe} probe", container.name());
    let found = Explanation::new(pod, Cause::FailingProbe, summary).fact(quote(failure));
    Some(found.means("Until the probe passes, the pod is not Ready and no Service sends it traffic.").see_events())
}

/// Before the restart that it leads to.
pub fn failing_liveness(
    evidence: &Evidence,
    pod: &Object,
    container: &Container,
    warnings: &[&Object],
) -> Option<Explanation> {
    let since = container.status["state"]["running"]["startedAt"].time()?;
    let failure = warnings.iter().find(|event| {
        is_about(event, container)
            && event["message"].text().starts_with("Liveness probe")
            && last_seen(event) >= Some(since)
    })?;
    let [period, threshold] =
        ["periodSeconds", "failureThreshold"].map(|key| container.spec["livenessProbe"][key].number());
    let goes_on = evidence.since(last_seen(failure)) <= SignedDuration::from_secs(period.saturating_mul(3) + 10)
        || failure["count"].number() >= EVENT_BURST;
    let how = if goes_on {
        "fails its liveness probe, and will be restarted if that goes on"
    } else {
        "has failed its liveness probe"
    };
    let found = Explanation::new(pod, Cause::FailingProbe, format!("Container {} {how}", container.name()))
        .fact(quote(failure))
        .fact(format!("It is tested every {period} s, and restarted after {threshold} failures in a row."));
    Some(
        found
            .means("Check the probe's port, path or command against what the program serves.")
            .problem_if(goes_on)
            .see_events(),
    )
}

pub fn being_deleted(pod: &Object) -> Option<Explanation> {
    let metadata = pod.is_terminating().then(|| &pod["metadata"])?;
    let finalizers = joined(metadata["finalizers"].items().iter().map(Fields::text), ", ");
    let found = Explanation::new(pod, Cause::Terminating, "It is being deleted")
        .fact(format!("Its grace period is {} s.", metadata["deletionGracePeriodSeconds"].number()))
        .facts((!finalizers.is_empty()).then(|| format!("It stays until these finalizers are removed: {finalizers}.")));
    Some(found.problem_if(false).see(format!("get {} -o yaml", pod.reference())))
}

/// For a pod in which no cause was found: it must not pass for a healthy one.
pub fn unexplained(evidence: &Evidence, pod: &Object) -> Option<Explanation> {
    if pod::is_ready(pod) || pod["status"]["phase"] == "Succeeded" {
        return None;
    }
    let warning = evidence.events(pod).into_iter().find(signs::is_warning);
    let age = pod["metadata"]["creationTimestamp"].time().map(|created| evidence.taken_at.duration_since(created));
    let found = match age.filter(|age| *age < USUAL_START && warning.is_none()) {
        Some(age) => {
            let summary = format!("It is {} s old, and not Ready yet", age.as_secs().max(0));
            Explanation::new(pod, Cause::Starting, summary).problem_if(false)
        }
        None => Explanation::new(pod, Cause::Unexplained, "It is not Ready, and podlab finds no cause that it knows"),
    };
    let conditions = if found.is_problem { signs::bad_conditions(pod) } else { Vec::new() };
    Some(
        found
            .fact(format!("State: {}", pod::describe(pod)))
            .facts(conditions)
            .facts(warning.map(quote))
            .see_description(),
    )
}
