//! `podlab class end`

use super::{App, Exit};
use crate::class::taught::{self, latest_class, no_class};
use crate::error::{Error, Result};
use crate::ui::{self, Line};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let (_, state) = latest_class(&app.home)?.ok_or_else(no_class)?;
    let class = state.class;
    if !class.has_ended
        && !args.yes
        && ui::confirm("End the class? It takes no more results after that.").await == Some(false)
    {
        return Err(Error::interrupted());
    }
    taught::end(&app.home, &class, &app.progress).await?;
    say_ended();
    Ok(Exit::Pass)
}

pub fn say_ended() {
    ui::print([Line::plain("The class has ended. `podlab class export` prints its grade book.")]);
}
