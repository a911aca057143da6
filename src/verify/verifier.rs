//! Gets each lab the cluster that it needs, has its cases played there, and cleans up.

use std::cell::RefCell;

use super::budget::Budget;
use super::run::{Clusters, Run};
use super::{CaseResult, Host, Options, exam, sizing};
use crate::catalog::{Listed, addons_of};
use crate::engine::{Home, Link, RemovalWait, sweep, sweep_own_clusters};
use crate::error::{Error, Result};
use crate::exam::{Exam, tasks};
use crate::lab::Need;
use crate::progress::Progress;
use crate::provider::{self, Target};
use crate::text::counted;

/// Its caller must call `clean_up` after `verify_labs` or `verify_exam`, however that ended.
pub struct Verifier<'a, H> {
    host: &'a H,
    home: &'a Home,
    progress: &'a Progress,
    target: &'a Target,
    options: &'a Options,
    tell: &'a dyn Fn(&CaseResult),
    results: RefCell<Vec<CaseResult>>,
    /// The shared cluster, while cases may have something on it.
    unswept: RefCell<Option<Link>>,
}

impl<'a, H: Host> Verifier<'a, H> {
    /// `tell` hears each result as it comes.
    pub fn new(host: &'a H, target: &'a Target, options: &'a Options, tell: &'a dyn Fn(&CaseResult)) -> Self {
        let home = host.home();
        let progress = host.progress();
        Self { host, home, progress, target, options, tell, results: RefCell::default(), unswept: RefCell::default() }
    }

    pub fn into_results(self) -> Vec<CaseResult> {
        self.results.into_inner()
    }

    pub async fn verify_labs(&self, labs: &[Listed]) -> Result<()> {
        let awaited = format!("Verifying {}", counted(labs.len(), "lab"));
        let Some(budget) = self.options.budget.map(Budget::new) else { return self.verify_all(labs, &awaited).await };
        let mut left_out = Vec::new();
        for lab in labs {
            if budget.allows(&lab.file.header) {
                self.verify_all(std::slice::from_ref(lab), &awaited).await?;
            } else {
                left_out.push(lab.id());
            }
        }
        if !left_out.is_empty() {
            self.progress.note(format!("Left out for want of time: {}", left_out.join(", ")));
        }
        self.results.borrow_mut().extend(left_out.iter().map(|lab| Budget::left_out(lab, self.options.seed)));
        Ok(())
    }

    pub async fn verify_exam(&self, course: &[Listed]) -> Result<()> {
        self.on_the_shared_cluster(&[Need::TwoNodes], course, async |link| {
            for seed in self.options.seeds() {
                let survey = self.host.survey(link).await?;
                let record = |result: &CaseResult| self.record(result);
                exam::rehearse(self.home, link, &survey, &tasks(course), seed, self.progress, &record).await?;
            }
            Ok(())
        })
        .await
    }

    /// Removes what the cases have set up, but for the failures that are kept.
    pub async fn clean_up(&self) -> Result<()> {
        let unswept = self.unswept.borrow().clone();
        let Some(link) = unswept else { return sweep_own_clusters(self.home, self.progress).await };
        // Opening an exam discards it if its setup was cut short.
        Exam::open(self.home)?;
        let swept = self.sweep(&link).await;
        self.unswept.take();
        swept
    }

    async fn sweep(&self, link: &Link) -> Result<()> {
        sweep(self.home, link, RemovalWait::UntilGone, self.progress).await
    }

    fn record(&self, result: &CaseResult) {
        self.results.borrow_mut().push(result.clone());
        (self.tell)(result);
    }

    async fn verify_all(&self, labs: &[Listed], awaited: &str) -> Result<()> {
        let (apart, together): (Vec<&Listed>, Vec<&Listed>) =
            labs.iter().partition(|lab| lab.file.header.has_own_cluster());
        if !together.is_empty() {
            let needs = sizing::needs_at_start(&together, provider::open(self.target, &self.home.settings).abilities());
            self.on_the_shared_cluster(needs, &[], async |link| self.play_batches(link, &together, awaited).await)
                .await?;
        }
        if !apart.is_empty() {
            self.play(&apart, Clusters::OneEach(self.target, self.progress), awaited).await?;
        }
        Ok(())
    }

    /// Starts the cluster with `needs` and the add-ons of `labs`. After `work`, it is swept and gets its size back.
    async fn on_the_shared_cluster(
        &self,
        needs: &[Need],
        labs: &[Listed],
        work: impl AsyncFnOnce(&Link) -> Result<()>,
    ) -> Result<()> {
        let before = provider::open(self.target, &self.home.settings).nodes()?;
        let link = self.host.bring_up(self.target, needs, addons_of(labs)).await?;
        self.unswept.replace(Some(link.clone()));
        self.sweep(&link).await?;
        work(&link).await?;
        self.clean_up().await.map_err(with_cleaning_hint)?;
        if let Some(nodes) = sizing::size_to_restore(before, link.provider.nodes()?, link.abilities, self.options.keep)
        {
            link.provider.up(Some(nodes), self.progress).await?;
            self.host.survey(&link).await?;
        }
        Ok(())
    }

    async fn play_batches(&self, link: &Link, labs: &[&Listed], awaited: &str) -> Result<()> {
        for batch in sizing::batches(labs, link.abilities) {
            if batch.resize_to.is_some() {
                self.sweep(link).await?;
                link.provider.up(batch.resize_to, self.progress).await?;
            }
            link.provide(&addons_of(batch.labs.iter().copied()), self.progress).await?;
            self.play(&batch.labs, Clusters::Shared(link, &self.host.survey(link).await?), awaited).await?;
        }
        Ok(())
    }

    async fn play(&self, labs: &[&Listed], clusters: Clusters<'_>, awaited: &str) -> Result<()> {
        provider::kubectl(&self.home.settings.paths, self.progress).await?;
        self.progress.awaiting(awaited);
        let record = |result: &CaseResult| {
            self.record(result);
            self.progress.awaiting(awaited);
        };
        Run::new(self.home, clusters, self.options, &record).await?.verify(labs).await
    }
}

/// For an error after which cases may still be on the cluster.
pub fn with_cleaning_hint(error: Error) -> Error {
    error.hint("`podlab clean` removes what is left")
}
