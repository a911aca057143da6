//! Sets one learner's labs up on the class's cluster, and points their shell there if they have only a browser.

use std::convert::Infallible;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::watch;

use super::resources::Resources;
use crate::class::shared::TOKEN_RENEWAL;
use crate::class::{LabFiles, Scope};
use crate::engine::{self, Attempt, Home, LabFolder, Link, Plan, RemovalWait, sweep};
use crate::error::Result;
use crate::progress::Progress;
use crate::store::Phase;
use crate::tutor::host::LabHost;
use crate::tutor::shell::ShellPod;

const SHELL_RETRY_PAUSE: Duration = Duration::from_secs(30);

pub struct SharedHost {
    pub class: Arc<Resources>,
    pub number: u32,
    pub scope: Scope,
    /// The learner has a store of their own on the server, so that the engine sees one learner as it always does.
    pub home: Home,
    /// `None` unless a browser has attached.
    pub shell_pod: watch::Receiver<Option<Arc<ShellPod>>>,
}

/// The text files in a lab's folder, as its setup has left them.
pub fn given_files(folder: &Path) -> Result<LabFiles> {
    let Ok(folder) = LabFolder::open(folder) else { return Ok(LabFiles::new()) };
    let with_text = |name: String| Some((name.clone(), folder.read(&name).ok()??.text));
    Ok(folder.list()?.into_iter().filter_map(with_text).collect())
}

impl SharedHost {
    fn is_sound(&self, attempt: &Attempt) -> bool {
        attempt.site.phase == Phase::Ready && attempt.site.cluster == self.class.cluster.link.identity
    }

    /// Removes whatever the learner has, and then sets the lab of `plan` up.
    async fn replace(&self, plan: Option<&Plan<'_>>, progress: &Progress) -> Result<()> {
        let home = &self.home;
        let link = &self.class.cluster.link;
        // Recorded before the old site goes, so that a server that is killed in between still knows of the lab.
        let next = plan.map(|plan| Attempt::prepare(home, link, &self.class.cluster.survey, plan)).transpose()?;
        for (site, _) in home.store.sites()? {
            if site.cluster != link.identity {
                engine::forget(home, &site)?;
            } else if next.as_ref().is_none_or(|next| next.site != site) {
                home.store.give_up_site(&site)?;
            }
        }
        // Until the old pods are gone, so that no learner holds two namespaces' worth.
        sweep(home, link, RemovalWait::UntilVacant, progress).await?;
        let Some(mut attempt) = next else { return Ok(()) };
        // The shell comes first, so that the wait for it is not time spent on the step.
        if let Some(pod) = self.pod() {
            pod.start(progress).await?;
        }
        progress.awaiting("Waiting for your turn to be set up");
        let turn = self.class.setups.acquire().await;
        let namespace = attempt.site.namespace.clone();
        let confine = async || self.class.cluster.isolation.admit(self.number, &namespace).await;
        attempt.build_confined(link, confine, progress).await?;
        drop(turn);
        self.point_shell(progress).await
    }

    fn pod(&self) -> Option<Arc<ShellPod>> {
        self.shell_pod.borrow().clone()
    }

    async fn point_shell(&self, progress: &Progress) -> Result<()> {
        let Some((pod, attempt)) = self.pod().zip(self.current()?.filter(|it| self.is_sound(it))) else {
            return Ok(());
        };
        let files = if attempt.lab.files.is_empty() { LabFiles::new() } else { given_files(attempt.folder())? };
        pod.point_at(&attempt.record.lab, &attempt.site.namespace, &files, progress).await
    }

    /// Points a browser's shell at a lab that was set up before the browser attached, and keeps its token fresh.
    pub async fn keep_shell(&self) -> Infallible {
        let _ = self.shell_pod.clone().wait_for(Option::is_some).await;
        loop {
            // A terminal that cannot open says why.
            let is_pointed = self.point_shell(&Progress::silent()).await.is_ok();
            tokio::time::sleep(if is_pointed { TOKEN_RENEWAL } else { SHELL_RETRY_PAUSE }).await;
        }
    }
}

#[async_trait(?Send)]
impl LabHost for SharedHost {
    fn current(&self) -> Result<Option<Attempt>> {
        let mut running = Attempt::running(&self.home)?;
        running.iter_mut().for_each(|attempt| attempt.readings = self.class.cluster.survey.readings.clone());
        Ok(running)
    }

    async fn link(&self, _: &Attempt) -> Result<Link> {
        Ok(self.class.cluster.link.clone())
    }

    async fn set_up(&self, plan: &Plan<'_>, progress: &Progress) -> Result<()> {
        if self.current()?.is_some_and(|it| self.is_sound(&it) && Some(it.record.id) == plan.continuing) {
            return Ok(());
        }
        self.replace(Some(plan), progress).await
    }

    async fn rebuild(&self, attempt: &Attempt, progress: &Progress) -> Result<()> {
        let lab = self.class.lab(&attempt.record.lab).ok();
        let plan = lab.as_ref().map(|lab| self.scope.plan(lab, &self.home.store)).transpose()?;
        let discards_work = self.is_sound(attempt) && !attempt.record.is_finished;
        self.replace(plan.map(|plan| Plan { discards_work, ..plan }).as_ref(), progress).await
    }

    async fn remove(&self, wait: bool, progress: &Progress) -> Result<Option<String>> {
        let lab = self.current()?.map(|attempt| attempt.record.lab);
        self.replace(None, progress).await?;
        if wait {
            sweep(&self.home, &self.class.cluster.link, RemovalWait::UntilGone, progress).await?;
        }
        Ok(lab)
    }

    async fn restore(&self, progress: &Progress) -> Result<()> {
        match self.current()? {
            Some(attempt) if self.is_sound(&attempt) => Ok(()),
            Some(attempt) if !attempt.record.is_finished => self.rebuild(&attempt, progress).await,
            _ => self.replace(None, progress).await,
        }
    }

    async fn admit(&self, attempt: &Attempt) -> Result<()> {
        self.class.cluster.isolation.admit(self.number, &attempt.site.namespace).await
    }
}
