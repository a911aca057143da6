//! The QEMU guests of one kubeadm cluster: starting, commanding, pausing and waking them.

use std::time::Duration;

use futures::future::try_join_all;

use super::super::boot::{Boot, first_death};
use super::super::machine::{MEMORY, Machine, SSH_PORT};
use super::super::monitor::Monitor;
use super::super::network::PortSet;
use super::super::node::{FIRST, Node, SECOND};
use super::super::registry::KUBEADM_ASSETS;
use super::super::shell;
use super::assets::TOOLS_DISK;
use crate::cluster::{Access, Cluster};
use crate::error::Result;
use crate::lab::{CONTROL_PLANE_NODE, WORKER_NODE};
use crate::paths::remove_file;
use crate::provider::{Layout, ready};

pub const CONTROL_PLANE: Node = Node { name: CONTROL_PLANE_NODE, ..FIRST };
pub const WORKER: Node = Node { name: WORKER_NODE, ..SECOND };
/// kubeadm's `super-admin.conf`, in the cluster's folder. It needs no RBAC, which a lab may break.
pub const CREDENTIALS: &str = "super-admin.conf";
const API_PORT: u16 = 6443;
/// It covers `kubeadm init` on a slow emulated CPU.
pub const LIMIT: Duration = Duration::from_mins(20);
const ANSWERING_LIMIT: Duration = Duration::from_mins(3);

pub fn nodes_of(layout: Layout) -> &'static [Node] {
    if layout.worker.is_some() { &[CONTROL_PLANE, WORKER] } else { &[CONTROL_PLANE] }
}

pub struct Machines {
    pub boot: Boot,
    /// No guest knows these, so each start can take any that are free.
    pub ports: PortSet,
}

impl Machines {
    pub fn start(&self, node: Node, resumes: bool) -> Result<()> {
        let is_control_plane = node.role == CONTROL_PLANE.role;
        let shell = (self.ports.shells[node.index()], SSH_PORT);
        let machine = Machine {
            mebibytes: if is_control_plane { 2560 } else { 1024 },
            forwards: if is_control_plane { vec![shell, (self.ports.api, API_PORT)] } else { vec![shell] },
            api_on_host: None,
            devices: format!(
                "-drive file=../{KUBEADM_ASSETS}/{TOOLS_DISK},format=raw,if=virtio,readonly=on
                 -device virtio-balloon-pci,free-page-reporting=on"
            ),
            kernel_flags: String::new(),
        };
        self.boot.daemons.start(machine.qemu(node.number, node.role, resumes)?)
    }

    pub async fn run_on(&self, node: Node, script: &str) -> Result<String> {
        shell::run(self.boot.state(), self.ports.shells[node.index()], script, LIMIT).await
    }

    /// Ends a wait as soon as the node's QEMU does.
    pub async fn watched<T>(&self, node: Node, wait: impl Future<Output = Result<T>>) -> Result<T> {
        let roles = [node.role];
        tokio::select! {
            death = first_death(&self.boot.daemons, &roles) => Err(death),
            result = wait => result,
        }
    }

    pub fn access(&self) -> Result<Access> {
        Ok(Access::from_file(&self.boot.state().join(CREDENTIALS))?.forwarded_to(self.ports.api))
    }

    pub async fn cluster(&self) -> Result<Cluster> {
        Cluster::connect(&self.access()?).await
    }

    /// An emulated CPU that has just resumed must translate the API server's code again, so the first answer is slow.
    pub async fn until_answering(&self) -> Result<()> {
        let cluster = self.cluster().await?;
        let obstacle = || ready::obstacle(&cluster, 1);
        self.watched(CONTROL_PLANE, ready::until_clear(ANSWERING_LIMIT, &self.boot.progress, obstacle)).await
    }

    async fn monitor(&self, node: Node) -> Result<Monitor> {
        Monitor::connect(&node.role.folder(self.boot.state())).await
    }

    /// Pauses them, and writes the memory of each to its folder.
    pub async fn pause(&self, nodes: &[Node]) -> Result<()> {
        try_join_all(nodes.iter().map(async |node| self.monitor(*node).await?.save().await)).await.map(drop)
    }

    /// Starts them from the memory in their folders, and leaves them paused.
    pub async fn load(&self, nodes: &[Node]) -> Result<()> {
        nodes.iter().try_for_each(|node| self.start(*node, true))?;
        let loaded = |node| self.watched(node, async move { self.monitor(node).await?.until_transferred().await });
        try_join_all(nodes.iter().copied().map(loaded)).await.map(drop)
    }

    /// Lets paused machines go on, with the right time.
    pub async fn wake(&self, nodes: &[Node]) -> Result<()> {
        let woken = async |node: Node| {
            // It may be a link to the saved cluster's memory, which the next pause must not write over.
            remove_file(&node.role.folder(self.boot.state()).join(MEMORY))?;
            self.monitor(node).await?.go_on().await?;
            self.run_on(node, "busybox hwclock -u -s").await
        };
        try_join_all(nodes.iter().map(|node| self.watched(*node, woken(*node)))).await.map(drop)
    }
}
