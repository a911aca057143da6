//! Says what is awaited: a spinner on a terminal, and plain lines elsewhere.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::{Line, Tone};
use crate::progress::{Progress, Update};

/// A log gets the news within a wait no more often than this, and only when it has changed.
const LOG_INTERVAL: Duration = Duration::from_secs(10);

struct Wait {
    what: String,
    bar: Option<ProgressBar>,
    last_logged: Instant,
    /// The news that a log has last been given.
    logged: String,
}

static WAIT: Mutex<Option<Wait>> = Mutex::new(None);

fn wait() -> MutexGuard<'static, Option<Wait>> {
    WAIT.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Output ends the wait that it was waited for. The spinner returns with the next news.
pub(super) fn above_spinner(write: impl FnOnce()) {
    if let Some(bar) = wait().as_mut().and_then(|wait| wait.bar.take()) {
        bar.finish_and_clear();
    }
    write();
}

fn spin(wait: &mut Wait, detail: &str) {
    let bar = wait.bar.get_or_insert_with(|| {
        let style = ProgressStyle::with_template("{spinner} {elapsed:>3} {wide_msg}")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let bar = ProgressBar::new_spinner().with_style(style).with_finish(ProgressFinish::AndClear);
        bar.enable_steady_tick(Duration::from_millis(120));
        bar
    });
    let message = Line::plain(&wait.what).and(Tone::Faint, format!("  {detail}"));
    bar.set_message(message.paint(console::colors_enabled_stderr()));
}

pub fn progress() -> Progress {
    let on_terminal = std::io::stderr().is_terminal();
    Progress::new(move |update| {
        let logged = match (update, &mut *wait()) {
            (Update::Note(text), _) => Some(text),
            (Update::Awaiting(what), Some(wait)) if wait.what == what && (wait.bar.is_some() || !on_terminal) => None,
            (Update::Awaiting(what), current) => {
                let wait = current.insert(Wait { what, bar: None, last_logged: Instant::now(), logged: String::new() });
                on_terminal.then(|| spin(wait, "")).is_none().then(|| wait.what.clone())
            }
            (Update::Detail(detail), Some(wait)) if on_terminal => {
                spin(wait, &detail);
                None
            }
            (Update::Detail(detail), Some(wait))
                if wait.last_logged.elapsed() >= LOG_INTERVAL && wait.logged != detail =>
            {
                wait.last_logged = Instant::now();
                wait.logged.clone_from(&detail);
                Some(format!("  {detail}"))
            }
            (Update::Detail(_), _) => None,
        };
        if let Some(text) = logged {
            tell(&Line::plain(text));
        }
    })
}

/// Takes the spinner off the screen.
pub fn stop() {
    above_spinner(|| ());
}

pub(super) fn tell(line: &Line) {
    above_spinner(|| drop(writeln!(std::io::stderr(), "{}", line.paint(console::colors_enabled_stderr()))));
}
