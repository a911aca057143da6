//! A cluster's processes, which outlive podlab and have no supervisor.
//!
//! Each carries the cluster's marker in its environment, and is found again by that. Unlike a file of
//! process ids, this cannot miss a process that a crash left unrecorded, or hit a stranger that reused an id.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::fd::OwnedFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::confinement::Permissions;
use super::{kvm, logs};
use crate::error::{Doing, Error, Result};
use crate::paths::make_private_dir;

const MARKER_VARIABLE: &str = "PODLAB_CLUSTER_MARKER";
pub const ROLE_VARIABLE: &str = "PODLAB_CLUSTER_ROLE";

pub const BUSYBOX: &str = "assets/host/usr/bin/busybox";

/// Kubernetes' programs use no library, and are still started through this.
const SYSTEM_LOADER: &str = "/lib64/ld-linux-x86-64.so.2";

/// This path to the running program works even after an upgrade has replaced the file.
pub const THIS_PODLAB: &str = "/proc/self/exe";
/// A copy of podlab in the cluster's folder, as each process finds it. The original may be upgraded or removed.
pub const PODLAB: &str = "../podlab";

/// The files that a process must read in order to run `PODLAB`.
pub fn podlab_files() -> Vec<PathBuf> {
    [PODLAB, "/etc/ld.so.cache", "/lib", "/lib64", "/usr/lib", "/usr/lib64"].map(PathBuf::from).into()
}

/// A process shows no environment for an instant while it calls `exec`, so an absence counts once it lasts this long.
const EXEC_GRACE: Duration = Duration::from_millis(200);
const STOP_LIMIT: Duration = Duration::from_secs(30);

/// A pipe or a lock that podlab itself inherited would otherwise be held for the cluster's whole life.
const CLOSE_INHERITED_FILES: &str =
    r#"for fd in /proc/$$/fd/*; do fd=${fd##*/}; [ "$fd" -le 2 ] || eval "exec $fd>&-"; done; exec "$@""#;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Node,
    SecondNode,
    Etcd,
    ApiServer,
    ControllerManager,
    Scheduler,
    /// podlab's own controllers.
    Addons,
    Puller,
}

impl Role {
    /// The processes that every light cluster has.
    pub const ESSENTIAL: [Self; 5] =
        [Self::Node, Self::Etcd, Self::ApiServer, Self::ControllerManager, Self::Scheduler];
    /// The processes that can start again while the nodes run.
    pub const CONTROL_PLANE: [Self; 4] = [Self::Etcd, Self::ApiServer, Self::ControllerManager, Self::Scheduler];

    pub fn name(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::SecondNode => "node2",
            Self::Etcd => "etcd",
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Scheduler => "kube-scheduler",
            Self::Addons => "add-ons",
            Self::Puller => "puller",
        }
    }

    fn is_node(self) -> bool {
        matches!(self, Self::Node | Self::SecondNode)
    }

    /// Where its process runs. That holds its credentials, which no other process may read.
    pub fn folder(self, state: &Path) -> PathBuf {
        state.join(self.name())
    }
}

/// Splits a command line in which no word holds a space.
pub fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

/// One process to start.
pub struct Daemon {
    pub role: Role,
    /// Its paths are relative to the role's folder, where `assets` links to the cache.
    pub command_line: Vec<String>,
    /// What it may do besides reading its folder and the cache, and writing its log. Relative paths start at its folder.
    pub permissions: Permissions,
    /// Its standard input, which keeps a socket open for as long as the process lives.
    pub input: Option<OwnedFd>,
    /// Nothing else of the user's environment reaches it.
    pub variables: Vec<(OsString, OsString)>,
}

impl Daemon {
    pub fn new(role: Role, command_line: Vec<String>, permissions: Permissions) -> Self {
        Self { role, command_line, permissions, input: None, variables: Vec::new() }
    }
}

#[derive(Clone)]
pub struct Daemons {
    /// The cluster's folder, which holds a log and a folder for each process.
    pub state: PathBuf,
    pub marker: String,
}

impl Daemons {
    pub fn start(&self, Daemon { role, command_line, mut permissions, input, variables }: Daemon) -> Result<()> {
        let activity = format!("start {}", role.name());
        let folder = role.folder(&self.state);
        make_private_dir(&folder)?;
        if !folder.join("assets").is_symlink() {
            std::os::unix::fs::symlink("../assets", folder.join("assets")).doing(&activity)?;
        }
        if role.is_node() && kvm::has_failed(&self.log(role)) {
            // The last run's failure must not pass for this one's.
            fs::rename(self.log(role), self.log(role).with_extension("failed.log")).doing(&activity)?;
        }
        let log = File::options().create(true).append(true).open(self.log(role)).doing(&activity)?;
        // Landlock itself keeps a process out of the private parts of /proc that belong to others.
        permissions.read.extend([".", "assets", "/proc", "/dev/urandom", SYSTEM_LOADER].map(PathBuf::from));
        permissions.write.extend([self.log(role), "/dev/null".into()]);
        for path in permissions.read.iter_mut().chain(&mut permissions.write).chain(&mut permissions.sockets) {
            *path = folder.join(&path);
        }

        let mut command = Command::new(folder.join(BUSYBOX));
        // As the leader of a group, setsid forks, and so returns at once.
        command.args(["setsid", BUSYBOX, "sh", "-c", CLOSE_INHERITED_FILES, "sh"]).process_group(0);
        command.args(command_line).current_dir(&folder);
        command.env_clear().envs(variables).env(MARKER_VARIABLE, &self.marker).env(ROLE_VARIABLE, role.name());
        // QEMU keeps the guest's writes in a temporary file.
        command.env("TMPDIR", &folder);
        command
            .stdin(input.map_or_else(Stdio::null, Stdio::from))
            .stderr(log.try_clone().doing(&activity)?)
            .stdout(log);
        let status = permissions.apply_to(|| command.status().doing(&activity))?;
        if status.success() { Ok(()) } else { Err(self.death(role)) }
    }

