//! An exam's end on a cluster that cannot answer everything.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::json;

use crate::check::Verdict;
use crate::cluster::fake::Fault;
use crate::engine::tests::Fixture;
use crate::engine::{Attempt, ExamSite, Score, Strays, take_down};
use crate::error::Error;
use crate::exam::{AssignedTask, Domain, Exam, Loss, Marks, Unjudged};
use crate::paths::write_private;
use crate::provider::Target;
use crate::store::{Phase, Purpose};

const SETTING: &str = "{object: configmap/it, exists: true, points: 3}";
const SECRET: &str = "{object: secret/it, exists: true, points: 3}";

pub struct Room {
    pub it: Fixture,
    tasks: Vec<Attempt>,
}

impl Room {
    /// An exam under way, with a task for each of these lists of checks and guards.
    pub async fn with(steps: &[String]) -> Self {
        Self::on(Fixture::new().await, "", steps).await
    }

    /// As `with`, on a kind cluster that no longer exists.
    pub async fn without_its_cluster(steps: &[String]) -> Self {
        let mut it = Fixture::new().await;
        it.link.target = Target::Kind;
        Self::on(it, "", steps).await
    }

    async fn on(it: Fixture, more: &str, steps: &[String]) -> Self {
        let exam_site = ExamSite::prepare(&it.home, &it.link).unwrap();
        let store = &it.home.store;
        store.add_exam(0, 120, &exam_site.site.id).unwrap();
        let id = store.unfinished_exam().unwrap().unwrap().id;
        let mut tasks = Vec::new();
        for (number, step) in (1..).zip(steps) {
            let attempt = it.start_as(Purpose::Exam, more, step).await;
            let lab = "it".to_owned();
            let title = "T".to_owned();
            let site = attempt.site.id.clone();
            let assigned = AssignedTask {
                number,
                lab,
                seed: 0,
                title,
                domain: Domain::Storage,
                site,
                problem: None,
                paper: None,
                is_flagged: false,
            };
            store.add_exam_task(id, number, &assigned).unwrap();
            tasks.push(attempt);
        }
        exam_site.note_what_is_there(&it.link).await.unwrap();
        exam_site.issue_credentials(&it.link, Duration::from_mins(120)).await.unwrap();
        store.start_exam(id).unwrap();
        Self { it, tasks }
    }

    fn make(&self, task: usize, place: &str) {
        self.it.put(&self.tasks[task], place, json!({}));
    }

    fn refuse_secrets(&self) {
        self.it.fake.set_faults(|request| request.path.ends_with("/secrets").then_some(Fault::Refuse(503)));
    }

    fn exam(&self) -> Option<Exam<'_>> {
        Exam::open(&self.it.home).unwrap()
    }

    async fn finish(&self, unjudged: Unjudged) -> Marks {
        self.exam().unwrap().finish_on(Ok(Some(self.it.link.clone())), unjudged, &self.it.progress).await.unwrap();
        self.marks()
    }

    fn marks(&self) -> Marks {
        let closed = || self.it.home.store.exam_marks().unwrap().pop().unwrap();
        self.exam().map_or_else(closed, |exam| exam.handed_in.unwrap())
    }

    fn keeps_its_work(&self) -> bool {
        self.it.home.store.sites().unwrap().iter().all(|(site, _)| site.phase == Phase::Ready)
    }
}

fn both() -> String {
    format!("checks: [{SETTING}, {SECRET}]")
}

fn range(marks: &Marks) -> (u32, Option<u32>) {
    (marks.score.earned, marks.at_best.map(|best| best.earned))
}

