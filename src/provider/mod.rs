//! The ways to a cluster. Callers ask what a provider can do, never which one it is.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod builtin;
mod class;
mod context;
mod managed;
mod node_file;
mod ready;
mod record;
mod tools;
#[cfg(any(test, not(all(target_os = "linux", target_arch = "x86_64"))))]
mod unsupported;

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use self::managed::{Engine, Kind, Managed, Minikube};
pub use self::node_file::NodeFile;
pub use self::ready::{dns_obstacle, has_started};
use self::tools::{Channel, HELM, KUBECTL, SearchPath, Toolbox};
pub use self::tools::{borrow_kubectl, lend_kubectl};
use crate::cluster::Access;
use crate::error::Result;
use crate::paths::{Lock, Paths};
use crate::progress::Progress;

const USE_KIND: &str = "install Docker or Podman, and use `--provider kind`";

/// The image that labs use. Every cluster that podlab makes has it preloaded.
pub const LAB_IMAGE: &str = "busybox:1.37";

/// Which cluster. It is stored with each attempt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Target {
    Builtin,
    Kind,
    Minikube,
    Context(String),
    /// The shared cluster of the class that the learner has joined.
    Class,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Builtin => f.write_str("builtin"),
            Self::Kind => f.write_str("kind"),
            Self::Minikube => f.write_str("minikube"),
            Self::Context(name) => write!(f, "context {name}"),
            Self::Class => f.write_str("class"),
        }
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
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Status {
    Absent,
    /// It exists and cannot be used, for this reason.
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
    is_optional: bool,
}

impl Requirement {
    fn new(name: &str, state: Result<String>) -> Self {
        Self { name: name.to_owned(), state, is_optional: false }
    }

    fn optional(name: &str, state: Result<String>) -> Self {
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

    /// How many nodes podlab gave it. `None` when podlab has made no cluster.
    fn nodes(&self) -> Result<Option<usize>>;

    /// Creates, restarts or replaces the cluster as needed, and returns once it can run pods. Without `nodes`, it keeps
    /// as many as it has, and a new cluster gets one.
    async fn up(&self, nodes: Option<usize>, progress: &Progress) -> Result<Access>;

    /// A command that runs `script` as root on a node, whether or not its kubelet runs.
    async fn node_shell(&self, node: &str, script: &str, on_terminal: bool, progress: &Progress) -> Result<Command>;

    async fn down(&self, progress: &Progress) -> Result<()>;

    async fn requirements(&self) -> Vec<Requirement>;
}

pub fn open(target: &Target, settings: &Settings) -> Box<dyn Provider> {
    match target {
        #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
        Target::Builtin => Box::new(builtin::Builtin::new(&settings.paths)),
        #[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
        Target::Builtin => Box::new(unsupported::Unsupported),
        Target::Kind => Box::new(Managed::<Kind>::new(settings, Toolbox::new(&settings.paths))),
        Target::Minikube => Box::new(Managed::<Minikube>::new(settings, Toolbox::new(&settings.paths))),
        Target::Context(name) => Box::new(context::Context { name: name.clone() }),
        Target::Class => Box::new(class::Class { kubeconfig: class_kubeconfig(&settings.paths) }),
    }
}

/// Removes all that providers have downloaded or built.
pub async fn clear_cache(paths: &Paths, progress: &Progress) -> Result<()> {
    tools::clear(&tools::shelf(paths), progress).await?;
    tools::clear(&builtin_shelf(paths), progress).await
}

fn builtin_shelf(paths: &Paths) -> PathBuf {
    paths.cache.join("builtin")
}

/// Where the credentials that a class lends are kept.
pub fn class_kubeconfig(paths: &Paths) -> PathBuf {
    paths.home.join("kubeconfigs").join("class")
}

/// kind where a container engine answers, and otherwise the cluster that needs none.
pub async fn default_target() -> Target {
    if Engine::detect(&SearchPath::from_environment()).await.is_ok() { Target::Kind } else { Target::Builtin }
}

/// kubectl from PATH, or else a pinned build, fetched the first time.
pub async fn kubectl(paths: &Paths, progress: &Progress) -> Result<PathBuf> {
    Toolbox::new(paths).get(&KUBECTL, progress).await
}

/// As `kubectl`, but the pinned build also replaces one on PATH that does not suit the cluster of `kubeconfig`.
pub async fn kubectl_for(paths: &Paths, kubeconfig: &Path, progress: &Progress) -> Result<PathBuf> {
    tools::kubectl::choose(&Toolbox::new(paths), &Channel::from_environment(), kubeconfig, progress).await
}

/// Helm, fetched as kubectl is.
pub async fn helm(paths: &Paths, progress: &Progress) -> Result<PathBuf> {
    Toolbox::new(paths).get(&HELM, progress).await
}

/// Helm, if it is at hand.
pub fn found_helm(paths: &Paths) -> Option<PathBuf> {
    Toolbox::new(paths).find(&HELM)
}

pub async fn kubectl_requirement(target: &Target, settings: &Settings) -> Requirement {
    let running = async { tools::kubectl::server_minor(&open(target, settings).access().ok()??).await };
    // The version of any other cluster is known only once it runs.
    let planned = (*target == Target::Builtin).then_some(tools::kubectl::PINNED_MINOR);
    tools::kubectl::requirement(&Toolbox::new(&settings.paths), running.await.or(planned)).await
}

/// Lets one podlab at a time change the cluster whose state is in `folder`. The lock outlasts the folder.
async fn lock_cluster(folder: &Path, progress: &Progress) -> Result<Lock> {
    let on_wait = || progress.awaiting("Waiting for another podlab, which is starting or stopping the cluster");
    Lock::take(&folder.with_extension("lock"), on_wait).await
}
