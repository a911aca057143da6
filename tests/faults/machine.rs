//! The learner's own machine: a full disk, and output that goes nowhere.

use std::fs::File;

use crate::support::{Group, Ran, Server, User, guest, on_fake, turn};

const QUESTIONS: &str =
    "steps: [{id: one, text: t, checks: [{ask: q, answer: a}]}, {id: two, text: t, checks: [{ask: q, answer: b}]}]";

/// A small file system at the user's `disk`, in a mount namespace that needs no root.
struct Disk<'a> {
    user: &'a User,
    holder: Server,
}

impl<'a> Disk<'a> {
    fn of(user: &'a User) -> Self {
        let script = "mkdir disk && mount -t tmpfs -o size=2m none disk && echo mounted && exec sleep 1h";
        let (holder, _) =
            Server::start(user.program("unshare").args(["--map-root-user", "--mount", "sh", "-c", script]), "mounted");
        Self { user, holder }
    }

    fn shell(&self, script: &str) -> Ran {
        let mut command = self.user.program("nsenter");
        command.args([
            "--user",
            "--mount",
            "--preserve-credentials",
            "--wd",
            "--target",
            &self.holder.0.id().to_string(),
        ]);
        command.args(["sh", "-c", script, env!("CARGO_BIN_EXE_podlab")]).output().unwrap().into()
    }

    fn podlab(&self, line: &str) -> Ran {
        self.shell(&format!(r#"PODLAB_HOME=disk/state exec "$0" {line}"#))
    }

    fn fill(&self) {
        self.shell("cat /dev/zero >disk/filler").exits(1);
    }
}

#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let (user, _) = on_fake();
    let user = user.with_lab("quiz", QUESTIONS);
    let disk = Disk::of(&user);
    for line in ["start quiz", "answer a", "check"] {
        disk.podlab(line).exits(0);
    }
    disk.fill();
    for line in ["answer b", "reset", "stop"] {
        disk.podlab(line).exits(3).says("free some disk space");
    }
    disk.podlab("list").exits(0).says("at two");
    disk.shell("rm disk/filler").exits(0);
    disk.podlab("answer b").exits(0);
    disk.podlab("check").exits(0).says("2 of 2 points");
    let namespace = disk.podlab("kubectl config view -o jsonpath={..namespace}").stdout;
    disk.podlab("clean").exits(0).says(&format!("Removed {namespace}."));
}

#[test]
fn a_cache_on_a_full_disk_is_named_and_leaves_no_cluster() {
    let user = User::new().with("PODLAB_PROVIDER", "builtin").with("PODLAB_CACHE", "disk/cache");
    let disk = Disk::of(&user);
    disk.fill();
    disk.shell(r#""$0" cluster up"#).exits(3).says("free some disk space");
    disk.shell(r#""$0" cluster status"#).exits(1).says("absent");
}

#[test]
fn results_that_a_full_disk_cut_short_are_an_error() {
    let ran =
        Ran::from(User::new().command("list --json").stdout(File::create("/dev/full").unwrap()).output().unwrap());
    ran.exits(3).says("could not write the results").says("free some disk space");
}

#[test]
fn a_reader_that_has_gone_as_head_does_stops_nothing_and_leaves_nothing() {
    let _turn = turn(Group::OnlyLabs);
    let user = guest().with_lab("piped", QUESTIONS);
    let lines = [
        "--help",
        "list",
        "schema",
        "man",
        "completions bash",
        "start piped",
        "hint",
        "answer a",
        "check --json",
        "stop",
    ];
    for line in lines.into_iter().chain(["top --watch -n default", "verify piped", "clean"]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = user.command(line).stdout(writer.try_clone().unwrap()).stderr(writer).status().unwrap();
        assert_eq!(status.code(), Some(0), "{line}");
    }
    assert!(!user.lab_namespaces().iter().any(|name| name.contains("piped-")));
}
