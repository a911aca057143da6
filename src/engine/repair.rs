//! Nodes that a lab lets its setup or its learner break, and their repair.

use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::json;

use super::journal::{Change, Journal, NodeBackup, Undoing};
use crate::cluster::Served;
use crate::error::Result;
use crate::object::{KubeObject, Node, NodeSpec, NodeStatus, Observed, OrEmpty, Parts};
use crate::progress::Progress;
use crate::{process, provider};

const SCRIPT_LIMIT: Duration = Duration::from_mins(1);
const KEEP_FILES: &str = include_str!("node/keep.sh");
const RESTORE_FILES: &str = include_str!("node/restore.sh");

impl Journal<'_> {
    /// Notes how a node stands. With `with_shell`, that includes the files of its kubelet.
    pub async fn lend_node(&self, node: &Node, with_shell: bool) -> Result<()> {
        let metadata = &node.metadata;
        let kept = Node {
            metadata: ObjectMeta {
                name: metadata.name.clone(),
                labels: metadata.labels.clone(),
                annotations: metadata.annotations.clone(),
                ..ObjectMeta::default()
            },
            spec: Some(NodeSpec { unschedulable: node.spec().unschedulable, ..NodeSpec::default() }),
            status: Some(NodeStatus { addresses: node.status().addresses.clone(), ..NodeStatus::default() }),
        };
        self.expect(&Change::NodeLent(NodeBackup { node: kept.into(), has_copies: with_shell, is_returned: false }))?;
        if with_shell { self.run_on(node.name(), KEEP_FILES).await } else { Ok(()) }
    }

    pub(super) async fn return_node(&self, entry: i64, backup: &NodeBackup) -> Result<Undoing> {
        let name = backup.node.name();
        let path = Node::named(name);
        if !backup.is_returned {
            if self.cluster.find(&path).await?.is_none() {
                self.cluster.post(&Node::all(), &json!(backup.node)).await?;
            }
            self.cluster.patch(&path, &json!({"spec": {"unschedulable": backup.node.spec().unschedulable}})).await?;
            if backup.has_copies {
                self.run_on(name, RESTORE_FILES).await?;
            }
            self.store.journal_amend(entry, &Change::NodeLent(NodeBackup { is_returned: true, ..backup.clone() }))?;
        }
        // The cordon's taint follows the cordon by a moment.
        let is_back = |node: &Node| {
            let is_tainted =
                node.spec().taints.or_empty().iter().any(|it| it.key == "node.kubernetes.io/unschedulable");
            provider::has_started(node) && is_tainted == (node.spec().unschedulable == Some(true))
        };
        let node: Option<Observed> = self.cluster.find(&path.read_as()).await?;
        let away = node.filter(|node| !node.as_kind::<Node>().is_some_and(is_back));
        Ok(away.map_or(Undoing::Done, |node| Undoing::Going(Some(node))))
    }

    async fn run_on(&self, node: &str, script: &str) -> Result<()> {
        let script = format!("copies=/var/lib/podlab/{}\n{script}", self.site);
        let command = self.provider.node_shell(node, &script, false, &Progress::silent()).await?;
        process::output(&mut command.into(), SCRIPT_LIMIT).await.map(drop).map_err(|error| error.within(node))
    }
}
