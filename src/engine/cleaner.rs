//! Removes podlab's labs, clusters and downloads on request, and spares whatever is in use.

use std::path::PathBuf;

use futures::future::join_all;

use super::kubeadm::{remove_cluster, remove_unrecorded_clusters};
use super::{ClusterObject, Home, Kubectl, Link, RemovalWait, Strays, clean_up};
use crate::catalog;
use crate::error::{Error, Result};
use crate::paths::remove_dir;
use crate::progress::Progress;
use crate::provider::{self, Target};
use crate::store::{Phase, Purpose};
use crate::text::{counted, joined};

/// What became of one thing that a `Cleaner` found.
#[derive(Debug, PartialEq)]
pub enum Cleaned {
    Removed(String),
    /// One failure does not keep the rest from being removed.
    Failed(Error),
    SparedExam,
    /// Another podlab is working in this namespace.
    SparedNamespace(String),
    /// The user did not agree to the removal of these objects, which an exam left on this cluster.
    KeptStrays(Target, String),
}

#[derive(Debug, PartialEq)]
pub enum InUse {
    Exam,
    /// A class has something on a shared cluster.
    Class,
    /// Another podlab is working in this namespace.
    Namespace(String),
}

/// How `Cleaner::remove_everything` ended.
#[derive(Debug, PartialEq)]
pub enum Purge {
    Done,
    /// No lab, cluster or download was touched.
    Refused(InUse),
    /// A lab or a cluster could not be removed. The downloads are kept, since another try needs them.
    Incomplete,
}

pub struct Cleaner<'a> {
    pub home: &'a Home,
    pub progress: &'a Progress,
    pub is_exam_open: bool,
    pub tell: &'a dyn Fn(Cleaned),
}

impl Home {
    /// Where `verify` keeps the evidence of failed cases.
    pub fn failures_dir(&self) -> PathBuf {
        self.settings.paths.home.join("failures")
    }
}

/// Deletes one of podlab's own clusters. It keeps the learner's work, and an open exam, whose files can still be judged.
pub async fn take_down(home: &Home, target: &Target, progress: &Progress) -> Result<()> {
    // A cluster that does not answer must be removable too. Its labs stay as they were last saved.
    let _ = super::save_labs_on(home, target).await;
    provider::open(target, &home.settings).down(progress).await?;
    Strays::forget(home, target)?;
    for (site, purpose) in home.store.sites()?.iter().filter(|(site, _)| site.target.chosen() == *target) {
        if *purpose != Purpose::Exam || site.phase == Phase::Leaving {
            clean_up(home, site, RemovalWait::None, progress).await?;
        } else if let Some(cluster) = site.target.kubeadm() {
            remove_cluster(home, cluster, progress).await?;
        }
    }
    remove_unrecorded_clusters(home, progress).await.map(drop)
}

