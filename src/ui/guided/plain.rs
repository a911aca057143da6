//! The tutor without a terminal: it prints what changes, and reads a request from each line of input.

use async_trait::async_trait;
use tokio::sync::mpsc;

use super::{Choice, Frontend, Page, Request, View};
use crate::engine::CheckReport;
use crate::error::{Error, Result};
use crate::ui::{self, Line, Tone};

const USAGE: &str = "Type `answer TEXT`, `hint`, `why`, `solution`, `reset`, `list`, `open LAB` or `quit`. \
    Use `podlab kubectl` in another terminal.";

const DRILL_USAGE: &str =
    "Type `hint`, `why`, `solution`, `reset`, `next` or `quit`. Use `podlab kubectl` in another terminal.";

pub struct Plain {
    input: mpsc::Receiver<String>,
    /// The site and the step that were last introduced.
    step: Option<(String, String)>,
    checks: Vec<CheckReport>,
}

impl Plain {
    pub fn open() -> Self {
        let (sender, input) = mpsc::channel(1);
        std::thread::spawn(move || {
            std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.blocking_send(line))
        });
        Self { input, step: None, checks: Vec::new() }
    }
}

fn understand(line: &str) -> Option<Request> {
    let (word, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
    Some(match (word, rest) {
        ("", _) => return None,
        ("hint", "") => Request::Hint,
        ("why", "") => Request::Why,
        ("solution", "") => Request::Solution,
        ("reset", "") => Request::Reset,
        ("list", "") => Request::List,
        ("quit", "") => Request::Quit,
        ("next", "") => Request::Next,
        ("hand", note) => Request::Hand(note.to_owned()),
        ("open", lab) => Request::Open(lab.to_owned()),
        ("answer", text) => Request::Answer(text.to_owned()),
        _ => Request::Answer(line.to_owned()),
    })
}

#[async_trait(?Send)]
impl Frontend for Plain {
    fn is_attended(&self) -> bool {
        false
    }

    fn width(&self) -> usize {
        ui::width()
    }

    fn show(&mut self, view: &View) {
        let (Some(attempt), width) = (&view.attempt, self.width()) else { return };
        let step = Some((attempt.site.id.clone(), attempt.record.step.clone()));
        if step != self.step {
            ui::print(view.pace.iter().map(|pace| Line::new(Tone::Faint, pace.label(0))));
            let usage = if view.pace.is_some() { DRILL_USAGE } else { USAGE };
            ui::print(
                ui::step::introduction(attempt, width).into_iter().chain(Line::new(Tone::Faint, usage).wrap(width, 0)),
            );
            (self.step, self.checks) = (step, Vec::new());
        }
        let Some(report) = &view.report else { return };
        let is_news = |(position, check): &(usize, &CheckReport)| {
            !check.is_pending
                && self.checks.get(*position).is_none_or(|told| told.is_pending || told.verdict != check.verdict)
        };
        ui::print(
            report.checks.iter().enumerate().filter(is_news).flat_map(|(_, check)| ui::step::check(check, width)),
        );
        if self.checks.is_empty() {
            ui::print(ui::step::remarks(report, width));
        }
        self.checks.clone_from(&report.checks);
    }

    fn turn_to(&mut self, page: Page) {
        ui::print(page(self.width()).into_iter().chain([Line::default()]));
    }

    fn offer(&mut self, labs: Vec<Choice>) {
        ui::print(labs.iter().map(|(_, line)| line(self.width())));
    }

    fn open_shell(&mut self, _: std::process::Command) -> Result<()> {
        Err(Error::input("a shell needs a terminal").hint("run `podlab shell` in one"))
    }

    async fn request(&mut self) -> Request {
        while let Some(line) = self.input.recv().await {
            if let Some(request) = understand(&line) {
                return request;
            }
        }
        // The learner can still work, and answer, from another terminal.
        std::future::pending().await
    }
}
