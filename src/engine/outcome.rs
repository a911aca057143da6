//! Waits for what a setup or a replayed solution must bring about, and records it.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Attempt, Grader, Link};
use crate::check::{Check, Finding, Scene, State};
use crate::error::{Error, Result};
use crate::lab::CustomKinds;
use crate::pod;
use crate::progress::Progress;
use crate::remedy::Remedy;

const OUTCOME_NOTE: &str = "outcome";
/// A lab may break an image on purpose, and its outcome shows well within this.
const PULL_GRACE: Duration = Duration::from_secs(20);

/// What the setup was seen to cause. A learner who fixes things early cannot erase it.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Outcome {
    /// The evidence and the object for each of `Lab::outcomes`.
    pub seen: Vec<(String, Option<String>)>,
    pub remarks: Vec<String>,
}

fn unpullable(scene: &Scene) -> Option<String> {
    scene.all(None).ok()?.into_iter().find_map(pod::unpullable_image).map(str::to_owned)
}

impl Attempt {
    pub fn grader<'a>(&self, link: &Link, checks: impl IntoIterator<Item = &'a Check>) -> Result<Grader> {
        let checks = Vec::from_iter(checks);
        let custom = CustomKinds::of(&self.rendered, &self.lab);
        let kinds = checks.iter().flat_map(|check| check.selectors()).map(|selector| selector.kind.clone());
        let required_kinds = kinds.filter(|kind| !custom.defines(kind)).collect();
        let baseline = self.note(BASELINE_NOTE)?.unwrap_or_default();
        Ok(Grader::new(link, (&self.site.namespace, self.folder().to_owned()), baseline, required_kinds, checks))
    }

    pub(super) fn outcome(&self) -> Result<Option<Outcome>> {
        self.note(OUTCOME_NOTE)
    }

    /// Waits until each check has passed once, and returns the findings that did.
    pub(super) async fn await_each(
        &self,
        link: &Link,
        checks: Vec<&Check>,
        limit: Duration,
        progress: &Progress,
    ) -> Result<Vec<Finding>> {
        if checks.is_empty() {
            return Ok(Vec::new());
        }
        let mut grader = self.grader(link, checks.iter().copied())?;
        let mut passed: Vec<Option<Finding>> = vec![None; checks.len()];
        let began = Instant::now();
        let mut pulls_fail_since = None;
        loop {
            let image = grader.next(unpullable).await?;
            let findings = grader.findings();
            for (slot, finding) in passed.iter_mut().zip(&findings).filter(|(_, finding)| finding.state == State::Pass)
            {
                slot.get_or_insert_with(|| finding.clone());
            }
            let Some(awaited) = passed.iter().position(Option::is_none) else {
                return Ok(passed.into_iter().flatten().collect());
            };
            let says = checks[awaited].says();
            let observed = &findings[awaited].observed;
            progress.awaiting(format!("Waiting to see: {says}"));
            if !self.lab.conceals() {
                progress.detail(observed);
            }
            pulls_fail_since = image.as_ref().map(|_| pulls_fail_since.unwrap_or_else(Instant::now));
            if let Some(image) = image.filter(|_| pulls_fail_since.is_some_and(|since| since.elapsed() > PULL_GRACE)) {
                return Err(Error::environment(format!("the lab's image {image} cannot be pulled"))
                    .hint("check the cluster's network, or supply the image with --image-archive"));
            }
            if began.elapsed() > limit {
                return Err(Error::environment(format!(
                    "the lab did not reach \"{says}\" within {} s: {observed}",
                    limit.as_secs()
                ))
                .remedy(Remedy::Reset));
            }
        }
    }

    /// Does nothing once the outcome is on record.
    pub async fn await_outcome(&self, link: &Link, limit: Duration, progress: &Progress) -> Result<()> {
        if self.outcome()?.is_some() {
            return Ok(());
        }
        let findings = self.await_each(link, self.lab.outcomes(), limit, progress).await?;
        let remarks = if self.lab.show_node_load {
            super::survey::node_load(&self.readings, &link.cluster).await?
        } else {
            Vec::new()
        };
        let seen = findings.into_iter().map(|finding| (finding.observed, finding.object)).collect();
        self.set_note(OUTCOME_NOTE, &Outcome { seen, remarks })
    }
}

pub(super) const BASELINE_NOTE: &str = "baseline";
