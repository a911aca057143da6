//! Starts a new cluster in an empty state folder, and adds or removes its second node.

use std::path::Path;
use std::time::Duration;

use serde_json::{Map, Value};

use super::daemons::{Daemons, Role};
use super::network::free_ports;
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
    let (authority, keys, [api, kubelet, shell]) = (Authority::new()?, shell::make_keys(state).await?, free_ports()?);
    control_plane::write_credentials(state, &authority, api)?;
    [FIRST, SECOND].iter().try_for_each(|node| node.write_boot_files(state, &authority, &keys, api))?;
    let access = Access::from_file(&state.join(control_plane::ADMIN_KUBECONFIG))?;
    let cluster = Cluster::connect(&access).await?;

    // The guest is the slowest, so it goes first.
    daemons.start(FIRST.role, &FIRST.qemu(api, kubelet, shell))?;
    daemons.start(Role::Etcd, &control_plane::etcd())?;
    daemons.start(Role::ApiServer, &control_plane::api_server(api))?;
    let api_obstacle =
        || async { cluster.get_text("/readyz").await.err().map(|_| "the API server is not ready".into()) };
    tokio::select! {
        death = first_death(daemons, &[FIRST.role, Role::Etcd, Role::ApiServer]) => Err(death),
        result = ready::until_clear(API_LIMIT, progress, api_obstacle) => result.map_err(with_log(daemons, Role::ApiServer)),
    }?;

    daemons.start(Role::ControllerManager, &control_plane::controller_manager())?;
    daemons.start(Role::Scheduler, &control_plane::scheduler())?;
    join(daemons, &cluster, FIRST, progress).await?;
    let dns: Map<String, Value> = serde_yaml::from_str(include_str!("dns.yaml")).doing("read the DNS manifests")?;
    for (collection, object) in &dns {
        cluster.post(collection, object).await?;
    }
    // A survey of the cluster looks for its pod, and need not wait for it to run.
    let no_pod = || async {
        let pods = cluster.list("/api/v1/namespaces/kube-system/pods").await.unwrap_or_default();
        pods.is_empty().then(|| "cluster DNS has no pod".to_owned())
    };
    ready::until_clear(API_LIMIT, progress, no_pod).await?;
    Ok((access, Ports { api, shells: vec![shell] }))
}

/// Returns the port of its shell.
pub async fn add_second_node(daemons: &Daemons, cluster: &Cluster, api: u16, progress: &Progress) -> Result<u16> {
    let [kubelet, shell] = free_ports()?;
    daemons.start(SECOND.role, &SECOND.qemu(api, kubelet, shell))?;
    join(daemons, cluster, SECOND, progress).await?;
    // Whoever asks for two nodes is about to use the network. A learner may have broken DNS, which is no reason to fail.
    if let Err(error) = ready::until_clear(Duration::from_mins(1), progress, || ready::dns_obstacle(cluster)).await {
        progress.note(error);
    }
    Ok(shell)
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
