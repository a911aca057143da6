//! Gathers the evidence for `why` and `top`. It changes nothing on the cluster.

use futures::future::join_all;

use super::Link;
use super::meter::Meter;
use crate::check::is_object_name;
use crate::cluster::Cluster;
use crate::diagnose::{Diagnosis, Evidence, Scope, Usage, diagnose};
use crate::error::{Error, Result};
use crate::object::Object;
use crate::remedy::Remedy;
use crate::text::shorten;

/// What `why` reads in a namespace, besides pods.
const COLLECTIONS: [(&str, &str); 8] = [
    ("api/v1", "events"),
    ("api/v1", "limitranges"),
    ("api/v1", "resourcequotas"),
    ("apis/apps/v1", "deployments"),
    ("apis/apps/v1", "replicasets"),
    ("apis/apps/v1", "statefulsets"),
    ("apis/apps/v1", "daemonsets"),
    ("apis/batch/v1", "jobs"),
];
const NODES: &str = "/api/v1/nodes";
const ALL_PODS: &str = "/api/v1/pods";
const NODE_EVENTS: &str = "/api/v1/namespaces/default/events?fieldSelector=involvedObject.kind%3DNode";

impl Link {
    /// A list in a namespace that does not exist is empty, which would pass for good health.
    pub async fn require_namespace(&self, name: &str) -> Result<()> {
        let is_absent =
            !is_object_name(name) || matches!(self.cluster.find(&format!("/api/v1/namespaces/{name}")).await, Ok(None));
        if !is_absent {
            return Ok(());
        }
        let known = self.cluster.list("/api/v1/namespaces").await.unwrap_or_default();
        Err(Error::input(format!("there is no namespace `{}`", shorten(name, 70)))
            .suggest(name, known.iter().map(Object::name))
            .hint(Remedy::ListNamespaces))
    }

    /// Explains the pod or workload `name`, or everything in the namespace.
    pub async fn diagnose(&self, namespace: &str, name: Option<&str>) -> Result<Diagnosis> {
        let mut evidence = gather(&self.cluster, namespace).await?;
        evidence.only_images = self.provider.only_images();
        let pods = Scope::of(&evidence, name)?.pods;
        let (throttling, gaps) = Meter::default().read(&self.cluster, &evidence, &pods).await;
        evidence.throttling = throttling;
        evidence.gaps.extend(gaps);
        Ok(diagnose(&evidence, &Scope::of(&evidence, name)?))
    }

    /// Every node, and the pods of `namespace` or of all. Give the same `meter` to each call of a series.
    /// `given` stands in for the kubelets' summaries, where these credentials may not ask for them.
    pub async fn usage(&self, namespace: Option<&str>, meter: &mut Meter, given: Option<Vec<Object>>) -> Result<Usage> {
        let (nodes, pods) = tokio::join!(self.cluster.list(NODES), self.cluster.list(ALL_PODS));
        let (mut gaps, has_all_pods) = (Vec::new(), pods.is_ok());
        let (nodes, pods) = match (pods, namespace) {
            (Err(error), Some(namespace)) if error.is(403) => {
                gaps.push("the pods of other namespaces: forbidden".to_owned());
                (nodes?, self.cluster.list(&format!("/api/v1/namespaces/{namespace}/pods")).await?)
            }
            (pods, _) => (nodes?, pods?),
        };
        // Before the throttling is measured, which costs CPU itself.
        let answers =
            join_all(nodes.iter().filter(|_| given.is_none()).map(|node| self.cluster.node_summary(node))).await;
        let mut summaries = given.unwrap_or_default();
        for (node, answer) in nodes.iter().zip(answers) {
            match answer {
                Ok(summary) => summaries.push(summary),
                Err(error) => gaps.push(format!("what is used on {}: {error}", node.name())),
            }
        }
        let mut evidence = Evidence { objects: [nodes, pods].concat(), has_all_pods, gaps, ..Evidence::default() };
        let listed: Vec<&Object> = Usage::listed(&evidence, namespace).collect();
        let (throttling, gaps) = meter.read(&self.cluster, &evidence, &listed).await;
        evidence.throttling = throttling;
        evidence.gaps.extend(gaps);
        Ok(Usage::of(&evidence, &summaries, namespace))
    }
}

/// What these credentials may not read becomes a gap, so that rights in one namespace are enough.
async fn gather(cluster: &Cluster, namespace: &str) -> Result<Evidence> {
    let mut evidence =
        Evidence { namespace: namespace.to_owned(), taken_at: jiff::Timestamp::now(), ..Evidence::default() };
    match cluster.list(ALL_PODS).await {
        Err(error) if error.is(403) => {
            evidence.gaps.push("the pods of other namespaces: forbidden".to_owned());
            evidence.objects = cluster.list(&format!("/api/v1/namespaces/{namespace}/pods")).await?;
        }
        pods => (evidence.objects, evidence.has_all_pods) = (pods?, true),
    }
    // After the pods, so that the events behind any state that they show are in.
    let here = COLLECTIONS.map(|(api, plural)| (plural, format!("/{api}/namespaces/{namespace}/{plural}")));
    let wanted = [&here[..], &[("nodes", NODES.to_owned()), ("the nodes' events", NODE_EVENTS.to_owned())]].concat();
    for ((what, _), listed) in wanted.iter().zip(join_all(wanted.iter().map(|(_, path)| cluster.list(path))).await) {
        match listed {
            Err(error) if error.is(403) => evidence.gaps.push(format!("{what}: forbidden")),
            objects => evidence.objects.extend(objects?),
        }
    }
    Ok(evidence)
}
