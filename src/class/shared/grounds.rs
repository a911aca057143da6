//! Gets a cluster ready for a class, and clears the class away afterwards.

use std::path::Path;

use futures::{StreamExt, TryStreamExt, stream};

use super::fence::Fence;
use super::{fitness, learner_home, learners_folder};
use crate::catalog::Listed;
use crate::class::room::{Class, Sharing};
use crate::cluster::{Access, Cluster, Endpoint};
use crate::engine::{Home, Link, Patience, Survey, remove_site};
use crate::error::{Error, Result};
use crate::paths::remove_dir;
use crate::progress::Progress;
use crate::provider;

const REMOVALS_AT_ONCE: usize = 32;

/// Refuses the labs whose files show that they need more than a namespace. It needs no cluster.
pub fn sift(labs: Vec<Listed>, named: bool, progress: &Progress) -> Result<Vec<Listed>> {
    let reasons = labs.iter().map(fitness::unfit_anywhere).collect::<Result<Vec<_>>>()?;
    fitness::sift(labs, &reasons, named, progress)
}

/// A cluster that is ready to take a class.
pub struct Grounds {
    pub(super) link: Link,
    pub(super) survey: Survey,
    pub(super) fence: Fence,
    pub(super) endpoint: Endpoint,
}

impl Grounds {
    pub async fn prepare(link: &Link, class: &Class, sharing: &Sharing) -> Result<Self> {
        let (survey, endpoint) = (Survey::take(link, false).await?, link.access.endpoint().await?);
        let fence = Fence { cluster: link.cluster.clone(), class_id: class.id.clone() };
        fence.erect(sharing, survey.facts("", Path::new(""))?.largest_cpu).await?;
        // Learners are numbered from 1, so this account is nobody's.
        let as_learner = Access::to(&endpoint, &fence.token(0).await?, "default")?;
        Cluster::connect(&as_learner).await?.get("/version").await.map_err(|error| {
            Error::environment(format!("learners could not sign in to this cluster: {error}"))
                .hint("a shared class needs an API server that is reached directly, and takes ServiceAccount tokens")
        })?;
        Ok(Self { link: Link { cluster: link.cluster.sharing_watches(), ..link.clone() }, survey, fence, endpoint })
    }

    /// Refuses the labs that this cluster cannot run, or that a learner's limits would not allow.
    pub async fn sift(&self, labs: Vec<Listed>, named: bool, progress: &Progress) -> Result<Vec<Listed>> {
        let mut reasons = Vec::new();
        for lab in &labs {
            reasons.push(fitness::unfit_here(lab, &self.survey, &self.fence).await?);
        }
        fitness::sift(labs, &reasons, named, progress)
    }
}

/// Removes all that a class put on its cluster. It can be repeated, and needs no server.
pub async fn clear_away(home: &Home, folder: &Path, class: &Class, progress: &Progress) -> Result<()> {
    let Some(Sharing { target, .. }) = &class.shared else { return Ok(()) };
    if provider::open(target, &home.settings).access()?.is_some() {
        let (link, mut sites) = (Link::existing(home, target).await?, Vec::new());
        for entry in std::fs::read_dir(learners_folder(folder)).into_iter().flatten().flatten() {
            let home = learner_home(home, entry.path())?;
            let here = home.store.sites()?.into_iter().filter(|(site, _)| site.cluster == link.identity);
            sites.extend(here.map(|(site, _)| (home.clone(), site)));
        }
        progress.awaiting("Removing the class from the cluster");
        let (link, silent) = (&link, &Progress::silent());
        for patience in [Patience::None, Patience::UntilGone] {
            let remove = async |(home, site): &(Home, _)| remove_site(home, link, site, patience, silent).await;
            stream::iter(&sites).map(Ok).try_for_each_concurrent(REMOVALS_AT_ONCE, remove).await?;
        }
        Fence { cluster: link.cluster.clone(), class_id: class.id.clone() }.take_down().await?;
    }
    remove_dir(&learners_folder(folder))
}
