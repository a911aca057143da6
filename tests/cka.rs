//! The two-node cluster, drills and the mock exam.

use std::process::Stdio;

use serde_json::Value;

use crate::control_plane::{machines, make_the_machine};
use crate::support::{Group, Terminal, User, eventually, on_fake, owner, turn};

fn succeeds(user: &User, line: &str) -> Result<(), String> {
    Some(user.run(line)).filter(|ran| ran.code != 0).map_or(Ok(()), |ran| Err(ran.stderr))
}

#[test]
fn pods_reach_each_other_by_name_across_nodes_with_the_images_that_people_type() {
    let _turn = turn(Group::TwoNodes);
    let user = owner();
    let on = |node: &str| {
        format!(r#"--overrides '{{"spec": {{"nodeName": "{node}", "terminationGracePeriodSeconds": 1}}}}'"#)
    };
    user.kubectl(&format!("-n default run web --image=nginx --port 80 {}", on("node2")));
    user.kubectl(&format!("-n default run client --image=busybox {} -- sleep 600", on("node1")));
    user.kubectl("-n default expose pod web");
    user.kubectl("-n default wait --for=condition=Ready --timeout=3m pod/web pod/client");
    eventually(|| succeeds(user, "kubectl -n default exec client -- wget -q -T 5 -O /tmp/page http://web"));
    assert!(user.kubectl("-n default exec client -- cat /tmp/page").contains("Welcome to nginx"));
    user.kubectl("-n default delete pod/web pod/client service/web");

    user.run("node node3").exits(2).says("node1 and node2");
    assert_eq!(user.run("node node2 -- sh -c 'id -u; hostname; exit 7'").exits(7).stdout, "0\nnode2\n");
    Terminal::open(user).enter("podlab node node2").shows("#").enter("echo $((6 * 7)) $(tty)").shows("42 /dev/pts");
}

#[test]
fn a_node_that_a_killed_podlab_broke_is_repaired() {
    let _turn = turn(Group::TwoNodesAlone);
    let user = owner();
    let settings = || user.run("node node2 -- cat /var/lib/kubelet/config.yaml").exits(0).stdout;
    let before = settings();
    let mut start =
        user.command("start cka-node-after-change").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| {
        let state = user.run("node node2 -- systemctl is-active kubelet").stdout;
        if state == "activating\n" { Ok(()) } else { Err(state) }
    });
    start.kill().and_then(|()| start.wait()).unwrap();
    assert_ne!(settings(), before);
    user.run("node node2 -- systemctl mask kubelet").exits(0);
    user.kubectl("delete node node2");

    user.run("clean").exits(0);

    assert_eq!(settings(), before);
    assert_eq!(user.kubectl("get node node2 -o 'jsonpath={.status.conditions[?(@.type==\"Ready\")].status}'"), "True");
}

const NODE_ONLY_LAB: &str = "
format: 1
title: A file on a node
domain: test
minutes: 1
needs: [two-nodes, node-shell, cluster-wide]
learner: {nodes: [node2]}
steps:
  - id: fix
    text: Write it.
    checks: [{id: written, file: {node: node2, path: /etc/systemd/system/note, text: right}}]
    solutions:
      - echo right | podlab node node2 -- tee /etc/systemd/system/note
      - printf right | podlab node node2 -- tee /etc/systemd/system/note
    cheats:
      - {name: wrong, run: echo wrong | podlab node node2 -- tee /etc/systemd/system/note, caughtBy: written}
      - {name: idle, run: podlab node node2 -- ls, caughtBy: written}
      - {name: passing, run: podlab node node2 -- touch /run/note, caughtBy: written}
debrief: Done.
";

#[test]
fn verify_sees_whether_a_cheat_changed_a_node() {
    let _turn = turn(Group::TwoNodesAlone);
    let user = owner();
    user.write("node-only/labs/test/note.yaml", NODE_ONLY_LAB);
    let ran = user.run("--labs node-only --trust verify --case cheat").exits(1);
    ran.says("✓ note  fix: cheat 1, wrong")
        .says("✗ note  fix: cheat 2, idle")
        .says("changes nothing")
        .says("✓ note  fix: cheat 3, passing");
}

