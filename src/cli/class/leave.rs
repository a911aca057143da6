//! `podlab class leave`

use super::{App, Exit, enrolment};
use crate::error::Result;
use crate::tutor::leave_class;
use crate::ui::{self, Line};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Leave even if some results have not reached the instructor
    #[arg(long)]
    force: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    leave_class(&enrolment(app)?, args.force).await?;
    ui::print([Line::plain("You have left the class. The instructor keeps your results so far, and gets no more.")]);
    Ok(Exit::Pass)
}
