//! minikube, with whichever driver it chooses or the user has configured.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde_json::Value;
use tokio::process::Command;

use super::driver::{CLUSTER_NAME, Driver, Found, TOOL_KUBECONFIG, TOOL_LIMIT};
use crate::error::{Doing, Error, Result};
use crate::object::Fields;
use crate::process::{self, Finished};
use crate::progress::Progress;
use crate::provider::tools::{MINIKUBE, Toolbox};
use crate::provider::{LAB_IMAGE, Requirement, Settings};
use crate::text;

const NO_SUCH_PROFILE: i32 = 85;

/// The setting has no kubelet flag, so `--extra-config` cannot reach it. kubeadm writes the empty field only for a
/// kubelet that knows it, and writes the file anew at each start.
const CAP_BACK_OFF: &str = "sudo sed -i 's/^crashLoopBackOff: {}$/crashLoopBackOff: {maxContainerRestartPeriod: 10s}\\n\
    featureGates: {KubeletCrashLoopBackOffMax: true}/' /var/lib/kubelet/config.yaml && sudo systemctl restart kubelet";

pub struct Minikube {
    toolbox: Toolbox,
    kubeconfig: PathBuf,
}

impl Minikube {
    async fn command(&self, arguments: &[&str], progress: &Progress) -> Result<Command> {
        let mut command = Command::new(self.toolbox.get(&MINIKUBE, progress).await?);
        command.arg(format!("--profile={CLUSTER_NAME}")).args(arguments);
        command.env("KUBECONFIG", &self.kubeconfig).env("MINIKUBE_WANTUPDATENOTIFICATION", "false");
        Ok(command)
    }

    async fn run(&self, arguments: &[&str], progress: &Progress) -> Result<String> {
        process::output(&mut self.command(arguments, progress).await?, TOOL_LIMIT).await
    }

    async fn cap_back_off(&self, progress: &Progress) -> Result<()> {
        for line in self.run(&["node", "list"], progress).await?.lines() {
            let node = line.split_whitespace().next().unwrap_or_default();
            self.run(&["ssh", "--node", node, "--", CAP_BACK_OFF], progress).await?;
        }
        Ok(())
    }

    async fn start(&self, options: &[&str], progress: &Progress) -> Result<()> {
        let start = ["start", "--container-runtime=containerd", "--interactive=false", "--embed-certs", "--wait=all"];
        let mut command = self.command(&start, progress).await?;
        let finished = process::capture(command.arg("--output=json").args(options), TOOL_LIMIT).await?;
        if finished.code != 0 {
            return Err(refusal(&finished));
        }
        if let Err(error) = self.cap_back_off(progress).await {
            progress.note(format!("Crashing containers may wait up to 5 minutes between restarts: {error}"));
        }
        Ok(())
    }
}

#[async_trait]
impl Driver for Minikube {
    const NAME: &str = "minikube";
    const DELETE_COMMAND: &str = "minikube delete --profile podlab";

    fn new(_: &Settings, toolbox: Toolbox, folder: &Path) -> Self {
        Self { toolbox, kubeconfig: folder.join(TOOL_KUBECONFIG) }
    }

    async fn find(&self, progress: &Progress) -> Result<Option<Found>> {
        // Any other code is a mask of the parts that are stopped.
        let status = process::capture(&mut self.command(&["status"], progress).await?, TOOL_LIMIT).await?.code;
        if status == NO_SUCH_PROFILE {
            return Ok(None);
        }
        let profiles = self.run(&["profile", "list", "--light", "--output=json"], progress).await?;
        let profiles = serde_json::from_str(&profiles).doing("read minikube's list of profiles")?;
        Ok(Some(Found { identity: identity(&profiles), running: status == 0 }))
    }

    async fn create(&self, nodes: usize, progress: &Progress) -> Result<()> {
        progress.awaiting("Creating the minikube cluster, which takes a few minutes the first time");
        // A profile has no id, but it keeps the extra names of its API server.
        let name = format!("--apiserver-names={}.podlab.invalid", crate::crypto::secret(16)?);
        self.start(&[&format!("--nodes={nodes}"), &name], progress).await
    }

