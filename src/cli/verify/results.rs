//! What `podlab verify` prints and writes.

use super::Args;
use crate::check::Verdict;
use crate::error::{Doing, Result};
use crate::report;
use crate::ui::{self, Line, Tone};
use crate::verify::{CaseResult, MutantCounts, Status, Verification};

pub fn lines(result: &CaseResult, with_seed: bool) -> Vec<Line> {
    let mark = match result.status {
        Status::Passed => ui::step::mark(Verdict::Pass),
        Status::Failed => ui::step::mark(Verdict::Fail),
        Status::Unknown => ui::step::mark(Verdict::Unknown),
        Status::Skipped => Line::new(Tone::Unsure, "- skipped "),
        Status::Survived => Line::new(Tone::Unsure, "! survived "),
    };
    let seed = if with_seed { format!("  seed {}", result.seed) } else { String::new() };
    let time = if result.seconds > 0.0 { format!("  {:.0} s", result.seconds) } else { String::new() };
    let title = mark
        .and(Tone::Strong, &result.lab)
        .and(Tone::Plain, format!("  {}", result.case))
        .and(Tone::Faint, seed + &time);
    let evidence = result.evidence.iter().map(|folder| format!("evidence: {}", folder.display()));
    let reason = result.reason.iter().flat_map(|reason| reason.lines().map(str::to_owned));
    let details = reason.chain(result.mutants.iter().map(ToString::to_string)).chain(evidence);
    [title].into_iter().chain(details.map(|text| Line::plain(format!("    {text}")))).collect()
}

pub fn report(verification: &Verification, args: &Args) -> Result<()> {
    let Verification { passed, failed, skipped, survived, seconds, .. } = *verification;
    if let Some(path) = &args.junit {
        std::fs::write(path, report::junit(verification)?).doing(format!("write {}", path.display()))?;
    }
    if args.json {
        ui::json(verification)?;
    } else {
        let mutants = Some(&verification.mutants).filter(|counts| **counts != MutantCounts::default());
        let survivors = mutants.map(|_| format!(", {survived} survived")).unwrap_or_default();
        let totals =
            [format!("Took {seconds} s."), format!("{passed} passed, {failed} failed, {skipped} skipped{survivors}")];
        ui::print(mutants.map(|counts| format!("{counts}.")).into_iter().chain(totals).map(Line::plain));
    }
    Ok(())
}
