//! `podlab web`

use super::{App, Exit};
use crate::error::Result;
use crate::tutor::in_background;
use crate::ui::{self, Line, Tone};
use crate::web::workspace::OwnWorkspace;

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
    in_background(app, async |tutor| {
        // Until the learner has been told what Ctrl-C does, it leaves the lab alone.
        let workspace = app.until_interrupted(OwnWorkspace::open(args.port, app, tutor)).await?;
        let served = app.then_leave(tutor, serve(app, args, workspace)).await;
        app.progress.awaiting("Cleaning up");
        app.await_ending(tutor, served).await.map(|(exit, _)| exit)
    })
    .await
}

/// It serves until it is dropped.
async fn serve(app: &App, args: &Args, workspace: OwnWorkspace) -> Result<Exit> {
    ui::print([Line::plain("Your workspace, which is private:  ").and(Tone::Code, workspace.link())]);
    app.progress.note("Ctrl-C stops it, saves your work, and removes the lab.");
    if !args.no_open {
        // Where there is no browser, the link above is the way in.
        let _ = open::that_detached(workspace.link_for_one_use());
    }
    std::future::pending().await
}
