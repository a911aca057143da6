//! What needs no cluster.

use serde_json::{Value, json};

use super::{Class, claim, column};
use crate::support::User;
use crate::support::browser::Browser;

#[test]
fn names_stay_text_and_two_learners_may_share_one() {
    let instructor = User::new();
    let class = Class::serve(&instructor, "memory-hog");
    let names = ["=1+1", "<script>", "李雷", "李雷", "Ann, \"Bo\""];
    let learners = names.map(|name| class.enrol(User::new(), name));
    learners[1].run("class status").exits(0).says("as <script>");
    assert_eq!(column(&instructor, "name"), json!(names));
    let seeds: std::collections::HashSet<_> = column(&instructor, "seed").as_array().unwrap().iter().cloned().collect();
    assert_eq!(seeds.len(), 5);
    let sheet = instructor.run("class export").exits(0).says("1,'=1+1,self-reported,").says("5,\"Ann, \"\"Bo\"\"\",");
    assert!(sheet.stdout.starts_with("number,name,") && sheet.stdout.lines().count() == 6);
    User::new().run(&format!("class join {} --name 'a\x1b[2J'", class.code)).exits(2).says("control characters");

    learners[0].run("class leave").exits(0);
    learners[0].run("class status").exits(2).says("you are in no class");
    learners[0].run(&format!("class join {} --name Ada", class.code)).exits(0);
    assert_eq!(column(&instructor, "name")[0], "Ada", "whoever comes back is the same learner");
}

#[tokio::test]
async fn a_token_reaches_only_its_own_results_and_nothing_of_the_instructors() {
    let instructor = User::new();
    let class = Class::serve(&instructor, "memory-hog");
    let (ada, bo) = (class.join("ada").await, class.join("bo").await);
    let mut as_ada = claim(1, 1);
    (as_ada["learner"], as_ada["number"]) = (1.into(), 1.into());
    assert_eq!(class.call(&bo, "reports", as_ada).await.0, 200);
    assert_eq!(column(&instructor, "earned"), json!([0, 1]));
    class.order(json!({"order": "say", "text": "for bo only", "to": 2})).await;
    let heard = class.call(&ada, "bulletin", Value::Null).await.1.to_string();
    assert!(heard.contains("memory-hog") && !heard.contains("bo only"), "{heard}");
    for token in [ada.as_str(), "", class.code.split('/').nth(2).unwrap()] {
        for (route, body) in
            [("feed", Value::Null), ("gradebook.csv", Value::Null), ("orders", json!({"order": "end"}))]
        {
            assert_eq!(class.call(token, route, body).await.0, 401, "{route}");
        }
    }
    assert_eq!(class.call(class.key(), "reports", claim(2, 1)).await.0, 401);
    class.order(json!({"order": "remove", "learner": 2})).await;
    assert_eq!(class.call(&bo, "reports", claim(2, 1)).await.0, 403);
    assert_eq!(column(&instructor, "name"), json!(["ada"]));
}

#[tokio::test]
async fn a_body_that_is_too_large_or_malformed_is_refused_with_the_reason() {
    let instructor = User::new();
    let class = Class::serve(&instructor, "memory-hog");
    let ada = class.join("ada").await;
    let (status, problem) = class.call(&ada, "reports", json!("x".repeat(128 << 10))).await;
    assert_eq!((status, &problem["error"]), (413, &json!("a request may have 128 KiB at most")));
    assert_eq!(class.call(&ada, "reports", json!({"entries": 7})).await.0, 400);
    assert_eq!(class.call(class.key(), "orders", json!({"order": "say", "text": "x".repeat(501)})).await.0, 400);
    assert_eq!(class.call(&ada, "reports", claim(1, 1)).await.0, 200);
}

#[tokio::test]
async fn a_killed_server_comes_back_at_its_address_with_all_that_it_acknowledged() {
    let instructor = User::new();
    let class = Class::serve(&instructor, "memory-hog cpu-throttle");
    instructor.run("class serve").exits(2).says("being served from here already");
    let (ada, bo) = (class.join("ada").await, class.enrol(User::new(), "Bo"));
    class.order(json!({"order": "setOpen", "lab": "cpu-throttle", "isOpen": false})).await;
    assert_eq!(class.call(&ada, "reports", claim(1, 1)).await.0, 200);
    let before = (class.code.clone(), class.dashboard.clone());
    drop(class);
    bo.run("class hand by the window").exits(0).says("Your request is kept");

    let class = Class::serve(&instructor, "");
    assert_eq!((class.code.clone(), class.dashboard.clone()), before);
    assert_eq!(column(&instructor, "earned"), json!([1, 0]));
    bo.run("class status").exits(0).says("(locked)").says("number 1 in the help queue");
    bo.run("start cpu-throttle").exits(2).says("the instructor has locked cpu-throttle");
    bo.run("start memory-hog --seed 1").exits(2).says("the seed that you were given");

    instructor.run("class end").exits(0);
    assert_eq!(column(&instructor, "earned"), json!([1, 0]));
    let next = Class::serve(&instructor, "memory-hog");
    assert_ne!(next.key(), class.key());
    assert_eq!(column(&instructor, "earned"), json!([]));
}

