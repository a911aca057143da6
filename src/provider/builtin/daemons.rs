//! A cluster's processes, which outlive podlab and have no supervisor.
//!
//! Each carries the cluster's marker in its environment, and is found again by that. Unlike a file of
//! process ids, this cannot miss a process that a crash left unrecorded, or hit a stranger that reused an id.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::host;
use crate::error::{Doing, Error, Result};
use crate::text;

const MARKER_VARIABLE: &str = "PODLAB_CLUSTER_MARKER";
pub const ROLE_VARIABLE: &str = "PODLAB_CLUSTER_ROLE";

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
}

impl Role {
    /// What every cluster has.
    pub const ESSENTIAL: [Self; 5] =
        [Self::Node, Self::Etcd, Self::ApiServer, Self::ControllerManager, Self::Scheduler];

    pub fn name(self) -> &'static str {
        match self {
            Self::Node => "node",
            Self::SecondNode => "node2",
            Self::Etcd => "etcd",
            Self::ApiServer => "kube-apiserver",
            Self::ControllerManager => "kube-controller-manager",
            Self::Scheduler => "kube-scheduler",
        }
    }
}

/// Splits a command line in which no word holds a space.
pub fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

#[derive(Clone)]
pub struct Daemons {
    /// Their working folder, which holds their logs.
    pub state: PathBuf,
    pub marker: String,
}

impl Daemons {
    pub fn start(&self, role: Role, command_line: &[String]) -> Result<()> {
        let activity = format!("start {}", role.name());
        let log = File::options().create(true).append(true).open(self.log(role)).doing(&activity)?;
        let mut command = Command::new(host::program("setsid")?);
        command.args(["--fork", "assets/host/usr/bin/busybox", "sh", "-c", CLOSE_INHERITED_FILES, "sh"]);
        command.args(command_line).current_dir(&self.state);
        command.env_clear().env(MARKER_VARIABLE, &self.marker).env(ROLE_VARIABLE, role.name());
        // QEMU keeps the guest's writes in a temporary file.
        command.env("TMPDIR", &self.state);
        command.stdin(Stdio::null()).stderr(log.try_clone().doing(&activity)?).stdout(log);
        if command.status().doing(&activity)?.success() { Ok(()) } else { Err(self.death(role)) }
    }

    /// The first of `roles` that has no process.
    pub async fn first_dead(&self, roles: &[Role]) -> Option<Role> {
        let missing = |roles: &[Role]| -> Vec<Role> {
            let alive = self.find();
            roles.iter().copied().filter(|role| !alive.iter().any(|(_, name)| name == role.name())).collect()
        };
        // All of them, so that one caught in `exec` cannot hide another that is dead.
        let suspects = Some(missing(roles)).filter(|suspects| !suspects.is_empty())?;
        tokio::time::sleep(EXEC_GRACE).await;
        missing(&suspects).first().copied()
    }

    pub fn is_running(&self, role: Role) -> bool {
        self.find().iter().any(|(_, name)| name == role.name())
    }

    pub fn death(&self, role: Role) -> Error {
        Error::environment(format!("{} exited. Its log ends:\n{}", role.name(), self.log_tail(role)))
    }

    pub fn log_tail(&self, role: Role) -> String {
        let log = fs::read(self.log(role)).unwrap_or_default();
        text::printable(&text::tail(&String::from_utf8_lossy(&log), 20))
    }

    /// Kills them all, or `only` one role, and waits until they are gone. Nothing is worth a graceful end, as the state goes too.
    /// It blocks, so that it can run in a destructor.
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
        let inspect = |entry: fs::DirEntry| {
            let pid = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
            let environment = fs::read(entry.path().join("environ")).ok()?;
            let role = variable(&environment, ROLE_VARIABLE)?;
            (variable(&environment, MARKER_VARIABLE)? == self.marker).then(|| (pid, role.to_owned()))
        };
        fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(inspect).collect()
    }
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
