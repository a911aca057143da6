//! Commands to a running QEMU, in its protocol QMP.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::Mutex;

use super::machine::{MEMORY, MONITOR};
use crate::error::{Doing, Error, Result};
use crate::object::Fields;
use crate::progress::Progress;
use crate::provider::ready;

const TALKING: &str = "talk to QEMU";
/// It covers writing or reading the guest's memory on a slow disk.
const LIMIT: Duration = Duration::from_mins(2);

pub struct Monitor(Mutex<BufReader<UnixStream>>);

impl Monitor {
    /// Waits for the QEMU that has just been started in `folder`.
    pub async fn connect(folder: &Path) -> Result<Self> {
        // A socket's address holds about 100 bytes, and the folder's path may be longer.
        let folder = File::open(folder).doing(TALKING)?;
        let address = format!("/proc/self/fd/{}/{MONITOR}", folder.as_raw_fd());
        let refusal = || async { UnixStream::connect(&address).await.err().map(|error| format!("QEMU: {error}")) };
        ready::until_clear(LIMIT, &Progress::silent(), refusal).await?;
        let monitor = Self(Mutex::new(BufReader::new(UnixStream::connect(&address).await.doing(TALKING)?)));
        monitor.ask("qmp_capabilities", json!({})).await.map(|_| monitor)
    }

    async fn ask(&self, command: &str, arguments: Value) -> Result<Value> {
        let exchange = async {
            let mut stream = self.0.lock().await;
            let request = json!({"execute": command, "arguments": arguments}).to_string();
            stream.write_all(request.as_bytes()).await.doing(TALKING)?;
            // A greeting and events come between the answers.
            loop {
                let mut line = String::new();
                stream.read_line(&mut line).await.doing(TALKING)?;
                let mut reply: Value = serde_json::from_str(&line).doing(TALKING)?;
                if let Some(refusal) = reply["error"]["desc"].as_str() {
                    return Err(Error::environment(format!("QEMU refused `{command}`: {refusal}")));
                }
                if let Some(answer) = reply.get_mut("return") {
                    return Ok(answer.take());
                }
            }
        };
        tokio::time::timeout(LIMIT, exchange).await.doing(TALKING)?
    }

    /// Waits until the guest's memory has been written or read.
    pub async fn until_transferred(&self) -> Result<()> {
        let status = || self.ask("query-migrate", json!({}));
        let is_under_way = |it: &Value| !matches!(it["status"].text(), "completed" | "failed");
        let obstacle =
            || async { status().await.ok().filter(is_under_way).map(|_| "QEMU is still copying".to_owned()) };
        ready::until_clear(LIMIT, &Progress::silent(), obstacle).await?;
        status().await?["error-desc"].as_str().map_or(Ok(()), |cause| Err(Error::environment(cause)))
    }

    /// Pauses the guest, and writes its memory to `MEMORY`. It stays paused, also after a failure.
    pub async fn save(&self) -> Result<()> {
        self.ask("stop", json!({})).await?;
        self.ask("migrate-set-parameters", json!({"max-bandwidth": 1_u64 << 40})).await?;
        self.ask("migrate", json!({"uri": format!("file:{MEMORY}")})).await?;
        self.until_transferred().await
    }

    pub async fn go_on(&self) -> Result<()> {
        self.ask("cont", json!({})).await.map(drop)
    }
}
