//! The dashboard in Chromium, with scripted learners and no cluster.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Class, column};
use crate::support::browser::{Browser, ENTER};
use crate::support::{User, eventually};

const LAB: &str = "vars: {n: {between: [1000, 999999]}}, steps: [{id: one, text: t, hints: [a, b], checks: [
    {ask: How many, choices: ['{{ n }} apples', '{{ n }} pears'], answer: '{{ n }} pears'}]}]";

async fn open(instructor: &User) -> (Class, Browser) {
    let (class, page) = (Class::serve(instructor, "fruit"), Browser::open(instructor.folder.path()).await);
    page.visit(&class.dashboard).await;
    page.shows("#link", "Live").await;
    (class, page)
}

async fn report(class: &Class, token: &str, sequence: u32, report: Value) {
    let batch = json!({"sentAt": 0, "entries": [{"sequence": sequence, "report": report}]});
    assert_eq!(class.call(token, "reports", batch).await.0, 200);
}

fn failing() -> Value {
    let check =
        json!({"position": 1, "role": "task", "verdict": "fail", "says": "It runs", "expected": "", "observed": ""});
    json!({"activity": {"lab": "fruit", "step": "one", "since": 0, "checks": [check]}})
}

#[tokio::test]
async fn seeded_choices_are_counted_by_their_place_and_the_right_one_is_marked_though_nobody_gave_it() {
    let instructor = User::new().with_lab("fruit", LAB);
    let (class, page) = open(&instructor).await;
    let tokens = [class.join("ada").await, class.join("bo").await, class.join("cy").await];
    for (token, seed) in tokens.iter().zip(column(&instructor, "seed").as_array().unwrap()) {
        // The draw of a variable, which is the same in every release.
        let drawn = u64::from_be_bytes(Sha256::digest(format!("{seed}/n"))[..8].try_into().unwrap());
        let answer = json!({"position": 0, "text": format!("{} apples", 1000 + drawn % 999_000), "isRight": false});
        report(&class, token, 1, json!({"lab": {"lab": "fruit", "steps": [{"id": "one", "firstAnswers": [answer]}]}}))
            .await;
        assert!(!class.call(token, "bulletin", Value::Null).await.1.to_string().contains("expected"));
    }
    page.shows("#answers > :first-child", "apples 3").await;
    page.focus("#question").await;
    page.press("p").await;
    page.shows("#answers > :last-child", "pears 0").await;
    page.click("#reveal").await;
    page.shows("#answers > :last-child", "pears ✓ right 0").await;
}

#[tokio::test]
async fn a_double_click_acts_once_and_an_update_leaves_the_focus_in_its_panel() {
    let instructor = User::new().with_lab("fruit", LAB);
    let (class, page) = open(&instructor).await;
    let tokens = [class.join("ada").await, class.join("bo").await, class.join("cy").await];
    for token in &tokens {
        report(&class, token, 1, json!({"hand": ""})).await;
        report(&class, token, 1, failing()).await;
    }
    page.shows("#failing", "It runs fruit · one 3").await;
    page.double_click("#queue [data-request]", page.shows("#queue-title", ": 2")).await;
    page.double_click("[aria-label^='Release the next hint']", page.shows("#labs", "Hint 1/2")).await;
    page.double_click("[aria-label='Lock fruit']", page.shows("#labs", "locked")).await;
    page.press("mOnce").await;
    page.evaluate("[1, 2].forEach(() => document.querySelector('#say').requestSubmit())").await;
    page.shows("#said", "Once").await;
    let heard = class.call(&tokens[2], "bulletin", Value::Null).await.1["value"].take();
    let lab = &heard["labs"][0];
    assert_eq!(json!([heard["place"], lab["steps"][0]["released"]["hints"], lab["isOpen"]]), json!([2, 1, false]));
    assert_eq!(heard["messages"].as_array().unwrap().len(), 1);
    page.shows("#failing", "No check is failing").await;
    page.shows("#grid [data-key='1']", "Their lab is locked").await;

    page.focus("#grid [data-learner='2']").await;
    report(&class, &tokens[1], 2, json!({"hand": null})).await;
    page.shows("#grid tbody > :first-child", "cy").await;
    page.shows(":focus", "bo").await;
    page.press("q").await;
    report(&class, &tokens[2], 2, json!({"hand": null})).await;
    page.shows("#queue-panel:focus", "Nobody is waiting").await;
}

#[tokio::test]
async fn names_are_found_and_told_apart_an_error_goes_with_its_cause_and_the_grade_book_outlasts_the_class() {
    let instructor = User::new().with_lab("fruit", LAB);
    let (class, page) = open(&instructor).await;
    let long = "Zoë with a name that is far too long for its column";
    let _learners = [long, long, "Ada"].map(|name| class.enrol(User::new(), name));
    page.shows("#grid", "Ada").await;
    page.press("/zoe").await;
    page.lacks("#grid", "Ada").await;
    page.shows("#grid [data-key='2']", "#2").await;
    assert_eq!(
        page.evaluate("(it => it.scrollWidth > it.clientWidth)(document.querySelector('[data-learner]'))").await,
        false
    );

    drop(class);
    page.shows("#link", "Reconnecting").await;
    page.click("#lock-all").await;
    page.shows("#notice", "cannot be reached").await;
    let mut class = Class::serve(&instructor, "");
    page.lacks("#notice", "cannot be reached").await;

    page.click_and_confirm("#end").await;
    assert!(class.server.wait().unwrap().success());
    let downloads = json!({"behavior": "allow", "downloadPath": instructor.path("")});
    page.devtools("Browser.setDownloadBehavior", downloads).await;
    page.focus("#gradebook").await;
    page.press(ENTER).await;
    eventually(|| {
        let book = std::fs::read_to_string(instructor.path("gradebook.csv")).unwrap_or_default();
        if book.contains("3,Ada,") { Ok(()) } else { Err(book) }
    });
}
