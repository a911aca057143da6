//! Starts the light cluster in an empty folder, afresh or from a saved guest, and adds or removes its second node.

use std::time::Duration;

use serde_json::json;

use super::daemons::{Daemon, Role, THIS_PODLAB};
use super::guests::{BOOT_LIMIT, Guests, WAKE_LIMIT};
use super::machine::{Machine, SSH_PORT};
use super::network::{PortSet, ReservedPort};
use super::node::{BOOT_FILES, FIRST, Node, SECOND};
use super::pki::Authority;
use super::saved::{self, Saved};
use super::{assets, control_plane, controllers, host, shell};
use crate::addon::{self, Addon};
use crate::cluster::{Access, Cluster, START_ANNOTATION, Served};
use crate::crypto::digest;
use crate::error::{Doing, Result};
use crate::object;
use crate::paths::Paths;
use crate::provider::ready;

const PORT_LIMIT: Duration = Duration::from_secs(30);

pub fn machine(node: Node, ports: PortSet) -> Machine {
    let kubelet = ports.kubelets[node.index()];
    Machine {
        mebibytes: 2048,
        forwards: vec![(kubelet, kubelet), (ports.shells[node.index()], SSH_PORT)],
        api_on_host: Some(ports.api),
        devices: String::new(),
        kernel_flags: format!("KUBELET_PORT={kubelet} API_PORT={}", ports.api),
    }
}

/// Changes with anything that a saved node depends on: podlab itself, the node's disk, and the CPU.
pub fn fingerprint(paths: &Paths) -> Result<String> {
    let podlab = saved::stamp(THIS_PODLAB.as_ref())?;
    let disk = assets::disk_stamp(&assets::folder(paths))?;
    Ok(digest(format!("{:?}", (podlab, disk, host::cpu()))))
}

/// Makes a new cluster of one node, and saves it.
pub async fn afresh(guests: &Guests) -> Result<Access> {
    guests.progress.awaiting("Starting the control plane");
    let state = guests.state();
    let ports = guests.ports;
    let authority = Authority::new("podlab-ca")?;
    let proxy = Authority::new("podlab-proxy-ca")?;
    let keys = shell::make_keys(state).await?;
    control_plane::write_files(state, &authority, &proxy, ports.api)?;
    controllers::write_files(state, &authority, &proxy, ports)?;
    [FIRST, SECOND].iter().try_for_each(|node| node.write_boot_files(state, &authority, &keys, ports.api))?;
    FIRST.make_disk(state).await?;
    let (access, cluster) = start_processes(guests, false).await?;

    addon::create(&cluster, include_str!("volume-deleter.yaml")).await?;
    for addon in Addon::ALL {
        controllers::announce(addon, state, ports, &cluster).await?;
    }
    guests.announce_boot(FIRST);
    join(guests, &cluster, FIRST).await?;
    addon::create(&cluster, include_str!("dns.yaml")).await?;
    // DNS then answers at once in every cluster that is resumed from this one.
    guests.progress.awaiting("Waiting for cluster DNS");
    guests.until_clear(FIRST, BOOT_LIMIT, || ready::dns_obstacle(&cluster)).await?;
    save(guests, FIRST, &fingerprint(&guests.paths)?).await.map(|()| access)
}

/// Brings back the cluster as it was when its first node was saved.
pub async fn resume(guests: &Guests, saved: &Saved) -> Result<Access> {
    guests.progress.awaiting("Resuming the saved cluster");
    saved.restore(guests.state())?;
    let (access, cluster) = start_processes(guests, true).await?;
    guests.wake(&[FIRST], "node-wake").await?;
    // The saved Node says Ready whatever the kubelet does, so the kubelet itself is asked.
    let node = cluster.get(&object::Node::named(FIRST.name)).await?;
    let obstacle = || async {
        let silence = cluster.ask_kubelet(&node, "healthz").await.err().map(|error| error.to_string());
        if silence.is_some() { silence } else { ready::obstacle(&cluster, 1).await }
    };
    guests.until_clear(FIRST, WAKE_LIMIT, obstacle).await.map(|()| access)
}

