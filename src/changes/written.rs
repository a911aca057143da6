//! Tells what people wrote in an object from what the cluster filled in.

use serde_json::{Map, Value, json};

use crate::check::trial;
use crate::object::{Fields, Object};

/// The field managers that are the cluster itself.
const CONTROLLERS: [&str; 4] = ["kube-controller-manager", "kube-scheduler", "kube-apiserver", "kubelet"];
/// The beginnings of the labels and annotations that the cluster and podlab add.
const ADDED_KEYS: [&str; 13] = [
    "batch.kubernetes.io/",
    "controller-uid",
    "deployment.kubernetes.io/",
    "deprecated.daemonset.template.generation",
    "endpoints.kubernetes.io/",
    "kubernetes.io/legacy-token-",
    "kubernetes.io/limit-ranger",
    "kubernetes.io/metadata.name",
    "kubernetes.io/service-account.uid",
    "podlab/site",
    "pv.kubernetes.io/",
    "volume.beta.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/",
];
const TOKEN_VOLUME: &str = "kube-api-access-";

/// The parts of a node that a lab lets its learner change.
#[derive(Debug, Clone, Default)]
pub struct NodeParts {
    pub labels: Vec<String>,
    pub taints: Vec<String>,
    pub may_be_cordoned: bool,
}

/// The entries of `managedFields`, but for those about the status.
fn managers(object: &Object) -> impl Iterator<Item = &Value> {
    object["metadata"]["managedFields"].items().iter().filter(|entry| entry["subresource"] != "status")
}

fn is_controller(manager: &Value) -> bool {
    CONTROLLERS.contains(&manager["manager"].text())
}

fn has_field(fields: &Value, name: &str) -> bool {
    let is_or_has = |(key, inner): (&String, &Value)| key.strip_prefix("f:") == Some(name) || has_field(inner, name);
    fields.as_object().is_some_and(|fields| fields.iter().any(is_or_has))
}

/// Whether a person set a field of this name. Where nobody did, a value there is one that the cluster chose.
fn was_chosen(object: &Object, field: &str) -> bool {
    managers(object).any(|manager| !is_controller(manager) && has_field(&manager["fieldsV1"], field))
}

/// Whether a controller or a check made the object, and so would make it again.
pub(super) fn is_the_clusters(object: &Object) -> bool {
    if object["metadata"]["generateName"] == trial::NAME_PREFIX {
        return true;
    }
    if object["metadata"]["ownerReferences"].items().is_empty() {
        return managers(object).next().is_some() && managers(object).all(is_controller);
    }
    // `kubectl create job --from` gives a person's Job an owner.
    !managers(object).any(|manager| {
        manager["manager"].text().starts_with("kubectl") && has_field(&manager["fieldsV1"], "ownerReferences")
    })
}

/// When a person last wrote to the object.
pub(super) fn written_at(object: &Object) -> &str {
    managers(object).filter(|it| !is_controller(it)).map(|manager| manager["time"].text()).max().unwrap_or_default()
}

/// The labels and annotations that people have put on a controller's object, as a patch. `None` if there are none.
pub(super) fn marks_on(object: &Object) -> Option<Object> {
    let is_own = |map: &str, key: &str| {
        let has_it = |it: &Value| !it["fieldsV1"]["f:metadata"][format!("f:{map}")][format!("f:{key}")].is_null();
        managers(object).any(|manager| manager["manager"].text().starts_with("kubectl") && has_it(manager))
    };
    let [labels, annotations] = ["labels", "annotations"].map(|map| {
        let mut marks = object["metadata"][map].as_object().cloned().unwrap_or_default();
        marks.retain(|key, _| is_own(map, key));
        marks
    });
    let has_any = !labels.is_empty() || !annotations.is_empty();
    let metadata =
        json!({"name": object.name(), "namespace": object.namespace(), "labels": labels, "annotations": annotations});
    has_any.then(|| Object(json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": metadata})))
}

fn remove(value: &mut Value, parent: &str, keys: &[&str]) {
    if let Some(Value::Object(fields)) = value.pointer_mut(parent) {
        fields.retain(|key, _| !keys.contains(&key.as_str()));
    }
}

fn items_mut<'a>(value: &'a mut Value, list: &str) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    value.pointer_mut(list).and_then(Value::as_array_mut).into_iter().flatten()
}

/// Keeps the wanted items of the list at `key`, and drops a list that is left empty.
fn retain_items(parent: &mut Value, key: &str, is_wanted: impl Fn(&Value) -> bool) {
    if let Some(Value::Array(items)) = parent.get_mut(key) {
        items.retain(is_wanted);
        if items.is_empty() {
            remove(parent, "", &[key]);
        }
    }
}

fn without_added_keys(map: &Value) -> Map<String, Value> {
    let mut map = map.as_object().cloned().unwrap_or_default();
    map.retain(|key, _| !ADDED_KEYS.iter().any(|added| key.starts_with(added)));
    map
}

