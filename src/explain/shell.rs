//! Splits shell text into pipelines of words, and remembers where each character came from. Nothing is run.

use std::ops::Range;

use regex::{Regex, regex};

/// The longest operators come first, so that `>>` is not read as `>`.
const OPERATORS: [&str; 17] =
    ["2>&1", ">&2", "<<-", "<<<", "2>>", "2>", "&>", "<<", ">>", "&&", "||", "|", ">", "<", ";", "&", "\n"];
/// The operators that join two commands on one line.
pub const JOINERS: [&str; 3] = ["|", "&&", "||"];
const DEEPEST: usize = 16;
/// A placeholder or a group in braces is no longer than this.
const LONGEST_GROUP: usize = 200;

/// A placeholder as manuals write it: `<pod-name>`.
pub fn placeholder() -> &'static Regex {
    regex!(r"<[A-Za-z][-A-Za-z0-9_ ]*[A-Za-z0-9]>")
}

/// A group that the shell expands: `{1..3}` or `{a,b}`.
pub fn braces() -> &'static Regex {
    regex!(r#"\{([0-9]+\.\.[0-9]+|[a-z]\.\.[a-z]|[^{}'" \t\n]*,[^{}'" \t\n]*)\}"#)
}

/// A sum that the shell works out, such as `$((2 * (n + 1)))`.
pub fn arithmetic() -> &'static Regex {
    regex!(r"\$\(\(([^()]|\([^()]*\))*\)\)")
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A word with `$NAME` or `$(…)` in it, whose value only the shell knows.
    Expansion,
    /// A word of which the shell makes several, such as `web-{1..3}`.
    Braces,
    /// A word with something in it that the reader is to replace.
    Placeholder,
    /// A word with `{}` in it, after `xargs`.
    FromInput,
    CurlyQuote,
    /// A word whose quote never closes.
    Unclosed,
    Operator,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub kind: Kind,
    range: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Script {
    /// Every token with its quoting removed, end to end.
    unquoted: String,
    /// For each byte of `unquoted`, its offset in the source.
    origins: Vec<usize>,
    /// Every pipeline, including those within `$(…)`.
    pub pipelines: Vec<Vec<Token>>,
}

impl Script {
    pub fn read(source: &str) -> Self {
        let mut reader = Reader { source, at: 0, script: Self::default() };
        reader.pipelines(0);
        reader.script
    }

    pub fn text(&self, token: &Token) -> &str {
        &self.unquoted[token.range.clone()]
    }

    /// Where a slice of a token's text stands in the source. `None` for an empty one.
    pub fn span_of(&self, part: &str) -> Option<Range<usize>> {
        let start = part.as_ptr().addr().checked_sub(self.unquoted.as_ptr().addr())?;
        let origins = self.origins.get(start..start + part.len())?;
        Some(*origins.first()?..origins.last()? + 1)
    }
}

