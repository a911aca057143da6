//! Removes what podlab recorded, matched by UID, and nothing else.

use std::cell::Cell;
use std::time::Duration;

use futures::future::join_all;

use super::attempt::{site_folder, site_lock};
use super::blockers::{self, Blocker};
use super::journal::{Change, Journal, Undoing};
use super::{Home, Link};
use crate::error::{Error, Result};
use crate::object::Object;
use crate::paths::remove_dir;
use crate::progress::Progress;
use crate::provider;
use crate::remedy::Remedy;
use crate::store::{Phase, Purpose, Site};
use crate::text::joined;
use crate::wait::{Look, until};

const REMOVAL_LIMIT: Duration = Duration::from_mins(2);
/// A controller that lives removes its finalizer well within this.
const FINALIZER_LIMIT: Duration = Duration::from_secs(15);
/// Marks a site whose removal has been waited for in vain.
const STUCK_NOTE: &str = "stuck";

/// How much of a removal to wait for. What is not waited for stays in the journal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RemovalWait {
    None,
    /// Until only namespaces with no running pod remain, so that the next lab has the nodes to itself.
    UntilVacant,
    UntilGone,
}

/// Drops the record of a site that no longer exists.
pub fn forget(home: &Home, site: &Site) -> Result<()> {
    remove_dir(&site_folder(home, &site.id))?;
    home.store.remove_site(site)
}

/// Removes a site from the cluster that it was made on.
pub async fn remove_site(home: &Home, link: &Link, site: &Site, wait: RemovalWait, progress: &Progress) -> Result<()> {
    home.store.set_phase(&site.id, Phase::Leaving)?;
    let journal = Journal::of(home, link, site);
    let announced = Cell::new(None);
    let last = until(REMOVAL_LIMIT, async |waited| {
        let going = undo_all(&journal).await?;
        if going.is_empty() {
            return forget(home, site).map(Look::Done);
        }
        if wait == RemovalWait::None || wait == RemovalWait::UntilVacant && is_vacant(link, &going).await? {
            return Ok(Look::Done(()));
        }
        link.require_living_nodes()?;
        let references = joined(going.iter().flatten().map(Object::reference), ", ");
        let mut blockers = Vec::new();
        if waited > FINALIZER_LIMIT {
            blockers = blockers::find(&link.cluster, &going.iter().flatten().collect::<Vec<_>>()).await?;
            if blockers.iter().any(Blocker::is_lasting) {
                return Err(give_up(home, site, &references, blockers));
            }
        }
        // Only a change is news, or several removals at once would take turns without end.
        if announced.replace(Some(references.clone())).as_ref() != Some(&references) {
            let is_repairing = going.iter().flatten().any(|object| object.kind() == "Node");
            let what = if references.is_empty() { &site.namespace } else { &references };
            progress
                .awaiting(format!("Waiting for {what} to be {}", if is_repairing { "put right" } else { "deleted" }));
        }
        Ok(Look::NotYet((references, blockers)))
    });
    match last.await? {
        Look::Done(()) => Ok(()),
        Look::NotYet((references, blockers)) => Err(give_up(home, site, &references, blockers)),
    }
}

/// Notes that the site is stuck, so that no later lab waits for it.
fn give_up(home: &Home, site: &Site, references: &str, blockers: Vec<Blocker>) -> Error {
    home.store.set_note(&site.id, STUCK_NOTE, &true).err().unwrap_or_else(|| blockers::explain(references, blockers))
}

/// One failure does not keep the rest from being undone.
async fn undo_all(journal: &Journal<'_>) -> Result<Vec<Option<Object>>> {
    let (mut going, mut failure) = (Vec::new(), None);
    for (entry, change) in journal.store.journal::<Change>(journal.site)? {
        match journal.undo(entry, &change).await {
            Ok(Undoing::Done) => journal.store.journal_remove(entry)?,
            Ok(Undoing::Going(object)) => going.push(object),
            Err(error) if journal.cluster.identity().await.is_err() => return Err(error),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    failure.map_or(Ok(going), Err)
}

async fn is_vacant(link: &Link, going: &[Option<Object>]) -> Result<bool> {
    for object in going {
        let Some(namespace) = object.as_ref().filter(|object| object.kind() == "Namespace") else { return Ok(false) };
        if blockers::pods_in(&link.cluster, namespace).await?.iter().any(blockers::takes_room) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Removes a site wherever it is, or forgets it if its cluster is gone.
pub async fn clean_up(home: &Home, site: &Site, wait: RemovalWait, progress: &Progress) -> Result<()> {
    home.store.set_phase(&site.id, Phase::Leaving)?;
    if provider::open(&site.target, &home.settings).access()?.is_none() {
        return forget(home, site);
    }
    let later = |error: Error| error.hint(Remedy::CleanOnceClusterAnswers);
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

/// Finishes the removals that earlier commands began, and removes what a killed `demo` or `verify` left.
pub async fn sweep(home: &Home, link: &Link, wait: RemovalWait, progress: &Progress) -> Result<()> {
    let remove = async |(site, purpose): &(Site, Purpose)| {
        let is_spent = site.phase == Phase::Leaving || matches!(purpose, Purpose::Demo | Purpose::Verify);
        if !is_spent || site.target != link.target {
            return Ok(());
        }
        match site_lock(home, &site.id)? {
            Some(_lock) if site.cluster == link.identity => remove_or_leave(home, link, site, wait, progress).await,
            Some(_lock) if link.abilities.disposable => forget(home, site),
            _ => Ok(()),
        }
    };
    // Together, since each takes seconds of waiting and an exam leaves seventeen.
    join_all(home.store.sites()?.iter().map(remove)).await.into_iter().collect()
}
