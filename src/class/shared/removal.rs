//! Removes a class from its cluster.

use std::path::{Path, PathBuf};

use futures::{StreamExt, stream};

use super::isolation::LearnerIsolation;
use super::{learner_home, learners_folder};
use crate::class::room::{Class, Sharing};
use crate::engine::{Home, Link, RemovalWait, remove_site};
use crate::error::{Error, Result};
use crate::paths::remove_dir;
use crate::progress::Progress;
use crate::provider;
use crate::store::Site;

const REMOVALS_AT_ONCE: usize = 32;

/// Removes all that a class put on its cluster. It can be repeated, and needs no server.
/// The folder of a learner whose store is damaged is kept.
pub async fn clear_away(home: &Home, folder: &Path, class: &Class, progress: &Progress) -> Result<()> {
    let Some(Sharing { target, .. }) = &class.shared else { return Ok(()) };
    let entries = std::fs::read_dir(learners_folder(folder)).into_iter().flatten().flatten();
    let learners: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    let mut sites = Vec::new();
    let mut troubles = Vec::new();
    for learner in &learners {
        match learner_home(home, learner.clone()).and_then(|home| Ok((home.store.sites()?, home))) {
            Ok((own, home)) => sites.extend(own.into_iter().map(|(site, _)| (home.clone(), site))),
            Err(error) => troubles.push((learner.clone(), error)),
        }
    }
    if provider::open(target, &home.settings).access()?.is_some() {
        let link = Link::existing(home, target).await?;
        progress.awaiting("Removing the class from the cluster");
        sites.retain(|(_, site)| site.cluster == link.identity);
        // A store may open and then fail. If it is the cluster that fails, it does so again below.
        troubles.extend(remove_all(&link, &sites, RemovalWait::None).await);
        sites.retain(|(home, _)| troubles.iter().all(|(learner, _)| *learner != home.settings.paths.home));
        let isolation = LearnerIsolation { cluster: link.cluster.clone(), class_id: class.id.clone() };
        let on_disk: Vec<String> = learners.iter().flat_map(|learner| Home::site_ids_in(learner)).collect();
        let known: Vec<&str> = sites.iter().map(|(_, site)| site.id.as_str()).collect();
        let (unrecorded, mut failures) = tokio::join!(
            isolation.remove_unrecorded(&on_disk, &known),
            remove_all(&link, &sites, RemovalWait::UntilGone)
        );
        failures.pop().map_or(unrecorded, |(_, error)| Err(error))?;
        isolation.uninstall().await?;
    }
    for (learner, error) in &troubles {
        let number = learner.file_name().unwrap_or_default().display();
        progress.note(format!("Learner {number}: {error}. Their lab is removed, and their folder is kept."));
    }
    if troubles.is_empty() {
        return remove_dir(&learners_folder(folder));
    }
    learners
        .iter()
        .filter(|learner| troubles.iter().all(|(kept, _)| kept != *learner))
        .try_for_each(|it| remove_dir(it))
}

/// One failure does not hold the rest up. Returns each with its learner's folder.
async fn remove_all(link: &Link, sites: &[(Home, Site)], wait: RemovalWait) -> Vec<(PathBuf, Error)> {
    let remove = async |(home, site): &(Home, Site)| {
        let removed = remove_site(home, link, site, wait, &Progress::silent()).await;
        removed.err().map(|error| (home.settings.paths.home.clone(), error))
    };
    stream::iter(sites).map(remove).buffer_unordered(REMOVALS_AT_ONCE).filter_map(std::future::ready).collect().await
}
