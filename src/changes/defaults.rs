//! The values that the API server fills in, which nobody wrote.

use serde_json::{Value, json};

/// The fields that the API server fills in, each with the value that it gives them, as JSON.
const DEFAULTS: [(&str, &str); 24] = [
    ("defaultMode", "420"),
    ("dnsPolicy", r#""ClusterFirst""#),
    ("enableServiceLinks", "true"),
    ("externalTrafficPolicy", r#""Cluster""#),
    ("failureThreshold", "3"),
    ("imagePullPolicy", r#""IfNotPresent""#),
    ("internalTrafficPolicy", r#""Cluster""#),
    ("ipFamilies", r#"["IPv4"]"#),
    ("ipFamilyPolicy", r#""SingleStack""#),
    ("progressDeadlineSeconds", "600"),
    ("protocol", r#""TCP""#),
    ("restartPolicy", r#""Always""#),
    ("revisionHistoryLimit", "10"),
    ("schedulerName", r#""default-scheduler""#),
    ("scheme", r#""HTTP""#),
    ("serviceAccount", r#""default""#),
    ("serviceAccountName", r#""default""#),
    ("sessionAffinity", r#""None""#),
    ("strategy", r#"{"type":"RollingUpdate","rollingUpdate":{"maxUnavailable":"25%","maxSurge":"25%"}}"#),
    ("successThreshold", "1"),
    ("terminationGracePeriodSeconds", "30"),
    ("terminationMessagePath", r#""/dev/termination-log""#),
    ("terminationMessagePolicy", r#""File""#),
    ("volumeMode", r#""Filesystem""#),
];

pub(super) fn is_default(key: &str, value: &Value) -> bool {
    DEFAULTS.iter().any(|(name, json)| *name == key && serde_json::from_str::<Value>(json).is_ok_and(|it| it == *value))
}

pub(super) fn drop_defaults(value: &mut Value) {
    let is_unset = |key: &str, value: &Value| {
        ["resources", "securityContext", "metadata"].contains(&key) && *value == json!({}) || value.is_null()
    };
    // Every pod tolerates a node that is not ready, or out of reach, for five minutes.
    let is_given = |toleration: &Value| toleration["tolerationSeconds"] == 300;
    match value {
        Value::Object(fields) => fields.retain(|key, value| {
            if key == "tolerations"
                && let Value::Array(items) = value
            {
                items.retain(|item| !is_given(item));
                return !items.is_empty();
            }
            let was_default = is_default(key, value);
            drop_defaults(value);
            !was_default && !is_unset(key, value)
        }),
        Value::Array(items) => items.iter_mut().for_each(drop_defaults),
        _ => {}
    }
}
