//! A word of a command, and what is said of one whose value the shell or the reader decides.

use super::Notes;
use super::shell::{Kind, arithmetic, braces, placeholder};

/// What a word processor or a web page puts in place of `-` or `--`.
pub const PASTED_DASHES: [char; 3] = ['–', '—', '−'];
const CURLY_QUOTE: &str =
    "A curly quote, as word processors make. The shell takes it for a letter: type a straight one.";

#[derive(Debug, Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub kind: Kind,
}

/// A word in capitals is a placeholder, since no object's name and no number has any.
pub fn is_placeholder(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

fn expansion(text: &str) -> &'static str {
    match text {
        _ if arithmetic().is_match(text) => "The shell does the arithmetic in the brackets, and puts the result here.",
        _ if text.ends_with("<(") => "The shell runs the command in the brackets, and gives its output as a file.",
        _ if text.ends_with("$(") => "The shell runs the command in the brackets first, and puts its output here.",
        _ => "The shell works out what stands here first.",
    }
}

fn made_of_braces(text: &str) -> String {
    let mut groups = braces().find_iter(text);
    let (Some(group), None) = (groups.next(), groups.next()) else {
        return "The shell makes several words of this.".to_owned();
    };
    let before = &text[..group.start()];
    let inside = group.as_str().trim_matches(['{', '}']);
    let after = &text[group.end()..];
    let word = |part: &str| format!("`{before}{part}{after}`");
    match inside.split_once("..").filter(|_| !inside.contains(',')) {
        Some((first, last)) => format!("The shell makes a word for each step, from {} to {}.", word(first), word(last)),
        None => format!("The shell makes a word of each: {}.", crate::text::joined(inside.split(',').map(word), ", ")),
    }
}

impl Word<'_> {
    pub fn is_flag(&self) -> bool {
        self.text.chars().count() > 1 && (self.text.starts_with('-') || self.text.starts_with(PASTED_DASHES))
    }

    /// Explains `part` of this word, unless it is not what the program would get.
    pub fn read(&self, notes: &mut Notes, part: &str, explain: impl FnOnce(&mut Notes)) {
        let (role, meaning) = match self.kind {
            Kind::Word | Kind::Operator => return explain(notes),
            Kind::Unclosed => return notes.unknown(part, "unclosed quote"),
            Kind::Expansion => ("shell", expansion(part).to_owned()),
            Kind::Braces => ("shell", made_of_braces(part)),
            Kind::FromInput => ("shell", "`xargs` puts a line of its input here.".to_owned()),
            Kind::Placeholder => {
                let name = placeholder().find(part).map_or(part, |found| found.as_str());
                ("placeholder", format!("Put your own word in place of `{name}`, with no brackets."))
            }
            Kind::CurlyQuote => ("pasted quote", CURLY_QUOTE.to_owned()),
        };
        notes.known(part, role, meaning);
    }
}
