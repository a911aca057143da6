//! `podlab verify`: gets a cluster of the size that each group of labs needs, and plays them.

mod args;
mod exam;
mod results;

use std::time::Instant;

pub use self::args::Args;
use self::args::choose;
use self::results::{conclude, lines};
use super::{App, Exit};
use crate::catalog::{Listed, addons_of};
use crate::engine::{RemovalWait, sweep};
use crate::error::{Error, Result};
use crate::lab::Need;
use crate::provider::ClusterSpec;
use crate::report::Verification;
use crate::text::counted;
use crate::verify::{CaseResult, Options, Run};
use crate::{provider, ui};

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let labs = if args.exam { app.catalog()?.course()? } else { choose(app, args)? };
    let target = app.target().await?;
    let provider = provider::open(&target, &app.home.settings);
    // The second node comes last, since even an idle one slows an emulated cluster down.
    let (large, small): (Vec<&Listed>, Vec<&Listed>) = labs.iter().partition(|lab| needs(lab, Need::TwoNodes));
    let nodes_before = provider.nodes()?;
    let link = app.until_interrupted(async {
        app.require_trust(&labs).await?;
        // Found now, and not after an hour of cases.
        args.junit.iter().try_for_each(|path| {
            std::fs::write(path, "").map_err(|error| Error::input(format!("{}: {error}", path.display())))
        })?;
        let is_sized_once = !provider.abilities().resizable && !small.iter().any(|lab| needs(lab, Need::OneNode));
        let needs: &[Need] = if args.exam || is_sized_once && !large.is_empty() { &[Need::TwoNodes] } else { &[] };
        app.bring_up_with(
            &target,
            app.spec_for(&target, needs, addons_of(labs.iter().filter(|_| args.exam)))?,
            &app.progress,
        )
        .await
    });
    let (link, began) = (link.await?, Instant::now());
    let Args { jobs, seed, repeat, resume, keep, strict, timeout, .. } = *args;
    let options = Options { jobs, seed, repeat, resume, keep, strict, timeout, only: args.case.clone() };
    let awaited = format!("Verifying {}", counted(labs.len(), "lab"));
    let tell = |result: &CaseResult| {
        match lines(result, repeat > 1) {
            lines if args.json => lines.iter().for_each(|line| app.progress.note(line.paint(false))),
            lines => ui::print(lines),
        }
        // The exam says for itself what it is waiting for.
        if !args.exam {
            app.progress.awaiting(&awaited);
        }
    };
    let verified = app.then_sweep(&link, async {
        sweep(&app.home, &link, RemovalWait::UntilGone, &app.progress).await?;
        provider::kubectl(&app.home.settings.paths, &app.progress).await?;
        let mut results = Vec::new();
        for round in (0..repeat).filter(|_| args.exam) {
            results
                .extend(exam::rehearse(app, &link, &crate::exam::tasks(&labs), seed.wrapping_add(round), &tell).await?);
        }
        for (group, need, nodes) in [(&small, Need::OneNode, 1), (&large, Need::TwoNodes, 2)] {
            if group.is_empty() || args.exam {
                continue;
            }
            if link.abilities.resizable && group.iter().any(|lab| needs(lab, need)) {
                sweep(&app.home, &link, RemovalWait::UntilGone, &app.progress).await?;
                provider.up(Some(nodes), &app.progress).await?;
            }
            link.provide(&addons_of(group.iter().copied()), &app.progress).await?;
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
        let put_back = async {
            app.survey(
                &app.bring_up_with(&target, ClusterSpec { nodes: nodes_before, ..ClusterSpec::ANY }, &app.progress)
                    .await?,
            )
            .await
        };
        app.until_interrupted(put_back).await?;
    }
    Ok(exit)
}

fn needs(lab: &Listed, need: Need) -> bool {
    lab.file.header.needs.contains(&need)
}
