//! Fields that the API holds in base64, and those whose values evidence must not show.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::object::Fields;

/// This length is shorter than any key or certificate, and longer than a word that only happens to be valid base64.
const SHORTEST_RECOGNISED: usize = 40;
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// The text that `encoded` holds, if it is the base64 of a text.
pub fn decode(encoded: &str) -> Option<String> {
    String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok()
}

/// A Secret's `data` as the `stringData` that would have made it. The API server never gives that field back.
pub fn string_data(secret: &Value) -> Value {
    let decoded =
        |value: &Value| String::from_utf8_lossy(&BASE64_STANDARD.decode(value.text()).unwrap_or_default()).into_owned();
    let data = secret["data"].as_object();
    json!({"stringData": data.map(|data| data.iter().map(|(key, value)| (key.clone(), decoded(value))).collect::<Value>())})
}

/// `kind` is an object's, or as a selector writes it.
fn is_secret(kind: &str) -> bool {
    matches!(kind.to_lowercase().split('.').next(), Some("secret" | "secrets"))
}

/// Whether the values under these keys are in base64.
pub fn is_encoded(kind: &str, keys: &[Option<&str>]) -> bool {
    matches!(keys, [Some("binaryData"), ..]) || is_secret(kind) && matches!(keys, [Some("data"), ..])
}

/// Evidence goes to reports and to a class's dashboard, and a learner may have put a real password in a Secret.
pub fn is_withheld(kind: &str, keys: &[Option<&str>]) -> bool {
    match keys {
        _ if !is_secret(kind) => is_encoded(kind, keys),
        [Some("metadata"), Some("annotations"), rest @ ..] => !matches!(rest, [Some(key)] if *key != LAST_APPLIED),
        [Some("metadata"), Some(_), ..] | [Some("type" | "immutable" | "kind" | "apiVersion")] => false,
        _ => true,
    }
}

/// Recognises base64 in any other place, such as a signing request or a CA bundle.
pub fn looks_encoded(text: &str) -> bool {
    let has = |class: fn(&u8) -> bool| text.as_bytes().iter().any(class);
    let is_mixed = has(u8::is_ascii_uppercase) && has(u8::is_ascii_lowercase) && has(u8::is_ascii_digit);
    let bare = text.trim().trim_end_matches('=');
    bare.len() >= SHORTEST_RECOGNISED
        && is_mixed
        && bare.bytes().all(|c| c.is_ascii_alphanumeric() || b"+/".contains(&c))
}
