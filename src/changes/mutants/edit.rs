//! What a mutant does to a solved lab: as data, as a difference, and as the commands that a person would type.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::changes::between::{Changes, FileChange, ObjectChange};
use crate::changes::diff::Difference;
use crate::changes::state::Content;
use crate::object::{Fields, Object};
use crate::text::shell_word;

/// Each object is as the solution wrote it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    /// `operations` are a JSON patch.
    Patch {
        object: Object,
        operations: Vec<Value>,
    },
    /// The object is deleted, and made again with the patch, which is the only way to change some fields.
    Remake {
        object: Object,
        operations: Vec<Value>,
    },
    Create(Object),
    /// With `after_rollout_of`, that workload's pods have started first.
    Delete {
        object: Object,
        after_rollout_of: Option<Object>,
    },
    /// A file of the lab's folder. With no text, it is deleted.
    Write {
        path: String,
        before: String,
        after: Option<String>,
    },
}

pub(super) fn set(path: &str, value: impl Into<Value>) -> Value {
    json!({"op": "replace", "path": path, "value": value.into()})
}

/// A path that ends in `/-` adds to the end of a list.
pub(super) fn add(path: &str, value: impl Into<Value>) -> Value {
    json!({"op": "add", "path": path, "value": value.into()})
}

pub(super) fn remove(path: &str) -> Value {
    json!({"op": "remove", "path": path})
}

/// Puts an entry in the map at `path`, which need not exist.
pub(super) fn put(object: &Object, path: &str, key: &str, value: &str) -> Value {
    match object.pointer(path) {
        Some(Value::Object(_)) => add(&format!("{path}/{}", escaped(key)), value),
        _ => add(path, json!({key: value})),
    }
}

/// A key as a part of a JSON pointer.
pub(super) fn escaped(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

/// `None` if the patch does not fit the object.
pub(super) fn patched(object: &Value, operations: &[Value]) -> Option<Object> {
    let mut object = object.clone();
    let patch: json_patch::Patch = serde_json::from_value(operations.into()).ok()?;
    json_patch::patch(&mut object, &patch).ok().map(|()| Object(object))
}

/// The words by which kubectl finds the object.
fn address(object: &Object, own_namespace: &str) -> String {
    let group = object["apiVersion"].text().rsplit_once('/').unwrap_or_default().0;
    let kind = object.kind().to_lowercase();
    let is_plain = crate::object::kinds::built_in(&kind).is_some_and(|known| known.group == group);
    let kind = if is_plain || group.is_empty() { kind } else { format!("{kind}.{group}") };
    let name = shell_word(&format!("{kind}/{}", object.name()));
    match object.namespace() {
        namespace if namespace.is_empty() || namespace == own_namespace => name,
        namespace => format!("{name} -n {}", shell_word(namespace)),
    }
}

fn manifest(object: &Object) -> String {
    let mut object = object.0.clone();
    object["metadata"].as_object_mut().and_then(|metadata| metadata.shift_remove("managedFields"));
    format!("<<'MUTANT'\n{object}\nMUTANT")
}

impl Edit {
    pub(super) fn patch(object: &Object, operation: Value) -> Self {
        Self::Patch { object: object.clone(), operations: vec![operation] }
    }

    pub(super) fn delete(object: &Object) -> Self {
        Self::Delete { object: object.clone(), after_rollout_of: None }
    }

    /// The object as the solution left it, if there is one.
    pub fn object(&self) -> Option<&Object> {
        match self {
            Self::Patch { object, .. } | Self::Remake { object, .. } | Self::Delete { object, .. } => Some(object),
            Self::Create(_) | Self::Write { .. } => None,
        }
    }

    pub(super) fn target(&self) -> String {
        match self {
            Self::Create(object) => object.reference(),
            Self::Write { path, .. } => format!("file {path}"),
            _ => self.object().map(Object::reference).unwrap_or_default(),
        }
    }

    /// What a patch or a remaking turns `object` into, which may be the written one or the one on the cluster.
    pub fn applied_to(&self, object: &Object) -> Option<Object> {
        match self {
            Self::Patch { operations, .. } | Self::Remake { operations, .. } => patched(object, operations),
            _ => None,
        }
    }

    /// The same change by deleting the object first. What holds data, or is held by others, is never made again.
    pub fn by_remaking(&self) -> Option<Self> {
        const LASTING: [&str; 5] = [
            "CertificateSigningRequest",
            "CustomResourceDefinition",
            "Namespace",
            "PersistentVolume",
            "PersistentVolumeClaim",
        ];
        match self.clone() {
            Self::Patch { object, operations } if !LASTING.contains(&object.kind()) => {
                Some(Self::Remake { object, operations })
            }
            _ => None,
        }
    }

    /// Whether pods are replaced by it, which only a cluster can show the effect of.
    pub fn replaces_pods(&self) -> bool {
        let is_in_template = |operation: &Value| operation["path"].text().starts_with("/spec/template");
        match self {
            Self::Patch { operations, .. } => operations.iter().any(is_in_template),
            Self::Remake { object, .. } => !object.pod_spec().is_null(),
            _ => false,
        }
    }

    /// How the mutant differs from the solution.
    pub fn difference(&self, own_namespace: &str) -> Vec<Difference> {
        let mut changes = Changes::default();
        let changed = |before: &Object| (before.clone(), self.applied_to(before).unwrap_or_else(|| before.clone()));
        match self {
            Self::Patch { object, .. } => {
                let (before, after) = changed(object);
                changes.objects.push(ObjectChange::Changed { before, after });
            }
            Self::Remake { object, .. } => {
                let (before, after) = changed(object);
                changes.objects.push(ObjectChange::Replaced { before, after });
            }
            Self::Create(object) => changes.objects.push(ObjectChange::Made(object.clone())),
            Self::Delete { object, .. } => {
                changes.objects.push(ObjectChange::Deleted { before: object.clone(), is_held: false });
            }
            Self::Write { path, before, after } => changes.files.push(FileChange {
                node: None,
                path: path.clone(),
                before: Some(Content::Text(before.clone())),
                after: after.clone().map(Content::Text),
            }),
        }
        changes.differences(own_namespace)
    }

    /// The commands for `sh`. `folder` is the lab's folder, quoted for a shell.
    pub fn script(&self, own_namespace: &str, folder: &str) -> String {
        let address = |object| address(object, own_namespace);
        match self {
            Self::Patch { object, operations } => {
                format!(
                    "kubectl patch {} --type=json -p {}",
                    address(object),
                    shell_word(&json!(operations).to_string())
                )
            }
            Self::Remake { object, .. } => {
                let again = manifest(&self.applied_to(object).unwrap_or_else(|| object.clone()));
                format!("kubectl delete {} --cascade=foreground\nkubectl create -f - {again}", address(object))
            }
            Self::Create(object) => format!("kubectl create -f - {}", manifest(object)),
            Self::Delete { object, after_rollout_of } => {
                let wait = after_rollout_of.iter().map(|it| format!("kubectl rollout status {}\n", address(it)));
                format!("{}kubectl delete {} --wait=false", wait.collect::<String>(), address(object))
            }
            Self::Write { path, after: None, .. } => format!("rm {folder}/{}", shell_word(path)),
            Self::Write { path, after: Some(text), .. } => {
                format!("printf %s {} >{folder}/{}", shell_word(text), shell_word(path))
            }
        }
    }
}
