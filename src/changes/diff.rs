//! Changes as a person reads them: for each thing, the few lines that differ.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use similar::{ChangeTag, TextDiff};

use super::between::{Changes, FileChange, ObjectChange};
use super::defaults::drop_defaults;
use super::merge::{counterpart, merge_key};
use super::state::Content;
use crate::crypto::digest;
use crate::object::{Fields, Object};
use crate::text::{counted, joined, printable, shorten};

const MOST_LINES: usize = 60;
const LONGEST_LINE: usize = 200;
/// The unchanged lines that are shown on each side of a changed one.
const CONTEXT: usize = 2;
/// After this, two very unlike texts get a longer difference than need be.
const DIFFING_LIMIT: std::time::Duration = std::time::Duration::from_millis(200);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Made,
    Changed,
    Replaced,
    Deleted,
    Started,
    Stopped,
}

/// What became of one object, file or unit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Difference {
    /// Such as `deployment/web`, or `file notes.txt`.
    pub what: String,
    pub change: Verb,
    /// Each begins with `+`, `-` or a space.
    pub lines: Vec<String>,
}

impl Difference {
    pub fn heading(&self) -> String {
        format!("{} {}", self.what, json!(self.change).text())
    }
}

pub fn as_text(differences: &[Difference]) -> String {
    joined(differences.iter().flat_map(|it| [it.heading()].into_iter().chain(it.lines.clone())), "\n")
}

/// The object without its name, kubectl's bookkeeping and a Secret's values.
fn shown(object: &Object) -> Value {
    let mut value = object.0.clone();
    let mut remove = |parent: &str, keys: &[&str]| {
        let fields = value.pointer_mut(parent).and_then(Value::as_object_mut);
        fields.into_iter().for_each(|fields| fields.retain(|key, _| !keys.contains(&key.as_str())));
    };
    remove("", &["apiVersion", "kind"]);
    remove("/metadata", &["name", "namespace", "managedFields"]);
    remove("/metadata/annotations", &["kubectl.kubernetes.io/last-applied-configuration"]);
    for (parent, key) in [("/metadata", "annotations"), ("", "metadata")] {
        if let Some(Value::Object(fields)) = value.pointer_mut(parent) {
            fields.retain(|name, inner| name != key || *inner != json!({}));
        }
    }
    let secrets = value.get_mut("data").filter(|_| object.kind() == "Secret").and_then(Value::as_object_mut);
    for secret in secrets.into_iter().flat_map(Map::values_mut) {
        *secret = format!("(hidden {})", &digest(secret.text())[..4]).into();
    }
    value
}

/// Takes out of both what they have in common, but for the field `kept`, which names a list's item.
fn keep_what_differs(before: &mut Value, after: &mut Value, kept: Option<&str>) {
    match (before, after) {
        (Value::Object(before), Value::Object(after)) => {
            let is_common = |key: &&String| before.get(*key) == after.get(*key) && Some(key.as_str()) != kept;
            let common: Vec<String> = before.keys().filter(is_common).cloned().collect();
            for fields in [&mut *before, &mut *after] {
                fields.retain(|key, _| !common.contains(key));
                // The name comes first, as people write it.
                if let Some((key, name)) = kept.and_then(|key| fields.shift_remove_entry(key)) {
                    fields.shift_insert(0, key, name);
                }
            }
            after.iter_mut().filter(|(key, _)| !before.contains_key(*key)).for_each(|(_, new)| drop_defaults(new));
            for (key, was) in before {
                after.get_mut(key).into_iter().for_each(|is| keep_what_differs(was, is, None));
            }
        }
        (Value::Array(before), Value::Array(after)) => {
            let Some(key) = merge_key(&[before, after]) else { return };
            let common: Vec<Value> = before.iter().filter(|item| after.contains(item)).cloned().collect();
            // Where only the order differs, the order is what to show.
            if common.len() < before.len().max(after.len()) {
                before.retain(|item| !common.contains(item));
                after.retain(|item| !common.contains(item));
            }
            after.iter_mut().filter(|item| counterpart(item, key, before).is_none()).for_each(drop_defaults);
            for was in before {
                if let Some(is) = after.iter_mut().find(|is| is[key] == was[key]) {
                    keep_what_differs(was, is, Some(key));
                }
            }
        }
        _ => {}
    }
}

fn yaml(value: &Value) -> String {
    let text = serde_saphyr::to_string(value).unwrap_or_default();
    // A map that is empty on one side is the parent of what the other side has.
    joined(text.lines().map(|line| line.trim_end_matches("{}").trim_end()).filter(|line| !line.is_empty()), "\n") + "\n"
}

/// The first line of a list's item lies between the list's key and the item's other fields.
fn indent_of(line: &str) -> usize {
    let text = line.trim_start_matches(' ');
    line.len() - text.len() + usize::from(text.starts_with("- "))
}

