//! `podlab drill`

use super::run::{ScreenArgs, guide, log};
use super::{App, Exit};
use crate::engine::Conditions;
use crate::error::Result;
use crate::exam::Domain;
use crate::tutor::{Activity, DRILL_LENGTHS, DrillOptions, Ending, at_terminal};
use crate::ui;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only the tasks of this domain
    #[arg(long, value_name = "D")]
    domain: Option<Domain>,
    /// How many tasks
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(DRILL_LENGTHS))]
    count: u32,
    /// As in the real exam, kubectl starts in `default` and each task names its namespace
    #[arg(long)]
    strict: bool,
    /// Show no check until the task is handed in
    #[arg(long)]
    blind: bool,
    #[command(flatten)]
    screen: ScreenArgs,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let conditions = Conditions { is_strict: args.strict, is_blind: args.blind };
    let options = DrillOptions { domain: args.domain, count: args.count as usize, conditions };
    at_terminal(app, &log(app), async |tutor| {
        let drilled = app.await_ending(tutor, guide(app, tutor, Activity::Drill(options), args.screen).await).await;
        if let Some(Ending::Drill(results)) = tutor.view().ending {
            ui::print(ui::drill::summary(&results));
        }
        drilled.map(|_| Exit::Pass)
    })
    .await
}
