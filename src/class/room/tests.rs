use std::net::Ipv4Addr;

use http::StatusCode;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::catalog::Catalog;
use crate::class::limits::{MOST_LEARNERS, REQUESTS, WRONG_CODES};
use crate::class::protocol::Entry;
use crate::class::{ClassLab, Join};

const ROOM: IpAddr = IpAddr::V4(Ipv4Addr::new(10, 0, 0, 1));

fn state(learners: u32) -> State {
    let lab = Catalog::open(None).unwrap().find("memory-hog").unwrap();
    let class = Class { labs: vec![ClassLab::of(&lab, true).unwrap()], ..Class::new().unwrap() };
    State::new(class, (1..=learners).map(|number| Learner { number, ..Learner::default() }).collect(), Vec::new())
}

fn entry(sequence: i64, report: Value) -> Entry {
    Entry { sequence, report: serde_json::from_value(report).unwrap() }
}

fn hints(sequence: i64) -> Entry {
    entry(sequence, json!({"lab": {"lab": "memory-hog", "steps": [{"id": "fix", "hints": sequence}]}}))
}

async fn room() -> (Room, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    (Room::open(folder.path(), state(0), Vec::new(), Invitation::default()).await.unwrap(), folder)
}

fn join(room: &Room, number: usize) -> Join {
    Join { secret: room.state().class.secret.clone(), name: "Ada".to_owned(), token: format!("{number:032}") }
}

#[test]
fn a_report_cannot_claim_more_than_the_lab_gives() {
    let mut state = state(1);
    let steps = json!([{"id": "fix", "earned": 99}, {"id": "fix", "earned": 2}, {"id": "bonus", "earned": 5}]);
    state.take(1, entry(1, json!({"lab": {"lab": "memory-hog", "steps": steps}})), 0, 0);
    state.take(1, entry(2, json!({"lab": {"lab": "another", "steps": steps}})), 0, 0);
    let results = state.learners[&1].results.values().flat_map(|reported| &reported.result.steps);
    assert_eq!(results.map(|step| step.earned).collect::<Vec<_>>(), [Some(2)]);
}

#[test]
fn time_on_a_step_allows_for_a_wrong_clock() {
    let mut state = state(1);
    let activity = json!({"activity": {"lab": "memory-hog", "step": "fix", "since": 4540, "checks": []}});
    state.take(1, entry(1, activity), 1000, 3600);
    assert_eq!(state.learners[&1].activity.as_ref().unwrap().since, 940);
}

#[test]
fn the_queue_keeps_its_order_and_a_repeat_does_not_raise_a_hand_that_was_seen_to() {
    let mut state = state(3);
    let places = |state: &State| [1, 2, 3].map(|number| state.bulletin(number, "").place);
    for (number, sequence) in [(3, 1), (1, 1), (3, 2)] {
        state.take(number, entry(sequence, json!({"hand": ""})), 0, 0);
    }
    assert_eq!(places(&state), [Some(2), None, Some(1)]);
    state.obey(Order::LowerHand { learner: 3 }).unwrap();
    state.take(3, entry(2, json!({"hand": ""})), 0, 0);
    assert_eq!(places(&state), [Some(1), None, None]);
}

#[test]
fn a_frame_holds_only_what_is_new() {
    let mut state = state(3);
    let seen = state.revision;
    state.take(2, hints(1), 0, 0);
    let frame = serde_json::to_value(state.frame(Some(seen), &Invitation::default(), 0)).unwrap();
    assert_eq!((frame["learners"].as_array().unwrap().len(), &frame["learners"][0]["number"]), (1, &json!(2)));
    assert!(frame["class"].is_null());
}

#[tokio::test]
async fn a_whole_room_joins_from_one_address_and_one_more_is_refused() {
    let (room, folder) = room().await;
    let joins: Vec<Join> = (0..=MOST_LEARNERS).map(|number| join(&room, number)).collect();
    let mut welcomes = futures::future::join_all(joins.iter().map(|join| room.join(ROOM, join))).await;
    assert!(welcomes.pop().unwrap().unwrap_err().1.cause.contains("full"));
    let seeds: BTreeSet<u32> = welcomes.into_iter().map(|welcome| welcome.unwrap().seed).collect();
    assert_eq!((seeds.len(), read(folder.path()).unwrap().unwrap().learners.len()), (MOST_LEARNERS, MOST_LEARNERS));
}