impl Cleaner<'_> {
    /// Removes every lab that is not in use. What an exam left outside its tasks may be the user's own work, so it is
    /// removed only if `agrees` says so for that cluster and list of objects.
    pub async fn remove_leftovers(&self, agrees: impl AsyncFn(&Target, &str) -> bool) -> Result<()> {
        self.remove_unstarted_clusters().await?;
        self.remove_labs().await?;
        for target in Target::OWN {
            if let Err(error) = self.remove_strays(&target, &agrees).await {
                (self.tell)(Cleaned::Failed(error.within(format!("what an exam left on the {target} cluster"))));
            }
        }
        Ok(())
    }

    /// What follows this removes the suspended clusters, and saves nothing.
    pub fn discard_saved_work(&self) -> Result<()> {
        let store = &self.home.store;
        let saved = store.saved_attempts()?;
        saved.iter().try_for_each(|(attempt, _)| store.discard_work(*attempt))?;
        if let count @ 1.. = saved.iter().filter(|(_, has_changes)| *has_changes).count() {
            (self.tell)(Cleaned::Removed(format!("the saved work of {}", counted(count, "lab"))));
        }
        Ok(())
    }

    /// Removes the labs, podlab's own clusters, its downloads and `other_caches`, unless any of them is in use.
    pub async fn remove_everything(&self, has_shared_class: bool, other_caches: &[PathBuf]) -> Result<Purge> {
        self.remove_unstarted_clusters().await?;
        if let Some(in_use) = self.in_use(has_shared_class)? {
            return Ok(Purge::Refused(in_use));
        }
        // A suspended cluster cannot wake without the downloads.
        for (site, _) in self.home.store.sites()?.iter().filter(|(site, _)| site.target.kubeadm().is_some()) {
            self.home.store.discard_work(site.attempt)?;
        }
        let are_clusters_gone = self.remove_clusters().await;
        let are_labs_gone = self.remove_labs().await?;
        if !are_clusters_gone || !are_labs_gone {
            return Ok(Purge::Incomplete);
        }
        // PODLAB_HOME and PODLAB_CACHE may hold other things too, so only podlab's own folders go.
        let paths = &self.home.settings.paths;
        provider::clear_cache(paths, self.progress).await?;
        for folder in [catalog::index_dir(&paths.cache), Kubectl::cache(paths)].iter().chain(other_caches) {
            remove_dir(folder)?;
        }
        Ok(Purge::Done)
    }

    fn in_use(&self, has_shared_class: bool) -> Result<Option<InUse>> {
        if self.is_exam_open {
            return Ok(Some(InUse::Exam));
        }
        if has_shared_class {
            return Ok(Some(InUse::Class));
        }
        for (site, _) in self.home.store.sites()? {
            if self.home.is_in_use(&site)? {
                return Ok(Some(InUse::Namespace(site.namespace)));
            }
        }
        Ok(None)
    }

    /// Returns whether `what` is gone.
    fn tell_of_removal(&self, what: String, removal: Result<()>) -> bool {
        let is_gone = removal.is_ok();
        (self.tell)(match removal {
            Ok(()) => Cleaned::Removed(what),
            Err(error) => Cleaned::Failed(error.within(what)),
        });
        is_gone
    }

    async fn remove_unstarted_clusters(&self) -> Result<()> {
        let count = remove_unrecorded_clusters(self.home, self.progress).await?;
        if count > 0 {
            let clusters = counted(count, "control-plane cluster");
            (self.tell)(Cleaned::Removed(format!("{clusters} that had not finished starting")));
        }
        Ok(())
    }

    /// Returns whether all are gone.
    async fn remove_clusters(&self) -> bool {
        let mut are_gone = true;
        for target in Target::OWN {
            // A record that cannot be read may have a cluster behind it.
            if !matches!(provider::open(&target, &self.home.settings).nodes(), Ok(None)) {
                let removal = take_down(self.home, &target, self.progress).await;
                are_gone &= self.tell_of_removal(format!("the {target} cluster"), removal);
            }
        }
        are_gone
    }

    /// Returns whether all that were not in use are gone.
    async fn remove_labs(&self) -> Result<bool> {
        let mut sites = self.home.store.sites()?;
        sites.retain(|(site, _)| site.phase != Phase::Suspended);
        if self.is_exam_open {
            sites.retain(|(_, purpose)| *purpose != Purpose::Exam);
            (self.tell)(Cleaned::SparedExam);
        }
        let mut idle = Vec::new();
        for (site, _) in sites {
            if self.home.is_in_use(&site)? {
                (self.tell)(Cleaned::SparedNamespace(site.namespace));
            } else {
                idle.push(site);
            }
        }
        let removals = idle.iter().map(|site| clean_up(self.home, site, RemovalWait::UntilGone, self.progress));
        let mut are_gone = true;
        for (site, removal) in idle.iter().zip(join_all(removals).await) {
            are_gone &= self.tell_of_removal(site.namespace.clone(), removal);
        }
        remove_dir(&self.home.failures_dir()).map(|()| are_gone)
    }

    async fn remove_strays(&self, target: &Target, agrees: impl AsyncFn(&Target, &str) -> bool) -> Result<()> {
        if !Strays::are_recorded(self.home, target)? {
            return Ok(());
        }
        let link = Link::existing(self.home, target).await?;
        let strays = Strays::remaining(self.home, &link).await?;
        if strays.objects.is_empty() {
            return Ok(());
        }
        let objects = joined(strays.objects.iter().map(ClusterObject::reference), ", ");
        if agrees(target, &objects).await {
            strays.remove(self.home, &link).await?;
            (self.tell)(Cleaned::Removed(objects));
        } else {
            (self.tell)(Cleaned::KeptStrays(target.clone(), objects));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::engine::attempt::{site_folder, site_lock};
    use crate::engine::tests::Fixture;
    use crate::paths::write_private;
    use crate::store::Site;

    /// Its labs are recorded on a kind cluster that no longer exists, so removing one needs no server.
    async fn fixture() -> Fixture {
        let mut fixture = Fixture::new().await;
        fixture.link.target = Target::Kind;
        write_private(&download(&fixture), "").unwrap();
        fixture
    }

    fn download(fixture: &Fixture) -> PathBuf {
        catalog::index_dir(&fixture.home.settings.paths.cache).join("file")
    }

    async fn lab(fixture: &Fixture, purpose: Purpose) -> Site {
        fixture.start_as(purpose, "", "checks: [{object: configmap/it, exists: true}]").await.site
    }

    fn recorded(fixture: &Fixture) -> Vec<String> {
        let mut ids: Vec<String> = fixture.home.store.sites().unwrap().into_iter().map(|(site, _)| site.id).collect();
        ids.sort();
        ids
    }

    async fn purge(fixture: &Fixture, is_exam_open: bool, has_shared_class: bool) -> Purge {
        let cleaner = Cleaner { home: &fixture.home, progress: &fixture.progress, is_exam_open, tell: &drop };
        cleaner.remove_everything(has_shared_class, &[]).await.unwrap()
    }

    #[tokio::test(start_paused = true)]
    async fn an_open_exam_and_a_lab_that_another_podlab_uses_are_spared() {
        let fixture = fixture().await;
        let idle = lab(&fixture, Purpose::Learner).await;
        let task = lab(&fixture, Purpose::Exam).await;
        let busy = lab(&fixture, Purpose::Verify).await;
        let _lock = site_lock(&fixture.home, &busy.id).unwrap().unwrap();
        let told = RefCell::new(Vec::new());
        let tell = |cleaned| told.borrow_mut().push(cleaned);
        let cleaner = Cleaner { home: &fixture.home, progress: &fixture.progress, is_exam_open: true, tell: &tell };

        cleaner.remove_leftovers(async |_, _| false).await.unwrap();
        let in_use = Cleaned::SparedNamespace(busy.namespace);
        assert_eq!(told.take(), [Cleaned::SparedExam, in_use, Cleaned::Removed(idle.namespace)]);
        let mut spared = [task.id, busy.id.clone()];
        spared.sort();
        assert_eq!(recorded(&fixture), spared);

        Cleaner { is_exam_open: false, ..cleaner }.remove_leftovers(async |_, _| false).await.unwrap();
        assert_eq!(recorded(&fixture), [busy.id]);
        assert!(download(&fixture).exists());
    }

    #[tokio::test(start_paused = true)]
    async fn nothing_is_purged_during_an_exam_a_shared_class_or_another_podlabs_work() {
        let fixture = fixture().await;
        let site = lab(&fixture, Purpose::Learner).await;
        assert_eq!(purge(&fixture, true, false).await, Purge::Refused(InUse::Exam));
        assert_eq!(purge(&fixture, false, true).await, Purge::Refused(InUse::Class));
        let _lock = site_lock(&fixture.home, &site.id).unwrap().unwrap();
        assert_eq!(purge(&fixture, false, false).await, Purge::Refused(InUse::Namespace(site.namespace)));
        assert_eq!(recorded(&fixture), [site.id]);
        assert!(download(&fixture).exists());
    }

    #[tokio::test(start_paused = true)]
    async fn a_purge_removes_only_what_is_podlabs() {
        let fixture = fixture().await;
        lab(&fixture, Purpose::Learner).await;
        let paths = &fixture.home.settings.paths;
        let users_own = [paths.cache.join("notes"), paths.home.join("notes")];
        users_own.iter().for_each(|path| write_private(path, "").unwrap());
        assert_eq!(purge(&fixture, false, false).await, Purge::Done);
        assert!(recorded(&fixture).is_empty() && !download(&fixture).exists());
        assert!(users_own.iter().all(|path| path.exists()));
    }

    #[tokio::test(start_paused = true)]
    async fn a_lab_that_cannot_be_removed_keeps_the_downloads_and_holds_up_no_other_lab() {
        let mut fixture = fixture().await;
        lab(&fixture, Purpose::Learner).await;
        fixture.link.target = Target::Class;
        let stuck = lab(&fixture, Purpose::Learner).await;
        write_private(&provider::class_kubeconfig(&fixture.home.settings.paths), "not a kubeconfig").unwrap();
        assert_eq!(purge(&fixture, false, false).await, Purge::Incomplete);
        assert!(site_folder(&fixture.home, &stuck.id).exists() && download(&fixture).exists());
        assert_eq!(recorded(&fixture), [stuck.id]);
    }
}
