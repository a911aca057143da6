//! `podlab start`, `check`, `diff`, `answer`, `hint`, `solution`, `reset` and `stop`. Each sends the tutor one command.

use std::time::Duration;

use super::{App, Exit};
use crate::check::{Verdict, parse_duration};
use crate::engine::Report;
use crate::error::Result;
use crate::tui::pass_on_class_news;
use crate::tutor::{self, Command, Reply, Status, Tutor, View, at_terminal};
use crate::ui::{self, Line, Tone, markdown, step};

#[derive(Debug, clap::Args)]
pub struct Choice {
    /// The lab's id, from `podlab list`
    #[arg(add = super::completions::labs())]
    lab: String,
    /// Begin at this step. The earlier ones are replayed, and earn nothing
    #[arg(long, value_name = "ID")]
    step: Option<String>,
    /// Draw the lab's names and numbers from this seed
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Begin anew, and throw away your saved work on this lab. --step and --seed do so too
    #[arg(long)]
    fresh: bool,
}

impl From<Choice> for tutor::Choice {
    fn from(Choice { lab, step, seed, fresh }: Choice) -> Self {
        Self { lab, step, seed, fresh }
    }
}

#[derive(Debug, clap::Subcommand)]
pub enum LabCommand {
    /// Set a lab up, with any work that you left in it, to go on with `check`, `answer` and `kubectl`
    Start {
        #[command(flatten)]
        choice: Choice,
        /// Return as soon as the objects exist, without waiting for the outcome
        #[arg(long)]
        no_wait: bool,
    },
    /// Grade the current step, and move on if it passes
    Check {
        /// Print the verdicts as one JSON object
        #[arg(long)]
        json: bool,
        /// Keep on until the step passes or this much time, such as 90s, has gone by
        #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
        wait: Option<Duration>,
    },
    /// Show what you have changed in this step
    Diff {
        /// Print the changes as one JSON object
        #[arg(long)]
        json: bool,
    },
    /// Answer the current step's question
    Answer {
        /// Your answer, or the letter of a choice
        #[arg(required = true, allow_negative_numbers = true)]
        text: Vec<String>,
    },
    /// Show the next hint
    Hint,
    /// Show the current step's solutions
    Solution,
    /// Set the lab up afresh, at the current step. Only your own files are kept
    Reset,
    /// Save your work, and remove the lab from the cluster
    Stop {
        /// Wait until the cluster has finished deleting it
        #[arg(long)]
        wait: bool,
    },
}

pub async fn run(app: &App, command: LabCommand) -> Result<Exit> {
    let as_json = matches!(command, LabCommand::Check { json: true, .. } | LabCommand::Diff { json: true });
    let waits = !matches!(command, LabCommand::Start { no_wait: true, .. } | LabCommand::Stop { wait: false });
    let command = match command {
        LabCommand::Start { choice, .. } => Command::Open(choice.into()),
        LabCommand::Check { wait, .. } => Command::Check { wait },
        LabCommand::Answer { text } => Command::Answer(text.join(" ")),
        LabCommand::Diff { .. } => Command::Diff,
        LabCommand::Hint => Command::Hint,
        LabCommand::Solution => Command::Solution,
        LabCommand::Reset => Command::Reset,
        LabCommand::Stop { wait } => Command::Stop { wait },
    };
    at_terminal(app, &app.progress, async |tutor| {
        let sending = async {
            let exit = send(app, tutor, command, as_json, waits).await;
            // On standard error, since the command's own result may be JSON. What is not noted as seen is shown again.
            let note = |lines: Vec<Line>| lines.iter().for_each(|line| app.progress.note(line.paint(false)));
            let _ = pass_on_class_news(tutor, note).await;
            exit
        };
        Ok(app.await_ending(tutor, app.then_leave(tutor, sending).await).await?.0)
    })
    .await
}

async fn send(app: &App, tutor: &Tutor, command: Command, as_json: bool, waits: bool) -> Result<Exit> {
    let is_check = matches!(command, Command::Check { .. });
    let width = ui::width();
    let reply = tutor.send(command).await;
    if let (Err(_), View { status: Status::Trouble(_), report: Some(report), .. }) = (&reply, tutor.view())
        && is_check
    {
        show_report(&report, as_json)?;
    }
    match reply? {
        Reply::Graded(report) => {
            show_report(&report, as_json)?;
            if report.verdict == Verdict::Pass {
                // The step is passed whatever happens now. Without its opening, the next one just gives no partial credit.
                tutor.send(Command::AwaitStep).await.map(drop).unwrap_or_else(|error| app.progress.note(error));
                ui::print([Line::default()].into_iter().chain(introduction(&tutor.view())).filter(|_| !as_json));
            }
            return Ok(report.verdict.into());
        }
        Reply::Answered(answered) => {
            ui::print(step::answered(&answered, width));
            if !answered.is_right {
                return Ok(Exit::Fail);
            }
            let next = answered.next.as_deref().unwrap_or("`podlab check`");
            ui::print(Line::new(Tone::Faint, format!("Next: {next}")).wrap(width, 2));
        }
        Reply::Diff(diff) if as_json => ui::json(&diff)?,
        Reply::Diff(diff) => ui::print(ui::diff::lines(&diff, width)),
        Reply::Markdown(text) => ui::print(markdown::render(&text, width)),
        Reply::Stopped(None) => ui::print([Line::plain("No lab is running.")]),
        Reply::Stopped(Some(lab)) => {
            let rest = if waits { "" } else { " Whatever is left of it goes in a few seconds." };
            ui::print([Line::plain(format!("Stopped {lab}.{rest}"))]);
        }
        _ => {
            if waits {
                tutor.send(Command::AwaitStep).await?;
            }
            ui::print(introduction(&tutor.view()));
        }
    }
    Ok(Exit::Pass)
}

fn show_report(report: &Report, as_json: bool) -> Result<()> {
    if as_json {
        return ui::json(report);
    }
    ui::print(step::verdicts(report, ui::width()));
    Ok(())
}

/// The current step, and what to type next.
fn introduction(view: &View) -> Vec<Line> {
    let Some(lab) = &view.lab else {
        return vec![Line::plain("The server is setting the lab up. `podlab check` waits for it.")];
    };
    let width = ui::width();
    let mut seen = view.checks().map(|report| step::outcome(report, width)).unwrap_or_default();
    seen.extend((!seen.is_empty()).then(Line::default));
    let answer = if view.open_question().is_some() { "`podlab answer TEXT`, then " } else { "" };
    let next = match view.is_finished() {
        true => "`podlab stop` removes the lab, and `podlab` goes on to the next.".to_owned(),
        false => format!(
            "Work with `podlab kubectl …` or `podlab shell`. Next: {answer}`podlab check`. Stuck? `podlab hint`."
        ),
    };
    [step::introduction(lab, width), seen, Line::new(Tone::Faint, next).wrap(width, 0)].concat()
}
