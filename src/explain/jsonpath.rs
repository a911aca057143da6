//! kubectl's JSONPath, step by step.

use super::{Notes, field, selector};

/// Text with expressions in braces, as for `-o jsonpath`.
pub fn template(notes: &mut Notes, mut rest: &str) {
    while !rest.is_empty() {
        let (text, braced) = rest.split_at(rest.find('{').unwrap_or(rest.len()));
        notes.known(text, "text", "Outside braces, so it is printed as it stands.");
        let Some(end) = closing(braced, '{', '}') else { return notes.unknown(braced, "path") };
        expression(notes, braced[1..end].trim());
        rest = &braced[end + 1..];
    }
}

/// One path whose braces may be left out, as for `--sort-by`.
pub fn relaxed(notes: &mut Notes, text: &str) {
    if text.starts_with('{') { template(notes, text) } else { path(notes, text, true) }
}

/// Where the bracket that opens `text` closes.
fn closing(text: &str, open: char, close: char) -> Option<usize> {
    let (mut depth, mut quote) = (0, None);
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

fn expression(notes: &mut Notes, text: &str) {
    match text {
        "end" => notes.known(text, "loop", "Ends what `range` repeats."),
        r#""\n""# => notes.known(text, "text", "Prints a line break."),
        r#""\t""# => notes.known(text, "text", "Prints a tab."),
        _ if text.starts_with(['"', '\'']) => notes.known(text, "text", "Prints the text in the quotes."),
        _ if text.starts_with("range ") => {
            let (keyword, list) = text.split_at("range".len());
            notes.known(keyword, "loop", "Repeats everything up to `{end}` for each thing that this path finds.");
            path(notes, list.trim(), true);
        }
        _ => path(notes, text, true),
    }
}

fn path(notes: &mut Notes, mut rest: &str, may_filter: bool) {
    let mut parent = String::new();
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
            ("$" | ".", _) => notes.known(step, "path", "The whole object."),
            ("@", _) => notes.known(step, "path", "The entry in hand."),
            (".*", _) | (_, Some("*")) => notes.known(step, "index", "Every entry."),
            (_, Some(inside)) if may_filter && inside.starts_with("?(") && inside.ends_with(')') => filter(notes, step),
            (_, Some(inside)) if !inside.starts_with(['\'', '"']) => notes.add(step, "index", index(inside)),
            _ => {
                let name = inside.unwrap_or(step).trim_matches(['.', '\'', '"']).replace('\\', "");
                let depth = if step.starts_with("..") { " Two dots look for it at any depth." } else { "" };
                notes.add(step, "field", field::meaning(&parent, &name).map(|meaning| meaning + depth));
                parent = name;
            }
        }
    }
}

/// Of the leading dots and the name after them, in which `\.` is part of the name.
fn name_length(text: &str) -> usize {
    let dots = text.len() - text.trim_start_matches('.').len();
    let mut ends = text.match_indices(['.', '[']).map(|(at, _)| at);
    ends.find(|at| *at >= dots && !text[..*at].ends_with('\\')).unwrap_or(text.len())
}

fn filter(notes: &mut Notes, step: &str) {
    let (opening, condition) = step[..step.len() - ")]".len()].split_at("[?(".len());
    notes.known(opening, "filter", "Keeps only the entries that pass the test in the brackets.");
    let (subject, test) = condition.split_at(condition.find(['=', '!', '<', '>']).unwrap_or(condition.len()));
    path(notes, subject.trim(), false);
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
