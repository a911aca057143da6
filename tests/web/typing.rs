//! The page keeps what is typed, in its terminal and in its editor.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::{QUIZ, TERMINAL, open};
use crate::support::browser::{ALT, Browser, CONTROL, END, ENTER, ESCAPE, TAB};
use crate::support::{Workspace, on_fake};

const EDITOR: &str = ".cm-content";

async fn folder(workspace: &Workspace) -> PathBuf {
    workspace.call("state", Value::Null).await.1["lab"]["folder"].as_str().unwrap().into()
}

/// Returns once the shell has the size that the page shows it at, and gives the number of its rows.
async fn rows_in_step(page: &Browser, mark: u32) -> Value {
    page.enter(&format!("clear; echo $((0 + {mark})): $(stty size) seen")).await;
    page.shows(TERMINAL, &format!("{mark}: ")).await;
    let rows = page.evaluate(&format!("document.querySelector('{TERMINAL}').children.length")).await;
    page.shows(TERMINAL, &format!("{mark}: {rows} ")).await;
    rows
}

#[tokio::test]
async fn the_terminal_keeps_its_modes_its_size_and_its_program() {
    let user = on_fake().0.with_lab("quiz", QUIZ).with("LC_ALL", "C.UTF-8");
    user.run("start quiz").exits(0);
    let (workspace, page) = open(&user, "").await;
    page.shows(TERMINAL, "(quiz) >").await;

    page.press_together(&[CONTROL, "s"]).await;
    page.enter("stty -a | grep -o '.ixon'").await;
    page.shows(TERMINAL, "-ixon").await;
    page.enter(r"printf '\r\360\237\231\202'; IFS=';' read -rsd R -p $'\e[6n' _ at; echo column $at").await;
    page.shows(TERMINAL, "column 3").await;

    // vim sets its modes once, and then writes far more than the server keeps of its output.
    let file = user.path("pasted.yaml");
    page.enter(&format!("vim '{}'", file.display())).await;
    page.shows(TERMINAL, "[New]").await;
    page.enter(r#":call echoraw(repeat("\e[m", 100000)) | echo 'flood' 1 + 1"#).await;
    page.shows(TERMINAL, "flood 2").await;
    page.post("/refresh", json!({})).await;
    page.shows(TERMINAL, "flood 2").await;
    let yaml = "spec:\n  containers:\n    - name: web\n      image: nginx\nkind: Pod";
    page.put_on_clipboard(yaml).await;
    page.press("i").await;
    page.press_together(&[CONTROL, "v"]).await;
    page.shows(TERMINAL, "kind: Pod").await;
    page.press(ESCAPE).await;
    page.lacks(TERMINAL, "INSERT").await;
    page.press_together(&[CONTROL, ALT, "v"]).await;
    page.shows(TERMINAL, "VISUAL BLOCK").await;
    page.press(ESCAPE).await;
    page.lacks(TERMINAL, "VISUAL").await;

    page.click("#new-terminal").await;
    page.shows(TERMINAL, "(quiz) >").await;
    page.click("[data-terminal='1']").await;
    page.click("#close-terminal").await;
    assert!(page.answer(false).await.contains("A program is running in terminal 1"));
    page.click("[data-terminal='2']").await;
    page.click("#close-terminal").await;
    page.lacks("#tabs", "Terminal 2").await;
    page.focus(".xterm textarea").await;
    page.enter(":wq").await;
    page.shows(TERMINAL, "column 3").await;
    assert_eq!(std::fs::read_to_string(file).unwrap().trim_end(), yaml);

    let own_rows = rows_in_step(&page, 1).await;
    let mut small_tab = workspace.terminal(1).await;
    small_tab.resize(7, 40).await;
    small_tab.type_in("clear; printf '%045d|\\n' 0\r").await;
    page.shows(".following .xterm-rows", &format!("{:040} 00000|", 0)).await;
    assert_eq!(rows_in_step(&page, 2).await, own_rows);

    page.click("#new-terminal").await;
    page.shows(TERMINAL, "(quiz) >").await;
    page.enter("sh -c 'echo up $((1 + 1)); sleep 999'").await;
    page.shows(TERMINAL, "up 2").await;
    page.click("#close-terminal").await;
    page.answer(true).await;
    page.lacks("#tabs", "Terminal 2").await;
    page.has_logged_no_error().await;
}

#[tokio::test]
async fn the_editor_indents_and_its_unsaved_text_outlasts_another_lab_and_a_reload() {
    let with_file = |text: &str| format!("files: {{a.yaml: \"{text}\"}}, {QUIZ}");
    let user = on_fake().0.with_lab("first", &with_file("spec:")).with_lab("second", &with_file("other: lab"));
    user.run("start first").exits(0);
    let (workspace, page) = open(&user, "").await;
    page.shows("#tools", "Files").await;
    page.click("[data-tool=files]").await;
    page.shows(EDITOR, "spec:").await;
    page.focus(EDITOR).await;
    page.press(&[END, ENTER, "ports:", ENTER, "- port: 80", ENTER, "name: web", ENTER, TAB, "# in"].concat()).await;
    page.shows("#file", "a.yaml (not saved)").await;

    let begin = async |lab: &str| workspace.call("commands", json!({"begin": {"labs": lab}})).await.0;
    assert_eq!(begin("second").await, 200);
    page.shows(EDITOR, "other: lab").await;
    page.shows("#saved", "Saved").await;
    page.lacks("#conflict", "changed").await;
    let late = json!({"name": "b.yaml", "text": "for the first lab", "version": null});
    assert_eq!(workspace.call("files/save?lab=first", late).await.0, 410);
    assert!(!folder(&workspace).await.join("b.yaml").exists());

    assert_eq!(begin("first").await, 200);
    page.shows(EDITOR, "name: web").await;
    page.post("/refresh", json!({})).await;
    page.shows("#tools", "Files").await;
    page.click("[data-tool=files]").await;
    page.shows(EDITOR, "name: web").await;
    page.lacks("#conflict", "changed").await;
    page.focus(EDITOR).await;
    page.press_together(&[CONTROL, "s"]).await;
    page.shows("#saved", "Saved").await;
    let saved = std::fs::read_to_string(folder(&workspace).await.join("a.yaml")).unwrap();
    assert_eq!(saved, "spec:\n  ports:\n    - port: 80\n      name: web\n        # in");
    page.lacks("#file", "not saved").await;

    page.press("mistake").await;
    page.click_and_confirm("#revert").await;
    page.lacks(EDITOR, "mistake").await;
    page.shows("#saved", "Saved").await;
}
