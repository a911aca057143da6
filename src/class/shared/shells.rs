//! The pod that is the shell of a learner with only a browser, and its namespace, in which nobody has rights.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::isolation::LearnerIsolation;
use crate::check::Instance;
use crate::cluster::{ApiPath, Ran, Served};
use crate::error::{Error, Result};
use crate::object::{KubeObject, Namespace, OrEmpty, Parts, Pod, ServiceAccount};
use crate::pod;
use crate::progress::Progress;
use crate::text::joined;
use crate::wait::{self, Look};

/// The learner's own files.
pub const SHELL_HOME: &str = "/home/learner";
/// What podlab puts there: the credentials and the start-up files.
pub const SHELL_FILES: &str = "/podlab";
pub const SHELL_AUTHORITY: &str = "/authority/ca.crt";
const NAME: &str = "shell";
const LABEL: &str = "podlab/shell";
/// The wait for a shell, which covers a node's first pull of the image.
const START_LIMIT: Duration = Duration::from_mins(10);
const USER: u32 = 1000;
/// What an image must have, besides `sh` and the basic file tools.
const PROGRAMS: &str = "bash kubectl find";
/// The exit code of a script that has named the missing ones on its standard error.
const LACKS_PROGRAMS: i32 = 46;

fn shell_pod(image: &str) -> Value {
    let scratch = [("home", SHELL_HOME, "256Mi"), ("podlab", SHELL_FILES, "16Mi"), ("tmp", "/tmp", "256Mi")];
    let mut volumes = scratch.map(|(name, _, size)| json!({"name": name, "emptyDir": {"sizeLimit": size}})).to_vec();
    let mut mounts = scratch.map(|(name, path, _)| json!({"name": name, "mountPath": path})).to_vec();
    volumes.push(json!({"name": "authority", "configMap": {"name": "kube-root-ca.crt"}}));
    mounts.push(json!({"name": "authority", "mountPath": SHELL_AUTHORITY.trim_end_matches("/ca.crt")}));
    // With no requests to go by, the scheduler would put them all on one node.
    let others = json!({"labelSelector": {"matchLabels": {LABEL: "true"}}, "namespaceSelector": {}, "topologyKey": "kubernetes.io/hostname"});
    let apart =
        json!({"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "podAffinityTerm": others}]});
    json!({"metadata": {"name": NAME, "labels": {LABEL: "true"}}, "spec": {
        "affinity": {"podAntiAffinity": apart},
        "automountServiceAccountToken": false,
        "terminationGracePeriodSeconds": 1,
        "securityContext": {
            "runAsNonRoot": true, "runAsUser": USER, "runAsGroup": USER, "seccompProfile": {"type": "RuntimeDefault"},
        },
        "volumes": volumes,
        "containers": [{
            "name": NAME,
            "image": image,
            // As the first process, a shell also collects the processes that the learner leaves behind.
            "command": ["sh", "-c", "while :; do sleep 86400 & wait; done"],
            "workingDir": SHELL_HOME,
            "env": [{"name": "HOME", "value": SHELL_HOME}],
            "volumeMounts": mounts,
            // A request would change what a lab finds free on the node.
            "resources": {"requests": {"cpu": "0", "memory": "0"}, "limits": {"cpu": "1", "memory": "256Mi"}},
            "securityContext": {
                "allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]},
            },
        }],
    }})
}

fn running(pod: &Pod) -> Option<Instance> {
    let shell = pod::containers(pod).into_iter().next()?;
    (shell.is_running() && !pod.is_terminating()).then(|| Instance::of(pod, &shell))
}

fn cannot_start(image: &str, cause: &str) -> Error {
    Error::environment(format!("your shell cannot start from {image}: {cause}"))
        .hint("tell the instructor, who can name another image with --shell-image")
}

impl LearnerIsolation {
    pub(super) fn shell_namespace(&self, learner: u32) -> String {
        format!("{}-shell-{learner}", self.name())
    }

    fn shell_path(&self, learner: u32) -> ApiPath<Pod> {
        Pod::within(&self.shell_namespace(learner)).named(NAME)
    }

    /// It has no rights of its own: it gets the learner's token as a laptop does.
    pub async fn prepare_for_shell(&self, learner: u32) -> Result<()> {
        let namespace = self.shell_namespace(learner);
        let labels = json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "restricted"}}});
        self.put(&Namespace::all(), &namespace, labels).await?;
        self.admit_connections(&namespace, json!([])).await?;
        // A pod is refused until this is there, and the cluster takes a moment to make it.
        let account = json!({"metadata": {"name": "default"}});
        Ok(self.cluster.create_if_absent(&ServiceAccount::within(&namespace), &account).await?)
    }

    /// Makes the pod if need be, once one of the `turns` is free.
    pub async fn running_shell(
        &self,
        learner: u32,
        image: &str,
        turns: &Semaphore,
        progress: &Progress,
    ) -> Result<Instance> {
        let found = self.cluster.find(&self.shell_path(learner)).await?;
        if let Some(instance) = found.as_ref().and_then(running) {
            return Ok(instance);
        }
        progress.awaiting("Waiting for your shell's turn to start");
        let _turn = turns.acquire().await;
        match wait::until(START_LIMIT, |_| self.look_after_shell(learner, image, progress)).await? {
            Look::Done(instance) => Ok(instance),
            Look::NotYet(state) => {
                Err(Error::environment(format!("your shell has not started: {state}")).hint("tell the instructor"))
            }
        }
    }

    /// Runs `script`, if the image has what a shell needs. Otherwise the pod is deleted, so that another image can be tried.
    pub async fn set_up_shell(&self, learner: u32, image: &str, instance: &Instance, script: &str) -> Result<Ran> {
        let checked = format!(
            "lacking=; for name in {PROGRAMS}; do command -v $name >/dev/null || lacking=\"$lacking $name\"; done
             [ -z \"$lacking\" ] || {{ echo $lacking >&2; exit {LACKS_PROGRAMS}; }}
             {script}"
        );
        let ran = self.cluster.run_script(instance, &checked, 0).await?;
        if ran.code != LACKS_PROGRAMS {
            return Ok(ran);
        }
        self.cluster.delete_if_present(&self.shell_path(learner)).await?;
        Err(cannot_start(image, &format!("it lacks {}", joined(ran.stderr.split_whitespace(), " and "))))
    }

    /// A pod that runs is kept whatever its image, since it holds the learner's files.
    async fn look_after_shell(&self, learner: u32, image: &str, progress: &Progress) -> Result<Look<Instance, String>> {
        let pods = Pod::within(&self.shell_namespace(learner));
        let path = self.shell_path(learner);
        let Some(found) = self.cluster.find(&path).await? else {
            self.cluster.create_if_absent(&pods, &shell_pod(image)).await?;
            return Ok(Look::NotYet("it has just been made".to_owned()));
        };
        let state = pod::describe(&found);
        match pod::containers(&found).first() {
            _ if found.is_terminating() => {}
            _ if let Some(instance) = running(&found) => return Ok(Look::Done(instance)),
            _ if pod::is_finished(&found)
                || found.spec().containers.iter().any(|it| it.name == NAME && it.image.or_empty() != image) =>
            {
                self.cluster.delete(&path, found.uid()).await?;
            }
            Some(shell)
                if shell.cannot_pull() || shell.terminations().any(|end| end.reason.or_empty() == "StartError") =>
            {
                return Err(cannot_start(image, &state));
            }
            _ => {}
        }
        progress.awaiting("Starting your shell");
        Ok(Look::NotYet(state))
    }
}
