//! Proves on a real cluster that labs pass right answers, fail wrong ones, and leave nothing behind.

mod budget;
mod case;
mod evidence;
mod exam;
mod host;
mod inventory;
mod leaks;
mod play;
mod proof;
mod result;
mod run;
mod selection;
mod sieve;
mod sizing;
mod snapshot;
mod survivor;
mod verifier;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use futures::future::join_all;
use serde::Serialize;
use tokio::sync::Semaphore;

use self::case::Case;
pub use self::host::Host;
use self::inventory::Inventory;
use self::leaks::LeakCheck;
use self::play::Pass;
use self::proof::Proof;
pub use self::result::{CaseResult, MutantCounts, Status, Verification};
pub use self::run::Options;
use self::run::{Clusters, Round, Run};
pub use self::selection::Selection;
use self::sieve::Sieved;
pub use self::verifier::{Verifier, with_cleaning_hint};
use crate::catalog::Listed;
use crate::engine::Home;
use crate::error::Result;
use crate::lab::Need;
use crate::provider;

impl<'a> Run<'a> {
    /// `tell` hears each result as it comes.
    async fn new(
        home: &'a Home,
        clusters: Clusters<'a>,
        options: &'a Options,
        tell: &'a dyn Fn(&CaseResult),
    ) -> Result<Self> {
        let before = match clusters {
            Clusters::Shared(link, _) => Inventory::take(&link.cluster).await,
            Clusters::OneEach(..) => Ok(Inventory::default()),
        };
        let before =
            before.map_err(|error| error.within("verify needs an inventory, to tell what labs leave behind"))?;
        let jobs = options.jobs.unwrap_or_else(|| match clusters {
            Clusters::Shared(_, survey) => sizing::usual_jobs(survey.schedulable()),
            Clusters::OneEach(..) => 1,
        });
        let slots = Semaphore::new(jobs as usize);
        let leaks = LeakCheck::new(before).into();
        Ok(Self { home, clusters, options, jobs, slots, leaks, tell, has_played: Cell::new(false) })
    }

    async fn verify(self, labs: &[&Listed]) -> Result<()> {
        let mut rounds = Vec::new();
        for listed in labs {
            let header = &listed.file.header;
            let unverified = header.unverified.then(|| "it has steps that are marked `unverified`".to_owned());
            if let Some(reason) = unverified.or_else(|| self.lack(&header.needs)) {
                let status = Status::of_passed_over(self.options.strict);
                (self.tell)(&CaseResult::new(listed.id(), "needs", self.options.seed, status, Some(reason)));
                continue;
            }
            for seed in self.options.seeds() {
                rounds.push(Round { listed, lab: listed.example(seed)?, seed });
            }
        }
        rounds.sort_by_key(|round| round.lab.runs_alone());
        join_all(rounds.iter().map(|round| self.verify_round(round))).await;

        if let Clusters::Shared(link, _) = self.clusters
            && self.has_played.get()
        {
            let now = Inventory::take(&link.cluster).await;
            let conclusion = self.leaks.borrow_mut().conclude(now, self.options.strict);
            if let Some((status, reason)) = conclusion {
                (self.tell)(&CaseResult::new("all labs", "cleanup", self.options.seed, status, Some(reason)));
            }
        }
        Ok(())
    }

    fn lack(&self, needs: &[Need]) -> Option<String> {
        match self.clusters {
            Clusters::Shared(_, survey) => survey.lack(needs),
            Clusters::OneEach(..) if self.options.restored => {
                Some("its cluster is suspended whole, so it has no changes to restore".to_owned())
            }
            Clusters::OneEach(target, _) => {
                provider::open(target, &self.home.settings).abilities().kubeadm().lack(needs)
            }
        }
    }

    async fn verify_round(&self, round: &Round<'_>) {
        let restored = self.options.restored.then(|| Case::restored_of(&round.lab, round.seed));
        let mut cases = restored.unwrap_or_else(|| Case::all_of(&round.lab));
        let count = cases.len();
        let is_needed = |case: &Case| *case == Case::Walkthrough && self.options.plays_mutants();
        cases.retain(|case| is_needed(case) || self.is_chosen(round, *case));
        let with_mutants = async |case: &Case| {
            let proof = self.verify_case(round, *case).await?;
            if let Some(sieved) = &proof.sieved {
                self.verify_mutants(round, sieved).await;
            }
            Some(proof)
        };
        let proofs: Vec<Proof> = join_all(cases.iter().map(with_mutants)).await.into_iter().flatten().collect();
        if proofs.len() == count && !self.options.restored {
            let gap = proof::gap(&round.lab, &proofs);
            let status = if gap.is_some() { Status::Failed } else { Status::Passed };
            (self.tell)(&CaseResult::new(round.listed.id(), "coverage", round.seed, status, gap));
        }
    }

