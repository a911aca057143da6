//! kind: each node in a Docker or Podman container.

use std::path::{Path, PathBuf};

use async_trait::async_trait;
use serde_json::{Value, json};
use tokio::process::Command;

use super::Engine;
use super::driver::{CLUSTER_NAME, Driver, Found, Shell, TOOL_KUBECONFIG, TOOL_LIMIT};
use super::furniture::has_own_pod_network;
use crate::error::{Doing, Error, Result};
use crate::lab::{CONTROL_PLANE_NODE, WORKER_NODE};
use crate::paths::write_private;
use crate::progress::Progress;
use crate::provider::tools::{KIND, Toolbox};
use crate::provider::{KUBERNETES_VERSION, KubeadmCluster, LAB_IMAGE, Layout, Requirement, Settings, Target};
use crate::{process, text};

/// A node image belongs to the release of kind that built it.
const NODE_IMAGE: &str = "kindest/node:v1.34.3@sha256:08497ee19eace7b4b5348db5c6a1591d7752b164530a36f855cb0f2bdcbadd48";
const RELEASE_OF_NODE_IMAGE: &str = "kind v0.31.";
/// This file says that podlab's own kind made the cluster, and not the one on PATH.
const BY_OWN_KIND: &str = "own-kind";

const CONFIG: &str = "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n";
/// Without the cap, a learner waits up to five minutes to see a crashing container start again. From 1.35, the kubelet
/// refuses a cgroup v1 host unless it is told otherwise.
const KUBELET_SETTINGS: &str = "\
kind: KubeletConfiguration
featureGates: {KubeletCrashLoopBackOffMax: true}
crashLoopBackOff: {maxContainerRestartPeriod: 10s}
failCgroupV1: false
";
/// A leader exits when it has been paused, or when a lab has taken its API server away.
const NO_ELECTIONS: &str = "\
kind: ClusterConfiguration
controllerManager: {extraArgs: {leader-elect: 'false'}}
scheduler: {extraArgs: {leader-elect: 'false'}}
";

/// kind can put no label on a container, but it can mount a file that every machine has at a path that names a mark.
const MARK_PATH: &str = "/podlab-";

pub struct Kind {
    toolbox: Toolbox,
    node_image: Option<String>,
    folder: PathBuf,
    name: String,
    /// The layout of a cluster that one lab has to itself.
    layout: Option<Layout>,
}

struct Container {
    id: String,
    state: State,
}

#[derive(PartialEq)]
enum State {
    Running,
    Paused,
    Stopped,
}

impl Container {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let id = words.next()?.to_owned();
        let state = match words.next()?.to_lowercase().as_str() {
            // Older Podman prints a phrase, such as "Up 3 minutes ago".
            "running" | "up" => State::Running,
            "paused" => State::Paused,
            _ => State::Stopped,
        };
        Some(Self { id, state })
    }
}

impl Kind {
    /// The driver of a second cluster, which one lab has to itself.
    pub fn for_lab(self, cluster: &KubeadmCluster, folder: &Path) -> Self {
        let name = format!("{CLUSTER_NAME}-{}", cluster.id);
        Self { name, folder: folder.to_owned(), layout: Some(cluster.layout), ..self }
    }

    fn is_for_lab(&self) -> bool {
        self.layout.is_some()
    }

    fn nodes_setting(&self, nodes: usize, mark: &str) -> String {
        let node = |role: &str, kind: &str, registration: Vec<String>| {
            let patch = format!("kind: {kind}\nnodeRegistration: {{{}}}\n", registration.join(", "));
            json!({
                "role": role,
                "extraMounts": [{"hostPath": "/dev/null", "containerPath": format!("{MARK_PATH}{mark}")}],
                "kubeadmConfigPatches": Vec::from_iter((!registration.is_empty()).then_some(patch)),
            })
        };
        // The nodes of a control-plane lab have the same names on every provider.
        let named = |name: &str| Vec::from_iter(self.is_for_lab().then(|| format!("name: {name}")));
        let mut first = named(CONTROL_PLANE_NODE);
        // kind leaves the control plane's taint on when there is a worker. With none, it fails unless there is one.
        first.extend((nodes == 2).then(|| "taints: []".to_owned()));
        let all = [
            node("control-plane", "InitConfiguration", first),
            node("worker", "JoinConfiguration", named(WORKER_NODE)),
        ];
        format!("nodes: {}\n", Value::from_iter(all.into_iter().take(nodes)))
    }

