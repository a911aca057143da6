//! Refuses what Tera cannot do within bounds, and puts the meter wherever a template can multiply a value.
//!
//! Tera limits how deep expressions and blocks nest, and nothing else. So the meter goes on what each loop and list
//! comprehension runs over, on each item that a comprehension makes, on each filter's input, and on all that a
//! `filter` block collects, which does not pass the limit on output.

use std::collections::BTreeSet;

use super::meter::{ITEM, NAME};
use super::tags::{Tag, Token, tags};

/// Tera's parser recurses once for each.
pub const MOST_ELIFS: usize = 1000;
const MOST_WORDS: usize = 1000;

/// An offset in the template, and the cause.
pub type Refusal = (usize, String);

/// The ways to call something by its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Call {
    Filter,
    Function,
    Test,
}

pub struct Metered<'a> {
    template: &'a str,
    /// Text to put in at offsets of the template.
    insertions: Vec<(usize, String)>,
    exists: fn(Call, &str) -> bool,
    known: BTreeSet<(Call, &'a str)>,
    /// How many `elif`s were open when each open `if` began.
    ifs: Vec<usize>,
    elifs: usize,
    /// For each open loop, where its tag begins and which insertion holds its meter.
    loops: Vec<(usize, usize)>,
    filter_blocks: usize,
}

/// An open bracket.
struct Bracket {
    /// The offset just after it.
    inside: usize,
    part: Part,
}

/// How far `[ITEM for NAME in LIST if CONDITION]` has come. Any other bracket stays at `Item`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Item,
    Name,
    List,
    Condition,
}

fn loop_meter(each: usize) -> String {
    format!(")|{NAME}(each={each}) ")
}

