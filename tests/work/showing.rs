//! The page and the workbench show a learner's changes, and ask before a part of their work is dropped.

use super::{Worker, with_shop};
use crate::support::browser::Browser;
use crate::support::{Terminal, Workspace, on_fake};

#[tokio::test]
async fn the_page_shows_changes_as_text_asks_before_dropping_any_and_marks_the_lab_that_holds_them() {
    let user = with_shop(on_fake().0);
    Worker::begin(&user).work();
    user.kubectl("create configmap markup --from-literal=a=<b>bold</b>");
    let workspace = Workspace::serve(&user, "--no-open");
    let page = Browser::open(user.folder.path()).await;
    page.visit(&workspace.link).await;
    page.shows("#tools", "Changes").await;
    page.click("[data-tool=changes]").await;
    page.shows("#changes", "configmap/shop changed data: - door: shut - till: empty + door: open").await;
    page.shows("#changes", "<b>bold</b>").await;

    user.run("kubectl exec some-pod -- true").exits(1);
    workspace.state_with(|state| state["beforeLeaving"].is_string()).await;
    page.click("#browse").await;
    page.shows("#tracks [data-key=shop]", "work saved").await;
    page.click("[aria-label^='Start other:']").await;
    assert!(page.answer(true).await.contains("inside the containers and volumes of shop"));
    page.shows("#task", "Another lab").await;
    page.click("#browse").await;
    page.shows("#tracks [data-key=other]", "begun").await;
    page.click("[aria-label^='Start shop:']").await;
    page.shows("#checks-title", "1 of 2 points").await;
    page.has_logged_no_error().await;
}

#[test]
fn the_workbench_shows_changes_and_a_learner_who_will_not_drop_a_part_keeps_their_lab() {
    let user = with_shop(on_fake().0);
    Worker::begin(&user).work();
    let terminal = Terminal::open(&user);
    terminal.enter("podlab; echo ended $?").shows("It is paid").shows("d diff");
    terminal.type_in("d").shows("configmap/made-1 made").shows("-   door: shut");
    user.run("kubectl exec some-pod -- true").exits(1);
    terminal.type_in("q").shows("podlab cannot keep whatever").enter("n").shows("The lab is left as it is");
    user.kubectl("get configmap made-1");
}
