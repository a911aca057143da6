//! `podlab class leave`

use super::{App, Exit, enrolment};
use crate::class::learner::{BRIEFLY, Enrolment};
use crate::class::shared::LabCommand;
use crate::error::{Error, Result};
use crate::ui::{self, Line};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Leave even if some results have not reached the instructor
    #[arg(long)]
    force: bool,
}

pub async fn require_delivered(enrolment: &Enrolment) -> Result<()> {
    if enrolment.catch_up().await.is_err()
        && enrolment.bulletin()?.farewell.is_none()
        && enrolment.has_undelivered_results()?
    {
        return Err(Error::environment("some of your results have not reached the class that you are in")
            .hint("try again when its server is back, or give them up with `podlab class leave --force`"));
    }
    Ok(())
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let enrolment = enrolment(app)?;
    require_delivered(&enrolment).await.or_else(|error| if args.force { Ok(()) } else { Err(error) })?;
    // Only now, so that a learner who is refused keeps their place in the help queue.
    let _ = tokio::time::timeout(BRIEFLY, enrolment.say_goodbye()).await;
    if enrolment.is_shared() {
        // If the server is away, the lab goes when the class ends.
        let _ = tokio::time::timeout(BRIEFLY, enrolment.act(&LabCommand::Stop)).await;
    }
    enrolment.leave()?;
    ui::print([Line::plain("You have left the class. The instructor keeps your results so far, and gets no more.")]);
    Ok(Exit::Pass)
}
