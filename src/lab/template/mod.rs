//! Tera, held to limits. A template sees its variables, and neither the environment nor the file system.

mod meter;
mod metered;
mod tags;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, LazyLock, mpsc};
use std::time::{Duration, Instant};

use serde_json::{Map, Value};
use tera::{Context, Kwargs, State, Tera, TeraResult};

use self::metered::{Call, Metered};
use super::yaml::LARGEST_FILE;
use crate::error::Error;
use crate::text::shorten;

const TIME_LIMIT: Duration = Duration::from_secs(2);
const LAB_TIME_LIMIT: Duration = Duration::from_secs(20);
const LARGEST_LAB: usize = 32 << 20;
const LONGEST_RANGE: i64 = 1000;
/// Enough for the most `elif`s around the deepest expression, in a build with no optimisation.
const STACK: usize = 64 << 20;

#[derive(Debug)]
pub struct TemplateError {
    pub line: usize,
    pub column: usize,
    pub cause: String,
    /// Whether a tag is at fault, and not the template or the lab as a whole.
    is_in_tag: bool,
}

impl TemplateError {
    fn at(template: &str, offset: usize, cause: impl Into<String>) -> Self {
        let before = template.get(..offset).unwrap_or(template);
        let column = before.chars().rev().take_while(|c| *c != '\n').count() + 1;
        Self { line: before.matches('\n').count() + 1, column, cause: cause.into(), is_in_tag: false }
    }

