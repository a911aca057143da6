//! Finds work that was done in the wrong namespace, which is the commonest way to lose points in the real exam.

use std::collections::BTreeSet;
use std::time::Duration;

use tokio::time::Instant;

use super::Report;
use crate::check::{Selector, Verdict};
use crate::cluster::{ApiPath, Cluster, Served};
use crate::error::Result;
use crate::lab::Step;
use crate::object::{KubeObject, Namespace, Observed};
use crate::text::joined;

const SEARCH_INTERVAL: Duration = Duration::from_secs(2);

/// The objects that a step's checks name, where they were made outside every lab's namespace.
pub struct Misplaced {
    cluster: Cluster,
    namespace: String,
    /// Each object comes with its kind as the check wrote it.
    found: Vec<(String, Observed)>,
    searched_at: Option<Instant>,
}

/// Whether it names one object in the lab's own namespace.
fn names_one(selector: &&Selector) -> bool {
    selector.namespace.is_none() && selector.name.is_some()
}

impl Misplaced {
    pub fn new(cluster: &Cluster, namespace: &str) -> Self {
        Self { cluster: cluster.clone(), namespace: namespace.to_owned(), found: Vec::new(), searched_at: None }
    }

    /// Does nothing if the last search was a moment ago. It is cancel-safe.
    pub async fn refresh(&mut self, step: &Step) {
        if self.searched_at.is_none_or(|at| at.elapsed() >= SEARCH_INTERVAL) {
            // This only explains a fail, so a search that is refused must not hold up the verdict.
            self.found = self.search(step).await.unwrap_or_default();
            self.searched_at = Some(Instant::now());
        }
    }

    async fn search(&self, step: &Step) -> Result<Vec<(String, Observed)>> {
        let began = self.cluster.get(&Namespace::named(&self.namespace)).await?.created();
        let selectors = step.checks.iter().flat_map(|check| check.selectors()).filter(names_one);
        let names: BTreeSet<_> = selectors.filter_map(|it| Some((&it.kind, it.name.as_ref()?))).collect();
        let mut found = Vec::new();
        for (kind, name) in names {
            if let Some(served) = self.cluster.kind(kind).await?.filter(|served| served.is_namespaced) {
                let path = ApiPath::of(&served, None).with_name(name).read_as::<Observed>();
                found.extend(self.cluster.list(&path).await?.into_iter().map(|object| (kind.clone(), object)));
            }
        }
        // Another lab may well have an object of the same name.
        found.retain(|(_, object)| !object.namespace().starts_with("podlab-") && object.created() >= began);
        Ok(found)
    }

    /// Adds to the evidence of each failed check where its object is.
    pub fn explain(&self, step: &Step, report: &mut Report) {
        for (check, seen) in step.checks.iter().zip(&mut report.checks) {
            let is_its = |(kind, object): &&(String, Observed)| {
                check
                    .selectors()
                    .into_iter()
                    .filter(names_one)
                    .any(|selector| selector.kind == *kind && selector.name.as_deref() == Some(object.name()))
            };
            let place = |(_, object): &(String, Observed)| {
                format!("{} is in the namespace {}", object.reference(), object.namespace())
            };
            let places = joined(self.found.iter().filter(is_its).map(place), ", and ");
            if seen.verdict == Verdict::Fail && !check.conceal && !places.is_empty() {
                seen.observed = format!("{}; {places}, and this task's is {}", seen.observed, self.namespace);
            }
        }
    }
}
