//! Whether the kubectl on PATH suits a cluster, and which kubectl to use when it does not.

#[cfg(test)]
mod tests;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use tokio::process::Command;

use super::{Channel, KUBECTL, Toolbox};
use crate::cluster::{Access, Cluster};
use crate::error::{Error, Result};
use crate::object::Fields;
use crate::paths::write_private;
use crate::progress::Progress;
use crate::provider::Requirement;
use crate::{crypto, process};

/// The minor version of the pinned kubectl, and of the builtin cluster.
pub const PINNED_MINOR: u32 = 34;
/// Kubernetes supports a kubectl within this many minor versions of the API server.
const SKEW: u32 = 1;
const FIRST_WITH_RESIZE: u32 = 32;
const VERSION_LIMIT: Duration = Duration::from_secs(10);
/// This file holds the last choice, so that a command need not ask kubectl and the cluster for their versions.
const CHOICE_FILE: &str = "kubectl-choice";
/// A cluster, or the program behind a wrapper, may be upgraded in place.
const CHOICE_LIFE: Duration = Duration::from_hours(24);

/// The kubectl for the cluster of `kubeconfig`: the one on PATH, unless the pinned one suits the cluster better.
pub async fn choose(toolbox: &Toolbox, channel: &Channel, kubeconfig: &Path, progress: &Progress) -> Result<PathBuf> {
    let found = toolbox.get(&KUBECTL, progress).await?;
    let pinned = KUBECTL.cached(&toolbox.paths);
    if found == pinned {
        return Ok(found);
    }
    let file = toolbox.paths.home.join(CHOICE_FILE);
    let circumstances = circumstances(&found, kubeconfig);
    let entry = |program: &Path| format!("{circumstances} {}", program.display());
    let remembered = recent_contents(&file).unwrap_or_default();
    if let Some(program) = [&found, &pinned].into_iter().find(|path| entry(path) == remembered && path.is_file()) {
        return Ok(program.clone());
    }
    let mut chosen = found;
    if let Ok(client) = client_minor(&chosen).await {
        let Some(server) = server_minor(&Access::from_file(kubeconfig)?).await else { return Ok(chosen) };
        if is_pinned_better(client, server) {
            match KUBECTL.fetch(channel, &toolbox.paths, progress).await {
                Ok(program) => chosen = program,
                Err(error) => progress.note(format!("Using kubectl 1.{client} with Kubernetes 1.{server}: {error}")),
            }
        }
    }
    // A choice that cannot be saved is only made again.
    let _ = write_private(&file, entry(&chosen));
    Ok(chosen)
}

/// What `doctor` says of kubectl, for a cluster of this minor version.
pub async fn requirement(toolbox: &Toolbox, server: Option<u32>) -> Requirement {
    let (program, client) = match toolbox.find(&KUBECTL) {
        Some(program) => (program.display().to_string(), client_minor(&program).await),
        None if KUBECTL.require_build().is_ok() => ("podlab's own, not yet downloaded".to_owned(), Ok(PINNED_MINOR)),
        None => return toolbox.requirement(&KUBECTL),
    };
    let judge = |client| {
        let Some(fault) = fault(client, server) else {
            let rest = if server.is_none() { "; it is compared with the cluster once that runs" } else { "" };
            return Ok(format!("1.{client} ({program}){rest}"));
        };
        let wanted = server.unwrap_or(PINNED_MINOR);
        let next_step = if server.is_some_and(|server| is_pinned_better(client, server)) {
            format!("podlab's commands and shells use its own kubectl 1.{PINNED_MINOR} instead")
        } else {
            format!("install kubectl 1.{wanted}: {}", KUBECTL.install_page)
        };
        Err(Error::environment(format!("1.{client} ({program}) {fault}")).hint(next_step))
    };
    Requirement::optional(KUBECTL.name, client.and_then(judge))
}

/// `None` when the cluster does not say.
pub async fn server_minor(access: &Access) -> Option<u32> {
    let ask = async { Cluster::connect(access).await.ok()?.version().await.ok() };
    minor(&tokio::time::timeout(VERSION_LIMIT, ask).await.ok()??.git_version)
}

async fn client_minor(program: &Path) -> Result<u32> {
    let mut command = Command::new(program);
    // Some wrappers ask the user's current cluster which kubectl to run.
    command.args(["version", "--client", "--output=json"]).env("KUBECONFIG", "/dev/null");
    let unknown = |cause: &dyn std::fmt::Display| {
        Error::environment(format!("{} does not give its version: {cause}", program.display()))
            .hint(format!("check that `kubectl version --client` works, or see {}", KUBECTL.install_page))
    };
    let said = process::output(&mut command, VERSION_LIMIT).await.map_err(|error| unknown(&error))?;
    let said: Value = serde_json::from_str(&said).map_err(|error| unknown(&error))?;
    minor(said["clientVersion"]["gitVersion"].text()).ok_or_else(|| unknown(&"it names no version 1.x"))
}

fn minor(version: &str) -> Option<u32> {
    version.strip_prefix("v1.")?.split('.').next()?.parse().ok()
}

fn fault(client: u32, server: Option<u32>) -> Option<String> {
    let skew = server.filter(|server| client.abs_diff(*server) > SKEW);
    let skew = skew.map(|server| format!("is more than one minor version from the cluster's 1.{server}"));
    let resize = (client < FIRST_WITH_RESIZE)
        .then(|| format!("is too old for `--subresource=resize`, which needs 1.{FIRST_WITH_RESIZE}"));
    [skew, resize].into_iter().flatten().reduce(|first, second| format!("{first}, and {second}"))
}

fn is_pinned_better(client: u32, server: u32) -> bool {
    client.abs_diff(server) > SKEW.max(PINNED_MINOR.abs_diff(server))
}

fn recent_contents(file: &Path) -> Option<String> {
    let age = file.metadata().ok()?.modified().ok()?.elapsed().ok()?;
    std::fs::read_to_string(file).ok().filter(|_| age < CHOICE_LIFE)
}

/// A hash that changes with the program and with the cluster.
fn circumstances(program: &Path, kubeconfig: &Path) -> String {
    let build = program.metadata().ok().map(|file| (file.len(), file.mtime(), file.ino()));
    let kubeconfig: Value =
        serde_saphyr::from_slice(&std::fs::read(kubeconfig).unwrap_or_default()).unwrap_or_default();
    crypto::digest(format!("{} {build:?} {}", program.display(), kubeconfig["clusters"]))
}
