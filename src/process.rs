//! Runs other programs to their end.

use std::os::unix::process::ExitStatusExt;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

use crate::error::{Doing, Error, Result};
use crate::text;

#[derive(Debug)]
pub struct Finished {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

/// The code that a shell would report.
pub fn exit_code(status: ExitStatus) -> i32 {
    status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0))
}

/// Ends a child's own children too, when the wait for it is given up.
struct Group(Option<Pid>);

impl Drop for Group {
    fn drop(&mut self) {
        if let Some(group) = self.0 {
            let _ = rustix::process::kill_process_group(group, Signal::KILL);
        }
    }
}

/// Runs `command` with no input. Any exit code is a result; not starting or not ending is an error.
pub async fn capture(command: &mut Command, limit: Duration) -> Result<Finished> {
    capture_with(command, &[], limit).await
}

async fn capture_with(command: &mut Command, input: &[u8], limit: Duration) -> Result<Finished> {
    let program = program_name(command);
    command
        .stdin(if input.is_empty() { Stdio::null() } else { Stdio::piped() })
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0);
    let mut child = command.spawn().doing(format!("run {program}"))?;
    let mut group = Group(child.id().and_then(|id| Pid::from_raw(id.cast_signed())));
    let stdin = child.stdin.take();
    // A program that stops reading says why by its exit code.
    let feed = async { stdin?.write_all(input).await.ok() };
    let output = tokio::time::timeout(limit, async { tokio::join!(child.wait_with_output(), feed).0 })
        .await
        .map_err(|_| Error::environment(format!("{program} did not finish within {} s", limit.as_secs())))?
        .doing(format!("wait for {program}"))?;
    group.0 = None;
    Ok(Finished {
        code: exit_code(output.status),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    })
}

/// The standard output of a command that must succeed.
pub async fn output(command: &mut Command, limit: Duration) -> Result<String> {
    output_of(command, &[], limit).await
}

/// The same, for a command that is given `input`.
pub async fn output_of(command: &mut Command, input: &[u8], limit: Duration) -> Result<String> {
    let finished = capture_with(command, input, limit).await?;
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
    let path = std::path::Path::new(loaded.unwrap_or(command.get_program()));
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
