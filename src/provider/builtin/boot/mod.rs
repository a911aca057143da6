//! Starts a cluster in an empty state folder, afresh or from a saved guest.

mod saving;
mod second_node;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::Duration;

use serde_json::json;

use super::daemons::{Daemons, PODLAB, Role, THIS_PODLAB};
use super::monitor::Monitor;
use super::network::{PortSet, ReservedPort};
use super::node::{FIRST, Node, SECOND};
use super::pki::Authority;
use super::registry::ADDED_IMAGES;
use super::saved::Saved;
use super::{assets, control_plane, controllers, host, shell};
use crate::addon::{self, Addon};
use crate::cluster::{Access, Cluster, START_ANNOTATION, Served};
use crate::error::{Doing, Error, Result};
use crate::image::ImageStore;
use crate::object;
use crate::paths::{Paths, make_private_dir};
use crate::progress::Progress;
use crate::provider::ready;

const API_LIMIT: Duration = Duration::from_mins(3);
const NODE_LIMIT: Duration = Duration::from_mins(10);
/// A resumed guest that takes longer is given up, and boots afresh.
const WAKE_LIMIT: Duration = Duration::from_mins(2);

pub struct Boot {
    pub paths: Paths,
    pub daemons: Daemons,
    pub progress: Progress,
}

impl Boot {
    pub fn state(&self) -> &Path {
        &self.daemons.state
    }

    /// A new cluster of one node, which is then saved.
    pub async fn afresh(&self) -> Result<(Access, PortSet)> {
        self.progress.awaiting("Starting the control plane");
        let (state, reserved) = (self.state(), PortSet::default().reserve()?);
        let ports = reserved.numbers();
        self.link_cache()?;
        let (authority, proxy) = (Authority::new("podlab-ca")?, Authority::new("podlab-proxy-ca")?);
        let keys = shell::make_keys(state).await?;
        control_plane::write_files(state, &authority, &proxy, ports.api)?;
        controllers::write_files(state, &authority, &proxy, ports)?;
        [FIRST, SECOND].iter().try_for_each(|node| node.write_boot_files(state, &authority, &keys, ports.api))?;
        FIRST.make_disk(state).await?;
        let (access, cluster) = self.start_processes(reserved, false).await?;

        addon::create(&cluster, include_str!("../volume-deleter.yaml")).await?;
        for addon in Addon::ALL {
            controllers::announce(addon, state, ports, &cluster).await?;
        }
        self.announce_boot(FIRST);
        self.join(&cluster, FIRST).await?;
        addon::create(&cluster, include_str!("../dns.yaml")).await?;
        // So that DNS answers at once in every cluster that is resumed from this one.
        self.progress.awaiting("Waiting for cluster DNS");
        self.watched(FIRST, ready::until_clear(NODE_LIMIT, &self.progress, || ready::dns_obstacle(&cluster))).await?;
        self.save(FIRST, ports).await?;
        Ok((access, ports))
    }

    /// The cluster as it was when its first node was saved.
    pub async fn resume(&self, saved: &Saved) -> Result<(Access, PortSet)> {
        self.progress.awaiting("Resuming the saved cluster");
        let (ports, reserved) = (saved.ports(), saved.ports().reserve()?);
        self.link_cache()?;
        saved.restore(self.state())?;
        let (access, cluster) = self.start_processes(reserved, true).await?;
        self.wake(FIRST, ports, "node-wake").await?;
        // The saved Node says Ready whatever the kubelet does, so the kubelet itself is asked.
        let node = cluster.get(&object::Node::named(FIRST.name).read_as()).await?;
        let obstacle = || async {
            let silence = cluster.ask_kubelet(&node, "healthz").await.err().map(|error| error.to_string());
            if silence.is_some() { silence } else { ready::obstacle(&cluster, 1).await }
        };
        self.watched(FIRST, ready::until_clear(WAKE_LIMIT, &self.progress, obstacle)).await?;
        Ok((access, ports))
    }

