//! minikube, with whichever driver it chooses or the user has configured.

use std::ops::Range;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde_json::Value;
use tokio::process::Command;

use super::driver::{CLUSTER_NAME, Driver, Found, Shell, TOOL_KUBECONFIG, TOOL_LIMIT};
use crate::error::{Doing, Error, Result};
use crate::image::short_name;
use crate::object::Fields;
use crate::process::{self, Finished};
use crate::progress::Progress;
use crate::provider::tools::{MINIKUBE, Toolbox};
use crate::provider::{KUBERNETES_VERSION, LAB_IMAGE, Requirement, Settings, Target};
use crate::text;

const GET_A_DRIVER: &str = "minikube needs a driver, such as Docker: https://minikube.sigs.k8s.io/docs/drivers/";

/// `minikube logs` would not do, since a profile that failed is deleted.
const READ_THE_LOG: &str = "minikube keeps its whole log, usually as ~/.minikube/logs/lastStart.txt";

/// minikube gives the errors of its drivers, and of what they need from the computer, these exit codes.
const DRIVER_FAULTS: Range<i32> = 50..70;
const NO_SUCH_PROFILE: i32 = 85;
/// Up to this, the exit code of `status` is a mask of the parts that are stopped. Above it, `status` itself failed.
const ALL_PARTS_STOPPED: i32 = 7;

