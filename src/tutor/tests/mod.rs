//! The tutor against the fake API server.

mod class;
mod figures;
mod labs;

use std::cell::{Cell, RefCell};
use std::convert::Infallible;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;
use tokio::sync::watch;

use super::class_policy::ClassPolicy;
use super::classroom::Classroom;
use super::guide::Guide;
use super::host::LabHost;
use super::lifecycle::{Lifecycle, Mode};
use super::place::{Lesson, Place};
use super::publisher::Publisher;
use super::*;
use crate::catalog::{Catalog, Listed};
use crate::check::Verdict;
use crate::class::{Bulletin, ClassLab, Scope};
use crate::diagnose::{Diagnosis, Usage};
use crate::engine::tests::Fixture;
use crate::engine::{Attempt, Link, Plan, Report, Survey};
use crate::error::{Error, Result};
use crate::progress::Progress;

const IS_GOOD: &str = "solutions: [secret-solution], checks: [{object: configmap/it, fields: {data.state: good}}]";
const A_WHILE: Duration = Duration::from_secs(30);

/// A learner in a class whose instructor is the test. Its labs are set up on the fake API.
struct School {
    it: Fixture,
    bulletin: RefCell<Bulletin>,
    changes: watch::Sender<()>,
    dismissed: Cell<u32>,
    /// How many setups have begun, and whether they fail.
    setups: Cell<u32>,
    setups_fail: Cell<bool>,
    is_with_learner: Cell<bool>,
}

impl School {
    /// Each lab is its id, and the keys of each of its steps.
    async fn with(labs: &[(&str, &[&str])]) -> Rc<Self> {
        let school = Self {
            it: Fixture::new().await,
            bulletin: RefCell::default(),
            changes: watch::Sender::default(),
            dismissed: Cell::new(0),
            setups: Cell::new(0),
            setups_fail: Cell::new(false),
            is_with_learner: Cell::new(true),
        };
        for (id, steps) in labs {
            let step = |(number, keys)| format!("{{id: s{number}, text: t, {keys}}}");
            let steps = crate::text::joined((1..).zip(*steps).map(step), ", ");
            let text =
                format!("{{format: 1, title: T, domain: d, minutes: 1, debrief: secret-debrief, steps: [{steps}]}}");
            crate::paths::write_private(&school.folder().join(format!("labs/test/{id}.yaml")), text).unwrap();
            school.bulletin.borrow_mut().labs.push(ClassLab::of(&school.find(id).unwrap(), true).unwrap());
        }
        Rc::new(school)
    }

    fn folder(&self) -> PathBuf {
        self.it.home.settings.paths.home.with_file_name("own")
    }

    fn announce(&self, change: impl FnOnce(&mut Bulletin)) {
        change(&mut self.bulletin.borrow_mut());
        self.changes.send_replace(());
    }

    fn attempt(&self) -> Attempt {
        self.current().unwrap().expect("a lab to be set up")
    }

    fn solve(&self) {
        self.it.put(&self.attempt(), "configmaps/it", json!({"data": {"state": "good"}}));
    }

    /// Runs a new tutor until `learner` has done. It is then dropped, as by a kill.
    async fn teach(self: &Rc<Self>, learner: impl AsyncFnOnce(&Tutor)) {
        let (tutor, mut inbox) = Tutor::new();
        let place = TestPlace { school: self.clone(), view: inbox.view.clone() };
        let lifecycle = Lifecycle::new(&place, Mode::Background, &inbox.view);
        tokio::select! {
            biased;
            Err(error) = Box::pin(lifecycle.run(&mut inbox.requests)) => panic!("the tutor failed: {error}"),
            () = Box::pin(learner(&tutor)) => {}
        }
    }
}

#[async_trait(?Send)]
impl LabHost for School {
    fn current(&self) -> Result<Option<Attempt>> {
        Attempt::running(&self.it.home)
    }

    async fn link(&self, _: &Attempt) -> Result<Link> {
        Ok(self.it.link.clone())
    }

    async fn set_up(&self, plan: &Plan<'_>, progress: &Progress) -> Result<()> {
        if self.current()?.is_some_and(|attempt| Some(attempt.record.id) == plan.continuing) {
            return Ok(());
        }
        self.remove(false, progress).await?;
        let survey = Survey::take(&self.it.link, true).await?;
        let mut attempt = Attempt::prepare(&self.it.home, &self.it.link, &survey, plan)?;
        self.setups.set(self.setups.get() + 1);
        if self.setups_fail.get() {
            return Err(Error::environment("the setup failed"));
        }
        attempt.build(&self.it.link, progress).await
    }

