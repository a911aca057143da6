//! What came of an import, as lines.

use std::path::Path;

use super::{Line, Tone};
use crate::import::Import;
use crate::text::{counted, shell_word};

pub fn report(imports: &[Import], into: &Path, width: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    for Import { folder, lab } in imports {
        let (title, details) = match lab {
            Ok(lab) => (Line::new(Tone::Good, "✓ ").and(Tone::Code, &lab.id), lab.concerns.clone()),
            Err(error) => (Line::new(Tone::Bad, "✗ ").and(Tone::Plain, folder), vec![error.in_one_line()]),
        };
        lines.push(title);
        lines.extend(details.iter().flat_map(|detail| Line::plain(format!("    {detail}")).wrap(width, 6)));
    }
    let labs: Vec<_> = imports.iter().flat_map(|import| &import.lab).collect();
    lines.push(Line::plain(format!("Imported {} of {}.", labs.len(), counted(imports.len(), "scenario"))));
    let next = |id| format!("Next: podlab --labs {} run {id}", shell_word(&into.to_string_lossy()));
    lines.extend(labs.first().map(|lab| Line::plain(next(&lab.id))));
    lines
}
