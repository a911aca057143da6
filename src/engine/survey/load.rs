//! How much of the nodes' CPU is really in use.

use super::takes_pods;
use crate::cluster::{ApiResult, Cluster, NodeReadings, Served};
use crate::object::{Fields, KubeObject, Node, Object};
use crate::pod;
use crate::quantity::Quantity;

const NODES_SHOWN: usize = 3;

/// A line for each of the first few nodes.
pub async fn node_load(readings: &NodeReadings, cluster: &Cluster) -> ApiResult<Vec<String>> {
    let nodes: Vec<_> = cluster.list(&Node::all()).await?.into_iter().filter(takes_pods).take(NODES_SHOWN).collect();
    Ok(nodes.iter().zip(readings.read(cluster, &nodes).await).map(|(node, summary)| load_line(node, summary)).collect())
}

fn load_line(node: &Node, summary: ApiResult<Object>) -> String {
    let name = node.name();
    let allocatable = pod::allocatable(node, "cpu");
    match summary {
        // The pods' figures are added up, because the node's own figure lags, and would still show the lab that was just removed.
        Ok(summary) => {
            let uses = summary["pods"].items().iter().filter_map(|pod| pod["cpu"]["usageNanoCores"].as_u64());
            let used: Quantity = uses.map(Quantity::from_nanos).sum();
            let share = used.share_of(allocatable).as_percent();
            format!("Real load on {name}: its pods use {} of {} CPU ({share})", used.as_cpu(), allocatable.as_cpu())
        }
        Err(error) => format!("The load on {name} could not be read: {error}"),
    }
}
