//! `podlab class leave`

use super::{App, Exit, enrolment};
use crate::error::Result;
use crate::tutor::leave_class;
use crate::ui::{self, Line};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Leave even if some results have not reached the instructor. They are kept in a file
    #[arg(long)]
    force: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let unsent = leave_class(&enrolment(app)?, args.force).await?;
    ui::print([Line::plain("You have left the class. The instructor keeps your results so far, and gets no more.")]);
    ui::print(unsent.map(Line::plain));
    Ok(Exit::Pass)
}
