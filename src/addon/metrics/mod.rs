//! `metrics`: the API `metrics.k8s.io`, which `kubectl top` and the autoscaler read.

mod api;
mod server;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

pub use self::server::{serve, tls};
use super::objects::{create, until_running};
use crate::cluster::{ApiResult, Cluster, Served};
use crate::error::Result;
use crate::lab::Addon;
use crate::object::{APIService, OrEmpty};
use crate::progress::Progress;

/// The name that the API server looks for in the certificate of podlab's own server.
pub const SERVER_NAME: &str = "podlab-metrics.kube-system.svc";

const API_SERVICE: &str = "v1beta1.metrics.k8s.io";

pub(super) async fn is_present(cluster: &Cluster) -> ApiResult<bool> {
    let conditions = cluster.get(&APIService::named(API_SERVICE)).await?.status.and_then(|status| status.conditions);
    Ok(conditions.or_empty().iter().any(|it| it.type_ == "Available" && it.status == "True"))
}

/// Registers podlab's own server, which listens on the API server's loopback. `authority` is PEM.
pub async fn announce(cluster: &Cluster, port: u16, authority: &[u8]) -> Result<()> {
    let manifests = include_str!("own.yaml").replace("$PORT", &port.to_string());
    create(cluster, &manifests.replace("$AUTHORITY", &BASE64_STANDARD.encode(authority))).await?;
    // A cluster that starts again has these objects already, and may have had to take another port.
    cluster.patch(&APIService::named(API_SERVICE), &json!({"spec": {"service": {"port": port}}})).await?;
    Ok(())
}

/// Installs upstream's metrics-server.
pub async fn install(cluster: &Cluster, progress: &Progress) -> Result<()> {
    create(cluster, include_str!("metrics-server.yaml")).await?;
    // The APIService comes last, since one that does not answer keeps every namespace from being deleted.
    until_running(Addon::Metrics, "metrics-server", cluster, progress).await?;
    create(cluster, include_str!("metrics-server-api.yaml")).await
}
