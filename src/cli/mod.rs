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
mod drill;
mod exam;
mod explain;
mod hint;
mod kubectl;
mod kubectl_top;
mod lint;
mod list;
mod new;
mod node;
mod progress;
mod reset;
mod run;
mod shell;
mod start;
mod stop;
mod top;
mod tutor;
mod verify;
mod verify_exam;
mod why;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::app::{App, Global};
use self::exam::DuringExam;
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
    /// Run Helm, pointed at the lab's cluster and namespace
    #[command(disable_help_flag = true)]
    Helm(kubectl::Args),
    /// Open a root shell on a node, even while its kubelet is down
    Node(node::Args),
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
    /// Practise for the CKA: a few timed tasks, your weak and overdue ones first
    Drill(drill::Args),
    /// Sit a timed mock exam for the CKA
    #[command(subcommand)]
    Exam(exam::Command),
    /// Show your readiness for the CKA in each domain, and its trend
    Progress(progress::Args),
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

impl Command {
    fn during_exam(&self) -> DuringExam {
        match self {
            Self::Exam(command) => command.during_exam(),
            Self::Kubectl(_) | Self::Helm(_) | Self::Node(_) | Self::Shell | Self::Env | Self::Top(_) => {
                DuringExam::Tool
            }
            Self::Cluster(cluster::Command::Up { nodes: Some(1) }) => DuringExam::Barred,
            Self::List(_)
            | Self::Progress(_)
            | Self::Book(_)
            | Self::Class(_)
            | Self::Cluster(_)
            | Self::Doctor
            | Self::Clean => DuringExam::Free,
            _ => DuringExam::Barred,
        }
    }
}

async fn dispatch(Cli { command, global }: Cli) -> Result<Exit> {
    if let Some(exit) = class::attend(&global, command.as_ref()).await? {
        return Ok(exit);
    }
    let during_exam = command.as_ref().map_or(DuringExam::Barred, Command::during_exam);
    let open = async || {
        let app = App::open(global.clone())?;
        app.until_interrupted(exam::admit(&app, during_exam)).await.map(|()| app)
    };
    let Some(command) = command else { return run::run(&open().await?, None).await };
    match command {
        // These need no state, so they work where there is no home folder to write to.
        Command::Lint(args) => lint::run(&global, &args),
        Command::New(args) => new::run(&global, &args),
        Command::Schema => ui::json(&crate::lab::schema()).map(|()| Exit::Pass),
        Command::Explain(args) => explain::run(&args),

        Command::List(args) => list::run(&open().await?, &args),
        Command::Progress(args) => progress::run(&open().await?, &args),
        Command::Hint => hint::hint(&open().await?),
        Command::Solution => hint::solution(&open().await?),

        // These clean up after an interruption, so they listen for it themselves.
        Command::Demo => demo::run(&open().await?).await,
        Command::Run(args) => run::run(&open().await?, Some(&args)).await,
        Command::Verify(args) => verify::run(&open().await?, &args).await,
        Command::Drill(args) => drill::run(&open().await?, &args).await,
        Command::Exam(command) => exam::run(&open().await?, &command).await,
        Command::Class(command) => class::run(&open().await?, &command).await,

        Command::Start(args) => interruptible(open().await?, async |app| start::run(app, &args).await).await,
        Command::Check(args) => interruptible(open().await?, async |app| check::run(app, &args).await).await,
        Command::Answer(args) => interruptible(open().await?, async |app| answer::run(app, &args).await).await,
        Command::Reset => interruptible(open().await?, reset::run).await,
        Command::Stop(args) => interruptible(open().await?, async |app| stop::run(app, &args).await).await,
        Command::Kubectl(args) => interruptible(open().await?, async |app| kubectl::run(app, &args).await).await,
        Command::Helm(args) => interruptible(open().await?, async |app| kubectl::helm(app, &args).await).await,
        Command::Node(args) => interruptible(open().await?, async |app| node::run(app, &args).await).await,
        Command::Shell => interruptible(open().await?, shell::run).await,
        Command::Env => interruptible(open().await?, shell::env).await,
        Command::Why(args) => interruptible(open().await?, async |app| why::run(app, &args).await).await,
        Command::Top(args) => interruptible(open().await?, async |app| top::run(app, &args).await).await,
        Command::Book(args) => interruptible(open().await?, async |app| book::run(app, &args).await).await,
        Command::Cluster(command) => interruptible(open().await?, async |app| cluster::run(app, &command).await).await,
        Command::Doctor => interruptible(open().await?, doctor::run).await,
        Command::Clean => interruptible(open().await?, clean::run).await,
    }
}

async fn interruptible(app: App, command: impl AsyncFnOnce(&App) -> Result<Exit>) -> Result<Exit> {
    app.until_interrupted(command(&app)).await
}