/// `minikube ssh` exits 1 whatever the command's own code. So the first command, `$1`, leaves its code on the node, and
/// the second, `$2`, fetches it. The other arguments are `minikube ssh`. 3 is podlab's code for "could not act".
const KEEP_EXIT_CODE: &str = r#"run=$1 fetch=$2; shift 2
"$@" "$run" && code=$("$@" "$fetch" </dev/null) || exit 3
code=${code%%[!0-9]*}
exit "${code:-3}""#;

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

    /// `image load` and `image pull` can exit 0 on failure, so only the node's own list counts.
    async fn get_image(&self, verb: &str, source: &Path, name: &str, progress: &Progress) -> Result<()> {
        let mut command = self.command(&["image", verb, "--"], progress).await?;
        let finished = process::capture(command.arg(source), TOOL_LIMIT).await?;
        let listed = self.run(&["image", "ls"], progress).await?;
        if listed.lines().any(|image| short_name(image.trim()) == short_name(name)) {
            return Ok(());
        }
        let said = text::printable(&text::tail(&finished.stderr, 8));
        Err(Error::environment(format!("{} did not reach the node. {said}", short_name(name)).trim_end()))
    }

    async fn start(&self, options: &[&str], progress: &Progress) -> Result<()> {
        let start = ["start", "--container-runtime=containerd", "--interactive=false", "--embed-certs", "--wait=all"];
        let mut command = self.command(&start, progress).await?;
        // With this among the user's settings, minikube would replace a cluster that is slow to start.
        command.arg("--delete-on-failure=false");
        let tell = |line: &[u8]| step(line).into_iter().for_each(|step| progress.detail(step));
        let finished = process::follow(command.arg("--output=json").args(options), TOOL_LIMIT, tell).await?;
        if finished.code != 0 {
            let next_step = if DRIVER_FAULTS.contains(&finished.code) { GET_A_DRIVER } else { READ_THE_LOG };
            return Err(refusal(&finished, next_step));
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
    const TARGET: Target = Target::Minikube;
    const DELETE_COMMAND: &str = "minikube delete --profile";

    fn new(_: &Settings, toolbox: Toolbox, folder: &Path) -> Self {
        Self { toolbox, kubeconfig: folder.join(TOOL_KUBECONFIG) }
    }

    async fn find(&self, progress: &Progress) -> Result<Option<Found>> {
        let mut command = self.command(&["status", "--output=json"], progress).await?;
        let status = process::capture(&mut command, TOOL_LIMIT).await?;
        if status.code == NO_SUCH_PROFILE {
            return Ok(None);
        }
        if status.code > ALL_PARTS_STOPPED {
            let next_step = format!("if the profile is beyond repair, run `{} {CLUSTER_NAME}`", Self::DELETE_COMMAND);
            return Err(refusal(&status, &next_step));
        }
        let profiles = self.run(&["profile", "list", "--light", "--output=json"], progress).await?;
        let profiles = serde_json::from_str(&profiles).doing("read minikube's list of profiles")?;
        Ok(Some(Found { identity: identity(&profiles), running: machines_run(&status.stdout) }))
    }

    async fn create(&self, nodes: usize, mark: &str, progress: &Progress) -> Result<()> {
        progress.awaiting("Creating the minikube cluster, which takes a few minutes the first time");
        // A profile has no id, but it keeps the extra names of its API server.
        let name = format!("--apiserver-names={mark}.podlab.invalid");
        let version = format!("--kubernetes-version=v{KUBERNETES_VERSION}");
        self.start(&[&format!("--nodes={nodes}"), &version, &name], progress).await
    }

    async fn has_mark(&self, found: &Found, mark: &str) -> Result<bool> {
        Ok(found.identity.contains(mark))
    }

    async fn resume(&self, progress: &Progress) -> Result<()> {
        self.start(&[], progress).await
    }

    async fn load_images(&self, archive: Option<&Path>, name: &str, progress: &Progress) -> Result<()> {
        self.get_image("load", archive.unwrap_or(Path::new(name)), name, progress).await
    }

    async fn pull_images(&self, progress: &Progress) -> Result<()> {
        self.get_image("pull", Path::new(LAB_IMAGE), LAB_IMAGE, progress).await
    }

    async fn node_shell(&self, node: &str, script: &str, on_terminal: bool, progress: &Progress) -> Result<Shell> {
        // minikube's own client always asks for a terminal, which would mangle piped input.
        let client = format!("--native-ssh={on_terminal}");
        let ssh = self.command(&["ssh", &client, "--node", node, "--"], progress).await?.into_std();
        let code_file = format!("/tmp/podlab-exit-{}", crate::crypto::secret(8)?);
        // The trap lets the outer shell outlive a Ctrl-C that ends the script.
        let run = format!("trap : INT; sudo sh -c {}; echo $? >{code_file}", text::shell_word(script));
        let mut shell = Shell::new("/bin/sh");
        shell.args(["-c", KEEP_EXIT_CODE, "podlab", &run, &format!("cat {code_file} && rm {code_file}")]);
        shell.arg(ssh.get_program()).args(ssh.get_args());
        shell.envs(ssh.get_envs().filter_map(|(name, value)| Some((name, value?))));
        Ok(shell)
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

/// The exit code cannot say: it is 0 when a machine has been removed, and 2 when a task has only stopped a kubelet.
fn machines_run(status: &str) -> bool {
    let runs = |node: &Value| node["Host"] == "Running";
    // One node is an object, and several are an array. Warnings are events on lines of their own.
    status.lines().filter_map(|line| serde_json::from_str(line).ok()).any(|said| match &said {
        Value::Array(nodes) => !nodes.is_empty() && nodes.iter().all(runs),
        node => runs(node),
    })
}

fn identity(profiles: &Value) -> String {
    let mut all = profiles["valid"].items().iter().chain(profiles["invalid"].items());
    let profile = all.find(|profile| profile["Name"] == CLUSTER_NAME).unwrap_or(&Value::Null);
    let names = profile["Config"]["KubernetesConfig"]["APIServerNames"].items();
    text::joined(names.iter().map(Fields::text), ",")
}

/// What a line of the JSON output says that minikube has begun.
fn step(line: &[u8]) -> Option<String> {
    let event: Value = serde_json::from_slice(line).ok()?;
    (event["type"] == "io.k8s.sigs.minikube.step").then(|| text::printable(event["data"]["message"].text().trim()))
}

/// With JSON output, the reason is the error event that has the exit code. Others come before it, and a box that asks for
/// a bug report may follow.
fn refusal(finished: &Finished, next_step: &str) -> Error {
    let events = finished.stdout.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let errors = events.filter(|event| event["type"] == "io.k8s.sigs.minikube.error");
    let event = errors.max_by_key(|event| event["data"]["exitcode"].is_string()).unwrap_or_default();
    let or = |field: &str, otherwise: &str| {
        let said = event["data"][field].text().trim();
        text::printable(&text::tail(if said.is_empty() { otherwise } else { said }, 8))
    };
    Error::environment(format!("minikube exited {}: {}", finished.code, or("message", &finished.stderr)))
        .hint(or("advice", next_step))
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
        let error = refusal(&Finished { code: 56, stdout, stderr: "noise".to_owned() }, GET_A_DRIVER);
        assert_eq!((error.cause.as_str(), error.hints), ("minikube exited 56: no driver", vec!["get one".to_owned()]));
    }

    #[test]
    fn a_refusal_with_no_event_falls_back_to_standard_error() {
        let error = refusal(&Finished { code: 2, stdout: String::new(), stderr: "panic\n".to_owned() }, GET_A_DRIVER);
        assert_eq!(error.cause, "minikube exited 2: panic");
    }

    #[test]
    fn the_identity_comes_from_podlabs_profile_alone() {
        let profile = |name, host| json!({"Name": name, "Config": {"KubernetesConfig": {"APIServerNames": [host]}}});
        assert_eq!(identity(&json!({"valid": [profile("minikube", "a"), profile("podlab", "b")]})), "b");
        assert_eq!(identity(&json!({"valid": [profile("minikube", "a")]})), "");
    }
}
