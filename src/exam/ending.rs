//! Ends an exam. While any of its work is unjudged, it is handed in and not closed, and that work stays.

use std::time::Duration;

use super::sitting::lock_path;
use super::{Exam, Marks, TaskMarks};
use crate::engine::{ClusterObject, Link};
use crate::error::{Error, Result};
use crate::paths::Lock;
use crate::progress::Progress;
use crate::provider::{self, Status};
use crate::store::Practice;

/// A cluster that has not answered by then is taken to be there.
const LOOK_LIMIT: Duration = Duration::from_secs(2);

/// How sure it is that an exam's cluster has been deleted or replaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Loss {
    Certain,
    /// The user's context leads to another cluster, and may lead back in another terminal.
    Possible,
}

/// What becomes of work that cannot be judged.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unjudged {
    Keep,
    Accept,
}

impl Exam<'_> {
    /// Connects to the exam's cluster, or gives `None` if that no longer exists. One that only does not answer may come back.
    async fn link(&self) -> Result<Option<Link>> {
        let Some(exam_site) = self.site(&self.record.site)? else { return Ok(None) };
        let provider = provider::open(&exam_site.target, &self.home.settings);
        if provider.access()?.is_none() {
            return Ok(None);
        }
        match Link::existing(self.home, &exam_site.target).await {
            // Its own tool may have deleted it, which leaves podlab's credentials behind.
            Err(_) if provider.abilities().disposable && provider.status().await == Ok(Status::Absent) => Ok(None),
            link => Ok(Some(link?).filter(|link| link.identity == exam_site.cluster)),
        }
    }

    /// `None` while the cluster is there, or may come back. It is quick enough to ask before every command.
    pub async fn loss(&self) -> Option<Loss> {
        self.deadline()?;
        let Ok(Ok(None)) = tokio::time::timeout(LOOK_LIMIT, self.link()).await else { return None };
        let exam_site = self.site(&self.record.site).ok()?;
        let is_own = exam_site.is_none_or(|it| provider::open(&it.target, &self.home.settings).abilities().disposable);
        Some(if is_own { Loss::Certain } else { Loss::Possible })
    }

    /// Grades it and keeps the result. Once it is closed, the removal of its sites has begun.
    pub async fn finish(&self, unjudged: Unjudged, progress: &Progress) -> Result<()> {
        let on_wait = || progress.awaiting("Waiting for another podlab, which is grading the exam");
        let _lock = Lock::take(&lock_path(self.home), on_wait).await?;
        // Read again under the lock, since the other podlab may have judged some of it, or all.
        let Some(exam) = Exam::open(self.home)?.filter(|exam| exam.record.id == self.record.id) else { return Ok(()) };
        exam.finish_on(exam.link().await, unjudged, progress).await.map_err(|error| {
            error.hint("the exam is kept: `podlab exam finish` tries again, and `podlab exam abandon` drops it")
        })
    }

    pub(super) async fn finish_on(
        &self,
        link: Result<Option<Link>>,
        unjudged: Unjudged,
        progress: &Progress,
    ) -> Result<()> {
        let graded = match (&link, &self.handed_in) {
            (_, Some(marks)) if unjudged == Unjudged::Accept => Ok(marks.clone()),
            (Ok(link), _) => self.mark(link.as_ref().ok_or("the cluster was deleted or replaced"), progress).await,
            (Err(error), _) => Err(error.clone()),
        };
        let marks = match graded {
            Err(error) if unjudged == Unjudged::Accept => self.mark(Err(&error.cause), progress).await?,
            graded => graded?,
        };
        if let (Ok(Some(link)), Some(_), Unjudged::Keep) = (&link, marks.at_best, unjudged) {
            self.hand_in(&Marks { open: true, ..marks })?;
            if let Err(error) = self.exam_site()?.withdraw_credentials(link).await {
                progress.note(format!("Warning: the exam's credentials or a node's shell may still work: {error}"));
            }
            return Ok(());
        }
        self.close(&Marks { open: false, strays: self.strays(link, progress).await, ..marks })
    }

    fn close(&self, marks: &Marks) -> Result<()> {
        let result = |task: &TaskMarks| Practice {
            lab: task.lab.clone(),
            seed: task.seed,
            earned: task.score.earned,
            possible: task.score.possible,
            at: marks.finished_at.as_second(),
            ..Practice::default()
        };
        let results: Vec<Practice> = marks.tasks.iter().filter(|task| task.not_judged.is_none()).map(result).collect();
        self.home.store.finish_exam(self.record.id, marks, &results)
    }

    /// Forgets it and begins the removal of its sites. It returns its strays.
    pub async fn abandon(&self, progress: &Progress) -> Result<Vec<String>> {
        let strays = self.strays(self.link().await, progress).await;
        self.home.store.discard_exam().map(|()| strays)
    }

    /// Records the cluster-wide objects that the exam left. A failure to look for them must not hold up the result.
    async fn strays(&self, link: Result<Option<Link>>, progress: &Progress) -> Vec<String> {
        let found = async {
            let Some(link) = link? else { return Ok::<_, Error>(Vec::new()) };
            self.exam_site()?.record_strays(&link).await
        };
        let found = found.await.unwrap_or_else(|error| {
            progress
                .note(format!("Warning: podlab could not look for cluster-wide objects that the exam left: {error}"));
            Vec::new()
        });
        found.iter().map(ClusterObject::reference).collect()
    }
}
