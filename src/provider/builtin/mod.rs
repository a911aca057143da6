//! Upstream Kubernetes with no root and no container engine. Its nodes are QEMU guests.

mod archive;
mod assets;
mod boot;
mod confinement;
mod control_plane;
mod controllers;
mod daemons;
mod debian;
mod egress;
mod guests;
mod host;
mod images;
mod isolation;
mod kubeadm;
mod kvm;
mod light;
mod logs;
mod machine;
mod monitor;
mod network;
mod node;
mod pki;
mod puller;
mod registry;
mod restart;
mod saved;
mod shell;
mod state;
#[cfg(test)]
mod tests;

pub use self::host::can_be_built;
pub use self::images::shell::add as add_shell_image;
use self::kubeadm::Kubeadm;
use self::light::Light;
pub use self::registry::lacks_image;
pub use self::saved::discard_saved_guests;
use super::{BuiltinProcess, KubeadmCluster, Provider};
use crate::error::Result;
use crate::paths::Paths;

/// The provider of one lab's own cluster, or else of the light one.
pub fn open(paths: &Paths, own: Option<&KubeadmCluster>) -> Box<dyn Provider> {
    match own {
        Some(cluster) => Box::new(Kubeadm::new(paths, cluster)),
        None => Box::new(Light::new(paths)),
    }
}

/// Runs as one of the cluster's own processes.
pub async fn run_process(process: BuiltinProcess) -> Result<()> {
    match process {
        BuiltinProcess::Addons => controllers::run().await,
        BuiltinProcess::Puller => puller::serve().await,
        BuiltinProcess::Registry => registry::serve().await,
    }
}