/// The changed lines, with those near them and those that they are nested under.
fn lines_between(before: &str, after: &str) -> Vec<String> {
    let diff = TextDiff::configure().timeout(DIFFING_LIMIT).diff_lines(before, after);
    let all: Vec<(ChangeTag, &str)> = diff.iter_all_changes().map(|it| (it.tag(), it.value().trim_end())).collect();
    let is_changed = |(tag, _): &(ChangeTag, &str)| *tag != ChangeTag::Equal;
    let mut lines = Vec::new();
    // From the end, so that the depth of the next changed line is known.
    let mut depth = 0;
    for (at, (tag, line)) in all.iter().enumerate().rev().filter(|(_, (_, line))| !line.is_empty()) {
        let is_near = all[at.saturating_sub(CONTEXT)..all.len().min(at + CONTEXT + 1)].iter().any(is_changed);
        if is_near || indent_of(line) < depth {
            let text = &line[line.len() - line.trim_start().len()..];
            let margin = " ".repeat((line.len() - text.len()).min(LONGEST_LINE));
            lines.push(format!("{tag} {margin}{}", shorten(&printable(text), LONGEST_LINE)));
            depth = if *tag == ChangeTag::Equal { depth.min(indent_of(line)) } else { indent_of(line) };
        } else if lines.last().is_some_and(|last| last != "  …") {
            lines.push("  …".to_owned());
        }
    }
    lines.reverse();
    if lines.len() > MOST_LINES {
        let rest = lines.split_off(MOST_LINES).len();
        lines.push(format!("  … and {}", counted(rest, "more line")));
    }
    lines
}

fn of_object(change: &ObjectChange, own_namespace: &str) -> Option<Difference> {
    let between = |before, after| {
        let [mut before, mut after] = [before, after].map(shown);
        keep_what_differs(&mut before, &mut after, None);
        lines_between(&yaml(&before), &yaml(&after))
    };
    let (verb, lines) = match change {
        ObjectChange::Made(object) => (Verb::Made, between(&Object(json!({})), object)),
        ObjectChange::Changed { before, after } => (Verb::Changed, between(before, after)),
        ObjectChange::Replaced { before, after } => (Verb::Replaced, between(before, after)),
        ObjectChange::Deleted { .. } => (Verb::Deleted, Vec::new()),
    };
    let object = change.object();
    let what = placed(object.reference(), object.namespace(), own_namespace);
    (verb != Verb::Changed || !lines.is_empty()).then_some(Difference { what, change: verb, lines })
}

fn placed(what: String, namespace: &str, own_namespace: &str) -> String {
    if namespace.is_empty() || namespace == own_namespace { what } else { format!("{what} in {namespace}") }
}

fn of_file(file: &FileChange) -> Difference {
    let text = |content: &Option<Content>| match content {
        Some(Content::Text(text)) => joined(text.lines(), "\n") + "\n",
        Some(Content::Link(target)) => format!("a link to {target}\n"),
        Some(Content::Other(_)) | None => String::new(),
    };
    let (change, lines) = match (&file.before, &file.after) {
        (_, None) => (Verb::Deleted, Vec::new()),
        (Some(_), Some(Content::Other(_))) => (Verb::Changed, Vec::new()),
        (before, after) => {
            (if before.is_some() { Verb::Changed } else { Verb::Made }, lines_between(&text(before), &text(after)))
        }
    };
    let place = file.node.as_ref().map(|node| format!(" on {node}")).unwrap_or_default();
    Difference { what: format!("file {}{place}", printable(&file.path)), change, lines }
}

impl Changes {
    /// Objects outside `own_namespace` are named with theirs.
    pub fn differences(&self, own_namespace: &str) -> Vec<Difference> {
        let mut objects = Vec::from_iter(self.objects.iter().filter_map(|change| of_object(change, own_namespace)));
        // The order of writing is lost when work is restored, and the same work must read the same.
        objects.sort_by(|a, b| a.what.cmp(&b.what));
        let restarts = self.restarts.iter().map(|restart| {
            let pods = format!("{} of {}", counted(restart.nodes.len(), "pod"), restart.owner);
            Difference {
                what: placed(pods, &restart.namespace, own_namespace),
                change: Verb::Replaced,
                lines: Vec::new(),
            }
        });
        // A ReplicaSet is named after its Deployment, whose own change accounts for the pods' going.
        let is_accounted_for = |set: &str| self.objects.iter().any(|change| set.starts_with(change.object().name()));
        let emptied =
            self.emptied.iter().filter(|(_, set)| !is_accounted_for(set)).map(|(namespace, set)| Difference {
                what: placed(format!("the pods of replicaset/{set}"), namespace, own_namespace),
                change: Verb::Deleted,
                lines: Vec::new(),
            });
        let units = self.units.iter().map(|it| Difference {
            what: format!("{} on {}", it.unit, it.node),
            change: if it.is_started { Verb::Started } else { Verb::Stopped },
            lines: Vec::new(),
        });
        let marks = self.marks.iter().filter_map(|marks| {
            let mut after = marks.clone();
            after.0["metadata"].as_object_mut()?.retain(|_, value| *value != json!({}));
            of_object(&ObjectChange::Changed { before: Object(json!({})), after }, own_namespace)
        });
        objects
            .into_iter()
            .chain(marks)
            .chain(restarts)
            .chain(emptied)
            .chain(self.files.iter().map(of_file))
            .chain(units)
            .collect()
    }
}
