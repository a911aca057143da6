//! What passed cases showed, and whether that is enough for their lab.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::result::Status;
use super::sieve::Sieved;
use crate::catalog::Listed;
use crate::crypto::digest;
use crate::error::{Doing, Result};
use crate::lab::Lab;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Proof {
    /// The step and position of each check that was seen to fail.
    pub failed: BTreeSet<(usize, usize)>,
    /// For each step that a solution passed, a digest of what it left.
    pub end_states: BTreeSet<(usize, String)>,
    /// What a walkthrough found of its lab's mutants.
    pub sieved: Option<Sieved>,
    /// For a mutant that survived or could not be judged: its status, and the evidence.
    pub fate: Option<(Status, String)>,
}

/// What a lab's cases, all passed, still leave unproven.
pub fn gap(lab: &Lab, proofs: &[Proof]) -> Option<String> {
    let mut gaps = Vec::new();
    for (index, step) in lab.steps.iter().enumerate().filter(|(_, step)| step.is_hands_on()) {
        for (position, (_, check)) in step.graded().enumerate() {
            if !proofs.iter().any(|proof| proof.failed.contains(&(index, position))) {
                gaps.push(format!(
                    "in `{}`, \"{}\" fails in no case; add a cheat that it catches",
                    step.id,
                    check.says()
                ));
            }
        }
        let ends: BTreeSet<_> =
            proofs.iter().flat_map(|proof| &proof.end_states).filter(|(at, _)| *at == index).collect();
        if ends.len() < 2 && !step.one_end_state {
            gaps.push(format!(
                "in `{}`, all solutions leave the same objects; vary one, or set `oneEndState`",
                step.id
            ));
        }
    }
    (!gaps.is_empty()).then(|| gaps.join("\n"))
}

static BINARY: LazyLock<Result<String>> =
    LazyLock::new(|| std::env::current_exe().and_then(std::fs::read).map(digest).doing("read podlab's own binary"));

/// The name of the setting that keeps a case's last pass, and the fingerprint that it must have to count.
pub fn pass_record(listed: &Listed, lab: &Lab, case: &str, seed: u32) -> Result<(String, String)> {
    let inputs = [BINARY.clone()?, listed.file.source.text.clone(), listed.entry.library.fingerprint(&lab.inputs())?];
    Ok((format!("verified/{}/{seed}/{case}", listed.id()), digest(inputs.join("\0"))))
}
