//! `podlab check`

use std::time::Duration;

use super::start::introduce;
use super::{App, Exit};
use crate::check::{Verdict, parse_duration};
use crate::engine::{Attempt, Link, Report};
use crate::error::{Error, ErrorKind, Result};
use crate::ui::{self, Line, Tone};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print the verdicts as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Keep on until the step passes or this much time, such as 90s, has gone by
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    pub wait: Option<Duration>,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let mut attempt = Attempt::current(&app.home)?;
    let graded = async {
        let attempt = Attempt::current_and_ready(&app.home)?;
        let link = Link::to(&app.home, &attempt.site).await?;
        Ok::<_, Error>((attempt.grade(&link, args.wait, &app.progress).await?, link))
    };
    let (report, link) = match graded.await {
        Err(error) if error.kind == ErrorKind::Environment => {
            show(args, &Report::unknown(&attempt.record.lab, attempt.step(), &error.cause))?;
            return Err(error);
        }
        graded => graded?,
    };
    super::class::note_grading(app, &report)?;
    if report.verdict == Verdict::Pass {
        attempt.advance(report.score.earned)?;
    }
    show(args, &report)?;
    if report.verdict == Verdict::Pass {
        // The step is passed whatever happens now. Without its opening, the next one just gives no partial credit.
        if !attempt.record.is_finished
            && let Err(error) = attempt.open_step(&link, &app.progress).await
        {
            app.progress.note(error);
        }
        if !args.json {
            show_what_follows(&attempt)?;
        }
    }
    Ok(report.verdict.into())
}

pub fn show(args: &Args, report: &Report) -> Result<()> {
    if args.json {
        return ui::json(report);
    }
    ui::print(ui::step::verdicts(report, ui::width()));
    Ok(())
}

fn show_what_follows(attempt: &Attempt) -> Result<()> {
    ui::print([Line::default()]);
    if !attempt.record.is_finished {
        return introduce(attempt).map(drop);
    }
    ui::print(ui::step::conclusion(attempt, ui::width()));
    ui::print([
        Line::default(),
        Line::new(Tone::Faint, "`podlab stop` removes the lab, and `podlab` goes on with the course."),
    ]);
    Ok(())
}
