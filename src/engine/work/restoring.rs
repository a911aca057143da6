//! Brings a fresh setup to its attempt's step, with the learner's saved work or else with the lab's own solutions.

use std::path::PathBuf;

use super::saving::{SavedStep, keeps_work};
use crate::changes::{ObjectChange, State};
use crate::engine::folder_setup::FolderSetup;
use crate::engine::{Attempt, Home, Link};
use crate::error::{Doing, Result};
use crate::lab::{Role, Step};
use crate::paths::write_private;
use crate::progress::Progress;
use crate::text::{counted, joined, shorten};

/// The namespace that the attempt's work was done in. Work that has changed nothing needs no particular one, unless it
/// `has_files_elsewhere`, as a learner's in a shared class does.
pub fn namespace_to_return_to(home: &Home, attempt: i64, has_files_elsewhere: bool) -> Result<Option<String>> {
    for (site, _) in home.store.sites()?.into_iter().filter(|(site, _)| site.attempt == attempt) {
        if keeps_work(home, &site)? {
            return Ok(Some(site.namespace));
        }
    }
    let saved = SavedStep::all_of(&home.store, attempt)?.into_iter().map(|(_, saved)| saved);
    Ok(saved.filter(|saved| has_files_elsewhere || !saved.changes.is_empty()).map(|saved| saved.namespace).next())
}

impl Attempt {
    /// `confine` puts a class's limits on the namespace, which saved objects must meet as they did at first.
    pub(in crate::engine) async fn bring_to_step(
        &self,
        link: &Link,
        folder: FolderSetup,
        confine: impl AsyncFn() -> Result<()>,
        progress: &Progress,
    ) -> Result<()> {
        // A lab's own cluster comes back whole, or not at all.
        let saved =
            if link.abilities.wreckable { Vec::new() } else { SavedStep::all_of(&self.home.store, self.record.id)? };
        let saved_for = |step: &Step| saved.iter().find(|(id, _)| *id == step.id).map(|(_, saved)| saved);
        let has_changes = saved.iter().any(|(_, saved)| saved.changes.touch_the_cluster());
        let mut refusals = Vec::new();
        for step in &self.lab.steps[..self.step_index()] {
            self.begin_step(step, link, progress).await?;
            self.await_outcome(link, self.wait_limit, progress).await?;
            match saved_for(step) {
                Some(saved) if saved.changes.touch_the_cluster() => {
                    let first = self.read_state(link).await?;
                    refusals.extend(self.restore(link, saved, &first, &confine, progress).await?);
                }
                Some(_) => {}
                None => self.replay(step, link, progress).await?,
            }
        }
        self.begin_step(self.step(), link, progress).await?;
        let current = saved_for(self.step());
        if has_changes || folder.has_files_to_give_back() {
            // How the step begins must be noted before the work is back.
            self.note_how_things_stand(link, current.and_then(|saved| saved.open.clone()), progress).await?;
        }
        let first = if self.tracks_changes { Some(self.read_state(link).await?) } else { None };
        folder.finish(!self.is_reset)?;
        let Some(first) = first else { return Ok(()) };
        if let Some(saved) = current.filter(|saved| saved.changes.touch_the_cluster()) {
            refusals.extend(self.restore(link, saved, &first, &confine, progress).await?);
        }
        self.keep_refused(&refusals, progress)?;
        self.begin_saving(first.clone())?;
        if saved.iter().any(|(_, saved)| !saved.changes.is_empty()) {
            progress.note(format!("Your work on {} is back, and `podlab diff` shows it.", self.record.lab));
        }
        // Even with no changes, this is what marks the attempt as the one to come back to.
        if current.is_none() && keeps_work(&self.home, &self.site)? {
            self.store_changes(&self.record.step, &first, &first)?;
        }
        Ok(())
    }

    async fn restore(
        &self,
        link: &Link,
        saved: &SavedStep,
        first: &State,
        confine: impl AsyncFn() -> Result<()>,
        progress: &Progress,
    ) -> Result<Vec<(ObjectChange, String)>> {
        progress.awaiting("Restoring your work");
        confine().await?;
        let changes = saved.changes.readdressed(&saved.addresses, &first.addresses);
        let refusals = self.apply(link, &changes, first).await?;
        Ok(refusals.into_iter().map(|(change, why)| (change.clone(), why)).collect())
    }

    /// Plays the step's first solution.
    async fn replay(&self, step: &Step, link: &Link, progress: &Progress) -> Result<()> {
        let Some(solution) = step.solutions.first() else { return Ok(()) };
        progress.awaiting(format!("Replaying the step `{}`", step.id));
        self.run_script(link, &solution.run, progress).await?;
        let tasks = step.graded().filter(|(role, _)| *role == Role::Task).map(|(_, check)| check);
        self.await_each(link, tasks.collect(), self.wait_limit, progress).await.map(drop)
    }

    /// This file exists only if the cluster refused some of the saved work.
    pub fn file_of_refusals(&self) -> PathBuf {
        self.folder().join(format!("not-restored-{}.yaml", self.site.id))
    }

    /// The next save will lack what the cluster refused, so the learner gets it as a manifest.
    fn keep_refused(&self, refusals: &[(ObjectChange, String)], progress: &Progress) -> Result<()> {
        let document = |(change, why): &(ObjectChange, String)| {
            let manifest = match change {
                ObjectChange::Deleted { before, .. } => format!("# {} could not be deleted.\n", before.reference()),
                _ => serde_saphyr::to_string(change.object()).doing("write a manifest")?,
            };
            Ok(format!("# {}\n{manifest}", shorten(why, 500)))
        };
        let Some((first, why)) = refusals.first() else { return Ok(()) };
        let file = self.file_of_refusals();
        write_private(&file, joined(refusals.iter().map(document).collect::<Result<Vec<_>>>()?, "---\n"))?;
        progress.note(format!(
            "The cluster refused {}, such as that to {}: {}. You have all of them in {}.",
            counted(refusals.len(), "saved change"),
            first.object().reference(),
            shorten(why, 200),
            file.display()
        ));
        Ok(())
    }
}
