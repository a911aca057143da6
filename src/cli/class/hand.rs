//! `podlab class hand`

use super::{App, Exit, enrolment};
use crate::error::Result;
use crate::ui::{self, Line};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What you need help with, or where you sit
    note: Vec<String>,
    /// Leave the help queue
    #[arg(long, conflicts_with = "note")]
    down: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let enrolment = enrolment(app)?;
    enrolment.set_hand((!args.down).then(|| args.note.join(" ")).as_deref())?;
    enrolment.deliver().await?;
    ui::print([Line::plain(match enrolment.hear("").await?.value.place {
        Some(place) => format!("You are number {place} in the help queue. `podlab class hand --down` leaves it."),
        None => "You are not in the help queue.".to_owned(),
    })]);
    Ok(Exit::Pass)
}
