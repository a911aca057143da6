//! `podlab kubectl` and `podlab helm`

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::{App, Exit, kubectl_top};
use crate::error::{Doing, Result};
use crate::ui;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Passed on unchanged
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// The program takes podlab's place, so its input, output, signals and exit code are its own.
pub fn become_program(command: &mut Command) -> Result<Exit> {
    ui::stop_spinner();
    Err(command.exec()).doing(format!("run {}", command.get_program().display()))
}

pub async fn helm(app: &App, args: &Args) -> Result<Exit> {
    let helm = crate::provider::helm(&app.home.settings.paths, &app.progress).await?;
    become_program(Command::new(helm).args(&args.arguments).envs(app.kubectl(&app.progress).await?.variables))
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let kubectl = app.kubectl(&app.progress).await?;
    let mut command = Command::new(&kubectl.program);
    command.args(&args.arguments).envs(kubectl.variables);
    if args.arguments.iter().take_while(|word| *word != "--").any(|word| word == "exec" || word == "cp") {
        crate::engine::note_container_entered(&app.home.settings.paths)?;
    }
    if kubectl_top::is_asked_for(&args.arguments) {
        ui::stop_spinner();
        return kubectl_top::run(app, command).await;
    }
    become_program(&mut command)
}
