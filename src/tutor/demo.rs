//! The demo: a scripted learner who takes the core labs with their first solutions.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;

use super::command::Choice;
use super::host::LabHost;
use super::policy::Policy;
use super::publisher::Publisher;
use super::session::Session;
use super::steps::Steps;
use super::view::LabView;
use crate::catalog::{Catalog, Listed};
use crate::check::Verdict;
use crate::engine::{Attempt, Home, Link, Plan, RemovalWait, Report, Survey, remove_site, sweep};
use crate::error::Result;
use crate::progress::Progress;
use crate::store::{AttemptRecord, Purpose};
use crate::text::shell_word;

/// What there is to see of the demo, in order.
pub enum Scene<'a> {
    /// A step begins, or the lab is finished.
    Lab(&'a LabView),
    Typed(&'a str),
    Output(&'a str),
    Graded(&'a Report),
}

/// Its attempts are no learner's, so they count as no progress and take no lab's place.
struct Demo {
    home: Home,
    link: Link,
    survey: Survey,
    attempt: RefCell<Option<Attempt>>,
}

#[async_trait(?Send)]
impl Policy for Demo {
    fn find(&self, id: &str) -> Result<Listed> {
        Catalog::open(None)?.find(id)
    }

    fn plan<'a>(&self, lab: &'a Listed, _: &Choice) -> Result<Plan<'a>> {
        Ok(Plan::new(lab, Purpose::Demo, 0))
    }

    async fn hear(&self, attempt: &Attempt, _: &Report, _: bool) -> Result<()> {
        self.attempt.replace(Some(attempt.clone()));
        Ok(())
    }
}

#[async_trait(?Send)]
impl LabHost for Demo {
    fn current(&self) -> Result<Option<Attempt>> {
        Ok(self.attempt.borrow().clone())
    }

    async fn link(&self, _: &Attempt) -> Result<Link> {
        Ok(self.link.clone())
    }

    async fn set_up(&self, plan: &Plan<'_>, progress: &Progress) -> Result<()> {
        let mut attempt = Attempt::prepare(&self.home, &self.link, &self.survey, plan)?;
        attempt.build(&self.link, progress).await?;
        self.attempt.replace(Some(attempt));
        Ok(())
    }

    async fn remove(&self, _: bool, progress: &Progress) -> Result<Option<String>> {
        let Some(attempt) = self.attempt.take() else { return Ok(None) };
        remove_site(&self.home, &self.link, &attempt.site, RemovalWait::UntilVacant, progress).await?;
        Ok(Some(attempt.record.lab))
    }
}

/// Returns each lab's last verdict, and its record.
pub async fn play_demo(session: &Session, link: &Link, show: &dyn Fn(Scene)) -> Result<Vec<(Verdict, AttemptRecord)>> {
    sweep(&session.home, link, RemovalWait::UntilVacant, &session.progress).await?;
    let Session { home, progress, .. } = session;
    let survey = session.survey(link).await?;
    let demo = Rc::new(Demo { home: home.clone(), link: link.clone(), survey, attempt: RefCell::default() });
    let steps = Steps { host: demo.clone(), policy: demo.clone(), view: Publisher::default() };
    let mut results = Vec::new();
    for lab in Catalog::open(None)?.course()?.iter().filter(|lab| lab.file.header.demo) {
        steps.open(&Choice::of(lab.id()), progress).await?;
        let mut verdict = Verdict::Pass;
        while let Some(attempt) = demo.current()?.filter(|_| verdict == Verdict::Pass) {
            show(Scene::Lab(&LabView::of(&attempt)?));
            if attempt.record.is_finished {
                break;
            }
            verdict = play_step(&steps, &attempt, link, progress, show).await?;
        }
        results.push((verdict, steps.current()?.record));
        demo.remove(true, progress).await?;
    }
    Ok(results)
}

async fn play_step(
    steps: &Steps,
    attempt: &Attempt,
    link: &Link,
    progress: &Progress,
    show: &dyn Fn(Scene),
) -> Result<Verdict> {
    steps.await_step(progress).await?;
    let solution = attempt.solution()?;
    if let Some(script) = solution.scripts.first() {
        show(Scene::Typed(&script.run));
        show(Scene::Output(&attempt.run_script(link, &script.run, progress).await?));
    }
    for answer in solution.answers.into_iter().flatten() {
        show(Scene::Typed(&format!("podlab answer {}", shell_word(&answer.text))));
        steps.answer(&answer.text).await?;
    }
    show(Scene::Typed("podlab check"));
    let report = steps.check(Some(attempt.wait_limit), progress).await?;
    show(Scene::Graded(&report));
    Ok(report.verdict)
}
