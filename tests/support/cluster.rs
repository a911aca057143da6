//! One built-in cluster for the whole test run.

use std::any::Any;
use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{LazyLock, PoisonError, RwLock};
use std::time::{Duration, Instant};

use rustix::process::Pid;

use super::User;

struct Running {
    owner: User,
    /// Takes the cluster down when its input closes, which is when the tests end, however they end.
    _janitor: Child,
}

static RUNNING: LazyLock<Running> = LazyLock::new(|| {
    let owner = User::new().with("PODLAB_PROVIDER", "builtin").with("PODLAB_TRUST", "1");
    let mut janitor = owner.program("sh");
    janitor.args([
        "-c",
        r#"trap "" INT; read -r _; "$0" cluster down >/dev/null; rm -rf "$1""#,
        env!("CARGO_BIN_EXE_podlab"),
    ]);
    let janitor = janitor.arg(owner.folder.path()).stdin(Stdio::piped()).spawn().unwrap();
    owner.run("cluster up").exits(0);
    Running { owner, _janitor: janitor }
});

static TURNS: RwLock<()> = RwLock::new(());
/// No test that runs by default needs half of this.
const LONGEST_TURN: Duration = Duration::from_mins(30);

/// A test's use of the cluster. Others wait for it, so its time is printed, and one that hangs ends the run by name.
pub struct Turn {
    _lock: Box<dyn Any>,
    _until_dropped: mpsc::Sender<()>,
}

impl Turn {
    fn of(lock: impl Any) -> Self {
        let (sender, dropped) = mpsc::channel();
        let (test, began) = (std::thread::current().name().unwrap_or_default().to_owned(), Instant::now());
        // The harness would keep back what `eprintln!` prints.
        let tell = move |what: &str| {
            let line = format!("{what} {:.0?}: {test}\n", began.elapsed());
            std::io::stderr().write_all(line.as_bytes()).unwrap();
        };
        std::thread::spawn(move || {
            if dropped.recv_timeout(LONGEST_TURN) == Err(RecvTimeoutError::Timeout) {
                tell("still has the cluster after");
                let _ = Command::new("ps").args(["-eo", "etime,args:200", "--sort", "start_time"]).status();
                std::process::exit(101);
            }
            tell("had the cluster for");
        });
        Self { _lock: Box::new(lock), _until_dropped: sender }
    }
}

/// The user who made the cluster.
pub fn owner() -> &'static User {
    &RUNNING.owner
}

/// For a test that needs the cluster to itself, and that may act as its `owner`.
pub fn alone() -> Turn {
    let turn = Turn::of(TURNS.write().unwrap_or_else(PoisonError::into_inner));
    // What a failed test left must not fail the next.
    owner().run("cluster up").exits(0);
    owner().run("clean").exits(0);
    owner().kubectl("delete namespaces -l podlab/site");
    turn
}

/// A new user, who reaches the cluster through a context of their own kubeconfig.
pub fn guest() -> User {
    owner().guest()
}

/// A guest, for a test that can run beside others.
pub fn shared() -> (User, Turn) {
    let turn = Turn::of(TURNS.read().unwrap_or_else(PoisonError::into_inner));
    (guest(), turn)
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