/// It takes no time to set up or to solve.
const CONTROL_PLANE_TASK: &str = "
format: 1
title: Its own cluster
domain: storage
minutes: 3
needs: [control-plane]
steps:
  - id: task
    text: Make them.
    checks:
      - {object: configmap/made, exists: true, points: 3}
      - {file: {node: controlplane, path: /root/made}, points: 3}
    solutions: [kubectl create configmap made; ssh controlplane touch made]
debrief: Done.
";

/// Fills a folder of labs with `task`, under the name and in the domain of each built-in task that `is_replaced`.
pub fn write_in_place_of_tasks(user: &User, folder: &str, task: &str, is_replaced: impl Fn(&Value) -> bool) {
    let rows = user.run("list --json").exits(0).json();
    for row in rows.as_array().unwrap().iter().filter(|row| row["track"] == "cka" && is_replaced(row)) {
        let task = task.replace("domain: storage", &format!("domain: {}", row["domain"]));
        user.write(&format!("{folder}/labs/cka/{}.yaml", row["id"].as_str().unwrap()), &task);
    }
}

#[test]
fn an_exam_locks_at_its_deadline_with_no_podlab_alive_and_the_next_command_grades_it() {
    sit_until_the_deadline(false);
}

#[test]
#[ignore = "it takes up to 20 min on two emulated cores; `scripts/test -- --ignored` runs it"]
fn an_exams_control_planes_are_suspended_and_lock_at_the_deadline_too() {
    make_the_machine();
    sit_until_the_deadline(true);
}

fn sit_until_the_deadline(has_control_planes: bool) {
    let _turn = turn(Group::TwoNodesAlone);
    let user = owner();
    let has_own_cluster = |row: &Value| row["needs"].as_array().unwrap().contains(&"control-plane".into());
    write_in_place_of_tasks(user, "quick", CONTROL_PLANE_TASK, has_own_cluster);
    let (options, earned) = if has_control_planes { ("--minutes 2", 6) } else { ("--minutes 1 --no-control-plane", 0) };
    let started = user.run(&format!("--labs quick exam start --seed 1 {options} --json")).exits(0).json();
    let tasks = started["tasks"].as_array().unwrap();
    assert!(tasks.len() == 16 && tasks.iter().all(|task| task["notJudged"].is_null()), "{started:#}");
    let (apart, together): (Vec<&Value>, Vec<&Value>) = tasks.iter().partition(|it| it["title"] == "Its own cluster");
    let go_to = |task: &Value| user.run(&format!("exam task {}", task["number"])).exits(0);
    // kubectl by itself, with the credentials that the current task has.
    let keep_credentials = |file: &'static str| {
        user.write(file, &user.kubectl("config view --raw"));
        let script = format!("{}\nkubectl --kubeconfig {file} get nodes", user.run("env").exits(0).stdout);
        move || user.program("sh").args(["-c", &script]).output().unwrap().status.success()
    };

    assert_eq!(apart.is_empty(), !has_control_planes);
    if has_control_planes {
        go_to(apart[0]);
        user.kubectl("create configmap made");
        user.run("node controlplane -- touch made").exits(0);
    }
    user.run("exam task 17").exits(2).says("from 1 to 16");
    let (light, number) = (together[0], &together[0]["number"]);
    go_to(light).says(&format!("Task {number} of 16"));
    let session_on =
        |node: &str| user.command(&format!("node {node} -- sleep 600")).stderr(Stdio::null()).spawn().unwrap();
    let (mut sessions, mut credentials) = (vec![session_on("node2")], vec![keep_credentials("light.conf")]);
    assert!(credentials[0]());
    for barred in ["hint", "solution", "check", "why", "start memory-hog", "drill", "exam start"] {
        user.run(barred).exits(2).says("an exam is under way");
    }
    assert_eq!(user.namespace(), light["namespace"]);
    user.run("exam flag").exits(0);
    user.run("clean").exits(0).says("Left the exam alone");
    assert_eq!(user.run("exam status --json").json()["tasks"][number.as_u64().unwrap() as usize - 1]["flagged"], true);
    user.kubectl(&format!("delete namespace --wait=false {}", light["namespace"]));
    user.kubectl("create clusterrolebinding stray --clusterrole=view --user=ana");

    if has_control_planes {
        eventually(|| if machines(user).is_empty() { Ok(()) } else { Err("the task that was left runs".to_owned()) });
        go_to(apart[1]);
        sessions.push(session_on("controlplane"));
        credentials.push(keep_credentials("machine.conf"));
        assert!(credentials[1]());
    }

    for session in sessions {
        assert_eq!(session.wait_with_output().unwrap().status.code(), Some(137));
    }
    eventually(|| if credentials.iter().any(|work| work()) { Err("the credentials work".to_owned()) } else { Ok(()) });
    assert_eq!(machines(user).is_empty(), !has_control_planes);
    let deadline: jiff::Timestamp = started["deadline"].as_str().unwrap().parse().unwrap();
    eventually(|| if jiff::Timestamp::now() > deadline { Ok(()) } else { Err("the deadline".to_owned()) });
    user.run("node node2 -- true").exits(2).says("time is up").says(&format!("Not passed: {earned}%"));
    assert_eq!(machines(user), []);

    let marks = user.run("exam finish --json --html report.html").exits(1).json();
    assert_eq!(marks["score"], serde_json::json!({"earned": earned, "possible": 96}), "{marks:#}");
    let is_explained = |task: &Value| {
        let mut failed = task["checks"].as_array().unwrap().iter().filter(|check| check["verdict"] == "fail");
        task["solution"] != "" && failed.any(|check| check["expected"] != "" && check["observed"] != "")
    };
    assert_eq!(marks["tasks"].as_array().unwrap().iter().filter(|task| is_explained(task)).count(), 16 - earned / 6);
    assert_eq!(std::fs::read_to_string(user.path("report.html")).unwrap().matches("One solution").count(), 16);
    assert_eq!(user.lab_namespaces(), [""; 0]);
    assert_eq!(marks["strays"], serde_json::json!(["clusterrolebinding/stray"]));
    user.run("clean").exits(0).says("clusterrolebinding/stray").says("--strays");
    user.kubectl("get clusterrolebinding stray");
    user.run("clean --strays").exits(0).says("Removed clusterrolebinding/stray");
    user.run("kubectl get clusterrolebinding stray").exits(1).says("NotFound");
    assert_eq!(user.run("progress --json").exits(0).json()["overall"]["tried"], 16);
}

