pub mod ending;

use std::collections::HashSet;
use std::sync::LazyLock;

use proptest::prelude::*;
use serde_json::json;

use super::draw::{TASK_COUNT, draw};
use super::marks::verdict_of;
use super::schedule::DAY;
use super::staging::suits_an_exam;
use super::*;
use crate::catalog::{Catalog, Listed};
use crate::check::Verdict;
use crate::engine::Score;
use crate::lab::Topic;
use crate::store::Practice;

static COURSE: LazyLock<Vec<Listed>> = LazyLock::new(|| Catalog::open(None).unwrap().course().unwrap());

fn count(tasks: impl IntoIterator<Item = Task<'static>>, domain: Domain) -> u32 {
    tasks.into_iter().filter(|task| task.domain == domain).count() as u32
}

/// A quick go with no help, `days` before time 0.
fn result(task: &Task, earned: u32, days: i64) -> Practice {
    Practice {
        lab: task.id().to_owned(),
        earned,
        possible: 6,
        seconds: Some(1),
        at: -days * DAY,
        ..Practice::default()
    }
}

fn order(tasks: &[Task], history: &[Practice]) -> Vec<usize> {
    let position = |due: &Task| tasks.iter().position(|task| task.id() == due.id()).unwrap();
    most_due(tasks, history, 0, 0).iter().map(position).collect()
}

#[test]
fn each_domain_has_enough_tasks() {
    assert_eq!(tasks(&COURSE).len(), COURSE.iter().filter(|lab| lab.entry.track == "cka").count());
    for (domain, fewest) in Domain::ALL.into_iter().zip([12, 9, 8, 7, 4]) {
        assert!(count(tasks(&COURSE), domain) >= fewest, "{domain:?}");
    }
}

#[test]
fn every_task_suits_an_exam_and_weighs_the_same() {
    for task in tasks(&COURSE) {
        let lab = task.lab.example(0).unwrap();
        let id = task.id();
        assert!(suits_an_exam(&lab), "{id}");
        assert_eq!(lab.possible(), 6, "{id}");
        assert!(!task.topics().is_empty(), "{id} names no topic");
        assert!(lab.steps[0].checks.len() >= 2, "{id} has no partial credit");
        assert!(lab.docs.unwrap().starts_with("https://kubernetes.io/"), "{id}");
        let variants: HashSet<String> =
            (0..20).map(|seed| json!(task.lab.file.variant(seed).unwrap()).to_string()).collect();
        assert!(variants.len() >= 15, "{id} has {} variants in 20 seeds", variants.len());
    }
}

#[test]
fn over_many_exams_each_domain_gets_its_weight_and_every_task_is_drawn() {
    let pool = tasks(&COURSE);
    let drawn: Vec<Task> = (0..500).flat_map(|seed| draw(seed, &pool).unwrap()).map(|(task, _)| task).collect();
    for domain in Domain::ALL {
        let per_mille = count(drawn.iter().copied(), domain) * 1000 / drawn.len() as u32;
        assert!(per_mille.abs_diff(domain.weight() * 10) <= 5, "{domain:?} has {per_mille} in 1000");
    }
    assert_eq!(drawn.iter().map(Task::id).collect::<HashSet<_>>().len(), pool.len());
}

