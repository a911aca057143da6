//! A cluster that one lab has to itself and may wreck: a real kubeadm cluster, all of it in QEMU.

mod assets;
mod crictl;
mod making;
mod releases;
mod repository;

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use async_trait::async_trait;

use self::assets::TOOLS_DISK;
use self::making::{CONTROL_PLANE, WAKE, nodes_of};
use super::assets as light;
use super::daemons::Daemons;
use super::guests::{Guests, WAKE_LIMIT};
use super::machine::{Machine, SSH_PORT};
use super::network::{PortSet, ReservedPort};
use super::node::Node;
use super::registry::KUBEADM_ASSETS;
use super::state::{Rollback, State};
use super::{kvm, puller, saved};
use crate::cluster::{Access, Cluster};
use crate::diagnose::ImageSupply;
use crate::error::{Doing, Result};
use crate::paths::{Paths, remove_file, write_private};
use crate::progress::Progress;
use crate::provider::interface::lock_cluster;
use crate::provider::{Abilities, KubeadmCluster, Layout, Maker, Provider, Status, ready};
use crate::remedy::Remedy;

const API_PORT: u16 = 6443;

pub struct Kubeadm {
    paths: Paths,
    layout: Layout,
    pub(super) state: State,
}

/// No guest knows its ports on the host, so each start can take any that are free.
fn machine(node: Node, ports: PortSet) -> Machine {
    let is_control_plane = node.role == CONTROL_PLANE.role;
    let shell = (ports.shells[node.index()], SSH_PORT);
    Machine {
        mebibytes: if is_control_plane { 2560 } else { 1024 },
        forwards: if is_control_plane { vec![shell, (ports.api, API_PORT)] } else { vec![shell] },
        api_on_host: None,
        devices: format!(
            "-drive file=../{KUBEADM_ASSETS}/{TOOLS_DISK},format=raw,if=virtio,readonly=on
             -device virtio-balloon-pci,free-page-reporting=on"
        ),
        kernel_flags: String::new(),
    }
}

impl Kubeadm {
    pub fn new(paths: &Paths, cluster: &KubeadmCluster) -> Self {
        Self { paths: paths.clone(), layout: cluster.layout, state: State::new(cluster.folder(paths)) }
    }

    /// This file is there for as long as the machines' memory is whole on the disk, and they have not run since.
    fn suspension_mark(&self) -> PathBuf {
        self.state.folder.join("suspended")
    }

    fn guests(&self, daemons: Daemons, ports: PortSet, progress: &Progress) -> Guests {
        Guests { paths: self.paths.clone(), daemons, ports, progress: progress.clone(), machine, host_roles: &[] }
    }

    /// The machines of a cluster that has been ready once.
    fn existing(&self, progress: &Progress) -> Result<Option<Guests>> {
        Ok(self.state.started()?.map(|started| self.guests(started.daemons, started.ports, progress)))
    }

    fn require_base_disk(&self) -> Result<()> {
        self.state.require_base_disk().map_err(|error| error.remedy(Remedy::Reset))
    }

    async fn create(&self, progress: &Progress) -> Result<Access> {
        self.state.destroy()?;
        assets::get(&self.paths, progress).await?;
        let start = || async {
            let rollback = Rollback::arm(&self.state);
            rollback.settle(Box::pin(self.start(progress)).await, &self.paths)
        };
        Box::pin(kvm::or_else_emulated(&self.paths, start, progress)).await
    }

    async fn start(&self, progress: &Progress) -> Result<Access> {
        let (ports, _reserved) = PortSet::default().reserve()?;
        let guests = self.guests(self.state.create(light::disk_stamp(&light::folder(&self.paths))?)?, ports, progress);
        guests.link_cache()?;
        symlink(assets::folder(&self.paths), self.state.folder.join(KUBEADM_ASSETS)).doing("link the cache")?;
        let made = making::resume_or_make(&guests, self.layout).await;
        made.map_err(|error| error.within("the lab's own cluster did not start"))?;
        let access = making::access(&guests)?;
        let cluster = Cluster::connect(&access).await?;
        // An emulated CPU that has just resumed must translate the API server's code again, so the first answer is slow.
        guests.until_clear(CONTROL_PLANE, WAKE_LIMIT, || ready::obstacle(&cluster, 1)).await?;
        self.state.publish(&guests.daemons, ports, &access).map(|()| access)
    }

