//! Getting a machine and its nodes ready: the set-up scripts, `doctor`, and `node --edit`.

use std::os::unix::fs::symlink;
use std::path::Path;

use crate::support::{Group, Ran, User, owner, turn};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A user whose PATH holds a shell's basics, and stand-ins for `programs` that only say how they were called.
fn user_with(programs: &[&str]) -> User {
    let user = User::new();
    let bin = user.path("bin");
    std::fs::create_dir(&bin).unwrap();
    for real in ["bash", "dirname", "env", "grep"] {
        symlink(which::which(real).unwrap(), bin.join(real)).unwrap();
    }
    for program in programs {
        symlink(Path::new(ROOT).join("tests/fixtures/echoing-program"), bin.join(program)).unwrap();
    }
    let cargo_home = user.path("cargo");
    user.with("PATH", bin).with("CARGO_HOME", cargo_home)
}

fn run_script(user: &User, name: &str, arguments: &[&str]) -> Ran {
    user.program(&format!("{ROOT}/scripts/{name}")).args(arguments).output().unwrap().into()
}

#[test]
fn the_test_script_installs_only_what_is_missing_and_passes_its_arguments_on() {
    let user = user_with(&["cargo", "apt-get", "sudo", "unshare", "chromium", "chromedriver"]);

    let ran = run_script(&user, "test", &["--lib", "two words"]).exits(0);

    let install = ran.stderr.lines().find(|line| line.contains("[install]")).unwrap();
    assert!(install.contains("[gcc]") && install.contains("[tmux]") && !install.contains("chromium"), "{install}");
    assert_eq!(ran.stdout, "cargo [test] [--locked] [--lib] [two words]\n");
}

#[test]
fn the_scripts_say_what_to_install_where_they_cannot() {
    run_script(&user_with(&["cargo", "cc"]), "test", &[]).exits(3).says("no apt").says("tmux");
    run_script(&user_with(&[]), "demo", &[]).exits(3).says("https://rustup.rs");
}

#[test]
fn a_shared_class_on_a_machine_without_apt_says_why_browsers_cannot_join() {
    let user = user_with(&[]);
    let empty = user.path("cache");

    let ran =
        user.with("PODLAB_CACHE", empty).run("--provider kind class serve --shared memory-hog --listen 127.0.0.1:0");

    ran.says("image with apt-get, which is not on PATH; name an image with bash and kubectl, with --shell-image");
}

#[test]
fn the_demo_script_installs_nothing_on_a_machine_that_can_build() {
    let ran = run_script(&user_with(&["cargo", "cc"]), "demo", &[]).exits(0);

    assert_eq!(ran.stdout, "cargo [run] [--profile] [demo] [--locked] [--] [demo]\n");
    assert_eq!(ran.stderr, "");
}

#[test]
fn doctor_warns_of_an_unsuitable_kubectl_and_still_exits_0() {
    let user = user_with(&["apt-get", "apt-cache", "dpkg-deb"]);
    symlink(Path::new(ROOT).join("src/provider/tools/kubectl/stand-in"), user.path("bin/kubectl")).unwrap();
    user.write("bin/version", "v1.29.0\n");

    user.run("--provider builtin doctor").exits(0).says("! kubectl: 1.29").says("cluster's 1.34").says("resize");
}

#[test]
fn kvm_can_be_turned_off() {
    let user = user_with(&["apt-get", "apt-cache", "dpkg-deb"]).with("PODLAB_NO_KVM", "1");

    user.run("--provider builtin doctor").exits(0).says("emulated, which is slower, because PODLAB_NO_KVM is set");
}

#[test]
fn a_damaged_record_is_named_by_doctor_and_down_is_the_way_out() {
    let user = user_with(&["docker"]);
    user.write("state/clusters/kind/cluster.json", "");

    user.run("--provider kind doctor").exits(3).says("Docker answers").says("cluster.json is damaged: it is empty");
    user.run("--provider kind cluster status").exits(3).says("--provider kind cluster down");
    user.run("--provider kind cluster down").exits(0).says("kind.damaged-");
    user.run("--provider kind cluster status").exits(1).says("absent");
}

#[test]
fn a_nodes_file_is_edited_with_the_users_own_editor() {
    let _turn = turn(Group::Shared);
    let user = owner();
    let edit = |editor: &str| -> Ran {
        let mut command = user.command("node node1 --edit '/run/a file'");
        command.env("VISUAL", editor).env("TMPDIR", user.folder.path()).output().unwrap().into()
    };
    let on_node = |line: &str| user.run(&format!("node node1 -- {line} '/run/a file'")).exits(0).stdout;

    edit("echo one >").exits(0).says("Wrote /run/a file on node1");
    on_node("chmod 640");
    edit("sed -i s/one/two/").exits(0);
    edit("true").exits(0).says("Changed nothing");
    let failed = edit("fail() { echo three >\"$1\"; return 1; }; fail").exits(3);

    assert_eq!((on_node("cat"), on_node("stat -c %a")), ("two\n".to_owned(), "640\n".to_owned()));
    let (_, copy) = failed.stderr.split_once("is kept as ").unwrap();
    assert_eq!(std::fs::read_to_string(copy.trim()).unwrap(), "three\n");
    on_node("rm");
}
