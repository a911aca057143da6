//! The tutor against the fake API server.

use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use serde_json::json;

use super::local::{LabHost, Local};
use super::policy::{Goal, Policy};
use super::publisher::Publisher;
use super::*;
use crate::check::Verdict;
use crate::cluster::fake::Fault;
use crate::engine::tests::Fixture;
use crate::engine::{Attempt, Link, Plan};
use crate::error::Result;
use crate::exam::tests::ending::Room;
use crate::progress::Progress;
use crate::store::Purpose;

const IS_GOOD: &str = "{object: configmap/it, fields: {data.state: good}}";

/// Goes on with the lab that the fixture has set up, and ends after it.
struct OneLab(Rc<Fixture>);

#[async_trait(?Send)]
impl Policy for OneLab {
    async fn next(&self) -> Result<Goal> {
        Ok(if self.current()?.is_some_and(|attempt| !attempt.record.is_finished) { Goal::AsBefore } else { Goal::End })
    }
}

#[async_trait(?Send)]
impl LabHost for OneLab {
    fn current(&self) -> Result<Option<Attempt>> {
        Attempt::running(&self.0.home)
    }

    fn is_current(&self, attempt: &Attempt) -> Result<bool> {
        attempt.is_current()
    }

    async fn link(&self, _: &Attempt) -> Result<Link> {
        Ok(self.0.link.clone())
    }

    async fn set_up(&self, _: &Plan<'_>, _: &Progress) -> Result<()> {
        unreachable!("the fixture sets the lab up")
    }

    async fn rebuild(&self, _: &Attempt, _: &Progress) -> Result<()> {
        std::future::pending().await
    }

    async fn remove(&self, _: bool, _: &Progress) -> Result<Option<String>> {
        unreachable!("the fixture's folder goes with it")
    }
}

fn tutor(fixture: &Rc<Fixture>) -> Tutor {
    let (view, lab) = (Publisher::default(), Rc::new(OneLab(fixture.clone())));
    let runner = Local { host: lab.clone(), policy: lab.clone(), view: view.clone() };
    Tutor::new(&Session::unattended(fixture.home.clone()), view, lab, runner)
}

async fn shows(tutor: &Tutor, is_wanted: impl FnMut(&View) -> bool) -> View {
    let mut views = tutor.watch();
    let shown = tokio::time::timeout(Duration::from_mins(5), views.wait_for(is_wanted)).await;
    shown.unwrap_or_else(|_| panic!("the view stays {:#?}", tutor.view())).unwrap().clone()
}

/// Guides until `learner` has done.
async fn guiding(tutor: &Tutor, learner: impl Future<Output = ()>) {
    let silent = Progress::silent();
    tokio::select! {
        ended = tutor.guide(&silent) => panic!("the tutor ended first: {ended:?}"),
        () = learner => {}
    }
}

#[tokio::test(start_paused = true)]
async fn a_right_answer_is_told_once_and_then_only_going_on_is_allowed() {
    let it = Rc::new(Fixture::new().await);
    let (attempt, tutor) = (it.start(IS_GOOD).await, tutor(&it));
    guiding(&tutor, async {
        let view = shows(&tutor, |view| view.report.as_ref().is_some_and(|it| it.verdict == Verdict::Fail)).await;
        assert!(view.allows(Action::Hint) && tutor.send(Command::Next).await.is_err());
        it.put(&attempt, "configmaps/it", json!({"data": {"state": "good"}}));
        shows(&tutor, View::is_finished).await;
        tokio::time::sleep(Duration::from_secs(30)).await;
        let view = tutor.view();
        assert!(matches!(&view.news[..], [News::Passed(_), News::Finished(record)] if record.tally.earned == 1));
        assert_eq!(view.allowed, [Action::Labs, Action::Next]);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_reset_under_way_shows_the_task_and_none_of_the_old_verdicts() {
    let it = Rc::new(Fixture::new().await);
    let (_attempt, tutor) = (it.start(IS_GOOD).await, tutor(&it));
    guiding(&tutor, async {
        shows(&tutor, |view| view.report.as_ref().is_some_and(|it| it.verdict == Verdict::Fail)).await;
        tutor.send(Command::Reset).await.unwrap();
        tokio::time::sleep(Duration::from_secs(30)).await;
        let view = tutor.view();
        assert!(matches!(view.status, Status::Busy(_)) && view.lab.is_some() && view.report.is_none(), "{view:#?}");
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_lost_cluster_takes_the_verdicts_off_the_screen_and_grading_resumes_with_it() {
    let it = Rc::new(Fixture::new().await);
    let attempt = it.start(IS_GOOD).await;
    it.fake.set_faults(|_| Some(Fault::Refuse(500)));
    let tutor = tutor(&it);
    guiding(&tutor, async {
        let view = shows(&tutor, |view| matches!(view.status, Status::Trouble(_))).await;
        assert_eq!(view.report.unwrap().checks[0].verdict, Verdict::Unknown);
        it.put(&attempt, "configmaps/it", json!({"data": {"state": "good"}}));
        it.fake.set_faults(|_| None);
        shows(&tutor, View::is_finished).await;
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_guided_screen_follows_a_command_of_another_tutor() {
    let it = Rc::new(Fixture::new().await);
    it.start("{ask: q, answer: 42}").await;
    let (guided, other) = (tutor(&it), tutor(&it));
    guiding(&guided, async {
        shows(&guided, |view| view.status == Status::Ready && view.allows(Action::Answer)).await;
        let reply = other.send(Command::Answer("42".to_owned())).await.unwrap();
        assert!(matches!(reply, Reply::Answered(Answered { is_right: true, .. })));
        shows(&guided, View::is_finished).await;
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn the_view_gives_away_no_answer_hint_or_debrief() {
    let it = Rc::new(Fixture::new().await);
    let step = "checks: [{ask: Which?, answer: secret-answer, explain: secret-lesson}], hints: [secret-hint]";
    it.start_as(Purpose::Learner, "", step).await;
    let tutor = tutor(&it);
    tutor.send(serde_json::from_value(json!({"check": {"wait": null}})).unwrap()).await.unwrap();
    let view = serde_json::to_value(tutor.view()).unwrap();
    assert_eq!((&view["lab"]["questions"][0]["says"], &view["lab"]["text"]), (&json!("Which?"), &json!("t")));
    assert!(!view.to_string().contains("secret"), "{view}");
}

#[tokio::test(start_paused = true)]
async fn an_exam_stays_open_with_no_verdict_until_it_is_handed_in_or_its_time_is_up() {
    for is_handed_in in [true, false] {
        let room = Room::with(&[format!("checks: [{IS_GOOD}]")]).await;
        let (tutor, silent) = (Tutor::for_exam(&Session::unattended(room.it.home.clone())), Progress::silent());
        let candidate = async {
            tokio::time::sleep(Duration::from_mins(1)).await;
            let view = tutor.view();
            assert!(view.lab.is_some() && view.report.is_none() && view.status == Status::Ready, "{view:#?}");
            assert!(tutor.send(Command::Hint).await.is_err() && tutor.send(Command::Why).await.is_err());
            if is_handed_in {
                tutor.send(Command::Finish { accept: false }).await.unwrap();
            } else {
                room.it.home.store.execute("UPDATE exams SET started_at = started_at - 7200", []).unwrap();
            }
        };
        let (ended, ()) = tokio::join!(tokio::time::timeout(Duration::from_mins(2), tutor.guide(&silent)), candidate);
        assert_eq!((ended, tutor.view().farewell), (Ok(Ok(())), None));
    }
}
