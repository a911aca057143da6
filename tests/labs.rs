//! The demo, and the cheapest core lab a command at a time. `verify` plays every solution and cheat of all three.

use std::collections::BTreeSet;

use serde_json::json;

use crate::support::{Group, User, on_fake, owner, shared, turn};

#[test]
fn untouched_fails_scaling_to_zero_fails_the_fix_passes_and_nothing_is_left() {
    let (user, _turn) = shared();
    let kubeconfig = std::fs::read(user.path("kubeconfig")).unwrap();
    user.run("start greedy-request").exits(0).says("Insufficient cpu");
    let namespace = user.namespace();
    assert_eq!(user.run("check --json").exits(1).json()["score"], json!({"earned": 0, "possible": 1}));
    user.run("answer c").exits(0);
    user.run("check").exits(0).says("step 2 of 2: fix");

    let untouched = user.run("check --json").exits(1).json();
    assert_eq!(
        (&untouched["lab"], &untouched["step"], &untouched["verdict"]),
        (&json!("greedy-request"), &json!("fix"), &json!("fail"))
    );
    assert_eq!(untouched["score"], json!({"earned": 0, "possible": 2}));

    user.kubectl("scale deployment/greedy --replicas=0");
    user.kubectl("set resources deployment/greedy --requests=cpu=0.01");
    user.kubectl("wait pod -l app=greedy --for=delete --timeout=2m");
    user.run("check").exits(1).says("is scaled to zero");

    user.kubectl("scale deployment/greedy --replicas=1");
    assert_eq!(user.run("check --wait 3m --json").exits(0).json()["score"], json!({"earned": 2, "possible": 2}));
    user.run("list").says("3 of 3 points");
    user.run("stop --wait").exits(0);
    user.run(&format!("kubectl get namespace {namespace}")).exits(1).says("NotFound");
    assert_eq!(std::fs::read(user.path("kubeconfig")).unwrap(), kubeconfig);
}

#[test]
fn the_demo_shows_three_real_outcomes_and_leaves_nothing() {
    let _turn = turn(Group::OnlyLabs);
    let demo = owner()
        .run("demo")
        .exits(0)
        .says("OOMKilled (137)")
        .says("periods throttled")
        .says("Insufficient cpu")
        .says("Real load on");
    assert_eq!(demo.stdout.matches("3 of 3 points").count(), 3);
    assert!(!demo.stdout.contains('\x1b'));
    let name = regex::Regex::new("namespace/podlab-[a-z0-9-]+").unwrap();
    let used: BTreeSet<&str> = name.find_iter(&demo.stderr).map(|found| found.as_str()).collect();
    assert_eq!(used.len(), 3, "{}", demo.stderr);
    assert!(!owner().lab_namespaces().iter().any(|left| used.contains(left.as_str())));
    assert!(progress(owner(), "memory-hog").is_null());
}

fn progress(user: &User, lab: &str) -> serde_json::Value {
    user.run("list --json").json().as_array().unwrap().iter().find(|row| row["id"] == lab).unwrap()["progress"].clone()
}

#[test]
fn fixing_early_does_not_erase_the_outcome_and_help_is_recorded() {
    let (user, _turn) = shared();
    user.run("start greedy-request").exits(0);
    user.kubectl("set resources deployment/greedy --requests=cpu=50m");
    user.run("answer z").exits(2).says("a letter from a to c");
    user.run("answer a").exits(1);
    user.run("hint").exits(0).says("Hint 1 of 2");
    user.run("solution").exits(0).says("The pod's CPU request");
    user.run("answer c").exits(0);
    user.run("check").exits(0).says("Insufficient cpu");
    user.run("check --wait 3m").exits(0).says("with 1 hint, 1 solution, 1 wrong answer");
    assert_eq!(progress(&user, "greedy-request")["earned"], 3);
    user.run("clean").exits(0);
}

#[test]
fn a_replayed_step_earns_nothing_and_reset_undoes_the_damage() {
    let (user, _turn) = shared();
    user.run("start greedy-request --step fix").exits(0);
    user.run("hint").says("Hint 1 of 3");
    user.run("hint").says("is a whole core");
    user.kubectl(&format!("delete namespace {} --wait=false", user.namespace()));
    user.run("check").exits(3).says("has been deleted");
    user.run("reset").exits(0).says("step 2 of 2");
    // As a learner would: save it, edit it, and apply it.
    user.write(
        "greedy.yaml",
        &regex::Regex::new("cpu: \"\\d+\"")
            .unwrap()
            .replace(&user.kubectl("get deployment greedy -o yaml"), "cpu: 20m")
            .replace("resourceVersion", "#"),
    );
    user.kubectl("apply -f greedy.yaml");
    user.run("check --wait 3m").exits(0).says("2 of 3 points");
    user.run("clean").exits(0);
}

#[test]
fn kubectl_env_and_shell_reach_the_labs_namespace() {
    let (user, _) = on_fake();
    user.run("start greedy-request --no-wait").exits(0);
    user.run("kubectl get deployment absent").exits(1).says("NotFound");
    let script = r#"echo 'kubectl get deploy -o name' | "$0" shell; eval "$("$0" env)"; kubectl get deploy -o name"#;
    let output =
        user.program("sh").env("SHELL", "sh").args(["-ec", script, env!("CARGO_BIN_EXE_podlab")]).output().unwrap();
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "deployment.apps/greedy\n".repeat(2));
    user.run("clean").exits(0);
}