#[tokio::test]
async fn guessing_shuts_out_its_own_address_and_flooding_its_own_token() {
    let (room, _folder) = room().await;
    let (guess, mut statuses) = (Join { secret: "0".repeat(12), ..join(&room, 0) }, Vec::new());
    for _ in 0..10 * WRONG_CODES.burst {
        statuses.push(room.join(ROOM, &guess).await.unwrap_err().0);
    }
    assert!(statuses[..WRONG_CODES.burst as usize].iter().all(|status| *status == StatusCode::FORBIDDEN));
    assert!(statuses.contains(&StatusCode::TOO_MANY_REQUESTS));
    let [loud, quiet] = [1, 2].map(|number| join(&room, number));
    for join in [&loud, &quiet] {
        room.join(Ipv4Addr::LOCALHOST.into(), join).await.unwrap();
    }
    let refusal = (0..100 * REQUESTS.burst).find_map(|_| room.recognise(&loud.token).err());
    assert_eq!((refusal.unwrap().0, room.recognise(&quiet.token).unwrap()), (StatusCode::TOO_MANY_REQUESTS, 2));
}

/// Until the trigger `full` is dropped.
fn fill_the_disk(folder: &Path) -> rusqlite::Connection {
    let file = rusqlite::Connection::open(folder.join("class.db")).unwrap();
    file.execute_batch("CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT RAISE(FAIL, 'disk full'); END")
        .unwrap();
    file
}

#[tokio::test]
async fn an_order_or_a_join_that_reports_an_error_has_no_effect() {
    let (room, folder) = room().await;
    room.join(ROOM, &join(&room, 1)).await.unwrap();
    room.take(1, Batch { sent_at: 0, entries: vec![entry(1, json!({"hand": ""}))], is_last: false }).await.unwrap();
    let before = room.bulletin(1);
    fill_the_disk(folder.path());
    let say = Order::Say { text: "Hello".to_owned(), to: None };
    for order in [say, Order::LowerHand { learner: 1 }, Order::Remove { learner: 1 }, Order::End] {
        room.obey(order).await.unwrap_err();
        assert_eq!(room.bulletin(1), before);
    }
    for number in [1, 2] {
        room.join(ROOM, &Join { name: "Bo".to_owned(), ..join(&room, number) }).await.unwrap_err();
    }
    assert_eq!(room.state().present().map(|learner| learner.name.clone()).collect::<Vec<_>>(), ["Ada"]);
}

fn points(sequence: i64, observe: Option<u32>, fix: Option<u32>) -> Entry {
    let steps = json!([{"id": "observe", "earned": observe}, {"id": "fix", "earned": fix}]);
    entry(sequence, json!({"lab": {"lab": "memory-hog", "steps": steps}}))
}

#[test]
fn a_learner_whose_store_was_replaced_keeps_the_points_that_they_had_reported() {
    let mut state = state(1);
    state.take(1, points(1, Some(1), Some(2)), 0, 0);
    state.take(1, points(2, Some(1), None), 0, 0);
    assert_eq!(state.bulletin(1, "").finished, ["memory-hog"]);
}

#[test]
fn a_lab_that_an_older_podlab_dropped_from_the_class_returns_to_the_grade_book() {
    let mut state = state(2);
    state.take(1, points(1, Some(1), None), 0, 0);
    state.take(2, points(1, Some(1), Some(2)), 0, 0);
    let results = state.learners.values().flat_map(|learner| learner.results.values().cloned()).collect();
    let read = State::new(Class::new().unwrap(), state.learners.into_values().collect(), results);
    let [lab] = &read.graded_labs()[..] else { panic!("{:?}", read.class) };
    assert_eq!((lab.id.as_str(), lab.possible()), ("memory-hog", 3));
}

