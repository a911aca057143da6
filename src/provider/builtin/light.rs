//! The light cluster, which labs share: its control plane runs on the host, and its nodes in QEMU.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use async_trait::async_trait;

use super::daemons::{Daemons, Role};
use super::guests::Guests;
use super::network::{PortSet, ReservedPort};
use super::node::{FIRST, Node, SECOND};
use super::saved::{Saved, SavedGuests};
use super::state::{Rollback, Started, State};
use super::{assets, boot, confinement, controllers, host, images, isolation, kvm, puller, restart};
use crate::addon::{self, Addon};
use crate::cluster::{Access, Cluster};
use crate::diagnose::ImageSupply;
use crate::error::{Error, Result};
use crate::image::ImageStore;
use crate::paths::{Paths, remove_file, write_private};
use crate::progress::Progress;
use crate::provider::interface::lock_cluster;
use crate::provider::{Abilities, Maker, Provider, Requirement, Status, ready, record};

/// How long `up` waits for a living cluster that does not work, as after the host has slept or stalled.
const RECOVERY_LIMIT: Duration = Duration::from_mins(3);
const UNFINISHED: &str = "it has not finished starting";

pub struct Light {
    paths: Paths,
    pub(super) state: State,
}

impl Light {
    pub fn new(paths: &Paths) -> Self {
        Self { paths: paths.clone(), state: State::new(paths.home.join("clusters/builtin")) }
    }

    fn guests(&self, daemons: Daemons, ports: PortSet, progress: &Progress) -> Guests {
        let host_roles = &Role::ESSENTIAL;
        Guests {
            paths: self.paths.clone(),
            daemons,
            ports,
            progress: progress.clone(),
            machine: boot::machine,
            host_roles,
        }
    }

    /// This file is there from when a restart begins until the API server tells the truth again.
    fn restart_mark(&self) -> PathBuf {
        self.state.folder.join("restarting")
    }

    /// Why the cluster holds nothing that could be brought back, if that is so. Only such a cluster is replaced.
    async fn why_lost(&self, daemons: &Daemons) -> Result<Option<String>> {
        if !self.state.kubeconfig().exists() {
            return Ok(Some(UNFINISHED.to_owned()));
        }
        if self.state.is_lasting()? {
            return Ok(None);
        }
        Ok(daemons.first_dead(&[Role::Node, Role::Etcd]).await.map(|role| format!("{} is not running", role.name())))
    }

    /// The credentials of a cluster that is not lost.
    fn usable_access(&self) -> Result<Access> {
        // Each new connection from the node runs a program from the cache.
        let access = self.access()?.filter(|_| self.state.folder.join("assets").exists());
        access.ok_or_else(|| {
            Error::environment("the builtin cluster's files in the cache are gone").hint(ready::START_AFRESH)
        })
    }

    fn started(&self) -> Result<Started> {
        self.state.started()?.ok_or_else(|| Error::environment("the builtin cluster has not started"))
    }

    /// Starts the whole cluster again. Whatever still runs is stopped first, so that any port can be given up.
    async fn restart(&self, progress: &Progress) -> Result<Access> {
        self.state.require_base_disk()?;
        let Started { daemons, mut ports, nodes } = self.started()?;
        write_private(&self.restart_mark(), "")?;
        daemons.stop(None)?;
        let _reserved = ports.each().map(ReservedPort::keep_or_move).collect::<Result<Vec<_>>>()?;
        self.state.record_nodes(&daemons, ports, nodes)?;
        let guests = self.guests(daemons, ports, progress);
        let access = restart::follow_ports(&guests)?;
        access.write(&self.state.kubeconfig(), None)?;
        restart::cluster(&guests, &Cluster::connect(&access).await?).await?;
        remove_file(&self.restart_mark()).map(|()| access)
    }

