//! What a class keeps when its server stops, and comes back with other labs.

use serde_json::{Value, json};

use super::{Class, claim, column};
use crate::support::User;

fn graded_labs(instructor: &User) -> Value {
    let book = instructor.run("class export --format json").exits(0).json();
    book["labs"].as_array().unwrap().iter().map(|lab| json!([lab["id"], lab["possible"]])).collect()
}

#[tokio::test]
async fn points_in_a_lab_that_is_no_longer_taught_stay_in_the_grade_book() {
    let instructor = User::new();
    let class = Class::serve(&instructor, "memory-hog greedy-request");
    let (ada, bo) = (class.join("ada").await, class.join("bo").await);
    assert_eq!(class.call(&ada, "reports", claim(1, 1)).await.0, 200);
    drop(class);

    let class = Class::serve(&instructor, "cpu-throttle");
    assert_eq!(column(&instructor, "earned"), json!([1, 0]));
    assert_eq!(graded_labs(&instructor), json!([["cpu-throttle", 3], ["memory-hog", 3]]), "nobody did greedy-request");
    assert_eq!(class.call(&bo, "bulletin", Value::Null).await.1["value"]["labs"].as_array().unwrap().len(), 1);
    // Bo earned it while the server was away.
    assert_eq!(class.call(&bo, "reports", claim(1, 1)).await.0, 200);
    assert_eq!(column(&instructor, "earned"), json!([1, 1]));
    drop(class);

    let _class = Class::serve(&instructor, "memory-hog");
    assert_eq!((graded_labs(&instructor), column(&instructor, "earned")), (json!([["memory-hog", 3]]), json!([1, 1])));
}

#[tokio::test]
async fn points_in_a_step_that_its_lab_no_longer_has_stay_in_the_grade_book() {
    let step = |id: &str| format!("steps: [{{id: {id}, text: t, checks: [{{ask: q, answer: a}}]}}]");
    let passed = |sequence: u32, id: &str| {
        let report = json!({"lab": {"lab": "quiz", "steps": [{"id": id, "earned": 1}]}});
        json!({"sentAt": 0, "entries": [{"sequence": sequence, "report": report}]})
    };
    let instructor = User::new().with_lab("quiz", &step("old"));
    let class = Class::serve(&instructor, "quiz");
    let (ada, bo) = (class.join("ada").await, class.join("bo").await);
    assert_eq!(class.call(&ada, "reports", passed(1, "old")).await.0, 200);
    drop(class);

    let instructor = instructor.with_lab("quiz", &step("new"));
    let class = Class::serve(&instructor, "");
    for token in [ada, bo] {
        assert_eq!(class.call(&token, "reports", passed(2, "new")).await.0, 200);
    }
    assert_eq!((graded_labs(&instructor), column(&instructor, "earned")), (json!([["quiz", 2]]), json!([2, 1])));
    assert_eq!(column(&instructor, "labs")[1][0]["finished"], true);
}

#[tokio::test]
async fn a_hand_is_either_kept_for_a_server_that_is_away_or_refused_for_good() {
    let instructor = User::new();
    let class = Class::serve(&instructor, "memory-hog");
    let (ada, bo) = (class.enrol(User::new(), "Ada"), class.enrol(User::new(), "Bo"));
    let address = class.code.split('/').nth(1).unwrap().to_owned();
    drop(class);
    ada.run("class hand").exits(0).says("cannot be reached").says("Your request is kept");
    let stranger = User::new();
    let other_class = Class::serve(&stranger, &format!("memory-hog --listen {address}"));
    bo.run("class hand").exits(2).says("does not know you");
    drop(other_class);

    let _class = Class::serve(&instructor, "");
    assert!(!bo.run("class status").exits(0).stdout.contains("help queue"));
    ada.run("class status").exits(0).says("number 1 in the help queue");
}

#[test]
fn a_learner_who_is_refused_leave_keeps_their_request_for_help() {
    let instructor = User::new();
    let class = Class::serve(&instructor, "memory-hog");
    let ada = class.enrol(User::new(), "Ada");
    ada.run("class hand").exits(0).says("number 1");
    drop(class);
    let unsent = claim(1, 1)["entries"][0]["report"].to_string();
    let enrolment = rusqlite::Connection::open(ada.path("state/enrolment.db")).unwrap();
    enrolment.execute("INSERT INTO outbox (subject, report) VALUES ('lab/memory-hog', ?)", [unsent]).unwrap();
    ada.run("class leave").exits(3).says("have not reached the class");

    let _class = Class::serve(&instructor, "");
    ada.run("class status").exits(0).says("number 1 in the help queue");
}
