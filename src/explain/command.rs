//! A pipeline, and within it a kubectl command: its verb, its flags, and the command after `--`.

use super::operand::Operands;
use super::shell::{Kind, Token};
use super::vocabulary::{Syntax, VOCABULARY};
use super::{Notes, value};
use crate::text::joined;

/// Words that may stand before `kubectl` in a command that runs it.
const LEAD_INS: [&str; 12] =
    ["podlab", "$", "!", "if", "then", "else", "do", "while", "until", "time", "watch", "sudo"];

#[derive(Debug, Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    kind: Kind,
}

impl Word<'_> {
    fn is_flag(&self) -> bool {
        self.text.len() > 1 && self.text.starts_with('-')
    }

    /// Explains `part` of this word, unless the shell decides what it is.
    fn read(&self, notes: &mut Notes, part: &str, explain: impl FnOnce(&mut Notes)) {
        match self.kind {
            Kind::Unclosed => notes.unknown(part, "unclosed quote"),
            Kind::Expansion if part.ends_with("$(") => {
                notes.known(
                    part,
                    "shell",
                    "The shell runs the command in the brackets first, and puts its output here.",
                );
            }
            Kind::Expansion => notes.known(part, "shell", "The shell puts the value of the variable here first."),
            _ => explain(notes),
        }
    }
}

pub fn pipeline(notes: &mut Notes, tokens: &[Token]) {
    let script = notes.script;
    let words: Vec<Word> = tokens.iter().map(|token| Word { text: script.text(token), kind: token.kind }).collect();
    let stages = || words.split_inclusive(|word| word.kind == Kind::Operator && word.text == "|");
    if stages().all(|stage| kubectl_position(stage).is_none()) {
        return;
    }
    for stage in stages() {
        let words = without_operators(notes, stage);
        match kubectl_position(&words) {
            Some(position) => kubectl(notes, &words[position..]),
            None => program(notes, &words),
        }
    }
}

fn kubectl_position(words: &[Word]) -> Option<usize> {
    let position = words.iter().position(|word| !LEAD_INS.contains(&word.text) && !word.text.contains('='))?;
    (words[position].text == "kubectl").then_some(position)
}

fn without_operators<'a>(notes: &mut Notes, stage: &[Word<'a>]) -> Vec<Word<'a>> {
    let (mut kept, mut words) = (Vec::new(), stage.iter());
    while let Some(word) = words.next() {
        if word.kind != Kind::Operator {
            kept.push(*word);
            continue;
        }
        notes.add(word.text, "shell", VOCABULARY.operators.get(word.text));
        let target = match word.text {
            "<<" | "<<-" => "The line that ends the input.",
            ">" | ">>" | "2>" | "<" => "A file on your machine.",
            _ => continue,
        };
        notes.known(words.next().map_or("", |word| word.text), "shell", target);
    }
    kept
}

fn program(notes: &mut Notes, words: &[Word]) {
    let [program, arguments @ ..] = words else { return };
    let name = program.text.rsplit('/').next().unwrap_or_default();
    program.read(notes, program.text, |notes| notes.add(program.text, "program", VOCABULARY.programs.get(name)));
    for word in arguments {
        let known = VOCABULARY.arguments.get(&format!("{name} {}", word.text)).or(VOCABULARY.arguments.get(word.text));
        let meaning = known.cloned().unwrap_or(format!("An argument for `{name}`, not for kubectl."));
        word.read(notes, word.text, |notes| notes.known(word.text, "argument", meaning));
    }
}

