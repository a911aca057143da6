//! The pieces of a command, as they are collected.

use std::ops::Range;

use super::shell::Script;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    /// Where it is in the text that was explained.
    pub span: Range<usize>,
    /// Without the shell's quoting.
    pub text: String,
    /// Its part of speech: "verb", "flag", "field".
    pub role: &'static str,
    /// Code is in backticks. `None` when podlab does not know.
    pub meaning: Option<String>,
}

impl Piece {
    pub fn says(&self) -> &str {
        self.meaning.as_deref().unwrap_or("Unknown to podlab, which does not guess. Try `--help` or `kubectl explain`.")
    }
}

/// Collects pieces. Each `part` must be a slice of one of the script's words, which is how its place is known.
pub(super) struct Notes<'a> {
    pub(super) script: &'a Script,
    pub(super) pieces: Vec<Piece>,
}

impl Notes<'_> {
    pub(super) fn add(&mut self, part: &str, role: &'static str, meaning: Option<impl Into<String>>) {
        if let Some(span) = self.script.span_of(part) {
            self.pieces.push(Piece { span, text: part.to_owned(), role, meaning: meaning.map(Into::into) });
        }
    }

    /// Takes over a piece of a script that stands in `part`.
    pub(super) fn adopt(&mut self, part: &str, piece: &Piece) {
        self.pieces.extend(self.script.span_of(part).map(|span| Piece { span, ..piece.clone() }));
    }

    pub(super) fn known(&mut self, part: &str, role: &'static str, meaning: impl Into<String>) {
        self.add(part, role, Some(meaning));
    }

    pub(super) fn unknown(&mut self, part: &str, role: &'static str) {
        self.add(part, role, None::<String>);
    }
}
