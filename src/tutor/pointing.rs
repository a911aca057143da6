//! The cluster and the namespace that kubectl, `why` and `top` are pointed at.

use super::session::Session;
use super::shell;
use crate::class::learner::Enrolment;
use crate::diagnose::Usage;
use crate::engine::{Kubectl, Link, Meter};
use crate::error::{Error, Result};
use crate::exam::Exam;
use crate::progress::Progress;
use crate::provider::{self, Target, borrow_kubectl};

impl Session {
    /// The exam whose clock is running.
    pub fn running_exam(&self) -> Result<Option<Exam<'_>>> {
        Ok(Exam::open(&self.home)?.filter(|exam| exam.deadline().is_some()))
    }

    /// The shared class that the learner's commands go to. Only `--context` and a drill lead past it.
    pub(super) fn shared_class(&self) -> Result<Option<Enrolment>> {
        let is_elsewhere = matches!(self.named_target, Some(Target::Context(_))) || self.home.is_drilling()?;
        Ok(Enrolment::find(&self.home)?.filter(|enrolment| enrolment.is_shared() && !is_elsewhere))
    }

    /// The cluster and namespace of the current lab or exam task, or else the chosen cluster.
    pub async fn place(&self) -> Result<(Target, Option<String>)> {
        let site = match self.running_exam()? {
            _ if let Some(id) = &self.calling_site => {
                self.home.store.sites()?.into_iter().map(|(site, _)| site).find(|site| site.id == *id)
            }
            Some(exam) => Some(exam.current_attempt()?.site),
            None if let Some(enrolment) = self.shared_class()? => {
                return Ok((Target::Class, enrolment.borrow_cluster().await?));
            }
            None => self.home.current_site()?,
        };
        match site.filter(|site| self.named_target.as_ref().is_none_or(|named| *named == site.target.chosen())) {
            Some(site) => Ok((site.target, Some(site.namespace))),
            None => Ok((self.target().await?, None)),
        }
    }

    /// A link to that cluster, with the lab's namespace unless another is `named`.
    pub async fn connect(&self, named: Option<&str>) -> Result<(Link, String)> {
        let (target, of_lab) = self.place().await?;
        let link = Link::for_reading(&self.home, &target).await?;
        let namespace = named.or(of_lab.as_deref()).unwrap_or(link.cluster.default_namespace()).to_owned();
        link.require_namespace(&namespace).await?;
        Ok((link, namespace))
    }

    pub async fn kubectl(&self, progress: &Progress) -> Result<Kubectl> {
        let (home, (target, namespace)) = (&self.home, self.place().await?);
        if provider::open(&target, &home.settings).abilities().lent
            && let Some(class) = self.shared_class()?
        {
            // If the class cannot supply it, it is downloaded as it always is.
            let borrowed = borrow_kubectl(&home.settings.paths, class.client.download("kubectl"), progress).await;
            borrowed.unwrap_or_else(|error| progress.note(error));
        }
        match (self.running_exam()?, namespace.as_deref()) {
            (Some(exam), Some(namespace)) => {
                Kubectl::with_access(home, &exam.credentials()?, namespace, progress).await
            }
            (Some(_), None) => Err(Error::input(format!("an exam is under way on another cluster than {target}"))
                .hint("leave out --provider and --context")),
            (None, namespace) => Kubectl::for_learner(home, &target, namespace, progress).await,
        }
    }

    /// The learner's own shell, with kubectl pointed at their lab.
    pub async fn shell(&self) -> Result<std::process::Command> {
        shell::command(&self.home.settings.paths, self.kubectl(&Progress::silent()).await?)
    }

    /// Give the same `meter` to each call of a series.
    pub async fn usage(&self, link: &Link, namespace: Option<&str>, meter: &mut Meter) -> Result<Usage> {
        match self.shared_class()?.filter(|_| link.abilities.lent) {
            // A new meter looks inside the containers, which is all that a learner may do.
            Some(class) => link.usage(namespace, &mut Meter::default(), Some(class.client.summaries().await?)).await,
            None => link.usage(namespace, meter, None).await,
        }
    }
}
