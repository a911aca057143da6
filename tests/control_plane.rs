//! Labs that have a kubeadm cluster to themselves. The owner's home makes the machine once, for all of these.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use crate::addons::until_equal;
use crate::ageing::{a_machine_of_any_age_signs_a_join_token, on};
use crate::support::{Group, Ran, Terminal, User, eventually, owner, turn};

/// The processes that run in the folders of the user's kubeadm clusters.
pub fn machines(user: &User) -> Vec<Pid> {
    let shelf = user.path("").canonicalize().unwrap().join("state/clusters/kubeadm");
    let pid = |entry: std::fs::DirEntry| {
        std::fs::read_link(entry.path().join("cwd")).ok().filter(|cwd| cwd.starts_with(&shelf))?;
        Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(pid).collect()
}

/// For a test that needs both clusters. Beside the light one, making the machine takes three times as long.
pub fn make_the_machine() {
    let _turn = turn(Group::ControlPlane);
    owner().run("start cka-etcd-backup --no-wait").exits(0);
    owner().run("clean --saved").exits(0);
}

/// Runs `reboot` on a node, and returns once its shell answers again.
pub fn reboot(user: &User, node: &str) {
    let boot_id = || user.run(&format!("node {node} -- cat /proc/sys/kernel/random/boot_id"));
    let before = boot_id().exits(0).stdout;
    user.run(&format!("node {node} -- reboot"));
    eventually(|| {
        let now = boot_id();
        if now.code == 0 && now.stdout != before { Ok(()) } else { Err(format!("{node} has not rebooted: {now:?}")) }
    });
}

fn kill_the_machines(user: &User) {
    machines(user).into_iter().for_each(|pid| _ = kill_process(pid, Signal::KILL));
    eventually(|| machines(user).first().map_or(Ok(()), |pid| Err(format!("{pid:?} lives"))));
}

/// A machine has one from the moment that it is paused until it goes on.
fn saved_memories(user: &User) -> Vec<PathBuf> {
    let clusters = user.path("state/clusters/kubeadm").read_dir().unwrap().flatten();
    clusters.map(|entry| entry.path().join("node/memory")).filter(|memory| memory.exists()).collect()
}

fn leaves_nothing(user: &User) {
    user.run("clean --saved").exits(0);
    assert_eq!(machines(user), []);
    assert_eq!(std::fs::read_dir(user.path("state/clusters/kubeadm")).unwrap().count(), 0);
}

#[test]
fn a_broken_api_server_fails_with_evidence_and_passes_once_it_is_mended_over_ssh() {
    let _turn = turn(Group::ControlPlane);
    let user = owner();
    user.run("start cka-api-server-down --seed 4").exits(0);
    let untouched = user.run("check --json").exits(1).json();
    assert_eq!(untouched["score"], json!({"earned": 0, "possible": 6}));
    assert!(untouched["checks"][0]["observed"].as_str().unwrap().starts_with("the API server does not answer"));
    assert_eq!(untouched["checks"][2]["verdict"], "pass", "{untouched:#}");

    let canary = TcpListener::bind("127.0.0.1:0").unwrap();
    canary.set_nonblocking(true).unwrap();
    // QEMU gives the host's loopback this address in the machine.
    user.run(&format!("node controlplane -- nc -w 2 10.0.2.2 {}", canary.local_addr().unwrap().port())).exits(1);
    assert_eq!(canary.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    user.run("node controlplane -- sh -c 'mount -o remount,rw /opt/podlab; touch /opt/podlab/mine'").exits(1);

    let solution = user.run("solution").exits(0).stdout;
    let lines = solution.lines().map(str::trim).filter(|line| line.starts_with("sed -i") || line.starts_with("echo"));
    user.write("state/work/cka-api-server-down/mend.sh", &lines.take(2).collect::<Vec<_>>().join("\n"));
    let terminal = Terminal::open(user);
    terminal.enter("SHELL=bash podlab shell").shows("(cka-api-server-down)");
    terminal.enter("ssh controlplane <mend.sh; ssh controlplane").shows("root@controlplane");
    terminal.enter("echo 'cd /opt' >>.profile; sudo -i").shows("root@controlplane:/opt#");

    user.run("check").exits(0).says("kube-apiserver").says("6 of 6 points");
    // A kube-proxy that restarts compares these with the names that it would write.
    user.run("kubectl -n kube-system exec daemonset/kube-proxy -- nft -j list map ip kube-proxy service-ips")
        .says("\"udp\"");

    user.run("start cka-etcd-backup").exits(0).says("Stopping cka-api-server-down");
    user.run("node controlplane -- touch /left").exits(0);
    user.run("reset").exits(0).says("Resuming the lab's own cluster");
    user.run("node controlplane -- test -e /left").exits(1);
    user.run("node controlplane -- yq .kind /etc/kubernetes/manifests/etcd.yaml").exits(0).says("Pod");
    // The tests cannot download crictl, and so have it only if it is on PATH.
    let crictl = user.run("node controlplane -- bash -lc 'crictl ps --name etcd'");
    let (code, words) = if crictl.code == 0 { (0, "Running") } else { (127, "ctr -n k8s.io tasks list") };
    crictl.exits(code).says(words);
    user.run("node controlplane -- helm version").exits(0).says("v4.");
    user.run("kubectl -n kube-system exec etcd-controlplane -- etcdctl version").exits(0).says("3.5");
    a_machine_of_any_age_signs_a_join_token(user, "cka-etcd-backup");
    user.run("node controlplane -- sh -c 'echo kept >/root/.vimrc; systemctl disable kubelet; sync'").exits(0);
    kill_the_machines(user);
    user.run("check").exits(3).says("controlplane has stopped").says("`podlab` resumes");
    user.run("start cka-etcd-backup --no-wait").exits(0).says("Booting controlplane again").says("back as you left it");
    user.run("node controlplane -- sh -c 'touch /etc/kubernetes/manifests/.mine /run/in-memory'").exits(0);
    user.run("stop").exits(0);
    assert_eq!(machines(user), []);
    user.run("cluster down").exits(0);
    user.run("list").exits(0).says("work saved");
    user.run("start cka-etcd-backup --no-wait").exits(0).says("back as you left it");
    // This leaves the suspended lab's placeholder as the current site, which names the same cluster.
    let mut other = user.run_until("start cka-certificates", "Resuming the lab's own cluster");
    other.kill().and_then(|()| other.wait()).unwrap();
    user.run("start cka-etcd-backup --no-wait").exits(0).says("back as you left it");
    let paused_before = saved_memories(user).len();
    let mut stop = user.run_until("stop", "Suspending");
    until_equal(paused_before + 1, || saved_memories(user).len());
    stop.kill().and_then(|()| stop.wait()).unwrap();
    user.run("start cka-etcd-backup --no-wait").exits(0);
    user.run("node controlplane -- test -e /run/in-memory").exits(0);
    user.run("diff").exits(0).says("file /etc/kubernetes/manifests/.mine on controlplane made");
    reboot(user, "controlplane");
    user.run("node controlplane -- cat /root/.vimrc").says("kept");
    user.run("node controlplane -- systemctl is-active kubelet").says("inactive");
    leaves_nothing(user);
}

fn an_exams_deadline_outlasts_a_reboot(user: &User) {
    let set = |seconds: &str| {
        on(user, "controlplane", &format!("seconds={seconds}\n{}", include_str!("../src/exam/deadline.sh")))
    };
    let is_closed = || on(user, "controlplane", "nft list tables").contains("podlab-deadline");
    set("45");
    assert!(!is_closed());
    reboot(user, "controlplane");
    until_equal(true, is_closed);
    set("");
    assert!(!is_closed());
}

#[test]
#[ignore = "its control plane starts three times from nothing, which takes 4 min on two emulated cores"]
fn a_repair_passes_after_a_reboot_of_the_machine_and_the_loss_of_its_suspended_memory() {
    let _turn = turn(Group::ControlPlane);
    let user = owner();
    user.run("start cka-certificates").exits(0);
    let name = "kubeadm certs check-expiration | awk '$7 ~ /^[0-9][0-9]?d$/ { print $1 }'";
    on(user, "controlplane", &format!("kubeadm certs renew $({name} | tee /opt/answers/expiry.txt)"));
    let run_a_pod = |name: &str| {
        let create = format!("kubectl -n default create deployment {name} --image=busybox:1.37 -- sleep infinity");
        until_equal(0, || user.run(&create).code);
        user.kubectl(&format!("-n default rollout status deployment/{name} --timeout=5m"));
    };

    reboot(user, "controlplane");
    run_a_pod("after-the-reboot");
    user.run("stop").exits(0);
    std::fs::write(&saved_memories(user)[0], "").unwrap();
    user.run("start cka-certificates").exits(0).says("Trying again").says("Booting controlplane again");
    run_a_pod("after-the-loss");

    user.kubectl("-n default get deployment after-the-reboot");
    an_exams_deadline_outlasts_a_reboot(user);
    user.run("check").exits(0).says("6 of 6 points");
    leaves_nothing(user);
}

#[test]
fn a_learner_who_chose_minikube_gets_a_built_in_machine_and_keeps_it_when_they_leave() {
    let _turn = turn(Group::ControlPlane);
    let run = |line: &str| owner().run(&format!("--provider minikube {line}")).exits(0);
    run("start cka-certificates --fresh --no-wait");
    run("node controlplane -- touch /run/mine");

    run("stop").says("Suspending");
    run("start cka-certificates --no-wait").says("back as you left it");

    run("node controlplane -- test -e /run/mine");
    assert!(!owner().path("state/clusters/minikube").exists());
    leaves_nothing(owner());
}

#[test]
fn etcd_is_restored_from_a_snapshot() {
    let _turn = turn(Group::ControlPlane);
    owner().run("verify --strict --case walkthrough cka-etcd-restore").exits(0).says("1 passed, 0 failed");
    assert_eq!(machines(owner()), []);
}

#[test]
fn every_check_on_a_node_both_fails_and_passes() {
    let _turn = turn(Group::ControlPlane);
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/node-checks");
    owner().run(&format!("--labs '{folder}' verify --strict --case walkthrough")).exits(0).says("1 passed, 0 failed");
}

/// Kills `start` as soon as its machine runs.
fn kill_a_start(user: &User, progress: &str) {
    let mut start = user.run_until("start cka-etcd-backup", progress);
    eventually(|| if machines(user).is_empty() { Err("no machine runs".to_owned()) } else { Ok(()) });
    start.kill().and_then(|()| start.wait()).unwrap();
}

/// It needs no turn, since its machine never gets far. So the others' downloads are done long before they begin.
#[test]
fn a_kill_while_a_machine_is_made_leaves_none_after_clean() {
    let user = User::new().with("PODLAB_PROVIDER", "builtin");
    kill_a_start(&user, "Booting controlplane");
    user.run("clean").exits(0).says("1 control-plane cluster");
    leaves_nothing(&user);
}

#[test]
fn a_kill_while_a_machine_is_resumed_or_set_up_leaves_none_after_clean() {
    let _turn = turn(Group::ControlPlane);
    let user = owner();
    kill_a_start(user, "Setting up");
    leaves_nothing(user);

    kill_a_start(user, "Resuming the lab's own cluster");
    user.run("clean").exits(0).says("1 control-plane cluster");
    leaves_nothing(user);

    a_machine_that_fails_twice_is_made_afresh_and_a_failure_of_that_keeps_its_logs();
}

/// Gives `user` the owner's saved machine with an empty memory and disk, and with checksums that say it is whole.
fn give_a_saved_machine_that_cannot_wake(user: &User) {
    let saved = "state/clusters/saved/kubeadm-1.34";
    let record = std::fs::read(owner().path(saved).join("cluster.json")).unwrap();
    let mut record: serde_json::Value = serde_json::from_slice(&record).unwrap();
    for (file, checksum) in record["files"].as_object_mut().unwrap() {
        let path = format!("{saved}/{file}");
        user.write(&path, "");
        if file.ends_with("memory") || file.ends_with(".qcow2") {
            *checksum = json!(0);
        } else {
            std::fs::copy(owner().path(&path), user.path(&path)).unwrap();
        }
    }
    user.write(&format!("{saved}/cluster.json"), &record.to_string());
}

/// For an owner whose machine is saved.
fn a_machine_that_fails_twice_is_made_afresh_and_a_failure_of_that_keeps_its_logs() {
    let user = User::new().with("PODLAB_PROVIDER", "builtin");
    give_a_saved_machine_that_cannot_wake(&user);
    let start = user.command("start cka-etcd-backup").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let has_an_escape =
        |entry: std::fs::DirEntry| std::fs::read(entry.path().join("node.log")).is_ok_and(|it| it.contains(&0x1b));
    until_equal(true, || {
        user.path("state/clusters/kubeadm").read_dir().into_iter().flatten().flatten().any(has_an_escape)
    });

    kill_the_machines(&user);

    let ran = Ran::from(start.wait_with_output().unwrap()).exits(3);
    let said = ran.says("Trying again").says("kubeadm-1.34 afresh").says("node exited").says("failed-start").stderr;
    let kept = std::fs::read_to_string(user.path("state/clusters/failed-start/node.log")).unwrap();
    assert!(kept.contains("qcow2") && !(kept + &said).contains(['\x1b', '\u{fffd}']), "{said}");
}