    fn in_tag(template: &str, offset: usize, cause: impl Display) -> Self {
        Self { is_in_tag: true, ..Self::at(template, offset, format!("template: {cause}")) }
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

fn short_range(arguments: Kwargs, _: &State) -> TeraResult<Vec<i64>> {
    let (start, end) = (arguments.get::<i64>("start")?.unwrap_or(0), arguments.must_get::<i64>("end")?);
    let step = arguments.get::<usize>("step_by")?.unwrap_or(1).max(1);
    if end.saturating_sub(start) > LONGEST_RANGE {
        return Err(tera::Error::message(format!("a range may span {LONGEST_RANGE} at most")));
    }
    Ok((start..end).step_by(step).collect())
}

static TERA: LazyLock<Tera> = LazyLock::new(|| {
    let mut tera = Tera::new();
    tera.register_function("range", short_range);
    tera.register_filter(meter::NAME, meter::meter);
    // These multiply their input by an argument, so they can fill the memory between two meters.
    for name in ["replace", "indent", "join"] {
        tera.register_filter(name, move |_: tera::Value, _: Kwargs, _: &State| -> TeraResult<String> {
            Err(tera::Error::message(format!("the filter `{name}` is not available in labs")))
        });
    }
    tera
});

/// Tera has no list of its names, but refuses a template that has one which it lacks, even where it never runs.
fn exists(call: Call, name: &str) -> bool {
    let usage = match call {
        Call::Filter => format!("0 | {name}"),
        Call::Function => format!("{name}()"),
        Call::Test => format!("0 is {name}"),
    };
    TERA.render_str(&format!("{{% if false %}}{{{{ {usage} }}}}{{% endif %}}"), &Context::new(), false).is_ok()
}

fn explain(error: &tera::Error, template: &str, metered: &Metered) -> TemplateError {
    match error.kind() {
        tera::ErrorKind::SyntaxError(report) | tera::ErrorKind::RenderingError(report) => {
            let offset = metered.original(report.span().range.start);
            let is_no_break = template.get(offset..).is_some_and(|rest| rest.starts_with('\u{a0}'));
            let cause = if is_no_break { "a no-break space, where it needs a plain one" } else { report.message() };
            TemplateError::in_tag(template, offset, shorten(cause, 300))
        }
        tera::ErrorKind::Io(_) => TemplateError::at(template, 0, "the template's output passed the limit of 2 MiB"),
        _ => TemplateError::in_tag(template, 0, shorten(&error.to_string(), 300)),
    }
}

/// The template that gives `text` back.
pub fn literal(text: &str) -> String {
    let opens_tag = |at: usize| text[at + 1..].starts_with(['{', '%', '#']);
    let piece = |(at, c): (usize, char)| if c == '{' && opens_tag(at) { r#"{{ "{" }}"#.to_owned() } else { c.into() };
    text.char_indices().map(piece).collect()
}

/// Renders the templates of one lab, which share their variables and their limits.
#[derive(Debug, Default)]
pub struct Renderer {
    variables: Map<String, Value>,
    /// The same in Tera's form, kept so that no template has to convert them all.
    context: Arc<Context>,
    work: usize,
    written: usize,
    time: Duration,
    /// Tests of the other limits raise `TIME_LIMIT` by this, so that a busy machine does not change their result.
    extra_time: Duration,
    /// Hands work to the thread that runs the templates, once there is one.
    worker: Option<mpsc::Sender<Job>>,
}

type Job = Box<dyn FnOnce() + Send>;

/// Tera cannot be stopped, so a slow template is left to this thread, which the meter ends.
fn start_worker() -> io::Result<mpsc::Sender<Job>> {
    let (sender, jobs) = mpsc::channel::<Job>();
    std::thread::Builder::new().stack_size(STACK).spawn(|| jobs.into_iter().for_each(|job| job()))?;
    Ok(sender)
}

impl Renderer {
    /// Returns whether the name is new.
    pub fn define(&mut self, name: &str, value: Value) -> bool {
        Arc::make_mut(&mut self.context).insert(name.to_owned(), &value);
        self.variables.insert(name.to_owned(), value).is_none()
    }

    pub fn into_variables(self) -> Map<String, Value> {
        self.variables
    }

    pub fn render(&mut self, template: &str) -> Result<String, TemplateError> {
        let has_tags = ["{{", "{%", "{#"].iter().any(|opening| template.contains(opening));
        let text = if has_tags { self.run(template)? } else { template.to_owned() };
        self.count(text)
    }

    /// Holds a text to the lab's limits, whether or not it came from a template.
    pub fn count(&mut self, text: String) -> Result<String, TemplateError> {
        self.written += text.len();
        if self.written > LARGEST_LAB {
            let cause = format!("the lab's texts and manifests passed the limit of {} MiB in all", LARGEST_LAB >> 20);
            return Err(TemplateError::at("", 0, cause));
        }
        if self.time > LAB_TIME_LIMIT {
            let cause = format!("the lab's templates ran past the limit of {} s in all", LAB_TIME_LIMIT.as_secs());
            return Err(TemplateError::at("", 0, cause));
        }
        Ok(text)
    }

    fn run(&mut self, template: &str) -> Result<String, TemplateError> {
        let at_start = |cause: String| TemplateError::at(template, 0, cause);
        let metered =
            Metered::of(template, exists).map_err(|(offset, cause)| TemplateError::in_tag(template, offset, cause))?;
        let (source, context, work_left) = (metered.text(), self.context.clone(), meter::MOST_WORK - self.work);
        let (sender, receiver) = mpsc::channel();
        let worker = self.worker.take().map_or_else(start_worker, Ok);
        let worker = worker.map_err(|error| at_start(format!("could not start to render the template: {error}")))?;
        // A worker is kept only while it answers, so it is there to take this.
        let _ = worker.send(Box::new(move || {
            meter::WORK_LEFT.set(work_left);
            let (began, mut output) = (Instant::now(), Bounded(Vec::new()));
            let rendered = TERA.render_str_to(&source, &context, false, &mut output).map(|()| output.0);
            // While it is shared, the next `define` would copy every variable.
            drop(context);
            let _ = sender.send((rendered, meter::WORK_LEFT.get(), began.elapsed()));
        }));
        let (rendered, work_left, took) = receiver
            .recv_timeout(TIME_LIMIT + self.extra_time)
            .map_err(|_| at_start(format!("the template ran past the limit of {} s", TIME_LIMIT.as_secs())))?;
        self.worker = Some(worker);
        (self.work, self.time) = (meter::MOST_WORK - work_left, self.time + took);
        let bytes = rendered.map_err(|error| explain(&error, template, &metered))?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
