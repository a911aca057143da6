//! A pipeline: its operators, the programs that run others, and the scripts that they are given.

use super::shell::{JOINERS, Kind, Script, Token};
use super::vocabulary::VOCABULARY;
use super::word::Word;
use super::{Notes, Piece, command};

/// Words that may stand before a command, and are not explained.
const LEAD_INS: [&str; 11] = ["podlab", "$", "!", "{", "if", "elif", "then", "else", "do", "while", "until"];
const SHELLS: [&str; 2] = ["sh", "bash"];
const DEEPEST: usize = 4;

pub fn script(text: &str, depth: usize) -> Vec<Piece> {
    let script = Script::read(text);
    let mut notes = Notes { script: &script, pieces: Vec::new() };
    for tokens in &script.pipelines {
        let before = notes.pieces.len();
        if !(Pipeline { depth, kind: None }).explain(&mut notes, tokens) {
            notes.pieces.truncate(before);
        }
    }
    notes.pieces.sort_by_key(|piece| piece.span.start);
    notes.pieces
}

struct Pipeline {
    /// How many scripts the pipeline is nested in.
    depth: usize,
    /// The kind of the objects that the pipeline's last kubectl printed.
    kind: Option<&'static str>,
}

fn is_assignment(word: &Word) -> bool {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    word.text.split_once('=').is_some_and(|(name, _)| is_name(name))
}

fn without_operators<'a>(notes: &mut Notes, stage: &[Word<'a>]) -> Vec<Word<'a>> {
    let mut kept = Vec::new();
    let mut words = stage.iter();
    while let Some(word) = words.next() {
        if word.kind != Kind::Operator {
            kept.push(*word);
            continue;
        }
        notes.add(word.text, "shell", VOCABULARY.operators.get(word.text));
        let target = match (word.text, words.as_slice().first().map(|word| word.text)) {
            ("<<" | "<<-", _) => "The line that ends the input.",
            ("<<<", _) => "The input.",
            (">" | "2>" | "&>", Some("/dev/null")) => "Nowhere: it is thrown away.",
            (">" | ">>" | "2>" | "2>>" | "&>" | "<", _) => "A file where the shell runs.",
            _ => continue,
        };
        notes.known(words.next().map_or("", |word| word.text), "shell", target);
    }
    kept
}

fn argument(notes: &mut Notes, program: &str, word: &Word) {
    let known = VOCABULARY.arguments.get(&format!("{program} {}", word.text)).or(VOCABULARY.arguments.get(word.text));
    let meaning = known.cloned().unwrap_or(format!("An argument for `{program}`."));
    word.read(notes, word.text, |notes| notes.known(word.text, "argument", meaning));
}

impl Pipeline {
    /// Like the methods below, this returns whether a tool is run.
    fn explain(&mut self, notes: &mut Notes, tokens: &[Token]) -> bool {
        let script = notes.script;
        let words: Vec<Word> = tokens.iter().map(|token| Word { text: script.text(token), kind: token.kind }).collect();
        let mut runs_tool = false;
        for stage in words.split_inclusive(|word| word.kind == Kind::Operator && JOINERS.contains(&word.text)) {
            let words = without_operators(notes, stage);
            let start = words.iter().take_while(|word| LEAD_INS.contains(&word.text)).count();
            runs_tool |= self.command(notes, words[start..].to_vec());
        }
        runs_tool
    }

    fn command(&mut self, notes: &mut Notes, mut words: Vec<Word>) -> bool {
        let mut at = 0;
        let mut runs_tool = false;
        while let Some(first) = words.get(at).copied() {
            let name = first.text.rsplit('/').next().unwrap_or_default();
            let rest = &mut words[at + 1..];
            if is_assignment(&first) {
                let meaning = "Sets an environment variable for this command.";
                first.read(notes, first.text, |notes| notes.known(first.text, "shell", meaning));
                at += 1;
            } else if let Some(tool) = VOCABULARY.tool(name) {
                let alias = if name == "k" { "The usual alias of `kubectl`. " } else { "" };
                notes.known(first.text, "program", [alias, &tool.means].concat());
                at += 1 + command::explain(notes, name, tool, rest, &mut self.kind);
                runs_tool = true;
            } else if let Some(runner) = VOCABULARY.runners.get(name) {
                notes.known(first.text, "program", &runner.means);
                let mut own = 0;
                while let Some(flag) = rest.get(own).filter(|word| word.is_flag()) {
                    own += 1 + usize::from(runner.flags_with_values.iter().any(|known| known == flag.text));
                }
                let (own, inner) = rest.split_at_mut((own + runner.operands).min(rest.len()));
                own.iter().for_each(|word| argument(notes, name, word));
                if name == "xargs" {
                    let takes_input = |word: &&mut Word| word.text.contains("{}");
                    inner.iter_mut().filter(takes_input).for_each(|word| word.kind = Kind::FromInput);
                }
                if let ([script], "ssh" | "watch") = (&*inner, name)
                    && self.inner_script(notes, script)
                {
                    return true;
                }
                at += 1 + own.len();
            } else {
                first.read(notes, first.text, |notes| notes.add(first.text, "program", VOCABULARY.programs.get(name)));
                for (position, word) in rest.iter().enumerate() {
                    let is_script = SHELLS.contains(&name) && rest[..position].last().is_some_and(|it| it.text == "-c");
                    if is_script && self.inner_script(notes, word) {
                        runs_tool = true;
                    } else {
                        argument(notes, name, word);
                    }
                }
                break;
            }
        }
        runs_tool
    }

    /// Explains a word that another shell will read as a script.
    fn inner_script(&self, notes: &mut Notes, word: &Word) -> bool {
        let is_readable = word.kind == Kind::Word && self.depth < DEEPEST;
        let pieces = if is_readable { script(word.text, self.depth + 1) } else { Vec::new() };
        pieces.iter().for_each(|piece| notes.adopt(&word.text[piece.span.clone()], piece));
        !pieces.is_empty()
    }
}
