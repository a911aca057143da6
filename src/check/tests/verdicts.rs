use proptest::prelude::*;
use serde_json::json;

use super::*;

const OOM: &str = "{pods: deployment/hog, terminated: {reason: OOMKilled, exitCode: 137}}";
const READY: &str = "{pods: deployment/hog, ready: true}";
const SAME_PROGRAM: &str = "unchanged: {object: deployment/hog, fields: [image, command, args]}";

fn status(pod: &mut Value) -> &mut Value {
    &mut pod["status"]["containerStatuses"][0]
}

fn container(workload: &mut Value) -> &mut Value {
    &mut workload["spec"]["template"]["spec"]["containers"][0]
}

#[test]
fn a_kill_is_found_in_state_and_in_last_state() {
    let finding = Stage::of(CRASH_LOOP).judge_with(OOM, &[]);
    assert_eq!(finding.state, State::Pass);
    assert!(finding.observed.contains("OOMKilled (137)") && finding.observed.ends_with("limit 100Mi"), "{finding:?}");
    assert!(finding.object.unwrap().starts_with("pod/hog-"));
    let mut just_killed =
        Stage::of(CRASH_LOOP).edit("Pod", |pod| status(pod)["state"] = status(pod)["lastState"].take());
    assert_eq!(just_killed.state(OOM), State::Pass);
    assert_eq!(Stage::of(FIXED).state(OOM), State::Fail);
}

#[test]
fn a_plain_137_is_an_oom_kill_only_when_the_node_saw_one() {
    let plain = || {
        Stage::of(CRASH_LOOP).edit("Pod", |pod| {
            status(pod)["lastState"]["terminated"]["reason"] = json!("Error");
            status(pod)["lastState"]["terminated"]["finishedAt"] = json!("2026-01-01T00:00:10Z");
        })
    };
    let with_report_at = |time: &str| {
        let mut stage = plain();
        let about = json!({"name": "node1"});
        stage.objects.push(Object(
            json!({"kind": "Event", "reason": "SystemOOM", "involvedObject": about, "lastTimestamp": time}),
        ));
        stage
    };
    assert_eq!(plain().state(OOM), State::Fail);
    assert_eq!(with_report_at("2026-01-01T00:00:09Z").state(OOM), State::Pass);
    assert_eq!(with_report_at("2026-01-01T00:05:00Z").state(OOM), State::Fail);
}

#[test]
fn a_healthy_pod_of_an_old_revision_does_not_pass_for_the_new_one() {
    assert_eq!(Stage::of(FIXED).state(READY), State::Pass);
    let finding = Stage::of(STALLED).judge_with(READY, &[]);
    assert_eq!(finding.state, State::Fail);
    assert!(finding.observed.contains("Insufficient cpu"), "{finding:?}");
    assert_eq!(Stage::of(STALLED).state("{object: deployment/hog, rolledOut: true}"), State::Fail);
    assert_eq!(Stage::of(FIXED).state("{object: deployment/hog, rolledOut: true}"), State::Pass);
}

#[test]
fn a_template_that_no_pod_runs_does_not_pass() {
    let mut paused = Stage::of(FIXED).edit("Deployment", |deployment| container(deployment)["image"] = json!("other"));
    assert_eq!(paused.state(READY), State::Missing);
    let mut unseen = Stage::of(FIXED).edit("Deployment", |deployment| deployment["metadata"]["generation"] = json!(99));
    assert_eq!(unseen.state(READY), State::Waiting);
}

#[test]
fn terminating_pods_and_pods_that_only_share_labels_do_not_count() {
    for (key, value) in [("deletionTimestamp", json!("2026-01-01T00:00:00Z")), ("ownerReferences", json!([]))] {
        assert_eq!(
            Stage::of(FIXED).edit("Pod", |pod| pod["metadata"][key] = value.clone()).state(READY),
            State::Missing
        );
    }
}

