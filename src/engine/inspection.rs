//! `why` and `top`. They change nothing on the cluster.

use super::Link;
use super::gathering::{follow_up, gather, gather_pods};
use super::meter::Meter;
use crate::check::is_object_name;
use crate::cluster::{NodeReadings, Served, Summaries};
use crate::diagnose::{Diagnosis, FollowUp, Scope, Usage, diagnose};
use crate::error::{Error, Result};
use crate::object::{KubeObject, Namespace, Node, Observed, Pod};
use crate::remedy::Remedy;
use crate::text::shorten;

impl Link {
    /// A list in a namespace that does not exist is empty, which would pass for good health.
    pub async fn require_namespace(&self, name: &str) -> Result<()> {
        let is_absent = !is_object_name(name) || matches!(self.cluster.find(&Namespace::named(name)).await, Ok(None));
        if !is_absent {
            return Ok(());
        }
        let known = self.cluster.list(&Namespace::all()).await.unwrap_or_default();
        Err(Error::input(format!("there is no namespace `{}`", shorten(name, 70)))
            .suggest(name, known.iter().map(Namespace::name))
            .remedy(Remedy::ListNamespaces))
    }

    /// Explains the object `name`, or everything in the namespace.
    pub async fn diagnose(&self, namespace: &str, name: Option<&str>) -> Result<Diagnosis> {
        let mut evidence = gather(&self.cluster, namespace).await?;
        evidence.image_supply = self.provider.image_supply();
        let scope = Scope::of(&evidence, name)?;
        let wanted = FollowUp::of(&evidence, &scope);
        let (throttling, gaps) = Meter::default().read(&self.cluster, &evidence, &scope.pods).await;
        evidence.throttling = throttling;
        evidence.gaps.extend(gaps);
        follow_up(&self.cluster, wanted, &mut evidence).await;
        Ok(diagnose(&evidence, &Scope::of(&evidence, name)?))
    }

    /// Every node, and the pods of `namespace` or of all. Give the same `meter` to each call of a series.
    /// `given` stands in for the kubelets' summaries, where these credentials may not ask for them.
    pub async fn usage(&self, namespace: Option<&str>, meter: &mut Meter, given: Option<Summaries>) -> Result<Usage> {
        let all_nodes = Node::all().read_as::<Observed>();
        let (nodes, evidence) = tokio::join!(self.cluster.list(&all_nodes), gather_pods(&self.cluster, namespace));
        let nodes = nodes?;
        let mut evidence = evidence?;
        evidence.objects.extend(nodes);
        // The summaries are read before the throttling is measured, which costs CPU itself.
        let summaries = match given {
            Some(summaries) => summaries,
            None => {
                NodeReadings::default()
                    .summaries_of(&self.cluster, &Vec::from_iter(evidence.all::<Node>().cloned()))
                    .await
            }
        };
        evidence.gaps.extend(summaries.gaps);
        let listed: Vec<&Pod> = Usage::listed(&evidence, namespace).collect();
        let (throttling, gaps) = meter.read(&self.cluster, &evidence, &listed).await;
        evidence.throttling = throttling;
        evidence.gaps.extend(gaps);
        Ok(Usage::of(&evidence, &summaries.answered, namespace))
    }
}
