//! A lab has one folder, which the learner's shells are in.

use super::with_shop;
use crate::support::{Terminal, on_fake};

#[test]
fn a_shell_starts_in_the_labs_folder_and_the_next_command_runs_in_the_next_labs() {
    for shell in ["bash", "zsh"] {
        let user = with_shop(on_fake().0).with("SHELL", which::which(shell).unwrap());
        user.write(".zshrc", "");
        user.run("start shop").exits(0);
        let terminal = Terminal::of_size(&user, 160, 40);
        terminal.enter(&format!("SHELL={shell} podlab shell")).shows("(shop)");
        terminal.enter("cat given.txt").shows("as given");
        terminal.enter("mkdir -p sub; cd $_; echo in-${PWD##*/}").shows("in-sub");
        terminal.enter("cd ..; kubectl exec some-pod -- true; echo ran-$?").shows("ran-1");
        user.run("start other").exits(0).says("This drops whatever you changed inside the containers");
        terminal.enter("echo in-${PWD##*/}").shows("in-other");
        terminal.enter("cd /usr; echo at-$PWD").shows("at-/usr");
        user.run("start shop").exits(0);
        terminal.enter("echo still-$PWD").shows("still-/usr").enter("echo then-${PWD##*/}").shows("then-shop");
    }
}

#[test]
fn a_reset_restores_the_labs_files_and_neither_it_nor_the_labs_end_deletes_the_learners() {
    let user = with_shop(on_fake().0);
    let read = |name| std::fs::read_to_string(user.path(&format!("state/work/shop/{name}"))).unwrap();
    user.run("start shop --step fix").exits(0);
    ["given.txt", "notes.txt"].iter().for_each(|name| user.write(&format!("state/work/shop/{name}"), "mine"));
    user.run("reset").exits(0);
    assert_eq!([read("given.txt"), read("notes.txt")], ["as given", "mine"]);
    user.kubectl(r#"patch configmap shop --type=merge -p '{"data": {"door": "open"}}'"#);
    user.kubectl("create configmap receipt");
    for command in ["check", "stop --wait", "clean"] {
        user.run(command).exits(0);
    }
    assert_eq!(read("notes.txt"), "mine");
    assert!(!user.run("list").exits(0).stdout.contains("work saved"), "a finished lab holds work");
}

#[test]
fn an_earlier_attempts_answer_earns_nothing_and_is_not_deleted() {
    let lab = r#"steps: [{id: one, text: t, solutions: [":"], checks: [{file: {path: answer.txt, text: "42"}}]}]"#;
    let user = on_fake().0.with_lab("count", lab);
    user.run("start count").exits(0);
    user.write("state/work/count/answer.txt", "42");
    user.run("check").exits(0);
    user.run("start count").exits(0).says("work/.earlier/count/attempt-1");
    user.run("check").exits(1);
    assert!(user.path("state/work/.earlier/count/attempt-1/answer.txt").is_file());
}
