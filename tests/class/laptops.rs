//! Real podlabs, each grading on a cluster for itself, and the dashboard in Chromium.

use serde_json::json;

use super::{Class, OWN_LABS, SUSPEND, column};
use crate::support::browser::{Browser, ENTER, ESCAPE};
use crate::support::{Terminal, User, guest, shared};

const DOWN: &str = "\u{e015}";
const MARKUP: &str = "<script>document.title=1</script>";

#[tokio::test]
async fn the_dashboard_shows_real_learners_and_steers_them_across_a_restart() {
    let ((ada, _turn), instructor) = (shared(), User::new().with("PODLAB_LABS", OWN_LABS));
    let class = Class::serve(&instructor, "night-job");
    let (ada, eve) = (class.enrol(ada, "Ada"), class.enrol(guest(), MARKUP));
    let page = Browser::open(instructor.folder.path()).await;
    page.visit(&class.dashboard).await;
    page.shows("#source", "self-reported").await;
    page.shows("#grid", MARKUP).await;
    assert_eq!(page.evaluate("[document.title, location.hash]").await, json!(["podlab class", ""]));

    let screen = Terminal::open(&ada);
    screen
        .enter("podlab; echo ended $?")
        .shows("Look at the CronJob")
        .press("a")
        .enter("b")
        .shows("✗ The report is suspended");
    eve.run("start night-job").exits(0);
    eve.run("answer a").exits(1);
    page.shows("#answers", "It deletes its Jobs 1 It starts no new Jobs ✓ right 1 It runs at once 0").await;
    page.shows("#grid [data-key='2']", "What does a suspended CronJob do? answered \"It deletes its Jobs\"").await;
    page.shows("#failing", "night-job · predict 1").await;
    eve.run("answer b").exits(0);
    eve.run("check").exits(0);
    eve.run("check").exits(1);
    page.shows("#failing", "The report is suspended night-job · fix 2").await;

    screen.press("i").shows("where you are number 1");
    page.shows("#queue", "1. Ada night-job · fix").await;
    page.press(&["g", DOWN, ENTER].concat()).await;
    page.shows("#learner", MARKUP).await;
    page.shows("#learner", "observed cronjob/report").await;
    page.press(&[ESCAPE, "p"].concat()).await;
    page.shows("#queue", "1. night-job · fix").await;
    let projected = page.evaluate("document.body.outerHTML").await.to_string();
    assert!(!projected.contains("Ada") && !projected.contains("document.title") && !projected.contains("✓ right"));
    page.press(&["pq", ENTER].concat()).await;
    screen.shows("i asks the instructor for help");

    page.press(&["mTen minutes left", ENTER].concat()).await;
    screen
        .shows("Instructor: Ten minutes left")
        .press("x")
        .press("o")
        .press("y")
        .shows("has not released the solution");
    eve.run("solution").exits(2).says("Instructor: Ten minutes left");
    page.click("[aria-label^='Release the next hint of night-job, fix']").await;
    screen.shows("Hint 1, from your instructor. There is a field for it.");
    page.click_and_confirm("[aria-label='Release the solution of night-job, fix']").await;
    screen.shows("kubectl patch cronjob");
    eve.run("solution").exits(0).says("kubectl patch cronjob");
    page.click("[aria-label='Lock night-job']").await;
    screen.shows("Waiting for the instructor");
    page.shows("#labs", "locked").await;
    page.click("[aria-label='Open night-job']").await;
    screen.shows("✗ The report is suspended");

    drop(class);
    page.shows("#link", "Reconnecting").await;
    screen.shows("Class out of reach");
    ada.kubectl(SUSPEND);
    screen.shows("night-job is done: 2 of 2 points");
    eve.kubectl(SUSPEND);
    eve.run("check --wait 1m").exits(0).says("Your results are kept");
    assert_eq!(column(&instructor, "earned"), json!([1, 1]));

    let _class = Class::serve(&instructor, "");
    page.shows("#grid [data-key='1']", "Finished 2 ✓ 1 ✓ 1").await;
    eve.run("class status").exits(0).says("has all your results");
    eve.run("stop --wait").exits(0);
    assert_eq!((column(&instructor, "earned"), column(&instructor, "wrongAnswers")), (json!([2, 2]), json!([0, 1])));
    assert_eq!((column(&instructor, "hints"), column(&instructor, "solutions")), (json!([1, 1]), json!([1, 1])));
    eve.run("start night-job").exits(0);
    eve.run("answer a").exits(1);
    page.shows("#failing", "night-job · predict 1").await;
    eve.run("class leave").exits(0);
    page.shows("#failing", "No check is failing").await;
    eve.run("stop --wait").exits(0);

    page.click("[data-learner='1']").await;
    page.click_and_confirm("#remove").await;
    screen.shows("has removed you from the class").shows("ended 0");
    page.shows("#counts", "1 learner,").await;
}
