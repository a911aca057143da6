use super::Enrolment;
use crate::catalog::Catalog;
use crate::class::protocol::Report;
use crate::class::{Bulletin, ClassLab, LabFiles};
use crate::engine::Home;
use crate::paths::Paths;
use crate::provider::Settings;
use crate::store::{Answer, Purpose, Store};

const SEED: u32 = 7;

/// A learner who had done memory-hog once, with the very seed that the class then gave them.
fn enrolled() -> (Enrolment, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let paths = Paths { home: folder.path().to_owned(), cache: folder.path().to_owned() };
    let home = Home {
        store: Store::open(&paths.home).unwrap(),
        settings: Settings { paths, node_image: None, image_archive: None },
    };
    let earlier = home.store.begin_attempt("memory-hog", Purpose::Learner, SEED, 3, "fix").unwrap();
    home.store.pass_step(earlier, "fix", 2, None).unwrap();
    let member = serde_json::json!({
        "code": {"address": {"host": "127.0.0.1", "port": 1}, "secret": "", "fingerprint": null}, "token": "",
        "welcome": {"number": 1, "name": "Ada", "seed": SEED, "isShared": false}, "scope": {"seed": SEED, "after": earlier},
    });
    let database = super::enrolment::open_database(&home).unwrap();
    let enrolment = Enrolment::of(&home, database, serde_json::from_value(member).unwrap()).unwrap();
    enrolment.remember("member", &enrolment.member).unwrap();
    let labs = vec![ClassLab::of(&Catalog::open(None).unwrap().find("memory-hog").unwrap(), true).unwrap()];
    enrolment.remember("bulletin", &Bulletin { labs, ..Bulletin::default() }).unwrap();
    (enrolment, folder)
}

#[test]
fn only_the_classs_attempts_are_reported_and_doing_a_step_twice_earns_once() {
    let (enrolment, _folder) = enrolled();
    let store = &enrolment.home.store;
    for (lab, seed, text) in
        [("memory-hog", SEED, "1"), ("memory-hog", SEED, "137"), ("memory-hog", 8, "2"), ("units", SEED, "3")]
    {
        let attempt = store.begin_attempt(lab, Purpose::Learner, seed, 3, "observe").unwrap();
        store
            .record_answer(attempt, "observe", &Answer { position: 1, text: text.to_owned(), is_right: text == "137" })
            .unwrap();
        store.pass_step(attempt, "observe", 1, Some("fix")).unwrap();
        enrolment.gather().unwrap();
    }
    let reports: Vec<Report> = enrolment.undelivered().unwrap().into_iter().map(|entry| entry.report).collect();
    let [Report::Lab(result), Report::Activity(None)] = &reports[..] else { panic!("{reports:?}") };
    let [observe, fix] = &result.steps[..] else { panic!("{result:?}") };
    assert_eq!(
        (observe.earned, observe.wrong_answers, observe.first_answers[0].text.as_str(), fix.earned),
        (Some(1), 1, "1", None)
    );
}

#[test]
fn a_class_cannot_write_outside_its_folder_of_labs() {
    let (enrolment, _folder) = enrolled();
    let keep = |path: &str| enrolment.keep_labs(&LabFiles::from([(path.to_owned(), String::new())]));
    assert!(["labs/../../kubeconfig", "/labs/x", "podlab.db"].into_iter().all(|path| keep(path).is_err()));
    keep("labs/own/x.yaml").unwrap();
}

fn pass_a_step(enrolment: &Enrolment) {
    let attempt = enrolment.home.store.begin_attempt("memory-hog", Purpose::Learner, SEED, 3, "observe").unwrap();
    enrolment.home.store.pass_step(attempt, "observe", 1, Some("fix")).unwrap();
}

#[tokio::test]
async fn a_screen_that_is_still_open_after_leaving_sends_nothing_and_is_told_to_close() {
    let (screen, _folder) = enrolled();
    Enrolment::find(&screen.home).unwrap().unwrap().leave().unwrap();
    pass_a_step(&screen);
    // Nothing listens at the class's address, so a report would fail.
    screen.deliver().await.unwrap();
    assert!(screen.undelivered().unwrap().is_empty());
    assert_eq!(screen.hear("").await.unwrap().value.farewell.as_deref(), Some("You have left the class."));
}

#[test]
fn a_learner_is_told_of_results_that_an_ended_class_never_got() {
    let (enrolment, _folder) = enrolled();
    pass_a_step(&enrolment);
    assert_eq!(enrolment.part().unwrap(), None);
    let ended = Bulletin { farewell: Some("Ended.".to_owned()), ..enrolment.bulletin().unwrap() };
    enrolment.remember("bulletin", &ended).unwrap();
    assert!(enrolment.part().unwrap().unwrap().starts_with("Ended. Some of your results never reached"));
    assert!(Enrolment::find(&enrolment.home).unwrap().is_none());
}

#[test]
fn work_in_a_store_that_replaced_a_damaged_one_is_reported() {
    let (enrolment, folder) = enrolled();
    std::fs::remove_file(folder.path().join("podlab.db")).unwrap();
    let home = Home { store: Store::open(folder.path()).unwrap(), ..enrolment.home };
    pass_a_step(&Enrolment::find(&home).unwrap().unwrap());
    let enrolment = Enrolment::find(&home).unwrap().unwrap();
    enrolment.gather().unwrap();
    assert!(enrolment.has_undelivered_results().unwrap());
}

#[tokio::test]
async fn a_request_that_arrived_and_got_no_answer_is_not_said_to_have_failed() {
    let (enrolment, _folder) = enrolled();
    let refused = enrolment.client.post::<()>("desk", &()).await.unwrap_err();
    assert!(refused.cause.contains("cannot be reached"), "{refused}");
    let (server, mut code) = (tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), enrolment.member.code);
    code.address.port = Some(server.local_addr().unwrap().port());
    let client = super::Client::new(&code, "").unwrap();
    let hang_up = async { server.accept().await.unwrap().0.readable().await.unwrap() };
    let unanswered = tokio::join!(client.post::<()>("desk", &()), hang_up).0.unwrap_err();
    assert!(unanswered.cause.contains("may still act on the request"), "{unanswered}");
}

#[test]
fn a_labs_copied_folder_and_pictures_reach_a_learner_and_a_shared_class_keeps_the_debriefs_back() {
    let (instructor, (enrolment, _folder)) = (tempfile::tempdir().unwrap(), enrolled());
    let lab = "{format: 1, title: T, domain: d, minutes: 1, copy: [chart], debrief: '![](after.png)',
        steps: [{id: one, text: '![](before.png) ![](absent.png)', checks: [{ask: q, answer: a}]}]}";
    for (path, bytes) in [
        ("labs/own/x.yaml", lab.as_bytes()),
        ("manifests/chart/a/b", b"{{ .b }}"),
        ("manifests/before.png", b"\x89\r\n"),
        ("manifests/after.png", b"\xff"),
    ] {
        crate::paths::write_private(&instructor.path().join(path), bytes).unwrap();
    }
    let find = |folder: &std::path::Path| Catalog::open(Some(folder)).unwrap().find("x").unwrap();
    let original = find(instructor.path()).rendered_example(0).unwrap();
    enrolment.keep_labs(&crate::class::syllabus::own_files(&[find(instructor.path())], 0).unwrap()).unwrap();
    assert_eq!(find(&enrolment.labs_path()).rendered_example(0).unwrap(), original);
    assert_eq!(original.pictures.address("before.png").unwrap(), "data:image/png;base64,iQ0K");
}
