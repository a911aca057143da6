//! A cluster that one lab has to itself and may wreck: a real kubeadm cluster, all of it in QEMU.

mod assets;
mod machines;
mod making;
mod releases;
mod repository;

use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;

use async_trait::async_trait;

use self::machines::{Machines, nodes_of};
use super::boot::Boot;
use super::daemons::{Daemons, RollCall};
use super::network::PortSet;
use super::registry::KUBEADM_ASSETS;
use super::shell;
use super::state::{Ports, Rollback, State};
use crate::cluster::Access;
use crate::error::{Doing, Error, Result};
use crate::paths::{Paths, remove_file, write_private};
use crate::progress::Progress;
use crate::provider::{
    Abilities, KubeadmCluster, KubeadmSupport, Layout, Provider, Requirement, Status, lock_cluster, ready,
};

pub struct Kubeadm {
    paths: Paths,
    layout: Layout,
    state: State,
    roll_call: RollCall,
}

impl Kubeadm {
    pub fn new(paths: &Paths, cluster: &KubeadmCluster) -> Self {
        let state = State { folder: cluster.folder(paths) };
        Self { paths: paths.clone(), layout: cluster.layout, state, roll_call: RollCall::default() }
    }

    /// It is there for as long as the machines' memory is whole on the disk, and they have not run since.
    fn suspension_mark(&self) -> PathBuf {
        self.state.folder.join("suspended")
    }

    fn machines(&self, daemons: Daemons, ports: PortSet, progress: &Progress) -> Machines {
        Machines { boot: Boot { paths: self.paths.clone(), daemons, progress: progress.clone() }, ports }
    }

    /// `None` unless it has been ready once.
    fn existing(&self, progress: &Progress) -> Result<Option<Machines>> {
        let ports = self.state.ports()?.and_then(|ports| ports.all);
        Ok(self.state.daemons()?.zip(ports).map(|(daemons, ports)| self.machines(daemons, ports, progress)))
    }

    fn publish(&self, machines: &Machines) -> Result<Access> {
        let access = machines.access()?;
        self.state.set_ports(&machines.boot.daemons, &Ports::new(machines.ports))?;
        access.write(&self.state.kubeconfig(), None).map(|()| access)
    }

    async fn create(&self, progress: &Progress) -> Result<Access> {
        self.state.destroy()?;
        assets::get(&self.paths, progress).await?;
        let (rollback, reserved) = (Rollback::arm(&self.state), PortSet::default().reserve()?);
        let machines = self.machines(self.state.create()?, reserved.numbers(), progress);
        machines.boot.link_cache()?;
        symlink(assets::folder(&self.paths), self.state.folder.join(KUBEADM_ASSETS)).doing("link the cache")?;
        machines.bring_about(self.layout).await.map_err(|error| error.within("the lab's own cluster did not start"))?;
        machines.until_answering().await?;
        let access = self.publish(&machines)?;
        rollback.disarm();
        Ok(access)
    }

    async fn resume(&self, daemons: Daemons, progress: &Progress) -> Result<Access> {
        progress.awaiting("Resuming the task's own cluster");
        // A podlab that was killed may have left them paused.
        daemons.stop(None)?;
        let (reserved, nodes) = (PortSet::default().reserve()?, nodes_of(self.layout));
        let machines = self.machines(daemons, reserved.numbers(), progress);
        machines.load(nodes).await?;
        let access = self.publish(&machines)?;
        remove_file(&self.suspension_mark())?;
        machines.wake(nodes).await.map(|()| access)
    }
}

#[async_trait]
impl Provider for Kubeadm {
    fn abilities(&self) -> Abilities {
        Abilities { wreckable: true, safe_to_fill: true, kubeadm: KubeadmSupport::Full, ..Abilities::OWN }
    }

    fn access(&self) -> Result<Option<Access>> {
        ready::stored_access(&self.state.kubeconfig())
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
        self.roll_call.first_dead(|| {
            let daemons = self.state.daemons().ok()?;
            let is_dead = |role| daemons.as_ref().is_none_or(|daemons| !daemons.is_running(role));
            nodes_of(self.layout).iter().find(|node| is_dead(node.role)).map(|node| node.name)
        })
    }

    fn nodes(&self) -> Result<Option<usize>> {
        Ok(self.state.daemons()?.map(|_| nodes_of(self.layout).len()))
    }

    /// One that has died is never replaced, since it held the learner's work.
    async fn up(&self, _: Option<usize>, progress: &Progress) -> Result<Access> {
        let _lock = lock_cluster(&self.state.folder, progress).await?;
        let Some(machines) = self.existing(progress)? else { return self.create(progress).await };
        if self.suspension_mark().exists() {
            return self.resume(machines.boot.daemons, progress).await;
        }
        if let Some(node) = self.dead_node() {
            return Err(Error::environment(format!("the machine {node} has stopped")));
        }
        // A podlab that was killed while it saved them has left them paused.
        machines.wake(nodes_of(self.layout)).await?;
        machines.access()
    }

    async fn suspend(&self, is_wanted: &(dyn Fn() -> bool + Sync), progress: &Progress) -> Result<()> {
        let _lock = lock_cluster(&self.state.folder, progress).await?;
        let machines = self.existing(progress)?.filter(|_| !self.suspension_mark().exists() && is_wanted());
        let (Some(machines), nodes) = (machines, nodes_of(self.layout)) else { return Ok(()) };
        if let Some(node) = self.dead_node() {
            return Err(Error::environment(format!("the machine {node} has stopped")));
        }
        if let Err(error) = machines.pause(nodes).await.and_then(|()| write_private(&self.suspension_mark(), "")) {
            return machines.wake(nodes).await.and(Err(error));
        }
        machines.boot.daemons.stop(None)
    }

    async fn node_shell(&self, node: &str, script: &str, on_terminal: bool, _: &Progress) -> Result<Command> {
        let known = nodes_of(self.layout).iter().find(|known| known.name == node);
        let (known, ports) = known
            .zip(self.state.ports()?.and_then(|ports| ports.all))
            .ok_or_else(|| Error::environment(format!("this lab's cluster has no machine {node}")))?;
        Ok(shell::command(&self.state.folder, ports.shells[known.index()], script, on_terminal))
    }

    async fn down(&self, progress: &Progress) -> Result<()> {
        let _lock = lock_cluster(&self.state.folder, progress).await?;
        // Its record holds nothing that is worth a copy.
        self.state.destroy_as_it_is()?.map_or(Ok(()), |copy| remove_file(&copy))
    }

    async fn requirements(&self) -> Vec<Requirement> {
        Vec::new()
    }
}
