//! `podlab progress`

use super::{App, Exit};
use crate::error::Result;
use crate::exam::{self, Readiness};
use crate::store::now;
use crate::ui;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print it as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(app: &App, args: &Args) -> Result<Exit> {
    let course = app.catalog()?.course()?;
    let store = &app.home.store;
    let now = now();
    let readiness =
        Readiness::of(&exam::tasks(&course), &app.known_lacks()?, &store.history()?, &store.exam_marks()?, now);
    if args.json {
        ui::json(&readiness)?;
    } else {
        ui::print(ui::readiness::lines(&readiness, ui::width()));
    }
    Ok(Exit::Pass)
}
