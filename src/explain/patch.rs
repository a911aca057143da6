//! The JSON of a patch: a partial object to merge, or a list of operations.

use serde_json::Value;

use super::field::Place;
use super::vocabulary::VOCABULARY;
use super::{Notes, jsonpath};

pub fn explain(notes: &mut Notes, text: &str, top: &Place) {
    match serde_json::from_str(text) {
        Ok(patch @ (Value::Object(_) | Value::Array(_))) => walk(notes, text, &patch, top),
        _ if serde_saphyr::from_str::<Value>(text).is_ok_and(|patch| patch.is_object()) => {
            notes.known(text, "patch", "The fields to change, in YAML. podlab takes only JSON patches apart.");
        }
        _ => notes.unknown(text, "patch"),
    }
}

/// serde has no positions to give, so this goes through the text, which it has found valid, a second time.
fn walk(notes: &mut Notes, mut rest: &str, patch: &Value, top: &Place) {
    // For each open bracket: the field that it is the value of.
    let mut open = Vec::<Place>::new();
    let mut place = top.clone();
    let mut operations = 0;
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',' || c == ':');
        let token;
        (token, rest) = rest.split_at(token_length(rest));
        let word = token.strip_prefix('"').and_then(|word| word.strip_suffix('"')).unwrap_or(token);
        let in_operation = patch.is_array() && open.len() == 2;
        let is_key = rest.trim_start().starts_with(':');
        match token {
            "" => return,
            "{" | "[" => open.push(place.clone()),
            "}" | "]" => {
                operations += usize::from(in_operation);
                place = open.pop().unwrap_or_default();
            }
            _ if is_key && in_operation => {
                notes.add(word, "patch", VOCABULARY.value("patchKey", word));
                place = if word == "value" { target(&patch[operations], top) } else { Place::default().child(word) };
            }
            _ if is_key => {
                place = open.last().unwrap_or(top).child(word);
                notes.add(word, "field", VOCABULARY.value("directive", word).cloned().or(place.meaning()));
            }
            "null" if patch.is_object() => notes.known(token, "value", format!("Removes `{}`.", place.name)),
            _ if in_operation && is_own(&patch[operations], &place.name, word) => match place.name.as_str() {
                "op" => notes.add(word, "operation", VOCABULARY.value("op", word)),
                _ => pointer(notes, word, top),
            },
            _ if place.name == "$patch" => notes.add(word, "value", VOCABULARY.value("$patch", word)),
            _ => notes.add(word, "value", place.value(word)),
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

fn is_position(step: &str) -> bool {
    step == "-" || step.parse::<u32>().is_ok()
}

/// The field that an operation's value goes into.
fn target(operation: &Value, top: &Place) -> Place {
    let steps = operation["path"].as_str().unwrap_or_default().split('/').skip(1);
    steps.filter(|step| !is_position(step)).fold(top.clone(), |place, step| place.child(&unescaped(step)))
}

fn pointer(notes: &mut Notes, path: &str, top: &Place) {
    let mut place = top.clone();
    for step in path.split('/').filter(|step| !step.is_empty()) {
        match step {
            "-" => notes.known(step, "index", "The end of the list."),
            _ if is_position(step) => notes.add(step, "index", jsonpath::index(step)),
            _ => place = place.step(notes, step, &unescaped(step)),
        }
    }
}
