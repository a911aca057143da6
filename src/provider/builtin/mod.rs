//! Upstream Kubernetes with no root and no container engine: the control plane on the host, and the nodes in QEMU.

mod archive;
mod assets;
mod boot;
mod confinement;
mod control_plane;
mod controllers;
mod daemons;
mod debian;
mod host;
mod images;
mod isolation;
mod kubeadm;
mod machine;
mod monitor;
mod network;
mod node;
mod pki;
mod registry;
mod saved;
mod shell;
mod state;
#[cfg(test)]
mod tests;

use std::process::Command;
use std::time::Duration;

use async_trait::async_trait;

use self::boot::Boot;
use self::daemons::{Daemons, Role, RollCall};
pub use self::images::shell::add as add_shell_image;
pub use self::kubeadm::Kubeadm;
use self::node::{FIRST, SECOND};
pub use self::registry::lacks_image;
use self::saved::SavedGuests;
use self::state::{Ports, Rollback, State};
use super::{Abilities, BuiltinProcess, KubeadmSupport, Provider, Requirement, Status, ready, record};
use crate::addon::{self, Addon};
use crate::cluster::{Access, Cluster};
use crate::error::{Error, Result};
use crate::image::ImageStore;
use crate::paths::{Lock, Paths};
use crate::progress::Progress;

/// How long a cluster whose processes all live may take to recover, as it must after the host has slept.
const RECOVERY_LIMIT: Duration = Duration::from_secs(20);

pub struct Builtin {
    paths: Paths,
    state: State,
    roll_call: RollCall,
}

/// Runs as one of the cluster's own processes.
pub async fn run_process(process: BuiltinProcess) -> Result<()> {
    match process {
        BuiltinProcess::Addons => controllers::run().await,
        BuiltinProcess::Registry => registry::serve().await,
    }
}

pub async fn discard_saved_guests(paths: &Paths, progress: &Progress) -> Result<()> {
    SavedGuests::of(paths).discard_all(progress).await
}

/// What can be told without asking the API server.
enum Condition {
    Absent,
    Broken(String),
    Alive(Box<Access>),
}

impl Builtin {
    pub fn new(paths: &Paths) -> Self {
        let state = State { folder: paths.home.join("clusters/builtin") };
        Self { paths: paths.clone(), state, roll_call: RollCall::default() }
    }

    async fn lock(&self, progress: &Progress) -> Result<Lock> {
        super::lock_cluster(&self.state.folder, progress).await
    }

    async fn condition(&self) -> Result<Condition> {
        let Some(daemons) = self.state.daemons()? else { return Ok(Condition::Absent) };
        let access = match self.access() {
            Ok(Some(access)) => access,
            Ok(None) => return Ok(Condition::Broken("it has not finished starting".to_owned())),
            Err(error) => return Ok(Condition::Broken(error.cause)),
        };
        Ok(match daemons.first_dead(&Role::ESSENTIAL).await {
            Some(role) => Condition::Broken(format!("{} is not running", role.name())),
            // Each new connection from the node runs a program from there.
            None if !self.state.folder.join("assets").exists() => Condition::Broken("its cache is gone".to_owned()),
            None => Condition::Alive(Box::new(access)),
        })
    }

    /// The cluster that is already there, if it works.
    async fn reuse(&self, progress: &Progress) -> Result<Option<Access>> {
        let reason = match self.condition().await? {
            Condition::Absent => return Ok(None),
            Condition::Broken(reason) => reason,
            Condition::Alive(access) => {
                if ready::status(&access).await? == Status::Running {
                    return Ok(Some(*access));
                }
                progress.awaiting("Waiting for the cluster to recover");
                match ready::wait(&access, 1, RECOVERY_LIMIT, progress).await {
                    Ok(()) => return Ok(Some(*access)),
                    Err(error) => error.cause,
                }
            }
        };
        progress.note(format!("Replacing the builtin cluster: {reason}"));
        Ok(None)
    }

