//! Things that go wrong, on a real cluster. Each must end in a recovery or a clear message.

mod kills;
mod machine;
mod outages;

use rustix::process::Signal;

use crate::support::{Fault, on_fake, shared, signal};

#[test]
fn a_signal_makes_demo_and_run_clean_up() {
    for (command, sent) in [("demo", Signal::INT), ("run memory-hog", Signal::TERM)] {
        let (user, _) = on_fake();
        let mut child = user.run_until(command, "Waiting to see");
        assert_eq!(user.lab_namespaces().len(), 1);
        signal(&child, sent);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(user.lab_namespaces(), [""; 0]);
    }
}

#[test]
fn after_a_kill_the_attempt_can_be_resumed_and_clean_spares_a_look_alike() {
    let (user, _turn) = shared();
    let mut child = user.run_until("run memory-hog", "Waiting to see");
    child.kill().unwrap();
    child.wait().unwrap();
    let namespace = user.namespace();
    user.run("start memory-hog").exits(0).says("Resuming").says("OOMKilled");
    assert_eq!(user.namespace(), namespace);

    // Someone else's namespace, with the very name and labels.
    user.write("twin.yaml", &user.kubectl(&format!("get namespace {namespace} -o yaml")));
    user.kubectl(&format!("delete namespace {namespace}"));
    user.kubectl("create -f twin.yaml");
    user.run("clean").exits(0);
    assert_eq!(user.kubectl(&format!("get namespace {namespace} -o jsonpath={{.status.phase}}")), "Active");
    user.kubectl(&format!("delete namespace {namespace} --wait=false"));
}

#[test]
fn clean_undoes_changes_outside_the_namespace_after_a_kill() {
    let user = on_fake().0.with("PODLAB_LABS", ".");
    user.write(
        "manifests/class.yaml",
        "{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: podlab-own}, value: 1}",
    );
    let lab = "{format: 1, title: Wide, domain: d, minutes: 1, needs: [cluster-wide], setup: [class.yaml], debrief: d,
      nodes: [{name: '{{ node.name }}', labels: {podlab-test: x}, taints: ['podlab-test=x:NoSchedule']}],
      learner: {creates: [priorityclass/podlab-theirs]}, outcome: [{object: configmap/never, exists: true}],
      steps: [{id: one, text: t, checks: [{ask: q, answer: a}]}]}";
    user.write("labs/test/wide.yaml", lab);
    let listing =
        || user.kubectl("get nodes,priorityclasses -o jsonpath={.items[*].metadata.name}{..labels}{..taints}");
    user.kubectl("label node node1 theirs=x");
    user.kubectl("taint node node1 theirs=x:PreferNoSchedule");
    let before = listing();
    user.run("start wide").exits(3).says("--allow-cluster-changes");

    let mut child = user.run_until("--allow-cluster-changes start wide", "Waiting to see");
    child.kill().unwrap();
    child.wait().unwrap();
    user.kubectl("create priorityclass podlab-theirs");
    assert_eq!(listing().matches("podlab-test").count(), 2);
    user.run("clean").exits(0);
    assert_eq!(listing(), before);
}

#[test]
fn a_learners_finalizer_is_named_and_clean_succeeds_once_it_is_gone() {
    let (user, _turn) = shared();
    let user = user.with_lab("plain", "steps: [{id: one, text: t, checks: [{ask: q, answer: a}]}]");
    user.run("start plain").exits(0);
    let namespace = user.namespace();
    let finalizers = |names: &str| {
        user.kubectl(&format!(
            r#"-n {namespace} patch configmap it --type=merge -p '{{"metadata": {{"finalizers": [{names}]}}}}'"#
        ))
    };
    user.kubectl("create configmap it");
    finalizers(r#""example.com/keep""#);
    user.run("stop").exits(0);
    user.run("clean").exits(3).says("example.com/keep").says("remove the finalizer");
    finalizers("");
    user.run("clean").exits(0).says(&format!("Removed {namespace}"));
}

#[test]
fn why_needs_rights_to_one_namespace_only() {
    let (user, api) = on_fake();
    api.put("/api/v1/namespaces/shop", serde_json::json!({}));
    api.put("/api/v1/namespaces/shop/services/web", serde_json::json!({"spec": {"selector": {"app": "web"}}}));
    let is_allowed = |path: &str| path.contains("/namespaces/shop") || path.matches('/').count() < 3;
    api.set_faults(move |request| (!is_allowed(&request.path)).then_some(Fault::Refuse(403)));
    user.run("why svc/web -n shop").exits(0).says("app=web selects no pod");
}