    fn is_chosen(&self, round: &Round, case: Case) -> bool {
        self.options.only.as_ref().is_none_or(|only| case.name(&round.lab).contains(only))
    }

    async fn verify_mutants(&self, round: &Round<'_>, sieved: &Sieved) {
        for (step, mutant) in &sieved.idle_acceptances {
            let reason =
                format!("with this seed, no mutant is left for `{mutant}` to accept; remove it if no seed has one");
            let case = format!("{step}: accepted mutant");
            (self.tell)(&CaseResult::new(round.listed.id(), &case, round.seed, Status::Skipped, Some(reason)));
        }
        let cases = sieved.suspects.iter().map(Case::Mutant).filter(|case| self.is_chosen(round, *case));
        join_all(cases.map(|case| self.verify_case(round, case))).await;
    }

    /// Returns what the case proved, if it passed.
    async fn verify_case(&self, round: &Round<'_>, case: Case<'_>) -> Option<Proof> {
        self.has_played.set(true);
        let mut result = CaseResult::new(round.listed.id(), &case.name(&round.lab), round.seed, Status::Passed, None);
        let record = proof::pass_record(round.listed, &round.lab, &result.case, round.seed);
        let remembered = || self.home.store.setting::<EarlierPass>(&record.as_ref().ok()?.0).ok()?;
        if let Some(EarlierPass { fingerprint, proof, forbidden }) = self.options.resume.then(remembered).flatten()
            && record.as_ref().is_ok_and(|(_, current)| *current == fingerprint)
            && forbidden.is_subset(&self.leaks.borrow().forbidden)
            && (case != Case::Walkthrough || proof.sieved.is_some() == self.options.plays_mutants())
        {
            result.reason = Some("passed in an earlier run".to_owned());
            (self.tell)(&with_findings(result, round, case, &proof));
            return Some(proof);
        }
        let slots = self.slots.acquire_many(if round.lab.runs_alone() { self.jobs } else { 1 }).await.ok()?;
        let began = Instant::now();
        let played = self.play(round, case, slots, &mut result).await;
        let played = played.and_then(|Pass { proof, is_clear }| {
            let (name, fingerprint) = record.clone()?;
            if is_clear {
                let forbidden = self.leaks.borrow().forbidden.clone();
                self.home.store.set_setting(&name, &EarlierPass { fingerprint, proof: proof.clone(), forbidden })?;
            } else {
                // A resumed run would take the leak for a part of the cluster, so it must play the case again.
                self.home.store.remove_setting(&name)?;
            }
            Ok(proof)
        });
        result.seconds = Duration::from_millis(began.elapsed().as_millis() as u64).as_secs_f64();
        if let Err(error) = &played {
            let is_lost = matches!(self.clusters, Clusters::Shared(link, _) if link.require_alive().await.is_err());
            // Only a lab with a cluster of its own can be the cause of an API server's silence.
            let was_busy = matches!(self.clusters, Clusters::Shared(..)) && crate::cluster::is_unanswered(error);
            let is_unknown = is_lost || was_busy || result.status == Status::Unknown;
            result.status = if is_unknown { Status::Unknown } else { Status::Failed };
            result.reason = Some(error.to_string());
            // A resumed run must not skip the case because of an earlier pass.
            let _ = record.and_then(|(name, _)| self.home.store.remove_setting(&name));
            if is_lost {
                self.slots.close();
            }
        }
        (self.tell)(&match &played {
            Ok(proof) => with_findings(result, round, case, proof),
            Err(_) => result,
        });
        played.ok()
    }
}

/// Adds what a case that was played to its end has found about mutants.
fn with_findings(mut result: CaseResult, round: &Round, case: Case, proof: &Proof) -> CaseResult {
    result.mutants = proof.sieved.as_ref().map(|sieved| sieved.counts.clone());
    if let (Case::Mutant(suspect), Some((status, evidence))) = (case, &proof.fate) {
        result.status = *status;
        result.reason = Some(match status {
            Status::Survived => survivor::describe(suspect, &round.listed.file, round.seed, evidence),
            _ => evidence.clone(),
        });
    }
    result
}

/// A case's last pass, kept for `--resume`.
#[derive(Serialize, serde::Deserialize)]
struct EarlierPass {
    fingerprint: String,
    proof: Proof,
    /// The kinds that the case's leak check could not list.
    forbidden: BTreeSet<String>,
}