#[test]
fn ready_needs_as_many_pods_as_the_workload_asks_for() {
    let mut short = Stage::of(FIXED).edit("Deployment", |deployment| deployment["spec"]["replicas"] = json!(3));
    assert_eq!(short.state(READY), State::Fail);
    assert_eq!(short.state("{pods: deployment/hog, ready: true, match: any}"), State::Pass);
}

#[test]
fn a_limit_is_judged_by_value_both_in_force_and_as_declared() {
    let limit = |comparison: &str| format!("{{pods: deployment/hog, resources: {{limits.memory: {comparison}}}}}");
    assert_eq!(Stage::of(FIXED).state(&limit("209715200")), State::Pass);
    assert_eq!(Stage::of(FIXED).state(&limit("{atMost: 200M}")), State::Fail);
    let resized = || Stage::of(FIXED).edit("Pod", |pod| status(pod)["resources"]["limits"]["memory"] = json!("150Mi"));
    assert_eq!(resized().state(&limit("{atLeast: 180Mi}")), State::Fail);
    assert_eq!(resized().state(&limit("{atMost: 180Mi}")), State::Fail);
    for none in [json!({}), json!({"memory": "0"})] {
        let mut unlimited = Stage::of(FIXED).edit("Pod", |pod| status(pod)["resources"]["limits"] = none.clone());
        assert_eq!(unlimited.state(&limit("{atMost: 256Mi}")), State::Fail);
    }
}

#[test]
fn unchanged_ignores_recreation_spelling_and_a_renamed_container() {
    let mut respelled = Stage::of(FIXED).without("Pod").edit("Deployment", |deployment| {
        deployment["metadata"]["uid"] = json!("another");
        let container = container(deployment);
        let words = container["command"].as_array().unwrap().clone();
        (container["command"], container["args"]) = (json!(words[..1]), json!(words[1..]));
        (container["image"], container["name"]) = (json!("docker.io/library/busybox:1.37"), json!("busybox"));
    });
    assert_eq!(respelled.state(SAME_PROGRAM), State::Pass);
}

#[test]
fn unchanged_catches_a_new_command_a_swapped_image_and_a_deletion() {
    let mut idle =
        Stage::of(FIXED).edit("Deployment", |deployment| container(deployment)["command"] = json!(["sleep", "9"]));
    assert_eq!(idle.judge_with(SAME_PROGRAM, &[]).observed, "deployment/hog: command is now sleep 9");
    let mut swapped = Stage::of(FIXED).edit("Pod", |pod| pod["spec"]["containers"][0]["image"] = json!("other"));
    assert_eq!(swapped.state(SAME_PROGRAM), State::Fail);
    assert_eq!(Stage::of(FIXED).without("Deployment").state(SAME_PROGRAM), State::Missing);
}

#[test]
fn only_absent_and_count_pass_on_nothing() {
    let mut empty = Stage::of(FIXED).without("Pod");
    assert_eq!(empty.state("{pods: deployment/hog, absent: true}"), State::Pass);
    assert_eq!(empty.state("{object: pod -l app=hog, count: 0}"), State::Pass);
    assert_eq!(Stage::of(FIXED).state("{object: pod -l app!=hog, count: 0}"), State::Pass);
    assert_eq!(Stage::of(FIXED).state("{object: pod -l app, count: 0}"), State::Fail);
}

#[test]
fn not_must_hold_for_every_pod() {
    let not_ready = "not: {object: pod, fields: {status.phase: Pending}}";
    assert_eq!(Stage::of(FIXED).state(not_ready), State::Pass);
    assert_eq!(Stage::of(STALLED).state(not_ready), State::Fail);
}

