//! A shared class's server as one learner's place. Nothing of the learner's runs on this machine.

use std::cell::Cell;
use std::process::Command as Program;
use std::rc::Rc;

use async_trait::async_trait;

use super::classroom::ServedClassroom;
use super::host::SharedHost;
use crate::cluster::{Access, Cluster};
use crate::diagnose::{Diagnosis, Usage};
use crate::engine::{Link, Meter};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::provider::{self, Target};
use crate::tutor::class_policy::ClassPolicy;
use crate::tutor::classroom::Classroom;
use crate::tutor::command::{Activity, Command, Reply};
use crate::tutor::guide::Guide;
use crate::tutor::place::{Lesson, Place, graded_live, no_lab};
use crate::tutor::publisher::Publisher;
use crate::tutor::session::Session;

pub struct ServedPlace {
    host: Rc<SharedHost>,
    classroom: Rc<ServedClassroom>,
    view: Publisher,
    /// Only this tutor sets labs up here, so the store need not be read again once it has been found empty.
    may_have_sites: Cell<bool>,
}

fn only_class_labs() -> Error {
    Error::input("only the class's labs can be done here").hint("install podlab for the rest")
}

impl ServedPlace {
    pub fn new(host: Rc<SharedHost>, view: &Publisher) -> Self {
        let classroom = Rc::new(ServedClassroom::new(host.clone(), view.watch()));
        Self { host, classroom, view: view.clone(), may_have_sites: Cell::new(true) }
    }

    fn guide(&self, activity: Option<&Activity>) -> Result<Rc<dyn Lesson>> {
        self.may_have_sites.set(true);
        // The instructor has trusted the labs.
        let session = Session { trusts_labs: true, ..Session::unattended(self.host.home.clone()) };
        let policy = Rc::new(ClassPolicy::new(&session, &self.view, self.classroom.clone())?);
        Ok(Rc::new(Guide::new(self.host.clone(), policy, activity, &self.view, &Progress::silent())))
    }

    /// A link with the learner's own rights, so that it shows nothing of the others, and their lab's namespace.
    async fn connect(&self) -> Result<(Link, String)> {
        let shared = &self.host.class.cluster;
        let namespace = self.view.get().lab.ok_or_else(no_lab)?.namespace;
        let access = Access::to(&shared.endpoint, &shared.isolation.token(self.host.number).await?, &namespace)?;
        let cluster = Cluster::connect(&access).await?;
        let provider = provider::open(&Target::Class, &self.host.home.settings).into();
        Ok((Link { cluster, access, provider, ..shared.link.clone() }, namespace))
    }
}

#[async_trait(?Send)]
impl Place for ServedPlace {
    fn classroom(&self) -> Result<Option<Rc<dyn Classroom>>> {
        Ok(Some(self.classroom.clone()))
    }

    fn under_way(&self) -> Result<Option<(String, Activity)>> {
        let site = if self.may_have_sites.get() { self.host.home.store.sites()?.pop() } else { None };
        self.may_have_sites.set(site.is_some());
        Ok(site.map(|(site, _)| (site.id, Activity::Resume)))
    }

    async fn admit(&self, command: &Command) -> Result<()> {
        let choice = match command {
            Command::Check { .. } | Command::AwaitStep => return Err(graded_live()),
            Command::Begin(activity) if !activity.kind().is_of_labs() => return Err(only_class_labs()),
            Command::Begin(activity) => activity.choice(),
            Command::Open(choice) => Some(choice.clone()),
            _ => None,
        };
        let Some(choice) = choice else { return Ok(()) };
        choice.require_plain_in_class()?;
        self.classroom.bulletin()?.require_open(&choice.lab)
    }

    async fn begin(&self, activity: Activity) -> Result<Rc<dyn Lesson>> {
        self.guide(Some(&activity))
    }

    async fn for_command(&self, _: &Command) -> Result<Rc<dyn Lesson>> {
        self.guide(None)
    }

    fn catalogue(&self) -> Result<Reply> {
        Err(only_class_labs())
    }

    async fn diagnose(&self) -> Result<Diagnosis> {
        let (link, namespace) = self.connect().await?;
        link.diagnose(&namespace, None).await
    }

    async fn usage(&self) -> Result<Usage> {
        let (link, namespace) = self.connect().await?;
        let summaries = self.host.class.summaries(Some(&namespace)).await?;
        // A new meter looks inside the containers, which is all that a learner may do.
        link.usage(Some(&namespace), &mut Meter::default(), Some(summaries)).await
    }

    async fn shell(&self) -> Result<Program> {
        Err(only_class_labs())
    }
}
