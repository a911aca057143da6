//! The handling of processes, with `sleep` in place of Kubernetes.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::confinement::Permissions;
use super::daemons::{Daemon, Daemons, Role, words};
use super::network::PortSet;
use super::state::{Rollback, State};
use super::*;
use crate::paths::{Paths, write_private};
use crate::progress::Progress;
use crate::provider::{KubeadmCluster, Layout, Maker, Provider, Status};

struct Home {
    builtin: Light,
    paths: Paths,
    _folder: tempfile::TempDir,
}

fn start_in(state: &State, roles: &[Role], command_line: &str) -> Daemons {
    let daemons = state.create("a disk".to_owned()).unwrap();
    let programs = daemons.state.join("assets/host/usr/bin");
    fs::create_dir_all(&programs).unwrap();
    // `bash NAME` runs the script of that name, and so does what `busybox NAME` would.
    symlink(which::which("bash").unwrap(), programs.join("busybox")).unwrap();
    for role in roles.iter().copied() {
        write_private(&role.folder(&daemons.state).join("sh"), r#"exec bash "$@""#).unwrap();
        write_private(&role.folder(&daemons.state).join("setsid"), r#"exec setsid --fork "$@""#).unwrap();
        write_private(&role.folder(&daemons.state).join("idle"), "echo started; sleep 600; exit").unwrap();
        let permissions = Permissions { read: vec!["/".into()], ..Permissions::default() };
        daemons.start(Daemon::new(role, words(command_line), permissions)).unwrap();
    }
    daemons
}

/// Makes `state` a cluster that has been ready, whose processes live, and whose API server now answers nothing.
fn stalled_cluster(state: &State) -> (Daemons, TcpListener) {
    let daemons = start_in(state, &Role::ESSENTIAL, "bash idle");
    // Until it has written its line, a process may be in `exec`, and a paused clock gives that no time to end.
    for role in Role::ESSENTIAL {
        while fs::read(daemons.state.join(format!("{}.log", role.name()))).unwrap().is_empty() {
            std::thread::yield_now();
        }
    }
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let kubeconfig = json!({
        "current-context": "it",
        "contexts": [{"name": "it", "context": {"cluster": "it"}}],
        "clusters": [{"name": "it", "cluster": {"server": format!("http://{}", server.local_addr().unwrap())}}],
    });
    state.record_nodes(&daemons, PortSet::default(), 1).unwrap();
    write_private(&state.kubeconfig(), kubeconfig.to_string()).unwrap();
    (daemons, server)
}

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let paths = Paths { home: folder.path().join("a home, spaced"), cache: folder.path().join("cache") };
        // A cluster that a test replaces by mistake then fails at once, and downloads nothing.
        fs::write(&paths.cache, "not a folder").unwrap();
        Self { builtin: Light::new(&paths), paths, _folder: folder }
    }

    fn state(&self) -> &State {
        &self.builtin.state
    }

    fn start(&self, role: Role, command_line: &str) -> Daemons {
        start_in(self.state(), &[role], command_line)
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        let _ = self.state().destroy();
    }
}

#[tokio::test]
async fn down_ends_its_own_processes_and_no_others() {
    let (ours, theirs) = (Home::new(), Home::new());
    let (our_daemons, their_daemons) = (ours.start(Role::Etcd, "sleep 600"), theirs.start(Role::Etcd, "sleep 600"));
    assert_eq!(our_daemons.first_dead(&[Role::Etcd, Role::Node]).await, Some(Role::Node));

    ours.builtin.down(&Progress::silent()).await.unwrap();

    assert_eq!(our_daemons.first_dead(&[Role::Etcd]).await, Some(Role::Etcd));
    assert_eq!(their_daemons.first_dead(&[Role::Etcd]).await, None);
    assert_eq!(ours.builtin.status().await.unwrap(), Status::Absent);
}

