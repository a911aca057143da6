//! The workbench in tmux: the task, the live checks and a real shell together.

use serde_json::json;

use crate::cka::write_in_place_of_tasks;
use crate::class::{Class, OWN_LABS, SUSPEND, column};
use crate::starting::{Gate, TASK};
use crate::support::{Terminal, User, eventually, on_fake, shared};

const RESTORED: &str = "echo ended $?; stty -g | cmp before - && echo restored";

/// Runs podlab with `arguments` in the smallest terminal that takes a workbench.
fn open<'a>(user: &'a User, arguments: &str) -> Terminal<'a> {
    user.write(".bashrc", "PS1='> '\n");
    let terminal = Terminal::of_size(user, 100, 30);
    terminal.enter(&format!("stty -g >before; SHELL=bash EDITOR=vi podlab {arguments}; {RESTORED}"));
    terminal
}

fn is_restored(terminal: &Terminal, exit: u8) {
    terminal.shows(&format!("ended {exit}\nrestored"));
    assert_eq!(terminal.tmux(&["display", "-p", "#{alternate_on} #{cursor_flag} #{mouse_any_flag}"]), "0 1 0\n");
}

#[test]
fn a_whole_lab_is_done_with_kubectl_edit_in_vi_and_the_shell_goes_on_to_the_next() {
    let (user, _turn) = shared();
    let screen = open(&user, "");
    screen.shows("✓ The kernel kills the container").shows("(memory-hog) >");
    // These are podlab's keys on the one-pane screen.
    screen.enter("kept=hqrs; echo typed $kept").shows("typed hqrs");
    screen.press("F3").shows("Hint 1 of 2");
    screen.press("F4").shows("for want of memory").press("F4").lacks("for want of memory");
    screen.press("F5").shows("allocatable").press("F5").lacks("allocatable");
    screen.click("kubectl get pods").shows("> kubectl get pods");
    assert!(!screen.screen().contains("RESTARTS"), "the command was run");
    screen.press("C-u").press("F6").shows("put it on the prompt").press("Enter").shows("> kubectl get pods");
    screen.press("C-u").press("F7").enter("137").shows("Step observe passed").shows("✗ It has taken its memory");

    let first = user.namespace();
    screen.press("F2").press("r").shows("afresh").press("y");
    eventually(|| Some(user.namespace()).filter(|now| *now == first).map_or(Ok(()), Err));
    screen.shows("✗ It has taken its memory").enter("clear; k edit deployment memory-hog").shows("Please edit");
    screen.enter(r":/limits:/+1s/memory: .*/memory: 200Mi").enter(":wq").shows("memory-hog edited");
    screen.shows("memory-hog is done: 3 of 3 points").press("F8").shows("cpu-throttle  1/2");
    screen.enter("clear; echo still $kept; k get deployments -o name").shows("still hqrs").shows("apps/cpu-throttle");
    screen.shows("(cpu-throttle) >").press("F9").shows("Quit").press("y");
    is_restored(&screen, 0);
    screen.shows("memory-hog: 3 of 3 points");
    user.run("clean").exits(0).says("Nothing to clean");
}

#[test]
fn the_shell_is_a_real_terminal() {
    let (user, _) = on_fake();
    user.write("labs/cka/task.yaml", TASK);
    let screen = open(&user, "--labs . run task");
    screen.shows("(task) >").enter("echo begun $((1 + 1)); sleep 600").shows("begun 2").press("C-c").shows("^C");
    screen.enter("echo broke $?").shows("broke 130");
    screen.press("C-r").type_in("begun").shows("reverse-i-search)`begun': echo begun").press("C-g");
    screen.enter(r"clear; printf '\e[31m%s\e[0m|\n' 漢字; stty size").shows("漢字|\n13 100");
    let coloured = screen.tmux(&["capture-pane", "-p", "-e"]);
    assert!(coloured.lines().any(|line| line.contains("漢字") && line.contains("\x1b[38;5;1m")), "{coloured:?}");

    screen.tmux(&["set-buffer", "echo one $((0 + 1))\necho two $((1 + 1))"]);
    screen.tmux(&["paste-buffer", "-p"]);
    assert!(!screen.shows("echo two").screen().contains("one 1"), "a pasted line was run");
    screen.press("Enter").shows("one 1\ntwo 2");
    screen
        .enter("seq -f row-%g 300 | less")
        .shows("row-1\n")
        .press("G")
        .shows("row-300\n(END)")
        .press("q")
        .lacks("(END)");
    screen.enter("seq -f line-%g 100").shows("line-100").lacks("line-85");
    screen.press("M-PPage").shows("rows back").shows("line-85").press("Space").lacks("rows back");

    screen.tmux(&["resize-window", "-x", "160", "-y", "40"]);
    screen.shows("│").enter("clear; stty size").shows("37 94");
    screen.enter("exit").shows("The shell has exited").press("Enter").lacks("exit").shows("(task) >");
    screen.enter("k create configmap app").shows("task is done").press("F8");
    is_restored(&screen, 0);
}

