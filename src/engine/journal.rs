//! Changes outside a lab's namespace. Each is written down before it is made, so that it can be undone after a crash.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Home, Link};
use crate::cluster::{ApiPath, ApiResult, Cluster, REQUEST_LIMIT, Served};
use crate::error::Result;
use crate::object::{KubeObject, Node, Object, Observed, OrEmpty, Parts, Pod, Taint};
use crate::provider::Provider;
use crate::store::{Site, Store, now};

/// Marks what podlab created, for the moment before its UID is known. Its value is the site's id.
pub const SITE_LABEL: &str = "podlab/site";

const MOST_CONFLICTS: usize = 30;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Change {
    Created {
        path: ApiPath,
        uid: Option<String>,
        asked_at: i64,
    },
    /// An object that was absent when the lab began, and that the lab says its learner makes.
    LearnerCreates {
        kind: String,
        namespace: String,
        name: String,
    },
    NodeLabel {
        node: String,
        uid: String,
        key: String,
        before: Option<String>,
    },
    NodeTaint {
        node: String,
        uid: String,
        key: String,
        before: Vec<Taint>,
    },
    NodeLent(NodeBackup),
}

pub enum Undoing {
    Done,
    /// An object is still on its way out. It is `None` while its creation may yet arrive.
    Going(Option<Observed>),
}

pub struct Journal<'a> {
    pub store: &'a Store,
    pub site: &'a str,
    pub cluster: &'a Cluster,
    pub provider: &'a dyn Provider,
}

fn taints_with<'a>(node: &'a Node, key: &'a str, wanted: bool) -> impl Iterator<Item = Taint> {
    node.spec().taints.or_empty().iter().filter(move |taint| (taint.key == key) == wanted).cloned()
}

impl<'a> Journal<'a> {
    pub fn of(home: &'a Home, link: &'a Link, site: &'a Site) -> Self {
        Self { store: &home.store, site: &site.id, cluster: &link.cluster, provider: &*link.provider }
    }

    pub async fn create(&self, collection: &ApiPath, object: Object) -> Result<()> {
        Ok(self.try_to_create(collection, object).await?.map(drop)?)
    }

    /// The inner error is the API server's answer.
    pub async fn try_to_create(&self, collection: &ApiPath, mut object: Object) -> Result<ApiResult<Object>> {
        let path = collection.named(object.name());
        let asked_at = now();
        let entry = self.store.journal_add(self.site, &Change::Created { path: path.clone(), uid: None, asked_at })?;
        if !object["metadata"]["labels"].is_object() {
            object.0["metadata"]["labels"] = json!({});
        }
        object.0["metadata"]["labels"][SITE_LABEL] = self.site.into();
        let answer = self.cluster.post(collection, &object).await;
        match &answer {
            Ok(created) => {
                self.store
                    .journal_amend(entry, &Change::Created { path, uid: Some(created.uid().to_owned()), asked_at })?;
            }
            Err(crate::cluster::ApiError::Refused { code: ..500, .. }) => self.store.journal_remove(entry)?,
            Err(_) => {}
        }
        Ok(answer)
    }

    pub fn expect(&self, change: &Change) -> Result<()> {
        self.store.journal_add(self.site, change).map(drop)
    }

    pub fn remember_label(&self, node: &Node, key: &str) -> Result<()> {
        let before = node.label(key).map(str::to_owned);
        self.expect(&Change::NodeLabel { node: node.name().into(), uid: node.uid().into(), key: key.into(), before })
    }

    pub fn remember_taint(&self, node: &Node, key: &str) -> Result<()> {
        let before = taints_with(node, key, true).collect();
        self.expect(&Change::NodeTaint { node: node.name().into(), uid: node.uid().into(), key: key.into(), before })
    }

    pub async fn set_label(&self, node: &str, uid: &str, key: &str, value: Option<&str>) -> ApiResult<()> {
        self.edit_node(node, uid, |_| json!({"metadata": {"labels": {key: value}}})).await
    }