    async fn create(&self, progress: &Progress) -> Result<Access> {
        self.state.destroy()?;
        assets::get(&self.paths, progress).await?;
        if let Some(saved) = SavedGuests::of(&self.paths).find(FIRST.name, &saved::maker(&self.paths)?, progress)? {
            match self.start(async |boot| boot.resume(&saved).await, progress).await {
                Ok(access) => return Ok(access),
                Err(error) => saved.discard(&error.cause, progress)?,
            }
        }
        self.start(async |boot| boot.afresh().await, progress).await.map_err(|error| {
            error.within("the builtin cluster did not start").hint("try again, or use `--provider kind`")
        })
    }

    /// Leaves nothing behind unless `how` succeeds.
    async fn start(
        &self,
        how: impl AsyncFnOnce(Boot) -> Result<(Access, network::PortSet)>,
        progress: &Progress,
    ) -> Result<Access> {
        let (rollback, daemons) = (Rollback::arm(&self.state), self.state.create()?);
        let (access, ports) = how(self.boot(&daemons, progress)).await?;
        self.state.set_ports(&daemons, &Ports::new(ports))?;
        access.write(&self.state.kubeconfig(), None)?;
        rollback.disarm();
        Ok(access)
    }

    fn boot(&self, daemons: &Daemons, progress: &Progress) -> Boot {
        Boot { paths: self.paths.clone(), daemons: daemons.clone(), progress: progress.clone() }
    }

    /// Adds or removes the second node. One that has died, or whose start was cut short, is replaced.
    async fn resize(&self, access: &Access, nodes: Option<usize>, progress: &Progress) -> Result<()> {
        let (Some(daemons), Some(mut ports)) = (self.state.daemons()?, self.state.ports()?) else { return Ok(()) };
        let wanted = nodes.unwrap_or(ports.shells.len());
        if has_size(&daemons, &ports, wanted) {
            return Ok(());
        }
        let (cluster, boot) = (Cluster::connect(access).await?, self.boot(&daemons, progress));
        boot.remove_second_node(&cluster).await?;
        ports.shells.truncate(1);
        self.state.set_ports(&daemons, &ports)?;
        if let Some(all) = ports.all.filter(|_| wanted == 2) {
            boot.add_second_node(&cluster, all).await?;
            ports.shells.push(all.shells[SECOND.index()]);
        }
        self.state.set_ports(&daemons, &ports)
    }

    /// `None` for a cluster that an earlier podlab started.
    fn port_set(&self) -> Result<Option<network::PortSet>> {
        Ok(self.state.ports()?.and_then(|ports| ports.all))
    }

    /// Whether there is a cluster that an earlier podlab started, which did not confine its processes.
    fn is_unconfined(&self) -> Result<bool> {
        Ok(self.state.kubeconfig().exists() && self.state.ports()?.is_none_or(|ports| ports.second_kubelet.is_none()))
    }

    fn has_two_nodes(&self) -> Result<bool> {
        Ok(self.state.daemons()?.zip(self.state.ports()?).is_some_and(|(daemons, ports)| has_size(&daemons, &ports, 2)))
    }
}

fn has_size(daemons: &Daemons, ports: &Ports, nodes: usize) -> bool {
    nodes == ports.shells.len() && daemons.is_running(SECOND.role) == (nodes == 2)
}

#[async_trait]
impl Provider for Builtin {
    fn abilities(&self) -> Abilities {
        Abilities { safe_to_fill: true, resizable: true, kubeadm: KubeadmSupport::Full, ..Abilities::OWN }
    }

    fn access(&self) -> Result<Option<Access>> {
        ready::stored_access(&self.state.kubeconfig())
    }

    async fn status(&self) -> Result<Status> {
        match self.condition().await? {
            Condition::Absent => Ok(Status::Absent),
            Condition::Broken(reason) => Ok(Status::Down(reason)),
            Condition::Alive(_) if let Some(node) = self.dead_node() => {
                Ok(Status::Down(format!("{node} is not running")))
            }
            Condition::Alive(access) => ready::status(&access).await,
        }
    }

