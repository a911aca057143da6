//! What an exam means for every other command: some are barred, and the first after the deadline grades it.

use futures::future::join_all;

use crate::cli::App;
use crate::engine::{RemovalWait, clean_up};
use crate::error::{Error, Result};
use crate::exam::{Exam, Marks, Unjudged};
use crate::store::{Phase, Purpose};
use crate::ui;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DuringExam {
    /// It would give help, or set up something else.
    Barred,
    /// The candidate works with it, so it must not act once the time is up.
    Tool,
    Free,
    /// It ends the exam itself.
    Ending,
}

/// The exam whose clock is running.
pub fn running(app: &App) -> Result<Option<Exam<'_>>> {
    Ok(Exam::open(&app.home)?.filter(|exam| exam.deadline().is_some()))
}

/// Those of the exam that is handed in, or else of the last that is closed.
pub(super) fn latest_marks(app: &App) -> Result<Option<Marks>> {
    match Exam::open(&app.home)?.and_then(|exam| exam.handed_in) {
        Some(marks) => Ok(Some(marks)),
        None => Ok(app.home.store.exam_marks()?.pop()),
    }
}

fn after_hand_in(command: DuringExam) -> Result<()> {
    if command == DuringExam::Free {
        return Ok(());
    }
    Err(Error::input("the exam is handed in and not fully judged, so this command was not run").hint(ui::exam::WAY_ON))
}

pub async fn admit(app: &App, command: DuringExam) -> Result<()> {
    let Some(exam) = Exam::open(&app.home)?.filter(|_| command != DuringExam::Ending) else { return Ok(()) };
    match command {
        _ if exam.handed_in.is_some() => return after_hand_in(command),
        DuringExam::Barred if !exam.is_overdue() => {
            return Err(Error::input("an exam is under way, and it has no hints, verdicts or other labs").hint(
                "`podlab exam status` shows it; `podlab exam finish` grades it, and `podlab exam abandon` drops it",
            ));
        }
        _ if !exam.is_overdue() => return Ok(()),
        _ => app.progress.note("The exam's time is up."),
    }
    match exam.finish(Unjudged::Keep, &app.progress).await {
        // It may be the very command that mends the cluster.
        Err(error) if command == DuringExam::Free => {
            ui::show_error(&error);
            return Ok(());
        }
        finished => finished?,
    }
    if let Some(marks) = latest_marks(app)? {
        app.progress.note(format!("{} `podlab exam report` has the details.", marks.summary()));
        if marks.open {
            return after_hand_in(command);
        }
        ui::exam::strays(&marks.strays).into_iter().for_each(|text| app.progress.note(text));
    }
    remove_remains(app, RemovalWait::UntilVacant).await?;
    if command == DuringExam::Tool {
        Err(Error::input("the exam is over, so this command was not run"))
    } else {
        Ok(())
    }
}

pub(super) async fn remove_remains(app: &App, wait_limit: RemovalWait) -> Result<()> {
    let mut sites = app.home.store.sites()?;
    sites.retain(|(site, purpose)| *purpose == Purpose::Exam && site.phase == Phase::Leaving);
    if !sites.is_empty() {
        app.progress.awaiting("Removing the exam's tasks");
    }
    let quiet = crate::progress::Progress::silent();
    let removals = join_all(sites.iter().map(|(site, _)| clean_up(&app.home, site, wait_limit, &quiet))).await;
    // The score stands, and decides the exit code.
    if let Some(error) = removals.into_iter().find_map(Result::err) {
        ui::show_error(&error.hint("`podlab clean` removes what is left"));
    }
    Ok(())
}