    async fn resume(&self, daemons: Daemons, progress: &Progress) -> Result<Access> {
        progress.awaiting("Resuming the task's own cluster");
        if self.state.is_lasting()? {
            self.require_base_disk()?;
        }
        let (ports, _reserved) = PortSet::default().reserve()?;
        let guests = self.guests(daemons, ports, progress);
        let load = || async {
            // A podlab that was killed may have left the machines paused.
            guests.daemons.stop(None)?;
            guests.load(nodes_of(self.layout)).await
        };
        if let Err(error) = saved::with_a_second_try("the suspended machine", load, progress).await {
            guests.daemons.stop(None)?;
            if !self.state.is_lasting()? {
                return Err(error);
            }
            progress.note(format!("The machine keeps its files, but not what was running on it: {error}"));
            remove_file(&self.suspension_mark())?;
            return self.recover(guests).await;
        }
        let access = making::access(&guests)?;
        self.state.publish(&guests.daemons, ports, &access)?;
        remove_file(&self.suspension_mark())?;
        guests.wake(nodes_of(self.layout), WAKE).await.map(|()| access)
    }

    /// Boots each machine that has stopped from its disk, and waits until every one's shell answers.
    async fn recover(&self, mut guests: Guests) -> Result<Access> {
        let nodes = nodes_of(self.layout);
        let mut reserved = Vec::new();
        for node in nodes {
            if guests.daemons.first_dead(&[node.role]).await.is_none() {
                continue;
            }
            self.require_base_disk()?;
            reserved.push(ReservedPort::keep_or_move(&mut guests.ports.shells[node.index()])?);
            if node.role == CONTROL_PLANE.role {
                reserved.push(ReservedPort::keep_or_move(&mut guests.ports.api)?);
            }
            self.state.publish(&guests.daemons, guests.ports, &making::access(&guests)?)?;
            guests.boot_again(*node)?;
        }
        // A podlab that was killed while it saved the machines has left them paused.
        guests.unpause(nodes).await.map_err(ready::left_as_it_is)?;
        for node in nodes {
            guests.until_booted(*node).await.map_err(|error| error.remedy(Remedy::Reset))?;
        }
        guests.wake(nodes, WAKE).await.map_err(ready::left_as_it_is)?;
        making::access(&guests)
    }
}

#[async_trait]
impl Provider for Kubeadm {
    fn abilities(&self) -> Abilities {
        Abilities { wreckable: true, safe_to_fill: true, maker: Some(Maker::Builtin), ..Abilities::OWN }
    }

    fn slowdown(&self) -> f64 {
        super::host::slowdown()
    }

    fn access(&self) -> Result<Option<Access>> {
        self.state.access()
    }

    async fn status(&self) -> Result<Status> {
        Ok(match (self.access()?, self.dead_node()) {
            (None, _) => Status::Absent,
            _ if self.suspension_mark().exists() => Status::Down("it is suspended".to_owned()),
            (_, Some(node)) => Status::Down(format!("{node} is not running")),
            (_, None) => Status::Running,
        })
    }

    fn dead_node(&self) -> Option<&'static str> {
        self.state.dead_node(nodes_of(self.layout))
    }

    fn nodes(&self) -> Result<Option<usize>> {
        Ok(self.state.daemons()?.map(|_| nodes_of(self.layout).len()))
    }

    /// A cluster that has been ready is never replaced, since it holds the learner's work.
    async fn up(&self, _: Option<usize>, progress: &Progress) -> Result<Access> {
        let _lock = lock_cluster(&self.state.folder, progress).await?;
        let access = match self.existing(progress)? {
            None => self.create(progress).await?,
            Some(guests) if self.suspension_mark().exists() => self.resume(guests.daemons, progress).await?,
            Some(guests) => self.recover(guests).await?,
        };
        self.follow_offline().map(|()| access)
    }

    async fn suspend(&self, is_wanted: &(dyn Fn() -> bool + Sync), progress: &Progress) -> Result<()> {
        let _lock = lock_cluster(&self.state.folder, progress).await?;
        let running = self.existing(progress)?.filter(|_| !self.suspension_mark().exists() && is_wanted());
        let Some(guests) = running else { return Ok(()) };
        let nodes = nodes_of(self.layout);
        if self.dead_node().is_some() {
            // What a stopped machine holds is on its disk, from which `up` boots it.
            return guests.daemons.stop(None);
        }
        if let Err(error) = guests.pause(nodes).await.and_then(|()| write_private(&self.suspension_mark(), "")) {
            return guests.wake(nodes, WAKE).await.and(Err(error));
        }
        guests.daemons.stop(None)
    }

    fn image_supply(&self) -> Option<ImageSupply> {
        Some(puller::supply(&self.paths, &self.state))
    }

    fn follow_offline(&self) -> Result<()> {
        puller::follow_offline(&self.state)
    }

    async fn node_shell(&self, node: &str, script: &str, on_terminal: bool, _: &Progress) -> Result<Command> {
        self.state.node_shell(nodes_of(self.layout), node, script, on_terminal)
    }

    async fn down(&self, progress: &Progress) -> Result<()> {
        let _lock = lock_cluster(&self.state.folder, progress).await?;
        // The record of a lab's cluster holds nothing that is worth a copy.
        self.state.destroy_as_it_is()?.map_or(Ok(()), |copy| remove_file(&copy))
    }
}