fn metadata_as_written(object: &Object) -> Value {
    let full = &object["metadata"];
    let without = |item: &Value, key: &str| {
        let mut item = item.clone();
        remove(&mut item, "", &[key]);
        item
    };
    let is_own_finalizer = |name: &&Value| !name.text().contains("kubernetes.io/") && name.text().contains('/');
    // Helm applies on the server, and its next upgrade would meet a conflict in each field that it no longer owned.
    let appliers = managers(object).filter(|manager| manager["operation"] == "Apply");
    let mut metadata = json!({
        "name": full["name"],
        "namespace": full["namespace"],
        "labels": without_added_keys(&full["labels"]),
        "annotations": without_added_keys(&full["annotations"]),
        "finalizers": Vec::from_iter(full["finalizers"].items().iter().filter(is_own_finalizer)),
        "ownerReferences": Vec::from_iter(full["ownerReferences"].items().iter().map(|owner| without(owner, "uid"))),
        "managedFields": Vec::from_iter(appliers.map(|manager| without(manager, "time"))),
    });
    if let Value::Object(fields) = &mut metadata {
        fields.retain(|_, value| ![Value::Null, json!({}), json!([])].contains(value));
    }
    metadata
}

fn strip_pod(spec: &mut Value) {
    let is_own = |volume: &Value| !volume["name"].text().starts_with(TOKEN_VOLUME);
    remove(spec, "", &["priority", "preemptionPolicy"]);
    retain_items(spec, "volumes", is_own);
    for list in ["/initContainers", "/containers"] {
        items_mut(spec, list).for_each(|container| retain_items(container, "volumeMounts", is_own));
    }
}

/// The object as a person would have to write it, in order to have the same on another cluster.
pub fn as_written(object: &Object) -> Object {
    let mut written = json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": null});
    for (key, value) in object.as_object().into_iter().flatten().filter(|(key, _)| *key != "status") {
        written[key] = if key == "metadata" { metadata_as_written(object) } else { value.clone() };
    }
    let mut unless_chosen = |parent: &str, fields: &[&str]| {
        if !was_chosen(object, fields[0]) {
            remove(&mut written, parent, fields);
        }
    };
    match object.kind() {
        "Pod" => {
            unless_chosen("/spec", &["nodeName"]);
            written.get_mut("spec").into_iter().for_each(strip_pod);
        }
        "Service" => {
            if object["spec"]["clusterIP"] != "None" {
                unless_chosen("/spec", &["clusterIP", "clusterIPs"]);
            }
            unless_chosen("/spec", &["healthCheckNodePort"]);
            for port in 0..object["spec"]["ports"].items().len() {
                unless_chosen(&format!("/spec/ports/{port}"), &["nodePort"]);
            }
        }
        "PersistentVolumeClaim" => unless_chosen("/spec", &["volumeName"]),
        "PersistentVolume" => {
            unless_chosen("/spec", &["claimRef"]);
            unless_chosen("/spec/claimRef", &["uid", "resourceVersion", "apiVersion", "kind"]);
        }
        "Job" if object["spec"]["manualSelector"] != true => {
            remove(&mut written, "/spec", &["selector"]);
            if let Some(labels) = written.pointer_mut("/spec/template/metadata/labels") {
                *labels = without_added_keys(labels).into();
            }
        }
        "Secret" if object["type"] == "kubernetes.io/service-account-token" => remove(&mut written, "", &["data"]),
        "CertificateSigningRequest" => {
            remove(&mut written, "/spec", &["username", "uid", "groups", "extra"]);
            // Approving or denying it is the one thing that people write in a status.
            let decision = |it: &Value| json!({"type": it["type"], "status": it["status"], "reason": it["reason"]});
            let decisions = object["status"]["conditions"].items().iter().filter(|it| it["type"] != "Failed");
            written["status"] = json!({"conditions": Vec::from_iter(decisions.map(decision))});
        }
        _ => {}
    }
    let is_autoscaled = |manager: &Value| is_controller(manager) && manager["subresource"] == "scale";
    if managers(object).any(is_autoscaled) {
        remove(&mut written, "/spec", &["replicas"]);
    }
    Object(written)
}

/// The lists and maps are there even when empty, so that a merge leaves the node's other labels and taints alone.
pub fn node_as_written(node: &Object, parts: &NodeParts) -> Object {
    let mut labels = node["metadata"]["labels"].as_object().cloned().unwrap_or_default();
    labels.retain(|key, _| parts.labels.contains(key));
    let is_wanted = |taint: &&Value| parts.taints.iter().any(|key| taint["key"] == *key);
    let mut spec = json!({"taints": Vec::from_iter(node["spec"]["taints"].items().iter().filter(is_wanted))});
    if parts.may_be_cordoned && node["spec"]["unschedulable"] == true {
        spec["unschedulable"] = true.into();
    }
    Object(
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": node.name(), "labels": labels}, "spec": spec}),
    )
}