    async fn resume(&self, progress: &Progress) -> Result<()> {
        self.start(&[], progress).await
    }

    async fn load_images(&self, archive: Option<&Path>, progress: &Progress) -> Result<()> {
        let mut command = self.command(&["image", "load", "--"], progress).await?;
        let loaded = process::capture(command.arg(archive.unwrap_or(Path::new(LAB_IMAGE))), TOOL_LIMIT).await?;
        // `image load` can exit 0 on failure, so only the node's own list counts.
        let listed = self.run(&["image", "ls"], progress).await?;
        if listed.lines().any(|image| image.trim().trim_start_matches("docker.io/library/") == LAB_IMAGE) {
            return Ok(());
        }
        let said = text::printable(&text::tail(&loaded.stderr, 8));
        Err(Error::environment(format!("{LAB_IMAGE} did not reach the node. {said}").trim_end()))
    }

    async fn node_shell(
        &self,
        node: &str,
        script: &str,
        on_terminal: bool,
        progress: &Progress,
    ) -> Result<std::process::Command> {
        // minikube's own client always asks for a terminal, which would mangle piped input.
        let (client, as_root) =
            (format!("--native-ssh={on_terminal}"), format!("sudo sh -c {}", text::shell_word(script)));
        Ok(self.command(&["ssh", &client, "--node", node, "--", &as_root], progress).await?.into_std())
    }

    async fn delete(&self, progress: &Progress) -> Result<()> {
        // Deleting an absent profile would still remove a container of that name, which need not be podlab's.
        if self.find(progress).await?.is_some() {
            self.run(&["delete"], progress).await?;
        }
        Ok(())
    }

    async fn requirements(&self) -> Vec<Requirement> {
        vec![self.toolbox.requirement(&MINIKUBE)]
    }
}

fn identity(profiles: &Value) -> String {
    let mut all = profiles["valid"].items().iter().chain(profiles["invalid"].items());
    let profile = all.find(|profile| profile["Name"] == CLUSTER_NAME).unwrap_or(&Value::Null);
    let names = profile["Config"]["KubernetesConfig"]["APIServerNames"].items();
    text::joined(names.iter().map(Fields::text), ",")
}

/// With JSON output, the reason is the last error event among the lines of standard output.
fn refusal(finished: &Finished) -> Error {
    let mut events = finished.stdout.lines().rev().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let event = events.find(|event| event["type"] == "io.k8s.sigs.minikube.error").unwrap_or_default();
    let or = |field: &str, otherwise: &str| {
        let said = event["data"][field].text().trim();
        text::printable(&text::tail(if said.is_empty() { otherwise } else { said }, 8))
    };
    Error::environment(format!("minikube exited {}: {}", finished.code, or("message", &finished.stderr)))
        .hint(or("advice", "minikube needs a driver, such as Docker: https://minikube.sigs.k8s.io/docs/drivers/"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_refusal_gives_minikubes_reason_and_advice() {
        let event =
            json!({"type": "io.k8s.sigs.minikube.error", "data": {"message": "no driver", "advice": "get one"}});
        let stdout = format!("{{\"type\": \"io.k8s.sigs.minikube.step\"}}\n{event}\nnot JSON\n");
        let error = refusal(&Finished { code: 56, stdout, stderr: "noise".to_owned() });
        assert_eq!((error.cause.as_str(), error.hints), ("minikube exited 56: no driver", vec!["get one".to_owned()]));
    }

    #[test]
    fn a_refusal_with_no_event_falls_back_to_standard_error() {
        let error = refusal(&Finished { code: 2, stdout: String::new(), stderr: "panic\n".to_owned() });
        assert_eq!(error.cause, "minikube exited 2: panic");
    }

    #[test]
    fn the_identity_comes_from_podlabs_profile_alone() {
        let profile = |name, host| json!({"Name": name, "Config": {"KubernetesConfig": {"APIServerNames": [host]}}});
        assert_eq!(identity(&json!({"valid": [profile("minikube", "a"), profile("podlab", "b")]})), "b");
        assert_eq!(identity(&json!({"valid": [profile("minikube", "a")]})), "");
    }
}