    /// The roles among `roles` that have no process at this instant.
    pub fn missing(&self, roles: &[Role]) -> Vec<Role> {
        let alive = self.find();
        roles.iter().copied().filter(|role| !alive.iter().any(|(_, name)| name == role.name())).collect()
    }

    pub fn is_running(&self, role: Role) -> bool {
        self.missing(&[role]).is_empty()
    }

    /// The first of `roles` whose process has died.
    pub async fn first_dead(&self, roles: &[Role]) -> Option<Role> {
        // Every missing role is looked for again, so that one caught in `exec` cannot hide another that is dead.
        let suspects = Some(self.missing(roles)).filter(|suspects| !suspects.is_empty())?;
        tokio::time::sleep(EXEC_GRACE).await;
        self.missing(&suspects).first().copied()
    }

    /// Ends a wait as soon as the process of one of `roles` dies.
    pub async fn watched<T>(&self, roles: &[Role], wait: impl Future<Output = Result<T>>) -> Result<T> {
        let first_death = async {
            loop {
                let halted = || roles.iter().copied().find(|role| role.is_node() && kvm::has_failed(&self.log(*role)));
                if let Some(role) = self.first_dead(roles).await.or_else(halted) {
                    return self.death(role);
                }
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
        };
        tokio::select! {
            death = first_death => Err(death),
            result = wait => result,
        }
    }

    /// Runs `work` while the role's process is paused, so that its files stay as they are.
    pub fn while_paused<T>(&self, role: Role, work: impl FnOnce() -> T) -> T {
        let paused: Vec<Pid> = self.find().into_iter().filter(|(_, name)| name == role.name()).map(|it| it.0).collect();
        // A process that has ended is noticed by whoever needs it next.
        let signal = |signal| paused.iter().for_each(|pid| _ = kill_process(*pid, signal));
        signal(Signal::STOP);
        let result = work();
        signal(Signal::CONT);
        result
    }

    fn death(&self, role: Role) -> Error {
        Error::environment(format!("{} exited. Its log {}", role.name(), logs::ending(&self.log(role))))
    }

    /// Adds the end of the log that most likely explains the error.
    pub fn with_log(&self, role: Role, error: &Error) -> Error {
        Error::environment(format!("{error}. The log of {} {}", role.name(), logs::ending(&self.log(role))))
    }

    /// Kills every process, or `only` one role's, and waits until they are gone. Each is made to survive a crash, so
    /// none needs a graceful end. This blocks, so that it can run in a destructor.
    pub fn stop(&self, only: Option<Role>) -> Result<()> {
        let deadline = Instant::now() + STOP_LIMIT;
        let mut dying = Vec::new();
        let mut last_seen = Instant::now();
        while last_seen.elapsed() < EXEC_GRACE {
            for (pid, _) in self.find().into_iter().filter(|(_, name)| only.is_none_or(|role| role.name() == name)) {
                // It may have ended by itself. Any other failure shows when it stays.
                let _ = kill_process(pid, Signal::KILL);
                dying.push(pid);
            }
            dying.retain(|pid| holds_resources(*pid));
            if let Some(pid) = dying.first() {
                last_seen = Instant::now();
                if last_seen > deadline {
                    return Err(Error::environment(format!("the cluster's process {} does not end", pid.as_raw_pid()))
                        .hint("run `podlab cluster down` again"));
                }
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        Ok(())
    }

    fn log(&self, role: Role) -> PathBuf {
        self.state.join(format!("{}.log", role.name()))
    }

    /// Each process with the marker, and its role.
    fn find(&self) -> Vec<(Pid, String)> {
        marked().filter(|process| process.marker == self.marker).map(|process| (process.pid, process.role)).collect()
    }

    /// Finds a cluster whose marker is lost, by a process that runs in its folder.
    pub fn running_in(state: &Path) -> Option<Self> {
        let folder = state.canonicalize().ok()?;
        let runs_there = |process: &Marked| {
            fs::read_link(format!("/proc/{}/cwd", process.pid.as_raw_pid())).is_ok_and(|cwd| cwd.starts_with(&folder))
        };
        marked().find(runs_there).map(|process| Self { state: state.to_owned(), marker: process.marker })
    }
}

/// A process of any builtin cluster.
struct Marked {
    pid: Pid,
    marker: String,
    role: String,
}

fn marked() -> impl Iterator<Item = Marked> {
    let inspect = |entry: fs::DirEntry| {
        let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let environment = fs::read(entry.path().join("environ")).ok()?;
        let read = |name| variable(&environment, name).map(str::to_owned);
        Some(Marked { pid, marker: read(MARKER_VARIABLE)?, role: read(ROLE_VARIABLE)? })
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(inspect)
}

fn variable<'a>(environment: &'a [u8], name: &str) -> Option<&'a str> {
    let mut settings = environment.split(|byte| *byte == 0);
    let value = settings.find_map(|setting| setting.strip_prefix(name.as_bytes())?.strip_prefix(b"="))?;
    str::from_utf8(value).ok()
}

/// A dying process loses its environment before its ports. A zombie has neither, and in a container may never be reaped.
fn holds_resources(pid: Pid) -> bool {
    fs::read_to_string(format!("/proc/{}/status", pid.as_raw_pid()))
        .is_ok_and(|status| !(status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n")))
}
