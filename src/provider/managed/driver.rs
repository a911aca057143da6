//! What differs between kind and minikube.

use std::path::Path;
use std::time::Duration;

use async_trait::async_trait;

use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::provider::tools::Toolbox;
use crate::provider::{Requirement, Settings, Target};

pub const CLUSTER_NAME: &str = "podlab";
/// The kubeconfig that the tool writes, in place of the user's.
pub const TOOL_KUBECONFIG: &str = "tool.conf";
/// Pulling a node image may take this long over a slow line.
pub const TOOL_LIMIT: Duration = Duration::from_mins(30);

/// A command that runs a script on a node.
pub type Shell = std::process::Command;

/// What a tool must do for one cluster.
#[async_trait]
pub trait Driver: Send + Sync {
    const NAME: &str;
    const TARGET: Target;
    /// How a person deletes such a cluster, given its name next.
    const DELETE_COMMAND: &str;

    fn new(settings: &Settings, toolbox: Toolbox, folder: &Path) -> Self;
    fn cluster_name(&self) -> &str {
        CLUSTER_NAME
    }
    async fn find(&self, progress: &Progress) -> Result<Option<Found>>;
    /// Creates a cluster in which every node takes pods. It carries `mark` from the moment that it can be found.
    async fn create(&self, nodes: usize, mark: &str, progress: &Progress) -> Result<()>;
    async fn has_mark(&self, found: &Found, mark: &str) -> Result<bool>;
    /// Starts whatever has stopped, and writes `TOOL_KUBECONFIG` again.
    async fn resume(&self, progress: &Progress) -> Result<()>;
    /// Freezes the nodes where they stand. Only a lab's own cluster is asked, and only kind makes those.
    async fn pause_machines(&self) -> Result<()> {
        Err(Error::environment("this cluster cannot be suspended"))
    }

    /// Lets paused nodes go on, and starts stopped ones, whatever state their Kubernetes is in.
    async fn start_machines(&self) -> Result<()> {
        Ok(())
    }

    /// Loads `archive`, or else the labs' image by way of this machine. It fails unless the image `name` arrives.
    async fn load_images(&self, archive: Option<&Path>, name: &str, progress: &Progress) -> Result<()>;
    /// Has each node pull the labs' image by itself.
    async fn pull_images(&self, progress: &Progress) -> Result<()>;
    async fn node_shell(&self, node: &str, script: &str, on_terminal: bool, progress: &Progress) -> Result<Shell>;
    async fn delete(&self, progress: &Progress) -> Result<()>;
    async fn requirements(&self) -> Vec<Requirement>;
}

pub struct Found {
    /// This differs between two clusters of the same name.
    pub identity: String,
    pub running: bool,
}
