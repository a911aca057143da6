//! What every provider offers, and what they have in common.

use std::path::{Path, PathBuf};
use std::process::Command;

use async_trait::async_trait;

use super::kubeadm::KubeadmSupport;
use crate::addon::{self, Addon};
use crate::cluster::{Access, Cluster, Maker};
use crate::diagnose::ImageSupply;
use crate::error::{Error, Result};
use crate::image::Image;
use crate::paths::{Lock, Paths};
use crate::progress::Progress;

pub(super) const USE_KIND: &str = "install Docker or Podman, and use `--provider kind`";

/// The version that the labs are proven on. Every provider starts it.
pub const KUBERNETES_VERSION: &str = "1.34.3";

/// The image that labs use. Every cluster that podlab makes has it preloaded.
pub const LAB_IMAGE: &str = "busybox:1.37";

/// What a cluster must have. A provider meets it, or says why it cannot.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ClusterSpec {
    /// With `None`, a cluster keeps as many as it has, and a new one gets one.
    pub nodes: Option<usize>,
    pub addons: Vec<Addon>,
}

impl ClusterSpec {
    pub const ANY: Self = Self { nodes: None, addons: Vec::new() };

    pub fn with_nodes(count: usize) -> Self {
        Self { nodes: Some(count), ..Self::ANY }
    }
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub paths: Paths,
    pub node_image: Option<String>,
    pub image_archive: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy)]
pub struct Abilities {
    /// podlab made the cluster, so labs may change its nodes and cluster-wide objects without asking.
    pub disposable: bool,
    /// A node's memory is its own, so filling it cannot hurt the host.
    pub safe_to_fill: bool,
    /// A second node can come and go while the cluster runs, so that nothing is lost.
    pub resizable: bool,
    /// A class lends the credentials, which reach only the learner's namespace. Its server keeps the sites.
    pub lent: bool,
    /// One lab has it to itself and may break its control plane, so a silent API server is the learner's to mend.
    pub wreckable: bool,
    /// Who makes the clusters of control-plane labs.
    pub maker: Option<Maker>,
}

impl Abilities {
    /// The abilities of a cluster that podlab did not make.
    pub const FOREIGN: Self =
        Self { disposable: false, safe_to_fill: false, resizable: false, lent: false, wreckable: false, maker: None };
    pub const OWN: Self = Self { disposable: true, ..Self::FOREIGN };

    pub fn kubeadm(self) -> KubeadmSupport {
        match self.maker {
            None => KubeadmSupport::None,
            Some(Maker::Kind) => KubeadmSupport::Plain,
            Some(Maker::Builtin) => KubeadmSupport::Full,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Absent,
    /// The cluster exists and cannot be used, for this reason.
    Down(String),
    Running,
}

/// One thing that a provider needs from the host, for `doctor`.
#[derive(Debug, Clone)]
pub struct Requirement {
    pub name: String,
    /// What was found, or why it is missing and how to get it.
    pub state: Result<String>,
    /// The provider works without it, so `doctor` only warns.
    pub(super) is_optional: bool,
}

impl Requirement {
    pub(super) fn new(name: &str, state: Result<String>) -> Self {
        Self { name: name.to_owned(), state, is_optional: false }
    }

    pub(super) fn optional(name: &str, state: Result<String>) -> Self {
        Self { is_optional: true, ..Self::new(name, state) }
    }

    pub fn is_blocking(&self) -> bool {
        self.state.is_err() && !self.is_optional
    }
}

#[async_trait]
pub trait Provider: Send + Sync {
    fn abilities(&self) -> Abilities;

    /// The credentials from the last `up`, if there was one. It only reads a file, so every command can afford it.
    fn access(&self) -> Result<Option<Access>>;

    async fn status(&self) -> Result<Status>;

    /// A node whose machine has died. The API server goes on describing its pods as they last were, so nothing that it
    /// says can be trusted. It is cheap enough to ask at every turn of a wait.
    fn dead_node(&self) -> Option<&'static str> {
        None
    }

    /// How many times longer than on an idle computer its machines take for their work just now.
    fn slowdown(&self) -> f64 {
        1.0
    }

    /// How many nodes podlab gave the cluster. `None` when podlab has made no cluster.
    fn nodes(&self) -> Result<Option<usize>> {
        Ok(None)
    }

    /// Creates or restarts the cluster as needed, and returns once it can run pods. Unless the number of `nodes` calls
    /// for it, a cluster whose machines live is never replaced.
    async fn up(&self, nodes: Option<usize>, progress: &Progress) -> Result<Access>;

    /// Sets the machines aside as they stand, and `up` resumes them. `is_wanted` is asked under the cluster's lock.
    async fn suspend(&self, _is_wanted: &(dyn Fn() -> bool + Sync), _: &Progress) -> Result<()> {
        Err(Error::environment("this cluster cannot be suspended"))
    }

    /// Starts podlab's own controllers again, if they have all been killed.
    fn revive(&self) -> Result<()> {
        Ok(())
    }

    /// Installs an add-on that the cluster lacks. Only a `disposable` cluster is asked.
    async fn install(&self, _: Addon, _: &Cluster, _: &Progress) -> Result<()> {
        Err(Error::environment("podlab installs nothing on this cluster"))
    }

    /// The images that podlab gives the nodes. `None` if they pull from registries by themselves.
    fn image_supply(&self) -> Option<ImageSupply> {
        None
    }

    /// Begins or ceases to pull images for the nodes, as `--offline` says. `up` does this too.
    fn follow_offline(&self) -> Result<()> {
        Ok(())
    }

    /// Whether the last `up` could not give the nodes this added image.
    fn has_failed_to_load(&self, _: &Image) -> Result<bool> {
        Ok(false)
    }

    /// A command that runs `script` as root on a node, whether or not its kubelet runs.
    async fn node_shell(&self, node: &str, script: &str, on_terminal: bool, progress: &Progress) -> Result<Command>;

    async fn down(&self, progress: &Progress) -> Result<()>;

    async fn requirements(&self) -> Vec<Requirement> {
        Vec::new()
    }
}

/// Installs those of `addons` that a disposable cluster lacks. One that fails leaves the cluster usable, and is only noted.
pub async fn provide(provider: &dyn Provider, addons: &[Addon], cluster: &Cluster, progress: &Progress) -> Result<()> {
    if !provider.abilities().disposable {
        return Ok(());
    }
    let present = addon::present(addons, cluster).await?;
    for addon in Addon::ALL.into_iter().filter(|addon| addons.contains(addon) && !present.contains(addon)) {
        let installed = async {
            provider.install(addon, cluster, progress).await?;
            addon::until_present(addon, cluster).await
        };
        if let Err(error) = installed.await {
            progress.note(format!("The cluster goes without the add-on {addon}: {}", error.in_one_line()));
        }
    }
    Ok(())
}

/// A process of the built-in cluster that is podlab itself.
#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum BuiltinProcess {
    Addons,
    Puller,
    Registry,
}

/// Lets one podlab at a time change the cluster whose state is in `folder`. The lock outlasts the folder.
pub(super) async fn lock_cluster(folder: &Path, progress: &Progress) -> Result<Lock> {
    let on_wait = || progress.awaiting("Waiting for another podlab, which is starting or stopping the cluster");
    Lock::take(&folder.with_extension("lock"), on_wait).await
}