#[test]
fn keys_pressed_during_a_wait_are_dropped_and_a_signal_gives_the_terminal_back() {
    let (user, _) = on_fake();
    let (user, gate) = Gate::in_lab_of(user);
    let screen = open(&user, "run gated");
    gate.await_arrival();
    screen.shows("Setting up gated").enter("touch replayed").press("F7").press("F3").press("F2").press("r").press("y");
    screen.shows("Esc shell").press("Escape").shows("F2 menu");
    gate.open();
    screen.shows("(gated) >").enter("echo first $((0 + 1))").shows("first 1");
    assert!(!user.path("replayed").exists() && gate.arrivals() == 1 && !screen.screen().contains("hints"));
    screen.enter("kill -TERM $PPID");
    is_restored(&screen, 130);
    user.run("clean").exits(0).says("Nothing to clean");
}

#[test]
fn no_shell_gives_the_one_pane_screen_on_a_large_terminal() {
    let (user, _) = on_fake();
    user.write("labs/cka/task.yaml", TASK);
    let screen = open(&user, "--labs . run task --no-shell");
    screen.shows("s shell  h hint").press("h").shows("Make it.").press("q");
    is_restored(&screen, 0);
}

#[test]
fn a_strict_and_blind_drill_shows_its_checks_once_it_is_handed_in_and_finds_misplaced_work() {
    let (user, _) = on_fake();
    ["first", "second"]
        .iter()
        .for_each(|id| user.write(&format!("labs/cka/{id}.yaml"), &TASK.replace("app", "strayed")));
    user.hide_built_in_storage_tasks();
    let screen = open(&user, "--labs . drill --domain storage --count 2 --strict --blind");
    screen.shows("task 1/2").shows("This task's namespace is podlab-").shows("F8 next").shows(") >");
    assert_eq!(user.namespace(), "default");
    screen.enter("k create configmap strayed; podlab check").shows("created").shows("this drill is blind");
    assert!(!screen.screen().contains('✗'));
    screen.press("F8").shows("Go on").press("y").shows("✗").shows("is in the namespace").shows("F8 go on");
    user.kubectl("delete configmap strayed");

    screen.press("F8").shows("task 2/2").shows("F8 next");
    let shown = screen.screen();
    let namespace = shown.split("namespace is ").nth(1).unwrap().split('.').next().unwrap();
    screen.enter(&format!("clear; k config set-context --current --namespace {namespace}; k create configmap strayed"));
    screen
        .shows("modified.\nconfigmap/strayed created")
        .press("F8")
        .shows("Go on")
        .press("y")
        .shows("is done: 1 of 1")
        .press("F8");
    is_restored(&screen, 0);
    screen.shows("0 of 1 in").shows("1 of 1 in").shows("50%  1 of 2");
    assert_eq!(user.run("--labs . progress --json").exits(0).json()["domains"][4]["tried"], 2);
}

#[test]
fn an_exam_shows_its_tasks_flags_and_clock_and_no_checks() {
    let (user, api) = on_fake();
    api.add_node("node2");
    let user = &user.with("PODLAB_ALLOW_CLUSTER_CHANGES", "1");
    write_in_place_of_tasks(user, "podless", TASK, |_| true);
    let started = user.run("--labs podless exam start --seed 1 --strict --no-control-plane --json").exits(0).json();
    let namespace = |number: usize| started["tasks"][number - 1]["namespace"].as_str().unwrap();
    let screen = open(user, "exam");
    screen.shows("Task 1 of 16").shows(" s left").shows(namespace(1)).shows(") >");
    assert_eq!(user.namespace(), "default");
    screen.press("F3").shows("[1⚑]").press("F8").shows("Task 2 of 16").shows(namespace(2));
    screen.enter("podlab exam task 9 >/dev/null; podlab hint").shows("Task 9 of 16").shows("an exam is under way");
    screen
        .press("F7")
        .shows("Task 8 of 16")
        .press("F2")
        .press("l")
        .shows(">  8")
        .press("Down")
        .press("Down")
        .press("Enter");
    let shown = screen.shows("Task 10 of 16").screen();
    assert!(!["Checks", "✗", "✓", "F3 hint"].iter().any(|text| shown.contains(text)), "{shown}");
    screen.press("F9").shows("The exam's clock is still running");
    is_restored(&screen, 0);

    screen.enter(&format!("clear; podlab exam; {RESTORED}")).shows("Task 10 of 16").shows("1⚑");
    screen.press("F4").shows("Hand the exam in").press("y").shows("Not passed: 0%");
    is_restored(&screen, 1);
    assert_eq!(user.lab_namespaces(), [""; 0], "{}", screen.screen());
}

#[tokio::test]
async fn a_shared_class_is_taken_in_the_workbench() {
    let (instructor, _turn) = shared();
    let instructor = instructor.with("PODLAB_LABS", OWN_LABS);
    let class = Class::serve(&instructor, "--shared --allow-open-network night-job");
    let ada = class.enrol(User::new(), "Ada");
    let screen = open(&ada, "");
    screen
        .shows("Look at the CronJob")
        .shows("(night-job) >")
        .press("F7")
        .enter("b")
        .shows("✗ The report is suspended");
    screen.press("F2").press("i").shows("where you are number 1");
    class.order(json!({"order": "setOpen", "isOpen": false})).await;
    screen.shows("Waiting for the instructor");
    class.order(json!({"order": "setOpen", "isOpen": true})).await;
    screen.shows("✗ The report is suspended").enter(&format!("k {SUSPEND}")).shows("night-job is done: 2 of 2 points");
    assert_eq!(column(&instructor, "earned"), json!([2]));
    screen.press("F8").shows("You have finished every lab of the class");
    is_restored(&screen, 0);
    instructor.run("class end").exits(0);
}
