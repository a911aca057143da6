//! A flag in any of its spellings, and which text is its value.

use super::Notes;
use super::shell::Kind;
use super::vocabulary::{Flag, Tool};
use super::word::{PASTED_DASHES, Word};
use crate::text::{joined, shell_word};

/// A longer command is not repeated for each of its pasted dashes.
const MOST_CORRECTED: usize = 40;

/// A flag's value, which is a part of `word`.
pub struct FlagValue<'a> {
    pub flag: &'static Flag,
    pub word: Word<'a>,
    pub text: &'a str,
}

/// The word, with hyphens in place of a pasted dash.
pub fn corrected(tool: &Tool, verb: &str, word: &str) -> String {
    let Some(bare) = word.strip_prefix(PASTED_DASHES) else { return word.to_owned() };
    let bare = bare.trim_start_matches(PASTED_DASHES).trim_start_matches('-');
    let name = bare.split('=').next().unwrap_or(bare);
    let are_letters = name.chars().all(|letter| tool.flag(verb, &format!("-{letter}")).is_some());
    let is_long = name.len() > 1 && (tool.flag(verb, &format!("--{name}")).is_some() || !are_letters);
    format!("{}{bare}", if is_long { "--" } else { "-" })
}

pub fn corrected_line(program: &str, tool: &Tool, verb: &str, words: &[Word]) -> Option<String> {
    let spell = |word: &Word| {
        let text = corrected(tool, verb, word.text);
        let is_plain = !text.contains(|c: char| !c.is_ascii_alphanumeric() && !"-=,./:".contains(c));
        if is_plain { text } else { shell_word(&text) }
    };
    let is_whole = words.len() <= MOST_CORRECTED && words.iter().all(|word| word.kind == Kind::Word);
    is_whole.then(|| format!("{program} {}", joined(words.iter().map(spell), " ")))
}

/// The last flag of the word, and any value that is attached. Letters run together, as in `-it`, until one takes the
/// rest as its value, as in `-oyaml`.
fn split<'a>(notes: &mut Notes, (tool, verb): (&Tool, &str), word: &'a str) -> (&'a str, Option<&'a str>) {
    let mut start = 0;
    for (at, letter) in word.char_indices().skip(1).filter(|_| word.starts_with('-') && !word.starts_with("--")) {
        let end = at + letter.len_utf8();
        let part = &word[start..end];
        let rest = &word[end..];
        match tool.flag(verb, &format!("-{letter}")) {
            Some(flag) if flag.value.is_none() && !rest.is_empty() && !rest.starts_with('=') => {
                notes.known(part, "flag", &flag.means);
                start = end;
            }
            Some(_) => return (part, (!rest.is_empty()).then(|| rest.strip_prefix('=').unwrap_or(rest))),
            None => return (&word[start..], (!rest.is_empty()).then_some("")),
        }
    }
    word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)))
}

/// Adds the flag's value to `values`, and returns whether `next` went with it. `line` gives the command without pasted dashes.
pub fn explain<'a>(
    notes: &mut Notes,
    (tool, verb): (&'static Tool, &str),
    word: Word<'a>,
    next: Option<Word<'a>>,
    values: &mut Vec<FlagValue<'a>>,
    line: impl FnOnce() -> Option<String>,
) -> bool {
    let (name, attached) = split(notes, (tool, verb), word.text);
    let is_pasted = name.starts_with(PASTED_DASHES);
    let spelled = if is_pasted || name.starts_with('-') { corrected(tool, verb, name) } else { format!("-{name}") };
    // Of letters that run together, only the last can take the next word.
    let last_letter = || tool.flag(verb, &format!("-{}", spelled.chars().last()?));
    let flag = tool.flag(verb, &spelled).or_else(|| last_letter().filter(|_| is_pasted && !spelled.starts_with("--")));
    if is_pasted {
        let right = line().unwrap_or(spelled.clone());
        let meaning = format!("A dash as word processors make, so this is not taken for a flag. Type `{right}`.");
        notes.known(name, "pasted dash", meaning);
    } else {
        notes.add(name, "flag", flag.map(|flag| &flag.means));
    }
    let Some(flag) = flag else {
        // Whether the next word is this flag's value cannot be known either.
        let doubtful = next.filter(|next| attached.is_none() && !next.is_flag());
        notes.unknown(attached.or(doubtful.map(|next| next.text)).unwrap_or_default(), "value");
        return doubtful.is_some();
    };
    let next = next.filter(|_| attached.is_none() && flag.takes_next_word());
    let given = attached.map(|text| (word, text)).or(next.map(|next| (next, next.text)));
    values.extend(given.map(|(word, text)| FlagValue { flag, word, text }));
    next.is_some()
}
