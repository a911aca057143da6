//! Why a container ended. An OOM kill, a probe's kill and a program's own choice can all read 137.

use jiff::SignedDuration;

use super::evidence::{excerpt, last_seen, quote};
use super::{Cause, Evidence, Explanation};
use crate::object::{Event, KubeObject, OrEmpty, Parts, Pod, timestamp};
use crate::pod::{self, Container, End, Side};
use crate::text::counted;

/// The kubelet forgets a crash loop after a run of this length.
const RECOVERED_AFTER: SignedDuration = SignedDuration::from_mins(10);

pub fn explain(evidence: &Evidence, pod: &Pod, container: &Container) -> Option<Explanation> {
    let end = container.terminations().next()?;
    let kills = evidence.container_events(pod, container, "Killing");
    let kill = kills.iter().copied().find(|kill| happened_during(kill, end));
    let witness = evidence.all::<Event>().find(|event| pod::witnesses_oom(event, pod, container, end));
    let must_keep_running = !container.is_init && pod.spec().restart_policy.or_empty() == "Always";
    // A sidecar is stopped when the work of its pod is done.
    let was_done = pod.status().phase.or_empty() == "Succeeded" || end.exit_code == 0 && !must_keep_running;

    let mut found = match (kill, kill.and_then(probe_of)) {
        _ if was_done => return None,
        _ if end.reason.or_empty() == "OOMKilled" => oom_kill(pod, container, None),
        (Some(kill), Some(probe)) => probe_kill(evidence, pod, container, kill, probe),
        (Some(kill), None) => {
            let summary = format!("The kubelet stopped container {}", container.name());
            Explanation::new(pod, Cause::Exit, summary).fact(quote(kill)).see_events()
        }
        _ if witness.is_some() => oom_kill(pod, container, witness),
        _ => {
            let other_kill = kills.iter().find(|kill| probe_of(kill).is_some());
            plain_exit(evidence, pod, container, end)
                .facts(other_kill.map(|kill| format!("Of another run: {}", quote(kill))))
        }
    };
    found.evidence.insert(0, history(container, end));
    let running_since = container.running_since();
    Some(found.problem_if(running_since.is_none_or(|since| evidence.taken_at.duration_since(since) < RECOVERED_AFTER)))
}

fn history(container: &Container, end: &End) -> String {
    let now = if container.is_running() { "running again" } else { container.waiting_reason().unwrap_or("ended") };
    let restarts = counted(container.restarts(), "restart");
    format!("Last end: {}. Now {now}, with {restarts}.", container.describe_end(end))
}

/// Repeats of an event are folded into one, which spans them all.
fn happened_during(event: &Event, run: &End) -> bool {
    let first_seen = timestamp(&event.first_timestamp).or(event.event_time.as_ref().map(|time| time.0));
    first_seen <= timestamp(&run.finished_at) && last_seen(event) >= timestamp(&run.started_at)
}

/// Only its message tells a probe's `Killing` event from any other.
fn probe_of(kill: &Event) -> Option<&'static str> {
    ["liveness", "startup"].into_iter().find(|probe| kill.message.or_empty().contains(&format!("failed {probe} probe")))
}

fn oom_kill(pod: &Pod, container: &Container, witness: Option<&Event>) -> Explanation {
    let summary = format!("The kernel killed container {} for want of memory", container.name());
    let found = Explanation::new(pod, Cause::OomKill, summary).facts(witness.map(quote)).see_description();
    let found = if witness.is_some() { found.see_cluster("describe nodes") } else { found };
    match (container.resource(Side::Limits, "memory"), Side::Limits.of(&pod.spec().resources, "memory")) {
        (None, None) => found.fact("It has no memory limit.").means(
            "With no limit, the kernel kills only when the node runs out, and prefers processes that hold much \
             and request little. Request what the program needs, and limit whatever grows.",
        ),
        (own, shared) => found
            .facts(shared.filter(|_| own.is_none()).map(|limit| format!("The pod as a whole is limited to {limit}.")))
            .means(
                "Memory cannot be slowed down as CPU can, so a container that reaches its limit is killed, with no \
                 warning in its log. Raise the limit, or make the program hold less.",
            ),
    }
}

