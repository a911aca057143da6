//! Whether a cluster can run pods. The tools that make clusters do not reliably say.

use std::path::Path;
use std::time::Duration;

use super::interface::Status;
use crate::cluster::{Access, Cluster, Served};
use crate::error::{Error, Result};
use crate::object::{KubeObject, Node, OrEmpty, Parts, Pod, ServiceAccount};
use crate::progress::Progress;
use crate::wait::{self, Look};

pub const START_AFRESH: &str =
    "`podlab cluster down` removes it with every lab on it, and the next command makes a new one";

/// The error for a cluster whose processes live, and which did not recover. It may hold work, so it is never replaced.
pub fn left_as_it_is(error: Error) -> Error {
    error
        .within("the cluster runs, but does not work")
        .hint("it is kept as it is, so try again when this computer is less busy")
        .hint(format!("if it never recovers, {START_AFRESH}"))
}

/// The credentials in a kubeconfig that podlab keeps, if the file is there.
pub fn stored_access(kubeconfig: &Path) -> Result<Option<Access>> {
    kubeconfig.exists().then(|| Access::from_file(kubeconfig)).transpose()
}

/// What keeps pods from running on `count` nodes, if anything does.
pub async fn obstacle(cluster: &Cluster, count: usize) -> Option<String> {
    // A namespace takes no pods until the controller manager has given it this account.
    let account = ServiceAccount::within("default").named("default");
    let nodes = Node::all();
    match tokio::try_join!(cluster.list(&nodes), cluster.find(&account)) {
        Err(error) => Some(error.to_string()),
        Ok((nodes, _)) if !nodes.iter().any(has_started) => Some("no node is Ready".to_owned()),
        Ok((nodes, _)) if nodes.iter().filter(|node| has_started(node)).count() < count => {
            Some("a node is not Ready".to_owned())
        }
        Ok((_, None)) => Some("the default ServiceAccount does not exist".to_owned()),
        Ok(_) => None,
    }
}

/// What keeps cluster DNS from answering, if anything does.
pub async fn dns_obstacle(cluster: &Cluster) -> Option<String> {
    match cluster.list(&Pod::within("kube-system").with_labels("k8s-app=kube-dns")).await {
        Err(error) => Some(error.to_string()),
        Ok(pods) => (!pods.iter().any(|pod| pod.is("Ready"))).then(|| "cluster DNS is not ready".to_owned()),
    }
}

/// The start-up taints outlast the Ready condition by a moment. Other taints may be a lab's doing.
pub fn has_started(node: &Node) -> bool {
    let is_start_up = |key: &str| matches!(key, "node.kubernetes.io/not-ready" | "node.kubernetes.io/unreachable");
    node.is("Ready") && !node.spec().taints.or_empty().iter().any(|taint| is_start_up(&taint.key))
}

pub async fn status(access: &Access) -> Result<Status> {
    Ok(obstacle(&Cluster::connect(access).await?, 1).await.map_or(Status::Running, Status::Down))
}

/// Polls until `obstacle` finds none. Running out of time reports the last one.
pub async fn until_clear<F>(limit: Duration, progress: &Progress, obstacle: impl Fn() -> F) -> Result<()>
where
    F: Future<Output = Option<String>>,
{
    let last = wait::until(limit, |_| {
        let found = obstacle();
        async move { Ok(found.await.inspect(|reason| progress.detail(reason)).map_or(Look::Done(()), Look::NotYet)) }
    });
    last.await?.done_or(|reason| Error::environment(format!("after {} s, {reason}", limit.as_secs())))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn node(ready: &str, taint: &str) -> Node {
        crate::object::parsed(json!({
            "spec": {"taints": [{"key": taint}]},
            "status": {"conditions": [{"type": "Ready", "status": ready}]},
        }))
    }

    #[test]
    fn only_start_up_taints_hold_back_a_ready_node() {
        assert!(has_started(&node("True", "node.kubernetes.io/memory-pressure")));
        assert!(!has_started(&node("True", "node.kubernetes.io/not-ready")));
        assert!(!has_started(&node("Unknown", "team")));
    }
}
