//! Makes the tutor that suits the learner's situation.

use std::rc::Rc;

use super::attending::{Attending, class_attempt};
use super::command::{Choice, Command};
use super::course::Course;
use super::drill::{Drill, DrillOptions};
use super::local::Local;
use super::own_cluster::OwnCluster;
use super::policy::Policy;
use super::publisher::Publisher;
use super::remote::Remote;
use super::session::Session;
use super::sitting::Sitting;
use super::teaching::Tutor;
use crate::class::learner::Enrolment;
use crate::error::{Error, Result};

impl Tutor {
    /// For the course or the learner's class, or else for the one lab that is `named`. It is ready for `guide`.
    pub async fn guided(session: &Session, named: Option<Choice>) -> Result<Self> {
        let (view, first) = (Publisher::default(), named.clone().map(Command::Open));
        let Some((session, class)) = class_for(session, first.as_ref()).await? else {
            let course = Course::guided(session, &view, named).await?;
            return Ok(Self::on_own_cluster(session, view, course, true));
        };
        let policy = Attending::guided(&session, &view, &class, named.map(|choice| choice.lab)).await?;
        Ok(Self::in_class(&session, view, &class, policy, true))
    }

    /// For one `command`, and those that complete it. The lab stays when the tutor is closed.
    pub async fn for_command(session: &Session, command: &Command) -> Result<Self> {
        let view = Publisher::default();
        let Some((session, class)) = class_for(session, Some(command)).await? else {
            let course = Course::for_one_command(session, &view);
            return Ok(Self::on_own_cluster(session, view, course, false));
        };
        let policy = Attending::for_one_command(&session, &view, &class);
        Ok(Self::in_class(&session, view, &class, policy, false))
    }

    pub async fn for_drill(session: &Session, options: DrillOptions) -> Result<Self> {
        let view = Publisher::default();
        let drill = Drill::begin(session, &view, options).await?;
        Ok(Self::on_own_cluster(session, view, drill, false))
    }

    pub fn for_exam(session: &Session) -> Self {
        let view = Publisher::default();
        let sitting = Sitting::new(session, &view);
        Self::on_own_cluster(session, view, sitting, false)
    }

    fn on_own_cluster(session: &Session, view: Publisher, policy: impl Policy + 'static, cleans_up: bool) -> Self {
        let (policy, host) = (Rc::new(policy), Rc::new(OwnCluster::new(session, cleans_up)));
        Self::new(session, view.clone(), policy.clone(), Local { host, policy, view })
    }

    fn in_class(session: &Session, view: Publisher, class: &Enrolment, policy: Attending, cleans_up: bool) -> Self {
        if !class.is_shared() {
            return Self::on_own_cluster(session, view, policy, cleans_up);
        }
        let runner = Remote::new(class, &view, session.shell_pod.clone(), cleans_up);
        Self::new(session, view, Rc::new(policy), runner)
    }
}

/// The class that `command` belongs to, and a session with its labs. No command stands for "go on".
async fn class_for(session: &Session, command: Option<&Command>) -> Result<Option<(Session, Enrolment)>> {
    let Some(class) = Enrolment::find(&session.home)? else { return Ok(None) };
    let choice = if let Some(Command::Open(choice)) = command { Some(choice) } else { None };
    if class.is_shared() && (command.is_none() || choice.is_some()) && session.home.is_drilling()? {
        return Err(Error::input("a drill is under way, and podlab's commands act on its task")
            .hint("quit the drill to go on with the class"));
    }
    if class.is_shared() && session.shared_class()?.is_none() {
        return Ok(None);
    }
    // A server that is away stops nothing: the last bulletin stands.
    let _ = class.catch_up().await;
    let bulletin = class.bulletin()?;
    if let Some(farewell) = class.part()? {
        if class.is_shared() {
            let next = "from now on, `podlab` takes you through the course on a cluster of your own";
            return Err(Error::input(farewell).hint(next));
        }
        session.progress.note(format!("{farewell} podlab goes on by itself."));
        return Ok(None);
    }
    let running = if class.is_shared() { None } else { class_attempt(&class)? };
    let lab = choice.map(|choice| &choice.lab).or(running.as_ref().map(|attempt| &attempt.record.lab));
    if !class.is_shared() && command.is_some() && lab.is_none_or(|lab| bulletin.topic(lab).is_none()) {
        return Ok(None);
    }
    if let Some(choice) = choice.filter(|choice| !choice.is_plain()) {
        let cause = format!("in a class, {} has the seed that you were given, and is done in order", choice.lab);
        return Err(Error::input(cause).hint("leave out --seed and --step"));
    }
    if let Some(lab) = lab.filter(|_| !matches!(command, None | Some(Command::Stop { .. }))) {
        bulletin.require_open(lab)?;
    }
    Ok(Some((Session { labs: class.labs_folder()?, ..session.clone() }, class)))
}