#[tokio::test(start_paused = true)]
async fn unjudged_work_is_kept_and_locked_and_a_later_finish_judges_it() {
    let room = Room::with(&[format!("checks: [{SETTING}]"), both(), both()]).await;
    [(0, "configmaps/it"), (1, "configmaps/it"), (1, "secrets/it"), (2, "secrets/it")]
        .into_iter()
        .for_each(|(task, place)| room.make(task, place));
    let exam_site = room.exam().unwrap().exam_site().unwrap().site.namespace;
    let pass = [
        format!("/apis/rbac.authorization.k8s.io/v1/clusterrolebindings/{exam_site}"),
        format!("/api/v1/namespaces/{exam_site}/serviceaccounts/candidate"),
    ];
    assert!(pass.iter().all(|path| room.it.fake.get(path).is_some()));
    room.refuse_secrets();

    let first = room.finish(Unjudged::Keep).await;

    assert_eq!((first.verdict, range(&first), first.open), (Verdict::Unknown, (6, Some(12)), true));
    assert!(first.summary().starts_with("No verdict yet: 40% to 80% (6 to 12 of 15 points)"), "{}", first.summary());
    let verdicts: Vec<_> = first.tasks.iter().map(|task| (task.verdict, task.faults().count())).collect();
    assert_eq!(verdicts, [(Verdict::Pass, 0), (Verdict::Unknown, 0), (Verdict::Fail, 1)]);
    assert!(room.keeps_its_work() && room.it.home.store.history().unwrap().is_empty());
    assert!(pass.iter().all(|path| room.it.fake.get(path).is_none()));

    // What is judged stays judged, whatever becomes of it.
    room.it.fake.delete(&format!("/api/v1/namespaces/{}/configmaps/it", room.tasks[0].site.namespace));
    room.it.fake.set_faults(|_| None);
    let second = room.finish(Unjudged::Keep).await;

    assert_eq!((second.verdict, range(&second), second.open), (Verdict::Pass, (12, None), false));
    assert_eq!(second.finished_at, first.finished_at);
    assert!(room.exam().is_none() && !room.keeps_its_work());
    assert_eq!(room.it.home.store.history().unwrap().len(), 3);
}

#[tokio::test(start_paused = true)]
async fn a_certain_verdict_is_given_and_the_unjudged_work_is_still_kept() {
    let room = Room::with(&[both()]).await;
    room.refuse_secrets();
    let marks = room.finish(Unjudged::Keep).await;
    assert_eq!((marks.verdict, range(&marks), room.keeps_its_work()), (Verdict::Fail, (0, Some(3)), true));
}

#[tokio::test(start_paused = true)]
async fn accept_closes_it_with_its_range_and_counts_only_judged_tasks_as_practice() {
    for is_handed_in in [false, true] {
        let room = Room::with(&[format!("checks: [{SETTING}]"), both()]).await;
        room.make(1, "configmaps/it");
        room.refuse_secrets();
        if is_handed_in {
            room.finish(Unjudged::Keep).await;
        }
        let marks = room.finish(Unjudged::Accept).await;
        assert_eq!((marks.verdict, range(&marks), marks.open), (Verdict::Unknown, (3, Some(6)), false));
        assert!(room.exam().is_none() && !room.keeps_its_work());
        assert_eq!(room.it.home.store.history().unwrap().len(), 1);
    }
}

#[tokio::test(start_paused = true)]
async fn what_the_first_try_cannot_judge_is_tried_again() {
    let room = Room::with(&[both()]).await;
    ["configmaps/it", "secrets/it"].into_iter().for_each(|place| room.make(0, place));
    let namespace = format!("/api/v1/namespaces/{}", room.tasks[0].site.namespace);
    let tries = AtomicBool::new(false);
    let is_sick = AtomicBool::new(true);
    room.it.fake.set_faults(move |request| {
        // Each try begins with a look at the task's namespace.
        if request.path == namespace {
            is_sick.store(!tries.swap(true, Ordering::Relaxed), Ordering::Relaxed);
        }
        (request.path.ends_with("/secrets") && is_sick.load(Ordering::Relaxed)).then_some(Fault::NeverAnswer)
    });
    let marks = room.finish(Unjudged::Keep).await;
    assert_eq!((marks.verdict, range(&marks), marks.open), (Verdict::Pass, (6, None), false));
}

#[tokio::test(start_paused = true)]
async fn a_broken_guard_settles_a_task_whatever_else_is_unknown() {
    let room = Room::with(&[format!("{}, guards: [{{object: configmap/stop, absent: true}}]", both())]).await;
    room.make(0, "configmaps/stop");
    room.refuse_secrets();
    let marks = room.finish(Unjudged::Keep).await;
    assert_eq!((marks.verdict, range(&marks), marks.open), (Verdict::Fail, (0, None), false));
}

