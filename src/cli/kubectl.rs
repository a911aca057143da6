//! `podlab kubectl` and `podlab helm`, and the cluster and namespace that they are pointed at.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use super::{App, Exit, class, exam, kubectl_top};
use crate::engine::{Kubectl, Link};
use crate::error::{Doing, Error, Result};
use crate::progress::Progress;
use crate::provider::{self, Target};
use crate::ui;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Passed on unchanged
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// The cluster and namespace of the current lab or exam task, or else the chosen cluster.
pub async fn place(app: &App) -> Result<(Target, Option<String>)> {
    let site = match exam::running(app)? {
        Some(exam) => Some(exam.current_attempt()?.site),
        None if let Some(enrolment) = class::sharing(app)? => {
            return Ok((Target::Class, enrolment.borrow_cluster().await?));
        }
        None => app.home.current_site()?,
    };
    match site.filter(|site| app.named_target().is_none_or(|named| named == site.target)) {
        Some(site) => Ok((site.target, Some(site.namespace))),
        None => Ok((app.target().await?, None)),
    }
}

/// A link to that cluster, with the namespace that kubectl would use there unless another is `named`.
pub async fn connect(app: &App, named: Option<&str>) -> Result<(Link, String)> {
    let (target, of_lab) = place(app).await?;
    let link = Link::existing(&app.home, &target).await?;
    let namespace = named.or(of_lab.as_deref()).unwrap_or(link.cluster.default_namespace()).to_owned();
    link.require_namespace(&namespace).await?;
    Ok((link, namespace))
}

pub async fn pointed(app: &App, progress: &Progress) -> Result<Kubectl> {
    let (target, namespace) = place(app).await?;
    if provider::open(&target, &app.home.settings).abilities().lent {
        class::provide_kubectl(app, progress).await?;
    }
    let kubectl = match (exam::running(app)?, namespace.as_deref()) {
        (Some(exam), Some(namespace)) => {
            Kubectl::with_access(&app.home, &exam.exam_site()?.credentials()?, namespace, progress).await
        }
        (Some(_), None) => Err(Error::input(format!("an exam is under way on another cluster than {target}"))
            .hint("leave out --provider and --context")),
        (None, namespace) => Kubectl::for_learner(&app.home, &target, namespace, progress).await,
    };
    ui::stop_spinner();
    kubectl
}

/// The program takes podlab's place, so its input, output, signals and exit code are its own.
pub fn become_program(command: &mut Command) -> Result<Exit> {
    Err(command.exec()).doing(format!("run {}", command.get_program().display()))
}

pub async fn helm(app: &App, args: &Args) -> Result<Exit> {
    let helm = crate::provider::helm(&app.home.settings.paths, &app.progress).await?;
    become_program(Command::new(helm).args(&args.arguments).envs(pointed(app, &app.progress).await?.variables))
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let kubectl = pointed(app, &app.progress).await?;
    let mut command = Command::new(&kubectl.program);
    command.args(&args.arguments).envs(kubectl.variables);
    if kubectl_top::is_asked_for(&args.arguments) {
        return kubectl_top::run(app, command).await;
    }
    become_program(&mut command)
}
