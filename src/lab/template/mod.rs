//! Tera, held to limits. A template sees its variables, and neither the environment nor the file system.

mod child;
mod fill;
#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use serde_json::{Map, Value};
use tera::Context;

pub use self::child::serve_templates_if_child;
use self::child::{Child, Definition};
use self::fill::{TemplateError, fill};

const TIME_LIMIT: Duration = Duration::from_secs(2);
const LAB_TIME_LIMIT: Duration = Duration::from_secs(20);
const LARGEST_LAB: usize = 32 << 20;

/// The template that gives `text` back.
pub fn literal(text: &str) -> String {
    let opens_tag = |at: usize| text[at + 1..].starts_with(['{', '%', '#']);
    let piece = |(at, c): (usize, char)| if c == '{' && opens_tag(at) { r#"{{ "{" }}"#.to_owned() } else { c.into() };
    text.char_indices().map(piece).collect()
}

/// Whether each tag is only a name, as in `{{ node.name }}`. Such a template costs no more than its text and its output.
fn only_names_variables(template: &str) -> bool {
    let is_name = |tag: &str| tag.len() < 100 && tag.bytes().all(|c| c.is_ascii_alphanumeric() || b"_.".contains(&c));
    let begins_with_name = |rest: &str| rest.split_once("}}").is_some_and(|(tag, _)| is_name(tag.trim_ascii()));
    !template.contains("{%") && template.split("{{").skip(1).all(begins_with_name)
}

/// Renders the templates of one lab, which share their variables and their limits.
pub struct Renderer {
    /// A lab that is part of podlab is known to be cheap, so its templates need no child process.
    is_trusted: bool,
    definitions: Vec<Definition>,
    /// The same variables in Tera's form.
    context: Context,
    time_limit: Duration,
    time_spent: Duration,
    bytes_written: usize,
    child: Option<Child>,
}

impl Renderer {
    pub fn new(is_trusted: bool) -> Self {
        Self {
            is_trusted,
            definitions: Vec::new(),
            context: Context::new(),
            time_limit: TIME_LIMIT,
            time_spent: Duration::ZERO,
            bytes_written: 0,
            child: None,
        }
    }

    /// Returns whether the name is new.
    pub fn define(&mut self, name: &str, value: Value) -> bool {
        let is_new = !self.context.contains_key(name);
        self.context.insert(name.to_owned(), &value);
        self.definitions.push((name.to_owned(), value));
        is_new
    }

    pub fn variables(&self) -> Map<String, Value> {
        self.definitions.iter().cloned().collect()
    }

    pub fn render(&mut self, template: &str) -> Result<String, TemplateError> {
        if !["{{", "{%", "{#"].iter().any(|opening| template.contains(opening)) {
            return self.count(template.to_owned());
        }
        let began = Instant::now();
        let text = if self.is_trusted || only_names_variables(template) {
            fill(template, &self.context)?
        } else {
            let child = self.child.take().map_or_else(Child::take, Ok);
            let child = child.map_err(|error| {
                TemplateError::of_whole(format!("could not start to fill the template in: {error}"))
            })?;
            self.child.insert(child).fill(template, &self.definitions, self.time_limit)?
        };
        self.time_spent += began.elapsed();
        self.count(text)
    }

    /// Holds a text to the lab's limits, whether or not it came from a template.
    pub fn count(&mut self, text: String) -> Result<String, TemplateError> {
        self.bytes_written += text.len();
        if self.bytes_written > LARGEST_LAB {
            let cause = format!("the lab's texts and manifests passed the limit of {} MiB in all", LARGEST_LAB >> 20);
            return Err(TemplateError::of_whole(cause));
        }
        if self.time_spent > LAB_TIME_LIMIT {
            let cause = format!("the lab's templates ran past the limit of {} s in all", LAB_TIME_LIMIT.as_secs());
            return Err(TemplateError::of_whole(cause));
        }
        Ok(text)
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.child.take().into_iter().for_each(Child::give_back);
    }
}
