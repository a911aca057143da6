//! What the fake stores.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Request;
use super::discovery::kind_in;

#[derive(Default)]
pub struct Objects {
    pub by_path: BTreeMap<String, Value>,
    /// Each change's path and watch event. Entry `n` made version `n + 1`.
    pub changes: Vec<(String, Value)>,
}

impl Request {
    /// Whether this list or watch takes in the object at `path`. Its collection may span all namespaces.
    pub(super) fn selects(&self, path: &str, object: &Value) -> bool {
        let (parent, _) = path.rsplit_once('/').unwrap();
        let is_same_kind = parent.rsplit('/').next() == self.path.rsplit('/').next();
        let is_inside = parent == self.path || is_same_kind && !self.path.contains("/namespaces/");
        let terms = |name| self.query.get(name).into_iter().flat_map(|selector| selector.split_terminator(','));
        let labels = &object["metadata"]["labels"];
        let has_label =
            |term: &str| term.split_once('=').map_or(labels[term].is_string(), |(key, value)| labels[key] == value);
        let has_field = |term: &str| {
            let (field, value) = term.split_once('=').unwrap();
            field.split('.').fold(object, |parent, key| &parent[key]) == value
        };
        is_inside && terms("labelSelector").all(has_label) && terms("fieldSelector").all(has_field)
    }
}

/// Applies a JSON merge patch.
pub fn merge(object: &mut Value, patch: Value) {
    let Value::Object(fields) = patch else { return *object = patch };
    if !object.is_object() {
        *object = json!({});
    }
    for (key, value) in fields {
        if value.is_null() {
            object.as_object_mut().unwrap().shift_remove(&key);
        } else {
            merge(&mut object[&key], value);
        }
    }
}

impl Objects {
    fn record(&mut self, kind_of_change: &str, path: &str, mut object: Value) -> Value {
        object["metadata"]["resourceVersion"] = (self.changes.len() + 1).to_string().into();
        self.changes.push((path.to_owned(), json!({"type": kind_of_change, "object": object})));
        object
    }

    pub fn put(&mut self, path: &str, mut object: Value) {
        let (collection, name) = path.rsplit_once('/').unwrap();
        let old_uid = self.by_path.get(path).map(|old| old["metadata"]["uid"].clone());
        object["metadata"]["uid"] = old_uid.unwrap_or_else(|| format!("uid-{}", self.changes.len()).into());
        object["metadata"]["name"] = name.into();
        if let Some(kind) = kind_in(collection) {
            object["kind"] = kind.name.into();
            object["apiVersion"] = kind.api_version.into();
        }
        if let Some((namespace, _)) = path.split_once("/namespaces/").and_then(|(_, rest)| rest.split_once('/')) {
            object["metadata"]["namespace"] = namespace.into();
        }
        let object = self.record("MODIFIED", path, object);
        self.by_path.insert(path.to_owned(), object);
    }

    /// What has a finalizer or a grace period stays, and so does the namespace that holds it.
    pub fn delete(&mut self, path: &str) {
        let prefix = format!("{}/", path.strip_prefix("/api/v1").unwrap_or(path));
        let inside: Vec<String> = self.by_path.keys().filter(|other| other.contains(&prefix)).cloned().collect();
        inside.iter().for_each(|other| self.delete(other));
        let Some(mut object) = self.by_path.get(path).cloned() else { return };
        let is_held = !object["metadata"]["finalizers"][0].is_null()
            || !object["spec"]["finalizers"][0].is_null()
            || object["metadata"]["deletionGracePeriodSeconds"].as_u64() > Some(0)
            || inside.iter().any(|other| self.by_path.contains_key(other));
        if is_held {
            object["metadata"]["deletionTimestamp"] = "2026-01-01T00:00:00Z".into();
            self.put(path, object);
        } else {
            self.by_path.remove(path);
            self.record("DELETED", path, object);
        }
    }

    /// Removes the object at `path`, and then its namespace, if they were deleted and nothing holds them any longer.
    pub fn finish_deletions(&mut self, path: &str) {
        let namespace = path.split_once("/namespaces/").and_then(|(_, rest)| rest.split_once('/'));
        for path in [path.to_owned()].into_iter().chain(namespace.map(|(name, _)| format!("/api/v1/namespaces/{name}")))
        {
            if self.by_path.get(&path).is_some_and(|object| object["metadata"]["deletionTimestamp"].is_string()) {
                self.delete(&path);
            }
        }
    }

    pub fn page(&self, request: &Request) -> Value {
        let number =
            |name: &str| request.query.get(name).map(|text| text.trim_start_matches("+/").parse::<usize>().unwrap());
        let skipped = number("continue").unwrap_or(0);
        let limit = number("limit").unwrap_or(usize::MAX);
        let mut rest = self.by_path.iter().filter(|(path, object)| request.selects(path, object)).skip(skipped);
        let items: Vec<&Value> = rest.by_ref().take(limit).map(|(_, object)| object).collect();
        // The token has characters that a URL must escape.
        let token = rest.next().map(|_| format!("+/{}", skipped + limit));
        let version = self.changes.len().to_string();
        let mut page = json!({"metadata": {"resourceVersion": version, "continue": token}, "items": items});
        if let Some(kind) = kind_in(&request.path) {
            page["kind"] = format!("{}List", kind.name).into();
            page["apiVersion"] = kind.api_version.into();
        }
        page
    }
}