    /// Starts those of the control plane's processes that have died, and waits until the cluster works.
    async fn recover(&self, access: &Access, progress: &Progress) -> Result<()> {
        let Started { daemons, ports, .. } = self.started()?;
        let cluster = Cluster::connect(access).await?;
        let dead = daemons.missing(&Role::CONTROL_PLANE);
        if dead.contains(&Role::ApiServer) && !self.state.is_lasting()? {
            return Err(Error::environment(
                "its API server has stopped, and only the podlab that made it can start that",
            ));
        }
        if !dead.is_empty() {
            dead.iter().for_each(|role| progress.note(format!("Starting {} again, which had stopped", role.name())));
            boot::start_control_plane(&self.guests(daemons, ports, progress), &cluster, &dead).await?;
        }
        if ready::obstacle(&cluster, 1).await.is_none() {
            return Ok(());
        }
        progress.awaiting("Waiting for the cluster to recover");
        ready::until_clear(RECOVERY_LIMIT, progress, || ready::obstacle(&cluster, 1)).await
    }

    async fn reuse_or_create(&self, progress: &Progress) -> Result<Access> {
        let Some(daemons) = self.state.daemons()? else { return self.create(progress).await };
        if let Some(reason) = self.why_lost(&daemons).await? {
            progress.note(format!("Replacing the builtin cluster: {reason}"));
            return self.create(progress).await;
        }
        let access = self.usable_access()?;
        if self.restart_mark().exists() || daemons.first_dead(&[FIRST.role]).await.is_some() {
            return self.restart(progress).await.map_err(|error| {
                error
                    .within("the builtin cluster did not start again")
                    .hint(format!("it is kept as it is. If it never starts, {}", ready::START_AFRESH))
            });
        }
        self.recover(&access, progress).await.map(|()| access).map_err(ready::left_as_it_is)
    }

    async fn create(&self, progress: &Progress) -> Result<Access> {
        self.state.destroy()?;
        assets::get(&self.paths, progress).await?;
        if let Some(saved) =
            SavedGuests::of(&self.paths).find(FIRST.name, &boot::fingerprint(&self.paths)?, progress)?
        {
            let attempt = || self.start(Some(&saved), progress);
            if let Some(access) = saved.resume(attempt, progress).await? {
                return Ok(access);
            }
        }
        kvm::or_else_emulated(&self.paths, || self.start(None, progress), progress).await.map_err(|error| {
            error.within("the builtin cluster did not start").hint("try again, or use `--provider kind`")
        })
    }

    /// Starts a cluster in an empty folder. A failure leaves nothing behind but its logs.
    async fn start(&self, saved: Option<&Saved>, progress: &Progress) -> Result<Access> {
        self.state.destroy()?;
        let rollback = Rollback::arm(&self.state);
        let start = async {
            let daemons = self.state.create(assets::disk_stamp(&assets::folder(&self.paths))?)?;
            let (ports, _reserved) = saved.map(Saved::ports).unwrap_or_default().reserve()?;
            let guests = self.guests(daemons, ports, progress);
            guests.link_cache()?;
            let access = match saved {
                Some(saved) => boot::resume(&guests, saved).await?,
                None => boot::afresh(&guests).await?,
            };
            self.state.publish(&guests.daemons, ports, &access).map(|()| access)
        };
        rollback.settle(start.await, &self.paths)
    }

    /// Adds or removes the second node. One that has died boots again, and one whose start was cut short is replaced.
    async fn resize(&self, access: &Access, wanted: Option<usize>, progress: &Progress) -> Result<()> {
        let Started { daemons, ports, nodes } = self.started()?;
        let wanted = wanted.unwrap_or(nodes);
        if wanted == nodes && daemons.is_running(SECOND.role) == (nodes == 2) {
            return Ok(());
        }
        let cluster = Cluster::connect(access).await?;
        let guests = self.guests(daemons, ports, progress);
        if (wanted, nodes) == (2, 2) && self.state.is_lasting()? {
            let booted = async {
                self.state.require_base_disk()?;
                restart::node(&guests, &cluster, SECOND).await
            };
            return booted.await.map_err(|error| {
                error
                    .within(format!("{} did not start again", SECOND.name))
                    .hint("`podlab cluster up --nodes 1` removes it, with the volumes on it")
            });
        }
        boot::remove_second_node(&guests, &cluster).await?;
        self.state.record_nodes(&guests.daemons, ports, 1)?;
        if wanted == 2 {
            boot::add_second_node(&guests, &cluster).await?;
            self.state.record_nodes(&guests.daemons, ports, 2)?;
        }
        Ok(())
    }

