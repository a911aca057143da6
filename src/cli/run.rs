//! `podlab run` and bare `podlab`, and the guided screen that `drill` and `exam` open too.

use super::lab::Choice;
use super::{App, Exit};
use crate::error::Result;
use crate::progress::Progress;
use crate::store::AttemptRecord;
use crate::tui;
use crate::tutor::{Activity, Ending, Tutor, at_terminal};
use crate::ui::{self, Line};

#[derive(Debug, Clone, Copy, clap::Args)]
pub struct ScreenArgs {
    /// Show the one-pane screen, with no shell beside the task
    #[arg(long)]
    pub no_shell: bool,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    pub choice: Choice,
    #[command(flatten)]
    pub screen: ScreenArgs,
}

/// With no `choice`, it goes on through the course or the class.
pub async fn run(app: &App, choice: Option<Choice>, screen: ScreenArgs) -> Result<Exit> {
    let activity = choice.map_or(Activity::Labs(None), |choice| Activity::Lab(choice.into()));
    let (finished, ending) = at_terminal(app, &log(app), async |tutor| {
        app.await_ending(tutor, guide(app, tutor, activity, screen).await).await
    })
    .await?;
    let farewell = match &ending {
        Some(Ending::Farewell(text)) => text,
        Some(Ending::LabDone) => "`podlab` goes on to the next lab.",
        Some(Ending::LeftInPlace) => "The lab is left as it is. `podlab` takes you back to it.",
        _ => "Your work is saved. `podlab` takes you back to this step.",
    };
    ui::print(finished.iter().map(ui::step::result).chain([Line::plain(farewell)]));
    Ok(Exit::Pass)
}

/// Where a guided lab says what it waits for. A screen shows that itself, and has no room for a spinner.
pub fn log(app: &App) -> Progress {
    if tui::has_screen() { Progress::silent() } else { app.progress.clone() }
}

/// Shows the activity until it ends or the learner leaves it, and returns the labs that were finished on the screen.
pub async fn guide(app: &App, tutor: &Tutor, activity: Activity, screen: ScreenArgs) -> Result<Vec<AttemptRecord>> {
    let attending =
        async { if tutor.begin(activity).await? { tui::run(tutor, !screen.no_shell).await } else { Ok(Vec::new()) } };
    app.then_leave(tutor, attending).await
}
