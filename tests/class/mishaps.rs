//! A shared class whose server is killed, whose stores are damaged, or whose learner does something else meanwhile.

use std::io::Write;
use std::process::Stdio;

use super::{Class, OWN_LABS, folder_of};
use crate::starting::{Gate, TASK};
use crate::support::{User, eventually, guest, shared};

fn phase(instructor: &User, namespace: &str) -> String {
    instructor.kubectl(&format!("get namespace {namespace} --ignore-not-found -o jsonpath={{.status.phase}}"))
}

#[test]
fn a_server_that_is_killed_during_a_reset_comes_back_with_the_lab() {
    let (instructor, _turn) = shared();
    let instructor = instructor.with("PODLAB_LABS", OWN_LABS);
    let class = Class::serve(&instructor, "--shared --allow-open-network night-job");
    let ada = class.enrol(User::new(), "Ada");
    for command in ["start night-job", "answer b", "check"] {
        ada.run(command).exits(0);
    }
    // The server waits for the old pods to go, and this one cannot.
    let old = ada.namespace();
    ada.kubectl(r#"run held --image=none --overrides='{"spec": {"nodeSelector": {"no-such": "node"}}}'"#);
    let hold = |names: &str| {
        instructor.kubectl(&format!(
            r#"-n {old} patch pod held --type=merge -p '{{"metadata": {{"finalizers": [{names}]}}}}'"#
        ))
    };
    hold(r#""example.com/keep""#);
    let mut reset = ada.command("reset").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| Some(phase(&instructor, &old)).filter(|phase| phase != "Terminating").map_or(Ok(()), Err));
    drop(class);
    reset.wait().unwrap();
    hold("");

    let _class = Class::serve(&instructor, "");
    ada.run("hint").exits(0).says("There is a field for it");
    ada.run("check").exits(1).says("The report is suspended");
    assert_ne!(ada.namespace(), old);
    instructor.run("class end").exits(0);
}

#[test]
fn a_drill_has_kubectl_and_the_lab_commands_until_it_ends_and_then_the_class_has_them_again() {
    let (mut ada, _turn) = shared();
    let context = ada.kubectl("config current-context");
    ada.variables.retain(|(name, _)| *name != "PODLAB_CONTEXT");
    let instructor = guest().with("PODLAB_LABS", OWN_LABS);
    let class = Class::serve(&instructor, "--shared --allow-open-network night-job");
    let ada = class.enrol(ada, "Ada");
    ada.run("start night-job").exits(0);
    let open_shells = || std::fs::read_to_string(ada.path("state/kubeconfig")).unwrap();

    ada.write("labs/cka/task.yaml", TASK);
    ada.hide_built_in_storage_tasks();
    let mut drill = ada.command(&format!("--labs . --context {context} drill --domain storage --count 1"));
    let mut drill = drill.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| Some(open_shells()).filter(|config| !config.contains("podlab-task-")).map_or(Ok(()), Err));
    let (namespace, hint, start) = (ada.namespace(), ada.run("hint"), ada.run("start night-job"));
    drill.stdin.take().unwrap().write_all(b"quit\n").unwrap();
    assert!(drill.wait().unwrap().success());
    assert!(namespace.starts_with("podlab-task-"), "{namespace}");
    hint.exits(0).says("Make it");
    start.exits(2).says("a drill is under way");
    assert!(open_shells().contains("podlab-night-job-"));
    instructor.run("class end").exits(0);
}

#[test]
fn a_learner_who_starts_twice_at_once_is_set_up_once() {
    let (instructor, _turn) = shared();
    let (instructor, gate) = Gate::in_lab_of(instructor);
    let class = Class::serve(&instructor, "--shared --allow-open-network gated");
    let ada = class.enrol(User::new(), "Ada");
    ada.run("start gated --no-wait").exits(0);
    gate.await_arrival();
    ada.run("start gated --no-wait").exits(0);
    gate.open();
    ada.run("check").exits(1);
    assert_eq!(gate.arrivals(), 1);
    instructor.run("class end").exits(0);
}

#[test]
fn damaged_and_missing_stores_stop_nobody_else_and_their_namespaces_still_go() {
    let (instructor, _turn) = shared();
    let instructor = instructor.with("PODLAB_LABS", OWN_LABS);
    let class = Class::serve(&instructor, "--shared --allow-open-network night-job");
    let learners = ["Garbled", "Empty", "Gone", "Whole"].map(|name| class.enrol(User::new(), name));
    let namespaces = learners.each_ref().map(|learner| {
        learner.run("start night-job").exits(0);
        learner.namespace()
    });
    drop(class);
    let folder = folder_of(&instructor).join("learners");
    std::fs::write(folder.join("1/podlab.db"), "not a database").unwrap();
    // As if the server had been killed before it let this learner in.
    instructor.kubectl(&format!("label namespace {} podlab/class-", namespaces[0]));
    std::fs::write(folder.join("2/podlab.db"), "").unwrap();
    std::fs::remove_dir_all(folder.join("3")).unwrap();

    let class = Class::serve(&instructor, "");
    learners[0].run("hint").exits(3).says("cannot read your progress");
    learners[0].run("check").exits(3).says("cannot read your progress");
    learners[3].run("hint").exits(0);
    drop(class);
    instructor.run("class end").exits(0).says("1/podlab.db is damaged").says("2/podlab.db is damaged");
    assert_eq!(namespaces.each_ref().map(|namespace| phase(&instructor, namespace)), [""; 4]);
    assert_eq!(std::fs::read_to_string(folder.join("1/podlab.db")).unwrap(), "not a database");
    assert!(!folder.join("4").exists());
}
