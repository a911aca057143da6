//! Brings the light cluster back from its disks, as after a reboot of the host.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::daemons::Role;
use super::guests::Guests;
use super::node::{FIRST, Node};
use super::{boot, control_plane, controllers};
use crate::addon::Addon;
use crate::cluster::{Access, Cluster, Served};
use crate::error::Result;
use crate::object::{self, Endpoints, IntOrString, KubeObject, OrEmpty, Parts, Pod, Service, ServicePort};
use crate::provider::ready;

const REPORT_LIMIT: Duration = Duration::from_mins(3);
/// Ends once it is plain that the kubelet will not run. Its output fails once podlab has gone, which also ends it.
const WHILE_KUBELET_MAY_RUN: &str = r#"
    while sleep 20 && echo && systemctl -q is-enabled kubelet; do
        [ "$(systemctl show -P NRestarts kubelet)" -lt 2 ] || break
    done"#;

/// Points the files on the host at the cluster's ports, and returns its credentials. A node does the same as it boots.
pub fn follow_ports(guests: &Guests) -> Result<Access> {
    control_plane::follow_port(guests.state(), guests.ports.api)?;
    controllers::write_ports(guests.state(), guests.ports)?;
    Access::from_file(&guests.state().join(control_plane::ADMIN_KUBECONFIG))
}

/// Starts the control plane and the first node. None of the cluster's processes may be running.
pub async fn cluster(guests: &Guests, cluster: &Cluster) -> Result<()> {
    let began = Timestamp::now();
    guests.copy_podlab()?;
    guests.boot_again(FIRST)?;
    controllers::start(&guests.daemons, guests.ports)?;
    boot::start_control_plane(guests, cluster, &Role::CONTROL_PLANE).await?;
    point_the_service_at(guests.ports.api, cluster).await?;
    controllers::announce(Addon::Metrics, guests.state(), guests.ports, cluster).await?;
    until_back(guests, cluster, FIRST, began).await
}

/// The API server makes the Service by which pods reach it, and never corrects its port.
async fn point_the_service_at(port: u16, cluster: &Cluster) -> Result<()> {
    let path = Service::within("default").named("kubernetes");
    let is_right = |known: &ServicePort| known.target_port == Some(IntOrString::Int(port.into()));
    if cluster.find(&path).await?.is_none_or(|service| service.spec().ports.or_empty().iter().any(is_right)) {
        return Ok(());
    }
    // It makes these again within seconds, and its EndpointSlice from them.
    cluster.delete_if_present(&Endpoints::within("default").named("kubernetes")).await?;
    cluster.patch(&path, &json!({"spec": {"ports": [{"name": "https", "port": 443, "targetPort": port}]}})).await?;
    Ok(())
}

/// Boots one node of a cluster that runs.
pub async fn node(guests: &Guests, cluster: &Cluster, node: Node) -> Result<()> {
    let began = Timestamp::now();
    guests.boot_again(node)?;
    until_back(guests, cluster, node, began).await
}

/// Waits until the API server tells the truth about the node, which it goes on describing as it was before `began`.
async fn until_back(guests: &Guests, cluster: &Cluster, node: Node, began: Timestamp) -> Result<()> {
    cluster.create_if_absent(&object::Node::all(), &node.object()).await?;
    guests.until_booted(node).await?;
    guests.unpause(&[node]).await?;
    let boot_id = guests.run_on(node, "cat /proc/sys/kernel/random/boot_id", REPORT_LIMIT).await?;
    guests.progress.awaiting(format!("Waiting for {} and its pods", node.name));
    let obstacle = || async {
        let found = obstacle(cluster, node, boot_id.trim(), began).await;
        found.unwrap_or_else(|error| Some(error.cause))
    };
    // A lab or a learner may have broken the node, and it has then come back as it was.
    let wait = async {
        Ok(tokio::select! {
            reported = ready::until_clear(REPORT_LIMIT, &guests.progress, obstacle) => reported.err().map(|it| it.cause),
            Ok(_) = guests.run_on(node, WHILE_KUBELET_MAY_RUN, REPORT_LIMIT) => Some("its kubelet does not run".into()),
        })
    };
    if let Some(trouble) = guests.watched(node, wait).await? {
        guests.progress.note(format!("{} has booted, but {trouble}", node.name));
    }
    Ok(())
}

async fn obstacle(cluster: &Cluster, node: Node, boot_id: &str, began: Timestamp) -> Result<Option<String>> {
    let described = cluster.get(&object::Node::named(node.name)).await?;
    if described.status().node_info.or_empty().boot_id != boot_id || !ready::has_started(&described) {
        return Ok(Some("it is not Ready".to_owned()));
    }
    let pods = cluster.list(&Pod::all()).await?;
    let is_stale = |pod: &&Pod| pod.spec().node_name.or_empty() == node.name && is_said_to_run_since_before(pod, began);
    if let Some(pod) = pods.iter().find(is_stale) {
        return Ok(Some(format!("its kubelet has not reported on {}", pod.name())));
    }
    Ok(if node.role == FIRST.role { ready::dns_obstacle(cluster).await } else { None })
}

fn is_said_to_run_since_before(pod: &Pod, time: Timestamp) -> bool {
    let states = pod.status().container_statuses.or_empty().iter().filter_map(|status| status.state.as_ref());
    let mut starts = states.filter_map(|state| state.running.as_ref()?.started_at.as_ref());
    pod.status().phase.or_empty() == "Running" && starts.any(|start| start.0 < time)
}