#[test]
fn a_pool_that_cannot_meet_the_weights_is_refused() {
    let mut pool = tasks(&COURSE);
    pool.retain(|task| task.domain != Domain::Storage);
    assert!(draw(0, &pool).unwrap_err().cause.contains("Storage"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn each_exam_follows_the_weights_to_within_one_task(seed: u32) {
        let pool = tasks(&COURSE);
        let drawn: Vec<Task> = draw(seed, &pool).unwrap().into_iter().map(|(task, _)| task).collect();
        prop_assert_eq!(drawn.iter().map(Task::id).collect::<HashSet<_>>().len(), TASK_COUNT as usize);
        prop_assert_eq!(drawn.iter().filter(|task| task.uses_second_node()).count(), 1);
        prop_assert!((2..=3).contains(&drawn.iter().filter(|task| task.has_own_cluster()).count()));
        for domain in Domain::ALL {
            prop_assert!((count(drawn.iter().copied(), domain) * 100).abs_diff(TASK_COUNT * domain.weight()) < 100);
        }
        let backwards: Vec<Task> = pool.iter().rev().copied().collect();
        let again = draw(seed, &backwards).unwrap();
        prop_assert!(again.iter().map(|(task, _)| task.id()).eq(drawn.iter().map(Task::id)));
    }
}

#[test]
fn the_pass_mark_is_not_reached_by_rounding() {
    let verdict = |earned, possible| verdict_of(Score { earned, possible }, Score { earned, possible });
    assert_eq!([verdict(63, 96), verdict(64, 96), verdict(66, 100)], [Verdict::Fail, Verdict::Pass, Verdict::Pass]);
    assert_eq!(verdict(0, 0), Verdict::Unknown);
}

#[test]
fn a_range_has_a_verdict_only_if_all_of_it_agrees() {
    let verdict =
        |lowest, highest| verdict_of(Score { earned: lowest, possible: 96 }, Score { earned: highest, possible: 96 });
    assert_eq!([verdict(0, 63), verdict(63, 64), verdict(64, 96)], [Verdict::Fail, Verdict::Unknown, Verdict::Pass]);
}

#[test]
fn weak_tasks_come_first_then_overdue_then_untried_then_rested() {
    let all = &tasks(&COURSE)[..6];
    let history = [
        result(&all[3], 6, 9),
        result(&all[2], 6, 3),
        result(&all[0], 6, 1),
        result(&all[4], 3, 0),
        result(&all[5], 0, 0),
    ];
    assert_eq!(order(all, &history), [5, 4, 3, 2, 1, 0]);
}

#[test]
fn a_rest_doubles_with_each_success_that_follows_one_and_not_with_cramming() {
    let all = &tasks(&COURSE)[..2];
    let goes = |days: [i64; 3]| days.map(|days| result(&all[0], 6, days));
    assert_eq!(order(all, &goes([13, 11, 7])), [1, 0]);
    assert_eq!(order(all, &goes([15, 13, 9])), [0, 1]);
    assert_eq!(order(all, &goes([3, 3, 3])), [0, 1]);
}

#[test]
fn help_and_slowness_bring_a_task_back_sooner() {
    let all = &tasks(&COURSE)[..2];
    let clean = result(&all[0], 6, 1);
    assert_eq!(order(all, std::slice::from_ref(&clean)), [1, 0]);
    assert_eq!(order(all, &[Practice { took_hint: true, ..clean.clone() }]), [0, 1]);
    assert_eq!(order(all, &[Practice { seconds: Some(3600), ..clean.clone() }]), [0, 1]);
    assert_eq!(order(all, &[Practice { saw_solution: true, at: 0, ..clean }]), [0, 1]);
}

#[test]
fn a_drill_avoids_the_variants_already_met() {
    let task = tasks(&COURSE)[0];
    let mut history = Vec::new();
    for _ in 0..30 {
        history.push(Practice { seed: fresh_seed(&task, &history).unwrap(), ..result(&task, 6, 0) });
    }
    let variants = history.iter().map(|result| json!(task.lab.file.variant(result.seed).unwrap()).to_string());
    assert_eq!(variants.collect::<HashSet<_>>().len(), 30);
}

fn named(ids: &[&str]) -> Vec<Task<'static>> {
    ids.iter().map(|id| tasks(&COURSE).into_iter().find(|task| task.id() == *id).unwrap()).collect()
}

#[test]
fn readiness_is_the_latest_go_at_each_task_of_each_topic_and_its_trend_is_as_it_was_then() {
    // The first has a topic to itself. The others share one, and the last has the third topic too.
    let storage = named(&["cka-storage-class", "cka-volume-and-claim", "cka-pending-claim"]);
    let history = [result(&storage[0], 3, 2), result(&storage[1], 6, 1), result(&storage[0], 6, 0)];
    let readiness = Readiness::of(&storage, &[], &history, &[], 0);
    let standing = &readiness.domains[4];
    assert_eq!((standing.readiness, standing.tried, &standing.trend[10..]), (50, 2, &[0, 16, 33, 50][..]));
    assert_eq!(standing.topics.iter().map(|topic| topic.readiness).collect::<Vec<_>>(), [100, 0, 50]);
    assert_eq!(readiness.overall.readiness, 5);
}

#[test]
fn a_task_that_cannot_run_here_is_named_and_not_counted_unless_it_was_tried() {
    use crate::lab::Need;
    let all = tasks(&COURSE);
    let lacks = [(Need::ControlPlane, "no machine".to_owned()), (Need::TwoNodes, "one node".to_owned())];
    let mut history: Vec<_> =
        all.iter().filter(|task| !task.has_own_cluster()).map(|task| result(task, 6, 0)).collect();
    let figures = |readiness: &Readiness| readiness.domains.iter().map(|it| it.readiness).collect::<Vec<_>>();

    let readiness = Readiness::of(&all, &lacks, &history, &[], 0);

    let [left_out] = &readiness.cannot_run[..] else { panic!("{readiness:?}") };
    assert_eq!((left_out.reason.as_str(), left_out.tasks.len()), ("no machine", all.len() - history.len()));
    // Of the five topics of cluster architecture that are left, podlab has no task for one.
    assert_eq!(figures(&readiness), [100, 80, 100, 100, 100]);
    history.push(result(&named(&["cka-etcd-down"])[0], 0, 0));
    assert_eq!(figures(&Readiness::of(&all, &lacks, &history, &[], 0))[0], 80);
}

#[test]
fn a_topic_that_podlab_cannot_cover_is_named_and_keeps_its_domain_below_100() {
    let all = tasks(&COURSE);
    let readiness = Readiness::of(&all, &[], &all.iter().map(|task| result(task, 6, 0)).collect::<Vec<_>>(), &[], 0);
    let uncovered = readiness.domains.iter().flat_map(|domain| &domain.topics).filter(|it| it.tasks == 0);
    assert_eq!(uncovered.map(|it| it.topic).collect::<Vec<_>>(), [Topic::HighAvailability]);
    assert_eq!(readiness.domains.iter().map(|it| it.readiness).collect::<Vec<_>>(), [100, 87, 100, 100, 100]);
}

#[test]
fn each_topic_is_in_one_domain() {
    let listed: Vec<Topic> = Domain::ALL.iter().flat_map(|domain| domain.topics()).copied().collect();
    let known = crate::lab::schema()["$defs"]["Topic"]["oneOf"].as_array().unwrap().len();
    assert_eq!([listed.len(), listed.iter().map(|topic| topic.title()).collect::<HashSet<_>>().len()], [known; 2]);
}
