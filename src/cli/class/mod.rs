//! `podlab class`

mod add;
mod end;
mod export;
mod hand;
mod join;
mod leave;
mod report;
mod serve;
mod status;

use super::{App, Exit};
use crate::error::Result;

use status::enrolment;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Start a class, or take up the one that has not ended. Prints a join command and a dashboard link
    Serve(Box<serve::Args>),
    /// Print the grade book
    Export(export::Args),
    /// End the class, and remove all that it put on a shared cluster. The grade book stays
    End(end::Args),
    /// Add results that a learner could not send to the grade book
    Add(add::Args),
    /// Enrol in a class. After that, `podlab` follows it
    Join(join::Args),
    /// Send any results that are waiting, and show your class's labs and messages
    Status,
    /// Ask the instructor for help
    Hand(hand::Args),
    /// Write your results to a file, for an instructor whose server you cannot reach
    Report,
    /// Leave your class, and go back to the course
    Leave(leave::Args),
}

pub async fn run(app: &App, command: &Command) -> Result<Exit> {
    match command {
        // It cleans up after an interruption, so it listens for one itself.
        Command::Serve(args) => serve::run(app, args).await,
        Command::Export(args) => export::run(app, args),
        Command::End(args) => app.until_interrupted(end::run(app, args)).await,
        Command::Add(args) => app.until_interrupted(add::run(app, args)).await,
        Command::Report => report::run(app),
        Command::Join(args) => app.until_interrupted(join::run(app, args)).await,
        Command::Status => app.until_interrupted(status::run(app)).await,
        Command::Hand(args) => app.until_interrupted(hand::run(app, args)).await,
        Command::Leave(args) => app.until_interrupted(leave::run(app, args)).await,
    }
}
