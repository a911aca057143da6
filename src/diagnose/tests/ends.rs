use jiff::SignedDuration;

use super::*;
use crate::check::Instance;
use crate::check::counters::Counters;

#[test]
fn three_ends_with_code_137_get_three_causes() {
    let evidence = shop();
    assert_shows(&only(&evidence, "hog", Cause::OomKill), "limit 40Mi");
    let probed = only(&evidence, "probed", Cause::ProbeKill);
    assert_shows(&probed, "Error (137)");
    assert_shows(&probed, "can't open '/healthy'");
    assert_shows(&only(&evidence, "quitter", Cause::Exit137), "Error (137)");
}

#[test]
fn an_oom_kill_that_the_runtime_calls_an_error_still_points_to_the_limit() {
    let mut evidence = shop();
    evidence.objects.retain(|object| object.kind() != "Event");
    edit(&mut evidence, "hog", |pod| {
        let status = &mut pod["status"]["containerStatuses"][0];
        for path in ["/state/terminated/reason", "/lastState/terminated/reason"] {
            if let Some(reason) = status.pointer_mut(path) {
                *reason = "Error".into();
            }
        }
    });
    assert_shows(&only(&evidence, "hog", Cause::Exit137), "may have reached its memory limit of 40Mi");
    assert!(!only(&evidence, "quitter", Cause::Exit137).evidence.iter().any(|fact| fact.contains("memory limit")));
}

#[test]
fn a_probe_is_not_blamed_without_its_event() {
    let mut evidence = shop();
    evidence.objects.retain(|object| object.kind() != "Event");
    assert_eq!(causes(&evidence, "probed"), [Cause::Exit137]);
}

#[test]
fn a_probe_that_killed_an_earlier_run_is_mentioned_and_not_blamed() {
    let mut evidence = shop();
    for event in evidence.objects.iter_mut().filter(|object| object.json()["reason"] == "Killing") {
        let mut json = event.json().0.clone();
        json["firstTimestamp"] = "2020-01-01T00:00:00Z".into();
        json["lastTimestamp"] = "2020-01-01T00:00:00Z".into();
        *event = parsed(json);
    }
    assert_shows(&only(&evidence, "probed", Cause::Exit137), "Of another run");
}

#[test]
fn a_kill_that_was_followed_by_a_long_run_is_only_a_note() {
    let mut evidence = shop();
    let running = serde_json::json!({"running": {"startedAt": evidence.taken_at.to_string()}});
    edit(&mut evidence, "hog", |pod| {
        let status = &mut pod["status"]["containerStatuses"][0];
        if status["state"]["terminated"].is_object() {
            status["lastState"] = status["state"].take();
        }
        status["state"] = running;
    });
    let is_problem =
        |evidence: &Evidence| why(evidence, "hog").iter().any(|e| e.cause == Cause::OomKill && e.is_problem);
    assert!(is_problem(&evidence));
    evidence.taken_at += SignedDuration::from_mins(11);
    assert!(!is_problem(&evidence));
}

#[test]
fn a_pod_over_its_storage_limit_was_evicted_and_its_exit_code_is_not_explained() {
    let evicted = only(&shop(), "scratch", Cause::Evicted);
    assert_eq!(evicted.summary, "The kubelet evicted it for going over its own storage limit");
}

#[test]
fn an_eviction_for_memory_shows_what_the_pod_had_requested() {
    // The captured eviction was for storage. One for memory differs from it in the message.
    let mut evidence = shop();
    edit(&mut evidence, "scratch", |it| {
        it["status"]["message"] =
            "The node was low on resource: memory. Threshold quantity: 150Mi, available: 98304Ki. ".into()
    });
    let evicted = only(&evidence, "scratch", Cause::Evicted);
    assert_eq!(evicted.summary, "The kubelet evicted it because node1 was low on memory");
    assert_shows(&evicted, "It requested no memory. Its QoS class is BestEffort");
}

fn spinner_with(count: impl Fn(Instance, Counters) -> Throttling, throttled_periods: u64, periods: u64) -> Evidence {
    let mut evidence = shop();
    let pod = evidence.here::<Pod>().find(|pod| pod.name() == "spinner").unwrap();
    let counted = Counters { at_millis: 3020, periods, throttled_periods, ..Counters::default() };
    evidence.throttling = vec![count(Instance::of(pod, &pod::containers(pod)[0]), counted)];
    evidence
}

#[test]
fn throttling_is_a_problem_in_a_live_window_and_a_note_in_totals() {
    let live = only(&spinner_with(Throttling::in_window, 29, 30), "spinner", Cause::Throttled);
    assert_shows(&live, "In the last 3 s, it was stopped in 29 of the 30 periods in which it ran (96%)");
    assert!(live.is_problem);
    assert!(!only(&spinner_with(Throttling::in_total, 29, 30), "spinner", Cause::Throttled).is_problem);
}

#[test]
fn an_idle_container_that_the_measuring_woke_is_not_called_throttled() {
    assert_eq!(causes(&spinner_with(Throttling::in_window, 2, 3), "spinner"), []);
}
