//! What an exam means for every other command: some are barred, and the first after its deadline or the loss of
//! its cluster grades it.

use futures::future::join_all;

use super::session::Session;
use crate::engine::{RemovalWait, clean_up};
use crate::error::{Error, Result};
use crate::exam::{Exam, Loss, Marks, Unjudged};
use crate::progress::Progress;
use crate::store::{Phase, Purpose};

/// What can be done with an exam that is handed in.
pub const WAY_ON: &str =
    "`podlab exam finish` judges the rest, and `podlab exam finish --accept` closes the exam as it stands";

pub const CLUSTER_IS_GONE: &str =
    "The exam's cluster has been deleted or replaced, so the exam ends here. The files that you handed in still count.";
const CLUSTER_IS_ANOTHER: &str = "Warning: the context no longer leads to the exam's cluster. If that is gone for \
    good, `podlab exam finish` judges the files that you handed in.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DuringExam {
    /// The command would give help, or set up something else.
    Barred,
    /// The candidate works with it, so it must not act once the time is up.
    Tool,
    Free,
    /// The command ends the exam itself.
    Ending,
}

/// The marks of the exam that is handed in, or else of the last that is closed.
pub fn latest_marks(session: &Session) -> Result<Option<Marks>> {
    match Exam::open(&session.home)?.and_then(|exam| exam.handed_in) {
        Some(marks) => Ok(Some(marks)),
        None => Ok(session.home.store.exam_marks()?.pop()),
    }
}

fn after_hand_in(command: DuringExam) -> Result<()> {
    if command == DuringExam::Free {
        return Ok(());
    }
    Err(Error::input("the exam is handed in and not fully judged, so this command was not run").hint(WAY_ON))
}

pub async fn admit(session: &Session, command: DuringExam) -> Result<()> {
    let Some(exam) = Exam::open(&session.home)?.filter(|_| command != DuringExam::Ending) else { return Ok(()) };
    let loss = exam.loss().await;
    if loss == Some(Loss::Possible) {
        session.progress.note(CLUSTER_IS_ANOTHER);
    }
    match command {
        _ if loss == Some(Loss::Certain) => session.progress.note(CLUSTER_IS_GONE),
        _ if exam.handed_in.is_some() => return after_hand_in(command),
        _ if exam.is_overdue() => session.progress.note("The exam's time is up."),
        DuringExam::Barred => {
            return Err(Error::input("an exam is under way, and it has no hints, verdicts or other labs").hint(
                "`podlab exam status` shows it; `podlab exam finish` grades it, and `podlab exam abandon` drops it",
            ));
        }
        _ => return Ok(()),
    }
    match exam.finish(Unjudged::Keep, &session.progress).await {
        // It may be the very command that mends the cluster.
        Err(error) if command == DuringExam::Free => {
            (session.show_error)(&error);
            return Ok(());
        }
        finished => finished?,
    }
    if let Some(marks) = latest_marks(session)? {
        session.progress.note(format!("{} `podlab exam report` has the details.", marks.summary()));
        if marks.open {
            return after_hand_in(command);
        }
        strays_text(&marks.strays).into_iter().for_each(|text| session.progress.note(text));
    }
    remove_remains(session, RemovalWait::UntilVacant).await?;
    if command == DuringExam::Tool {
        Err(Error::input("the exam is over, so this command was not run"))
    } else {
        Ok(())
    }
}

pub async fn remove_remains(session: &Session, wait_limit: RemovalWait) -> Result<()> {
    let mut sites = session.home.store.sites()?;
    sites.retain(|(site, purpose)| *purpose == Purpose::Exam && site.phase == Phase::Leaving);
    if !sites.is_empty() {
        session.progress.awaiting("Removing the exam's tasks");
    }
    let quiet = Progress::silent();
    let removals = join_all(sites.iter().map(|(site, _)| clean_up(&session.home, site, wait_limit, &quiet))).await;
    // The score stands, and decides the exit code.
    if let Some(error) = removals.into_iter().find_map(Result::err) {
        (session.show_error)(&error.hint("`podlab clean` removes what is left"));
    }
    Ok(())
}

pub fn strays_text(references: &[String]) -> Option<String> {
    let all = references.join(", ");
    let text = format!("The exam left these outside its tasks: {all}. `podlab clean` offers to remove them.");
    (!references.is_empty()).then_some(text)
}