/// Tera refuses a tag that is not, and a bracket put into one could make it sound.
fn is_balanced(tokens: &[Token]) -> bool {
    let depth = tokens.iter().try_fold(0usize, |depth, token| match token.text {
        "(" | "[" | "{" => Some(depth + 1),
        ")" | "]" | "}" => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}

impl<'a> Metered<'a> {
    /// `exists` tells whether Tera has a filter, function or test.
    pub fn of(template: &'a str, exists: fn(Call, &str) -> bool) -> Result<Self, Refusal> {
        let mut metered = Self {
            template,
            insertions: Vec::new(),
            exists,
            known: BTreeSet::new(),
            ifs: Vec::new(),
            elifs: 0,
            loops: Vec::new(),
            filter_blocks: 0,
        };
        tags(template).try_for_each(|tag| metered.tag(&tag))?;
        metered.insertions.sort_by_key(|(at, _)| *at);
        Ok(metered)
    }

    pub fn text(&self) -> String {
        let (mut text, mut copied) = (String::new(), 0);
        for (at, inserted) in &self.insertions {
            text.extend([&self.template[copied..*at], inserted.as_str()]);
            copied = *at;
        }
        text + &self.template[copied..]
    }

    /// The offset in the template for one in `text`.
    pub fn original(&self, offset: usize) -> usize {
        let mut added = 0;
        for (at, inserted) in &self.insertions {
            if offset < at + added + inserted.len() {
                return (offset - added).min(*at);
            }
            added += inserted.len();
        }
        offset - added
    }

    fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.insertions.push((at, text.into()));
    }

    fn tag(&mut self, tag: &Tag<'a>) -> Result<(), Refusal> {
        if tag.tokens.iter().filter(|token| token.is_word()).count() > MOST_WORDS {
            return Err((tag.at, format!("one tag may have {MOST_WORDS} words at most")));
        }
        let (Some(first), Some(last)) = (tag.tokens.first(), tag.tokens.last()) else { return Ok(()) };
        if !is_balanced(&tag.tokens) {
            return Ok(());
        }
        if tag.is_statement {
            return self.statement(tag, first, last.end());
        }
        let is_collected = self.filter_blocks > 0;
        self.insertions.extend(is_collected.then(|| (first.at, "(".to_owned())));
        self.expression(&tag.tokens, true)?;
        self.insertions.extend(is_collected.then(|| (last.end(), format!(")|{NAME} "))));
        Ok(())
    }

    fn statement(&mut self, tag: &Tag<'a>, keyword: &Token, end: usize) -> Result<(), Refusal> {
        let rest = &tag.tokens[1..];
        match keyword.text {
            "set" | "set_global" | "component" | "<" => {
                return Err((tag.at, "`set` and `component` are not available in labs; use `vars`".to_owned()));
            }
            name @ ("include" | "extends" | "block") => {
                return Err((tag.at, format!("`{name}` is not available in labs, where each template stands alone")));
            }
            "if" => {
                self.ifs.push(self.elifs);
                self.expression(rest, true)?;
            }
            "elif" if self.elifs == MOST_ELIFS => {
                return Err((tag.at, format!("an `if` and those around it may have {MOST_ELIFS} `elif`s at most")));
            }
            "elif" => {
                self.elifs += 1;
                self.expression(rest, true)?;
            }
            "endif" => self.elifs = self.ifs.pop().unwrap_or(0),
            "for" => {
                if let Some(list) = rest.iter().position(|token| token.text == "in") {
                    self.insert(rest[list].end(), " (");
                    self.expression(&rest[list + 1..], true)?;
                    self.loops.push((tag.at, self.insertions.len()));
                    self.insert(end, loop_meter(ITEM));
                }
            }
            "endfor" => {
                // In a `filter` block, each turn may add all the text of the loop's body.
                if let Some((start, meter)) = self.loops.pop().filter(|_| self.filter_blocks > 0) {
                    self.insertions[meter].1 = loop_meter(tag.at - start);
                }
            }
            "filter" => {
                self.filter_blocks += 1;
                self.insert(keyword.end(), " ");
                self.filter(keyword.end(), rest.first())?;
                self.expression(rest.get(1..).unwrap_or_default(), false)?;
                self.insert(end, format!("|{NAME} "));
            }
            "endfilter" => self.filter_blocks = self.filter_blocks.saturating_sub(1),
            _ => {}
        }
        Ok(())
    }

    /// Tera's own report quotes the whole line for each use of a name that it lacks, which can take gigabytes.
    fn require(&mut self, call: Call, name: Option<&Token<'a>>) -> Result<(), Refusal> {
        match name.filter(|name| name.is_word()) {
            Some(name) if self.known.insert((call, name.text)) && !(self.exists)(call, name.text) => {
                let what = format!("{call:?}").to_lowercase();
                Err((name.at, format!("there is no {what} `{}`", crate::text::shorten(name.text, 60))))
            }
            _ => Ok(()),
        }
    }

    /// Meters the input of the filter `name`, which follows the offset `at`.
    fn filter(&mut self, at: usize, name: Option<&Token<'a>>) -> Result<(), Refusal> {
        let splits = name.is_some_and(|name| name.text == "split");
        self.insert(at, if splits { format!("{NAME}(each={ITEM})|") } else { format!("{NAME}|") });
        self.require(Call::Filter, name)
    }

    /// `for`, `in` and `if` are keywords only where an operator can stand. Elsewhere Tera takes them for names.
    fn expression(&mut self, tokens: &[Token<'a>], mut wants_value: bool) -> Result<(), Refusal> {
        let (mut tokens, mut brackets) = (tokens.iter().peekable(), Vec::<Bracket>::new());
        while let Some(token) = tokens.next() {
            wants_value = match token.text {
                "(" | "[" | "{" => {
                    brackets.push(Bracket { inside: token.end(), part: Part::Item });
                    true
                }
                ")" | "]" | "}" => {
                    if brackets.pop().is_some_and(|bracket| bracket.part == Part::List) {
                        self.insert(token.at, loop_meter(ITEM));
                    }
                    false
                }
                "|" => {
                    self.filter(token.end(), tokens.next_if(|name| name.is_word()))?;
                    false
                }
                "." => tokens.next_if(|name| name.is_word()).is_none(),
                "is" if !wants_value => {
                    tokens.next_if(|next| next.text == "not");
                    self.require(Call::Test, tokens.next_if(|name| name.is_word()))?;
                    false
                }
                "not" => wants_value,
                "<" if wants_value => return Err((token.at, "components are not available in labs".to_owned())),
                "__tera_context" => return Err((token.at, "`__tera_context` is not available in labs".to_owned())),
                _ if token.is_word() && wants_value => {
                    let is_called = tokens.peek().is_some_and(|next| next.text == "(");
                    self.require(Call::Function, is_called.then_some(token))?;
                    false
                }
                _ => {
                    if let Some(bracket) = brackets.last_mut() {
                        self.comprehension(bracket, token);
                    }
                    !token.is_literal()
                }
            };
        }
        Ok(())
    }

    fn comprehension(&mut self, bracket: &mut Bracket, operator: &Token) {
        match (bracket.part, operator.text) {
            (Part::Item, "for") => {
                self.insert(bracket.inside, "(");
                self.insert(operator.at, format!(")|{NAME} "));
                bracket.part = Part::Name;
            }
            (Part::Name, "in") => {
                self.insert(operator.end(), " (");
                bracket.part = Part::List;
            }
            (Part::List, "if") => {
                self.insert(operator.at, loop_meter(ITEM));
                bracket.part = Part::Condition;
            }
            _ => {}
        }
    }
}