    fn dead_node(&self) -> Option<&'static str> {
        self.roll_call.first_dead(|| {
            let (daemons, count) = (self.state.daemons().ok()??, self.nodes().ok()??);
            [FIRST, SECOND].into_iter().take(count).find(|node| !daemons.is_running(node.role)).map(|node| node.name)
        })
    }

    fn nodes(&self) -> Result<Option<usize>> {
        let count = self.state.ports()?.map_or(1, |ports| ports.shells.len());
        Ok(self.state.daemons()?.map(|_| count))
    }

    async fn up(&self, nodes: Option<usize>, progress: &Progress) -> Result<Access> {
        let _lock = self.lock(progress).await?;
        let nodes = nodes.or(self.nodes()?);
        let access = match self.reuse(progress).await? {
            Some(_) if nodes == Some(2) && self.port_set()?.is_none() && !self.has_two_nodes()? => {
                progress
                    .note("Replacing the builtin cluster: an earlier podlab made it, and it cannot take a second node");
                self.create(progress).await?
            }
            // It may hold an exam, so the choice is the user's.
            Some(access) if self.is_unconfined()? => {
                let warning = isolation::unconfined();
                progress.note(format!("Warning: {warning}. {}.", warning.hints.concat()));
                access
            }
            Some(access) => access,
            None => self.create(progress).await?,
        };
        self.revive()?;
        self.resize(&access, nodes, progress).await.map(|()| access)
    }

    fn revive(&self) -> Result<()> {
        match self.state.daemons()?.zip(self.port_set()?) {
            Some((daemons, ports)) if !daemons.is_running(Role::Addons) => controllers::restart(&daemons, ports),
            _ => Ok(()),
        }
    }

    async fn install(&self, addon: Addon, cluster: &Cluster, progress: &Progress) -> Result<()> {
        let Some(ports) = self.port_set()? else {
            return Err(Error::environment("an earlier podlab started this cluster")
                .hint("`podlab cluster down` ends it, and the next one has add-ons"));
        };
        if addon != Addon::Ingress {
            return controllers::announce(addon, &self.state.folder, ports, cluster).await;
        }
        images::add_traefik(&ImageStore::added(&self.paths), &self.state.folder.join("assets"), progress).await?;
        addon::ingress::install(cluster, images::TRAEFIK_IMAGE, progress).await
    }

    fn only_images(&self) -> Option<Vec<String>> {
        // The nodes that an earlier podlab started serve themselves.
        if self.state.kubeconfig().exists() && self.port_set().is_ok_and(|ports| ports.is_none()) {
            return Some(["busybox", "nginx"].map(str::to_owned).into());
        }
        let added = ImageStore::added(&self.paths).chosen().into_iter().map(|image| image.short_name().to_owned());
        Some(images::tags::offered().map(str::to_owned).chain(added).collect())
    }

    async fn node_shell(&self, node: &str, script: &str, on_terminal: bool, _: &Progress) -> Result<Command> {
        let shells = self.state.ports()?.map(|ports| ports.shells).unwrap_or_default();
        let (_, port) =
            [FIRST, SECOND].into_iter().zip(shells).find(|(known, _)| known.name == node).ok_or_else(|| {
                Error::environment(format!("this cluster has no shell on {node}"))
                    .hint("`podlab cluster down`, then `podlab cluster up`, makes one that has")
            })?;
        Ok(shell::command(&self.state.folder, port, script, on_terminal))
    }

    async fn down(&self, progress: &Progress) -> Result<()> {
        let _lock = self.lock(progress).await?;
        progress.awaiting("Stopping the builtin cluster");
        self.state.destroy_as_it_is()?.iter().for_each(|copy| record::tell_of_copy(copy, progress));
        Ok(())
    }

    async fn requirements(&self) -> Vec<Requirement> {
        let mut all = Vec::new();
        let assets = assets::folder(&self.paths);
        let files = if assets.is_dir() {
            assets.display().to_string()
        } else {
            all.extend(host::build_requirements());
            "not built yet; `podlab cluster up` downloads and builds them".to_owned()
        };
        let cpu = if host::has_kvm() { "KVM" } else { "emulated, which is slower, because KVM is not usable here" };
        all.extend([Requirement::new("cluster files", Ok(files)), Requirement::new("node's CPU", Ok(cpu.to_owned()))]);
        if self.is_unconfined().unwrap_or(false) {
            all.push(Requirement::optional("isolation", Err(isolation::unconfined())));
        } else {
            all.extend(isolation::protections(confinement::enforced()));
        }
        all
    }
}
