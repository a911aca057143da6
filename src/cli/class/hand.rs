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
    let delay = enrolment.send_hand((!args.down).then(|| args.note.join(" ")).as_deref()).await?;
    let outcome = if let Some(error) = delay {
        app.progress.note(error);
        let next = if args.down { "" } else { " `podlab class hand --down` withdraws it." };
        format!("Your request is kept: your next command, or `podlab class status`, sends it.{next}")
    } else {
        match enrolment.hear("").await.map(|heard| heard.value.place) {
            Ok(Some(place)) => {
                format!("You are number {place} in the help queue. `podlab class hand --down` leaves it.")
            }
            Err(_) if !args.down => "You are in the help queue. `podlab class status` shows your place.".to_owned(),
            _ => "You are not in the help queue.".to_owned(),
        }
    };
    ui::print([Line::plain(outcome)]);
    Ok(Exit::Pass)
}