    /// Replaces the taints that have this key, and leaves the others.
    pub async fn set_taints(&self, node: &str, uid: &str, key: &str, taints: &[Taint]) -> ApiResult<()> {
        let all = |node: &Node| taints_with(node, key, false).chain(taints.iter().cloned()).collect::<Vec<_>>();
        self.edit_node(node, uid, |node| json!({"spec": {"taints": all(node)}})).await
    }

    async fn edit_node(&self, name: &str, uid: &str, edit: impl Fn(&Node) -> Value) -> ApiResult<()> {
        // The kubelet writes to the node too, so the patch names the version that it was worked out from.
        let mut result = Ok(());
        for _ in 0..MOST_CONFLICTS {
            let Some(node) = self.cluster.find(&Node::named(name)).await?.filter(|node| node.uid() == uid) else {
                return Ok(());
            };
            let mut patch = edit(&node);
            patch["metadata"]["resourceVersion"] = node.version().into();
            result = self.cluster.patch(&Node::named(name), &patch).await.map(drop);
            if !result.as_ref().is_err_and(|error| error.is(409)) {
                break;
            }
        }
        result
    }

    /// The object's path, or `None` for a kind that the cluster does not serve.
    async fn path_of(&self, kind: &str, namespace: &str, name: &str) -> Result<Option<ApiPath>> {
        Ok(self.cluster.kind(kind).await?.map(|kind| ApiPath::of(&kind, Some(namespace)).named(name)))
    }

    /// Where the objects are that the site made, or that its lab says the learner makes.
    pub async fn paths(&self) -> Result<Vec<ApiPath>> {
        let mut paths = Vec::new();
        for (_, change) in self.store.journal::<Change>(self.site)? {
            match change {
                Change::Created { path, .. } => paths.push(path),
                Change::LearnerCreates { kind, namespace, name } => {
                    paths.extend(self.path_of(&kind, &namespace, &name).await?);
                }
                _ => {}
            }
        }
        Ok(paths)
    }

    pub async fn undo(&self, entry: i64, change: &Change) -> Result<Undoing> {
        match change {
            Change::NodeLabel { node, uid, key, before } => self.set_label(node, uid, key, before.as_deref()).await?,
            Change::NodeTaint { node, uid, key, before } => self.set_taints(node, uid, key, before).await?,
            Change::NodeLent(backup) => return self.return_node(entry, backup).await,
            Change::LearnerCreates { kind, namespace, name } => {
                if let Some(path) = self.path_of(kind, namespace, name).await?
                    && let Some(object) = self.cluster.find(&path).await?
                {
                    // The entry is bound to the object's UID from here on, so that a later lab's object of this name is safe.
                    let found = Change::Created { path, uid: Some(object.uid().to_owned()), asked_at: 0 };
                    self.store.journal_amend(entry, &found)?;
                    return Box::pin(self.undo(entry, &found)).await;
                }
            }
            Change::Created { path, uid, asked_at } => {
                let is_ours = |object: &Observed| {
                    uid.as_ref().map_or(object.label(SITE_LABEL) == Some(self.site), |uid| uid == object.uid())
                };
                let may_still_arrive = uid.is_none() && now() - asked_at <= REQUEST_LIMIT.as_secs().cast_signed();
                match self.cluster.find(&path.read_as()).await?.filter(is_ours) {
                    Some(object) => return Ok(self.delete(path, object).await?),
                    None if may_still_arrive => return Ok(Undoing::Going(None)),
                    None => {}
                }
            }
        }
        Ok(Undoing::Done)
    }

    async fn delete(&self, path: &ApiPath, object: Observed) -> ApiResult<Undoing> {
        if !object.is_terminating() {
            self.cluster.delete(path, object.uid()).await?;
            if object.kind() == "Namespace" {
                // The namespace controller waits 5 s before it begins, and the next lab may need the room.
                self.cluster.delete_all(&Pod::within(object.name())).await?;
            }
        }
        Ok(Undoing::Going(Some(object)))
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NodeBackup {
    /// Enough of the Node as it was to make it again.
    pub(super) node: Box<Node>,
    /// The kubelet's files are copied aside, on the node itself.
    pub(super) has_copies: bool,
    /// Everything has been put back, and only the node's recovery is awaited.
    pub(super) is_returned: bool,
}
