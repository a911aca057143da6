//! `podlab class`, and what the other commands do for a learner who is in one.

mod attend;
mod end;
mod export;
mod frontend;
mod guide;
mod hand;
mod join;
mod leave;
mod listening;
mod news;
mod remote;
mod remote_guide;
mod serve;
mod status;

use std::path::PathBuf;

pub use attend::{attend, note_grading, provide_kubectl, return_to_class, sharing};

use super::{App, Exit};
use crate::class::learner::Enrolment;
use crate::class::room::{self, State};
use crate::error::{Error, Result};
use crate::paths::Lock;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Start a class, or take up the one that has not ended. Prints a join command and a dashboard link
    Serve(serve::Args),
    /// Print the grade book
    Export(export::Args),
    /// End the class, and remove all that it put on a shared cluster. The grade book stays
    End(end::Args),
    /// Enrol in a class. After that, `podlab` follows it
    Join(join::Args),
    /// Send any results that are waiting, and show your class's labs and messages
    Status,
    /// Ask the instructor for help
    Hand(hand::Args),
    /// Leave your class, and go back to the course
    Leave(leave::Args),
}

pub async fn run(app: &App, command: &Command) -> Result<Exit> {
    match command {
        // It cleans up after an interruption, so it listens for one itself.
        Command::Serve(args) => serve::run(app, args).await,
        Command::Export(args) => export::run(app, args),
        Command::End(args) => app.until_interrupted(end::run(app, args)).await,
        Command::Join(args) => app.until_interrupted(join::run(app, args)).await,
        Command::Status => app.until_interrupted(status::run(app)).await,
        Command::Hand(args) => app.until_interrupted(hand::run(app, args)).await,
        Command::Leave(args) => app.until_interrupted(leave::run(app, args)).await,
    }
}

fn enrolment(app: &App) -> Result<Enrolment> {
    let none = || Error::input("you are in no class").hint("`podlab class join CODE --name NAME` joins one");
    Enrolment::find(&app.home)?.ok_or_else(none)
}

/// The class that was last taught from this machine, and its folder.
fn latest_class(app: &App) -> Result<Option<(PathBuf, State)>> {
    let Some(folder) = room::classes(&app.home.settings.paths.home).pop() else { return Ok(None) };
    Ok(room::read(&folder)?.map(|state| (folder, state)))
}

/// Whether the last class still has something on a shared cluster.
pub fn is_on_a_cluster(app: &App) -> Result<bool> {
    Ok(latest_class(app)?.and_then(|(_, state)| state.class.shared).is_some_and(|sharing| !sharing.is_cleared))
}

fn no_class() -> Error {
    Error::input("no class has been taught from here")
        .hint("`podlab class serve` starts one; check PODLAB_HOME if it has")
}

fn lock_path(app: &App) -> PathBuf {
    app.home.settings.paths.home.join("classes").join("lock")
}

/// `None` while a class is being served.
fn try_lock(app: &App) -> Result<Option<Lock>> {
    Lock::try_take(&lock_path(app))
}
