//! The handling of processes, with `sleep` in place of Kubernetes.

use std::fs;
use std::os::unix::fs::symlink;

use super::confinement::Permissions;
use super::daemons::{Daemon, Role, words};
use super::state::{Rollback, State};
use super::*;
use crate::paths::write_private;

struct Home {
    builtin: Builtin,
    _folder: tempfile::TempDir,
}

impl Home {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let paths = Paths { home: folder.path().join("a home, spaced"), cache: folder.path().join("cache") };
        Self { builtin: Builtin::new(&paths), _folder: folder }
    }

    fn state(&self) -> &State {
        &self.builtin.state
    }

    fn start(&self, role: Role, command_line: &str) -> daemons::Daemons {
        let daemons = self.state().create().unwrap();
        let programs = daemons.state.join("assets/host/usr/bin");
        fs::create_dir_all(&programs).unwrap();
        // `bash NAME` runs the script of that name, and so does what `busybox NAME` would.
        symlink(which::which("bash").unwrap(), programs.join("busybox")).unwrap();
        write_private(&role.folder(&daemons.state).join("sh"), r#"exec bash "$@""#).unwrap();
        write_private(&role.folder(&daemons.state).join("setsid"), r#"exec setsid --fork "$@""#).unwrap();
        let permissions = Permissions { read: vec!["/".into()], ..Permissions::default() };
        daemons.start(Daemon { role, command_line: words(command_line), permissions, input: None }).unwrap();
        daemons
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
async fn a_start_that_was_killed_is_not_taken_for_a_cluster() {
    let home = Home::new();
    home.start(Role::Node, "sleep 600");

    assert_eq!(home.builtin.status().await.unwrap(), Status::Down("it has not finished starting".to_owned()));
    assert!(home.builtin.reuse(&Progress::silent()).await.unwrap().is_none());
}

#[tokio::test]
async fn a_process_that_dies_is_reported_with_its_log() {
    let home = Home::new();
    let daemons = home.start(Role::Etcd, "echo no room left");

    let error = boot::first_death(&daemons, &[Role::Etcd]).await;

    assert_eq!(error.cause, "etcd exited. Its log ends:\nno room left");
}
