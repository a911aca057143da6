//! The answers of `metrics.k8s.io/v1beta1`, made from the kubelets' summaries when they are asked for.

use std::collections::HashMap;

use http::{StatusCode, Uri};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::{Value, json};

use crate::check::is_object_name;
use crate::cluster::{ApiError, ApiPath, ApiResult, Cluster, NodeReadings, Served};
use crate::object::{Fields, KubeObject, Node, Object, Pod};
use crate::pod;

const VERSION: &str = "metrics.k8s.io/v1beta1";
/// The longest that a kubelet averages CPU use over.
const WINDOW: &str = "15s";

pub struct MetricsApi {
    cluster: Cluster,
    readings: NodeReadings,
}

fn refusal(code: u16, message: impl ToString) -> ApiError {
    ApiError::Refused { code, message: message.to_string() }
}

impl MetricsApi {
    pub fn new(cluster: &Cluster) -> Self {
        Self { cluster: cluster.clone(), readings: NodeReadings::default() }
    }

    pub async fn answer(&self, uri: &Uri) -> (StatusCode, Value) {
        match self.route(uri).await {
            Ok(body) => (StatusCode::OK, body),
            Err(error) => {
                let code = if let ApiError::Refused { code, .. } = error { code } else { 503 };
                let status = StatusCode::from_u16(code).unwrap_or(StatusCode::SERVICE_UNAVAILABLE);
                let reason = status.canonical_reason().unwrap_or_default().replace(' ', "");
                let body = json!({
                    "apiVersion": "v1", "kind": "Status", "status": "Failure",
                    "code": code, "reason": reason, "message": error.to_string(),
                });
                (status, body)
            }
        }
    }

    async fn route(&self, uri: &Uri) -> ApiResult<Value> {
        let unknown = || refusal(404, "the server could not find the requested resource");
        let path = uri.path().strip_prefix(&format!("/apis/{VERSION}")).ok_or_else(unknown)?;
        let parts: Vec<&str> = path.split('/').filter(|part| !part.is_empty()).collect();
        let (plural, namespace, name) = match parts[..] {
            _ if !parts.iter().copied().all(is_object_name) => return Err(unknown()),
            [] => return Ok(discovery()),
            [plural @ ("nodes" | "pods")] => (plural, None, None),
            ["nodes", name] => ("nodes", None, Some(name)),
            ["namespaces", namespace, "pods"] => ("pods", Some(namespace), None),
            ["namespaces", namespace, "pods", name] => ("pods", Some(namespace), Some(name)),
            _ => return Err(unknown()),
        };
        let query: Vec<(String, String)> =
            serde_urlencoded::from_str(uri.query().unwrap_or_default()).map_err(|error| refusal(400, error))?;
        if query.iter().any(|(key, value)| key == "watch" && matches!(value.as_str(), "1" | "true")) {
            return Err(refusal(405, "metrics cannot be watched"));
        }
        let summaries = self.readings.summaries(&self.cluster);
        let (kind, mut items) = if plural == "nodes" {
            let path = selected(Node::all(), name, &query);
            let (nodes, summaries) = tokio::try_join!(self.cluster.list(&path), summaries)?;
            ("NodeMetrics", of_nodes(&nodes, &summaries.answered))
        } else {
            let path = selected(namespace.map_or_else(Pod::all, Pod::within), name, &query);
            let (pods, summaries) = tokio::try_join!(self.cluster.list(&path), summaries)?;
            ("PodMetrics", of_pods(&pods, &summaries.answered))
        };
        match name {
            None => Ok(json!({"apiVersion": VERSION, "kind": format!("{kind}List"), "metadata": {}, "items": items})),
            Some(name) => {
                items.pop().ok_or_else(|| refusal(404, format!("{plural}.metrics.k8s.io \"{name}\" not found")))
            }
        }
    }
}

/// The API server applies the selectors to the pods or nodes themselves, so they mean what they do there.
fn selected<K>(all: ApiPath<K>, name: Option<&str>, query: &[(String, String)]) -> ApiPath<K> {
    if let Some(name) = name {
        return all.with_name(name);
    }
    query.iter().fold(all, |path, (key, selector)| match key.as_str() {
        "labelSelector" => path.with_labels(selector),
        "fieldSelector" => path.with_fields(selector),
        _ => path,
    })
}

