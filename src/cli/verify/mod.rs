//! `podlab verify`: gets a cluster of the size that each group of labs needs, and plays them.

mod args;
mod exam;
mod results;

use std::cell::RefCell;
use std::time::{Duration, Instant};

pub use self::args::Args;
use self::args::choose;
use self::results::{conclude, lines, report};
use super::{App, Exit};
use crate::catalog::{Listed, addons_of};
use crate::engine::{Link, RemovalWait, sweep, sweep_own_clusters};
use crate::error::{Error, ErrorKind, Result};
use crate::lab::Need;
use crate::provider::{ClusterSpec, Target};
use crate::report::Verification;
use crate::text::counted;
use crate::verify::{Budget, CaseResult, Clusters, Options, Run};
use crate::{provider, ui};

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let labs = if args.exam { app.catalog()?.course()? } else { app.until_interrupted(choose(app, args)).await? };
    if labs.is_empty() {
        app.progress.note("None of the chosen labs has changed.");
        return report(&Verification::of(&[], Duration::ZERO), args).map(|()| Exit::Pass);
    }
    let ready = app.until_interrupted(async {
        app.require_trust(&labs).await?;
        // Found now, and not after an hour of cases.
        args.junit.iter().try_for_each(|path| {
            std::fs::write(path, "").map_err(|error| Error::input(format!("{}: {error}", path.display())))
        })?;
        app.target().await
    });
    let (target, began) = (ready.await?, Instant::now());
    let Args { jobs, seed, repeat, resume, keep, strict, timeout, .. } = *args;
    let options = Options { jobs, seed, repeat, resume, keep, strict, timeout, only: args.case.clone() };
    let awaited = format!("Verifying {}", counted(labs.len(), "lab"));
    let verifier = Verifier { app, args, target, options, awaited, results: RefCell::default() };
    let played = match args.budget {
        Some(time) => verifier.within(Budget::new(time), &labs).await,
        None => verifier.all(&labs).await,
    };
    let results = verifier.results.take();
    if results.is_empty() || played.as_ref().is_err_and(|error| error.kind == ErrorKind::Interrupted) {
        played?;
        return Err(Error::input("no case matches --case").hint("it takes part of a name such as `fix: cheat 1`"));
    }
    // What was played is reported even if the cluster has gone since, and cannot be cleaned up.
    let exit = conclude(&Verification::of(&results, began.elapsed()), args);
    played.and(exit)
}

struct Verifier<'a> {
    app: &'a App,
    args: &'a Args,
    target: Target,
    options: Options,
    awaited: String,
    results: RefCell<Vec<CaseResult>>,
}

impl Verifier<'_> {
    fn tell(&self, result: &CaseResult) {
        self.results.borrow_mut().push(result.clone());
        let progress = &self.app.progress;
        match lines(result, self.args.repeat > 1) {
            lines if self.args.json => lines.iter().for_each(|line| progress.note(line.paint(false))),
            lines => ui::print(lines),
        }
        // The exam says for itself what it is waiting for.
        if !self.args.exam {
            progress.awaiting(&self.awaited);
        }
    }

    async fn all(&self, labs: &[Listed]) -> Result<()> {
        let (apart, together): (Vec<&Listed>, Vec<&Listed>) =
            labs.iter().partition(|lab| !self.args.exam && lab.file.header.has_own_cluster());
        self.on_one_cluster(&together).await?;
        self.on_their_own_clusters(&apart).await
    }

    async fn within(&self, budget: Budget, labs: &[Listed]) -> Result<()> {
        let mut left_out = Vec::new();
        for lab in labs {
            if budget.allows(&lab.file.header) {
                self.all(std::slice::from_ref(lab)).await?;
            } else {
                left_out.push(lab.id());
            }
        }
        if !left_out.is_empty() {
            self.app.progress.note(format!("Left out for want of time: {}", left_out.join(", ")));
        }
        self.results.borrow_mut().extend(left_out.iter().map(|lab| Budget::left_out(lab, self.args.seed)));
        Ok(())
    }

    async fn play(&self, labs: &[&Listed], clusters: Clusters<'_>) -> Result<()> {
        provider::kubectl(&self.app.home.settings.paths, &self.app.progress).await?;
        self.app.progress.awaiting(&self.awaited);
        Run::new(&self.app.home, clusters, &self.options, &|result| self.tell(result))
            .await?
            .verify(labs)
            .await
            .map(drop)
    }

    async fn on_their_own_clusters(&self, labs: &[&Listed]) -> Result<()> {
        if labs.is_empty() {
            return Ok(());
        }
        let app = self.app;
        let played = app.until_interrupted(self.play(labs, Clusters::OneEach(&self.target, &app.progress))).await;
        app.until_interrupted(sweep_own_clusters(&app.home, &app.progress)).await.and(played)
    }

    async fn on_one_cluster(&self, labs: &[&Listed]) -> Result<()> {
        if labs.is_empty() {
            return Ok(());
        }
        let Self { app, args, target, .. } = self;
        let provider = provider::open(target, &app.home.settings);
        // The second node comes last, since even an idle one slows an emulated cluster down.
        let (large, small): (Vec<&Listed>, Vec<&Listed>) = labs.iter().partition(|lab| needs(lab, Need::TwoNodes));
        let nodes_before = provider.nodes()?;
        let is_sized_once = !provider.abilities().resizable && !small.iter().any(|lab| needs(lab, Need::OneNode));
        let wanted: &[Need] = if args.exam || is_sized_once && !large.is_empty() { &[Need::TwoNodes] } else { &[] };
        let spec = app.spec_for(target, wanted, addons_of(labs.iter().copied().filter(|_| args.exam)))?;
        let link = app.until_interrupted(app.bring_up_with(target, spec, &app.progress)).await?;
        let verified = app.then_sweep(&link, async {
            sweep(&app.home, &link, RemovalWait::UntilGone, &app.progress).await?;
            if args.exam {
                return self.rehearse(&link).await;
            }
            for (group, need, nodes) in [(&small, Need::OneNode, 1), (&large, Need::TwoNodes, 2)] {
                if group.is_empty() {
                    continue;
                }
                if link.abilities.resizable && group.iter().any(|lab| needs(lab, need)) {
                    sweep(&app.home, &link, RemovalWait::UntilGone, &app.progress).await?;
                    provider.up(Some(nodes), &app.progress).await?;
                }
                link.provide(&addons_of(group.iter().copied()), &app.progress).await?;
                self.play(group, Clusters::Shared(&link, &app.survey(&link).await?)).await?;
            }
            Ok(())
        });
        verified.await?;
        if link.abilities.resizable && !args.keep && nodes_before.is_some() && nodes_before != provider.nodes()? {
            let spec = ClusterSpec { nodes: nodes_before, ..ClusterSpec::ANY };
            let put_back = async { app.survey(&app.bring_up_with(target, spec, &app.progress).await?).await };
            app.until_interrupted(put_back).await?;
        }
        Ok(())
    }

    async fn rehearse(&self, link: &Link) -> Result<()> {
        let course = self.app.catalog()?.course()?;
        for seed in (0..self.args.repeat).map(|round| self.args.seed.wrapping_add(round)) {
            let tasks = crate::exam::tasks(&course);
            exam::rehearse(self.app, link, &tasks, seed, &|result| self.tell(result)).await?;
        }
        Ok(())
    }
}

fn needs(lab: &Listed, need: Need) -> bool {
    lab.file.header.needs.contains(&need)
}