struct Reader<'a> {
    source: &'a str,
    at: usize,
    script: Script,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn keep(&mut self, length: usize) {
        self.script.unquoted += &self.rest()[..length];
        self.script.origins.extend(self.at..self.at + length);
        self.at += length;
    }

    /// The length of a match that starts here.
    fn ahead(&self, pattern: &Regex) -> Option<usize> {
        let near = &self.rest()[..self.rest().floor_char_boundary(LONGEST_GROUP)];
        pattern.find(near).filter(|found| found.start() == 0).map(|found| found.end())
    }

    fn token(&self, kind: Kind, start: usize) -> Token {
        Token { kind, range: start..self.script.unquoted.len() }
    }

    /// Reads to the end, or past the `)` that closes a substitution.
    fn pipelines(&mut self, depth: usize) {
        let mut tokens = Vec::<Token>::new();
        let mut documents = Vec::new();
        while let Some(next) = self.rest().chars().next() {
            let last = tokens.last().filter(|last| last.kind == Kind::Operator).map(|last| self.script.text(last));
            let is_continued = last.is_some_and(|operator| JOINERS.contains(&operator));
            let opens_document = matches!(last, Some("<<" | "<<-"));
            let starts_word = self.rest().starts_with("<(") || next == '<' && self.ahead(placeholder()).is_some();
            match (next, OPERATORS.into_iter().find(|operator| !starts_word && self.rest().starts_with(operator))) {
                (')', _) if depth > 0 => {
                    self.at += 1;
                    break;
                }
                (' ' | '\t' | '\r' | '(' | ')', _) => self.at += 1,
                ('\\', _) if self.rest().starts_with("\\\n") => self.at += 2,
                ('#', _) => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
                (_, Some(end @ ("\n" | ";" | "&"))) => {
                    self.at += end.len();
                    if end == "\n" {
                        let is_script = self.runs_shell(&tokens);
                        documents.drain(..).for_each(|marker: String| self.document(&marker, is_script, depth));
                    }
                    if !is_continued {
                        self.script.pipelines.push(std::mem::take(&mut tokens));
                    }
                }
                (_, Some(operator)) => {
                    let start = self.script.unquoted.len();
                    self.keep(operator.len());
                    tokens.push(self.token(Kind::Operator, start));
                }
                (_, None) => {
                    let word = self.word(depth);
                    documents.extend(opens_document.then(|| self.script.text(&word).to_owned()));
                    tokens.push(word);
                }
            }
        }
        self.script.pipelines.push(tokens);
    }

    /// Whether a document that is given to this command is a script, as in `ssh node bash -e <<END`.
    fn runs_shell(&self, tokens: &[Token]) -> bool {
        let ends_a_command =
            |token: &Token| token.kind == Kind::Operator && ["&&", "||"].contains(&self.script.text(token));
        let tokens = tokens.rsplit(ends_a_command).next().unwrap_or_default();
        let words = tokens.iter().take_while(|token| token.kind != Kind::Operator).map(|token| self.script.text(token));
        let words: Vec<&str> = words.filter(|word| !word.starts_with('-') || *word == "-c").collect();
        matches!(words[..], [.., "sh" | "bash"] | ["ssh", _])
    }

    fn document(&mut self, marker: &str, is_script: bool, depth: usize) {
        let whole = self.source;
        let mut lines = self.rest().split_inclusive('\n').peekable();
        let length: usize = std::iter::from_fn(|| lines.next_if(|line| line.trim() != marker)).map(str::len).sum();
        let end = self.at + length;
        if is_script && depth < DEEPEST {
            self.source = &whole[..end];
            // A `)` of a `case` ends one reading early.
            while self.at < end {
                self.pipelines(depth + 1);
            }
        }
        self.source = whole;
        self.at = end + lines.next().map_or(0, str::len);
    }

    fn word(&mut self, depth: usize) -> Token {
        let start = self.script.unquoted.len();
        let mut kind = Kind::Word;
        let mut quote = None;
        // A word ends at its first `$(`, as far as explaining goes: the command within has pieces of its own.
        let mut cut = None;
        while let Some(next) = self.rest().chars().next() {
            let after = self.rest().chars().nth(1);
            match (quote, next, after) {
                (None, '<', _) if let Some(length) = self.ahead(placeholder()) => {
                    kind = Kind::Placeholder;
                    self.keep(length);
                }
                (None | Some('"'), '$', _) if let Some(length) = self.ahead(arithmetic()) => {
                    kind = Kind::Expansion;
                    self.keep(length);
                }
                (None, '<', Some('(')) | (None | Some('"'), '$', Some('(')) => {
                    self.keep(2);
                    cut.get_or_insert(self.token(Kind::Expansion, start));
                    if depth < DEEPEST {
                        self.pipelines(depth + 1);
                    }
                }
                (None, ' ' | '\t' | '\r' | '\n' | '|' | '&' | ';' | '<' | '>' | ')', _) => break,
                (None, '\'' | '"', _) => (quote, self.at) = (Some(next), self.at + 1),
                (Some(open), ..) if open == next => (quote, self.at) = (None, self.at + 1),
                (Some('\''), ..) => self.keep(next.len_utf8()),
                (_, '\\', Some('\n')) => self.at += 2,
                (None, '\\', Some(escaped)) | (_, '\\', Some(escaped @ ('"' | '\\' | '$' | '`'))) => {
                    self.at += 1;
                    self.keep(escaped.len_utf8());
                }
                _ => {
                    kind = match (quote, next, after) {
                        _ if kind != Kind::Word => kind,
                        (_, '$', Some('a'..='z' | 'A'..='Z' | '0'..='9' | '_' | '{' | '@' | '?')) | (_, '`', _) => {
                            Kind::Expansion
                        }
                        (None, '{', _) if self.ahead(braces()).is_some() => Kind::Braces,
                        (None, '‘' | '’' | '“' | '”', _) => Kind::CurlyQuote,
                        _ => kind,
                    };
                    self.keep(next.len_utf8());
                }
            }
        }
        let word = cut.unwrap_or(self.token(kind, start));
        if quote.is_some() { Token { kind: Kind::Unclosed, ..word } } else { word }
    }
}