/// It starts no pod.
const TASK: &str = "
format: 1
title: Two settings
domain: storage
minutes: 3
vars: {size: {between: [2, 900]}}
setup: [{run: kubectl create configmap app}]
steps:
  - id: task
    text: Label it with a size of {{ size }} and any colour.
    checks:
      - {id: size, object: configmap/app, fields: {metadata.labels.size: {set: true}}}
      - {id: colour, object: configmap/app, fields: {metadata.labels.colour: {set: true}}}
    solutions: [kubectl label configmap app size=1 colour=red]
debrief: Done.
";

#[test]
fn a_drill_times_each_task_gives_partial_credit_and_brings_the_weak_one_back() {
    let (user, _) = on_fake();
    let user = user.with("PODLAB_LABS", ".");
    user.hide_built_in_storage_tasks();
    user.write("labs/cka/first.yaml", TASK);
    user.write("labs/cka/second.yaml", TASK);
    let terminal = Terminal::open(&user);
    terminal.enter("podlab drill --domain storage --count 2; echo ended $?");
    terminal.shows("task 1/2").shows(" of 3:00").shows("Checks: 0 of 2").shows("✗");
    user.kubectl("label configmap app size=1 colour=red");
    terminal.shows("is done: 2 of 2").press("Enter").shows("task 2/2").shows("✗");
    let weak = user.namespace().split('-').nth(1).unwrap().to_owned();
    user.kubectl("label configmap app size=1");
    terminal.shows("Checks: 1 of 2");
    let readiness = || user.run("progress --json").exits(0).json()["domains"][4].clone();
    let before = readiness();
    user.run("solution").exits(0);
    terminal.press("n").shows("Go on").press("y");
    terminal.shows("ended 0").shows("1 of 2 in").shows("within the target of 6 min").shows("75%  3 of 4");
    assert_eq!(
        (&readiness()["tried"], &readiness()["readiness"]),
        (&2.into(), &before["readiness"]),
        "the solution counted"
    );

    terminal.enter("clear; podlab drill --domain storage --count 1; echo ended $?").shows("task 1/1").shows("✗");
    assert!(user.namespace().starts_with(&format!("podlab-{weak}-")));
    terminal.press("q").shows("No task was finished").shows("ended 0");
    user.run("clean").exits(0).says("Nothing to clean");
}
