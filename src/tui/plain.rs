//! The tutor without a terminal: it prints what changes, and reads a command from each line of input.

use tokio::sync::mpsc;

use super::page::{Page, lab_lines};
use crate::engine::CheckReport;
use crate::error::Result;
use crate::tutor::{Action, Choice, Command, Reply, State, Status, Tutor, View};
use crate::ui::{self, Line, Tone, markdown, step};

const USAGE: &str = "Type `answer TEXT`, `hint`, `why`, `diff`, `solution`, `reset`, `list`, `open LAB` or `quit`. \
    Use `podlab kubectl` in another terminal.";

const DRILL_USAGE: &str =
    "Type `hint`, `why`, `diff`, `solution`, `reset`, `next` or `quit`. Use `podlab kubectl` in another terminal.";

/// What has been printed so far.
#[derive(Default)]
struct Printed {
    view: View,
    /// The namespace, the step, and whether the lab is finished.
    place: Option<(String, String, bool)>,
    checks: Vec<CheckReport>,
    wait: Option<String>,
}

/// `None` for `quit`.
fn understand(line: &str) -> Option<Command> {
    let (word, rest) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
    Some(match (word, rest) {
        ("quit", "") => return None,
        ("hint", "") => Command::Hint,
        ("why", "") => Command::Why,
        ("diff", "") => Command::Diff,
        ("solution", "") => Command::Solution,
        ("reset", "") => Command::Reset,
        ("list", "") => Command::Labs,
        ("next", "") => Command::Next,
        ("hand", note) => Command::Hand(note.to_owned()),
        ("open", lab) => Command::Open(Choice::of(lab)),
        ("answer", text) => Command::Answer(text.to_owned()),
        _ => Command::Answer(line.to_owned()),
    })
}

fn print_page(lines: Vec<Line>) {
    ui::print(lines.into_iter().chain([Line::default()]));
}

fn print_reply(reply: Result<Reply>) {
    match reply {
        Ok(reply) if let Some(labs) = lab_lines(&reply, ui::width()) => {
            ui::print(labs.into_iter().map(|(_, line)| line))
        }
        Ok(Reply::Hand { is_up: true }) => ui::print([Line::plain("You have asked for help.")]),
        Ok(Reply::Hand { is_up: false }) => ui::print([Line::plain("You have left the help queue.")]),
        reply => Page::of(reply).into_iter().for_each(|page| print_page(page.lines(None, ui::width()))),
    }
}

impl Printed {
    fn print_checks(&mut self, checks: &[CheckReport], width: usize) {
        let is_news = |(position, check): &(usize, &CheckReport)| {
            !check.is_pending
                && self.checks.get(*position).is_none_or(|told| told.is_pending || told.verdict != check.verdict)
        };
        ui::print(checks.iter().enumerate().filter(is_news).flat_map(|(_, check)| step::check(check, width)));
        self.checks = checks.to_vec();
    }

    fn catch_up(&mut self, view: &View) {
        let width = ui::width();
        for report in view.passed_since(&std::mem::replace(&mut self.view, view.clone())) {
            self.print_checks(&report.checks, width);
            print_page(step::passed(report, None, width));
        }
        let wait = if let Status::Waiting(why) = &view.status { Some(format!("{why}…")) } else { None };
        if std::mem::replace(&mut self.wait, wait) != self.wait {
            ui::print(self.wait.iter().map(Line::plain));
        }
        let Some(lab) = &view.lab else { return };
        let place = Some((lab.namespace.clone(), lab.record.step.clone(), lab.record.is_finished));
        if std::mem::replace(&mut self.place, place) != self.place {
            let drill = view.drill.as_ref().filter(|_| view.is_working());
            ui::print(drill.map(|drill| Line::new(Tone::Faint, ui::drill::pace(drill, 0))));
            ui::print(step::introduction(lab, width));
            if view.is_working() {
                ui::print(Line::new(Tone::Faint, if drill.is_some() { DRILL_USAGE } else { USAGE }).wrap(width, 0));
            }
            self.checks.clear();
        }
        if let Some(report) = view.checks() {
            let is_first = self.checks.is_empty();
            self.print_checks(&report.checks, width);
            ui::print(step::remarks(report, width).into_iter().filter(|_| is_first));
        }
    }
}

/// Passes the instructor's messages and released help to `print`, and tells the tutor that they have been seen.
pub async fn pass_on_class_news(tutor: &Tutor, print: impl Fn(Vec<Line>)) -> Result<()> {
    let view = tutor.view();
    print(view.class.iter().flat_map(|class| &class.messages).map(|message| step::message(&message.text)).collect());
    if let Some(dismissal) = view.offer(Action::Dismiss) {
        tutor.send(dismissal.command).await?;
    }
    let Some(handout) = view.handout else { return Ok(()) };
    print(markdown::render(&handout.newest_first(), ui::width()));
    tutor.send(Command::Shown(handout.receipt)).await.map(drop)
}

pub async fn run(tutor: &Tutor) -> Result<()> {
    let (sender, mut input) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut lines = std::io::stdin().lines().map_while(Result::ok).filter(|line| !line.trim().is_empty());
        lines.try_for_each(|line| sender.blocking_send(line))
    });
    let mut views = tutor.watch();
    let mut printed = Printed::default();
    loop {
        let view = views.borrow_and_update().clone();
        let has_news = (&view.class, &view.handout) != (&printed.view.class, &printed.view.handout);
        printed.catch_up(&view);
        if has_news {
            // A server that is away is told later, when the same news is shown again.
            let _ = pass_on_class_news(tutor, ui::print).await;
        }
        let command = match view.status {
            _ if view.state != State::Working => return Ok(()),
            // Nobody is here to mend it.
            Status::Trouble(error) => return Err(error),
            Status::Ready if view.is_over() => Command::Next,
            // A script's lines are meant for a lab that is ready. When they run out, another terminal can go on.
            status => tokio::select! {
                biased;
                _ = views.changed() => continue,
                Some(line) = input.recv(), if !matches!(status, Status::Busy(_)) => match understand(&line) {
                    Some(command) => command,
                    None => return Ok(()),
                },
            },
        };
        if matches!(command, Command::Open(_)) {
            ui::print(tutor.view().unsaved.iter().map(|part| Line::plain(format!("This drops {part}."))));
        }
        print_reply(tutor.send(command).await);
    }
}
