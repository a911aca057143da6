//! `podlab class end`

use super::{App, Exit};
use crate::class::taught::{self, latest_class, no_class};
use crate::error::{Error, Result};
use crate::ui::{self, Line, Tone};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let (_, state) = latest_class(&app.home)?.ok_or_else(no_class)?;
    if !state.class.has_ended {
        let absent = taught::out_of_touch(&app.home, &state).await?;
        warn_of("Out of touch, and may have results that they have not sent", &absent);
        if !args.yes && ui::confirm("End the class?").await == Some(false) {
            return Err(Error::interrupted());
        }
    }
    taught::end(&app.home, &state.class, &app.progress).await?;
    let (_, state) = latest_class(&app.home)?.ok_or_else(no_class)?;
    say_ended(&state.unconfirmed(None));
    Ok(Exit::Pass)
}

fn warn_of(what: &str, names: &[String]) {
    if !names.is_empty() {
        ui::print(Line::new(Tone::Unsure, format!("{what}: {}.", names.join(", "))).wrap(ui::width(), 0));
    }
}

/// `unconfirmed` names the learners whose results may not all have arrived.
pub fn say_ended(unconfirmed: &[String]) {
    ui::print([Line::plain("The class has ended. `podlab class export` prints its grade book.")]);
    warn_of("It marks the results of these learners as unconfirmed", unconfirmed);
    if !unconfirmed.is_empty() {
        ui::print([Line::plain("Each can send you the file from `podlab class report`, for `podlab class add FILE`.")]);
    }
}
