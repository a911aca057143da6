//! A word of a command, and what is said of one whose value the shell or the reader decides.

use super::Notes;
use super::shell::{BRACES, Kind, PLACEHOLDER};

/// What a word processor or a web page puts in place of `-` or `--`.
pub const PASTED_DASHES: [char; 3] = ['–', '—', '−'];

#[derive(Debug, Clone, Copy)]
pub struct Word<'a> {
    pub text: &'a str,
    pub kind: Kind,
}

/// No object's name has capitals, and no number has.
pub fn is_placeholder(word: &str) -> bool {
    word.chars().all(|c| c.is_ascii_uppercase() || c == '_')
}

fn made_of_braces(text: &str) -> String {
    let mut groups = BRACES.iter().flat_map(|braces| braces.find_iter(text));
    let (Some(group), None) = (groups.next(), groups.next()) else {
        return "The shell makes several words of this.".to_owned();
    };
    let (before, inside, after) =
        (&text[..group.start()], group.as_str().trim_matches(['{', '}']), &text[group.end()..]);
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
        match self.kind {
            Kind::Word | Kind::Operator => explain(notes),
            Kind::Unclosed => notes.unknown(part, "unclosed quote"),
            Kind::Expansion if part.ends_with("<(") => {
                notes.known(
                    part,
                    "shell",
                    "The shell runs the command in the brackets, and gives its output as a file.",
                );
            }
            Kind::Expansion if part.ends_with("$(") => {
                notes.known(
                    part,
                    "shell",
                    "The shell runs the command in the brackets first, and puts its output here.",
                );
            }
            Kind::Expansion => notes.known(part, "shell", "The shell works out what stands here first."),
            Kind::Braces => notes.known(part, "shell", made_of_braces(part)),
            Kind::FromInput => notes.known(part, "shell", "`xargs` puts a line of its input here."),
            Kind::Placeholder => {
                let name = PLACEHOLDER.as_ref().and_then(|it| it.find(part)).map_or(part, |found| found.as_str());
                notes.known(part, "placeholder", format!("Put your own word in place of `{name}`, with no brackets."));
            }
            Kind::CurlyQuote => notes.known(
                part,
                "pasted quote",
                "A curly quote, as word processors make. The shell takes it for a letter: type a straight one.",
            ),
        }
    }
}
