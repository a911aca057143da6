//! All that a learner can change in a lab, at one moment.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::addresses::Addresses;
use super::written::{as_written, is_the_clusters, marks_on, written_at};
use crate::object::{Fields, Object};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub(super) objects: BTreeMap<String, SeenObject>,
    /// The pods that controllers made. A person can only have them replaced.
    pub(super) pods: Vec<OwnedPod>,
    /// The labels and annotations that people have put on controllers' objects.
    pub(super) marks: BTreeMap<String, Object>,
    /// What the cluster has allotted to each Service.
    pub addresses: Addresses,
    /// The lab's folder, by path.
    pub files: BTreeMap<String, Content>,
    /// The nodes that the lab has a shell on, by name.
    pub machines: BTreeMap<String, Machine>,
    /// The kinds that could not be listed. Nothing is known of their objects.
    pub unread: BTreeSet<String>,
    /// The API server did not answer, so nothing is known of any object.
    pub(super) is_without_objects: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SeenObject {
    pub uid: String,
    pub written: Object,
    pub written_at: String,
    /// A controller made it, as a StatefulSet does its claims.
    pub is_the_clusters: bool,
    pub is_terminating: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct OwnedPod {
    pub uid: String,
    pub name: String,
    pub namespace: String,
    /// Its controller, such as `replicaset/web-7d9c`.
    pub owner: String,
    pub node: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Content {
    Text(String),
    /// A symbolic link, with its target.
    Link(String),
    /// A file that is large or is not text, with something that changes when it does.
    Other(String),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    pub files: BTreeMap<String, Content>,
    /// Whether each unit has been told to run.
    pub units: BTreeMap<String, bool>,
}

fn key_of(object: &Object) -> String {
    let group = object["apiVersion"].text().rsplit_once('/').unwrap_or_default().0;
    format!("{}/{}.{group}/{}", object.namespace(), object.kind(), object.name())
}

impl State {
    pub fn without_objects() -> Self {
        Self { is_without_objects: true, ..Self::default() }
    }

    /// The namespaces that have an object here.
    pub fn namespaces(&self) -> BTreeSet<String> {
        let of_objects = self.objects.values().map(|seen| seen.written.namespace());
        of_objects.filter(|namespace| !namespace.is_empty()).map(str::to_owned).collect()
    }

    /// The objects that people made, as they wrote them.
    pub(super) fn written(&self) -> impl Iterator<Item = &Object> {
        self.objects.values().filter(|seen| !seen.is_the_clusters).map(|seen| &seen.written)
    }

    /// `object` is as the API server sent it, with its `managedFields`.
    pub fn add(&mut self, object: &Object) {
        self.addresses.note(object);
        let owner = &object["metadata"]["ownerReferences"][0];
        let is_the_clusters = is_the_clusters(object);
        self.marks.extend(is_the_clusters.then(|| marks_on(object)).flatten().map(|marks| (key_of(object), marks)));
        match (is_the_clusters, object.kind()) {
            (true, "Pod") if owner["kind"] != "Node" && !object.is_terminating() => self.pods.push(OwnedPod {
                uid: object.uid().to_owned(),
                name: object.name().to_owned(),
                namespace: object.namespace().to_owned(),
                owner: format!("{}/{}", owner["kind"].text().to_lowercase(), owner["name"].text()),
                node: object["spec"]["nodeName"].text().to_owned(),
            }),
            (false, _) | (_, "PersistentVolumeClaim") => {
                let seen = SeenObject {
                    uid: object.uid().to_owned(),
                    written: as_written(object),
                    written_at: written_at(object).to_owned(),
                    is_the_clusters,
                    is_terminating: object.is_terminating(),
                };
                self.objects.insert(key_of(object), seen);
            }
            _ => {}
        }
    }

    /// A node that registers again is the same node, so it has no UID here.
    pub fn add_node(&mut self, written: Object) {
        let seen = SeenObject {
            uid: String::new(),
            written,
            written_at: String::new(),
            is_the_clusters: false,
            is_terminating: false,
        };
        self.objects.insert(key_of(&seen.written), seen);
    }

    /// Takes in the pods and claims that controllers have made since, and nothing that a person has.
    pub fn catch_up_with_controllers(&mut self, later: Self) {
        self.pods = later.pods;
        for (key, seen) in later.objects.into_iter().filter(|(_, seen)| seen.is_the_clusters) {
            self.objects.entry(key).or_insert(seen);
        }
    }
}
