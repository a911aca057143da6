//! Runs commands in containers.

use std::time::Duration;

use k8s_openapi::api::core::v1::Pod;
use kube::api::{Api, AttachParams, AttachedProcess, TerminalSize};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use super::{ApiError, ApiResult, Cluster};
use crate::check::Instance;
use crate::pty::{BusyProbe, OpenTerminal};

/// A command in a throttled container on an emulated node is slow.
const EXEC_LIMIT: Duration = Duration::from_secs(20);
/// For a class's shells, all of which may be set up in the same moment.
const SHELL_LIMIT: Duration = Duration::from_mins(2);
pub(super) const MOST_OUTPUT: u64 = 256 << 10;
/// The kubelet keeps the start of a log that is longer, and drops the end.
pub(super) const MOST_LOG: u64 = 1 << 20;
const BUFFER: usize = 16 << 10;

pub struct Ran {
    pub code: i32,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

pub(super) fn failure(cause: impl std::fmt::Display) -> ApiError {
    ApiError::Refused { code: 500, message: cause.to_string() }
}

async fn within<T>(limit: Duration, work: impl Future<Output = ApiResult<T>>) -> ApiResult<T> {
    let silence = |_| failure(format!("the command gave no answer within {} s", limit.as_secs()));
    tokio::time::timeout(limit, work).await.map_err(silence)?
}

pub(super) async fn within_limit<T>(work: impl Future<Output = ApiResult<T>>) -> ApiResult<T> {
    within(EXEC_LIMIT, work).await
}

/// Keeps the start, and drains the rest so that the other stream cannot block.
async fn drain(stream: Option<impl AsyncRead + Unpin>, most_bytes: u64) -> Vec<u8> {
    let mut kept = Vec::new();
    if let Some(mut stream) = stream {
        let _ = (&mut stream).take(most_bytes).read_to_end(&mut kept).await;
        let _ = tokio::io::copy(&mut stream, &mut tokio::io::sink()).await;
    }
    kept
}

pub(super) async fn text_of(stream: Option<impl AsyncRead + Unpin>) -> String {
    String::from_utf8_lossy(&drain(stream, MOST_OUTPUT).await).into_owned()
}

async fn until_end(mut process: AttachedProcess, most_bytes: u64) -> ApiResult<Ran> {
    let status = process.take_status().ok_or_else(|| failure("no status"))?;
    let (stdout, stderr, status) = tokio::join!(drain(process.stdout(), most_bytes), text_of(process.stderr()), status);
    let status = status.ok_or_else(|| failure("the connection closed before the command ended"))?;
    let causes = status.details.and_then(|details| details.causes).unwrap_or_default();
    let exit = causes.into_iter().find(|cause| cause.reason.as_deref() == Some("ExitCode"));
    match exit.and_then(|cause| cause.message?.parse().ok()) {
        Some(code) => Ok(Ran { code, stdout, stderr }),
        None if status.status.as_deref() == Some("Success") => Ok(Ran { code: 0, stdout, stderr }),
        None => Err(failure(status.message.unwrap_or_default())),
    }
}

impl Cluster {
    pub(super) async fn attach(
        &self,
        to: &Instance,
        command: &[String],
        streams: AttachParams,
    ) -> ApiResult<AttachedProcess> {
        let pods: Api<Pod> = Api::namespaced(self.client.clone(), &to.namespace);
        Ok(pods.exec(&to.pod, command, &streams.container(&to.container)).await?)
    }

    /// The exit code, and standard output followed by standard error.
    pub async fn exec(&self, instance: &Instance, command: &[String]) -> ApiResult<(i32, String)> {
        let running =
            async { until_end(self.attach(instance, command, AttachParams::default()).await?, MOST_OUTPUT).await };
        let Ran { code, stdout, stderr } = within_limit(running).await?;
        Ok((code, String::from_utf8_lossy(&stdout).into_owned() + &stderr))
    }

    /// The script goes to `sh` as its input, so it may be long, and is in no URL or log. It stops at its first failure.
    pub async fn run_script(&self, instance: &Instance, script: &str, most_bytes: u64) -> ApiResult<Ran> {
        // With the braces, none of it runs unless all of it has arrived.
        let script = format!("{{\nset -e\n{script}\nexit\n}} </dev/null\n");
        within(SHELL_LIMIT, async {
            let streams = AttachParams::default().stdin(true).max_stdin_buf_size(BUFFER).max_stdout_buf_size(BUFFER);
            let mut process = self.attach(instance, &["sh".to_owned()], streams).await?;
            let mut input = process.stdin().ok_or_else(|| failure("no streams"))?;
            let mut ran = std::pin::pin!(until_end(process, most_bytes));
            tokio::select! {
                ended_early = &mut ran => ended_early,
                _ = input.write_all(script.as_bytes()) => ran.await,
            }
        })
        .await
    }

    pub async fn open_terminal(
        &self,
        instance: &Instance,
        script: &str,
        size: [u16; 2],
        is_busy: BusyProbe,
    ) -> ApiResult<OpenTerminal> {
        let streams = AttachParams::interactive_tty().max_stdin_buf_size(BUFFER).max_stdout_buf_size(BUFFER);
        let mut process =
            within(SHELL_LIMIT, self.attach(instance, &["sh", "-c", script].map(str::to_owned), streams)).await?;
        let (Some(input), Some(output), Some(mut sizes), Some(status)) =
            (process.stdin(), process.stdout(), process.terminal_size(), process.take_status())
        else {
            return Err(failure("no streams"));
        };
        let mut resize = move |[height, width]: [u16; 2]| _ = sizes.try_send(TerminalSize { width, height });
        resize(size);
        let ended = Box::pin(async move {
            // Dropping it closes the connection.
            let _process = process;
            status.await;
        });
        Ok(OpenTerminal { output: Box::new(output), input: Box::new(input), resize: Box::new(resize), ended, is_busy })
    }
}
