//! Figures from a node's kubelet, so that no metrics-server is needed.

use std::time::Duration;

use super::{ApiError, ApiResult, Cluster, REQUEST_LIMIT, Served};
use crate::object::{KubeObject, Node, Object, OrEmpty, Parts};

impl Cluster {
    /// The body of one of the kubelet's endpoints, such as `stats/summary`.
    pub async fn ask_kubelet(&self, node: &Node, endpoint: &str) -> ApiResult<String> {
        self.ask_kubelet_within(REQUEST_LIMIT, node, endpoint).await
    }

    async fn ask_kubelet_within(&self, limit: Duration, node: &Node, endpoint: &str) -> ApiResult<String> {
        let on_loopback = node.status().addresses.or_empty().iter().any(|entry| entry.address == "127.0.0.1");
        if !on_loopback || self.config.cluster_url.host() != Some("127.0.0.1") {
            return self.get_text_within(limit, &format!("{}/proxy/{endpoint}", Node::named(node.name()))).await;
        }
        // The API server refuses to proxy to loopback. Such a kubelet is on this machine, and takes the same credentials.
        let unreachable = |cause: &dyn std::fmt::Display| ApiError::Unreachable(cause.to_string());
        let endpoint_of_kubelet = node.status().daemon_endpoints.as_ref().and_then(|all| all.kubelet_endpoint.as_ref());
        let port = endpoint_of_kubelet.map_or(0, |it| it.port);
        let mut config = kube::Config::clone(&self.config);
        config.cluster_url = format!("https://127.0.0.1:{port}").parse().map_err(|error| unreachable(&error))?;
        let kubelet = Self::with_config(config).map_err(|error| unreachable(&error))?;
        kubelet.get_text_within(limit, &format!("/{endpoint}")).await
    }

    pub(super) async fn node_summary(&self, limit: Duration, node: &Node) -> ApiResult<Object> {
        let text = self.ask_kubelet_within(limit, node, "stats/summary?only_cpu_and_memory=true").await?;
        serde_json::from_str(&text).map_err(|error| ApiError::Refused {
            code: 502,
            message: format!("the kubelet's summary is not JSON: {error}"),
        })
    }
}
