//! The kubelets' figures, for a learner's `podlab top`. The right to ask a kubelet would reach every pod on its node.

use std::time::{Duration, Instant};

use futures::future::join_all;
use serde_json::{Value, json};
use tokio::sync::Mutex;

use crate::cluster::{ApiResult, Cluster};
use crate::object::{Fields, Object};

/// A kubelet measures no more often, so one reading serves the whole room for this long.
const FRESH: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct Gauges(Mutex<Option<(Instant, Vec<Object>)>>);

impl Gauges {
    /// Each node's summary, with the pods of `namespace` only.
    pub async fn read(&self, cluster: &Cluster, namespace: Option<&str>) -> ApiResult<Vec<Object>> {
        let mut last = self.0.lock().await;
        if last.as_ref().is_none_or(|(at, _)| at.elapsed() > FRESH) {
            let nodes = cluster.list("/api/v1/nodes").await?;
            let summaries = join_all(nodes.iter().map(|node| cluster.node_summary(node))).await;
            *last = Some((Instant::now(), summaries.into_iter().flatten().collect()));
        }
        let own = |summary: &Object| {
            let is_own = |pod: &&Value| Some(pod["podRef"]["namespace"].text()) == namespace;
            Object(
                json!({"node": summary["node"], "pods": summary["pods"].items().iter().filter(is_own).collect::<Vec<_>>()}),
            )
        };
        Ok(last.iter().flat_map(|(_, summaries)| summaries).map(own).collect())
    }
}
