//! Results go to standard output, and everything else to standard error. A closed pipe is no error.

use std::io::{self, IsTerminal, Write};
use std::sync::OnceLock;

use serde::Serialize;

use super::spinner::{above_spinner, tell};
use super::{Line, Tone};
use crate::error::{Doing, Error, Result};

pub const WIDEST: usize = 100;

/// The first, after which the results are not whole.
static FAILED_WRITE: OnceLock<io::Error> = OnceLock::new();

/// How wide to wrap prose.
pub fn width() -> usize {
    console::Term::stdout().size_checked().map_or(WIDEST, |(_, columns)| usize::from(columns).min(WIDEST))
}

/// Writes exactly this text, for programs to read.
pub fn raw(text: &str) {
    above_spinner(|| {
        if let Err(error) = writeln!(io::stdout(), "{text}") {
            FAILED_WRITE.get_or_init(|| error);
        }
    });
}

/// Whether a result could not be written. A command that has no end of its own stops then.
pub fn has_no_reader() -> bool {
    FAILED_WRITE.get().is_some()
}

/// A file that a full disk cut short must not pass for the whole.
pub fn require_written() -> Result<()> {
    let failure = FAILED_WRITE.get().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
    failure.map_or(Ok(()), Err).doing("write the results")
}

pub fn print(lines: impl IntoIterator<Item = Line>) {
    let painted: Vec<String> = lines.into_iter().map(|line| line.paint(console::colors_enabled())).collect();
    if !painted.is_empty() {
        raw(&painted.join("\n"));
    }
}

pub fn json(value: &impl Serialize) -> Result<()> {
    // JSON leaves these as they are, and a terminal would obey them.
    let escape =
        |c: char| if ('\u{7f}'..='\u{9f}').contains(&c) { format!("\\u{:04x}", u32::from(c)) } else { c.to_string() };
    raw(&serde_json::to_string_pretty(value).doing("write JSON")?.chars().map(escape).collect::<String>());
    Ok(())
}

pub fn show_error(error: &Error) {
    show(Tone::Bad, "error: ", error);
}

pub fn show_warning(warning: &Error) {
    show(Tone::Unsure, "warning: ", warning);
}

fn show(tone: Tone, label: &str, error: &Error) {
    for (index, text) in error.cause.lines().enumerate() {
        tell(
            &Line::new(tone, format!("{:1$}", if index == 0 { label } else { "" }, label.len())).and(Tone::Plain, text),
        );
    }
    for hint in error.next_steps() {
        tell(&Line::new(Tone::Code, "hint: ").and(Tone::Plain, hint));
    }
}

/// `None` when there is nobody to ask.
pub async fn confirm(question: &str) -> Option<bool> {
    if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return None;
    }
    tell(&Line::new(Tone::Strong, format!("{question} [y/N]")));
    let reply = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()?.ok()).await.ok().flatten();
    Some(matches!(reply.unwrap_or_default().trim().to_lowercase().as_str(), "y" | "yes"))
}
