//! Takes commands of kubectl and its neighbours apart. It needs no cluster, and what the vocabulary lacks is called unknown.

mod command;
mod field;
mod flag;
mod jsonpath;
mod notes;
mod operand;
mod patch;
mod pipeline;
mod selector;
mod shell;
#[cfg(test)]
mod tests;
mod value;
mod vocabulary;
mod word;

use self::notes::Notes;
pub use self::notes::Piece;

/// The pieces of each pipeline that runs one of the tools in this shell text, in order. They never overlap.
pub fn explain(text: &str) -> Vec<Piece> {
    pipeline::script(text, 0)
}
