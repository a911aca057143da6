//! Commands to a running QEMU, in its protocol QMP.

use std::fs::File;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::Mutex;

use super::node::{MEMORY, MONITOR};
use crate::error::{Doing, Error, Result};
use crate::object::Fields;
use crate::progress::Progress;
use crate::provider::ready;
use crate::wait::{self, Look};

const TALKING: &str = "talk to QEMU";
/// Writing or reading a guest's memory may take this long on a slow disk.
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

    /// Waits while the guest's memory is being written or read. Returns why the last such copy failed, if it did.
    pub async fn until_copied(&self) -> Result<Option<String>> {
        let look = |_| async {
            // A QEMU that is to load a guest's memory reports no migration until it has begun.
            let is_loading = self.ask("query-status", json!({})).await?["status"] == "inmigrate";
            let migration = self.ask("query-migrate", json!({})).await?;
            let is_over = !is_loading && matches!(migration["status"].text(), "" | "completed" | "failed");
            Ok(if is_over { Look::Done(migration["error-desc"].as_str().map(str::to_owned)) } else { Look::NotYet(()) })
        };
        wait::until(LIMIT, look)
            .await?
            .done_or(|()| Error::environment(format!("after {} s, QEMU is still copying", LIMIT.as_secs())))
    }

    /// Pauses the guest, and writes its memory to `MEMORY`. It stays paused, also after a failure.
    pub async fn save(&self) -> Result<()> {
        self.ask("stop", json!({})).await?;
        self.ask("migrate-set-parameters", json!({"max-bandwidth": 1_u64 << 40})).await?;
        self.ask("migrate", json!({"uri": format!("file:{MEMORY}")})).await?;
        self.until_copied().await?.map_or(Ok(()), |cause| Err(Error::environment(cause)))
    }

    /// Lets a guest that has booted go on, and reboot. Until then a reboot ends QEMU, so that a failed boot is noticed.
    pub async fn go_on(&self) -> Result<()> {
        self.ask("set-action", json!({"reboot": "reset"})).await?;
        self.ask("cont", json!({})).await.map(drop)
    }
}
