//! The JSON of a patch: a partial object to merge, or a list of operations.

use serde_json::Value;

use super::vocabulary::VOCABULARY;
use super::{Notes, field, jsonpath};

pub fn explain(notes: &mut Notes, text: &str) {
    match serde_json::from_str(text) {
        Ok(patch @ (Value::Object(_) | Value::Array(_))) => walk(notes, text, &patch),
        _ if serde_saphyr::from_str::<Value>(text).is_ok_and(|patch| patch.is_object()) => {
            notes.known(text, "patch", "The fields to change, in YAML. podlab takes only JSON patches apart.");
        }
        _ => notes.unknown(text, "patch"),
    }
}

/// serde has no positions to give, so this goes through the text, which it has found valid, a second time.
fn walk(notes: &mut Notes, mut rest: &str, patch: &Value) {
    // For each open bracket: the field that it is the value of.
    let (mut open, mut key, mut operations) = (Vec::<String>::new(), String::new(), 0);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',' || c == ':');
        let token;
        (token, rest) = rest.split_at(token_length(rest));
        let word = token.strip_prefix('"').and_then(|word| word.strip_suffix('"')).unwrap_or(token);
        let in_operation = patch.is_array() && open.len() == 2;
        match token {
            "" => return,
            "{" | "[" => open.push(key.clone()),
            "}" | "]" => {
                operations += usize::from(in_operation);
                key = open.pop().unwrap_or_default();
            }
            _ if rest.trim_start().starts_with(':') && in_operation => {
                notes.add(word, "patch", VOCABULARY.patch_keys.get(word));
                key = if word == "value" { target(&patch[operations]) } else { word.to_owned() };
            }
            _ if rest.trim_start().starts_with(':') => {
                notes.add(word, "field", field::meaning(open.last().map_or("", String::as_str), word));
                key = word.to_owned();
            }
            "null" if patch.is_object() => notes.known(token, "value", format!("Removes `{key}`.")),
            _ if in_operation && is_own(&patch[operations], &key, word) => match key.as_str() {
                "op" => notes.add(word, "operation", VOCABULARY.value("op", word)),
                _ => pointer(notes, word),
            },
            _ => notes.add(word, "value", field::value(&key, word)),
        }
    }
}

fn token_length(text: &str) -> usize {
    match text.chars().next() {
        Some('{' | '}' | '[' | ']') => 1,
        Some('"') => {
            let mut escaped = false;
            let end = text[1..].find(|c| {
                let ends = c == '"' && !escaped;
                escaped = c == '\\' && !escaped;
                ends
            });
            end.map_or(text.len(), |end| end + 2)
        }
        _ => text.find(|c: char| c.is_whitespace() || ",]}".contains(c)).unwrap_or(text.len()),
    }
}

/// Whether this is the operation's own `op`, `path` or `from`, and not a value for a field of the same name.
fn is_own(operation: &Value, key: &str, word: &str) -> bool {
    ["op", "path", "from"].contains(&key) && operation[key] == word
}

fn unescaped(step: &str) -> String {
    step.replace("~1", "/").replace("~0", "~")
}

/// The field that an operation's value goes into.
fn target(operation: &Value) -> String {
    let mut steps = operation["path"].as_str().unwrap_or_default().rsplit('/');
    unescaped(steps.find(|step| *step != "-" && step.parse::<u32>().is_err()).unwrap_or_default())
}

fn pointer(notes: &mut Notes, path: &str) {
    let mut parent = String::new();
    for step in path.split('/') {
        if step == "-" {
            notes.known(step, "index", "The end of the list.");
        } else if step.parse::<u32>().is_ok() {
            notes.add(step, "index", jsonpath::index(step));
        } else {
            notes.add(step, "field", field::meaning(&parent, &unescaped(step)));
            parent = unescaped(step);
        }
    }
}