fn kubectl(notes: &mut Notes, words: &[Word]) {
    let [name, words @ ..] = words else { return };
    notes.add(name.text, "program", VOCABULARY.programs.get(name.text));
    let (own, inner) = words.split_at(words.iter().position(|word| word.text == "--").unwrap_or(words.len()));
    if let [dashes, inner @ ..] = inner {
        notes.add(dashes.text, "separator", VOCABULARY.operators.get(dashes.text));
        program(notes, inner);
    }
    let (verb, positions) = find_verb(own);
    let mut operands = Operands::of(VOCABULARY.verbs.get(&verb));
    let mut words = own.iter().enumerate().peekable();
    while let Some((position, word)) = words.next() {
        if let Some(index) = positions.iter().position(|found| *found == position) {
            let so_far = joined(verb.split(' ').take(index + 1), " ");
            notes.add(word.text, "verb", VOCABULARY.verbs.get(&so_far).map(|verb| &verb.means));
        } else if word.is_flag() {
            let next = words.peek().filter(|(next, _)| !positions.contains(next)).map(|(_, word)| *word);
            if flag(notes, &verb, word, next) {
                words.next();
            }
        } else {
            word.read(notes, word.text, |notes| operands.explain(notes, word.text));
        }
    }
}

/// The verb, of one word or two, and where its words stand. It is empty when the vocabulary has none for them.
fn find_verb(words: &[Word]) -> (String, Vec<usize>) {
    let (mut verb, mut positions) = (String::new(), Vec::new());
    for (position, word) in words.iter().enumerate().filter(|(_, word)| !word.is_flag()) {
        let longer = format!("{verb} {}", word.text).trim_start().to_owned();
        let before = position.checked_sub(1).map(|before| words[before]).filter(Word::is_flag);
        let is_value = before.is_some_and(|flag| {
            // Any verb's flag may come first, as in `kubectl -o wide get pods`.
            let known = VOCABULARY.verbs.keys().find_map(|verb| VOCABULARY.flag(verb, flag.text));
            known.is_some_and(|flag| flag.value.is_some())
        });
        if is_value {
            continue;
        }
        if !VOCABULARY.verbs.contains_key(&longer) {
            break;
        }
        verb = longer;
        positions.push(position);
    }
    (verb, positions)
}

/// Returns whether `next` went with the flag.
fn flag(notes: &mut Notes, verb: &str, word: &Word, next: Option<&Word>) -> bool {
    let (mut name, mut attached) = word.text.split_once('=').map_or((word.text, None), |(a, b)| (a, Some(b)));
    if !word.text.starts_with("--") {
        // Letters run together, as in `-it`, until one takes the rest as its value, as in `-oyaml`.
        let mut start = 0;
        for (at, letter) in word.text.char_indices().skip(1) {
            let end = at + letter.len_utf8();
            let (part, rest) = (&word.text[start..end], &word.text[end..]);
            match VOCABULARY.flag(verb, &format!("-{letter}")) {
                Some(flag) if flag.value.is_none() && !rest.is_empty() && !rest.starts_with('=') => {
                    notes.known(part, "flag", &flag.means);
                    start = end;
                    continue;
                }
                Some(_) => {
                    (name, attached) = (part, (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest)))
                }
                None => (name, attached) = (&word.text[start..], (!rest.is_empty()).then_some("")),
            }
            break;
        }
    }
    let spelled = if name.starts_with('-') { name.to_owned() } else { format!("-{name}") };
    let Some(flag) = VOCABULARY.flag(verb, &spelled) else {
        notes.unknown(name, "flag");
        // Whether the next word is this flag's value cannot be known either.
        let doubtful = next.filter(|next| attached.is_none() && !next.is_flag());
        notes.unknown(attached.or(doubtful.map(|next| next.text)).unwrap_or_default(), "value");
        return doubtful.is_some();
    };
    notes.known(name, "flag", &flag.means);
    let next = next.filter(|_| attached.is_none() && flag.value.is_some_and(|value| value != Syntax::OptionalChoice));
    if let Some((word, text)) = attached.map(|text| (word, text)).or(next.map(|next| (next, next.text))) {
        word.read(notes, text, |notes| value::explain(notes, flag, text));
    }
    next.is_some()
}
