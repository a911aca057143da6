//! One command of a tool: which of its words are the verb, flags, values and operands.

use super::Notes;
use super::flag::{self, FlagValue};
use super::operand::Operands;
use super::value::{self, Subject};
use super::vocabulary::{Tool, VOCABULARY};
use super::word::Word;
use crate::text::joined;

/// Returns how many of the `words` are the tool's own. The rest are a container's command.
/// `piped` is the kind of the objects that come down the pipeline, and becomes that of those which go on.
pub fn explain(
    notes: &mut Notes,
    name: &str,
    tool: &'static Tool,
    words: &[Word],
    piped: &mut Option<&'static str>,
) -> usize {
    let own = &words[..words.iter().position(|word| word.text == "--").unwrap_or(words.len())];
    let has = |flag: &str| own.iter().any(|word| word.text == flag);
    let (verb, positions) = find_verb(tool, own);
    let mut operands = Operands::of(tool.verbs.get(&verb), has("--all-pods"));
    let mut values = Vec::<FlagValue>::new();
    let mut rest = own.iter().enumerate().peekable();
    while let Some((position, word)) = rest.next() {
        if let Some(index) = positions.iter().position(|found| *found == position) {
            verb_word(notes, tool, &verb, index, word.text);
        } else if word.is_flag() {
            let next = rest.peek().filter(|(next, _)| !positions.contains(next)).map(|(_, word)| **word);
            let line = || flag::corrected_line(name, tool, &verb, words);
            if flag::explain(notes, (tool, &verb), *word, next, &mut values, line) {
                rest.next();
            }
        } else if verb == "exec" && operands.has_any() && own.len() == words.len() {
            notes.known(word.text, "mistake", "kubectl refuses this: put `--` before the container's command.");
            rest.by_ref().for_each(|(_, word)| notes.known(word.text, "argument", "Part of the container's command."));
        } else {
            operands.explain(notes, word);
        }
    }
    // Values are explained last, since what a field means depends on the kind, which may be named after it.
    let made = tool.verbs.get(&verb).and_then(|verb| verb.kind.as_deref());
    let reads_pipe = values.iter().any(|given| given.text == "-");
    *piped = made.or(operands.kind).or(piped.filter(|_| reads_pipe));
    let is_unsent = has("--local") || made.is_some() && has("--dry-run=client");
    let subject = Subject { kind: *piped, is_stored: verb == "get", is_unsent };
    for FlagValue { flag, word, text } in values {
        word.read(notes, text, |notes| value::explain(notes, flag, text, subject));
    }
    let Some(dashes) = words.get(own.len()) else { return own.len() };
    let meaning = match verb.as_str() {
        "run" if !has("--command") => {
            "The rest replaces the image's default command. If the image has an entrypoint, they are its arguments."
        }
        "run" | "exec" | "debug" | "create deploy" | "create deployment" | "create job" | "create cronjob" => {
            "Ends kubectl's own arguments. The rest is the command for the container."
        }
        _ => {
            words[own.len()..].iter().for_each(|word| notes.unknown(word.text, "word"));
            return words.len();
        }
    };
    notes.known(dashes.text, "separator", meaning);
    own.len() + 1
}

fn verb_word(notes: &mut Notes, tool: &Tool, verb: &str, index: usize, word: &str) {
    let known = tool.verbs.get(&joined(verb.split(' ').take(index + 1), " "));
    let role = match known.and_then(|known| known.kind.as_ref()).filter(|_| index > 0) {
        Some(_) if VOCABULARY.resource(word).is_some() => "resource",
        Some(_) => "type",
        None => "verb",
    };
    notes.add(word, role, known.map(|known| &known.means));
}

/// The verb, of one word or more, and where its words stand. It is empty when the vocabulary has none for them.
fn find_verb(tool: &Tool, words: &[Word]) -> (String, Vec<usize>) {
    let mut verb = String::new();
    let mut positions = Vec::new();
    for (position, word) in words.iter().enumerate().filter(|(_, word)| !word.is_flag()) {
        let longer = format!("{verb} {}", word.text).trim_start().to_owned();
        let before = position.checked_sub(1).map(|before| words[before]).filter(Word::is_flag);
        let is_value = before.is_some_and(|flag| {
            // Any verb's flag may come first, as in `kubectl -o wide get pods`.
            let known = tool.verbs.keys().find_map(|verb| tool.flag(verb, &flag::corrected(tool, verb, flag.text)));
            known.is_some_and(|flag| flag.takes_next_word())
        });
        if is_value {
            continue;
        }
        if !tool.verbs.contains_key(&longer) {
            break;
        }
        verb = longer;
        positions.push(position);
    }
    (verb, positions)
}
