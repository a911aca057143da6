//! Starts a new cluster in an empty state folder, and adds or removes its second node.

use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value};

use super::daemons::{Daemons, Role};
use super::network::ReservedPort;
use super::node::{FIRST, Node, SECOND};
use super::pki::Authority;
use super::state::Ports;
use super::{control_plane, host, shell};
use crate::cluster::{Access, Cluster};
use crate::error::{Doing, Error, Result};
use crate::progress::Progress;
use crate::provider::ready;

const API_LIMIT: Duration = Duration::from_mins(3);
const NODE_LIMIT: Duration = Duration::from_mins(10);

/// A cluster of one node.
pub async fn boot(daemons: &Daemons, assets: &Path, progress: &Progress) -> Result<(Access, Ports)> {
    progress.awaiting("Starting the control plane");
    let state = &daemons.state;
    // Through this link no command line holds the cache's path, in which QEMU would misread a comma or a space.
    std::os::unix::fs::symlink(assets, state.join("assets")).doing(format!("write in {}", state.display()))?;
    let (authority, keys) = (Authority::new()?, shell::make_keys(state).await?);
    let (reserved, second_kubelet) =
        ([ReservedPort::new()?, ReservedPort::new()?, ReservedPort::new()?], ReservedPort::new()?);
    let [api, kubelet, shell] = reserved.each_ref().map(|port| port.number);
    let ports = Ports { api, shells: vec![shell], second_kubelet: Some(second_kubelet.number) };
    control_plane::write_files(state, &authority, api)?;
    [FIRST, SECOND].iter().try_for_each(|node| node.write_boot_files(state, &authority, &keys, api))?;
    let access = Access::from_file(&state.join(control_plane::ADMIN_KUBECONFIG))?;
    let cluster = Cluster::connect(&access).await?;

    // The guest is the slowest, so it goes first.
    daemons.start(FIRST.qemu(api, kubelet, shell)?)?;
    daemons.start(control_plane::etcd())?;
    daemons.start(control_plane::api_server(api, kubelet, second_kubelet))?;
    let api_obstacle =
        || async { cluster.get_text("/readyz").await.err().map(|_| "the API server is not ready".into()) };
    tokio::select! {
        death = first_death(daemons, &[FIRST.role, Role::Etcd, Role::ApiServer]) => Err(death),
        result = ready::until_clear(API_LIMIT, progress, api_obstacle) => result.map_err(with_log(daemons, Role::ApiServer)),
    }?;

    daemons.start(control_plane::controller_manager(api))?;
    daemons.start(control_plane::scheduler(api))?;
    create_all(&cluster, include_str!("volume-deleter.yaml")).await?;
    join(daemons, &cluster, FIRST, progress).await?;
    create_all(&cluster, include_str!("dns.yaml")).await?;
    // A survey of the cluster looks for its pod, and need not wait for it to run.
    let no_pod = || async {
        let pods = cluster.list("/api/v1/namespaces/kube-system/pods").await.unwrap_or_default();
        pods.is_empty().then(|| "cluster DNS has no pod".to_owned())
    };
    ready::until_clear(API_LIMIT, progress, no_pod).await?;
    Ok((access, ports))
}

/// `manifests` maps each collection's path to the object to post there.
async fn create_all(cluster: &Cluster, manifests: &str) -> Result<()> {
    let objects: Map<String, Value> = serde_saphyr::from_str(manifests).doing("read the cluster's own manifests")?;
    for (collection, object) in &objects {
        cluster.post(collection, object).await?;
    }
    Ok(())
}

/// Returns the port of its shell.
pub async fn add_second_node(
    daemons: &Daemons,
    cluster: &Cluster,
    (api, kubelet): (u16, u16),
    progress: &Progress,
) -> Result<u16> {
    let shell = ReservedPort::new()?;
    daemons.start(SECOND.qemu(api, kubelet, shell.number)?)?;
    join(daemons, cluster, SECOND, progress).await?;
    // Whoever asks for two nodes is about to use the network. A learner may have broken DNS, which is no reason to fail.
    if let Err(error) = ready::until_clear(Duration::from_mins(1), progress, || ready::dns_obstacle(cluster)).await {
        progress.note(error);
    }
    Ok(shell.number)
}

pub async fn remove_second_node(daemons: &Daemons, cluster: &Cluster) -> Result<()> {
    daemons.stop(Some(SECOND.role))?;
    let path = format!("/api/v1/nodes/{}", SECOND.name);
    match cluster.find(&path).await? {
        Some(node) => Ok(cluster.delete(&path, node.uid()).await?),
        None => Ok(()),
    }
}

async fn join(daemons: &Daemons, cluster: &Cluster, node: Node, progress: &Progress) -> Result<()> {
    cluster.post("/api/v1/nodes", &node.object()).await?;
    progress.awaiting(format!("Booting {}{}", node.name, if host::has_kvm() { "" } else { " on an emulated CPU" }));
    let roles = [&Role::ESSENTIAL[..], &[node.role]].concat();
    let count = if node.role == SECOND.role { 2 } else { 1 };
    tokio::select! {
        death = first_death(daemons, &roles) => Err(death),
        result = ready::until_clear(NODE_LIMIT, progress, || ready::obstacle(cluster, count)) => {
            result.map_err(with_log(daemons, node.role))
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

/// The logs go with the failed cluster, so the error carries the one that matters.
fn with_log(daemons: &Daemons, role: Role) -> impl Fn(Error) -> Error {
    move |error| Error::environment(format!("{error}. The log of {} ends:\n{}", role.name(), daemons.log_tail(role)))
}
