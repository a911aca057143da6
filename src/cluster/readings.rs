//! The kubelets' figures, read once for everyone who asks at about the same time.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;
use tokio::time::Instant;

use super::{ApiError, ApiResult, Cluster, REQUEST_LIMIT, Served};
use crate::object::{KubeObject, Node, Object};

/// A kubelet measures no more often.
const FRESH: Duration = Duration::from_secs(5);
/// A kubelet that is busy starting pods answers slowly, and a request that is given up only adds to its work.
pub const READING_LIMIT: Duration = Duration::from_secs(40);
/// A kubelet may refuse one request while a container comes or goes.
const TRIES: u32 = 3;
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Debug)]
struct Reading {
    node: String,
    at: Instant,
    summary: ApiResult<Object>,
}

/// What every node's kubelet had to say.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Summaries {
    pub answered: Vec<Object>,
    /// For each kubelet that did not answer: what is missing, and why.
    pub gaps: Vec<String>,
}

/// Its clones share their readings. A kubelet that a whole class asks at once answers nobody in time.
#[derive(Debug, Clone, Default)]
pub struct NodeReadings(Arc<Mutex<Vec<Reading>>>);

async fn ask(cluster: &Cluster, node: &Node) -> ApiResult<Object> {
    let deadline = Instant::now() + if node.is("Ready") { READING_LIMIT } else { REQUEST_LIMIT };
    let time_left = || deadline.saturating_duration_since(Instant::now());
    let mut summary = cluster.node_summary(time_left(), node).await;
    for _ in 1..TRIES {
        if matches!(summary, Ok(_) | Err(ApiError::Refused { code: ..429, .. })) || time_left() <= PAUSE {
            break;
        }
        tokio::time::sleep(PAUSE).await;
        summary = cluster.node_summary(time_left(), node).await;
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

    pub async fn summaries(&self, cluster: &Cluster) -> ApiResult<Summaries> {
        Ok(self.summaries_of(cluster, &cluster.list(&Node::all()).await?).await)
    }

    pub async fn summaries_of(&self, cluster: &Cluster, nodes: &[Node]) -> Summaries {
        let mut summaries = Summaries::default();
        for (node, answer) in nodes.iter().zip(self.read(cluster, nodes).await) {
            match answer {
                Ok(summary) => summaries.answered.push(summary),
                Err(error) => summaries.gaps.push(format!("what is used on {}: {error}", node.name())),
            }
        }
        summaries
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::cluster::fake::{Fake, Fault};

    async fn summaries(fault: Fault, ready: &str) -> (Summaries, u64) {
        let (fake, began) = (Fake::new(), Instant::now());
        fake.put("/api/v1/nodes/busy", json!({"status": {"conditions": [{"type": "Ready", "status": ready}]}}));
        for node in fake.paths().iter().filter(|path| path.starts_with("/api/v1/nodes/")) {
            fake.put(&format!("{node}/proxy/stats/summary"), json!({}));
        }
        fake.set_faults(move |request| request.path.starts_with("/api/v1/nodes/busy/proxy").then_some(fault));
        (NodeReadings::default().summaries(&fake.cluster()).await.unwrap(), began.elapsed().as_secs())
    }

    #[tokio::test(start_paused = true)]
    async fn a_slow_kubelet_is_waited_for_and_a_silent_one_is_named() {
        let (slow, _) = summaries(Fault::Delay(3 * REQUEST_LIMIT), "True").await;
        assert_eq!((slow.answered.len(), slow.gaps.len()), (2, 0));
        for (ready, limit) in [("True", READING_LIMIT), ("Unknown", REQUEST_LIMIT)] {
            let (silent, seconds) = summaries(Fault::NeverAnswer, ready).await;
            assert_eq!((silent.answered.len(), seconds), (1, limit.as_secs()));
            assert!(silent.gaps[0].starts_with("what is used on busy: "), "{silent:?}");
        }
    }
}