#[tokio::test]
async fn what_cannot_be_written_is_not_acknowledged() {
    let (room, folder) = room().await;
    room.join(ROOM, &join(&room, 1)).await.unwrap();
    let file = fill_the_disk(folder.path());
    let batch = Batch { sent_at: 0, entries: vec![hints(1)], is_last: false };
    assert!(room.take(1, batch.clone()).await.is_err());
    file.execute_batch("DROP TRIGGER full").unwrap();
    room.take(1, batch).await.unwrap();
    assert_eq!(read(folder.path()).unwrap().unwrap().learners[&1].results.len(), 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..crate::seeded() })]

    #[test]
    fn the_latest_report_stands_however_they_are_repeated_or_reordered(order in prop::collection::vec(1..20_i64, 1..40)) {
        let mut state = state(1);
        for sequence in &order {
            state.take(1, hints(*sequence), 0, 0);
        }
        let standing = state.learners[&1].results["memory-hog"].result.steps[0].hints;
        prop_assert_eq!(Some(standing.into()), order.into_iter().max());
    }

    #[test]
    fn no_activity_puts_a_control_character_or_a_future_time_on_the_page(text in "(?s).{0,400}", since: i64, ahead: i64) {
        let mut state = state(1);
        let check = json!({"position": 0, "role": "task", "verdict": "fail", "says": text, "expected": text, "observed": text});
        let activity = json!({"lab": "memory-hog", "step": "fix", "since": since, "checks": vec![check; 20]});
        state.take(1, entry(1, json!({"activity": activity})), 1000, ahead);
        let kept = state.learners[&1].activity.clone().unwrap();
        prop_assert!((0..=1000).contains(&kept.since) && kept.checks.len() == 16);
        prop_assert!(kept.checks.iter().all(|check| check.observed.chars().count() <= 301 && !check.says.contains(char::is_control)));
    }
}

#[test]
fn the_dashboards_points_and_the_grade_books_both_count_a_former_lab() {
    let mut state = state(1);
    state.take(1, entry(1, json!({"lab": {"lab": "memory-hog", "steps": [{"id": "fix", "earned": 2}]}})), 0, 0);
    state.class.teach(Vec::new());
    let frame = serde_json::to_value(state.frame(None, &Invitation::default(), 0)).unwrap();
    let book = serde_json::to_value(crate::report::gradebook::Gradebook::of(&state)).unwrap();
    assert_eq!([&frame["learners"][0]["points"], &book["learners"][0]["earned"]], [2, 2]);
}

#[test]
fn a_step_that_is_under_way_counts_its_time_until_the_learner_was_last_heard() {
    let mut state = state(1);
    let steps = json!([{"id": "observe", "earned": 1, "seconds": 20}, {"id": "fix"}]);
    state.take(1, entry(1, json!({"lab": {"lab": "memory-hog", "steps": steps}})), 1000, 0);
    state.take(
        1,
        entry(2, json!({"activity": {"lab": "memory-hog", "step": "fix", "since": 900, "checks": []}})),
        1000,
        0,
    );
    state.touch(1).unwrap().heard_at = 1200;
    let book = serde_json::to_value(crate::report::gradebook::Gradebook::of(&state)).unwrap();
    assert_eq!(book["learners"][0]["seconds"], 320);
}

#[test]
fn only_learners_who_could_still_have_results_are_unconfirmed() {
    let mut state = state(4);
    for (learner, name) in state.learners.values_mut().zip(["silent", "here", "left", "finished"]) {
        learner.name = name.to_owned();
        learner.is_heard = true;
    }
    state.learners.get_mut(&2).unwrap().heard_at = 990;
    state.learners.get_mut(&3).unwrap().received = Received::All;
    let steps = json!([{"id": "observe", "earned": 1}, {"id": "fix", "earned": 2}]);
    state.take(4, entry(1, json!({"lab": {"lab": "memory-hog", "steps": steps}})), 0, 0);

    assert_eq!(state.unconfirmed(Some(1000)), ["silent"]);
    assert_eq!(state.unconfirmed(None), ["silent", "here"]);
    state.class.shared = Some(Sharing::new(crate::provider::Target::Kind));
    assert!(state.unconfirmed(None).is_empty());
}
