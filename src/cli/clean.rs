//! `podlab clean`

use std::cell::Cell;

use super::{App, Exit};
use crate::book;
use crate::engine::{Cleaned, Cleaner, InUse, Purge};
use crate::error::{Error, Result};
use crate::exam::Exam;
use crate::provider::Target;
use crate::ui::{self, Line};

const ENDING_AN_EXAM: &str = "`podlab exam finish` or `podlab exam abandon` ends it";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Also delete podlab's own clusters and its downloads. Saved work, progress, exam reports and grade books are kept
    #[arg(long)]
    all: bool,
    /// Also throw away your saved work in every lab, with the suspended clusters. Your files and progress are kept
    #[arg(long)]
    saved: bool,
    /// Remove the cluster-wide objects that an exam left outside its tasks, without asking
    #[arg(long)]
    strays: bool,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let exit = Cell::new(Exit::Pass);
    let found_any = Cell::new(false);
    let tell = |cleaned| {
        found_any.set(true);
        match describe(cleaned) {
            Ok(text) => ui::print(Line::plain(text).wrap(ui::width(), 0)),
            Err(error) => {
                exit.set(Exit::from(&error));
                ui::show_error(&error);
            }
        }
    };
    let is_exam_open = Exam::open(&app.home)?.is_some();
    let cleaner = Cleaner { home: &app.home, progress: &app.progress, is_exam_open, tell: &tell };
    if args.saved {
        cleaner.discard_saved_work()?;
    }
    if args.all {
        app.require_consent_to_purge().await?;
        return remove_everything(app, &cleaner).await;
    }
    app.require_consent_to_leave(None).await?;
    let agrees = async |target: &Target, objects: &str| {
        args.strays || ui::confirm(&format!("{} Remove them?", strays(target, objects))).await == Some(true)
    };
    cleaner.remove_leftovers(agrees).await?;
    ui::print((!found_any.get()).then(|| Line::plain("Nothing to clean.")));
    Ok(exit.get())
}

async fn remove_everything(app: &App, cleaner: &Cleaner<'_>) -> Result<Exit> {
    let renderings = book::renderings_dir(&app.home.settings.paths.cache);
    match cleaner.remove_everything(crate::class::taught::is_on_a_cluster(&app.home)?, &[renderings]).await? {
        Purge::Done => {
            ui::print([Line::plain("Removed podlab's downloads. Your progress is kept.")]);
            Ok(Exit::Pass)
        }
        Purge::Incomplete => Ok(Exit::Unknown),
        Purge::Refused(InUse::Exam) => Err(Error::input("an exam is under way").hint(ENDING_AN_EXAM)),
        Purge::Refused(InUse::Class) => {
            Err(Error::input("a class is using a shared cluster").hint("`podlab class end` ends it"))
        }
        Purge::Refused(InUse::Namespace(name)) => {
            Err(Error::input(format!("another podlab is using {name}")).hint("let it end, or stop it"))
        }
    }
}

fn strays(target: &Target, objects: &str) -> String {
    format!("An exam left these on the {target} cluster: {objects}.")
}

fn describe(cleaned: Cleaned) -> Result<String> {
    Ok(match cleaned {
        Cleaned::Removed(what) => format!("Removed {what}."),
        Cleaned::Failed(error) => return Err(error),
        Cleaned::SparedExam => format!("Left the exam alone: {ENDING_AN_EXAM}."),
        Cleaned::SparedNamespace(name) => format!("Left {name} alone: another podlab is using it."),
        Cleaned::KeptStrays(target, objects) => {
            format!("{} `podlab clean --strays` removes them.", strays(&target, &objects))
        }
    })
}
