//! A kind of object, and its API paths.

use std::sync::{Arc, Mutex};

use crate::object::{Fields, Object};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Resource {
    pub api_version: String,
    pub kind: String,
    pub plural: String,
    pub namespaced: bool,
    pub(super) short_names: Vec<String>,
}

pub(super) type Discovered = Arc<Mutex<Vec<Resource>>>;

pub(super) fn version_path(api_version: &str) -> String {
    format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" })
}

impl Resource {
    pub fn group(&self) -> &str {
        self.api_version.rsplit_once('/').map_or("", |(group, _)| group)
    }

    /// The path of the collection. With no namespace, it spans them all.
    pub fn collection(&self, namespace: Option<&str>) -> String {
        let base = version_path(&self.api_version);
        match namespace.filter(|_| self.namespaced) {
            Some(namespace) => format!("{base}/namespaces/{namespace}/{}", self.plural),
            None => format!("{base}/{}", self.plural),
        }
    }

    pub fn path(&self, namespace: &str, name: &str) -> String {
        format!("{}/{name}", self.collection(Some(namespace)))
    }

    /// What a CustomResourceDefinition adds, at its first version.
    pub(super) fn defined_by(definition: &Object) -> Self {
        let (spec, names) = (&definition["spec"], &definition["spec"]["names"]);
        Self {
            api_version: format!("{}/{}", spec["group"].text(), spec["versions"][0]["name"].text()),
            kind: names["kind"].text().to_owned(),
            plural: names["plural"].text().to_owned(),
            namespaced: spec["scope"] == "Namespaced",
            short_names: names["shortNames"].items().iter().map(|name| name.text().to_owned()).collect(),
        }
    }

    pub(super) fn answers_to(&self, written: &str) -> bool {
        let (name, group) = written.split_once('.').map_or((written, None), |(name, group)| (name, Some(group)));
        let mut names = [&self.kind, &self.plural].into_iter().chain(&self.short_names);
        names.any(|known| known.eq_ignore_ascii_case(name)) && group.is_none_or(|group| group == self.group())
    }
}
