//! Reads the evidence for `why`. What these credentials may not read becomes a gap, so rights in one namespace are enough.

use futures::future::join_all;
use serde_json::json;

use crate::check::is_object_name;
use crate::cluster::{ApiPath, Cluster, Served};
use crate::diagnose::{Evidence, FollowUp, LIST_SOCKETS, LOG_LINES, Socket};
use crate::error::Result;
use crate::object::kinds::{built_in, plural};
use crate::object::{Event, FromJson, Object, Observed, Pod, Secret};

/// The kinds that are read from the namespace, besides pods.
const IN_NAMESPACE: &str = "Event LimitRange ResourceQuota Service PersistentVolumeClaim Deployment ReplicaSet \
    StatefulSet DaemonSet Job CronJob HorizontalPodAutoscaler EndpointSlice Ingress NetworkPolicy HTTPRoute Gateway";

/// The second kind is read from the whole cluster, if the namespace has one of the first.
const CLUSTER_WIDE: [(&[&str], &str); 6] = [
    (&["PersistentVolumeClaim"], "PersistentVolume"),
    (&["PersistentVolumeClaim"], "StorageClass"),
    (&["NetworkPolicy"], "Namespace"),
    (&["Ingress"], "IngressClass"),
    (&["HTTPRoute"], "Gateway"),
    (&["HTTPRoute", "Gateway"], "GatewayClass"),
];

struct List {
    kind: &'static str,
    /// What a gap calls it.
    what: String,
    path: ApiPath<Observed>,
}

impl List {
    fn of(kind: &'static str, namespace: Option<&str>) -> Self {
        let what = plural(&kind.to_lowercase());
        let path =
            built_in(kind).map_or_else(|| ApiPath::of_gateway_api(&what, namespace), |it| ApiPath::of(it, namespace));
        Self { kind, what, path: path.read_as() }
    }
}

async fn read(cluster: &Cluster, wanted: Vec<List>, evidence: &mut Evidence) -> Result<()> {
    let mut forbidden = Vec::new();
    let answers = join_all(wanted.iter().map(|list| cluster.list(&list.path))).await;
    for (List { kind, what, .. }, listed) in wanted.into_iter().zip(answers) {
        match listed {
            Err(error) if error.is(403) => {
                evidence.unread.push(kind);
                forbidden.push(what);
            }
            // The Gateway API is an add-on.
            Err(error) if error.is(404) => {}
            objects => evidence.objects.extend(objects?),
        }
    }
    evidence.gaps.extend((!forbidden.is_empty()).then(|| format!("{}: forbidden", forbidden.join(", "))));
    Ok(())
}

/// Evidence of the pods alone: those of the whole cluster, or else those of `namespace`.
pub async fn gather_pods(cluster: &Cluster, namespace: Option<&str>) -> Result<Evidence> {
    match (cluster.list(&Pod::all().read_as()).await, namespace) {
        (Err(error), Some(namespace)) if error.is(403) => {
            let objects = cluster.list(&Pod::within(namespace).read_as()).await?;
            let gaps = vec!["the pods of other namespaces: forbidden".to_owned()];
            Ok(Evidence { objects, gaps, ..Evidence::default() })
        }
        (pods, _) => Ok(Evidence { objects: pods?, has_all_pods: true, ..Evidence::default() }),
    }
}

pub async fn gather(cluster: &Cluster, namespace: &str) -> Result<Evidence> {
    let taken_at = jiff::Timestamp::now();
    let mut evidence =
        Evidence { namespace: namespace.to_owned(), taken_at, ..gather_pods(cluster, Some(namespace)).await? };
    // After the pods, so that the events behind any state that they show are in.
    let here = IN_NAMESPACE.split_whitespace().map(|kind| List::of(kind, Some(namespace)));
    let path = Event::within("default").with_fields("involvedObject.kind=Node").read_as();
    let nodes = [List::of("Node", None), List { kind: "Event", what: "the nodes' events".to_owned(), path }];
    read(cluster, here.chain(nodes).collect(), &mut evidence).await?;
    let needed =
        CLUSTER_WIDE.iter().filter(|(users, _)| users.iter().any(|kind| !evidence.of_kind(kind, namespace).is_empty()));
    let needed = needed.map(|(_, kind)| List::of(kind, None)).collect();
    read(cluster, needed, &mut evidence).await?;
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
            cluster.find(&Secret::within(namespace).named(name).read_as::<Object>()).await
        })),
    );
    evidence.logs.extend(logs.into_iter().zip(texts).filter_map(|((instance, _), text)| Some((instance, text.ok()?))));
    let listed = sockets.into_iter().zip(tables);
    evidence.listening.extend(listed.filter_map(|((pod, _), table)| Some((pod, Socket::all_in(&table.ok()?.1)?))));
    for ((namespace, name), secret) in secrets.iter().zip(found) {
        match secret {
            Ok(None) => {}
            Ok(Some(_)) => evidence.objects.extend(Observed::from_json(Object(
                json!({"kind": "Secret", "metadata": {"namespace": namespace, "name": name}}),
            ))),
            Err(error) => {
                evidence.unread.push("Secret");
                evidence.gaps.push(format!("whether secret/{name} exists: {error}"));
            }
        }
    }
}
