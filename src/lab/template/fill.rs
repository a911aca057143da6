//! Fills one template in with Tera, and says where it is wrong. Only the size of the output is bounded here.

use std::io::{self, Write};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use tera::{Context, ErrorKind, Kwargs, State, Tera, TeraResult};

use crate::error::Error;
use crate::lab::yaml::LARGEST_FILE;
use crate::text::shorten;

const LONGEST_RANGE: i64 = 1000;

static TERA: LazyLock<Tera> = LazyLock::new(|| {
    let mut tera = Tera::new();
    tera.register_function("range", short_range);
    tera
});

#[derive(Debug, Serialize, Deserialize)]
pub struct TemplateError {
    pub line: usize,
    pub column: usize,
    pub cause: String,
    /// Whether a tag is at fault, and not the template or the lab as a whole.
    is_in_tag: bool,
}

impl TemplateError {
    pub fn of_whole(cause: String) -> Self {
        Self { line: 1, column: 1, cause, is_in_tag: false }
    }

    fn in_tag(line: usize, column: usize, cause: &str) -> Self {
        Self { line, column, cause: format!("template: {}", shorten(cause, 300)), is_in_tag: true }
    }

    /// Adds to `error`, which tells of this one, how to keep text from being taken for a template.
    pub fn hinting(&self, error: Error) -> Error {
        match self.is_in_tag {
            true => error.hint("braces that are meant for another program go between `{% raw %}` and `{% endraw %}`"),
            false => error,
        }
    }
}

struct Bounded(Vec<u8>);

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.0.len() + bytes.len() > LARGEST_FILE {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Unlike Tera's own `range`, this is empty when its start is past its end.
fn short_range(arguments: Kwargs, _: &State) -> TeraResult<Vec<i64>> {
    let start = arguments.get::<i64>("start")?.unwrap_or(0);
    let end = arguments.must_get::<i64>("end")?;
    let step = arguments.get::<usize>("step_by")?.unwrap_or(1).max(1);
    if end.saturating_sub(start) > LONGEST_RANGE {
        return Err(tera::Error::message(format!("a range may span {LONGEST_RANGE} at most")));
    }
    Ok((start..end).step_by(step).collect())
}

pub fn fill(template: &str, variables: &Context) -> Result<String, TemplateError> {
    let mut output = Bounded(Vec::new());
    TERA.render_str_to(template, variables, false, &mut output).map_err(|error| explain(&error, template))?;
    Ok(String::from_utf8_lossy(&output.0).into_owned())
}

fn explain(error: &tera::Error, template: &str) -> TemplateError {
    match error.kind() {
        ErrorKind::SyntaxError(report) | ErrorKind::RenderingError(report) => {
            let span = report.span();
            let is_no_break = template.get(span.range.start..).is_some_and(|rest| rest.starts_with('\u{a0}'));
            let cause = if is_no_break { "a no-break space, where it needs a plain one" } else { report.message() };
            TemplateError::in_tag(span.start_line, span.start_col + 1, cause)
        }
        ErrorKind::Io(_) => TemplateError::of_whole("the template's output passed the limit of 2 MiB".to_owned()),
        _ => {
            let text = error.to_string();
            read_report(&text).unwrap_or_else(|| TemplateError::in_tag(1, 1, &text))
        }
    }
}

/// Tera tells of an unknown name only in prose: `error: CAUSE`, and on the next line `--> TEMPLATE:LINE:COLUMN`.
fn read_report(report: &str) -> Option<TemplateError> {
    let (cause, rest) = report.strip_prefix("error: ")?.split_once('\n')?;
    let mut numbers = rest.lines().next()?.split(':').skip(1).flat_map(str::parse);
    Some(TemplateError::in_tag(numbers.next()?, numbers.next()?, cause))
}
