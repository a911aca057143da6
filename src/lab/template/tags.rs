//! Splits a template into its tags and their tokens, by the rules of Tera's lexer, which is private.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    /// Its offset in the template.
    pub at: usize,
    pub text: &'a str,
}

impl Token<'_> {
    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
    }

    pub fn is_literal(&self) -> bool {
        self.text.starts_with(|c: char| c.is_ascii_digit() || "'\"`".contains(c))
    }

    pub fn end(&self) -> usize {
        self.at + self.text.len()
    }
}

#[derive(Debug)]
pub struct Tag<'a> {
    /// The offset of its opening.
    pub at: usize,
    /// It is `{% … %}`, and not `{{ … }}`.
    pub is_statement: bool,
    pub tokens: Vec<Token<'a>>,
}

type Pattern = LazyLock<Option<Regex>>;

static OPENING: Pattern = LazyLock::new(|| Regex::new(r"\{[{%#]-?").ok());
static RAW: Pattern = LazyLock::new(|| Regex::new(r"^-?[ \t\n\r\f]*raw[ \t\n\r\f]*-?%\}").ok());
static END_RAW: Pattern = LazyLock::new(|| Regex::new(r"\{%-?[ \t\n\r\f]*endraw[ \t\n\r\f]*-?%\}").ok());

fn find<'a>(pattern: &Pattern, text: &'a str) -> Option<regex::Match<'a>> {
    pattern.as_ref()?.find(text)
}

/// The length of the token at the start of `rest`. `None` at the end, and for a string that is never closed.
fn token_length(rest: &str) -> Option<usize> {
    let run = |from: usize, is_part: fn(&u8) -> bool| from + rest.bytes().skip(from).take_while(is_part).count();
    match rest.chars().next()? {
        quote @ ('\'' | '"' | '`') => {
            let mut is_escaped = false;
            let closing = rest.char_indices().skip(1).find(|(_, c)| {
                let closes = !is_escaped && *c == quote;
                is_escaped = !is_escaped && *c == '\\';
                closes
            });
            closing.map(|(at, _)| at + 1)
        }
        '0'..='9' => {
            let whole = run(0, u8::is_ascii_digit);
            Some(if rest[whole..].starts_with('.') { run(whole + 1, u8::is_ascii_digit) } else { whole })
        }
        'a'..='z' | 'A'..='Z' | '_' => Some(run(0, |byte| byte.is_ascii_alphanumeric() || *byte == b'_')),
        _ if rest.starts_with("...") => Some(3),
        other => Some(other.len_utf8()),
    }
}

/// Reads from `at` to `closing`, and moves `at` past it.
fn tokens<'a>(template: &'a str, at: &mut usize, closing: &str) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    loop {
        let rest = template[*at..].trim_ascii_start();
        *at = template.len() - rest.len();
        if let Some(after) = rest.strip_prefix('-').unwrap_or(rest).strip_prefix(closing) {
            *at = template.len() - after.len();
            return tokens;
        }
        let Some(length) = token_length(rest) else {
            *at = template.len();
            return tokens;
        };
        tokens.push(Token { at: *at, text: &rest[..length] });
        *at += length;
    }
}

/// Comments and raw blocks are passed over. One that is never closed ends the tags, and Tera reports it.
pub fn tags(template: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let opening = find(&OPENING, &template[at..])?;
            let (start, is_statement) = (at + opening.start(), opening.as_str().starts_with("{%"));
            at += opening.end();
            if opening.as_str().starts_with("{#") {
                at += template[at..].find("#}")? + 2;
            } else if is_statement && let Some(raw) = find(&RAW, &template[at..]) {
                at += raw.end();
                at += find(&END_RAW, &template[at..])?.end();
            } else {
                let tokens = tokens(template, &mut at, if is_statement { "%}" } else { "}}" });
                return Some(Tag { at: start, is_statement, tokens });
            }
        }
    })
}
