//! Tera, held to limits. A template sees its context, and neither the environment nor the file system.

use std::io::{self, Write};
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use regex::Regex;
use serde_json::{Map, Value};
use tera::{Kwargs, State, Tera};

use super::yaml::LARGEST_FILE;

const TIME_LIMIT: Duration = Duration::from_secs(2);
const LONGEST_RANGE: i64 = 1000;

#[derive(Debug)]
pub struct TemplateError {
    pub line: usize,
    pub column: usize,
    pub cause: String,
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

fn short_range(arguments: Kwargs, _: &State) -> tera::TeraResult<Vec<i64>> {
    let (start, end) = (arguments.get::<i64>("start")?.unwrap_or(0), arguments.must_get::<i64>("end")?);
    let step = arguments.get::<usize>("step_by")?.unwrap_or(1).max(1);
    if end.saturating_sub(start) > LONGEST_RANGE {
        return Err(tera::Error::message(format!("a range may span {LONGEST_RANGE} at most")));
    }
    Ok((start..end).step_by(step).collect())
}

/// These can fill the memory in one step, before the time limit notices.
static TERA: LazyLock<Tera> = LazyLock::new(|| {
    let mut tera = Tera::new();
    tera.register_function("range", short_range);
    for name in ["replace", "indent", "join"] {
        tera.register_filter(name, move |_: tera::Value, _: Kwargs, _: &State| -> tera::TeraResult<String> {
            Err(tera::Error::message(format!("the filter `{name}` is not available in labs")))
        });
    }
    tera
});
static ASSIGNMENT: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\{%[-+]?\s*(set|component)").ok());

pub fn render(template: &str, context: &Map<String, Value>) -> Result<String, TemplateError> {
    let at_start = |cause: &str| TemplateError { line: 1, column: 1, cause: cause.to_owned() };
    if !["{{", "{%", "{#"].iter().any(|opening| template.contains(opening)) {
        return Ok(template.to_owned());
    }
    if let Some(found) = ASSIGNMENT.as_ref().and_then(|pattern| pattern.find(template)) {
        let line = template[..found.start()].matches('\n').count() + 1;
        return Err(TemplateError { line, ..at_start("`set` and `component` are not available in labs; use `vars`") });
    }
    let context = tera::Context::from_serialize(context).map_err(|error| at_start(&error.to_string()))?;
    let (source, (sender, receiver)) = (template.to_owned(), mpsc::channel());
    // Tera cannot be stopped, so a runaway is left to its thread, which ends with the process.
    std::thread::spawn(move || {
        let mut output = Bounded(Vec::new());
        let _ = sender.send(TERA.render_str_to(&source, &context, false, &mut output).map(|()| output.0));
    });
    let rendered = receiver.recv_timeout(TIME_LIMIT).map_err(|_| at_start("the template ran past the limit of 2 s"))?;
    rendered.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).map_err(|error| match error.kind() {
        tera::ErrorKind::SyntaxError(report) | tera::ErrorKind::RenderingError(report) => {
            let (line, column) = (report.span().start_line, report.span().start_col);
            let culprit = template.lines().nth(line.saturating_sub(1)).and_then(|text| text.chars().nth(column));
            let cause = if culprit == Some('\u{a0}') {
                "a no-break space, where it needs a plain one"
            } else {
                report.message()
            };
            TemplateError { line, column: column + 1, cause: format!("template: {}", crate::text::shorten(cause, 300)) }
        }
        tera::ErrorKind::Io(_) => at_start("the template's output passed the limit of 2 MiB"),
        _ => at_start(&format!("template: {error}")),
    })
}
