//! An object of any kind as JSON: a manifest, or what the API server sent.

use std::ops::Deref;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::fields::Fields;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Object(pub Value);

impl Deref for Object {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}

impl Object {
    pub fn kind(&self) -> &str {
        self["kind"].text()
    }

    pub fn name(&self) -> &str {
        self["metadata"]["name"].text()
    }

    pub fn namespace(&self) -> &str {
        self["metadata"]["namespace"].text()
    }

    pub fn uid(&self) -> &str {
        self["metadata"]["uid"].text()
    }

    pub fn version(&self) -> &str {
        self["metadata"]["resourceVersion"].text()
    }

    /// `pod/web-7d9c`, as kubectl takes it.
    pub fn reference(&self) -> String {
        format!("{}/{}", self.kind().to_lowercase(), self.name())
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self["metadata"]["labels"][key].as_str()
    }

    pub fn is_terminating(&self) -> bool {
        !self["metadata"]["deletionTimestamp"].is_null()
    }

    /// The pod spec of a pod, or the one in a workload's template.
    pub fn pod_spec(&self) -> &Value {
        let spec = &self["spec"];
        match self.kind() {
            "Pod" => spec,
            "CronJob" => &spec["jobTemplate"]["spec"]["template"]["spec"],
            _ => &spec["template"]["spec"],
        }
    }

    /// The containers of `pod_spec`, init containers first.
    pub fn containers(&self) -> impl Iterator<Item = &Value> {
        ["initContainers", "containers"].into_iter().flat_map(|key| self.pod_spec()[key].items())
    }

    /// The items of a list, each with the `kind` and `apiVersion` that the server leaves out of them.
    pub fn into_items(mut self) -> Vec<Self> {
        let kind = Value::from(self["kind"].as_str().map(|kind| kind.trim_end_matches("List")));
        let shared = [("kind", kind), ("apiVersion", self["apiVersion"].clone())];
        let Some(Value::Array(items)) = self.0.get_mut("items").map(Value::take) else { return Vec::new() };
        let complete = |mut item: Value| {
            let fields = item.as_object_mut()?;
            for (key, value) in shared.iter().filter(|(_, value)| value.is_string()) {
                fields.entry(*key).or_insert_with(|| value.clone());
            }
            Some(Self(item))
        };
        items.into_iter().filter_map(complete).collect()
    }

    /// Drops `managedFields`, which is most of an object's size and nothing that a check reads.
    pub fn without_bookkeeping(mut self) -> Self {
        if let Some(Value::Object(metadata)) = self.0.get_mut("metadata") {
            metadata.shift_remove("managedFields");
        }
        self
    }
}
