//! `podlab verify`

use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::{App, Exit, verify_exam};
use crate::catalog::Listed;
use crate::check::{Verdict, parse_duration};
use crate::engine::{Patience, sweep};
use crate::error::{Doing, Error, Result};
use crate::lab::Need;
use crate::report::Verification;
use crate::text::counted;
use crate::ui::{self, Line, Tone};
use crate::verify::{CaseResult, Options, Run, Status};
use crate::{exam, provider};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The labs to verify. By default: those of --labs, or else the built-in ones
    #[arg(value_name = "LAB")]
    ids: Vec<String>,
    /// Only the labs of this track
    #[arg(long)]
    track: Option<String>,
    /// In place of each lab by itself, prove that the mock exam of --seed scores 0% untouched and 100% solved
    #[arg(long, conflicts_with_all = ["ids", "track", "shard", "case", "resume", "keep", "timeout"])]
    exam: bool,
    /// Only every Nth lab, starting with the Ith, for a CI matrix
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<(usize, usize)>,
    /// Only the cases with this in their name. Coverage is then not judged
    #[arg(long, value_name = "TEXT")]
    case: Option<String>,
    /// How many cases to play at once. Labs that need the node to themselves still run alone
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..=64))]
    jobs: u32,
    /// Draw the labs' variables from this seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Play everything this many times, each time with the next seed, to expose flakes
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeat: u32,
    /// How long an outcome or a solution may take, in place of each lab's own `timeout`
    #[arg(long, value_name = "DURATION", value_parser = parse_duration)]
    timeout: Option<Duration>,
    /// Skip the cases that last passed with the same lab, binary and seed
    #[arg(long)]
    resume: bool,
    /// Fail on a lab that this cluster cannot run, in place of skipping it
    #[arg(long)]
    strict: bool,
    /// Leave a failed case standing, until `podlab clean`
    #[arg(long)]
    keep: bool,
    /// Write a JUnit report to this file
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,
}

fn parse_shard(text: &str) -> Result<(usize, usize), String> {
    let parts = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    parts
        .filter(|(index, count)| (1..=*count).contains(index))
        .ok_or_else(|| "write it as 2/4, counting from 1".to_owned())
}

fn choose(app: &App, args: &Args) -> Result<Vec<Listed>> {
    let catalog = app.catalog()?;
    let mut labs = if args.ids.is_empty() {
        catalog.course()?
    } else {
        args.ids.iter().map(|id| catalog.find(id)).collect::<Result<_>>()?
    };
    if args.ids.is_empty() && app.global.labs.is_some() {
        labs.retain(|lab| lab.entry.library.root().is_some());
    }
    labs.retain(|lab| args.track.as_ref().is_none_or(|track| *track == lab.entry.track));
    let (index, count) = args.shard.unwrap_or((1, 1));
    let labs: Vec<Listed> = labs.into_iter().skip(index - 1).step_by(count).collect();
    if labs.is_empty() {
        return Err(
            Error::input("there are no labs to verify").hint("check --labs, --track and --shard against `podlab list`")
        );
    }
    labs.iter().flat_map(|lab| lab.entry.lint()).next().map_or(Ok(labs), Err)
}

fn lines(result: &CaseResult, with_seed: bool) -> Vec<Line> {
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

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let labs = if args.exam { app.catalog()?.course()? } else { choose(app, args)? };
    let target = app.target().await?;
    let provider = provider::open(&target, &app.home.settings);
    // The second node comes last, since even an idle one slows an emulated cluster down.
    let (large, small): (Vec<&Listed>, Vec<&Listed>) = labs.iter().partition(|lab| needs(lab, Need::TwoNodes));
    let nodes_before = provider.nodes()?;
    let link = app.until_interrupted(async {
        for lab in &labs {
            app.require_trust(lab).await?;
        }
        // Found now, and not after an hour of cases.
        args.junit.iter().try_for_each(|path| {
            std::fs::write(path, "").map_err(|error| Error::input(format!("{}: {error}", path.display())))
        })?;
        let is_sized_once = !provider.abilities().resizable && !small.iter().any(|lab| needs(lab, Need::OneNode));
        let wants_two = (args.exam || is_sized_once && !large.is_empty()) && app.can_resize_freely(&target)?;
        app.bring_up_with(&target, wants_two.then_some(2), &app.progress).await
    });
    let (link, began) = (link.await?, Instant::now());
    let Args { jobs, seed, repeat, resume, keep, strict, timeout, .. } = *args;
    let options = Options { jobs, seed, repeat, resume, keep, strict, timeout, only: args.case.clone() };
    let awaited = format!("Verifying {}", if args.exam { "the exam".to_owned() } else { counted(labs.len(), "lab") });
    let tell = |result: &CaseResult| {
        match lines(result, repeat > 1) {
            lines if args.json => lines.iter().for_each(|line| app.progress.note(line.paint(false))),
            lines => ui::print(lines),
        }
        app.progress.awaiting(&awaited);
    };
    let verified = app.then_sweep(&link, async {
        sweep(&app.home, &link, Patience::UntilGone, &app.progress).await?;
        provider::kubectl(&app.home.settings.paths, &app.progress).await?;
        let mut results = Vec::new();
        for round in (0..repeat).filter(|_| args.exam) {
            results
                .extend(verify_exam::rehearse(app, &link, &exam::tasks(&labs), seed.wrapping_add(round), &tell).await?);
        }
        for (group, need, nodes) in [(&small, Need::OneNode, 1), (&large, Need::TwoNodes, 2)] {
            if group.is_empty() || args.exam {
                continue;
            }
            if link.abilities.resizable && group.iter().any(|lab| needs(lab, need)) {
                sweep(&app.home, &link, Patience::UntilGone, &app.progress).await?;
                provider.up(Some(nodes), &app.progress).await?;
            }
            let survey = app.survey(&link).await?;
            app.progress.awaiting(&awaited);
            results.extend(Run::new(&app.home, &link, &survey, &options, &tell).await?.verify(group).await?);
        }
        if results.is_empty() {
            return Err(Error::input("no case matches --case").hint("it takes part of a name such as `fix: cheat 1`"));
        }
        conclude(&Verification::of(&results, began.elapsed()), args)
    });
    let exit = verified.await?;
    if link.abilities.resizable && !keep && nodes_before.is_some() && nodes_before != provider.nodes()? {
        let put_back = async { app.survey(&app.bring_up_with(&target, nodes_before, &app.progress).await?).await };
        app.until_interrupted(put_back).await?;
    }
    Ok(exit)
}

fn needs(lab: &Listed, need: Need) -> bool {
    lab.file.header.needs.contains(&need)
}

fn conclude(verification: &Verification, args: &Args) -> Result<Exit> {
    let Verification { passed, failed, skipped, unknown, seconds, .. } = *verification;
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
    match (failed, unknown, passed) {
        (1.., _, _) => Ok(Exit::Fail),
        (_, 1.., _) => {
            Err(Error::environment("the cluster went away before every case was played")
                .hint("run it again with --resume"))
        }
        (_, _, 0) => Err(Error::environment("no lab was verified, since this cluster can run none of them")),
        _ => Ok(Exit::Pass),
    }
}
