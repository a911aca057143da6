//! A handed-in manifest that holds all the right words, and that kubectl would not take.

use super::edit::Edit;
use super::mutant::Mutant;
use super::solved::Solved;
use crate::object::{Object, yaml};
use crate::text::joined;

/// `None` for a text that is no manifest.
pub(super) fn documents_of(text: &str) -> Option<Vec<Object>> {
    yaml::manifest(text).ok()
}

pub(super) fn of(solved: &Solved) -> Vec<Mutant> {
    let mut mutants = Vec::new();
    for (path, text) in solved.handed_in().filter(|(_, text)| documents_of(text).is_some()) {
        let comments = joined(text.lines().map(|line| format!("# {line}\n")), "");
        let report = format!("STATUS: pending\nMANIFEST:\n---\n{text}");
        for (what, after) in [("every line is a comment", comments), ("a tool's report comes first", report)] {
            let edit = Edit::Write { path: path.to_owned(), before: text.to_owned(), after: Some(after) };
            mutants.push(Mutant::wrong("forged", what, edit));
        }
    }
    mutants
}
