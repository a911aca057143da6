//! What to set up: a lab, a seed and a step.

use crate::catalog::Listed;
use crate::error::{Error, Result};
use crate::lab::Lab;
use crate::store::{AttemptRecord, Purpose};

pub struct Plan<'a> {
    pub lab: &'a Listed,
    pub purpose: Purpose,
    pub seed: u32,
    /// Where to begin. Earlier steps are replayed, and earn nothing.
    pub step: Option<String>,
    /// The attempt to go on with, in place of a new one.
    pub continuing: Option<i64>,
}

/// Short enough to read out.
pub fn random_seed() -> Result<u32> {
    let drawn = getrandom::u32().map_err(|error| Error::environment(format!("could not draw a seed: {error}")))?;
    Ok(drawn % 100_000)
}

impl<'a> Plan<'a> {
    pub fn new(lab: &'a Listed, purpose: Purpose, seed: u32) -> Self {
        Self { lab, purpose, seed, step: None, continuing: None }
    }

    pub fn continuing(lab: &'a Listed, record: &AttemptRecord) -> Self {
        Self {
            step: Some(record.step.clone()),
            continuing: Some(record.id),
            ..Self::new(lab, record.purpose, record.seed)
        }
    }

    /// Goes on with the latest of `attempts` at this lab, unless that is finished or a newer lab no longer has its step.
    pub fn resuming(lab: &'a Listed, attempts: &[AttemptRecord]) -> Option<Self> {
        let latest = attempts.iter().rfind(|attempt| attempt.lab == lab.id()).filter(|attempt| !attempt.is_finished)?;
        Some(Self::continuing(lab, latest)).filter(|plan| plan.validate().is_ok())
    }

    /// Finds what is wrong with the lab or the step before a cluster is started for it.
    pub fn validate(&self) -> Result<()> {
        self.first_step(&self.lab.example(self.seed)?).map(drop)
    }

    pub(super) fn first_step(&self, lab: &Lab) -> Result<String> {
        let ids: Vec<&str> = lab.steps.iter().map(|step| step.id.as_str()).collect();
        match self.step.as_deref().or(ids.first().copied()) {
            Some(step) if ids.contains(&step) => Ok(step.to_owned()),
            step => Err(Error::input(format!("{} has no step `{}`", self.lab.id(), step.unwrap_or_default()))
                .hint(format!("its steps are {}", ids.join(", ")))),
        }
    }
}
