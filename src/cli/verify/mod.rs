//! `podlab verify`

mod args;
mod results;

use std::time::{Duration, Instant};

pub use self::args::Args;
use self::results::{lines, report};
use super::{App, Exit};
use crate::catalog::Listed;
use crate::engine::{Home, Link, Survey};
use crate::error::{Error, ErrorKind, Result};
use crate::lab::{Addon, Need};
use crate::progress::Progress;
use crate::provider::Target;
use crate::tutor::Session;
use crate::ui;
use crate::verify::{CaseResult, Host, Verification, Verifier, with_cleaning_hint};

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let labs = app.until_interrupted(choose(app, args)).await?;
    if labs.is_empty() {
        app.progress.note("None of the chosen labs has changed.");
        return report(&Verification::of(&[], Duration::ZERO, args.strict), args).map(|()| Exit::Pass);
    }
    if let Some(path) = &args.junit {
        // A path that cannot be written is found now, and not after an hour of cases.
        std::fs::write(path, "").map_err(|error| Error::input(format!("{}: {error}", path.display())))?;
    }
    let target = app.until_interrupted(app.target()).await?;
    let options = args.options();
    let tell = |result: &CaseResult| match lines(result, args.repeat > 1) {
        lines if args.json => lines.iter().for_each(|line| app.progress.note(line.paint(false))),
        lines => ui::print(lines),
    };
    let verifier = Verifier::<Session>::new(app, &target, &options, &tell);
    let began = Instant::now();
    let mut played = if args.exam {
        app.until_interrupted(verifier.verify_exam(&labs)).await
    } else {
        app.until_interrupted(verifier.verify_labs(&labs)).await
    };
    if let Err(error) = app.until_interrupted(verifier.clean_up()).await {
        played = played.and(Err(error)).map_err(with_cleaning_hint);
    }
    let results = verifier.into_results();
    if results.is_empty() || played.as_ref().is_err_and(|error| error.kind == ErrorKind::Interrupted) {
        played?;
        return Err(Error::input("no case matches --case").hint("it takes part of a name such as `fix: cheat 1`"));
    }
    // What was played is reported even if the cluster has gone since, and cannot be cleaned up.
    let verification = Verification::of(&results, began.elapsed(), args.strict);
    played.and(report(&verification, args))?;
    verification.verdict().map(Exit::from)
}

async fn choose(session: &Session, args: &Args) -> Result<Vec<Listed>> {
    if !args.exam {
        return args.selection(session.labs.as_deref()).choose(session).await;
    }
    let course = session.catalog()?.course()?;
    session.require_trust(&course).await.map(|()| course)
}

impl Host for Session {
    fn home(&self) -> &Home {
        &self.home
    }

    fn progress(&self) -> &Progress {
        &self.progress
    }

    async fn require_trust(&self, labs: &[Listed]) -> Result<()> {
        Session::require_trust(self, labs).await
    }

    async fn bring_up(&self, target: &Target, needs: &[Need], addons: Vec<Addon>) -> Result<Link> {
        self.bring_up_with(target, self.spec_for(target, needs, addons)?, &self.progress).await
    }

    async fn survey(&self, link: &Link) -> Result<Survey> {
        Session::survey(self, link).await
    }
}