#[tokio::test(start_paused = true)]
async fn a_cluster_that_does_not_answer_changes_nothing_unless_that_is_accepted() {
    let room = Room::with(&[both()]).await;
    let exam = room.exam().unwrap();
    let silence = || Err(Error::environment("no answer"));
    assert!(exam.finish_on(silence(), Unjudged::Keep, &room.it.progress).await.is_err());
    assert!(room.exam().unwrap().handed_in.is_none() && room.keeps_its_work());

    exam.finish_on(silence(), Unjudged::Accept, &room.it.progress).await.unwrap();
    assert_eq!((room.marks().verdict, range(&room.marks())), (Verdict::Unknown, (0, Some(6))));
}

#[tokio::test(start_paused = true)]
async fn after_cluster_down_an_exams_files_still_count() {
    let file = |name: &str| format!("{{file: {{path: {name}, text: '42'}}, points: 3}}");
    let steps = [format!("checks: [{}, {SETTING}]", file("a.txt")), format!("checks: [{}]", file("b.txt"))];
    let room = Room::without_its_cluster(&steps).await;
    write_private(&room.tasks[0].folder().join("a.txt"), "42\n").unwrap();
    write_private(&room.tasks[1].folder().join("b.txt"), "41\n").unwrap();

    take_down(&room.it.home, &Target::Kind, &room.it.progress).await.unwrap();

    let exam = room.exam().unwrap();
    assert_eq!(exam.loss().await, Some(Loss::Certain));
    exam.finish(Unjudged::Keep, &room.it.progress).await.unwrap();
    let marks = room.marks();
    assert_eq!((range(&marks), marks.score.possible, marks.open), ((3, Some(6)), 9, false));
    assert!(marks.tasks[0].doubt().unwrap().ends_with("the cluster was deleted or replaced"));
    assert_eq!(marks.tasks[1].verdict, Verdict::Fail);
}

#[tokio::test(start_paused = true)]
async fn only_undeclared_objects_that_appeared_on_podlabs_own_cluster_are_strays() {
    for (is_own, expected) in [(true, &["persistentvolume/stray"][..]), (false, &[])] {
        let mut it = Fixture::new().await;
        it.link.abilities.disposable = is_own;
        it.fake.put("/api/v1/persistentvolumes/older", json!({}));
        let room =
            Room::on(it, "needs: [cluster-wide], learner: {creates: [persistentvolume/declared]},", &[both()]).await;
        let it = &room.it;
        let volume = |name| format!("/api/v1/persistentvolumes/{name}");
        ["declared", "stray"].into_iter().for_each(|name| it.fake.put(&volume(name), json!({})));

        assert_eq!(room.finish(Unjudged::Keep).await.strays, expected);
        assert!(it.fake.get(&volume("stray")).is_some());

        Strays::remaining(&it.home, &it.link).await.unwrap().remove(&it.home, &it.link).await.unwrap();
        assert_eq!([it.fake.get(&volume("stray")).is_none(), it.fake.get(&volume("older")).is_none()], [is_own, false]);
    }
}

#[test]
fn the_marks_that_the_first_release_stored_still_open() {
    let task = json!({"number": 1, "lab": "lab", "seed": 0, "title": "T", "domain": "storage", "verdict": "unknown",
        "score": Score::default(), "notJudged": "it timed out", "text": "", "checks": [], "solution": "", "docs": null});
    let marks = json!({"id": 1, "seed": 0, "verdict": "pass", "score": {"earned": 5, "possible": 6}, "percent": 83,
        "passMark": 66, "minutes": 120, "secondsUsed": 60, "finishedAt": "2026-01-01T00:00:00Z", "domains": [], "tasks": [task]});
    let summary = serde_json::from_value::<Marks>(marks).unwrap().summary();
    assert!(summary.starts_with("Passed: 83% (5 of 6 points)") && summary.ends_with("Left out of the total: 1 task."));
}
