//! A learner alone, on a kind whose stand-in makes clusters on the fake API.

use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Stdio;
use std::sync::Mutex;

use rustix::process::Signal;
use serde_json::json;

use super::{Worker, is_saved_in, shuffled, with_shop};
use crate::starting::TASK;
use crate::support::{Fake, Fault, Server, Terminal, User, Workspace, on_fake, signal};

#[derive(Debug, Clone, Copy)]
enum Way {
    Quit,
    Stop,
    AnotherLab,
    Drill,
    InterruptWeb,
    ClusterDown,
    Clean,
    Rebuild,
    /// The cluster and a podlab that was watching it both die.
    Crash,
}

/// Leaves the fake as a new cluster would be.
fn wipe(api: &Fake) {
    for namespace in api.names_in("/api/v1/namespaces").into_iter().filter(|name| name != "default") {
        api.delete(&format!("/api/v1/namespaces/{namespace}"));
    }
    api.put("/api/v1/namespaces/kube-system", json!({}));
    api.put("/api/v1/namespaces/default/serviceaccounts/default", json!({}));
    let ready = json!({"conditions": [{"type": "Ready", "status": "True"}]});
    let dns = json!({"metadata": {"labels": {"k8s-app": "kube-dns"}}, "spec": {"containers": []}, "status": ready});
    api.put("/api/v1/namespaces/kube-system/pods/dns", dns);
    let available = json!({"status": {"conditions": [{"type": "Available", "status": "True"}]}});
    api.put("/apis/apiregistration.k8s.io/v1/apiservices/v1beta1.metrics.k8s.io", available);
}

fn on_kind() -> (User, Fake) {
    let (mut user, api) = on_fake();
    api.add_node("node2");
    let bin = user.path("bin");
    user.write("bin/kubeconfig", &user.kubectl("config view --raw"));
    let stand_ins = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/provider/managed/tests/stand-ins");
    symlink(stand_ins.join("kind"), bin.join("kind")).unwrap();
    symlink(stand_ins.join("engine"), bin.join("docker")).unwrap();
    let (fake, container, last) = (api.clone(), bin.join("cluster"), Mutex::new(String::new()));
    api.set_faults(move |_| {
        let Ok(now) = std::fs::read_to_string(&container) else { return Some(Fault::Refuse(503)) };
        if std::mem::replace(&mut *last.lock().unwrap(), now.clone()) != now {
            wipe(&fake);
        }
        None
    });
    user.variables.retain(|(name, _)| *name != "PODLAB_CONTEXT");
    let path = format!("{}:{}", bin.display(), std::env::var("PATH").unwrap());
    (with_shop(user.with("PODLAB_PROVIDER", "kind").with("PATH", path)), api)
}

fn quit(user: &User, command: &str) {
    let mut podlab = Server::start(user.command(command).stdin(Stdio::piped()), "Type `").0;
    podlab.0.stdin.take().unwrap().write_all(b"quit\n").unwrap();
    assert!(podlab.0.wait().unwrap().success());
}

#[tokio::test]
async fn the_work_is_whole_after_every_way_of_leaving_in_any_order() {
    use Way::*;
    let (user, api) = on_kind();
    user.write("labs/cka/task.yaml", TASK);
    user.hide_built_in_storage_tasks();
    let mut worker = Worker::begin(&user);
    for way in shuffled(&[Quit, Stop, AnotherLab, Drill, InterruptWeb, ClusterDown, Clean, Rebuild, Crash]) {
        let left = api.find(&format!("/api/v1/namespaces/{}", user.namespace())).unwrap()["metadata"].clone();
        let watching = matches!(way, Crash).then(|| Server::start(&mut user.command("run shop"), "It is paid"));
        worker.work();
        match way {
            Quit => quit(&user, "run shop"),
            Stop => drop(user.run("stop").exits(0)),
            AnotherLab => drop(user.run("start other").exits(0).says("Your work on it is saved")),
            Drill => quit(&user, "drill --domain storage --count 1"),
            InterruptWeb => {
                let mut workspace = Workspace::serve(&user, "--no-open");
                workspace.state_with(|state| !state["checks"].is_null()).await;
                signal(&workspace.server.0, Signal::INT);
                workspace.server.0.wait().unwrap();
            }
            ClusterDown => drop(user.run("cluster down").exits(0)),
            Clean => drop(user.run("clean").exits(0)),
            Rebuild => drop(user.run("cluster up --nodes 2").exits(0)),
            Crash => {
                is_saved_in(&user.path("state/podlab.db"), &format!("made-{}", worker.round));
                drop(watching);
                wipe(&api);
            }
        }
        let labs = user.run("list --json").exits(0).json();
        let holding: Vec<_> = labs.as_array().unwrap().iter().filter(|lab| lab["holdsWork"] == true).collect();
        assert!(matches!(holding[..], [lab] if lab["id"] == "shop"), "after {way:?}: {holding:?}");
        worker.finds_the_work_whole(way);
        let now = api.find(&format!("/api/v1/namespaces/{}", user.namespace())).unwrap()["metadata"].clone();
        assert!(now["name"] == left["name"] && now["uid"] != left["uid"], "{way:?} did not clean the cluster");
    }
    user.run("hint").exits(0).says("Hint 2 of 2");
}

