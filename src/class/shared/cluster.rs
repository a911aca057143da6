//! Gets a cluster ready for a class.

use std::path::Path;

use super::fitness;
use super::isolation::LearnerIsolation;
use crate::catalog::Listed;
use crate::class::room::{Class, Sharing};
use crate::cluster::{Access, Cluster, Endpoint};
use crate::engine::{Link, Survey};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// Refuses the labs whose files show that they need more than a namespace. It needs no cluster.
pub fn sift(labs: Vec<Listed>, named: bool, progress: &Progress) -> Result<Vec<Listed>> {
    let reasons = labs.iter().map(fitness::unfit_anywhere).collect::<Result<Vec<_>>>()?;
    fitness::sift(labs, &reasons, named, progress)
}

/// A cluster that is ready to take a class.
pub struct SharedCluster {
    pub link: Link,
    pub survey: Survey,
    pub isolation: LearnerIsolation,
    pub endpoint: Endpoint,
}

impl SharedCluster {
    pub async fn prepare(link: &Link, class: &Class, sharing: &Sharing) -> Result<Self> {
        let mut survey = Survey::take(link, false).await?;
        let endpoint = link.access.endpoint().await?;
        survey.is_shared = true;
        let isolation = LearnerIsolation { cluster: link.cluster.clone(), class_id: class.id.clone() };
        isolation.install(sharing, survey.facts("", Path::new(""))?.largest_cpu).await?;
        // Learners are numbered from 1, so this account is nobody's.
        let as_learner = Access::to(&endpoint, &isolation.token(0).await?, "default")?;
        Cluster::connect(&as_learner).await?.version().await.map_err(|error| {
            Error::environment(format!("learners could not sign in to this cluster: {error}"))
                .hint("a shared class needs an API server that is reached directly, and takes ServiceAccount tokens")
        })?;
        Ok(Self { link: Link { cluster: link.cluster.sharing_watches(), ..link.clone() }, survey, isolation, endpoint })
    }

    /// Refuses the labs that this cluster cannot run, or that a learner's limits would not allow.
    pub async fn sift(&self, labs: Vec<Listed>, named: bool, progress: &Progress) -> Result<Vec<Listed>> {
        let mut reasons = Vec::new();
        for lab in &labs {
            reasons.push(fitness::unfit_here(lab, &self.survey, &self.isolation).await?);
        }
        fitness::sift(labs, &reasons, named, progress)
    }
}
