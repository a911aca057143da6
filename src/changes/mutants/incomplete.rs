//! The solution less one object, field or file.

use serde_json::Value;

use super::edit::{Edit, add, escaped, remove, set};
use super::mutant::Mutant;
use super::parts::Part;
use super::solved::{Solved, Touched};
use crate::object::Fields;

const KIND: &str = "incomplete";

/// The operations that each put back one thing that the solution changed in an object of the setup's.
fn undoings(touched: &Touched) -> Vec<(String, Value)> {
    let mut found = Vec::new();
    for part in touched.parts.iter().filter(|part| part.is_changed() && !part.is_within_new && !part.is_default()) {
        let (path, name) = (&part.path, part.name());
        match part.before {
            // What is in such a map is bookkeeping, or is left out one entry at a time.
            None if part.key() == "annotations" => {}
            None => found.push((format!("{name} left out"), remove(path))),
            Some(Value::Object(before)) => {
                let gone = before.iter().filter(|(key, _)| part.value.get(key).is_none());
                found.extend(gone.map(|(key, value)| {
                    (format!("{}.{key} left in", part.key()), add(&format!("{path}/{}", escaped(key)), value.clone()))
                }));
            }
            Some(Value::Array(before)) if before.len() <= part.value.items().len() => {}
            Some(before) => found.push((format!("{name} left as it was"), set(path, before.clone()))),
        }
    }
    found
}

/// Within what is new: each leaf that the task asks for, and each list's item that holds one.
fn omissions(solved: &Solved, touched: &Touched) -> Vec<(String, Value)> {
    let asked: Vec<&Part> = touched.parts.iter().filter(|part| solved.asks_for(touched, part)).collect();
    let can_go = |part: &&Part| {
        let is_one_of_several = part.list_length.map_or(part.is_leaf(), |length| length > 1);
        // A subject with no namespace is in that of its RoleBinding.
        let is_implied = (part.parent_key(), part.key()) == ("subjects", "namespace");
        part.is_within_new && !is_implied && is_one_of_several && asked.iter().any(|leaf| leaf.is_inside(part))
    };
    touched.parts.iter().filter(can_go).map(|part| (format!("{} left out", part.name()), remove(&part.path))).collect()
}

pub(super) fn of(solved: &Solved) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    // Doing nothing has a case of its own.
    let is_all = solved.has_one_change();
    for touched in solved.touched() {
        if touched.is_new && !is_all {
            mutants.push(Mutant::wrong(KIND, "not made", Edit::delete(touched.object)));
        }
        let mut undone = if touched.is_new { Vec::new() } else { undoings(&touched) };
        if is_all && undone.len() == 1 {
            undone.clear();
        }
        for (what, operation) in undone.into_iter().chain(omissions(solved, &touched)) {
            mutants.push(Mutant::wrong(KIND, what, Edit::patch(touched.object, operation)));
        }
    }
    let deleted = solved.deleted().filter(|_| !is_all);
    mutants.extend(deleted.map(|object| Mutant::wrong(KIND, "not deleted", Edit::Create(object.clone()))));
    for (path, text) in solved.handed_in() {
        let write = |after| Edit::Write { path: path.to_owned(), before: text.to_owned(), after };
        if !is_all {
            mutants.push(Mutant::wrong(KIND, "not handed in", write(None)));
        }
        let last_part = if text.contains("\n---") { "\n---" } else { "\n" };
        if let Some((start, _)) = text.trim_end().rsplit_once(last_part) {
            mutants.push(Mutant::wrong(KIND, "its end left out", write(Some(format!("{start}\n")))));
        }
    }
    mutants
}