    /// kind names a container for its role, whatever its node is called.
    fn container_of(&self, node: &str) -> String {
        match node {
            CONTROL_PLANE_NODE if self.is_for_lab() => format!("{}-control-plane", self.name),
            WORKER_NODE if self.is_for_lab() => format!("{}-worker", self.name),
            _ => node.to_owned(),
        }
    }

    /// The engine that holds the cluster, even when it is stopped and another answers.
    async fn engine(&self) -> Result<Engine> {
        let remembered = std::fs::read_to_string(self.folder.join("engine")).unwrap_or_default();
        let search_path = &self.toolbox.search_path;
        match Engine::installed(search_path).into_iter().find(|engine| engine.name == remembered) {
            Some(engine) => Ok(engine),
            None => Engine::detect(search_path).await,
        }
    }

    /// `kind get clusters` cannot tell a stopped cluster from a running one, so the engine is asked.
    async fn containers(&self) -> Result<Vec<Container>> {
        let filter = format!("label=io.x-k8s.kind.cluster={}", self.name);
        let query = ["ps", "--all", "--no-trunc", "--filter", &filter, "--format", "{{.ID}} {{.State}}"];
        let listing = self.engine().await?.ask(&query).await?;
        Ok(listing.lines().filter_map(Container::parse).collect())
    }

    async fn command(&self, arguments: &[&str], progress: &Progress) -> Result<Command> {
        let program = match self.folder.join(BY_OWN_KIND).exists() {
            true => self.toolbox.get_pinned(&KIND, progress).await?,
            false => self.toolbox.get(&KIND, progress).await?,
        };
        let mut command = Command::new(program);
        command.args(arguments).env("KUBECONFIG", self.folder.join(TOOL_KUBECONFIG));
        if self.engine().await?.is_podman() {
            command.env("KIND_EXPERIMENTAL_PROVIDER", "podman");
        } else {
            // Left to itself, kind also notices a `docker` that is really Podman.
            command.env_remove("KIND_EXPERIMENTAL_PROVIDER");
        }
        Ok(command)
    }

    /// `None` leaves the choice to the kind on PATH, whose `version` this is.
    async fn choose_image(&self, version: &str, progress: &Progress) -> Result<Option<&str>> {
        if self.node_image.is_some() || version.starts_with(RELEASE_OF_NODE_IMAGE) {
            return Ok(self.node_image.as_deref().or(Some(NODE_IMAGE)));
        }
        if let Err(error) = self.toolbox.get_pinned(&KIND, progress).await {
            progress.note(format!(
                "Your kind chooses the version of Kubernetes. The labs are proven on {KUBERNETES_VERSION}, which needs \
                 {RELEASE_OF_NODE_IMAGE}0: {error}"
            ));
            return Ok(None);
        }
        write_private(&self.folder.join(BY_OWN_KIND), "").map(|()| Some(NODE_IMAGE))
    }

    /// A command that would otherwise write to the user's kubeconfig.
    async fn cluster_command(&self, arguments: &[&str], progress: &Progress) -> Result<Command> {
        let mut command = self.command(arguments, progress).await?;
        command.args(["--name", &self.name, "--kubeconfig"]).arg(self.folder.join(TOOL_KUBECONFIG));
        Ok(command)
    }
}

#[async_trait]
impl Driver for Kind {
    const NAME: &str = "kind";
    const DELETE_COMMAND: &str = "kind delete cluster --name";
    const TARGET: Target = Target::Kind;

