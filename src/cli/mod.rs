//! One file per command: parse, call down, choose an exit code.

mod answer;
mod app;
mod book;
mod check;
mod class;
mod clean;
mod cluster;
mod demo;
mod doctor;
mod explain;
mod hint;
mod kubectl;
mod kubectl_top;
mod lint;
mod list;
mod new;
mod reset;
mod run;
mod shell;
mod start;
mod stop;
mod top;
mod tutor;
mod verify;
mod why;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::app::{App, Global};
use crate::check::Verdict;
use crate::error::{Doing, Error, ErrorKind, Result};
use crate::ui;

/// Hands-on Kubernetes labs, graded on what a real cluster did.
///
/// With no command, podlab continues the course at the next unfinished lab.
#[derive(Debug, Parser)]
#[command(version, max_term_width = 100)]
#[command(after_help = "Exit codes: 0 pass, 1 fail, 2 bad usage or input, 3 could not judge, 130 interrupted.")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten, next_help_heading = "Global options")]
    global: Global,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Play the three core labs with their solutions: narrated, graded and cleaned up
    Demo,
    /// Show the labs, and your progress
    List(list::Args),
    /// Be guided through one lab: graded live, and cleaned up on exit
    Run(start::Choice),
    /// Set a lab up, to work on with `check`, `answer` and `kubectl`
    Start(start::Args),
    /// Grade the current step, and move on if it passes
    Check(check::Args),
    /// Answer the current step's question
    Answer(answer::Args),
    /// Show the next hint
    Hint,
    /// Show the current step's solutions
    Solution,
    /// Set the lab up afresh, at the current step
    Reset,
    /// Remove the lab from the cluster. Your progress is kept
    Stop(stop::Args),
    /// Run kubectl, pointed at the lab's cluster and namespace
    #[command(disable_help_flag = true)]
    Kubectl(kubectl::Args),
    /// Open a shell whose kubectl is pointed at the lab
    Shell,
    /// Print what points your own shell at the lab: eval "$(podlab env)"
    Env,
    /// Explain from evidence what is wrong with a pod, or with anything in the namespace
    Why(why::Args),
    /// Draw what is used, requested and limited, for each node and pod
    Top(top::Args),
    /// Take a kubectl command apart, piece by piece
    Explain(explain::Args),
    /// Teach a class, or join one
    #[command(subcommand)]
    Class(class::Command),
    /// Serve the book, offline: the course and the manual
    Book(book::Args),
    /// Prove on a real cluster that labs pass their solutions and catch their cheats
    Verify(verify::Args),
    /// Find mistakes in lab files, with no cluster
    Lint(lint::Args),
    /// Write a new lab that passes `verify`, to start from
    New(new::Args),
    /// Print the JSON Schema of a lab file, for editors
    Schema,
    /// Start, inspect or delete podlab's cluster
    #[command(subcommand)]
    Cluster(cluster::Command),
    /// Check that this machine has what podlab needs
    Doctor,
    /// Remove everything that labs left on clusters, and nothing else
    Clean,
}

/// How a command ended, when it ended without an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Exit {
    Pass = 0,
    Fail = 1,
    BadInput = 2,
    Unknown = 3,
    Interrupted = 130,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Fail => Self::Fail,
            Verdict::Unknown => Self::Unknown,
        }
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error.kind {
            ErrorKind::Input => Self::BadInput,
            ErrorKind::Environment => Self::Unknown,
            ErrorKind::Interrupted => Self::Interrupted,
        }
    }
}

/// Runs the command line, and returns its exit code.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().doing("start");
    let result = runtime.and_then(|runtime| {
        let result = runtime.block_on(dispatch(cli));
        // A thread may still be reading the terminal.
        runtime.shutdown_background();
        result
    });
    ui::stop_spinner();
    let exit = result.unwrap_or_else(|error| {
        ui::show_error(&error);
        Exit::from(&error)
    });
    ExitCode::from(exit as u8)
}

async fn dispatch(Cli { command, global }: Cli) -> Result<Exit> {
    if let Some(exit) = class::attend(&global, command.as_ref()).await? {
        return Ok(exit);
    }
    let Some(command) = command else { return run::run(&App::open(global)?, None).await };
    match command {
        // These need no state, so they work where there is no home folder to write to.
        Command::Lint(args) => lint::run(&global, &args),
        Command::New(args) => new::run(&global, &args),
        Command::Schema => ui::json(&crate::lab::schema()).map(|()| Exit::Pass),
        Command::Explain(args) => explain::run(&args),

        Command::List(args) => list::run(&App::open(global)?, &args),
        Command::Hint => hint::hint(&App::open(global)?),
        Command::Solution => hint::solution(&App::open(global)?),

        // These clean up after an interruption, so they listen for it themselves.
        Command::Demo => demo::run(&App::open(global)?).await,
        Command::Run(args) => run::run(&App::open(global)?, Some(&args)).await,
        Command::Class(command) => class::run(&App::open(global)?, &command).await,
        Command::Verify(args) => verify::run(&App::open(global)?, &args).await,

        Command::Start(args) => interruptible(global, async |app| start::run(app, &args).await).await,
        Command::Check(args) => interruptible(global, async |app| check::run(app, &args).await).await,
        Command::Answer(args) => interruptible(global, async |app| answer::run(app, &args).await).await,
        Command::Reset => interruptible(global, reset::run).await,
        Command::Stop(args) => interruptible(global, async |app| stop::run(app, &args).await).await,
        Command::Kubectl(args) => interruptible(global, async |app| kubectl::run(app, &args).await).await,
        Command::Shell => interruptible(global, shell::run).await,
        Command::Env => interruptible(global, shell::env).await,
        Command::Why(args) => interruptible(global, async |app| why::run(app, &args).await).await,
        Command::Top(args) => interruptible(global, async |app| top::run(app, &args).await).await,
        Command::Book(args) => interruptible(global, async |app| book::run(app, &args).await).await,
        Command::Cluster(command) => interruptible(global, async |app| cluster::run(app, &command).await).await,
        Command::Doctor => interruptible(global, doctor::run).await,
        Command::Clean => interruptible(global, clean::run).await,
    }
}

async fn interruptible(global: Global, command: impl AsyncFnOnce(&App) -> Result<Exit>) -> Result<Exit> {
    let app = App::open(global)?;
    app.until_interrupted(command(&app)).await
}