#[test]
fn only_a_reset_or_a_start_that_says_so_throws_work_away() {
    let user = with_shop(on_fake().0);
    for (command, step) in [("reset", "fix"), ("start shop --fresh", "look"), ("start shop --step fix", "fix")] {
        Worker::begin(&user).work();
        user.run("diff").exits(0).says("configmap/made-1 made").says("-   door: shut").says("file notes.txt");
        user.run(command).exits(0);
        for command in ["stop", "start shop"] {
            user.run(command).exits(0);
        }
        let diff = user.run("diff --json").exits(0).json();
        assert_eq!(diff, json!({"lab": "shop", "step": step, "changes": [], "unread": []}), "{command}");
        assert_eq!(user.kubectl("get configmaps -o name"), "configmap/junk\nconfigmap/shop\n", "{command}");
        std::fs::remove_file(user.path("state/work/shop/notes.txt")).unwrap();
        user.run("start shop --fresh").exits(0);
    }
}

#[test]
fn a_lab_that_is_stopped_while_its_cluster_is_away_is_saved_before_it_is_removed() {
    let (user, api) = on_fake();
    let user = with_shop(user);
    let mut worker = Worker::begin(&user);
    worker.work();
    api.set_faults(|_| Some(Fault::Refuse(503)));
    user.run("stop").exits(3);
    api.set_faults(|_| None);
    worker.finds_the_work_whole("a stop that failed");
}

#[test]
fn a_restore_that_is_cut_short_does_not_take_the_place_of_the_saved_work() {
    let (user, api) = on_fake();
    let user = with_shop(user);
    let mut worker = Worker::begin(&user);
    worker.work();
    user.run("stop").exits(0);
    api.set_faults(|request| (request.method == "PUT").then_some(Fault::NeverAnswer));
    let mut start = user.run_until("start shop", "Restoring your work");
    start.kill().unwrap();
    start.wait().unwrap();
    api.set_faults(|_| None);
    user.run("stop").exits(0);
    worker.finds_the_work_whole("a kill during the restore");
}

#[test]
fn a_change_that_the_cluster_now_refuses_is_named_and_kept_as_a_manifest() {
    let (user, api) = on_fake();
    let user = with_shop(user);
    Worker::begin(&user).work();
    user.run("stop").exits(0);
    api.set_faults(|request| (request.method == "PUT").then_some(Fault::Refuse(422)));
    let started = user.run("start shop").exits(0).says("refused 1 saved change, such as that to configmap/shop");
    let file = started.stderr.split_once("all of them in ").unwrap().1.lines().next().unwrap().trim_end_matches('.');
    assert!(std::fs::read_to_string(file).unwrap().contains("door: open"));
    user.kubectl("get configmap made-1");
}

#[test]
fn what_cannot_be_saved_is_named_and_a_terminal_is_asked_first() {
    let user = with_shop(on_fake().0);
    user.run("start shop").exits(0);
    assert!(!user.run("stop").exits(0).stderr.contains("drops"));
    user.run("start shop").exits(0);
    user.run("kubectl exec some-pod -- true").exits(1);
    let namespace = user.namespace();
    let terminal = Terminal::of_size(&user, 200, 40);
    terminal.enter("podlab start other; echo ended $?").shows("cannot keep whatever you changed inside the containers");
    terminal.enter("n").shows("ended 2");
    assert_eq!(user.namespace(), namespace);
    user.run("stop").exits(0).says("This drops whatever you changed inside the containers and volumes of shop.");
}

