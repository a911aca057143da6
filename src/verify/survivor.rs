//! What is said of a mutant that the checks got wrong on the cluster, with the lines to paste into the lab file.

use serde_json::json;

use super::sieve::Suspect;
use crate::lab::LabFile;
use crate::text::joined;

/// `evidence` holds the checks that failed a right mutant.
pub fn describe(suspect: &Suspect, file: &LabFile, seed: u32, evidence: &str) -> String {
    let name = json!(file.with_variables(seed, &suspect.name));
    let script = file.with_variables(seed, &suspect.script);
    let commands = file.unrendered_solution(suspect.step).lines().chain(script.lines());
    let commands = joined(commands.map(|line| format!("      {line}")), "\n");
    let (verdict, list, catcher, reason) = match suspect.is_right {
        true => ("this right answer fails", "solutions", "", "why the text forbids it"),
        false => ("this wrong answer passes", "cheats", "\n    caughtBy: THE-MENDED-CHECK", "why the text allows it"),
    };
    format!(
        "{verdict}: solution 1, and then
{difference}{evidence}
Mend the checks, and add to `{list}`:
  - name: {name}
    run: |
{commands}{catcher}
Or add to `acceptedMutants`:
  - mutant: {name}
    because: {reason}",
        difference = suspect.difference
    )
}
