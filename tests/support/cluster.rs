//! One built-in cluster for the whole test run, which is given the shape that each group of tests needs.

use std::process::{Child, Stdio};
use std::sync::{LazyLock, Mutex, PoisonError};

use rustix::process::Pid;

use super::{Group, Ran, Turn, User};

struct Home {
    owner: User,
    /// Removes the clusters when its input closes, which is when the tests end, however they end.
    _janitor: Child,
}

static HOME: LazyLock<Home> = LazyLock::new(|| {
    let owner = User::new().with("PODLAB_PROVIDER", "builtin").with("PODLAB_TRUST", "1");
    let mut janitor = owner.program("sh");
    janitor.args([
        "-c",
        r#"trap "" INT; read -r _; { "$0" cluster down; "$0" clean; } >/dev/null 2>&1; rm -rf "$1""#,
        env!("CARGO_BIN_EXE_podlab"),
    ]);
    let janitor = janitor.arg(owner.folder.path()).stdin(Stdio::piped()).spawn().unwrap();
    Home { owner, _janitor: janitor }
});

/// It takes a minute or more, in which the other tests join the queue.
static FIRST_START: LazyLock<Ran> = LazyLock::new(|| owner().run("cluster up"));

/// The group for which the cluster was last made ready.
static READY_FOR: Mutex<Option<Group>> = Mutex::new(None);

/// The user who made the cluster. Only a test that has the cluster to itself may start a lab as this user.
pub fn owner() -> &'static User {
    &HOME.owner
}

/// A new user, who reaches the cluster through a context of their own kubeconfig.
pub fn guest() -> User {
    owner().guest()
}

/// Waits until the cluster is as `group` needs it. It is the first thing that such a test does.
pub fn turn(group: Group) -> Turn {
    let turn = Turn::wait(group, || _ = LazyLock::force(&FIRST_START));
    assert_eq!(FIRST_START.code, 0, "the cluster did not start: {}", FIRST_START.stderr);
    let mut ready_for = READY_FOR.lock().unwrap_or_else(PoisonError::into_inner);
    if *ready_for != Some(group) || group.tests_at_once() == 1 {
        make_ready(group);
        *ready_for = Some(group);
    }
    turn
}

/// It also removes what a failed test left, which must not fail the next.
fn make_ready(group: Group) {
    let nodes = match group {
        Group::ControlPlane => 0,
        Group::TwoNodes | Group::TwoNodesAlone => 2,
        _ => 1,
    };
    if nodes == 0 {
        owner().run("cluster down").exits(0);
    } else {
        owner().run(&format!("cluster up --nodes {nodes}")).exits(0);
        owner().run("exam abandon");
    }
    owner().run("clean --strays --saved").exits(0);
    if nodes > 0 {
        owner().kubectl("delete namespaces -l podlab/site");
    }
}

/// A guest, for a test that can run beside others.
pub fn shared() -> (User, Turn) {
    let turn = turn(Group::Shared);
    (guest(), turn)
}

/// For a test that needs the cluster to itself.
pub fn alone() -> Turn {
    turn(Group::Alone)
}

/// The processes that run in the cluster's own folder, with their command lines.
pub fn processes() -> Vec<(Pid, String)> {
    let folder = owner().path("state").canonicalize().unwrap();
    let describe = |entry: std::fs::DirEntry| {
        std::fs::read_link(entry.path().join("cwd")).ok().filter(|cwd| cwd.starts_with(&folder))?;
        Some((
            Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?,
            std::fs::read_to_string(entry.path().join("cmdline")).ok()?,
        ))
    };
    std::fs::read_dir("/proc").unwrap().flatten().filter_map(describe).collect()
}
