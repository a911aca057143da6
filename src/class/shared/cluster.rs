//! Gets a cluster ready for a class.

use std::path::Path;

use super::fitness;
use super::isolation::LearnerIsolation;
use crate::addon::network_policy::PolicyTrial;
use crate::catalog::Listed;
use crate::class::room::{Class, Sharing};
use crate::cluster::{Access, Cluster, Endpoint};
use crate::engine::{Link, Survey};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::provider::LAB_IMAGE;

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
        let learner_kinds = Some(super::rights::writable_kinds());
        let link = Link { cluster: link.cluster.sharing_watches(), learner_kinds, ..link.clone() };
        Ok(Self { link, survey, isolation, endpoint })
    }

    /// Fails unless learners cannot reach each other's pods, or the instructor accepts that they can.
    pub async fn require_learners_apart(&self, sharing: &mut Sharing, progress: &Progress) -> Result<()> {
        if sharing.allows_open_network || sharing.policies_hold_on.as_ref() == Some(&self.link.identity) {
            return Ok(());
        }
        progress.awaiting("Trying whether the cluster keeps learners apart");
        let trial = PolicyTrial { cluster: &self.link.cluster, namespace: &self.isolation.name(), image: LAB_IMAGE };
        let refusal = match trial.is_enforced().await {
            Ok(true) => {
                sharing.policies_hold_on = Some(self.link.identity.clone());
                return Ok(());
            }
            Ok(false) => Error::environment(
                "this cluster does not enforce NetworkPolicies, so learners could connect to each other's pods",
            ),
            Err(error) => error.within("could not find out whether learners can connect to each other's pods"),
        };
        Err(refusal
            .hint("use a cluster that enforces NetworkPolicies, or accept this with --shared --allow-open-network"))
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::tests::Fixture;

    #[tokio::test(start_paused = true)]
    async fn a_class_begins_only_where_policies_were_seen_to_hold_or_the_instructor_accepts_the_risk() {
        let it = Fixture::new().await;
        let cluster = SharedCluster {
            link: it.link.clone(),
            survey: Survey::take(&it.link, false).await.unwrap(),
            isolation: LearnerIsolation { cluster: it.link.cluster.clone(), class_id: "class".to_owned() },
            endpoint: Endpoint { address: String::new(), name: String::new(), authority: String::new() },
        };
        let begins = async |mut sharing: Sharing| cluster.require_learners_apart(&mut sharing, &it.progress).await;
        let new = || Sharing::new(it.link.target.clone());

        // No pod runs on the fake, so the trial shows nothing.
        let refusal = begins(Sharing { policies_hold_on: Some("another".to_owned()), ..new() }).await.unwrap_err();
        assert!(refusal.cause.contains("did not start") && refusal.hints[0].contains("--allow-open-network"));
        let pods = <crate::object::Pod as crate::cluster::Served>::all();
        assert!(it.link.cluster.list(&pods).await.unwrap().is_empty());

        assert_eq!(begins(Sharing { allows_open_network: true, ..new() }).await, Ok(()));
        assert_eq!(begins(Sharing { policies_hold_on: Some(it.link.identity.clone()), ..new() }).await, Ok(()));
    }
}
