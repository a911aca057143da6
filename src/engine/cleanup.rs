//! Removes what podlab recorded, matched by UID, and nothing else.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use futures::future::join_all;
use tokio::time::Instant;

use super::attempt::{folder_inside_site, folder_of, site_folder, site_lock};
use super::blockers::{self, Blocker};
use super::commands::end_background;
use super::folder_setup::{lab_folder, move_to, put_away_in};
use super::forcing::force;
use super::journal::{Change, Journal, Undoing};
use super::kubeadm::{remove_cluster, remove_unrecorded_clusters};
use super::work::{keeps_work, save_for_the_last_time, try_to_suspend};
use super::{Home, Link};
use crate::addon::storage::stop_retaining;
use crate::error::{Error, Result};
use crate::object::Observed;
use crate::paths::remove_dir;
use crate::progress::Progress;
use crate::provider::{self, KubeadmCluster};
use crate::remedy::Remedy;
use crate::store::{Phase, Purpose, Site};
use crate::text::joined;
use crate::wait::{Look, until};

const REMOVAL_LIMIT: Duration = Duration::from_mins(2);
/// A controller that lives removes its finalizer well within this.
const FINALIZER_LIMIT: Duration = Duration::from_secs(15);
/// The pause between two searches for what holds a removal. The second search still names a finalizer within 20 s.
const BLOCKER_PAUSE: Duration = Duration::from_secs(4);
/// The cluster goes on with a deletion that it has accepted, so only requests that fail for this long are an error.
const BUSY_LIMIT: Duration = Duration::from_secs(30);
/// Marks a site whose removal has been waited for in vain.
const STUCK_NOTE: &str = "stuck";

/// How much of a removal to wait for. What is not waited for stays in the journal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RemovalWait {
    None,
    /// Until only namespaces with no running pod and no node port remain, so that the next lab has the nodes to itself.
    UntilVacant,
    UntilGone,
}

/// Holds the files of an attempt that is nobody's, and goes with the last site of its namespace.
pub(super) fn scratch_folder(home: &Home, site: &Site) -> PathBuf {
    home.settings.paths.home.join("scratch").join(&site.namespace)
}

/// Drops the record of a site that no longer exists. A learner's files stay.
pub fn forget(home: &Home, site: &Site) -> Result<()> {
    let sites = home.store.sites()?;
    let purpose = sites.iter().find(|(stored, _)| stored.id == site.id).map(|(_, purpose)| *purpose);
    let inside = folder_inside_site(home, &site.id);
    if purpose == Some(Purpose::Learner) && inside.exists() {
        let lasting = lab_folder(&home.settings.paths, &home.store.attempt(site.attempt)?.lab);
        move_to(&inside, &if lasting.exists() { put_away_in(&lasting).join(&site.id) } else { lasting })?;
    }
    if purpose == Some(Purpose::Exam) {
        // No attempt comes back to an exam's folder, and most are empty.
        let folder = folder_of(home, site)?;
        remove_dir(&put_away_in(&folder))?;
        let _ = std::fs::remove_dir(folder);
    }
    if sites.iter().all(|(other, _)| other.id == site.id || other.namespace != site.namespace) {
        remove_dir(&scratch_folder(home, site))?;
    }
    remove_dir(&site_folder(home, &site.id))?;
    home.store.remove_site(site)
}

fn begin_leaving(home: &Home, site: &Site) -> Result<()> {
    home.store.give_up_site(site)?;
    end_background(home, site)
}

/// Removes a site together with its own cluster, in whatever state that is. One that holds work is suspended.
async fn remove_with_cluster(home: &Home, site: &Site, cluster: &KubeadmCluster, progress: &Progress) -> Result<()> {
    let sites = home.store.sites()?;
    if sites.iter().any(|(stored, _)| stored.id == site.id && stored.phase == Phase::Suspended) {
        return Ok(());
    }
    begin_leaving(home, site)?;
    if try_to_suspend(home, site, progress).await? {
        return Box::pin(sweep_own_clusters(home, progress)).await;
    }
    // A placeholder names the cluster of the site that it stood in for.
    let mut is_spared = false;
    for (other, _) in sites.iter().filter(|(other, _)| other.target == site.target && other.id != site.id) {
        is_spared |= keeps_work(home, other)?;
    }
    if !is_spared {
        remove_cluster(home, cluster, progress).await?;
    }
    forget(home, site)
}

