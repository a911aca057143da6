//! Takes kubectl commands apart. It needs no cluster, and what the vocabulary lacks is called unknown.

mod command;
mod field;
mod jsonpath;
mod notes;
mod operand;
mod patch;
mod selector;
mod shell;
#[cfg(test)]
mod tests;
mod value;
mod vocabulary;

use self::notes::Notes;
pub use self::notes::Piece;
use self::shell::Script;

/// The pieces of each pipeline that runs kubectl in this shell text, in order. They never overlap.
pub fn explain(text: &str) -> Vec<Piece> {
    let script = Script::read(text);
    let mut notes = Notes { script: &script, pieces: Vec::new() };
    for pipeline in &script.pipelines {
        command::pipeline(&mut notes, pipeline);
    }
    notes.pieces.sort_by_key(|piece| piece.span.start);
    notes.pieces
}
