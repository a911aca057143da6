//! The demo: a scripted learner who takes the core labs with their first solutions.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;

use super::command::{Choice, Command, Reply};
use super::local::{LabHost, Local};
use super::policy::Policy;
use super::publisher::Publisher;
use super::session::Session;
use super::teaching::Tutor;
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

impl Policy for Demo {
    fn find(&self, id: &str) -> Result<Listed> {
        Catalog::open(None)?.find(id)
    }

    fn plan<'a>(&self, lab: &'a Listed, _: &Choice) -> Result<Plan<'a>> {
        Ok(Plan::new(lab, Purpose::Demo, 0))
    }

    fn hear(&self, attempt: &Attempt, _: &Report, _: bool) -> Result<()> {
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
    let (home, survey, view) = (session.home.clone(), session.survey(link).await?, Publisher::default());
    let demo = Rc::new(Demo { home, link: link.clone(), survey, attempt: RefCell::default() });
    let runner = Local { host: demo.clone(), policy: demo.clone(), view: view.clone() };
    let (tutor, mut results) = (Tutor::new(session, view, demo.clone(), runner), Vec::new());
    for lab in Catalog::open(None)?.course()?.iter().filter(|lab| lab.file.header.demo) {
        tutor.send(Command::Open(Choice::of(lab.id()))).await?;
        let mut verdict = Verdict::Pass;
        while let Some(attempt) = demo.current()?.filter(|_| verdict == Verdict::Pass) {
            show(Scene::Lab(&LabView::of(&attempt)?));
            if attempt.record.is_finished {
                break;
            }
            verdict = play_step(&tutor, &attempt, link, &session.progress, show).await?;
        }
        results.extend(tutor.view().lab.map(|lab| (verdict, lab.record)));
        tutor.send(Command::Stop { wait: true }).await?;
    }
    Ok(results)
}

async fn play_step(
    tutor: &Tutor,
    attempt: &Attempt,
    link: &Link,
    progress: &Progress,
    show: &dyn Fn(Scene),
) -> Result<Verdict> {
    tutor.send(Command::AwaitStep).await?;
    let solution = attempt.solution()?;
    if let Some(script) = solution.scripts.first() {
        show(Scene::Typed(&script.run));
        show(Scene::Output(&attempt.run_script(link, &script.run, progress).await?));
    }
    for answer in solution.answers.into_iter().flatten() {
        show(Scene::Typed(&format!("podlab answer {}", shell_word(&answer.text))));
        tutor.send(Command::Answer(answer.text)).await?;
    }
    show(Scene::Typed("podlab check"));
    let Reply::Graded(report) = tutor.send(Command::Check { wait: Some(attempt.wait_limit) }).await? else {
        return Ok(Verdict::Unknown);
    };
    show(Scene::Graded(&report));
    Ok(report.verdict)
}