    async fn rebuild(&self, _: &Attempt, _: &Progress) -> Result<()> {
        std::future::pending().await
    }

    async fn remove(&self, _: bool, _: &Progress) -> Result<Option<String>> {
        let Some(attempt) = self.current()? else { return Ok(None) };
        self.it.home.store.give_up_site(&attempt.site)?;
        // Its pods take a moment to go.
        tokio::time::sleep(Duration::from_secs(1)).await;
        Ok(Some(attempt.record.lab))
    }
}

#[async_trait(?Send)]
impl Classroom for School {
    fn scope(&self) -> Scope {
        Scope { seed: 7, after: 0 }
    }

    fn bulletin(&self) -> Result<Bulletin> {
        Ok(self.bulletin.borrow().clone())
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    fn is_with_learner(&self) -> bool {
        self.is_with_learner.get()
    }

    async fn keep_in_touch(&self) -> Infallible {
        std::future::pending().await
    }

    fn find(&self, lab: &str) -> Result<Listed> {
        Catalog::open(Some(&self.folder()))?.find(lab)
    }

    async fn note_grading(&self, _: &Report, _: bool) -> Result<()> {
        Ok(())
    }

    async fn set_hand(&self, note: Option<&str>) -> Result<()> {
        self.announce(|bulletin| bulletin.place = note.map(|_| 1));
        Ok(())
    }

    fn dismissed(&self) -> Result<u32> {
        Ok(self.dismissed.get())
    }

    fn dismiss(&self, through: u32) -> Result<()> {
        self.dismissed.set(through);
        Ok(())
    }
}

struct TestPlace {
    school: Rc<School>,
    view: Publisher,
}

impl TestPlace {
    fn guide(&self, activity: Option<&Activity>) -> Result<Rc<dyn Lesson>> {
        let session = Session { trusts_labs: true, ..Session::unattended(self.school.it.home.clone()) };
        let policy = Rc::new(ClassPolicy::new(&session, &self.view, self.school.clone())?);
        Ok(Rc::new(Guide::new(self.school.clone(), policy, activity, &self.view, &session.progress)))
    }
}

#[async_trait(?Send)]
impl Place for TestPlace {
    fn classroom(&self) -> Result<Option<Rc<dyn Classroom>>> {
        Ok(Some(self.school.clone()))
    }

    fn under_way(&self) -> Result<Option<(String, Activity)>> {
        Ok(self.school.it.home.current_site()?.map(|site| (site.id, Activity::Resume)))
    }

    async fn admit(&self, _: &Command) -> Result<()> {
        Ok(())
    }

    async fn begin(&self, activity: Activity) -> Result<Rc<dyn Lesson>> {
        self.guide(Some(&activity))
    }

    async fn for_command(&self, _: &Command) -> Result<Rc<dyn Lesson>> {
        self.guide(None)
    }

    fn catalogue(&self) -> Result<Reply> {
        unreachable!("the learner is in a class")
    }

    async fn diagnose(&self) -> Result<Diagnosis> {
        unreachable!("no test asks why")
    }

    async fn usage(&self) -> Result<Usage> {
        unreachable!("no test asks for usage")
    }

    async fn shell(&self) -> Result<std::process::Command> {
        unreachable!("no test opens a shell")
    }
}

async fn shows(tutor: &Tutor, is_wanted: impl FnMut(&View) -> bool) -> View {
    let shown = tokio::time::timeout(Duration::from_mins(5), tutor.shows(is_wanted)).await;
    shown.unwrap_or_else(|_| panic!("the view stays {:#?}", tutor.view())).unwrap()
}

/// Whether the lab `id` is being graded, and does not pass.
fn fails(id: &str) -> impl Fn(&View) -> bool {
    move |view| {
        view.status == Status::Ready && view.checks().is_some_and(|it| it.lab == id && it.verdict == Verdict::Fail)
    }
}

async fn begin(tutor: &Tutor, activity: Activity, lab: &str) -> View {
    assert!(tutor.begin(activity).await.unwrap());
    shows(tutor, fails(lab)).await
}

fn only(lab: &str) -> Activity {
    Activity::Lab(Choice::of(lab))
}
