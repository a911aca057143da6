//! What was made, changed and deleted between two states.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::addresses::Addresses;
use super::state::{Content, OwnedPod, SeenObject, State};
use crate::object::Object;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    /// In the order in which they were last written, to the second.
    pub objects: Vec<ObjectChange>,
    /// Patches with the labels and annotations that were put on controllers' objects.
    pub marks: Vec<Object>,
    pub restarts: Vec<Restart>,
    /// The ReplicaSets whose pods have all gone, each with its namespace. A rollout does that by itself, unless it is
    /// stuck, and then the learner did.
    #[serde(default)]
    pub emptied: Vec<(String, String)>,
    pub files: Vec<FileChange>,
    pub units: Vec<UnitChange>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ObjectChange {
    Made(Object),
    Changed {
        before: Object,
        after: Object,
    },
    /// It was deleted and made again, which is the only way to change some fields.
    Replaced {
        before: Object,
        after: Object,
    },
    /// While it `is_held`, a finalizer or a pod keeps it from going.
    Deleted {
        before: Object,
        is_held: bool,
    },
}

/// Pods that went, and that their controller made again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restart {
    pub namespace: String,
    pub owner: String,
    /// The node of each pod that went.
    pub nodes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    /// `None` for a file of the lab's folder.
    pub node: Option<String>,
    pub path: String,
    pub before: Option<Content>,
    pub after: Option<Content>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UnitChange {
    pub node: String,
    pub unit: String,
    pub is_started: bool,
}

impl ObjectChange {
    /// The object as it was last seen.
    pub fn object(&self) -> &Object {
        match self {
            Self::Made(after) | Self::Changed { after, .. } | Self::Replaced { after, .. } => after,
            Self::Deleted { before, .. } => before,
        }
    }

    fn between(first: Option<&SeenObject>, now: Option<&SeenObject>) -> Option<Self> {
        let Some(first) = first.filter(|first| !first.is_terminating) else {
            return now.filter(|it| !it.is_the_clusters && !it.is_terminating).map(|it| Self::Made(it.written.clone()));
        };
        let mut before = first.written.clone();
        let Some(now) = now else { return Some(Self::Deleted { before, is_held: false }) };
        let is_the_same_object = first.uid == now.uid;
        if now.is_terminating || now.is_the_clusters && !is_the_same_object {
            return Some(Self::Deleted { before, is_held: is_the_same_object });
        }
        let after = now.written.clone();
        if !is_the_same_object {
            return Some(Self::Replaced { before, after });
        }
        // A workload has no replicas here only when an autoscaler has taken them over.
        if after["spec"]["replicas"].is_null() && after["spec"].get("template").is_some() {
            before.0.get_mut("spec").and_then(|spec| spec.as_object_mut()?.shift_remove("replicas"));
        }
        (before != after).then_some(Self::Changed { before, after })
    }
}

/// The pods of `state` that `other` lacks, by their namespace and their owner.
fn only_in<'a>(state: &'a State, other: &State) -> BTreeMap<(&'a str, &'a str), Vec<&'a OwnedPod>> {
    let known: BTreeSet<&str> = other.pods.iter().map(|pod| pod.uid.as_str()).collect();
    let mut by_owner = BTreeMap::<_, Vec<_>>::new();
    for pod in state.pods.iter().filter(|pod| !known.contains(pod.uid.as_str())) {
        by_owner.entry((pod.namespace.as_str(), pod.owner.as_str())).or_default().push(pod);
    }
    by_owner
}

/// A pod that went with no successor was scaled away or rolled out, and its workload's change says so.
fn restarts(first: &State, now: &State) -> Vec<Restart> {
    let newcomers = only_in(now, first);
    let restart = |(key @ (namespace, owner), gone): ((&str, &str), Vec<&OwnedPod>)| {
        let nodes = gone.iter().take(newcomers.get(&key)?.len()).map(|pod| pod.node.clone()).collect();
        Some(Restart { namespace: namespace.to_owned(), owner: owner.to_owned(), nodes })
    };
    only_in(first, now).into_iter().filter_map(restart).collect()
}

/// Whether another ReplicaSet of the same Deployment, which had no pod at first, has one now.
fn has_successor((namespace, owner): (&str, &str), first: &State, now: &State) -> bool {
    let deployment = |owner: &str| owner.rsplit_once('-').map(|(name, _)| name.to_owned());
    let mut siblings =
        now.pods.iter().filter(|it| it.namespace == namespace && deployment(&it.owner) == deployment(owner));
    siblings.any(|pod| first.pods.iter().all(|it| (&it.namespace, &it.owner) != (&pod.namespace, &pod.owner)))
}