#[test]
fn keys_that_make_no_sense_together_are_refused() {
    for (yaml, cause) in [
        ("{ready: true}", "needs `pods`"),
        ("{pods: pod}", "tests nothing"),
        ("{pods: pod, resources: {limits.memory: 256MB}}", "not a quantity"),
        ("{pods: pod, resources: {limit.memory: 1}}", "not a resource"),
        ("{object: pod, fields: {spec: {}}}", "comparison is empty"),
        ("{not: {pods: pod, ready: true, holds: 3s}}", "outermost"),
        ("{ask: What, answer: d, choices: [x, y]}", "does not fit"),
    ] {
        let check: Check = serde_json::from_value(serde_saphyr::from_str(yaml).unwrap()).unwrap();
        assert!(check.validate().unwrap_err().contains(cause), "{yaml}");
    }
}

/// Any nesting of `all`, `any` and `not` over tests that need an object.
fn formula() -> impl Strategy<Value = String> {
    let tests = [
        "ready: true",
        "ready: false",
        "restarts: 0",
        "running: false",
        "exists: true",
        "scheduled: false",
        "fields: {spec.x: {set: false}}",
        "event: {reason: Killing}",
    ];
    let leaf = prop::sample::select(tests.to_vec()).prop_map(|test| format!("{{pods: deployment/hog, {test}}}"));
    leaf.prop_recursive(4, 12, 3, |inner| {
        let list = prop::collection::vec(inner.clone(), 1..3).prop_map(|checks| checks.join(", "));
        prop_oneof![
            inner.prop_map(|check| format!("{{not: {check}}}")),
            list.clone().prop_map(|checks| format!("{{all: [{checks}]}}")),
            list.prop_map(|checks| format!("{{any: [{checks}]}}")),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn no_formula_passes_on_a_missing_object(yaml in formula(), kind in prop::sample::select(vec!["Pod", "Deployment"])) {
        prop_assert_eq!(Stage::of(FIXED).without(kind).state(&yaml), State::Missing);
    }

    #[test]
    fn no_formula_is_judged_without_sight_of_the_cluster(yaml in formula()) {
        let mut stage = Stage::of(FIXED);
        let pods = Source { kind: "pod".to_owned(), namespace: NAMESPACE.to_owned() };
        stage.world.listings.insert(pods, Err("connection refused".to_owned()));
        prop_assert_eq!(stage.state(&yaml), State::Unknown);
    }

    #[test]
    fn with_one_pod_not_is_the_opposite(yaml in formula()) {
        let mut stage = Stage::of(FIXED);
        prop_assert_ne!(stage.state(&yaml) == State::Pass, stage.state(&format!("not: {yaml}")) == State::Pass);
    }
}

#[test]
fn a_template_whose_amounts_are_only_spelt_anew_is_still_run_by_its_pods() {
    let with_limit = |limit: &'static str| {
        let edit = move |it: &mut Value| {
            it["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"]["memory"] = limit.into()
        };
        Stage::of(FIXED).edit("Deployment", edit).state("{pods: deployment/hog, ready: true}")
    };
    assert_eq!(["209715200", "209715201"].map(with_limit), [State::Pass, State::Missing]);
}

#[test]
fn pods_that_run_cannot_start_again_without_what_their_template_needs() {
    let state = |needs: Value, objects: &[&str]| {
        let mut stage = Stage::of(FIXED)
            .edit("Deployment", |it| it["spec"]["template"]["spec"]["containers"][0]["env"] = needs.clone());
        stage.objects.extend(Stage::with(objects).objects);
        stage.judge_with("{object: deployment/hog, canStart: true}", &[])
    };
    let from = |optional: bool| serde_json::json!([{"name": "A", "valueFrom": {"configMapKeyRef": {"name": "map", "key": "a", "optional": optional}}}]);
    let map = |key: &str| format!("{{kind: ConfigMap, metadata: {{name: map}}, data: {{{key}: x}}}}");
    assert!(state(from(false), &[]).observed.ends_with("a new pod needs configmap/map, which does not exist"));
    assert!(
        state(from(false), &[&map("b")]).observed.ends_with("a new pod needs the key a, which configmap/map lacks")
    );
    assert_eq!([state(from(false), &[&map("a")]).state, state(from(true), &[]).state], [State::Pass; 2]);
}
