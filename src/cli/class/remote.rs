//! The lab commands in a shared class, where the server holds the attempt and this podlab only asks and shows.

use std::time::{Duration, Instant};

use futures::StreamExt;
use futures::stream::{self, LocalBoxStream};

use super::news::tell_news;
use crate::check::Verdict;
use crate::class::Tagged;
use crate::class::learner::Enrolment;
use crate::class::shared::{Act, Desk, Reply, Status, no_lab};
use crate::cli::{App, Command, Exit, check};
use crate::engine::{Attempt, Report};
use crate::error::{Error, Result};
use crate::ui::{self, Line, Tone, markdown, step};

/// Keeps a busy desk within a learner's allowance of requests.
const DESK_PAUSE: Duration = Duration::from_millis(400);
/// An answer that has to be read from the cluster takes the longest.
const ACT_LIMIT: Duration = Duration::from_mins(1);
/// After this, a check that is still measuring is `unknown`.
const MEASURING_LIMIT: Duration = Duration::from_mins(2);
/// Which attempt, and how many of its passed steps the learner has been shown.
const TOLD: &str = "told";

pub async fn act(enrolment: &Enrolment, act: &Act) -> Result<Reply> {
    enrolment.client.post_within(ACT_LIMIT, "desk", act).await
}

/// The desk as it is now, and then as it changes. It goes on after an error.
pub fn desks(enrolment: &Enrolment) -> LocalBoxStream<'_, Result<Desk>> {
    let next = async |after: Option<String>| {
        if after.is_some() {
            tokio::time::sleep(DESK_PAUSE).await;
        }
        Some(match enrolment.client.poll("desk", &after.unwrap_or_default()).await {
            Ok(Tagged { tag, value }) => (Ok(value), Some(tag)),
            Err(error) => (Err(error), Some(String::new())),
        })
    };
    stream::unfold(None, next).boxed_local()
}

pub fn note_told(enrolment: &Enrolment, attempt: &Attempt, count: usize) -> Result<()> {
    enrolment.remember(TOLD, &(attempt.record.id, count))
}

/// The first desk at which the server is not busy, or at which `is_enough`.
async fn settled(app: &App, enrolment: &Enrolment, is_enough: impl Fn(&Desk) -> bool) -> Result<Desk> {
    let mut desks = desks(enrolment);
    while let Some(desk) = desks.next().await.transpose()? {
        match &desk.status {
            Status::Busy(what) if !is_enough(&desk) => app.progress.awaiting(what),
            _ => return Ok(desk),
        }
    }
    Err(Error::environment("the class's server has stopped"))
}

fn seated(app: &App, desk: &Desk) -> Result<Attempt> {
    match (&desk.status, &desk.seat) {
        (Status::Trouble(why), _) => {
            Err(Error::environment(why)
                .hint("`podlab reset` sets the lab up again; if that fails, tell the instructor"))
        }
        (Status::Locked, Some(seat)) => Err(Error::input(format!("the instructor has locked {}", seat.record.lab))),
        (_, Some(seat)) => seat.attempt(&app.home),
        (_, None) => Err(no_lab()),
    }
}

fn introduce(attempt: &Attempt, desk: &Desk) {
    let width = ui::width();
    if attempt.record.is_finished {
        let next = Line::new(Tone::Faint, "`podlab stop` removes the lab, and `podlab` goes on with the class.");
        return ui::print(step::conclusion(attempt, width).into_iter().chain([Line::default(), next]));
    }
    let seen = desk.graded.clone().map(|graded| step::outcome(&graded.into(), width)).unwrap_or_default();
    let next = "Work with `podlab kubectl …` or `podlab shell`. Next: `podlab answer TEXT` or `podlab check`. Stuck? `podlab hint`.";
    ui::print([step::introduction(attempt, width), seen, Line::new(Tone::Faint, next).wrap(width, 0)].concat());
}

/// For an error that comes after the server has agreed to a request.
fn already_taken(error: Error) -> Error {
    error.within("the server has taken the request, and its result could not be fetched")
}

async fn set_up(app: &App, enrolment: &Enrolment, wish: &Act, no_wait: bool) -> Result<()> {
    act(enrolment, wish).await?;
    if no_wait {
        ui::print([Line::plain("The server is setting the lab up. `podlab check` waits for it.")]);
        return Ok(());
    }
    let desk = settled(app, enrolment, |_| false).await.map_err(already_taken)?;
    let attempt = seated(app, &desk)?;
    enrolment.borrow_cluster().await.map_err(already_taken)?;
    introduce(&attempt, &desk);
    note_told(enrolment, &attempt, desk.passed.len())
}

