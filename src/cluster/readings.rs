//! The kubelets' figures, read once for everyone who asks at about the same time.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::join_all;
use tokio::sync::Mutex;

use super::{ApiError, ApiResult, Cluster, Served};
use crate::object::{KubeObject, Node, Object};

/// A kubelet measures no more often.
const FRESH: Duration = Duration::from_secs(5);
/// A kubelet that is busy starting pods may miss one request. No try begins after `TRYING_LIMIT`.
const TRIES: u32 = 3;
const TRYING_LIMIT: Duration = Duration::from_secs(12);
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Debug)]
struct Reading {
    node: String,
    at: Instant,
    summary: ApiResult<Object>,
}

/// Its clones share their readings. A kubelet that a whole class asks at once answers nobody in time.
#[derive(Debug, Clone, Default)]
pub struct NodeReadings(Arc<Mutex<Vec<Reading>>>);

async fn ask(cluster: &Cluster, node: &Node) -> ApiResult<Object> {
    let began = Instant::now();
    let mut summary = cluster.node_summary(node).await;
    for _ in 1..TRIES {
        let is_final = matches!(summary, Ok(_) | Err(ApiError::Refused { code: ..429, .. }));
        if is_final || began.elapsed() > TRYING_LIMIT {
            break;
        }
        tokio::time::sleep(PAUSE).await;
        summary = cluster.node_summary(node).await;
    }
    summary
}

impl NodeReadings {
    /// The summaries come in the order of `nodes`.
    pub async fn read(&self, cluster: &Cluster, nodes: &[Node]) -> Vec<ApiResult<Object>> {
        let mut readings = self.0.lock().await;
        readings.retain(|reading| reading.at.elapsed() <= FRESH);
        let unread: Vec<_> = nodes.iter().filter(|node| readings.iter().all(|it| it.node != node.name())).collect();
        let summaries = join_all(unread.iter().map(|node| ask(cluster, node))).await;
        let reading = |(node, summary): (&&Node, _)| Reading { node: node.name().into(), at: Instant::now(), summary };
        readings.extend(unread.iter().zip(summaries).map(reading));
        let of = |node: &Node| Some(readings.iter().find(|it| it.node == node.name())?.summary.clone());
        nodes.iter().filter_map(of).collect()
    }

    /// The summaries of the nodes that answer.
    pub async fn summaries(&self, cluster: &Cluster) -> ApiResult<Vec<Object>> {
        Ok(self.read(cluster, &cluster.list(&Node::all()).await?).await.into_iter().flatten().collect())
    }
}
