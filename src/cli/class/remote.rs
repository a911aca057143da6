//! The lab commands in a shared class, where the server holds the attempt and this podlab only asks and shows.

use std::time::{Duration, Instant};

use futures::StreamExt;

use super::news::tell_news;
use super::requests::{act, lab_states};
use crate::check::Verdict;
use crate::class::learner::Enrolment;
use crate::class::shared::{LabCommand, LabState, Reply, Status, no_lab};
use crate::cli::{App, Command, Exit, check};
use crate::engine::{Attempt, Report};
use crate::error::{Error, Result};
use crate::ui::{self, Line, Tone, markdown, step};

/// After this, a check that is still measuring is `unknown`.
const MEASURING_LIMIT: Duration = Duration::from_mins(2);
/// Which attempt, and how many of its passed steps the learner has been shown.
const TOLD: &str = "told";

pub fn note_told(enrolment: &Enrolment, attempt: &Attempt, count: usize) -> Result<()> {
    enrolment.remember(TOLD, &(attempt.record.id, count))
}

/// The first state in which the server is not busy, or of which `is_enough`.
async fn settled(app: &App, enrolment: &Enrolment, is_enough: impl Fn(&LabState) -> bool) -> Result<LabState> {
    let mut lab_states = lab_states(enrolment);
    while let Some(lab_state) = lab_states.next().await.transpose()? {
        match &lab_state.status {
            Status::Busy(what) if !is_enough(&lab_state) => app.progress.awaiting(what),
            _ => return Ok(lab_state),
        }
    }
    Err(Error::environment("the class's server has stopped"))
}

fn current_attempt(app: &App, lab_state: &LabState) -> Result<Attempt> {
    match (&lab_state.status, &lab_state.current) {
        (Status::Trouble(why), _) => {
            Err(Error::environment(why)
                .hint("`podlab reset` sets the lab up again; if that fails, tell the instructor"))
        }
        (Status::Locked, Some(current)) => {
            Err(Error::input(format!("the instructor has locked {}", current.record.lab)))
        }
        (_, Some(current)) => current.attempt(&app.home),
        (_, None) => Err(no_lab()),
    }
}

fn introduce(attempt: &Attempt, lab_state: &LabState) {
    let width = ui::width();
    if attempt.record.is_finished {
        let next = Line::new(Tone::Faint, "`podlab stop` removes the lab, and `podlab` goes on with the class.");
        return ui::print(step::conclusion(attempt, width).into_iter().chain([Line::default(), next]));
    }
    let seen = lab_state.graded.clone().map(|graded| step::outcome(&graded.into(), width)).unwrap_or_default();
    let next = "Work with `podlab kubectl …` or `podlab shell`. Next: `podlab answer TEXT` or `podlab check`. Stuck? `podlab hint`.";
    ui::print([step::introduction(attempt, width), seen, Line::new(Tone::Faint, next).wrap(width, 0)].concat());
}

/// For an error that comes after the server has agreed to a request.
fn already_taken(error: Error) -> Error {
    error.within("the server has taken the request, and its result could not be fetched")
}

async fn set_up(app: &App, enrolment: &Enrolment, command: &LabCommand, no_wait: bool) -> Result<()> {
    act(enrolment, command).await?;
    if no_wait {
        ui::print([Line::plain("The server is setting the lab up. `podlab check` waits for it.")]);
        return Ok(());
    }
    let lab_state = settled(app, enrolment, |_| false).await.map_err(already_taken)?;
    let attempt = current_attempt(app, &lab_state)?;
    enrolment.borrow_cluster().await.map_err(already_taken)?;
    introduce(&attempt, &lab_state);
    note_told(enrolment, &attempt, lab_state.passed.len())
}

