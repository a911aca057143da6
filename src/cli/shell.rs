//! `podlab shell` and `podlab env`

use super::kubectl::become_program;
use super::{App, Exit};
use crate::error::Result;
use crate::tutor::shell;
use crate::ui;

pub async fn run(app: &App) -> Result<Exit> {
    let mut shell = shell::command(&app.home.settings.paths, app.kubectl(&app.progress).await?)?;
    app.progress.note("In this shell, kubectl is pointed at the lab. Type `exit` to leave it.");
    become_program(&mut shell)
}

pub async fn env(app: &App) -> Result<Exit> {
    ui::raw(&shell::exports(&app.kubectl(&app.progress).await?.variables));
    Ok(Exit::Pass)
}