/// Starts every process of a cluster with one node, and returns once its API server answers.
async fn start_processes(guests: &Guests, resumes: bool) -> Result<(Access, Cluster)> {
    control_plane::make_links(guests.state())?;
    let access = Access::from_file(&guests.state().join(control_plane::ADMIN_KUBECONFIG))?;
    let cluster = Cluster::connect(&access).await?;
    // The guest is the slowest, so it goes first.
    guests.start(FIRST, resumes)?;
    controllers::start(&guests.daemons, guests.ports)?;
    start_control_plane(guests, &cluster, &Role::CONTROL_PLANE).await?;
    let mark = json!({"metadata": {"annotations": {START_ANNOTATION: crate::crypto::secret(8)?}}});
    cluster.patch(&object::Namespace::named("kube-system"), &mark).await?;
    Ok((access, cluster))
}

/// Starts these of `Role::CONTROL_PLANE`. The API server's clients give up if it is slow to answer, so they wait for it.
pub async fn start_control_plane(guests: &Guests, cluster: &Cluster, roles: &[Role]) -> Result<()> {
    let Guests { daemons, ports, progress, .. } = guests;
    let start = |daemon: Daemon| if roles.contains(&daemon.role) { daemons.start(daemon) } else { Ok(()) };
    start(control_plane::etcd())?;
    if roles.contains(&Role::ApiServer) {
        // A killed server holds its port until its memory is freed, and a new one exits if it finds the port in use.
        let in_use = || async { ReservedPort::new(ports.api).err().map(|error| error.in_one_line()) };
        ready::until_clear(PORT_LIMIT, progress, in_use).await?;
    }
    start(control_plane::api_server(*ports))?;
    let obstacle = || async { cluster.require_ready().await.err().map(|_| "the API server is not ready".into()) };
    let wait = ready::until_clear(WAKE_LIMIT, progress, obstacle);
    let wait = async { wait.await.map_err(|error| daemons.with_log(Role::ApiServer, &error)) };
    daemons.watched(&[FIRST.role, Role::Etcd, Role::ApiServer], wait).await?;
    start(control_plane::controller_manager(*ports))?;
    start(control_plane::scheduler(*ports))
}

async fn join(guests: &Guests, cluster: &Cluster, node: Node) -> Result<()> {
    cluster.post(&object::Node::all(), &node.object()).await?;
    guests.until_clear(node, BOOT_LIMIT, || ready::obstacle(cluster, node.index() + 1)).await
}

async fn save(guests: &Guests, node: Node, fingerprint: &str) -> Result<()> {
    guests.progress.awaiting(format!("Saving {}, so that it starts sooner next time", node.name));
    guests.save(&[node], node.name, fingerprint).await
}

pub async fn add_second_node(guests: &Guests, cluster: &Cluster) -> Result<()> {
    // The second node has this cluster's keys and ports, and so suits no cluster with others.
    let keys = std::fs::read(SECOND.role.folder(guests.state()).join(BOOT_FILES)).doing("read the node's files")?;
    let fingerprint = fingerprint(&guests.paths)? + &digest(keys) + &digest(format!("{:?}", guests.ports));
    // Both programs remember versions of objects from another run of the cluster, which this run may not have reached.
    let script = "node-wake; systemctl restart kubelet kube-proxy";
    if !guests.resume(&[SECOND], SECOND.name, &fingerprint, SECOND.name, script).await? {
        // It is saved before it joins, so that it holds none of this cluster's pods.
        guests.boot(SECOND).await?;
        save(guests, SECOND, &fingerprint).await?;
    }
    guests.progress.awaiting(format!("Waiting for {} to be Ready", SECOND.name));
    join(guests, cluster, SECOND).await
}

pub async fn remove_second_node(guests: &Guests, cluster: &Cluster) -> Result<()> {
    guests.daemons.stop(Some(SECOND.role))?;
    Ok(cluster.delete_if_present(&object::Node::named(SECOND.name)).await?)
}
