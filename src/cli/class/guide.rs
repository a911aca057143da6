//! The guided screen through a class's labs, on the learner's own cluster.

use super::frontend::{ClassFrontend, wait_for_labs};
use crate::catalog::{Catalog, Listed};
use crate::class::Bulletin;
use crate::class::learner::Enrolment;
use crate::cli::tutor::{Ending, KEPT, Tutor};
use crate::cli::{App, Exit};
use crate::error::{Error, Result};
use crate::ui::{self, Line};

pub const ALL_DONE: &str =
    "You have finished every lab of the class that your cluster can run. `podlab class status` shows them.";

/// The learner's own copy of a class's lab, if it is the same lab.
pub fn find_lab(catalog: &Catalog, bulletin: &Bulletin, id: &str) -> Result<Listed> {
    let is_same =
        |lab: &Listed| lab.example(0).is_ok_and(|lab| bulletin.topic(id).is_some_and(|topic| topic.matches(&lab)));
    catalog.find(id).ok().filter(is_same).ok_or_else(|| {
        Error::input(format!("your podlab does not have the class's version of {id}"))
            .hint("install the same podlab as the instructor")
    })
}

/// The lab that the learner was last in, or else the first, among those that are open and in `left`.
pub fn next_lab<'a>(bulletin: &Bulletin, left: &[&'a str], last: Option<&str>) -> Option<&'a str> {
    let mut open = left.iter().copied().filter(|id| bulletin.require_open(id).is_ok());
    open.clone().find(|id| Some(*id) == last).or_else(|| open.next())
}

pub async fn run(app: &App, enrolment: &Enrolment, named: Option<&str>, touched: &mut Vec<String>) -> Result<Exit> {
    let (catalog, bulletin, scope) = (app.catalog()?, enrolment.bulletin()?, enrolment.member.scope);
    let course =
        bulletin.labs.iter().map(|topic| find_lab(&catalog, &bulletin, &topic.id)).collect::<Result<Vec<_>>>()?;
    for lab in &course {
        app.require_trust(lab).await?;
    }
    let target = app.target().await?;
    app.survey(&app.bring_up(&target, &app.progress).await?).await?;
    let (frontend, mut contact) = ClassFrontend::open(enrolment)?;
    let (mut tutor, mut chosen) = (Tutor::behind(Box::new(frontend), app, &course)?, named.map(str::to_owned));
    let farewell = loop {
        let (bulletin, attempts) = (contact.borrow().bulletin.clone(), scope.attempts(&app.home.store)?);
        if !bulletin.labs.iter().map(|topic| topic.id.as_str()).eq(course.iter().map(Listed::id)) {
            break "The class's labs have changed. `podlab` goes on with the new ones.";
        }
        let last = app.home.store.last_worked_on()?.filter(|attempt| scope.holds(attempt));
        let is_finished = |id: &str| attempts.iter().any(|attempt| attempt.lab == id && attempt.is_finished);
        let lacks = app.known_lacks()?;
        let runnable = course.iter().filter(|lab| lacks.iter().all(|(need, _)| !lab.file.header.needs.contains(need)));
        let left: Vec<&str> = runnable.map(Listed::id).filter(|id| !is_finished(id)).collect();
        let id = chosen
            .take()
            .or_else(|| next_lab(&bulletin, &left, last.as_ref().map(|it| it.lab.as_str())).map(str::to_owned));
        let Some(lab) = course.iter().find(|lab| Some(lab.id()) == id.as_deref()) else {
            if left.is_empty() {
                break ALL_DONE;
            }
            if wait_for_labs(tutor.frontend.as_mut(), &mut contact, &bulletin).await? {
                continue;
            }
            break KEPT;
        };
        touched.push(lab.id().to_owned());
        match tutor.teach(&scope.plan(lab, &app.home.store)?, &target, None).await? {
            Ending::Switch(id) => chosen = Some(id),
            Ending::Finished if named.is_none() || contact.borrow().bulletin.is_locked(lab.id()) => {}
            Ending::Finished => break "`podlab` goes on with the class.",
            Ending::Quit => break KEPT,
        }
    };
    let farewell = enrolment.part()?.unwrap_or_else(|| farewell.to_owned());
    ui::print(tutor.close().into_iter().chain([Line::plain(farewell)]));
    Ok(Exit::Pass)
}
