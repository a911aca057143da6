//! Every object on the cluster, to tell what a cheat changed, how solutions differ, and what was left behind.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::{Value, json};

use crate::addon::storage::{goes_with_its_claim, is_provisioned};
use crate::cluster::Cluster;
use crate::crypto::digest;
use crate::engine::{self, SITE_LABEL};
use crate::error::Result;
use crate::object::{Fields, Object};

/// The ends of the `kubernetes.io` annotations that people write. The cluster and kubectl write the others.
const SET_BY_PEOPLE: [&str; 3] = ["/is-default-class", "/change-cause", "/ingress.class"];

/// Namespace, then `kind/name`.
type Key = (String, String);

#[derive(Debug, Clone)]
struct Item {
    kind: String,
    uid: String,
    /// What people write, as opposed to what the cluster fills in.
    content: String,
    is_owned: bool,
    /// The object's owner is a node, as a static pod's is. Somebody made it all the same.
    is_static: bool,
    /// The site whose label it or its namespace carries.
    site: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Inventory {
    items: BTreeMap<Key, Item>,
    /// The kinds that could not be listed.
    pub forbidden: BTreeSet<String>,
}

#[derive(Debug)]
pub struct Leak {
    key: Key,
    is_new: bool,
}

impl Leak {
    pub fn name(&self) -> &str {
        self.key.1.rsplit('/').next().unwrap_or_default()
    }

    /// A new object or a changed node is a lab's doing. Anything else may have been changed by another user.
    pub fn is_a_labs_doing(&self) -> bool {
        self.is_new || self.key.1.starts_with("node/")
    }
}

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (namespace, reference) = &self.key;
        write!(f, "{reference}")?;
        if !namespace.is_empty() {
            write!(f, " in {namespace}")?;
        }
        if self.is_new { Ok(()) } else { write!(f, " changed") }
    }
}

fn content(object: &Object) -> String {
    let mut written = object.0.clone();
    let mut annotations = object["metadata"]["annotations"].as_object().cloned().unwrap_or_default();
    annotations.retain(|key, _| !key.contains("kubernetes.io/") || SET_BY_PEOPLE.iter().any(|end| key.ends_with(end)));
    written["metadata"] =
        json!({"labels": object["metadata"]["labels"], "annotations": annotations, "going": object.is_terminating()});
    written["status"] = Value::Null;
    if let Some(Value::Object(spec)) = written.get_mut("spec") {
        spec.retain(|key, _| !key.starts_with("clusterIP"));
        if let Some(Value::Array(taints)) = spec.get_mut("taints") {
            taints.retain(|taint| !taint["key"].text().ends_with("-pressure"));
        }
        spec.retain(|_, value| *value != json!([]));
    }
    written.to_string()
}

/// A provisioned volume counts as a part of its claim's namespace.
fn home_of(object: &Object) -> &str {
    if is_provisioned(object) { object["spec"]["claimRef"]["namespace"].text() } else { object.namespace() }
}

impl From<engine::Inventory> for Inventory {
    fn from(listed: engine::Inventory) -> Self {
        let objects: Vec<Object> = listed.objects.into_iter().map(|(_, object)| object).collect();
        let site_of = |object: &Object| object.label(SITE_LABEL).map(str::to_owned);
        let namespaces: BTreeMap<&str, _> =
            objects.iter().filter(|o| o.kind() == "Namespace").map(|ns| (ns.name(), site_of(ns))).collect();
        // The lists are not of one instant, so an object may be in a namespace that came or went between them.
        let placed = objects
            .iter()
            .filter(|object| object.namespace().is_empty() || namespaces.contains_key(object.namespace()));
        let entry = |object: &Object| {
            let owners = object["metadata"]["ownerReferences"].items();
            let item = Item {
                kind: object.kind().to_owned(),
                uid: object.uid().to_owned(),
                content: content(object),
                is_owned: !owners.is_empty() || goes_with_its_claim(object),
                is_static: owners.iter().any(|owner| owner["kind"] == "Node"),
                site: site_of(object).or_else(|| namespaces.get(home_of(object)).cloned().flatten()),
            };
            ((object.namespace().to_owned(), object.reference()), item)
        };
        Self { items: placed.map(entry).collect(), forbidden: listed.forbidden.into_iter().collect() }
    }
}

impl Inventory {
    pub async fn take(cluster: &Cluster) -> Result<Self> {
        engine::Inventory::take(cluster).await.map(Self::from)
    }