    fn new(settings: &Settings, toolbox: Toolbox, folder: &Path) -> Self {
        Self {
            toolbox,
            node_image: settings.node_image.clone(),
            folder: folder.to_owned(),
            name: CLUSTER_NAME.to_owned(),
            layout: None,
        }
    }

    fn cluster_name(&self) -> &str {
        &self.name
    }

    async fn find(&self, _: &Progress) -> Result<Option<Found>> {
        let containers = self.containers().await?;
        let running = containers.iter().all(|container| container.state == State::Running);
        Ok(containers.into_iter().map(|container| container.id).min().map(|identity| Found { identity, running }))
    }

    async fn create(&self, nodes: usize, mark: &str, progress: &Progress) -> Result<()> {
        write_private(&self.folder.join("engine"), self.engine().await?.name)?;
        let version = run(self.command(&["version"], progress).await?).await?;
        let image = self.choose_image(&version, progress).await?;
        let config = self.folder.join("kind.yaml");
        let patches = [(takes_kubelet_settings(&version, image), KUBELET_SETTINGS), (self.is_for_lab(), NO_ELECTIONS)];
        let patches = Value::from_iter(patches.into_iter().filter(|(applies, _)| *applies).map(|(_, patch)| patch));
        let network = json!({"disableDefaultCNI": self.layout.is_some_and(has_own_pod_network)});
        let nodes = self.nodes_setting(nodes, mark);
        write_private(&config, format!("{CONFIG}networking: {network}\nkubeadmConfigPatches: {patches}\n{nodes}"))?;

        let mut command = self.cluster_command(&["create", "cluster"], progress).await?;
        command.arg("--config").arg(config).args(image.map(|image| format!("--image={image}")));
        progress.awaiting("Creating the kind cluster, which takes a few minutes the first time");
        let next_step = "if the node image cannot be pulled, name one that you have with --node-image";
        run(command).await.map(drop).map_err(|error| error.hint(next_step))
    }

    async fn has_mark(&self, found: &Found, mark: &str) -> Result<bool> {
        let query = ["inspect", "--format", "{{range .Mounts}}{{.Destination}} {{end}}", &found.identity];
        let mounts = self.engine().await?.ask(&query).await?;
        Ok(mounts.split_whitespace().any(|path| path.strip_prefix(MARK_PATH) == Some(mark)))
    }

    async fn pause_machines(&self) -> Result<()> {
        for container in self.containers().await?.iter().filter(|container| container.state == State::Running) {
            let engine = self.engine().await?;
            // kind has the engine start it again after a reboot. Podman before 5.1 cannot change that.
            let _ = engine.run(&["update", "--restart=no", &container.id]).await;
            engine.run(&["pause", &container.id]).await?;
        }
        Ok(())
    }

    async fn start_machines(&self) -> Result<()> {
        for container in self.containers().await?.iter().filter(|container| container.state != State::Running) {
            let verb = if container.state == State::Paused { "unpause" } else { "start" };
            self.engine().await?.run(&[verb, &container.id]).await?;
        }
        Ok(())
    }

    async fn resume(&self, progress: &Progress) -> Result<()> {
        self.start_machines().await?;
        run(self.cluster_command(&["export", "kubeconfig"], progress).await?).await.map(drop)
    }

    async fn load_images(&self, archive: Option<&Path>, _: &str, progress: &Progress) -> Result<()> {
        // `load docker-image` would be shorter, but fails with Docker's containerd store.
        let scratch = tempfile::tempdir_in(&self.folder).doing(format!("write in {}", self.folder.display()))?;
        let exported = scratch.path().join("images.tar");
        if archive.is_none() {
            self.engine().await?.export(&full_image_name(), &exported, progress).await?;
        }
        let mut command = self.command(&["load", "image-archive", "--name", &self.name], progress).await?;
        command.arg("--").arg(archive.unwrap_or(&exported));
        run(command).await.map(drop)
    }

