//! What an exam means for every other command: some are barred, and the first after the deadline grades it.

use futures::future::join_all;

use crate::cli::App;
use crate::engine::{Patience, clean_up};
use crate::error::{Error, Result};
use crate::exam::{Exam, Marks};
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

pub async fn admit(app: &App, command: DuringExam) -> Result<()> {
    let Some(exam) = Exam::open(&app.home)?.filter(|_| command != DuringExam::Ending) else { return Ok(()) };
    match command {
        DuringExam::Barred if !exam.is_overdue() => {
            return Err(Error::input("an exam is under way, and it has no hints, verdicts or other labs").hint(
                "`podlab exam status` shows it; `podlab exam finish` grades it, and `podlab exam abandon` drops it",
            ));
        }
        _ if !exam.is_overdue() => return Ok(()),
        _ => app.progress.note("The exam's time is up."),
    }
    match exam.finish(&app.progress).await {
        // It may be the very command that mends the cluster.
        Err(error) if command == DuringExam::Free => {
            ui::show_error(&error);
            return Ok(());
        }
        finished => finished?,
    }
    if let Some(marks) = app.home.store.exam_marks::<Marks>()?.pop() {
        app.progress.note(format!("{} `podlab exam report` has the details.", marks.summary()));
    }
    remove_remains(app, Patience::UntilVacant).await?;
    if command == DuringExam::Tool {
        Err(Error::input("the exam is over, so this command was not run"))
    } else {
        Ok(())
    }
}

pub(super) async fn remove_remains(app: &App, patience: Patience) -> Result<()> {
    let mut sites = app.home.store.sites()?;
    sites.retain(|(site, purpose)| *purpose == Purpose::Exam && site.phase == Phase::Leaving);
    if !sites.is_empty() {
        app.progress.awaiting("Removing the exam's tasks");
    }
    let quiet = crate::progress::Progress::silent();
    let removals = join_all(sites.iter().map(|(site, _)| clean_up(&app.home, site, patience, &quiet))).await;
    // The score stands, and decides the exit code.
    if let Some(error) = removals.into_iter().find_map(Result::err) {
        ui::show_error(&error.hint("`podlab clean` removes what is left"));
    }
    Ok(())
}
