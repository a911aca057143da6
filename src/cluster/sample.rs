//! Samples what has no watch: cgroup counters, commands, logs, RBAC answers and trial runs.

mod trial;

use std::time::{Duration, Instant};

use k8s_openapi::api::authorization::v1::SubjectAccessReview;
use kube::api::AttachParams;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};

use super::exec::{MOST_LOG, MOST_OUTPUT, failure, text_of, within_limit};
use super::{ApiResult, Cluster, Served};
use crate::check::counters::{self, Counters};
use crate::check::tool::code_of_refusal;
use crate::check::{Instance, Probe, Reading};
use crate::object::Pod;
use crate::text::{gist, shorten};

const INTERVAL: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(8);
/// Before a trial that could not be made is tried again.
const TRIAL_PAUSE: Duration = Duration::from_secs(15);
const END_OF_SAMPLE: &str = "end";

/// A runtime that cannot start the program gives an error, where a shell would give an exit code.
fn output_of(result: ApiResult<(i32, String)>) -> ApiResult<Reading> {
    let (code, text) = result.or_else(|error| {
        let message = error.to_string();
        code_of_refusal(&message).map(|code| (code, message)).ok_or(error)
    })?;
    Ok(Reading::output(code, text, MOST_OUTPUT))
}

async fn next_sample(output: &mut BufReader<impl AsyncRead + Unpin>) -> ApiResult<Counters> {
    let mut text = String::new();
    let mut limited = output.take(MOST_OUTPUT);
    while !text.ends_with(&format!("{END_OF_SAMPLE}\n")) {
        if limited.read_line(&mut text).await.map_err(failure)? == 0 {
            return Err(failure("the container has ended, or has no `sh`"));
        }
    }
    Counters::parse(&text).ok_or_else(|| failure("the container has no `cat`, or cannot read its cgroup"))
}

impl Cluster {
    pub(super) async fn keep_sampling(&self, probe: &Probe, tell: impl Fn(Reading)) {
        loop {
            let began = Instant::now();
            let reading = match probe {
                Probe::Counters(instance) => self.stream_counters(instance, &tell).await.map(|never| match never {}),
                Probe::Exec(instance, command) => output_of(self.exec(instance, command).await),
                Probe::Logs { of, previous, lines } => {
                    self.logs(of, *previous, *lines).await.map(|text| Reading::output(0, text, MOST_LOG))
                }
                Probe::Direct(_) => return,
                Probe::Access(spec) => self.allows(spec).await.map(Reading::Allowed),
                Probe::Trial(trial) => match self.run_trial(trial).await {
                    Ok(result) => return tell(result),
                    Err(error) => {
                        tell(Reading::Failed(format!(
                            "a trial run could not be made: {}",
                            gist(&error.to_string(), 240)
                        )));
                        tokio::time::sleep(TRIAL_PAUSE).await;
                        continue;
                    }
                },
            };
            tell(reading.unwrap_or_else(|error| {
                Reading::Failed(format!("could not sample: {}", shorten(&error.to_string(), 200)))
            }));
            // A command that is slow shows a busy node, which more commands would keep from starting pods.
            let pause = if matches!(probe, Probe::Exec(..)) { began.elapsed() * 3 } else { INTERVAL };
            tokio::time::sleep(pause.clamp(INTERVAL, LONGEST_PAUSE)).await;
        }
    }

    pub async fn logs(&self, of: &Instance, previous: bool, lines: u32) -> ApiResult<String> {
        let Instance { namespace, pod, container, .. } = of;
        let query = format!("container={container}&previous={previous}&tailLines={lines}&limitBytes={MOST_LOG}");
        self.get_text(&format!("{}/log?{query}", Pod::within(namespace).named(pod))).await
    }

    async fn allows(&self, spec: &str) -> ApiResult<bool> {
        let review = json!({"spec": serde_json::from_str::<Value>(spec).map_err(failure)?});
        Ok(self.post(&SubjectAccessReview::all(), &review).await?["status"]["allowed"] == true)
    }

    /// What a container's cgroup counts in `window`. A single `cat` reads the files, waits on its input, and reads them
    /// again: a process started within the window would be throttled itself, and counted.
    pub async fn count_over(&self, of: &Instance, window: Duration) -> ApiResult<Counters> {
        let files = counters::FILES.split_whitespace();
        let words = ["cat"].into_iter().chain(files.clone()).chain(["-"]).chain(files);
        let command: Vec<String> = words.map(str::to_owned).collect();
        within_limit(async {
            let mut process = self.attach(of, &command, AttachParams::default().stdin(true).stderr(false)).await?;
            let (mut input, output) = process.stdin().zip(process.stdout()).ok_or_else(|| failure("no streams"))?;
            let mut output = BufReader::new(output);
            input.write_all(format!("{END_OF_SAMPLE}\n").as_bytes()).await.map_err(failure)?;
            let before = next_sample(&mut output).await?;
            tokio::time::sleep(window).await;
            input.shutdown().await.map_err(failure)?;
            let after =
                Counters::parse(&text_of(Some(output)).await).ok_or_else(|| failure("the container has ended"))?;
            Ok(after.since(before))
        })
        .await
    }

    /// One shell serves every sample, since starting an exec costs the container more CPU than most checks allow for.
    /// It ends when its input closes.
    async fn stream_counters(&self, of: &Instance, tell: &impl Fn(Reading)) -> ApiResult<std::convert::Infallible> {
        let script = format!("while read -r _; do cat {} 2>/dev/null; echo {END_OF_SAMPLE}; done", counters::FILES);
        let command = ["sh".to_owned(), "-c".to_owned(), script];
        let mut process =
            within_limit(self.attach(of, &command, AttachParams::default().stdin(true).stderr(false))).await?;
        let (mut input, output) = process.stdin().zip(process.stdout()).ok_or_else(|| failure("no streams"))?;
        let mut output = BufReader::new(output);
        loop {
            let counters = within_limit(async {
                input.write_all(b"\n").await.map_err(failure)?;
                next_sample(&mut output).await
            });
            tell(Reading::Counters(counters.await?));
            tokio::time::sleep(INTERVAL).await;
        }
    }
}