fn probe_kill(evidence: &Evidence, pod: &Pod, container: &Container, kill: &Event, probe: &str) -> Explanation {
    let failures = evidence.container_events(pod, container, "Unhealthy");
    let failure = failures.into_iter().find(|event| event.message.or_empty().to_lowercase().starts_with(probe));
    let settings =
        if probe == "startup" { &container.spec.startup_probe } else { &container.spec.liveness_probe }.or_empty();
    let [delay, period, timeout, threshold] =
        [settings.initial_delay_seconds, settings.period_seconds, settings.timeout_seconds, settings.failure_threshold]
            .map(Option::unwrap_or_default);
    let summary = format!("The kubelet killed container {} because its {probe} probe failed", container.name());
    Explanation::new(pod, Cause::ProbeKill, summary)
        .facts(failure.into_iter().chain([kill]).map(quote))
        .fact(format!(
            "The probe: delay {delay} s, period {period} s, timeout {timeout} s, failure threshold {threshold}."
        ))
        .means(
            "The kubelet sends SIGTERM, then SIGKILL after the grace period, which reads 137 just as an OOM kill \
             does. Check what the probe asks, and whether it gives the program time to start.",
        )
        .see_events()
}

/// The setting that explains the last words of a log.
fn restriction(pod: &Pod, container: &Container, log: &str) -> Option<String> {
    let own = container.spec.security_context.or_empty();
    let user = own.run_as_user.or(pod.spec().security_context.or_empty().run_as_user).filter(|user| *user != 0);
    let log = log.to_lowercase();
    if log.contains("read-only file system") && own.read_only_root_filesystem == Some(true) {
        return Some("Its securityContext has readOnlyRootFilesystem, so it can write only to its volumes.".to_owned());
    }
    let is_refused = log.contains("permission denied") || log.contains("operation not permitted");
    let dropped = own
        .capabilities
        .or_empty()
        .drop
        .or_empty()
        .first()
        .map(|_| "Its securityContext drops capabilities.".to_owned());
    user.map(|user| format!("Its securityContext runs it as user {user}.")).or(dropped).filter(|_| is_refused)
}

fn plain_exit(evidence: &Evidence, pod: &Pod, container: &Container, end: &End) -> Explanation {
    let name = container.name();
    let code = end.exit_code;
    let ended = |cause| Explanation::new(pod, cause, format!("Container {name} ended with exit code {code}"));
    let found = match code {
        _ if end.reason.or_empty() == "StartError" => {
            Explanation::new(pod, Cause::Exit, format!("The runtime could not start container {name}"))
        }
        137 => ended(Cause::Exit137)
            .fact("The reason is not OOMKilled, and no event ties this run to a probe.")
            .facts(container.resource(Side::Limits, "memory").map(|limit| {
                format!(
                    "It may have reached its memory limit of {limit}: where systemd manages the cgroups, as on kind \
                     and minikube, an OOM kill can be reported as Error."
                )
            }))
            .means(
                "137 means only SIGKILL, or a program that chose that code. It does not prove a lack of memory. \
                 Read the log of the run that ended.",
            ),
        0 => ended(Cause::Exit).means(
            "With restartPolicy Always, even a program that succeeds is started again. Work that ends belongs in a Job.",
        ),
        _ => ended(Cause::Exit).means("Kubernetes records only the code. The cause is in the log of the run that ended."),
    };
    let previous = if container.current_end().is_some() { "" } else { " --previous" };
    let log = if end.reason.or_empty() == "StartError" { Vec::new() } else { evidence.last_lines(pod, container) };
    found
        .facts(&log)
        .facts(restriction(pod, container, &log.concat()))
        .facts(end.message.as_deref().map(|message| format!("Message: {}", excerpt(message))))
        .see_description()
        .see(format!("logs {} -c {name}{previous}", pod.name()))
}
