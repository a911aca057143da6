//! Saves what an author needs to understand a failure once its namespace is gone.

use std::path::PathBuf;

use crate::check::Instance;
use crate::cluster::{ApiPath, Served};
use crate::engine::{Attempt, Link, Report, run_on_node};
use crate::error::{Doing, Result};
use crate::object::{Event, KubeObject, OrEmpty, Pod};
use crate::paths::write_private;
use crate::pod;
use crate::text::{joined, printable};

const KINDS: [&str; 5] = ["pod", "deployment", "replicaset", "service", "node"];
const NODE_LOGS: &str = "journalctl -n 60 -u kubelet -u containerd; tail -n 15 /var/log/pods/kube-system_*/*/*.log";

pub async fn save(attempt: &Attempt, link: &Link, verdicts: Option<&Report>) -> Result<PathBuf> {
    let cluster = &link.cluster;
    let namespace = attempt.site.namespace.as_str();
    let folder = attempt.home.failures_dir().join(namespace);
    write_private(&folder.join("verdicts.json"), serde_json::to_string_pretty(&verdicts).doing("write the verdicts")?)?;

    if link.abilities.wreckable {
        for node in link.node_names().await? {
            let (_, logs) = run_on_node(link.provider.as_ref(), &node, NODE_LOGS).await?;
            write_private(&folder.join(format!("{node}.txt")), printable(&logs))?;
        }
        if cluster.identity().await.is_err() {
            return Ok(folder);
        }
    }

    let mut events = cluster.list(&Event::within(namespace)).await?;
    events.sort_by_key(|event| event.created());
    let lines = events.iter().map(|event| {
        let at = event.created().unwrap_or_default();
        let about = event.involved_object.name.or_empty();
        format!("{at} {about} {}: {}\n", event.reason.or_empty(), event.message.or_empty())
    });
    write_private(&folder.join("events.txt"), printable(&joined(lines, "")))?;

    let mut objects = Vec::new();
    for kind in KINDS {
        if let Some(kind) = cluster.kind(kind).await? {
            objects.extend(cluster.list(&ApiPath::of(&kind, Some(namespace))).await?);
        }
    }
    write_private(&folder.join("statuses.yaml"), serde_saphyr::to_string(&objects).doing("write the statuses")?)?;

    let mut logs = String::new();
    for pod in &cluster.list(&Pod::within(namespace)).await? {
        for (container, previous) in pod::containers(pod).into_iter().flat_map(|c| [(c, true), (c, false)]) {
            if let Ok(log) = cluster.logs(&Instance::of(pod, &container), previous, 200).await {
                let run = if previous { ", previous run" } else { "" };
                logs += &format!("== {}, {}{run}\n{log}\n", pod.reference(), container.name());
            }
        }
    }
    write_private(&folder.join("logs.txt"), printable(&logs))?;
    Ok(folder)
}