#[test]
fn a_drill_of_the_running_lab_leaves_its_attempt_and_its_work() {
    let user = on_fake().0.with("PODLAB_LABS", ".");
    user.write("labs/cka/task.yaml", TASK);
    user.hide_built_in_storage_tasks();
    user.run("start task").exits(0);
    user.kubectl("create configmap mine");
    quit(&user, "drill --domain storage --count 1");
    user.run("start task").exits(0).says("Your work on task is back");
    user.kubectl("get configmap mine");
}

#[test]
fn work_that_format_1_saved_is_restored() {
    let user = with_shop(on_fake().0);
    std::fs::create_dir(user.path("state")).unwrap();
    let store = rusqlite::Connection::open(user.path("state/podlab.db")).unwrap();
    store.execute_batch(include_str!("../fixtures/store-format-2.sql")).unwrap();
    store.execute_batch(include_str!("../fixtures/store-format-3.sql")).unwrap();
    store.execute_batch(include_str!("../fixtures/store-format-4.sql")).unwrap();
    user.run("start shop").exits(0);
    assert_eq!(user.kubectl("get configmaps -o name"), "configmap/receipt\nconfigmap/shop\n");
    user.run("check").exits(0).says("2 of 2 points");
}

#[test]
fn clean_saved_throws_the_changes_away_and_keeps_the_step_and_the_files() {
    let user = with_shop(on_fake().0);
    Worker::begin(&user).work();
    user.run("clean --saved").exits(0).says("Removed the saved work of 1 lab");
    user.run("start shop").exits(0).says("step 2 of 2");
    assert_eq!(user.kubectl("get configmaps -o name"), "configmap/junk\nconfigmap/shop\n");
    assert_eq!(std::fs::read_to_string(user.path("state/work/shop/given.txt")).unwrap(), "round 1");
}

#[test]
fn a_kind_that_cannot_be_listed_at_the_end_is_kept_as_it_was_last_saved() {
    let (user, api) = on_fake();
    let user = with_shop(user);
    let mut worker = Worker::begin(&user);
    worker.work();
    user.run("diff").exits(0);
    api.set_faults(|request| request.path.ends_with("/configmaps").then_some(Fault::Refuse(500)));
    user.run("stop").exits(0).says("would not list the kind ConfigMap");
    api.set_faults(|_| None);
    worker.finds_the_work_whole("a list that failed");
}

#[test]
fn what_a_steps_own_commands_make_is_never_saved_as_the_learners() {
    let lab = "steps: [{id: one, text: t, checks: [{ask: q, answer: a}]},
        {id: two, text: t, before: 'kubectl create configmap by-lab; test -e ~/allowed', checks: [{ask: q, answer: b}]}]";
    let user = on_fake().0.with_lab("staged", lab);
    for command in ["start staged", "answer a", "check", "stop"] {
        user.run(command).exits(0);
    }
    assert!(!user.run("list").exits(0).stdout.contains("work saved"));
}

#[test]
fn a_reset_after_the_cluster_was_replaced_gives_the_work_back() {
    let (user, api) = on_fake();
    let user = with_shop(user);
    let mut worker = Worker::begin(&user);
    worker.work();
    user.run("check").exits(1);
    wipe(&api);
    user.run("check").exits(3).says("podlab reset");
    user.run("reset").exits(0).says("Your work on shop is back");
    worker.finds_the_work_whole("a new cluster");
}

#[test]
fn a_reset_of_a_finished_lab_begins_it_afresh_and_partial_work_then_earns_its_points() {
    let user = with_shop(on_fake().0);
    Worker::begin(&user);
    user.kubectl("create configmap receipt");
    user.run("check").exits(0);
    user.run("reset").exits(0).says("step 1 of 2");
    for command in ["answer a", "check", "kubectl create configmap receipt"] {
        user.run(command).exits(0);
    }
    assert_eq!(user.run("check --json").exits(1).json()["score"], json!({"earned": 1, "possible": 2}));
}
