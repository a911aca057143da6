//! Docker or Podman.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::process::Command;

use crate::error::{Error, Result};
use crate::process;
use crate::progress::Progress;
use crate::provider::tools::SearchPath;

/// A stopped engine refuses at once, so this limit only bounds one that hangs.
const ANSWER_LIMIT: Duration = Duration::from_secs(15);
const WORK_LIMIT: Duration = Duration::from_mins(10);

pub struct Engine {
    pub name: &'static str,
    program: PathBuf,
}

impl Engine {
    /// The first engine that answers, or else why none does. A client on PATH does not mean that one will.
    pub async fn detect(search_path: &SearchPath) -> Result<Self> {
        let mut installed = Self::installed(search_path);
        if std::env::var_os("KIND_EXPERIMENTAL_PROVIDER").is_some_and(|chosen| chosen == "podman") {
            installed.reverse();
        }
        let mut first_refusal = None;
        for engine in installed {
            match engine.ask(&["ps", "--quiet"]).await {
                Ok(_) => return Ok(engine),
                Err(error) => first_refusal = first_refusal.or(Some(error)),
            }
        }
        Err(first_refusal.unwrap_or_else(|| {
            Error::environment("kind needs Docker or Podman, and neither is on PATH")
                .hint("install one (https://docs.docker.com/get-docker/), or use `--provider builtin`")
        }))
    }

    pub fn installed(search_path: &SearchPath) -> Vec<Self> {
        let find = |name: &'static str| Some(Self { name, program: search_path.find(&name.to_lowercase())? });
        ["Docker", "Podman"].into_iter().filter_map(find).collect()
    }

    pub fn is_podman(&self) -> bool {
        self.name == "Podman"
    }

    /// A query that only fails when the engine is out of reach.
    pub async fn ask(&self, arguments: &[&str]) -> Result<String> {
        let name = self.name;
        process::output(Command::new(&self.program).args(arguments), ANSWER_LIMIT).await.map_err(|error| {
            error
                .within(format!("{name} does not answer"))
                .hint(format!("start {name}, and check that `{} ps` works", name.to_lowercase()))
        })
    }

    pub async fn run(&self, arguments: &[&str]) -> Result<String> {
        process::output(Command::new(&self.program).args(arguments), WORK_LIMIT).await
    }

    pub fn shell_in(&self, container: &str, script: &str, on_terminal: bool) -> std::process::Command {
        let mut command = std::process::Command::new(&self.program);
        command.args(["exec", if on_terminal { "-it" } else { "-i" }, container, "sh", "-c", script]);
        command
    }

    /// Writes `image` to `archive`. It pulls only a missing image, as a class soon meets a registry's rate limit.
    pub async fn export(&self, image: &str, archive: &Path, progress: &Progress) -> Result<()> {
        if self.run(&["image", "inspect", image]).await.is_err() {
            crate::network::require_online(&format!("pull {image}"))?;
            progress.detail(format!("pulling {image}"));
            self.run(&["pull", image]).await?;
        }
        let save = async |options: &[&str]| {
            let mut command = Command::new(&self.program);
            process::output(command.arg("save").args(options).arg("--output").arg(archive).arg(image), WORK_LIMIT).await
        };
        // Docker's containerd store otherwise lists platforms that it never pulled, and kind cannot load the
        // result. Older clients and Podman lack the option, and do not need it.
        let platform = if cfg!(target_arch = "aarch64") { "--platform=linux/arm64" } else { "--platform=linux/amd64" };
        if self.is_podman() || save(&[platform]).await.is_err() {
            save(&[]).await?;
        }
        Ok(())
    }
}
