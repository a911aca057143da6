//! What other commands need to know of the learner's class.

use super::news::BRIEFLY;
use crate::class::learner::Enrolment;
use crate::cli::App;
use crate::engine::Report;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::provider::{Target, borrow_kubectl};

/// The shared class that the learner's commands go to. Only `--context` and a drill lead past it.
pub fn sharing(app: &App) -> Result<Option<Enrolment>> {
    let is_elsewhere = matches!(app.named_target(), Some(Target::Context(_))) || app.home.is_drilling()?;
    Ok(Enrolment::find(&app.home)?.filter(|enrolment| enrolment.is_shared() && !is_elsewhere))
}

/// For what would set up or enter a shared class's lab, since commands act on one lab at a time.
pub fn require_no_drill(app: &App) -> Result<()> {
    if app.home.is_drilling()? {
        return Err(Error::input("a drill is under way, and podlab's commands act on its task")
            .hint("quit the drill to go on with the class"));
    }
    Ok(())
}

/// Points the shells that are open at the shared class again, if the learner is in one.
pub async fn return_to_class(app: &App) -> Result<()> {
    if let Some(enrolment) = Enrolment::find(&app.home)?.filter(Enrolment::is_shared) {
        // If the server is away, so is its cluster, and the next command that reaches it does this.
        let _ = tokio::time::timeout(BRIEFLY, enrolment.borrow_cluster()).await;
    }
    Ok(())
}

/// If the class cannot supply it, it is downloaded as it always is.
pub async fn provide_kubectl(app: &App, progress: &Progress) -> Result<()> {
    let client = enrolment(app)?.client;
    let borrowed = borrow_kubectl(&app.home.settings.paths, client.download("kubectl"), progress).await;
    borrowed.unwrap_or_else(|error| progress.note(error));
    Ok(())
}

pub fn note_grading(app: &App, report: &Report) -> Result<()> {
    Enrolment::find(&app.home)?.map_or(Ok(()), |enrolment| enrolment.note_grading(report))
}

pub(super) fn enrolment(app: &App) -> Result<Enrolment> {
    let none = || Error::input("you are in no class").hint("`podlab class join CODE --name NAME` joins one");
    Enrolment::find(&app.home)?.ok_or_else(none)
}
