//! Every object on the cluster, to tell what a cheat changed, how solutions differ, and what was left behind.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::{Value, json};

use crate::cluster::Cluster;
use crate::crypto::digest;
use crate::engine::{self, SITE_LABEL};
use crate::error::Result;
use crate::object::{Fields, Object};

/// Namespace, then `kind/name`.
type Key = (String, String);

#[derive(Debug, Clone)]
struct Item {
    uid: String,
    /// What people write, as opposed to what the cluster fills in.
    content: String,
    is_owned: bool,
    /// The site whose label it or its namespace carries.
    site: Option<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Inventory(BTreeMap<Key, Item>);

#[derive(Debug)]
pub struct Leak {
    key: Key,
    pub is_new: bool,
}

impl Leak {
    pub fn name(&self) -> &str {
        self.key.1.rsplit('/').next().unwrap_or_default()
    }

    pub fn is_node(&self) -> bool {
        self.key.1.starts_with("node/")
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
    annotations.retain(|key, _| !key.contains("kubernetes.io/"));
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

impl Inventory {
    pub async fn take(cluster: &Cluster) -> Result<Self> {
        let objects: Vec<Object> =
            engine::Inventory::take(cluster).await?.objects.into_iter().map(|(_, object)| object).collect();
        let site_of = |object: &Object| object.label(SITE_LABEL).map(str::to_owned);
        let namespaces: BTreeMap<&str, _> =
            objects.iter().filter(|o| o.kind() == "Namespace").map(|ns| (ns.name(), site_of(ns))).collect();
        // The lists are not of one instant, so an object may be in a namespace that came or went between them.
        let placed = objects
            .iter()
            .filter(|object| object.namespace().is_empty() || namespaces.contains_key(object.namespace()));
        let entry = |object: &Object| {
            let item = Item {
                uid: object.uid().to_owned(),
                content: content(object),
                is_owned: !object["metadata"]["ownerReferences"].items().is_empty(),
                site: site_of(object).or_else(|| namespaces.get(object.namespace()).cloned().flatten()),
            };
            ((object.namespace().to_owned(), object.reference()), item)
        };
        Ok(Self(placed.map(entry).collect()))
    }

    /// A site's own objects, and those that are no site's.
    fn within_reach_of<'a>(&'a self, site: &'a str) -> impl Iterator<Item = (&'a Key, &'a Item)> {
        self.0.iter().filter(move |(_, item)| item.site.as_ref().is_none_or(|other| other == site))
    }

    /// Pods that a controller made come and go by themselves, so only losing one counts.
    pub fn was_changed_for(&self, site: &str, later: &Self) -> bool {
        let is_same = |a: &Item, b: &Item| a.uid == b.uid && a.content == b.content;
        let was_touched = |(key, item): (&Key, &Item)| later.0.get(key).is_none_or(|now| !is_same(item, now));
        let is_new = |(key, item): (&Key, &Item)| !item.is_owned && !self.0.contains_key(key);
        self.within_reach_of(site).any(was_touched) || later.within_reach_of(site).any(is_new)
    }

    /// The same for two sites that hold the same, whatever their names.
    pub fn end_state(&self, site: &str, namespace: &str) -> String {
        let written = self.within_reach_of(site).filter(|(_, item)| !item.is_owned);
        let lines = written.map(|((space, reference), item)| format!("{space} {reference} {}", item.content));
        let token_volume = regex::Regex::new("kube-api-access-[a-z0-9]{5}").ok();
        let lines: BTreeSet<String> = lines
            .map(|line| line.replace(namespace, "").replace(site, ""))
            .map(|line| token_volume.as_ref().map_or(line.clone(), |name| name.replace_all(&line, "").into_owned()))
            .collect();
        digest(crate::text::joined(lines, "\n"))
    }

    /// What is new or different in `now`, apart from the namespaces that are being deleted and other sites' objects.
    pub fn leaks(&self, now: &Self, site: Option<&str>) -> Vec<Leak> {
        let is_loose = |(namespace, reference): &Key, item: &Item| match &item.site {
            None => !item.is_owned,
            Some(owner) => Some(owner.as_str()) == site && namespace.is_empty() && !reference.starts_with("namespace/"),
        };
        let differs = |key: &Key, item: &Item| self.0.get(key).is_none_or(|before| before.content != item.content);
        let present = now.0.iter().filter(|(key, item)| is_loose(key, item) && differs(key, item));
        let lost =
            self.0.iter().filter(|(key, item)| item.site.is_none() && !item.is_owned && !now.0.contains_key(*key));
        present.chain(lost).map(|(key, _)| Leak { key: key.clone(), is_new: !self.0.contains_key(key) }).collect()
    }

    pub fn accept(&mut self, now: &Self, leaks: &[Leak]) {
        for Leak { key, .. } in leaks {
            self.0.remove(key);
            self.0.extend(now.0.get(key).map(|item| (key.clone(), item.clone())));
        }
    }
}