/// Saves the learner's work, and removes the site from the cluster that it was made on.
pub async fn remove_site(home: &Home, link: &Link, site: &Site, wait: RemovalWait, progress: &Progress) -> Result<()> {
    if let Some(cluster) = site.target.kubeadm() {
        return remove_with_cluster(home, site, cluster, progress).await;
    }
    begin_leaving(home, site)?;
    // No namespace can be deleted while the metrics API is down.
    link.provider.revive().unwrap_or_else(|error| progress.note(error));
    save_for_the_last_time(home, link, site, progress).await?;
    if link.abilities.disposable {
        stop_retaining(&link.cluster, &site.namespace).await?;
    }
    let removal = Removal { home, link, site, wait, progress, last_seen: RefCell::default() };
    let began = Instant::now();
    // What holds the removal takes several lists to find, so that is done only between spells of waiting.
    let spell = async |waited: Duration| {
        let limit = FINALIZER_LIMIT.saturating_sub(waited).max(BLOCKER_PAUSE).min(REMOVAL_LIMIT.saturating_sub(waited));
        let Look::NotYet(going) = until(limit, |_| removal.look()).await? else { return Ok(Look::Done(())) };
        if link.abilities.disposable {
            // The next spell tries again, and the last one names what is left.
            let _ = force(&link.cluster, &going, began.elapsed()).await;
        }
        let found = blockers::find(&link.cluster, &going).await;
        let blockers = found.unwrap_or_else(|error| vec![Blocker::Other(error.cause)]);
        if !link.abilities.disposable && blockers.iter().any(Blocker::is_lasting) {
            return Err(give_up(home, site, &going, blockers));
        }
        Ok(Look::NotYet((going, blockers)))
    };
    until(REMOVAL_LIMIT, &spell).await?.done_or(|(going, blockers)| give_up(home, site, &going, blockers))
}

struct Removal<'a> {
    home: &'a Home,
    link: &'a Link,
    site: &'a Site,
    wait: RemovalWait,
    progress: &'a Progress,
    /// When a look last met no failure, and what was still going then.
    last_seen: RefCell<Option<(Instant, Vec<Observed>)>>,
}

impl Removal<'_> {
    /// Undoes what it can, and returns the objects that are still going.
    async fn look(&self) -> Result<Look<(), Vec<Observed>>> {
        let Undone { going, failure } = undo_all(&Journal::of(self.home, self.link, self.site)).await?;
        if let Some(error) = failure {
            self.link.require_living_nodes()?;
            let recent = self.last_seen.borrow().clone().filter(|(at, _)| at.elapsed() < BUSY_LIMIT);
            return recent.map(|(_, going)| Look::NotYet(going)).ok_or(error);
        }
        if going.is_empty() {
            return forget(self.home, self.site).map(Look::Done);
        }
        if self.wait == RemovalWait::None
            || self.wait == RemovalWait::UntilVacant && is_vacant(self.link, &going).await?
        {
            return Ok(Look::Done(()));
        }
        self.link.require_living_nodes()?;
        let going: Vec<Observed> = going.into_iter().flatten().collect();
        let before = self.last_seen.replace(Some((Instant::now(), going.clone())));
        // Only a change is news, or several removals at once would take turns without end.
        if before.is_none_or(|(_, before)| references(&before) != references(&going)) {
            let is_repairing = going.iter().any(|object| object.kind() == "Node");
            let what = if going.is_empty() { self.site.namespace.clone() } else { references(&going) };
            self.progress
                .awaiting(format!("Waiting for {what} to be {}", if is_repairing { "put right" } else { "deleted" }));
        }
        Ok(Look::NotYet(going))
    }
}

fn references(objects: &[Observed]) -> String {
    joined(objects.iter().map(|object| object.reference()), ", ")
}

/// Notes that the site is stuck, so that no later lab waits for it.
fn give_up(home: &Home, site: &Site, going: &[Observed], blockers: Vec<Blocker>) -> Error {
    let noted = home.store.set_note(&site.id, STUCK_NOTE, &true);
    noted.err().unwrap_or_else(|| blockers::explain(&references(going), blockers))
}

