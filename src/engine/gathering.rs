//! Reads the evidence for `why`. What these credentials may not read becomes a gap, so rights in one namespace are enough.

use futures::future::join_all;
use serde_json::json;

use crate::check::is_object_name;
use crate::cluster::Cluster;
use crate::diagnose::{Evidence, FollowUp, LIST_SOCKETS, LOG_LINES, Socket};
use crate::error::Result;
use crate::object::Object;

pub const NODES: &str = "/api/v1/nodes";
pub const ALL_PODS: &str = "/api/v1/pods";
const NODE_EVENTS: &str = "/api/v1/namespaces/default/events?fieldSelector=involvedObject.kind%3DNode";
const GATEWAY_API: &str = "apis/gateway.networking.k8s.io/v1";

/// A kind, its API and its plural.
type Collection = (&'static str, &'static str, &'static str);

/// Besides pods.
const IN_NAMESPACE: [Collection; 17] = [
    ("Event", "api/v1", "events"),
    ("LimitRange", "api/v1", "limitranges"),
    ("ResourceQuota", "api/v1", "resourcequotas"),
    ("Service", "api/v1", "services"),
    ("PersistentVolumeClaim", "api/v1", "persistentvolumeclaims"),
    ("Deployment", "apis/apps/v1", "deployments"),
    ("ReplicaSet", "apis/apps/v1", "replicasets"),
    ("StatefulSet", "apis/apps/v1", "statefulsets"),
    ("DaemonSet", "apis/apps/v1", "daemonsets"),
    ("Job", "apis/batch/v1", "jobs"),
    ("CronJob", "apis/batch/v1", "cronjobs"),
    ("HorizontalPodAutoscaler", "apis/autoscaling/v2", "horizontalpodautoscalers"),
    ("EndpointSlice", "apis/discovery.k8s.io/v1", "endpointslices"),
    ("Ingress", "apis/networking.k8s.io/v1", "ingresses"),
    ("NetworkPolicy", "apis/networking.k8s.io/v1", "networkpolicies"),
    ("HTTPRoute", GATEWAY_API, "httproutes"),
    ("Gateway", GATEWAY_API, "gateways"),
];

/// Read from the whole cluster, and only if the namespace has one of the kinds before it.
const BEHIND: [(&[&str], Collection); 6] = [
    (&["PersistentVolumeClaim"], ("PersistentVolume", "api/v1", "persistentvolumes")),
    (&["PersistentVolumeClaim"], ("StorageClass", "apis/storage.k8s.io/v1", "storageclasses")),
    (&["NetworkPolicy"], ("Namespace", "api/v1", "namespaces")),
    (&["Ingress"], ("IngressClass", "apis/networking.k8s.io/v1", "ingressclasses")),
    (&["HTTPRoute"], ("Gateway", GATEWAY_API, "gateways")),
    (&["HTTPRoute", "Gateway"], ("GatewayClass", GATEWAY_API, "gatewayclasses")),
];

/// Takes each list's kind, what to call it, and its path.
async fn read(cluster: &Cluster, wanted: Vec<(&'static str, &str, String)>, evidence: &mut Evidence) -> Result<()> {
    let mut forbidden = Vec::new();
    for ((kind, what, _), listed) in
        wanted.iter().zip(join_all(wanted.iter().map(|(.., path)| cluster.list(path))).await)
    {
        match listed {
            Err(error) if error.is(403) => {
                evidence.unread.push(kind);
                forbidden.push(*what);
            }
            // The Gateway API is an add-on.
            Err(error) if error.is(404) => {}
            objects => evidence.objects.extend(objects?),
        }
    }
    evidence.gaps.extend((!forbidden.is_empty()).then(|| format!("{}: forbidden", forbidden.join(", "))));
    Ok(())
}

pub async fn gather(cluster: &Cluster, namespace: &str) -> Result<Evidence> {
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
    let here =
        IN_NAMESPACE.map(|(kind, api, plural)| (kind, plural, format!("/{api}/namespaces/{namespace}/{plural}")));
    let nodes = [("Node", "nodes", NODES.to_owned()), ("Event", "the nodes' events", NODE_EVENTS.to_owned())];
    read(cluster, [&here[..], &nodes].concat(), &mut evidence).await?;
    let behind = BEHIND.iter().filter(|(before, _)| before.iter().any(|kind| evidence.here(kind).next().is_some()));
    let behind = behind.map(|(_, (kind, api, plural))| (*kind, *plural, format!("/{api}/{plural}"))).collect();
    read(cluster, behind, &mut evidence).await?;
    // The namespace's Gateways are read twice, as are the nodes' events if it is `default`.
    let mut seen = std::collections::HashSet::new();
    evidence.objects.retain(|object| seen.insert(object.uid().to_owned()));
    Ok(evidence)
}

/// A log or a list of sockets that cannot be read is left out, since the explanation stands without it.
pub async fn follow_up(cluster: &Cluster, FollowUp { logs, sockets, secrets }: FollowUp, evidence: &mut Evidence) {
    let command = LIST_SOCKETS.map(str::to_owned);
    let secrets: Vec<_> = secrets.into_iter().filter(|(_, name)| is_object_name(name)).collect();
    let (texts, tables, found) = tokio::join!(
        join_all(logs.iter().map(|(instance, is_earlier)| cluster.logs(instance, *is_earlier, LOG_LINES))),
        join_all(sockets.iter().map(|(_, instance)| cluster.exec(instance, &command))),
        join_all(secrets.iter().map(async |(namespace, name)| {
            cluster.find(&format!("/api/v1/namespaces/{namespace}/secrets/{name}")).await
        })),
    );
    evidence.logs.extend(logs.into_iter().zip(texts).filter_map(|((instance, _), text)| Some((instance, text.ok()?))));
    let listed = sockets.into_iter().zip(tables);
    evidence.listening.extend(listed.filter_map(|((pod, _), table)| Some((pod, Socket::all_in(&table.ok()?.1)?))));
    for ((namespace, name), secret) in secrets.iter().zip(found) {
        match secret {
            Ok(None) => {}
            Ok(Some(_)) => evidence
                .objects
                .push(Object(json!({"kind": "Secret", "metadata": {"namespace": namespace, "name": name}}))),
            Err(error) => {
                evidence.unread.push("Secret");
                evidence.gaps.push(format!("whether secret/{name} exists: {error}"));
            }
        }
    }
}
