//! The value of a flag.

use super::selector::{comparison, selector};
use super::vocabulary::{Flag, Syntax, VOCABULARY};
use super::{Notes, field, jsonpath, operand, patch};

pub fn explain(notes: &mut Notes, flag: &Flag, text: &str) {
    let reading = || flag.reads.as_ref().map(|reads| reads.replace("{}", text));
    match flag.value {
        None => notes.add(text, "value", VOCABULARY.value("switch", text)),
        Some(Syntax::Text) => notes.add(text, "value", reading()),
        Some(Syntax::Number) if operand::is_placeholder(text) => notes.known(text, "placeholder", "Put a number here."),
        Some(Syntax::Number) => notes.add(text, "value", reading().filter(|_| text.parse::<i64>().is_ok())),
        Some(Syntax::Choice | Syntax::OptionalChoice) => {
            text.split(',').for_each(|choice| notes.add(choice, "value", flag.choices.get(choice)));
        }
        Some(Syntax::Output) => output(notes, text),
        Some(Syntax::Selector) => selector(notes, text),
        Some(Syntax::FieldSelector) => text.split(',').for_each(|term| field_selector(notes, term)),
        Some(Syntax::Quantities) => text.split(',').for_each(|pair| quantity(notes, pair)),
        Some(Syntax::Path) => jsonpath::relaxed(notes, text),
        Some(Syntax::Patch) => patch::explain(notes, text),
        Some(Syntax::File) if text == "-" => notes.known(text, "file", "Standard input, in place of a file."),
        Some(Syntax::File) => notes.known(text, "file", "The file, folder or URL to read."),
        Some(Syntax::Resources) => drop(operand::resources(notes, text)),
        Some(Syntax::ApiVerbs) => {
            text.split(',').for_each(|verb| notes.add(verb, "permission", VOCABULARY.value("verbs", verb)));
        }
        Some(Syntax::Awaited) => awaited(notes, text),
    }
}

fn output(notes: &mut Notes, text: &str) {
    let (format, layout) = text.split_once('=').unwrap_or((text, ""));
    notes.add(format, "format", VOCABULARY.formats.get(format));
    match format {
        "jsonpath" | "jsonpath-as-json" => jsonpath::template(notes, layout),
        "go-template" => notes.known(layout, "template", "A Go template. podlab takes only JSONPath apart."),
        "custom-columns" => {
            for column in layout.split(',') {
                match column.split_once(':') {
                    Some((heading, path)) => {
                        notes.known(heading, "column", "A column's heading. The path after the colon fills it.");
                        jsonpath::relaxed(notes, path);
                    }
                    None => notes.unknown(column, "column"),
                }
            }
        }
        _ => notes.unknown(layout, "value"),
    }
}

fn field_selector(notes: &mut Notes, term: &str) {
    let (path, test) = term.split_at(term.find(['!', '=']).unwrap_or(term.len()));
    field::dotted(notes, path);
    notes.add(test, "test", comparison(test).map(|relation| format!("Only those where it {relation}.")));
}

fn quantity(notes: &mut Notes, pair: &str) {
    let (name, amount) = pair.split_once('=').unwrap_or((pair, ""));
    field::dotted(notes, name);
    notes.add(amount, "quantity", field::quantity(name.rsplit('.').next().unwrap_or(name), amount));
}

fn awaited(notes: &mut Notes, text: &str) {
    let (what, rest) = text.split_once('=').unwrap_or((text, ""));
    notes.add(what, "value", VOCABULARY.value("awaited", what));
    let (subject, test) = rest.split_at(match what {
        "jsonpath" => rest.rfind('}').map_or(0, |end| end + 1),
        _ => rest.find('=').unwrap_or(rest.len()),
    });
    match what {
        "jsonpath" => jsonpath::template(notes, subject),
        _ => notes.add(subject, "condition", VOCABULARY.value("type", subject)),
    }
    notes.add(test, "test", comparison(test).map(|relation| format!("Until it {relation}.")));
}
