//! `podlab class add`

use std::path::PathBuf;

use super::{App, Exit};
use crate::class::late;
use crate::error::Result;
use crate::ui::{self, Line};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What `podlab class report` wrote for a learner
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    for file in &args.files {
        let name = late::add(&app.home, file).await?;
        ui::print([Line::plain(format!("The grade book has the results of {name}."))]);
    }
    Ok(Exit::Pass)
}