struct Undone {
    going: Vec<Option<Observed>>,
    /// The first change that could not be undone, although the API server lives.
    failure: Option<Error>,
}

/// One failure does not keep the rest from being undone.
async fn undo_all(journal: &Journal<'_>) -> Result<Undone> {
    let mut going = Vec::new();
    let mut failure = None;
    for (entry, change) in journal.store.journal::<Change>(journal.site)? {
        match journal.undo(entry, &change).await {
            Ok(Undoing::Done) => journal.store.journal_remove(entry)?,
            Ok(Undoing::Going(object)) => going.push(object),
            Err(error) if journal.cluster.identity().await.is_err() => return Err(error),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    Ok(Undone { going, failure })
}

async fn is_vacant(link: &Link, going: &[Option<Observed>]) -> Result<bool> {
    for object in going {
        let Some(namespace) = object.as_ref().filter(|object| object.kind() == "Namespace") else { return Ok(false) };
        if blockers::occupies_nodes(&link.cluster, namespace.name()).await? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Removes a site wherever it is, or forgets it if its cluster is gone.
pub async fn clean_up(home: &Home, site: &Site, wait: RemovalWait, progress: &Progress) -> Result<()> {
    if let Some(cluster) = site.target.kubeadm() {
        return remove_with_cluster(home, site, cluster, progress).await;
    }
    begin_leaving(home, site)?;
    if provider::open(&site.target, &home.settings).access()?.is_none() {
        return forget(home, site);
    }
    let later = |error: Error| error.remedy(Remedy::CleanOnceClusterAnswers);
    let link = Link::existing(home, &site.target).await.map_err(later)?;
    if link.identity == site.cluster {
        return remove_site(home, &link, site, wait, progress).await;
    }
    if !link.abilities.disposable {
        progress.note(format!(
            "{} is now another cluster. If the old one lives, delete namespace {} there.",
            site.target, site.namespace
        ));
    }
    forget(home, site)
}

/// One site that cannot be removed must not hold up other labs. It is mentioned once, and `clean` reports it.
async fn remove_or_leave(home: &Home, link: &Link, site: &Site, wait: RemovalWait, progress: &Progress) -> Result<()> {
    let is_stuck = home.store.note::<bool>(&site.id, STUCK_NOTE)?.is_some();
    let Err(error) = remove_site(home, link, site, if is_stuck { RemovalWait::None } else { wait }, progress).await
    else {
        return Ok(());
    };
    link.require_alive().await?;
    if !is_stuck {
        home.store.set_note(&site.id, STUCK_NOTE, &true)?;
        progress.note(format!("{} is left on the cluster, so {}: {error}", site.namespace, Remedy::CleanLater));
    }
    Ok(())
}

fn is_spent((site, purpose): &(Site, Purpose)) -> bool {
    site.phase == Phase::Leaving || matches!(purpose, Purpose::Demo | Purpose::Verify)
}

/// The part of `sweep` that needs no link: the clusters that labs had to themselves.
pub async fn sweep_own_clusters(home: &Home, progress: &Progress) -> Result<()> {
    for (site, _) in home.store.sites()?.iter().filter(|it| is_spent(it)) {
        if let Some(cluster) = site.target.kubeadm()
            && let Some(_lock) = site_lock(home, &site.id)?
        {
            remove_with_cluster(home, site, cluster, progress).await?;
        }
    }
    remove_unrecorded_clusters(home, progress).await.map(drop)
}

/// Finishes the removals that earlier commands began, and removes what a killed `demo` or `verify` left.
pub async fn sweep(home: &Home, link: &Link, wait: RemovalWait, progress: &Progress) -> Result<()> {
    sweep_own_clusters(home, progress).await?;
    let remove = async |recorded @ (site, _): &(Site, Purpose)| {
        if !is_spent(recorded) || site.target != link.target {
            return Ok(());
        }
        match site_lock(home, &site.id)? {
            Some(_lock) if site.cluster == link.identity => remove_or_leave(home, link, site, wait, progress).await,
            Some(_lock) if link.abilities.disposable => forget(home, site),
            _ => Ok(()),
        }
    };
    // The sites are removed together, since each takes seconds of waiting and an exam leaves seventeen.
    join_all(home.store.sites()?.iter().map(remove)).await.into_iter().collect()
}
