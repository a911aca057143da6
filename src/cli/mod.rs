//! One file per command: parse, call down, choose an exit code.

mod app;
mod book;
mod class;
mod clean;
mod cluster;
mod completions;
mod demo;
mod doctor;
mod drill;
mod exam;
mod examples;
mod exit;
mod explain;
mod grammar;
mod image;
mod import;
mod kubectl;
mod kubectl_top;
mod lab;
mod lint;
mod list;
mod man;
mod new;
mod node;
mod progress;
mod run;
mod shell;
mod top;
mod verify;
mod web;
mod why;

use std::process::ExitCode;

use clap::FromArgMatches;

use self::app::App;
use self::exit::Exit;
use self::grammar::{Cli, Command, grammar};
use crate::error::{Doing, Error, Result};
use crate::tutor::exam_gate::{self, DuringExam};
use crate::ui;

/// Runs the command line, and returns its exit code.
pub fn main() -> ExitCode {
    completions::answer_the_shell(grammar);
    let cli = Cli::from_arg_matches(&grammar().get_matches()).unwrap_or_else(|error| error.exit());
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().doing("start");
    let result = runtime.and_then(|runtime| {
        let result = runtime.block_on(dispatch(cli));
        // A thread may still be reading the terminal.
        runtime.shutdown_background();
        result
    });
    ui::stop_spinner();
    let exit = result.and_then(|exit| ui::require_written().map(|()| exit)).unwrap_or_else(|error| {
        ui::show_error(&error);
        Exit::from(&error)
    });
    ExitCode::from(exit as u8)
}

async fn dispatch(Cli { command, screen, global }: Cli) -> Result<Exit> {
    if global.offline {
        crate::network::go_offline();
    }
    let during_exam = command.as_ref().map_or(DuringExam::Barred, Command::during_exam);
    let open = async || {
        let app = App::open(global.clone())?;
        app.until_interrupted(exam_gate::admit(&app, during_exam)).await.map(|()| app)
    };
    let Some(command) = command else { return run::run(&open().await?, None, screen).await };
    if screen.no_shell {
        return Err(Error::input("--no-shell comes after the command").hint("as in `podlab drill --no-shell`"));
    }
    match command {
        // These need no state, so they work where there is no home folder to write to.
        Command::Lint(args) => lint::run(&global, &args),
        Command::New(args) => new::run(&global, &args),
        Command::Import(command) => import::run(&command),
        Command::Schema => ui::json(&crate::lab::schema()).map(|()| Exit::Pass),
        Command::Explain(args) => explain::run(&args),
        Command::Completions(args) => completions::run(&args),
        Command::Man(args) => man::run(grammar(), &args),
        Command::BuiltinProcess { process } => crate::provider::run_process(process).await.map(|()| Exit::Pass),

        Command::List(args) => list::run(&open().await?, &args),
        Command::Progress(args) => progress::run(&open().await?, &args),

        // These clean up after an interruption, so they listen for it themselves.
        Command::Demo => demo::run(&open().await?).await,
        Command::Run(args) => run::run(&open().await?, Some(args.choice), args.screen).await,
        Command::Web(args) => web::run(&open().await?, &args).await,
        Command::Lab(command) => lab::run(&open().await?, command).await,
        Command::Verify(args) => verify::run(&open().await?, &args).await,
        Command::Drill(args) => drill::run(&open().await?, &args).await,
        Command::Exam(command) => exam::run(&open().await?, &command).await,
        Command::Class(command) => class::run(&open().await?, &command).await,

        Command::Kubectl(args) => interruptible(open().await?, async |app| kubectl::run(app, &args).await).await,
        Command::Helm(args) => interruptible(open().await?, async |app| kubectl::helm(app, &args).await).await,
        Command::Node(args) => interruptible(open().await?, async |app| node::run(app, &args).await).await,
        Command::Shell => interruptible(open().await?, shell::run).await,
        Command::Env => interruptible(open().await?, shell::env).await,
        Command::Why(args) => interruptible(open().await?, async |app| why::run(app, &args).await).await,
        Command::Top(args) => interruptible(open().await?, async |app| top::run(app, &args).await).await,
        Command::Book(args) => interruptible(open().await?, async |app| book::run(app, &args).await).await,
        Command::Cluster(command) => interruptible(open().await?, async |app| cluster::run(app, &command).await).await,
        Command::Image(command) => interruptible(open().await?, async |app| image::run(app, &command).await).await,
        Command::Doctor => interruptible(open().await?, doctor::run).await,
        Command::Clean(args) => interruptible(open().await?, async |app| clean::run(app, &args).await).await,
    }
}

async fn interruptible(app: App, command: impl AsyncFnOnce(&App) -> Result<Exit>) -> Result<Exit> {
    app.until_interrupted(command(&app)).await
}
