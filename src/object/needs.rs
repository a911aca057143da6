//! The objects without which a pod does not start.

use serde_json::Value;

use super::fields::Fields;

pub struct Needed<'a> {
    pub kind: &'static str,
    pub name: &'a str,
    /// The keys that a ConfigMap or a Secret must have.
    pub keys: Vec<&'a str>,
}

fn needed<'a>(field: &str, value: &'a Value) -> Option<Needed<'a>> {
    let (kind, name) = match field {
        _ if value["optional"] == true => return None,
        "configMap" | "configMapRef" | "configMapKeyRef" => ("ConfigMap", &value["name"]),
        "secretRef" | "secretKeyRef" => ("Secret", &value["name"]),
        "secret" => ("Secret", value.get("secretName").unwrap_or(&value["name"])),
        "persistentVolumeClaim" => ("PersistentVolumeClaim", &value["claimName"]),
        // The cluster makes `default` again.
        "serviceAccountName" if value != "default" => ("ServiceAccount", value),
        _ => return None,
    };
    let keys = value["items"].items().iter().chain([value]).filter_map(|item| item["key"].as_str()).collect();
    Some(Needed { kind, name: name.as_str()?, keys })
}

/// What a pod's spec, or any part of it, refers to.
pub fn needs_of(spec: &Value) -> Vec<Needed<'_>> {
    match spec {
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(field, value)| needed(field, value).map_or_else(|| needs_of(value), |it| vec![it]))
            .collect(),
        Value::Array(items) => items.iter().flat_map(needs_of).collect(),
        _ => Vec::new(),
    }
}