#[test]
fn beyond_loopback_the_code_pins_the_servers_certificate() {
    let instructor = User::new();
    let class = Class::serve(&instructor, "memory-hog --listen 0.0.0.0:0 --advertise 127.0.0.1");
    let (start, fingerprint) = class.code.rsplit_once('/').unwrap();
    assert_eq!(fingerprint.len(), 32);
    User::new()
        .run(&format!("class join {start}/{} --name Eve", "0".repeat(32)))
        .exits(3)
        .says("not the one in the join code");
    let ada = class.enrol(User::new(), "Ada");
    drop(class);
    let _class = Class::serve(&instructor, "--listen 0.0.0.0");
    ada.run("class status").exits(0);
    assert_eq!(column(&instructor, "name"), json!(["Ada"]));
}

#[test]
fn a_supplied_certificate_is_used_and_a_bad_one_is_named() {
    use sha2::Digest;
    let (instructor, made) = (User::new(), rcgen::generate_simple_self_signed(["class.example".to_owned()]).unwrap());
    instructor.write("cert.pem", &made.cert.pem());
    instructor.write("key.pem", &made.signing_key.serialize_pem());
    instructor.write("other.pem", &rcgen::KeyPair::generate().unwrap().serialize_pem());
    instructor
        .run("class serve memory-hog --listen 127.0.0.1:0 --cert cert.pem --key other.pem")
        .exits(2)
        .says("other.pem");
    let class = Class::serve(&instructor, "memory-hog --cert cert.pem --key key.pem");
    assert!(class.code.ends_with(&hex::encode(&sha2::Sha256::digest(made.cert.der())[..16])));
    class.enrol(User::new(), "Ada");
}

#[test]
fn labs_that_need_more_than_a_namespace_are_refused_before_any_cluster_starts() {
    let instructor = User::new().with("PODLAB_PROVIDER", "builtin");
    let refused = instructor.run("class serve --shared memory-hog taints full-node cka-node-port").exits(2);
    refused
        .says("cka-node-port: it opens a port")
        .says("taints: it changes nodes or cluster-wide objects")
        .says("full-node: it needs nodes to itself");
    instructor.run("class serve --track resorces").exits(2).says("resources");
    instructor.run("class export").exits(2).says("no class has been taught");
    assert!(!instructor.path("state/clusters").exists());
}

fn restore(user: &User, folder: &str, file: &str, sql: &str) {
    std::fs::create_dir_all(user.path(folder)).unwrap();
    rusqlite::Connection::open(user.path(folder).join(file)).unwrap().execute_batch(sql).unwrap();
}

#[test]
fn a_class_and_an_enrolment_of_format_1_open_whole() {
    let (instructor, learner) = (User::new(), User::new());
    restore(
        &instructor,
        "state/classes/2026-01-01-090000.000",
        "class.db",
        include_str!("../fixtures/class-format-1.sql"),
    );
    assert_eq!((column(&instructor, "name"), column(&instructor, "earned")), (json!(["Ada", "李雷"]), json!([1, 0])));
    restore(&learner, "state", "enrolment.db", include_str!("../fixtures/enrolment-format-1.sql"));
    let status = learner.run("class status").exits(3).says("as Ada").says("Instructor: Ten minutes left");
    status.says("Some results are waiting");
    learner.run("class leave").exits(3).says("have not reached the class");
}

#[tokio::test]
async fn the_projector_marks_the_answer_of_the_one_question_that_was_revealed() {
    let instructor = User::new();
    let class = Class::serve(&instructor, "memory-hog greedy-request");
    let token = class.join("Ada").await;
    for (lab, text) in [("memory-hog", "137"), ("greedy-request", "The pod's CPU request")] {
        let step = json!({"id": "observe", "firstAnswers": [{"position": 1, "text": text, "isRight": true}]});
        let entry = json!({"sequence": 1, "report": {"lab": {"lab": lab, "steps": [step]}}});
        assert_eq!(class.call(&token, "reports", json!({"sentAt": 0, "entries": [entry]})).await.0, 200);
    }
    let page = Browser::open(instructor.folder.path()).await;
    page.visit(&class.dashboard).await;
    page.shows("#answers", "137").await;
    page.press("p").await;
    page.click("#reveal").await;
    page.shows("#answers", "137 ✓ right").await;
    page.click("#question option:last-child").await;
    page.shows("#answers", "The pod's CPU request 1").await;
}
