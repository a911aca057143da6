//! What to set up: a lab, a seed and a step.

use super::{Attempt, Conditions};
use crate::catalog::Listed;
use crate::error::{Error, Result};
use crate::lab::Lab;
use crate::store::{AttemptRecord, Purpose, Store};

#[derive(Clone)]
pub struct Plan<'a> {
    pub lab: &'a Listed,
    pub purpose: Purpose,
    pub seed: u32,
    /// Where to begin. Earlier steps are replayed, and earn nothing.
    pub step: Option<String>,
    /// The attempt to go on with, in place of a new one.
    pub continuing: Option<i64>,
    /// That attempt has saved work, so its earlier steps need no solutions to replay.
    pub is_saved: bool,
    /// The learner has asked for a reset, or to begin anew.
    pub discards_work: bool,
    /// Nobody chose the seed, so an attempt with another serves as well.
    pub takes_any_seed: bool,
    /// An attempt that goes on keeps the conditions that it began with.
    pub conditions: Conditions,
}

/// A seed that is short enough to read out.
pub fn random_seed() -> Result<u32> {
    let drawn = getrandom::u32().map_err(|error| Error::environment(format!("could not draw a seed: {error}")))?;
    Ok(drawn % 100_000)
}

impl<'a> Plan<'a> {
    pub fn new(lab: &'a Listed, purpose: Purpose, seed: u32) -> Self {
        Self {
            lab,
            purpose,
            seed,
            step: None,
            continuing: None,
            is_saved: false,
            discards_work: false,
            takes_any_seed: false,
            conditions: Conditions::default(),
        }
    }

    /// A learner's plan, with a seed that is drawn unless they chose one.
    pub fn chosen(lab: &'a Listed, seed: Option<u32>, step: Option<String>) -> Result<Self> {
        let plan = Self::new(lab, Purpose::Learner, seed.map_or_else(random_seed, Ok)?);
        let plan = Self { step, takes_any_seed: seed.is_none(), ..plan };
        plan.validate().map(|()| plan)
    }

    /// Whether to go on with the attempt that is `running`, in place of beginning one. A chosen seed or step asks for a
    /// lab in its first state, so only one that `is_fresh` will do.
    pub fn is_met_by(&self, running: &Attempt, is_fresh: bool) -> bool {
        let record = &running.record;
        let is_same = record.lab == self.lab.id() && record.purpose == self.purpose && !record.is_finished;
        let is_at_step = self.step.as_ref().map_or(running.step_index() == 0, |step| *step == record.step);
        let is_as_chosen = is_fresh && is_at_step && (self.takes_any_seed || self.seed == record.seed);
        is_same && (self.takes_any_seed && self.step.is_none() && !self.discards_work || is_as_chosen)
    }

    pub fn continuing(lab: &'a Listed, record: &AttemptRecord) -> Self {
        Self {
            step: Some(record.step.clone()),
            continuing: Some(record.id),
            ..Self::new(lab, record.purpose, record.seed)
        }
    }

    /// Goes on with the latest of `attempts` at this lab that has saved work, or else with the latest if that is
    /// unfinished. `None` also if a newer lab no longer has its step.
    pub fn resuming(lab: &'a Listed, attempts: &[AttemptRecord], store: &Store) -> Result<Option<Self>> {
        let saved = store.saved_attempts()?;
        let is_saved = |attempt: &&AttemptRecord| saved.iter().any(|(id, _)| *id == attempt.id);
        let mut of_lab = attempts.iter().rev().filter(|attempt| attempt.lab == lab.id());
        let latest = of_lab.clone().find(is_saved).or(of_lab.next()).filter(|attempt| !attempt.is_finished);
        let plan = latest.map(|attempt| Self { is_saved: is_saved(&attempt), ..Self::continuing(lab, attempt) });
        Ok(plan.filter(|plan| plan.validate().is_ok()))
    }

    /// A reset throws away the work of its attempt, and beginning anew that of every attempt at the lab.
    pub fn discard_if_asked(&self, store: &Store) -> Result<()> {
        if !self.discards_work {
            return Ok(());
        }
        let is_meant =
            |it: &&AttemptRecord| self.continuing.map_or(it.lab == self.lab.id(), |attempt| it.id == attempt);
        store.learner_attempts()?.iter().filter(is_meant).try_for_each(|attempt| store.discard_work(attempt.id))
    }

    /// Finds what is wrong with the lab or the step before a cluster is started for it.
    pub fn validate(&self) -> Result<()> {
        self.first_step(&self.lab.example(self.seed)?).map(drop)
    }

    pub(super) fn first_step(&self, lab: &Lab) -> Result<String> {
        let ids: Vec<&str> = lab.steps.iter().map(|step| step.id.as_str()).collect();
        match self.step.as_deref().or(ids.first().copied()) {
            Some(step) if ids.contains(&step) && (self.is_saved || lab.replays_to(step)) => Ok(step.to_owned()),
            Some(step) if ids.contains(&step) => {
                Err(Error::input(format!("{} has no solutions to replay up to `{step}`", self.lab.id()))
                    .hint("begin it at its first step"))
            }
            step => Err(Error::input(format!("{} has no step `{}`", self.lab.id(), step.unwrap_or_default()))
                .hint(format!("its steps are {}", ids.join(", ")))),
        }
    }
}
