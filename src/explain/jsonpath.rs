//! kubectl's JSONPath, step by step.

use super::field::Place;
use super::{Notes, selector};

/// Text with expressions in braces, as for `-o jsonpath`.
pub fn template(notes: &mut Notes, mut rest: &str, top: &Place) {
    // What each open `range` goes through.
    let mut ranges = Vec::new();
    while !rest.is_empty() {
        let (text, braced) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
        notes.known(text, "text", "Outside braces, so it is printed as it stands.");
        let Some(end) = closing(braced, '{', '}') else { return notes.unknown(braced, "path") };
        expression(notes, braced[1..end].trim(), top, &mut ranges);
        rest = &braced[end + 1..];
    }
}

/// One path whose braces may be left out, as for `--sort-by`.
pub fn relaxed(notes: &mut Notes, text: &str, top: &Place) {
    if text.starts_with('{') { template(notes, text, top) } else { drop(path(notes, text, top, true)) }
}

/// Where the bracket that opens `text` closes.
fn closing(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 0;
    let mut quote = None;
    text.find(|c| {
        match quote {
            Some(opened) if opened == c => quote = None,
            Some(_) => {}
            None if c == '"' || c == '\'' => quote = Some(c),
            None => depth += i32::from(c == open) - i32::from(c == close),
        }
        depth == 0
    })
}

fn expression(notes: &mut Notes, text: &str, top: &Place, ranges: &mut Vec<Place>) {
    let start = ranges.last().unwrap_or(top).clone();
    match text {
        "end" => {
            notes.known(text, "loop", "Ends what `range` repeats.");
            ranges.pop();
        }
        r#""\n""# => notes.known(text, "text", "Prints a line break."),
        r#""\t""# => notes.known(text, "text", "Prints a tab."),
        _ if text.starts_with(['"', '\'']) => notes.known(text, "text", "Prints the text in the quotes."),
        _ if text.starts_with("range ") => {
            let (keyword, list) = text.split_at("range".len());
            notes.known(keyword, "loop", "Repeats everything up to `{end}` for each thing that this path finds.");
            ranges.push(path(notes, list.trim(), &start, true));
        }
        _ => drop(path(notes, text, &start, true)),
    }
}

/// Explains each step of a path, and returns the field that it leads to.
fn path(notes: &mut Notes, mut rest: &str, start: &Place, may_filter: bool) -> Place {
    let mut place = start.clone();
    while !rest.is_empty() {
        let length = match rest.as_bytes() {
            [b'[', ..] => closing(rest, '[', ']').map_or(rest.len(), |end| end + 1),
            [b'$' | b'@', ..] => 1,
            _ => name_length(rest),
        };
        let step;
        (step, rest) = rest.split_at(length);
        let inside = step.strip_prefix('[').and_then(|inside| inside.strip_suffix(']'));
        match (step, inside) {
            ("$" | ".", _) => {
                notes.known(step, "path", "What the path has reached so far: at first, the whole object.")
            }
            ("@", _) => notes.known(step, "path", "The entry in hand."),
            (_, Some("*")) => notes.known(step, "index", "Every entry."),
            (".*", _) => {
                notes.known(step, "index", "Every entry or field.");
                place = Place::default();
            }
            (_, Some(inside)) if may_filter && inside.starts_with("?(") && inside.ends_with(')') => {
                filter(notes, step, &place)
            }
            (_, Some(inside)) if !inside.starts_with(['\'', '"']) => notes.add(step, "index", index(inside)),
            _ => {
                let name = inside.unwrap_or(step).trim_matches(['.', '\'', '"']).replace('\\', "");
                if step.starts_with("..") {
                    notes.known(step, "field", format!("Every field called `{name}`, at any depth."));
                    place = Place::default();
                } else {
                    place = place.step(notes, step, &name);
                }
            }
        }
    }
    place
}

/// The length of the leading dots and the name after them, in which `\.` is part of the name.
fn name_length(text: &str) -> usize {
    let dots = text.len() - text.trim_start_matches('.').len();
    let mut ends = text.match_indices(['.', '[']).map(|(at, _)| at);
    ends.find(|at| *at >= dots && !text[..*at].ends_with('\\')).unwrap_or(text.len())
}

fn filter(notes: &mut Notes, step: &str, entry: &Place) {
    let (opening, condition) = step[..step.len() - ")]".len()].split_at("[?(".len());
    notes.known(opening, "filter", "Keeps only the entries that pass the test in the brackets.");
    let (subject, test) = condition.split_at(condition.find(['=', '!', '<', '>']).unwrap_or(condition.len()));
    path(notes, subject.trim(), entry, false);
    notes.add(test, "test", selector::comparison(test).map(|relation| format!("Passes where it {relation}.")));
}

pub fn index(text: &str) -> Option<String> {
    let bound = |text: &str| text.is_empty() || text.parse::<i32>().is_ok();
    match (text.parse::<i32>(), text.split_once(':')) {
        (Ok(0), _) => Some("The first entry: counting starts at 0.".to_owned()),
        (Ok(-1), _) | (_, Some(("-1", ""))) => Some("The last entry.".to_owned()),
        (Ok(number @ 1..), _) => Some(format!("Entry {number}, counting from 0.")),
        (_, Some((from, to))) if bound(from) && bound(to) => {
            Some("The entries from the first number up to, but not including, the second.".to_owned())
        }
        _ => None,
    }
}
