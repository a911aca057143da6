//! What `podlab verify` prints and writes, and its exit code.

use super::Args;
use crate::check::Verdict;
use crate::cli::Exit;
use crate::error::{Doing, Error, Result};
use crate::report::Verification;
use crate::ui::{self, Line, Tone};
use crate::verify::{CaseResult, Status};

pub fn lines(result: &CaseResult, with_seed: bool) -> Vec<Line> {
    let mark = match result.status {
        Status::Passed => ui::step::mark(Verdict::Pass),
        Status::Failed => ui::step::mark(Verdict::Fail),
        Status::Unknown => ui::step::mark(Verdict::Unknown),
        Status::Skipped => Line::new(Tone::Unsure, "- skipped "),
    };
    let seed = if with_seed { format!("  seed {}", result.seed) } else { String::new() };
    let time = if result.seconds > 0.0 { format!("  {:.0} s", result.seconds) } else { String::new() };
    let title = mark
        .and(Tone::Strong, &result.lab)
        .and(Tone::Plain, format!("  {}", result.case))
        .and(Tone::Faint, seed + &time);
    let evidence = result.evidence.iter().map(|folder| format!("evidence: {}", folder.display()));
    let details = result.reason.iter().flat_map(|reason| reason.lines().map(str::to_owned)).chain(evidence);
    [title].into_iter().chain(details.map(|text| Line::plain(format!("    {text}")))).collect()
}

pub fn report(verification: &Verification, args: &Args) -> Result<()> {
    let Verification { passed, failed, skipped, seconds, .. } = *verification;
    if let Some(path) = &args.junit {
        std::fs::write(path, verification.junit()?).doing(format!("write {}", path.display()))?;
    }
    if args.json {
        ui::json(verification)?;
    } else {
        ui::print(
            [format!("Took {seconds} s."), format!("{passed} passed, {failed} failed, {skipped} skipped")]
                .map(Line::plain),
        );
    }
    Ok(())
}

pub fn conclude(verification: &Verification, args: &Args) -> Result<Exit> {
    report(verification, args)?;
    match (verification.failed, verification.unknown, verification.passed) {
        (1.., _, _) => Ok(Exit::Fail),
        (_, 1.., _) => Err(Error::environment("the cluster went away or did not answer, so not every case was judged")
            .hint("run it again with --resume")),
        (_, _, 0) => Err(Error::environment("no lab was verified, since all were skipped")),
        _ => Ok(Exit::Pass),
    }
}
