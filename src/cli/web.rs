//! `podlab web`

use super::{App, Exit};
use crate::error::{ErrorKind, Result};
use crate::tutor::Activities;
use crate::ui::{self, Line, Tone};
use crate::web::workspace::Workspace;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The port to serve on, to this machine only. 0 takes a free one
    #[arg(long, default_value_t = 8139, value_name = "N")]
    port: u16,
    /// Only print the link
    #[arg(long)]
    no_open: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    if app.labs.is_some() {
        // Now, while somebody is at the terminal to be asked.
        app.until_interrupted(app.require_trust(&app.catalog()?.course()?)).await?;
    }
    let activities = Activities::new(app)?;
    let mut workspace = app.until_interrupted(Workspace::open(args.port, app, &activities)).await?;
    ui::print([Line::plain("Your workspace, which is private:  ").and(Tone::Code, workspace.link())]);
    app.progress.note("Ctrl-C stops it, and removes the lab. Your progress is kept.");
    if !args.no_open {
        // Where there is no browser, the link above is the way in.
        let _ = open::that_detached(workspace.link_for_one_use());
    }
    let mut serving = Box::pin(workspace.serve(&activities));
    match app.until_interrupted(&mut serving).await {
        Err(error) if error.kind == ErrorKind::Interrupted => {
            app.progress.awaiting("Cleaning up");
            activities.end();
            app.until_interrupted(serving).await.and(Err(error))
        }
        ended => ended.map(|()| Exit::Pass),
    }
}