/// The server passes a step the moment that it is done. So this first tells of any pass that the learner has not
/// been shown, which makes a run of commands read as it does on their own cluster.
async fn check(app: &App, enrolment: &Enrolment, args: &check::Args) -> Result<Exit> {
    let mut desk = settled(app, enrolment, |_| false).await?;
    let (began, wait, mut desks) = (Instant::now(), args.wait.unwrap_or_default(), desks(enrolment));
    let report = loop {
        let graded = desk.graded.clone().map(Report::from);
        if let (Status::Trouble(_), Some(report)) = (&desk.status, &graded) {
            check::show(args, report)?;
        }
        let attempt = seated(app, &desk)?;
        let told = enrolment
            .recall::<(i64, usize)>(TOLD)?
            .filter(|(id, _)| *id == attempt.record.id)
            .map_or(0, |(_, count)| count);
        let passed = desk.passed.get(told).or(desk.passed.last().filter(|_| attempt.record.is_finished));
        if let Some(passed) = passed {
            note_told(enrolment, &attempt, desk.passed.len().min(told + 1))?;
            break Report::from(passed.clone());
        }
        let is_measuring = graded.iter().flat_map(|report| &report.checks).any(|check| check.is_pending);
        let is_open = graded
            .as_ref()
            .is_none_or(|report| report.verdict == Verdict::Pass || report.verdict == Verdict::Unknown && is_measuring);
        let left = (if is_open || desk.status != Status::Ready { wait + MEASURING_LIMIT } else { wait })
            .saturating_sub(began.elapsed());
        app.progress.awaiting(format!("Grading the step `{}`", attempt.record.step));
        match tokio::time::timeout(left, desks.next()).await {
            Ok(Some(next)) => desk = next?,
            _ => {
                break graded.unwrap_or_else(|| Report::unknown(&attempt.record.lab, attempt.step(), "not graded yet"));
            }
        }
    };
    check::show(args, &report)?;
    if report.verdict == Verdict::Pass {
        // So that the next step has been noted as it stands before the learner acts on it.
        let desk = settled(app, enrolment, |_| false).await?;
        if let Some(attempt) = seated(app, &desk).ok().filter(|_| !args.json) {
            ui::print([Line::default()]);
            introduce(&attempt, &desk);
        }
    }
    Ok(report.verdict.into())
}

async fn perform(app: &App, enrolment: &Enrolment, command: &Command) -> Result<Exit> {
    let show = |reply: Reply| ui::print(markdown::render(&reply.text, ui::width()));
    match command {
        Command::Check(args) => return check(app, enrolment, args).await,
        Command::Start(args) => {
            set_up(app, enrolment, &Act::Open { lab: args.choice.lab.clone() }, args.no_wait).await?
        }
        Command::Hint => show(act(enrolment, &Act::Hint).await?),
        Command::Solution => show(act(enrolment, &Act::Solution).await?),
        Command::Answer(args) => {
            seated(app, &settled(app, enrolment, |_| false).await?)?;
            let reply = act(enrolment, &Act::Answer { text: args.text.join(" ") }).await?;
            ui::print(step::answered(Some(&reply.text), reply.is_right, ui::width()));
            if !reply.is_right {
                return Ok(Exit::Fail);
            }
            ui::print([Line::new(Tone::Faint, "Next: `podlab check`")]);
        }
        Command::Stop(args) => {
            let seat = settled(app, enrolment, |desk| desk.seat.is_some()).await?.seat;
            act(enrolment, &Act::Stop).await?;
            settled(app, enrolment, |desk| !args.wait && desk.seat.is_none()).await.map_err(already_taken)?;
            ui::print([Line::plain(
                seat.map_or("No lab is running.".to_owned(), |seat| format!("Stopped {}.", seat.record.lab)),
            )]);
        }
        _ => set_up(app, enrolment, &Act::Reset, false).await?,
    }
    Ok(Exit::Pass)
}

pub async fn run(app: &App, enrolment: &Enrolment, command: &Command) -> Result<Exit> {
    let exit = perform(app, enrolment, command).await?;
    let handout = desks(enrolment).next().await.and_then(Result::ok).map(|desk| desk.handout);
    tell_news(app, enrolment, &handout.unwrap_or_default()).map(|()| exit)
}
