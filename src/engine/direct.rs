//! Reads what checks want to see without the API server: files in the lab's folder, and commands on nodes.

use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::Instant;

use crate::check::{Direct, Reading};
use crate::cluster::DirectSampler;
use crate::error::{Doing, Error, Result};
use crate::process;
use crate::progress::Progress;
use crate::provider::Provider;
use crate::text::{shell_word, shorten};

const MOST_BYTES: u64 = 1 << 20;
const SCRIPT_LIMIT: Duration = Duration::from_mins(1);
/// The time that connecting to a busy node may add to a script's own.
const CONNECTING_LIMIT: Duration = Duration::from_secs(30);
/// What `timeout` exits with.
const TIMED_OUT: i32 = 124;
const NO_FILE: i32 = 3;
const LARGE_FILE: i32 = 4;
const CUT_FILE: Reading = Reading::Cut { code: 0, start: String::new(), limit: MOST_BYTES };
const FILE_PAUSE: Duration = Duration::from_millis(500);
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// The exit code and the output of `script`, which is run as root. Only a node that cannot run it is an error.
pub async fn run_on_node(provider: &dyn Provider, node: &str, script: &str) -> Result<(i32, String)> {
    // The script is sent as input, since a command may hold only a few kilobytes. Its exit code comes back in the
    // output, so that it cannot be mistaken for that of a connection that failed.
    let wrapper = format!(
        r#"script=$(cat); said=$(timeout -k 2 {} bash -ec "$script" 2>&1 </dev/null); echo $?; printf %s "$said" | head -c {MOST_BYTES}"#,
        SCRIPT_LIMIT.as_secs()
    );
    let mut shell = provider.node_shell(node, &wrapper, false, &Progress::silent()).await?.into();
    let said = process::output_of(&mut shell, script.as_bytes(), SCRIPT_LIMIT + CONNECTING_LIMIT).await;
    let said = said.map_err(|error| error.within(format!("no shell on {node}")))?;
    match said.split_once('\n').and_then(|(code, text)| Some((code.parse().ok()?, text))) {
        Some((TIMED_OUT, _)) => {
            Err(Error::environment(format!("a command on {node} gave no answer within {} s", SCRIPT_LIMIT.as_secs())))
        }
        Some((code, text)) => Ok((code, text.to_owned())),
        None => Err(Error::environment(format!("the shell on {node} answered \"{}\"", shorten(&said, 100)))),
    }
}

/// Reads only a regular file, since opening a pipe would wait for ever.
pub(super) fn read_file(path: &Path) -> Result<Reading> {
    let read = || {
        let mut bytes = Vec::new();
        std::fs::File::open(path)?.take(MOST_BYTES).read_to_end(&mut bytes).map(|_| bytes)
    };
    Ok(match path.is_file().then(read).transpose() {
        Err(error) if error.kind() == ErrorKind::NotFound => Reading::File(None),
        Ok(Some(bytes)) if bytes.len() as u64 == MOST_BYTES => CUT_FILE,
        bytes => Reading::File(bytes.doing("read the file")?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())),
    })
}

pub struct Sampler {
    provider: Arc<dyn Provider>,
    folder: PathBuf,
    /// An emulated node that runs many commands at once is slow to do what they are waiting for.
    turns: Semaphore,
}

impl Sampler {
    pub fn new(provider: &Arc<dyn Provider>, folder: PathBuf) -> Self {
        Self { provider: provider.clone(), folder, turns: Semaphore::new(2) }
    }

    async fn on_node(&self, node: &str, script: &str) -> Result<(i32, String)> {
        let _turn = self.turns.acquire().await;
        run_on_node(self.provider.as_ref(), node, script).await
    }

    async fn read(&self, probe: &Direct) -> Result<Reading> {
        match probe {
            Direct::File { node: None, path } => read_file(&self.folder.join(path)),
            Direct::File { node: Some(node), path } => {
                let path = shell_word(path);
                let is_small = format!("[ $(wc -c <{path}) -lt {MOST_BYTES} ]");
                let script =
                    format!("[ -f {path} ] || exit {NO_FILE}; {is_small} || exit {LARGE_FILE}; tr -d '\\000' <{path}");
                Ok(match self.on_node(node, &script).await? {
                    (NO_FILE, _) => Reading::File(None),
                    (LARGE_FILE, _) => CUT_FILE,
                    (_, text) => Reading::File(Some(text)),
                })
            }
            Direct::Script { node, script } => {
                self.on_node(node, script).await.map(|(code, text)| Reading::output(code, text, MOST_BYTES))
            }
        }
    }
}

#[async_trait::async_trait]
impl DirectSampler for Sampler {
    async fn keep_sampling(&self, probe: &Direct, tell: &(dyn Fn(Reading) + Sync)) {
        loop {
            let began = Instant::now();
            tell(self.read(probe).await.unwrap_or_else(|error| Reading::Failed(shorten(&error.cause, 200))));
            tokio::time::sleep(match probe {
                Direct::File { node: None, .. } => FILE_PAUSE,
                _ => (began.elapsed() * 3).clamp(SHORTEST_PAUSE, LONGEST_PAUSE),
            })
            .await;
        }
    }
}
