//! Answers that are one edit away from a solution, by which `verify` finds the holes in a lab's checks.

mod bent;
mod edit;
mod forged;
mod gutted;
mod imagined;
mod incomplete;
mod mutant;
mod narrow;
mod parts;
mod same;
mod solved;
#[cfg(test)]
mod tests;
mod wide;

use std::collections::HashMap;

pub use edit::Edit;
pub use imagined::imagine;
pub use mutant::Mutant;
pub use solved::Solved;

/// Each kind of mutant is a file, and an entry here.
const KINDS: [fn(&Solved) -> Vec<Mutant>; 7] =
    [incomplete::of, bent::of, wide::of, narrow::of, gutted::of, forged::of, same::of];

/// The same solution gives the same mutants, each with a name of its own.
pub fn of(solved: &Solved) -> Vec<Mutant> {
    let mut mutants: Vec<Mutant> = Vec::new();
    let mut counts = HashMap::<String, usize>::new();
    for mut mutant in KINDS.iter().flat_map(|kind| kind(solved)) {
        if mutants.iter().any(|earlier| earlier.edit == mutant.edit) {
            continue;
        }
        let count = counts.entry(mutant.name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            mutant.name += &format!(" ({count})");
        }
        mutants.push(mutant);
    }
    mutants
}
