//! Pods that are not Ready or fail a probe, though nothing has ended or been refused.

use jiff::SignedDuration;

use super::evidence::{USUAL_START, is_about, last_seen, quote};
use super::{Cause, Evidence, Explanation, signs};
use crate::object::{Event, KubeObject, OrEmpty, Parts, Pod};
use crate::pod::{self, Container};
use crate::text::joined;

/// After this many events about one object, the kubelet reports only a few more.
const EVENT_BURST: i32 = 20;

pub fn failing_probe(evidence: &Evidence, pod: &Pod, container: &Container) -> Option<Explanation> {
    let since = container.running_since()?;
    if container.status?.ready {
        return None;
    }
    let probe = if container.status?.started == Some(false) { "startup" } else { "readiness" };
    let failure = evidence.container_events(pod, container, "Unhealthy").into_iter().find(|event| {
        event.message.or_empty().to_lowercase().starts_with(probe) && last_seen(event).is_some_and(|seen| seen >= since)
    })?;
    let summary = format!("Container {} runs, but fails its {probe} probe", container.name());
    let found = Explanation::new(pod, Cause::FailingProbe, summary).fact(quote(failure));
    Some(found.means("Until the probe passes, the pod is not Ready and no Service sends it traffic.").see_events())
}

/// Explains a liveness probe that fails, and has not yet caused a restart.
pub fn failing_liveness(
    evidence: &Evidence,
    pod: &Pod,
    container: &Container,
    warnings: &[&Event],
) -> Option<Explanation> {
    let since = container.running_since()?;
    let failure = warnings.iter().find(|event| {
        is_about(event, container)
            && event.message.or_empty().starts_with("Liveness probe")
            && last_seen(event) >= Some(since)
    })?;
    let probe = container.spec.liveness_probe.or_empty();
    let period = probe.period_seconds.unwrap_or(0);
    let threshold = probe.failure_threshold.unwrap_or(0);
    let goes_on = evidence.since(last_seen(failure)) <= SignedDuration::from_secs(i64::from(period) * 3 + 10)
        || failure.count.unwrap_or(0) >= EVENT_BURST;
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

pub fn being_deleted(pod: &Pod) -> Option<Explanation> {
    let metadata = pod.is_terminating().then_some(&pod.metadata)?;
    let finalizers = joined(metadata.finalizers.or_empty(), ", ");
    let found = Explanation::new(pod, Cause::Terminating, "It is being deleted")
        .fact(format!("Its grace period is {} s.", metadata.deletion_grace_period_seconds.unwrap_or(0)))
        .facts((!finalizers.is_empty()).then(|| format!("It stays until these finalizers are removed: {finalizers}.")));
    Some(found.problem_if(false).see(format!("get {} -o yaml", pod.reference())))
}

/// A pod in which no cause was found must not pass for a healthy one.
pub fn unexplained(evidence: &Evidence, pod: &Pod) -> Option<Explanation> {
    if pod::is_ready(pod) || pod.status().phase.or_empty() == "Succeeded" {
        return None;
    }
    let warning = evidence.events(pod).into_iter().find(signs::is_warning);
    let state = format!("State: {}", pod::describe(pod));
    if evidence.age(pod) < USUAL_START && warning.is_none() {
        let summary = format!("It is {} old, and not Ready yet", evidence.age_in_words(pod));
        return Some(Explanation::new(pod, Cause::Starting, summary).problem_if(false).fact(state).see_description());
    }
    let found = Explanation::new(pod, Cause::Unexplained, "It is not Ready, and podlab finds no cause that it knows");
    Some(found.fact(state).facts(signs::bad_conditions(pod)).facts(warning.map(quote)).see_description())
}