    async fn pull_images(&self, _: &Progress) -> Result<()> {
        let engine = self.engine().await?;
        for container in self.containers().await? {
            engine.run(&["exec", &container.id, "crictl", "pull", &full_image_name()]).await?;
        }
        Ok(())
    }

    async fn node_shell(&self, node: &str, script: &str, on_terminal: bool, _: &Progress) -> Result<Shell> {
        // kind sets KUBECONFIG and begins in `/`, unlike a login on a lab's other machines.
        let login = if self.is_for_lab() { "unset KUBECONFIG; cd\n" } else { "" };
        Ok(self.engine().await?.shell_in(&self.container_of(node), &format!("{login}{script}"), on_terminal))
    }

    async fn delete(&self, progress: &Progress) -> Result<()> {
        if self.containers().await?.is_empty() {
            return Ok(());
        }
        run(self.cluster_command(&["delete", "cluster"], progress).await?).await.map(drop)
    }

    async fn requirements(&self) -> Vec<Requirement> {
        let answering = async {
            let engine = self.engine().await?;
            engine.ask(&["ps", "--quiet"]).await.map(|_| format!("{} answers", engine.name))
        };
        vec![Requirement::new("container engine", answering.await), self.toolbox.requirement(&KIND)]
    }
}

/// Podman assumes no registry.
fn full_image_name() -> String {
    format!("docker.io/library/{LAB_IMAGE}")
}

async fn run(mut command: Command) -> Result<String> {
    let finished = process::capture(&mut command, TOOL_LIMIT).await?;
    if finished.code == 0 { Ok(finished.stdout) } else { Err(Error::environment(failure(&finished.stderr))) }
}

/// kind's `ERROR:` line names only the command that failed. The cause ends the output that follows it.
fn failure(stderr: &str) -> String {
    let from_error = stderr.split_once("ERROR: ").map_or(stderr, |(_, rest)| rest);
    let said = match from_error.split_once("Command Output:") {
        Some((error, output)) => format!("{}\n{}", text::shorten(error, 300), text::tail(output.trim(), 8)),
        None => text::tail(from_error, 8),
    };
    format!("kind failed: {}", text::printable(&said))
}

/// A kubelet before 1.32 refuses the feature gate. kind 0.26 was the first to start 1.32 by default.
fn takes_kubelet_settings(kind_version: &str, node_image: Option<&str>) -> bool {
    let minor = |text: &str, prefix: &str| text.split_once(prefix)?.1.split('.').next()?.parse::<u32>().ok();
    match node_image {
        Some(image) => minor(image, ":v1.").is_none_or(|minor| minor >= 32),
        None => minor(kind_version, "kind v0.").is_none_or(|minor| minor >= 26),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_keeps_its_cause_and_drops_the_progress() {
        let stderr = " • Preparing nodes\nERROR: failed to load image: exit status 1\n\nCommand Output: ctr: bad tar\n";
        assert_eq!(failure(stderr), "kind failed: failed to load image: exit status 1\nctr: bad tar");
        assert_eq!(failure("ERROR: no nodes found\n"), "kind failed: no nodes found");
    }

    #[test]
    fn the_node_image_goes_with_the_pinned_kind_and_the_labs_version() {
        assert!(NODE_IMAGE.contains(&format!(":v{KUBERNETES_VERSION}@")));
        assert!(KIND.package.build.contains(&RELEASE_OF_NODE_IMAGE.replace(" v", "-")));
    }

    #[test]
    fn the_kubelet_gets_its_settings_unless_it_is_too_old() {
        assert!(takes_kubelet_settings("kind v0.31.0 go1.25.5 linux/amd64", None));
        assert!(!takes_kubelet_settings("kind v0.20.0 go1.20.4 linux/amd64", None));
        assert!(takes_kubelet_settings("kind v0.20.0", Some("kindest/node:v1.34.3@sha256:08")));
        assert!(!takes_kubelet_settings("kind v0.31.0", Some("kindest/node:v1.31.0")));
    }
}
