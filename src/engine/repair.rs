//! Nodes that a lab lets its setup or its learner break, and their repair.

use std::time::Duration;

use serde_json::json;

use super::journal::{Change, Journal, NodeBackup, Undoing, node_path};
use crate::cluster::Served;
use crate::error::Result;
use crate::object::{Node, Object};
use crate::progress::Progress;
use crate::{process, provider};

const SCRIPT_LIMIT: Duration = Duration::from_mins(1);
const KEEP_FILES: &str = include_str!("node/keep.sh");
const RESTORE_FILES: &str = include_str!("node/restore.sh");

impl Journal<'_> {
    /// Notes how a node stands. With `with_shell`, that includes the files of its kubelet.
    pub async fn lend_node(&self, node: &Object, with_shell: bool) -> Result<()> {
        let metadata = &node["metadata"];
        let kept = json!({
            "kind": "Node",
            "apiVersion": "v1",
            "metadata": {"name": node.name(), "labels": metadata["labels"], "annotations": metadata["annotations"]},
            "spec": {"unschedulable": node["spec"]["unschedulable"]},
            "status": {"addresses": node["status"]["addresses"]},
        });
        self.expect(&Change::NodeLent(NodeBackup { node: Object(kept), has_copies: with_shell, is_returned: false }))?;
        if with_shell { self.run_on(node.name(), KEEP_FILES).await } else { Ok(()) }
    }

    pub(super) async fn return_node(&self, entry: i64, backup: &NodeBackup) -> Result<Undoing> {
        let (name, path) = (backup.node.name(), node_path(backup.node.name()));
        if !backup.is_returned {
            if self.cluster.find(&path).await?.is_none() {
                self.cluster.post(&Node::all(), &backup.node).await?;
            }
            self.cluster.patch(&path, &json!({"spec": backup.node["spec"]})).await?;
            if backup.has_copies {
                self.run_on(name, RESTORE_FILES).await?;
            }
            self.store.journal_amend(entry, &Change::NodeLent(NodeBackup { is_returned: true, ..backup.clone() }))?;
        }
        // The cordon's taint follows the cordon by a moment.
        let is_back = |node: &Object| {
            let is_tainted = node["spec"]["taints"].to_string().contains("node.kubernetes.io/unschedulable");
            provider::has_started(node) && is_tainted == (node["spec"]["unschedulable"] == true)
        };
        Ok(self
            .cluster
            .find(&path)
            .await?
            .filter(|node| !is_back(node))
            .map_or(Undoing::Done, |node| Undoing::Going(Some(node))))
    }

    async fn run_on(&self, node: &str, script: &str) -> Result<()> {
        let script = format!("copies=/var/lib/podlab/{}\n{script}", self.site);
        let command = self.provider.node_shell(node, &script, false, &Progress::silent()).await?;
        process::output(&mut command.into(), SCRIPT_LIMIT).await.map(drop).map_err(|error| error.within(node))
    }
}