/// Where no object has changed, a ReplicaSet with a successor was emptied by a rollout that was already under way.
fn emptied(first: &State, now: &State, has_changed_objects: bool) -> Vec<(String, String)> {
    let is_unknown = now.is_without_objects || now.unread.contains("Pod");
    let living: BTreeSet<_> = now.pods.iter().map(|pod| (pod.namespace.as_str(), pod.owner.as_str())).collect();
    let gone = only_in(first, now).into_keys().filter(|owner| !is_unknown && !living.contains(owner));
    let gone = gone.filter(|owner| has_changed_objects || !has_successor(*owner, first, now));
    gone.filter_map(|(namespace, owner)| Some((namespace.to_owned(), owner.strip_prefix("replicaset/")?.to_owned())))
        .collect()
}

fn file_changes(
    node: Option<&String>,
    first: &BTreeMap<String, Content>,
    now: &BTreeMap<String, Content>,
) -> Vec<FileChange> {
    let paths: BTreeSet<&String> = first.keys().chain(now.keys()).collect();
    let change = |path: &String| FileChange {
        node: node.cloned(),
        path: path.clone(),
        before: first.get(path).cloned(),
        after: now.get(path).cloned(),
    };
    paths.into_iter().filter(|path| first.get(*path) != now.get(*path)).map(change).collect()
}

impl Changes {
    pub fn between(first: &State, now: &State) -> Self {
        let keys: BTreeSet<&String> = first.objects.keys().chain(now.objects.keys()).collect();
        let mut keys = Vec::from_iter(keys);
        keys.sort_by_key(|key| now.objects.get(*key).map(|seen| &seen.written_at));
        let marks = now.marks.iter().filter(|(key, marks)| first.marks.get(*key) != Some(marks));
        let objects =
            keys.iter().filter_map(|key| ObjectChange::between(first.objects.get(*key), now.objects.get(*key)));
        let is_known = |change: &ObjectChange| {
            let kind = change.object().kind();
            [first, now].iter().all(|state| !state.is_without_objects && !state.unread.contains(kind))
        };
        let objects: Vec<ObjectChange> = objects.filter(is_known).collect();
        let mut changes = Self {
            emptied: emptied(first, now, !objects.is_empty()),
            objects,
            marks: marks.map(|(_, marks)| marks.clone()).collect(),
            restarts: restarts(first, now),
            files: file_changes(None, &first.files, &now.files),
            units: Vec::new(),
        };
        for (node, machine) in &now.machines {
            let Some(before) = first.machines.get(node) else { continue };
            changes.files.extend(file_changes(Some(node), &before.files, &machine.files));
            let switched =
                machine.units.iter().filter(|(unit, is_started)| before.units.get(*unit) != Some(is_started));
            changes.units.extend(switched.map(|(unit, is_started)| UnitChange {
                node: node.clone(),
                unit: unit.clone(),
                is_started: *is_started,
            }));
        }
        changes
    }

    /// The same changes for a setup that has the addresses `now`, where they were made to one that had those of `then`.
    pub fn readdressed(&self, then: &Addresses, now: &Addresses) -> Self {
        let readdress = then.mover_to(now);
        let mut changes = self.clone();
        for change in &mut changes.objects {
            match change {
                ObjectChange::Made(after) => readdress(after),
                ObjectChange::Changed { before, after } | ObjectChange::Replaced { before, after } => {
                    [before, after].into_iter().for_each(&readdress);
                }
                ObjectChange::Deleted { .. } => {}
            }
        }
        changes
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether anything but the lab's folder has changed.
    pub fn touch_the_cluster(&self) -> bool {
        let is_on_a_node = self.files.iter().any(|file| file.node.is_some()) || !self.units.is_empty();
        let moves_pods = !self.restarts.is_empty() || !self.emptied.is_empty();
        is_on_a_node || moves_pods || !self.objects.is_empty() || !self.marks.is_empty()
    }
}

impl Restart {
    /// The names of the pods that must go for this to have happened since `first`. Those that have gone count.
    pub fn pods_to_delete<'a>(&self, first: &'a State, now: &State) -> Vec<&'a str> {
        let own = first.pods.iter().filter(|pod| (&pod.namespace, &pod.owner) == (&self.namespace, &self.owner));
        let (mut living, gone): (Vec<_>, Vec<_>) = own.partition(|pod| now.pods.iter().any(|it| it.uid == pod.uid));
        living.sort_by_key(|pod| !self.nodes.contains(&pod.node));
        living.into_iter().take(self.nodes.len().saturating_sub(gone.len())).map(|pod| pod.name.as_str()).collect()
    }
}