    /// A site's own objects, and those that are no site's.
    fn within_reach_of<'a>(&'a self, site: &'a str) -> impl Iterator<Item = (&'a Key, &'a Item)> {
        self.items.iter().filter(move |(_, item)| item.site.as_ref().is_none_or(|other| other == site))
    }

    /// Pods that a controller made come and go by themselves, so only losing one counts.
    pub fn was_changed_for(&self, site: &str, later: &Self) -> bool {
        let is_same = |a: &Item, b: &Item| a.uid == b.uid && a.content == b.content;
        let was_touched = |(key, item): (&Key, &Item)| later.items.get(key).is_none_or(|now| !is_same(item, now));
        let is_new = |(key, item): (&Key, &Item)| (!item.is_owned || item.is_static) && !self.items.contains_key(key);
        self.within_reach_of(site).any(was_touched) || later.within_reach_of(site).any(is_new)
    }

    /// A digest of the site's objects. Two sites with equal objects have the same one, whatever their own names.
    pub fn end_state(&self, site: &str, namespace: &str) -> String {
        let written = self.within_reach_of(site).filter(|(_, item)| !item.is_owned);
        let lines = written.map(|((space, reference), item)| format!("{space} {reference} {}", item.content));
        let token_volume = regex::regex!("kube-api-access-[a-z0-9]{5}");
        let without_names =
            |line: String| token_volume.replace_all(&line.replace(namespace, "").replace(site, ""), "").into_owned();
        let lines: BTreeSet<String> = lines.map(without_names).collect();
        digest(crate::text::joined(lines, "\n"))
    }

    /// What is new or different in `now`, apart from the namespaces that are being deleted and other sites' objects.
    pub fn leaks(&self, now: &Self, site: Option<&str>) -> Vec<Leak> {
        let is_loose = |(namespace, reference): &Key, item: &Item| match &item.site {
            None => !item.is_owned,
            Some(_) if item.is_owned && item.kind == "PersistentVolume" => false,
            Some(owner) => Some(owner.as_str()) == site && namespace.is_empty() && !reference.starts_with("namespace/"),
        };
        let differs = |key: &Key, item: &Item| self.items.get(key).is_none_or(|before| before.content != item.content);
        let present = now.items.iter().filter(|(key, item)| is_loose(key, item) && differs(key, item));
        let lost = self
            .items
            .iter()
            .filter(|(key, item)| item.site.is_none() && !item.is_owned && !now.items.contains_key(*key));
        let was_listed_twice =
            |item: &Item| !self.forbidden.contains(&item.kind) && !now.forbidden.contains(&item.kind);
        present
            .chain(lost)
            .filter(|(_, item)| was_listed_twice(item))
            .map(|(key, _)| Leak { key: key.clone(), is_new: !self.items.contains_key(key) })
            .collect()
    }

    pub fn accept(&mut self, now: &Self, leaks: &[Leak]) {
        for Leak { key, .. } in leaks {
            self.items.remove(key);
            self.items.extend(now.items.get(key).map(|item| (key.clone(), item.clone())));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::Served;
    use crate::object::Namespace;

    fn holding(object: Value) -> Inventory {
        Inventory::from(engine::Inventory {
            objects: vec![(Namespace::all().read_as(), Object(object))],
            forbidden: Vec::new(),
        })
    }

    #[test]
    fn a_new_static_pod_is_a_change_and_a_controllers_pod_is_not() {
        for (owner, counts) in [("Node", true), ("ReplicaSet", false)] {
            let pod = holding(json!({"kind": "Pod", "metadata": {"name": "it", "ownerReferences": [{"kind": owner}]}}));
            assert_eq!(Inventory::default().was_changed_for("site", &pod), counts, "{owner}");
        }
    }

    #[test]
    fn only_the_annotations_that_people_write_are_a_change() {
        let with = |notes| holding(json!({"kind": "StorageClass", "metadata": {"name": "old", "annotations": notes}}));
        for (key, counts) in [
            ("storageclass.kubernetes.io/is-default-class", true),
            ("example.com/note", true),
            ("kubectl.kubernetes.io/last-applied-configuration", false),
        ] {
            let before = with(json!({}));
            let after = with(json!({key: "true"}));
            assert_eq!(before.was_changed_for("site", &after), counts, "{key}");
            assert_eq!(before.leaks(&after, None).len(), usize::from(counts), "{key}");
        }
    }
}