#[tokio::test]
async fn a_cluster_whose_record_is_damaged_is_named_so_and_can_still_be_taken_down() {
    let (ours, theirs) = (Home::new(), Home::new());
    let (our_daemons, their_daemons) = (ours.start(Role::Etcd, "sleep 600"), theirs.start(Role::Etcd, "sleep 600"));
    fs::write(ours.state().folder.join("cluster.json"), r#"{"format": 1, "mar"#).unwrap();
    assert_eq!(our_daemons.first_dead(&[Role::Etcd]).await, None);
    assert!(ours.builtin.status().await.unwrap_err().cause.contains("is damaged: it is cut short"));

    ours.builtin.down(&Progress::silent()).await.unwrap();

    assert_eq!(our_daemons.first_dead(&[Role::Etcd]).await, Some(Role::Etcd));
    assert_eq!(their_daemons.first_dead(&[Role::Etcd]).await, None);
    let kept: Vec<_> = fs::read_dir(ours.state().folder.parent().unwrap()).unwrap().flatten().collect();
    assert!(kept.iter().any(|file| fs::read(file.path()).is_ok_and(|bytes| bytes.ends_with(b"\"mar"))), "{kept:?}");
}

#[tokio::test]
async fn an_abandoned_start_kills_what_it_started() {
    let home = Home::new();
    let rollback = Rollback::arm(home.state());
    let daemons = home.start(Role::Node, "sleep 600");

    drop(rollback);

    assert_eq!(daemons.first_dead(&[Role::Node]).await, Some(Role::Node));
    assert!(!home.state().folder.exists());
}

#[tokio::test]
async fn a_failed_start_leaves_only_its_logs() {
    let home = Home::new();
    let rollback = Rollback::arm(home.state());
    let daemons = home.start(Role::Etcd, "echo no room left");
    let start = daemons.watched::<()>(&[Role::Etcd], std::future::pending()).await;

    let error = rollback.settle(start, &home.paths).unwrap_err();

    let kept = home.paths.home.join("clusters/failed-start");
    assert_eq!(error.hints, [format!("its logs are kept in {}", kept.display())]);
    assert_eq!(fs::read_to_string(kept.join("etcd.log")).unwrap(), "no room left\n");
    assert!(!home.state().folder.exists());
}

#[tokio::test]
async fn a_start_that_was_killed_is_not_taken_for_a_cluster() {
    let home = Home::new();
    let daemons = home.start(Role::Node, "sleep 600");

    assert_eq!(home.builtin.status().await.unwrap(), Status::Down("it has not finished starting".to_owned()));

    let Err(error) = home.builtin.up(None, &Progress::silent()).await else { panic!("it started with no cache") };
    assert!(error.cause.contains("cache/builtin"), "no new cluster was begun: {error}");
    assert_eq!(daemons.first_dead(&[Role::Node]).await, Some(Role::Node));
}

#[tokio::test]
async fn a_process_that_dies_is_reported_with_its_log() {
    let home = Home::new();
    let daemons = home.start(Role::Etcd, "echo no room left");

    let error = daemons.watched::<()>(&[Role::Etcd], std::future::pending()).await.unwrap_err();

    assert_eq!(error.cause, "etcd exited. Its log ends:\nno room left");
}

/// Returns why `up` failed, once it has shown that the cluster is still there and that the error names the way out.
async fn refusal_to_replace(provider: &dyn Provider, daemons: &Daemons) -> String {
    let Err(error) = provider.up(None, &Progress::silent()).await else { panic!("it was taken for a working cluster") };
    assert_eq!(daemons.missing(&Role::ESSENTIAL), [], "{error}");
    assert!(daemons.state.join("kubeconfig").exists());
    assert!(error.hints.concat().contains("`podlab cluster down`"), "{error:?}");
    error.cause
}

#[tokio::test(start_paused = true)]
async fn a_stalled_cluster_is_waited_for_and_never_replaced() {
    let home = Home::new();
    let (daemons, _server) = stalled_cluster(home.state());

    let cause = refusal_to_replace(&home.builtin, &daemons).await;

    assert!(cause.contains("does not work: after 180 s"), "{cause}");
}

#[tokio::test(start_paused = true)]
async fn a_stalled_kubeadm_machine_is_waited_for_and_never_replaced() {
    let home = Home::new();
    let cluster =
        KubeadmCluster { maker: Maker::Builtin, id: "a1".to_owned(), layout: Layout::default(), chosen: None };
    let kubeadm = Kubeadm::new(&home.paths, &cluster);
    let _cleanup = Rollback::arm(&kubeadm.state);
    let (daemons, _server) = stalled_cluster(&kubeadm.state);

    let cause = refusal_to_replace(&kubeadm, &daemons).await;

    assert!(cause.contains("does not work: after 120 s"), "{cause}");
    assert_eq!(kubeadm.status().await.unwrap(), Status::Running);
}

#[tokio::test]
async fn a_living_cluster_whose_cache_is_gone_is_not_replaced() {
    let home = Home::new();
    let (daemons, _server) = stalled_cluster(home.state());
    fs::remove_dir_all(daemons.state.join("assets")).unwrap();

    assert!(refusal_to_replace(&home.builtin, &daemons).await.contains("in the cache are gone"));
}

#[tokio::test]
async fn a_stopped_cluster_is_neither_replaced_nor_booted_on_another_base_disk() {
    let home = Home::new();
    let (daemons, _server) = stalled_cluster(home.state());
    daemons.stop(None).unwrap();
    fs::write(daemons.state.join("assets/node.ext4"), "built anew").unwrap();

    let Err(error) = home.builtin.up(None, &Progress::silent()).await else { panic!("it booted") };

    assert!(error.cause.contains("gone from the cache") && error.hints.concat().contains("cluster down"), "{error:?}");
    assert_eq!(home.builtin.status().await.unwrap(), Status::Down("node is not running".to_owned()));
}

#[tokio::test]
async fn a_stopped_cluster_of_the_last_release_has_kept_nothing_and_is_replaced() {
    let home = Home::new();
    let (daemons, _server) = stalled_cluster(home.state());
    daemons.stop(None).unwrap();
    let ports = json!({"api": 0, "shells": [0], "all": PortSet::default()});
    let record = json!({"format": 1, "marker": daemons.marker, "ports": ports});
    fs::write(daemons.state.join("cluster.json"), record.to_string()).unwrap();

    let Err(error) = home.builtin.up(None, &Progress::silent()).await else { panic!("it started with no cache") };

    assert!(error.cause.contains("cache/builtin"), "no new cluster was begun: {error}");
}

#[tokio::test]
async fn the_cluster_of_an_earlier_podlab_is_refused_and_can_be_taken_down() {
    for ports in [json!(null), json!({"api": 1, "shells": [2]}), json!({"api": 1, "shells": [2], "second_kubelet": 3})]
    {
        let home = Home::new();
        let (daemons, _server) = stalled_cluster(home.state());
        let record = json!({"format": 1, "marker": daemons.marker, "ports": ports});
        fs::write(daemons.state.join("cluster.json"), record.to_string()).unwrap();

        assert!(refusal_to_replace(&home.builtin, &daemons).await.contains("an earlier podlab"));
        assert!(home.builtin.access().is_err());
        assert!(matches!(home.builtin.status().await.unwrap(), Status::Down(why) if why.contains("cluster down")));

        home.builtin.down(&Progress::silent()).await.unwrap();
        assert_eq!(daemons.missing(&Role::ESSENTIAL), Role::ESSENTIAL);
    }
}

#[test]
fn the_record_of_the_last_release_is_read() {
    let home = Home::new();
    let all = json!({"api": 1, "metrics": 2, "kubelets": [3, 4], "shells": [5, 6]});
    let ports = json!({"api": 1, "shells": [5, 6], "second_kubelet": 4, "all": all});
    let record = json!({"format": 1, "marker": "m", "ports": ports});
    write_private(&home.state().folder.join("cluster.json"), record.to_string()).unwrap();

    let started = home.state().started().unwrap().unwrap();

    assert_eq!((started.nodes, started.ports.shells), (2, [5, 6]));
}
