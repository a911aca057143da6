//! `podlab run` and bare `podlab`, and the guided screen that `drill` and `exam` open too.

use super::lab::Choice;
use super::{App, Exit};
use crate::error::Result;
use crate::tui;
use crate::tutor::{News, Tutor};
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
    let tutor = app.until_interrupted(Tutor::guided(app, choice.map(Into::into))).await?;
    guide(app, &tutor, screen).await?;
    let view = tutor.view();
    // They went with the screen.
    let results = view.news.iter().filter(|_| tui::has_screen()).filter_map(|news| match news {
        News::Finished(record) => Some(ui::step::result(record)),
        _ => None,
    });
    ui::print(results.chain(view.farewell.map(Line::plain)));
    Ok(Exit::Pass)
}

pub async fn guide(app: &App, tutor: &Tutor, screen: ScreenArgs) -> Result<()> {
    app.then_close(tutor, tui::run(tutor, !screen.no_shell, &app.progress)).await
}
