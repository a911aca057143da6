//! `podlab list`

use super::{App, Exit};
use crate::error::Result;
use crate::tutor::catalogue;
use crate::ui;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print an array of {id, title, track, domain, minutes, needs, progress}
    #[arg(long)]
    json: bool,
}

pub fn run(app: &App, args: &Args) -> Result<Exit> {
    let rows = catalogue(app)?;
    if args.json {
        return ui::json(&rows).map(|()| Exit::Pass);
    }
    ui::print(ui::labs::by_track(&rows, ui::width()));
    Ok(Exit::Pass)
}
