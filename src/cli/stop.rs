//! `podlab stop`

use super::{App, Exit};
use crate::engine::{RemovalWait, clean_up};
use crate::error::Result;
use crate::ui::{self, Line};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Wait until the cluster has finished deleting it
    #[arg(long)]
    pub wait: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let Some(site) = app.home.current_site()? else {
        ui::print([Line::plain("No lab is running.")]);
        return Ok(Exit::Pass);
    };
    let lab = app.home.store.attempt(site.attempt)?.lab;
    clean_up(&app.home, &site, if args.wait { RemovalWait::UntilGone } else { RemovalWait::None }, &app.progress)
        .await?;
    let rest = if args.wait { "" } else { " The cluster finishes deleting it in a few seconds." };
    ui::print([Line::plain(format!("Stopped {lab}.{rest}"))]);
    Ok(Exit::Pass)
}
