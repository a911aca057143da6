//! A terminal that closes takes neither the lab nor the learner's files with it.

use std::path::PathBuf;
use std::process::Stdio;

use rustix::process::Signal;
use serde_json::json;

use crate::support::{Terminal, User, Workspace, eventually, on_fake, signal};

const LAB: &str = r#"files: {a.txt: given}, steps: [{id: one, text: Edit it, solutions: [":"],
    checks: [{says: It is edited, file: {path: a.txt, text: {contains: done}}}]}]"#;

/// Writes a file of the learner's own in the lab's folder.
fn work_in_folder(user: &User) -> PathBuf {
    let file = user.path("state/work/edit/notes");
    std::fs::write(&file, "mine").unwrap();
    file
}

/// Returns once the podlab whose id is in the file `pid` has ended.
fn close(terminal: Terminal, user: &User) {
    let process = format!("/proc/{}/exe", std::fs::read_to_string(user.path("pid")).unwrap().trim());
    drop(terminal);
    eventually(|| std::fs::read_link(&process).map_or(Ok(()), |_| Err("podlab still runs".to_owned())));
}

fn is_as_it_was(user: &User, namespace: &str, file: &PathBuf) {
    assert_eq!(std::fs::read_to_string(file).unwrap(), "mine");
    user.run("check").exits(1).says("It is edited");
    assert_eq!(user.namespace(), namespace);
}

#[tokio::test]
async fn closing_the_terminal_leaves_the_lab_and_its_files_to_a_browser_that_has_them_open() {
    let user = on_fake().0.with_lab("edit", LAB);
    for (columns, rows) in [(80, 24), (120, 40)] {
        let terminal = Terminal::of_size(&user, columns, rows);
        terminal.enter("sh -c 'echo $$ >pid; exec podlab run edit'").shows("✗ It is edited");
        let workspace = Workspace::serve(&user, "--no-open");
        let namespace = user.namespace();
        let file = work_in_folder(&user);
        close(terminal, &user);
        is_as_it_was(&user, &namespace, &file);
        assert_eq!(workspace.state_with(|state| !state["lab"].is_null()).await["lab"]["namespace"], namespace);
    }
}

#[tokio::test]
async fn a_hang_up_leaves_the_lab_of_podlab_web_and_of_a_podlab_with_no_terminal() {
    let user = on_fake().0.with_lab("edit", LAB);
    let mut workspace = Workspace::serve(&user, "--no-open");
    assert_eq!(workspace.call("commands", json!({"begin": {"labs": "edit"}})).await.0, 200);
    eventually(|| Some(user.run("check")).filter(|ran| ran.code != 1).map_or(Ok(()), |ran| Err(ran.stderr)));
    let namespace = user.namespace();
    let file = work_in_folder(&user);
    signal(&workspace.server.0, Signal::HUP);
    workspace.server.0.wait().unwrap();
    is_as_it_was(&user, &namespace, &file);

    let mut plain = crate::support::Server::start(user.command("run edit").stdin(Stdio::null()), "It is edited").0;
    signal(&plain.0, Signal::HUP);
    plain.0.wait().unwrap();
    is_as_it_was(&user, &namespace, &file);
}

#[test]
fn a_hang_up_leaves_a_drills_task_also_while_it_cannot_be_judged() {
    let (user, api) = on_fake();
    user.write("labs/cka/task.yaml", crate::starting::TASK);
    user.hide_built_in_storage_tasks();
    let terminal = Terminal::open(&user);
    terminal
        .enter("sh -c 'echo $$ >pid; exec podlab --labs . --trust drill --domain storage --count 1'; echo ended $?")
        .shows("✗");
    let namespace = user.namespace();
    api.set_faults(|_| Some(crate::support::Fault::Refuse(500)));
    terminal.shows("That is no mistake");
    // One signal, since a terminal that closes may end podlab before its cleanup has begun.
    assert!(user.program("sh").args(["-c", "kill -HUP $(cat pid)"]).status().unwrap().success());
    terminal.shows("ended 130");
    api.set_faults(|_| None);
    user.run("check").exits(1);
    assert_eq!(user.namespace(), namespace);
}
