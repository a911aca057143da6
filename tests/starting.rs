//! `start` and `reset`, when they meet another podlab or cannot finish.

use std::io::Write;
use std::path::PathBuf;
use std::process::Stdio;

use crate::support::{Ran, User, eventually, on_fake, shared};

const QUESTIONS: &str =
    "steps: [{id: one, text: t, checks: [{ask: q, answer: a}]}, {id: two, text: t, checks: [{ask: q, answer: b}]}]";

/// A drill's task. After `hide_built_in_storage_tasks`, it is the only one of its domain.
pub const TASK: &str = "{format: 1, title: T, domain: storage, minutes: 3, debrief: d, steps: [{id: one, text: t,
    checks: [{object: configmap/app, exists: true}], hints: [Make it.], solutions: [kubectl create configmap app]}]}";

/// Holds each setup of the lab `gated` until it is opened, and counts them.
pub struct Gate(PathBuf);

impl Gate {
    pub fn in_lab_of(user: User) -> (User, Self) {
        let folder = user.path("gate");
        user.write("gate/arrivals", "");
        // It also ends when a failed test removes its folder.
        let script = format!(
            r#"cd "{}"; echo >>arrivals; while [ -e arrivals ] && [ ! -e open ]; do sleep 0.05; done"#,
            folder.display()
        );
        (user.with_lab("gated", &format!("setup: [{{run: '{script}'}}], {QUESTIONS}")), Self(folder))
    }

    pub fn arrivals(&self) -> usize {
        std::fs::read_to_string(self.0.join("arrivals")).unwrap().lines().count()
    }

    pub fn await_arrival(&self) {
        eventually(|| if self.arrivals() > 0 { Ok(()) } else { Err("no setup has begun".to_owned()) });
    }

    pub fn open(&self) {
        std::fs::write(self.0.join("open"), "").unwrap();
    }
}

#[test]
fn two_starts_at_once_set_the_lab_up_once() {
    for command in ["start gated", "start gated --seed 7"] {
        let (user, _) = on_fake();
        let (user, gate) = Gate::in_lab_of(user);
        let start = |log: &str| {
            let log = std::fs::File::create(user.path(log)).unwrap();
            user.command(command).stdout(Stdio::null()).stderr(log).spawn().unwrap()
        };
        let said = || std::fs::read_to_string(user.path("second")).unwrap();
        let first = start("first");
        gate.await_arrival();
        let second = start("second");
        eventually(|| if said().contains("another podlab") || gate.arrivals() > 1 { Ok(()) } else { Err(said()) });
        gate.open();
        let exits = [first, second].map(|mut child| child.wait().unwrap().code());
        assert_eq!((gate.arrivals(), exits), (1, [Some(0); 2]), "{}", said());

        // Once the learner may have worked in it, a chosen seed asks for a new one.
        user.run(command).exits(0);
        assert_eq!(gate.arrivals(), if command.contains("--seed") { 2 } else { 1 });
        user.run("stop").exits(0);
    }
}

#[test]
fn a_reset_that_ends_after_removing_the_old_lab_can_be_run_again() {
    let (user, api) = on_fake();
    let user = user.with_lab("quiz", QUESTIONS);
    for command in ["start quiz", "answer a", "check"] {
        user.run(command).exits(0);
    }
    // With a node out of service, a lab for two nodes is removed before it is set up again, in case it was the cause.
    let user = user.with_lab("quiz", &format!("needs: [two-nodes], {QUESTIONS}"));
    api.put("/api/v1/nodes/never-ready", serde_json::json!({}));
    user.run("reset").exits(3).says("two schedulable nodes");
    api.delete("/api/v1/nodes/never-ready");

    let user = user.with_lab("quiz", QUESTIONS);
    user.run("reset").exits(0).says("step 2 of 2");
    user.run("stop").exits(0);
    user.run("stop").exits(0).says("No lab is running");
}

#[test]
fn a_drill_counts_the_time_before_a_reset() {
    let (user, _) = on_fake();
    user.write("labs/cka/task.yaml", TASK);
    let log = std::fs::File::create(user.path("log")).unwrap();
    user.hide_built_in_storage_tasks();
    let mut drill = user.command("--labs . drill --domain storage --count 1");
    let mut drill = drill.stdin(Stdio::piped()).stdout(log).stderr(Stdio::piped()).spawn().unwrap();
    let shown = || std::fs::read_to_string(user.path("log")).unwrap();
    let await_grading =
        |count| eventually(|| if shown().matches('✗').count() == count { Ok(()) } else { Err(shown()) });
    await_grading(1);
    let store = rusqlite::Connection::open(user.path("state/podlab.db")).unwrap();
    store.execute("UPDATE attempts SET step_started_at = step_started_at - 3600", []).unwrap();
    drill.stdin.take().unwrap().write_all(b"reset\n").unwrap();
    await_grading(2);
    user.kubectl("create configmap app");
    Ran::from(drill.wait_with_output().unwrap()).exits(0);
    assert!(shown().contains("over the target of 3 min"), "{}", shown());
}

#[test]
fn an_object_that_only_the_cluster_knows_to_be_cluster_wide_needs_consent() {
    let (user, _turn) = shared();
    let user = user.with_lab("issuer", &format!("setup: [issuer.yaml], {QUESTIONS}"));
    user.write("manifests/issuer.yaml", "{apiVersion: example.com/v1, kind: Stamp, metadata: {name: it}}");
    user.write(
        "kind.yaml",
        "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: stamps.example.com},
          spec: {group: example.com, scope: Cluster, names: {kind: Stamp, plural: stamps},
            versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}",
    );
    user.kubectl("create -f kind.yaml");
    user.kubectl("wait --for=condition=Established -f kind.yaml");
    let (refused, made) = (user.run("start issuer"), user.kubectl("get stamps -o name"));
    let allowed = user.run("--allow-cluster-changes start issuer");
    user.run("stop").exits(0);
    user.kubectl("delete -f kind.yaml");
    refused.exits(3).says("--allow-cluster-changes permits");
    assert_eq!(made, "");
    allowed.exits(0);
}