    fn present_nodes(&self) -> Result<&'static [Node]> {
        Ok(&[FIRST, SECOND][..self.nodes()?.unwrap_or(0).min(2)])
    }
}

#[async_trait]
impl Provider for Light {
    fn abilities(&self) -> Abilities {
        Abilities { safe_to_fill: true, resizable: true, maker: Some(Maker::Builtin), ..Abilities::OWN }
    }

    fn access(&self) -> Result<Option<Access>> {
        self.state.access()
    }

    async fn status(&self) -> Result<Status> {
        let Some(daemons) = self.state.daemons()? else { return Ok(Status::Absent) };
        if let Some(reason) = self.why_lost(&daemons).await? {
            return Ok(Status::Down(reason));
        }
        if self.restart_mark().exists() {
            return Ok(Status::Down(UNFINISHED.to_owned()));
        }
        let dead = daemons.first_dead(&Role::ESSENTIAL).await.map(Role::name).or_else(|| self.dead_node());
        match (self.usable_access(), dead) {
            (Err(error), _) => Ok(Status::Down(error.in_one_line())),
            (_, Some(dead)) => Ok(Status::Down(format!("{dead} is not running"))),
            (Ok(access), None) => ready::status(&access).await,
        }
    }

    fn dead_node(&self) -> Option<&'static str> {
        self.state.dead_node(self.present_nodes().ok()?)
    }

    fn nodes(&self) -> Result<Option<usize>> {
        let count = self.state.started()?.map_or(1, |started| started.nodes);
        Ok(self.state.daemons()?.map(|_| count))
    }

    async fn up(&self, nodes: Option<usize>, progress: &Progress) -> Result<Access> {
        let _lock = lock_cluster(&self.state.folder, progress).await?;
        let nodes = nodes.or(self.nodes()?);
        let access = self.reuse_or_create(progress).await?;
        self.revive()?;
        self.follow_offline()?;
        self.resize(&access, nodes, progress).await.map(|()| access)
    }

    fn revive(&self) -> Result<()> {
        let stopped = self.state.started()?.filter(|started| !started.daemons.is_running(Role::Addons));
        stopped.map_or(Ok(()), |started| controllers::start(&started.daemons, started.ports))
    }

    async fn install(&self, addon: Addon, cluster: &Cluster, progress: &Progress) -> Result<()> {
        if addon != Addon::Ingress {
            return controllers::announce(addon, &self.state.folder, self.started()?.ports, cluster).await;
        }
        images::add_traefik(&ImageStore::added(&self.paths), &self.state.folder.join("assets"), progress).await?;
        addon::ingress::install(cluster, images::TRAEFIK_IMAGE, progress).await
    }

    fn image_supply(&self) -> Option<ImageSupply> {
        Some(puller::supply(&self.paths, &self.state))
    }

    fn follow_offline(&self) -> Result<()> {
        puller::follow_offline(&self.state)
    }

    async fn node_shell(&self, node: &str, script: &str, on_terminal: bool, _: &Progress) -> Result<Command> {
        self.state.node_shell(self.present_nodes()?, node, script, on_terminal)
    }

    async fn down(&self, progress: &Progress) -> Result<()> {
        let _lock = lock_cluster(&self.state.folder, progress).await?;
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
        let cpu = kvm::why_unused().map_or("KVM".to_owned(), |why| format!("emulated, which is slower, because {why}"));
        all.extend([Requirement::new("cluster files", Ok(files)), Requirement::new("node's CPU", Ok(cpu))]);
        all.extend(isolation::protections(confinement::enforced()));
        all
    }
}