fn discovery() -> Value {
    let resource = |name, kind, namespaced| json!({"name": name, "singularName": "", "kind": kind, "namespaced": namespaced, "verbs": ["get", "list"]});
    let resources = [resource("nodes", "NodeMetrics", false), resource("pods", "PodMetrics", true)];
    json!({"apiVersion": "v1", "kind": "APIResourceList", "groupVersion": VERSION, "resources": resources})
}

/// `None` until the kubelet has measured both.
fn usage(stats: &Value) -> Option<Value> {
    let cpu = stats["cpu"]["usageNanoCores"].as_u64()?;
    let memory = stats["memory"]["workingSetBytes"].as_u64()?;
    Some(json!({"cpu": format!("{cpu}n"), "memory": format!("{}Ki", memory >> 10)}))
}

fn metrics(kind: &str, of: &ObjectMeta, stats: &Value) -> Value {
    let ObjectMeta { name, namespace, labels, creation_timestamp, .. } = of.clone();
    let metadata = ObjectMeta { name, namespace, labels, creation_timestamp, ..ObjectMeta::default() };
    json!({"apiVersion": VERSION, "kind": kind, "metadata": metadata, "timestamp": stats["cpu"]["time"], "window": WINDOW})
}

fn of_nodes(nodes: &[Node], summaries: &[Object]) -> Vec<Value> {
    let measure = |node: &Node| {
        let stats = &summaries.iter().find(|summary| summary["node"]["nodeName"] == node.name())?["node"];
        let mut item = metrics("NodeMetrics", &node.metadata, stats);
        item["usage"] = usage(stats)?;
        Some(item)
    };
    nodes.iter().filter_map(measure).collect()
}

/// A pod is left out until all of its running containers are measured, or the autoscaler would take a part for the whole.
fn of_pods(pods: &[Pod], summaries: &[Object]) -> Vec<Value> {
    let all = summaries.iter().flat_map(|summary| summary["pods"].items());
    let by_name: HashMap<String, &Value> = all
        .map(|stats| (format!("{}/{}", stats["podRef"]["namespace"].text(), stats["podRef"]["name"].text()), stats))
        .collect();
    let measure = |pod: &Pod| {
        let measured = by_name.get(&pod.key())?["containers"].items();
        let running = pod::containers(pod).into_iter().filter(pod::Container::is_running);
        let stats: Vec<&Value> =
            running.map(|it| measured.iter().find(|stats| stats["name"] == it.name())).collect::<Option<_>>()?;
        let mut item = metrics("PodMetrics", &pod.metadata, stats.first()?);
        let described = stats.iter().map(|stats| Some(json!({"name": stats["name"], "usage": usage(stats)?})));
        item["containers"] = described.collect::<Option<_>>()?;
        Some(item)
    };
    pods.iter().filter_map(measure).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::fake::Fake;
    use crate::object::parsed;

    fn pod_with(running: &[&str]) -> Pod {
        let statuses: Vec<_> = running.iter().map(|name| json!({"name": name, "state": {"running": {}}})).collect();
        parsed(json!({ "kind": "Pod", "metadata": {"namespace": "shop", "name": "till", "uid": "1"},
            "spec": {"containers": [{"name": "app"}, {"name": "log"}]}, "status": {"containerStatuses": statuses},
        }))
    }

    #[test]
    fn a_pod_is_listed_once_every_running_container_is_measured() {
        let app =
            json!({"name": "app", "cpu": {"time": "t", "usageNanoCores": 5}, "memory": {"workingSetBytes": 2048}});
        let log = json!({"name": "log", "cpu": {"time": "t"}, "memory": {"workingSetBytes": 1}});
        let summary =
            [Object(json!({"pods": [{"podRef": {"namespace": "shop", "name": "till"}, "containers": [app, log]}]}))];

        let listed = |running| of_pods(&[pod_with(running)], &summary);

        assert_eq!(
            listed(&["app"])[0]["containers"],
            json!([{"name": "app", "usage": {"cpu": "5n", "memory": "2Ki"}}])
        );
        assert!(listed(&["app", "log"]).is_empty() && listed(&[]).is_empty());
    }

    #[tokio::test]
    async fn only_its_own_paths_are_answered() {
        let api = MetricsApi::new(&Fake::new().cluster());
        for (path, code) in [
            ("", 200),
            ("/pods", 200),
            ("/namespaces/shop/pods/absent", 404),
            ("/namespaces/../pods", 404),
            ("/secrets", 404),
            ("/nodes?watch=true", 405),
        ] {
            assert_eq!(api.answer(&format!("/apis/{VERSION}{path}").parse().unwrap()).await.0, code, "{path}");
        }
    }
}