/// The server passes a step the moment that it is done. So this first tells of any pass that the learner has not
/// been shown, which makes a run of commands read as it does on their own cluster.
async fn check(app: &App, enrolment: &Enrolment, args: &check::Args) -> Result<Exit> {
    let mut lab_state = settled(app, enrolment, |_| false).await?;
    let (began, wait, mut lab_states) = (Instant::now(), args.wait.unwrap_or_default(), lab_states(enrolment));
    let report = loop {
        let graded = lab_state.graded.clone().map(Report::from);
        if let (Status::Trouble(_), Some(report)) = (&lab_state.status, &graded) {
            check::show(args, report)?;
        }
        let attempt = current_attempt(app, &lab_state)?;
        let told = enrolment
            .recall::<(i64, usize)>(TOLD)?
            .filter(|(id, _)| *id == attempt.record.id)
            .map_or(0, |(_, count)| count);
        let passed = lab_state.passed.get(told).or(lab_state.passed.last().filter(|_| attempt.record.is_finished));
        if let Some(passed) = passed {
            note_told(enrolment, &attempt, lab_state.passed.len().min(told + 1))?;
            break Report::from(passed.clone());
        }
        let is_measuring = graded.iter().flat_map(|report| &report.checks).any(|check| check.is_pending);
        let is_open = graded
            .as_ref()
            .is_none_or(|report| report.verdict == Verdict::Pass || report.verdict == Verdict::Unknown && is_measuring);
        let left = (if is_open || lab_state.status != Status::Ready { wait + MEASURING_LIMIT } else { wait })
            .saturating_sub(began.elapsed());
        app.progress.awaiting(format!("Grading the step `{}`", attempt.record.step));
        match tokio::time::timeout(left, lab_states.next()).await {
            Ok(Some(next)) => lab_state = next?,
            _ => {
                break graded.unwrap_or_else(|| Report::unknown(&attempt.record.lab, attempt.step(), "not graded yet"));
            }
        }
    };
    check::show(args, &report)?;
    if report.verdict == Verdict::Pass {
        // So that the next step has been noted as it stands before the learner acts on it.
        let lab_state = settled(app, enrolment, |_| false).await?;
        if let Some(attempt) = current_attempt(app, &lab_state).ok().filter(|_| !args.json) {
            ui::print([Line::default()]);
            introduce(&attempt, &lab_state);
        }
    }
    Ok(report.verdict.into())
}

async fn perform(app: &App, enrolment: &Enrolment, command: &Command) -> Result<Exit> {
    let show = |reply: Reply| ui::print(markdown::render(&reply.text, ui::width()));
    match command {
        Command::Check(args) => return check(app, enrolment, args).await,
        Command::Start(args) => {
            set_up(app, enrolment, &LabCommand::Open { lab: args.choice.lab.clone() }, args.no_wait).await?
        }
        Command::Hint => show(act(enrolment, &LabCommand::Hint).await?),
        Command::Solution => show(act(enrolment, &LabCommand::Solution).await?),
        Command::Answer(args) => {
            current_attempt(app, &settled(app, enrolment, |_| false).await?)?;
            let reply = act(enrolment, &LabCommand::Answer { text: args.text.join(" ") }).await?;
            ui::print(step::answered(Some(&reply.text), reply.is_right, ui::width()));
            if !reply.is_right {
                return Ok(Exit::Fail);
            }
            ui::print([Line::new(Tone::Faint, "Next: `podlab check`")]);
        }
        Command::Stop(args) => {
            let current = settled(app, enrolment, |lab_state| lab_state.current.is_some()).await?.current;
            act(enrolment, &LabCommand::Stop).await?;
            settled(app, enrolment, |lab_state| !args.wait && lab_state.current.is_none())
                .await
                .map_err(already_taken)?;
            ui::print([Line::plain(
                current.map_or("No lab is running.".to_owned(), |current| format!("Stopped {}.", current.record.lab)),
            )]);
        }
        _ => set_up(app, enrolment, &LabCommand::Reset, false).await?,
    }
    Ok(Exit::Pass)
}

pub async fn run(app: &App, enrolment: &Enrolment, command: &Command) -> Result<Exit> {
    let exit = perform(app, enrolment, command).await?;
    let handout = lab_states(enrolment).next().await.and_then(Result::ok).map(|lab_state| lab_state.handout);
    tell_news(app, enrolment, &handout.unwrap_or_default()).map(|()| exit)
}
