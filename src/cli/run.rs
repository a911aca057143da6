//! `podlab run`, and bare `podlab`: which lab comes next, and cleaning up on the way out.

use super::start::Choice;
use super::tutor::{Ending, KEPT, Tutor};
use super::{App, Exit, list, reset};
use crate::catalog::Listed;
use crate::engine::{Plan, RemovalWait, clean_up};
use crate::error::{ErrorKind, Result};
use crate::store::Purpose;
use crate::ui::{self, Line};

/// With no `args`, it goes on through the course.
pub async fn run(app: &App, args: Option<&Choice>) -> Result<Exit> {
    tidying_after(app, async |touched| guide(app, args, touched).await).await
}

/// `guide` notes each lab that it sets up.
pub async fn tidying_after(app: &App, guide: impl AsyncFnOnce(&mut Vec<String>) -> Result<Exit>) -> Result<Exit> {
    let mut touched = Vec::new();
    let result = app.until_interrupted(guide(&mut touched)).await;
    if let Err(error) = &result
        && error.kind == ErrorKind::Environment
        && !touched.is_empty()
    {
        // The cluster may be out of reach, and the learner's work is worth more than the room that it takes.
        return result.map_err(|error| {
            error.hint("the lab is left as it is: `podlab` resumes it, and `podlab stop` removes it")
        });
    }
    let tidy = async {
        for (site, purpose) in app.home.store.sites()? {
            if purpose == Purpose::Learner && touched.contains(&app.home.store.attempt(site.attempt)?.lab) {
                clean_up(&app.home, &site, RemovalWait::UntilGone, &app.progress).await?;
            }
        }
        Ok(())
    };
    let tidied = app.until_interrupted(tidy).await;
    result.and_then(|exit| tidied.map(|()| exit))
}

/// Goes on where the learner left this lab, unless `args` say where to begin.
fn plan<'a>(app: &App, lab: &'a Listed, args: Option<&Choice>) -> Result<Plan<'a>> {
    let (step, seed) =
        args.filter(|args| args.lab == lab.id()).map_or((None, None), |args| (args.step.clone(), args.seed));
    if step.is_none()
        && seed.is_none()
        && let Some(plan) = Plan::resuming(lab, &app.home.store.learner_attempts()?)
    {
        return Ok(plan);
    }
    Plan::chosen(lab, seed, step)
}

/// The lab that the learner was last in, or else the first unfinished one that this cluster can run.
fn next_lab(app: &App, course: &[Listed]) -> Result<Option<Listed>> {
    let rows = list::rows(app, course.iter().map(Listed::heading))?;
    let is_lacking = |id: &str| rows.iter().any(|row| row.id == id && row.lack.is_some());
    let running = app.home.current_site()?.map(|site| app.home.store.attempt(site.attempt)).transpose()?;
    let running = running.filter(|attempt| attempt.purpose == Purpose::Learner && !attempt.is_finished);
    let last = running
        .or(app.home.store.last_worked_on()?)
        .filter(|attempt| !attempt.is_finished && !is_lacking(&attempt.lab));
    let first_open = course.iter().zip(&rows).find(|(_, row)| !row.is_finished() && row.lack.is_none());
    Ok(last.and_then(|attempt| reset::lab_of(app, &attempt).ok()).or(first_open.map(|(lab, _)| lab.clone())))
}

async fn guide(app: &App, args: Option<&Choice>, touched: &mut Vec<String>) -> Result<Exit> {
    let catalog = app.catalog()?;
    let named = args.map(|args| catalog.find(&args.lab)).transpose()?;
    named.iter().try_for_each(|lab| plan(app, lab, args).map(drop))?;
    let course = catalog.course()?;
    // Asked now, while the terminal is still ordinary, since any lab can be chosen from the list.
    for lab in &course {
        app.require_trust(lab).await?;
    }
    let target = app.target().await?;
    app.survey(&app.bring_up(&target, &app.progress).await?).await?;
    let mut next = if named.is_some() { named } else { next_lab(app, &course)? };
    let mut tutor = Tutor::open(app, &course)?;
    let farewell = loop {
        let Some(lab) = next else {
            break "You have finished every lab that this cluster can run. `podlab list` shows your scores.";
        };
        touched.push(lab.id().to_owned());
        next = match tutor.teach(&plan(app, &lab, args)?, &target, None).await? {
            Ending::Switch(id) => Some(catalog.find(&id)?),
            Ending::Finished if args.is_none() => next_lab(app, &course)?,
            Ending::Finished => break "`podlab` goes on with the course.",
            Ending::Quit => break KEPT,
        };
    };
    let results = tutor.close();
    ui::print(results.into_iter().chain([Line::plain(farewell)]));
    Ok(Exit::Pass)
}
