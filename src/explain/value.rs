//! The value of a flag.

use super::field::Place;
use super::selector::{comparison, selector};
use super::vocabulary::{Flag, Syntax, VOCABULARY};
use super::word::is_placeholder;
use super::{Notes, jsonpath, operand, patch};

/// The objects that a command prints or changes.
#[derive(Debug, Clone, Copy)]
pub struct Subject {
    pub kind: Option<&'static str>,
    /// The objects are read from the cluster.
    pub is_stored: bool,
    /// kubectl builds the objects, and the API server never sees them.
    pub is_unsent: bool,
}

pub fn explain(notes: &mut Notes, flag: &Flag, text: &str, subject: Subject) {
    let reading = |text: &str| flag.choices.get(text).cloned().or(flag.reads.as_ref().map(|it| it.replace("{}", text)));
    let top = Place::top(subject.kind);
    let entries = text.split(',');
    match flag.value {
        None => notes.add(text, "value", VOCABULARY.value("switch", text)),
        Some(Syntax::Text) => notes.add(text, "value", reading(text)),
        Some(Syntax::Number) if is_placeholder(text) => notes.known(text, "placeholder", "Put a number here."),
        Some(Syntax::Number) => notes.add(text, "value", reading(text).filter(|_| text.parse::<i64>().is_ok())),
        Some(Syntax::List | Syntax::Choice | Syntax::OptionalChoice) => {
            entries.for_each(|entry| notes.add(entry, "value", reading(entry)));
        }
        Some(Syntax::Output) => output(notes, text, subject),
        Some(Syntax::Selector) => selector(notes, text),
        Some(Syntax::FieldSelector) => entries.for_each(|term| field_selector(notes, term, &top)),
        Some(Syntax::Quantities) => entries.for_each(|pair| quantity(notes, pair, "Amounts")),
        Some(Syntax::Caps) => entries.for_each(|pair| quantity(notes, pair, "Caps")),
        Some(Syntax::Path) => jsonpath::relaxed(notes, text, &top),
        Some(Syntax::Patch) => patch::explain(notes, text, &top),
        Some(Syntax::File) if text == "-" => notes.known(text, "file", "Standard input, in place of a file."),
        Some(Syntax::File) => notes.known(text, "file", "The file, folder or URL to read."),
        Some(Syntax::Resources) => drop(operand::resources(notes, text)),
        Some(Syntax::Subresource) => notes.add(text, "value", VOCABULARY.value("subresource", text)),
        Some(Syntax::ApiVerbs) => {
            entries.for_each(|verb| notes.add(verb, "permission", VOCABULARY.value("verbs", verb)))
        }
        Some(Syntax::Awaited) => awaited(notes, text, &top),
    }
}

fn output(notes: &mut Notes, text: &str, subject: Subject) {
    let (format, layout) = text.split_once('=').unwrap_or((text, ""));
    let top = Place::top(subject.kind);
    let source = match format {
        "yaml" | "json" if subject.is_unsent => " It is what kubectl has built, with no defaults from the API server.",
        "yaml" | "json" if subject.is_stored => " That includes the API server's defaults, and any status.",
        _ => "",
    };
    notes.add(format, "format", VOCABULARY.value("format", format).map(|means| [means, source].concat()));
    match format {
        "jsonpath" | "jsonpath-as-json" => jsonpath::template(notes, layout, &top),
        "go-template" => notes.known(layout, "template", "A Go template. podlab takes only JSONPath apart."),
        "custom-columns" => {
            for column in layout.split(',') {
                match column.split_once(':') {
                    Some((heading, path)) => {
                        notes.known(heading, "column", "A column's heading. The path after the colon fills it.");
                        jsonpath::relaxed(notes, path, &top);
                    }
                    None => notes.unknown(column, "column"),
                }
            }
        }
        _ => notes.unknown(layout, "value"),
    }
}

fn field_selector(notes: &mut Notes, term: &str, top: &Place) {
    let (path, test) = term.split_at(term.find(['!', '=']).unwrap_or(term.len()));
    top.clone().dotted(notes, path);
    notes.add(test, "test", comparison(test).map(|relation| format!("Only those where it {relation}.")));
}

fn quantity(notes: &mut Notes, pair: &str, of_type: &str) {
    let (name, amount) = pair.split_once('=').unwrap_or((pair, ""));
    let place = Place::top(Some(of_type)).step(notes, name, name);
    notes.add(amount, "quantity", place.value(amount));
}

fn awaited(notes: &mut Notes, text: &str, top: &Place) {
    let (what, rest) = text.split_once('=').unwrap_or((text, ""));
    notes.add(what, "value", VOCABULARY.value("awaited", what));
    let (subject, test) = rest.split_at(match what {
        "jsonpath" => rest.rfind('}').map_or(0, |end| end + 1),
        _ => rest.find('=').unwrap_or(rest.len()),
    });
    if what == "jsonpath" {
        jsonpath::template(notes, subject, top);
    } else {
        // `wait` ignores the case of a condition's name.
        let types = top.child("status").child("conditions").child("type");
        let known = types.fixed_value(|name| name.eq_ignore_ascii_case(subject));
        notes.known(subject, "condition", known.unwrap_or(format!("The condition of the type `{subject}`.")));
    }
    notes.add(test, "test", comparison(test).map(|relation| format!("Until it {relation}.")));
}
