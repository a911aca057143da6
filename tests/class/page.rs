//! A learner's page in a class on their own laptop, against the fake API.

use serde_json::{Value, json};

use super::{Class, column};
use crate::support::browser::Browser;
use crate::support::{User, Workspace, eventually, on_fake};

const LAB: &str = "steps: [{id: one, text: 'Lost? Use `podlab reset`.', hints: [Think twice],
    checks: [{ask: Which?, choices: [Left, Middle, Right], answer: Right}]}]";

#[tokio::test]
async fn the_page_offers_buttons_where_a_terminal_names_commands_and_stays_in_the_class_between_labs() {
    let ada = on_fake().0.with("PODLAB_TRUST", "1");
    let instructor = User::new().with_lab("quiz", LAB);
    let class = Class::serve(&instructor, "quiz");
    let ada = class.enrol(ada, "Ada");
    let workspace = Workspace::serve(&ada, "--no-open");
    class.order(json!({"order": "releaseHints", "lab": "quiz", "step": "one", "count": 1})).await;
    workspace.state_with(|state| !state["receipt"].is_null()).await;
    ada.run("class status").exits(0);
    assert_eq!(column(&instructor, "hints"), json!([0]), "help was counted with no page open");

    let page = Browser::open(ada.folder.path()).await;
    page.visit(&workspace.link).await;
    page.shows("#help", "Hint 1, from your instructor. Think twice").await;
    eventually(|| {
        Some(column(&instructor, "hints")).filter(|it| *it != json!([1])).map_or(Ok(()), |it| Err(it.to_string()))
    });
    page.shows("#task button", "Reset").await;
    page.click_and_confirm("[data-key=solution]").await;
    page.shows("#notice", "has not released the solution").await;
    page.click("#notice button").await;
    page.shows("#class", "You are number 1").await;

    page.click_and_confirm("#leaving button").await;
    page.shows("#tracks", "quiz").await;
    page.lacks("#leaving", "Cancel").await;
    class.order(json!({"order": "say", "text": "Back at two"})).await;
    page.shows("#class", "Leave the help queue You are number 1. Dismiss Instructor: Back at two").await;
    class.order(json!({"order": "setOpen", "isOpen": false})).await;
    page.shows("#tracks", "the instructor has locked quiz").await;
    class.order(json!({"order": "setOpen", "isOpen": true})).await;
    page.lacks("#tracks", "locked").await;

    class.order(json!({"order": "releaseSolution", "lab": "quiz", "step": "one"})).await;
    page.click("[aria-label^='Start quiz']").await;
    page.shows("#help", "Answer c").await;
    page.lacks("#lab", "podlab").await;
    page.click("#help button").await;
    page.shows("#passed", "quiz is done: 1 of 1 point").await;
}

#[tokio::test]
async fn an_older_podlab_is_told_to_upgrade() {
    let instructor = User::new();
    let class = Class::serve(&instructor, "memory-hog");
    for (route, body) in [("v1/bulletin", Value::Null), ("v1/desk", json!({"act": "hint"})), ("v1/join", json!({}))] {
        let (status, refusal) = class.call_at("any", route, body).await;
        assert!(status == 410 && refusal["hints"][0].as_str().unwrap().starts_with("upgrade podlab"), "{refusal}");
    }
}