    /// Through these links no command line holds the cache's path, in which QEMU would misread a comma or a space.
    pub fn link_cache(&self) -> Result<()> {
        let (state, images) = (self.state(), ImageStore::added(&self.paths).folder);
        make_private_dir(&images)?;
        let link = || {
            symlink(assets::folder(&self.paths), state.join("assets"))?;
            symlink(images, state.join(ADDED_IMAGES))?;
            fs::copy(THIS_PODLAB, state.join(PODLAB.trim_start_matches("../")))
        };
        link().map(drop).doing(format!("write in {}", state.display()))
    }

    /// Starts every process of a cluster with one node, and returns once its API server answers.
    async fn start_processes(&self, reserved: PortSet<ReservedPort>, resumes: bool) -> Result<(Access, Cluster)> {
        let (daemons, ports) = (&self.daemons, reserved.numbers());
        let PortSet { api: _api, metrics, kubelets: [_kubelet, second_kubelet], shells: [_shell, second_shell] } =
            reserved;
        control_plane::make_links(self.state())?;
        let access = Access::from_file(&self.state().join(control_plane::ADMIN_KUBECONFIG))?;
        let cluster = Cluster::connect(&access).await?;

        // The guest is the slowest, so it goes first.
        daemons.start(FIRST.qemu(ports, resumes)?)?;
        daemons.start(control_plane::etcd())?;
        daemons.start(control_plane::api_server(ports, second_kubelet))?;
        daemons.start(controllers::daemon(ports, metrics.listening()?))?;
        let obstacle = || async { cluster.require_ready().await.err().map(|_| "the API server is not ready".into()) };
        tokio::select! {
            death = first_death(daemons, &[FIRST.role, Role::Etcd, Role::ApiServer]) => Err(death),
            result = ready::until_clear(API_LIMIT, &self.progress, obstacle) => result.map_err(self.with_log(Role::ApiServer)),
        }?;
        daemons.start(control_plane::controller_manager(ports.api))?;
        daemons.start(control_plane::scheduler(ports.api, second_shell))?;
        let mark = json!({"metadata": {"annotations": {START_ANNOTATION: crate::crypto::secret(8)?}}});
        cluster.patch(&object::Namespace::named("kube-system"), &mark).await?;
        Ok((access, cluster))
    }

    fn announce_boot(&self, node: Node) {
        let cpu = if host::has_kvm() { "" } else { " on an emulated CPU" };
        self.progress.awaiting(format!("Booting {}{cpu}", node.name));
    }

    async fn join(&self, cluster: &Cluster, node: Node) -> Result<()> {
        cluster.post(&object::Node::all(), &node.object()).await?;
        let obstacle = || ready::obstacle(cluster, node.index() + 1);
        self.watched(node, ready::until_clear(NODE_LIMIT, &self.progress, obstacle)).await
    }

    async fn run_on(&self, node: Node, ports: PortSet, script: &str) -> Result<()> {
        shell::run(self.state(), ports.shells[node.index()], script, WAKE_LIMIT).await.map(drop)
    }

    async fn wake(&self, node: Node, ports: PortSet, script: &str) -> Result<()> {
        let woken = async {
            let monitor = Monitor::connect(&node.role.folder(self.state())).await?;
            monitor.until_transferred().await?;
            monitor.go_on().await?;
            self.run_on(node, ports, script).await
        };
        self.watched(node, woken).await
    }

    /// Ends a wait for `node` as soon as a process dies, and adds the node's log to any other failure.
    async fn watched(&self, node: Node, wait: impl Future<Output = Result<()>>) -> Result<()> {
        let roles = [&Role::ESSENTIAL[..], &[node.role]].concat();
        tokio::select! {
            death = first_death(&self.daemons, &roles) => Err(death),
            result = wait => result.map_err(self.with_log(node.role)),
        }
    }

    /// The logs go with the failed cluster, so the error carries the one that matters.
    pub fn with_log(&self, role: Role) -> impl Fn(Error) -> Error {
        move |error| {
            Error::environment(format!("{error}. The log of {} ends:\n{}", role.name(), self.daemons.log_tail(role)))
        }
    }
}

pub async fn first_death(daemons: &Daemons, roles: &[Role]) -> Error {
    loop {
        if let Some(role) = daemons.first_dead(roles).await {
            return daemons.death(role);
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}
