//! Runs other programs to their end.

use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal};
use tempfile::NamedTempFile;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use crate::error::{Doing, Error, Result};
use crate::paths::write_private;
use crate::text;

#[derive(Debug)]
pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    fn new(status: ExitStatus, stdout: &[u8], stderr: &[u8]) -> Self {
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        Self { code: exit_code(status), stdout, stderr }
    }
}

/// The code that a shell would report.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

/// Ends a child's own children too, when the wait for it is given up.
struct Group(Option<Pid>);

impl Group {
    fn led_by(child: &Child) -> Self {
        Self(child.id().and_then(|id| Pid::from_raw(id.cast_signed())))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            let _ = rustix::process::kill_process_group(group, Signal::KILL);
        }
    }
}

/// Runs `command` with no input. Any exit code is a result; not starting or not ending is an error.
pub async fn capture(command: &mut Command, limit: Duration) -> Result<Finished> {
    capture_with(command, &[], limit, |_| ()).await
}

/// As `capture`, and `on_line` hears each line of the standard output as it is printed.
pub async fn follow(command: &mut Command, limit: Duration, on_line: impl Fn(&[u8])) -> Result<Finished> {
    capture_with(command, &[], limit, on_line).await
}

async fn capture_with(
    command: &mut Command,
    input: &[u8],
    limit: Duration,
    on_line: impl Fn(&[u8]),
) -> Result<Finished> {
    let program = program_name(command);
    command
        .stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() })
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0);
    let mut child = command.spawn().doing(format!("run {program}"))?;
    let mut group = Group::led_by(&child);
    let stdin = child.stdin.take();
    // A program that stops reading says why by its exit code.
    let feed = async { stdin?.write_all(input).await.ok() };
    let stdout = child.stdout.take();
    let read = async move {
        let mut all = Vec::new();
        let Some(mut stdout) = stdout.map(BufReader::new) else { return Ok(all) };
        while let length @ 1.. = stdout.read_until(b'\n', &mut all).await? {
            on_line(&all[all.len() - length..]);
        }
        Ok(all)
    };
    let wait = async { tokio::try_join!(child.wait_with_output(), read) };
    let (output, stdout) = within(limit, &program, async { tokio::join!(wait, feed).0 }).await?;
    group.0 = None;
    Ok(Finished::new(output.status, &stdout, &output.stderr))
}

/// Runs `command` to its own end, and not to that of what it starts with `&`. Those end once the file `marker` is gone,
/// so any podlab can end them, and none has to trust a stored process id. It also returns whether there are any.
pub async fn capture_own(command: &mut Command, limit: Duration, marker: &Path) -> Result<(Finished, bool)> {
    let program = program_name(command);
    // A pipe would stay open for as long as one of them runs.
    let folder = marker.parent().unwrap_or(marker);
    let output = || NamedTempFile::new_in(folder).doing(format!("make a file for the output of {program}"));
    let stdout = output()?;
    let stderr = output()?;
    let mut spawn = || {
        let stdout = File::options().append(true).open(&stdout)?;
        let stderr = File::options().append(true).open(&stderr)?;
        command.stdin(Stdio::null()).stdout(stdout).stderr(stderr).process_group(0).spawn()
    };
    let mut child = spawn().doing(format!("run {program}"))?;
    let mut group = Group::led_by(&child);
    let status = within(limit, &program, child.wait()).await?;
    let left = group.0.filter(|group| rustix::process::test_kill_process_group(*group).is_ok());
    if let Some(left) = left {
        write_private(marker, "")?;
        let mut watcher = Command::new("/bin/sh");
        watcher.args(["-c", r#"while [ -e "$0" ]; do sleep 1; done; kill -s KILL 0"#]).arg(marker).current_dir("/");
        watcher.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // It cannot join a group whose last member has just ended, and then has nothing to do.
        let _ = watcher.process_group(left.as_raw_nonzero().get()).spawn();
    }
    group.0 = None;
    let read = |file: &NamedTempFile| std::fs::read(file).doing(format!("read the output of {program}"));
    Ok((Finished::new(status, &read(&stdout)?, &read(&stderr)?), left.is_some()))
}

async fn within<T>(limit: Duration, program: &str, wait: impl Future<Output = std::io::Result<T>>) -> Result<T> {
    tokio::time::timeout(limit, wait)
        .await
        .map_err(|_| Error::environment(format!("{program} did not finish within {} s", limit.as_secs())))?
        .doing(format!("wait for {program}"))
}

/// The standard output of a command that must succeed.
pub async fn output(command: &mut Command, limit: Duration) -> Result<String> {
    output_of(command, &[], limit).await
}

/// The same, for a command that is given `input`.
pub async fn output_of(command: &mut Command, input: &[u8], limit: Duration) -> Result<String> {
    let finished = capture_with(command, input, limit, |_| ()).await?;
    require_success(command, finished)
}

/// As `output`, and `on_line` hears each line of it as it is printed.
pub async fn followed_output(command: &mut Command, limit: Duration, on_line: impl Fn(&[u8])) -> Result<String> {
    let finished = follow(command, limit, on_line).await?;
    require_success(command, finished)
}

fn require_success(command: &Command, finished: Finished) -> Result<String> {
    if finished.code == 0 {
        return Ok(finished.stdout);
    }
    let said = if finished.stderr.trim().is_empty() { &finished.stdout } else { &finished.stderr };
    Err(Error::environment(format!("{} exited {}: {}", program_name(command), finished.code, text::tail(said, 8))))
}

fn program_name(command: &Command) -> String {
    let command = command.as_std();
    // A program that is run through its loader comes after the loader's options.
    let loaded = command.get_args().next().filter(|it| *it == "--library-path").and(command.get_args().nth(2));
    let path = Path::new(loaded.unwrap_or(command.get_program()));
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
