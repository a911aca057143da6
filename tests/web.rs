//! `podlab web`: its guards, and the workspace in Chromium on a real cluster.

mod typing;

use std::os::unix::fs::PermissionsExt;

use futures::{SinkExt, StreamExt};
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use crate::cka::write_in_place_of_tasks;
use crate::starting::TASK;
use crate::support::browser::{Browser, ENTER, ESCAPE, F2, HOME, LEFT, TAB};
use crate::support::{Socket, User, Workspace, eventually, http, on_fake, shared, signal};

const TERMINAL: &str = ".xterm-rows";
const QUIZ: &str = "steps: [{id: one, text: t, checks: [{ask: q, answer: a}]}]";

async fn open(user: &User, arguments: &str) -> (Workspace, Browser) {
    let (workspace, page) =
        (Workspace::serve(user, &format!("--no-open {arguments}")), Browser::open(user.folder.path()).await);
    page.visit(&workspace.link).await;
    (workspace, page)
}

/// Stops it as Ctrl-C does.
fn leaves_nothing(mut workspace: Workspace, user: &User) {
    signal(&workspace.server.0, Signal::INT);
    assert_eq!(workspace.server.0.wait().unwrap().code(), Some(130));
    user.run("clean").exits(0).says("Nothing to clean");
}

#[tokio::test]
async fn every_route_but_the_page_needs_the_key_and_none_serves_another_site() {
    let user = User::new();
    user.write("bin/xdg-open", "#!/bin/sh\necho \"$1\" >opened\n");
    std::fs::set_permissions(user.path("bin/xdg-open"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let programs = user.path("bin");
    let user = user.with("PATH", programs);
    let workspace = Workspace::serve(&user, "");
    let get = async |route: &str, key: &str, header: (&str, &str)| {
        let request = http().get(format!("http://{}{route}", workspace.host)).bearer_auth(key);
        request.header(header.0, header.1).send().await.unwrap()
    };
    let (own, key) = (("host", workspace.host.as_str()), workspace.key.as_str());
    let keyed = "state feed commands terminal report book key files files/read files/save yaml other";
    for route in keyed.split(' ').map(|route| format!("/v1/{route}")) {
        assert_eq!(get(&route, "", own).await.status(), 401, "{route}");
        assert_eq!(get(&route, &key[1..], own).await.status(), 401, "{route}");
        for foreign in [("host", "attacker.example"), ("origin", "http://127.0.0.1:1"), ("origin", "null")] {
            assert_eq!(get(&route, key, foreign).await.status(), 403, "{route} {foreign:?}");
        }
    }
    assert_eq!(get("/", "", ("host", "attacker.example")).await.status(), 403);
    let page = get("/", "", own).await;
    let policy = page.headers()["content-security-policy"].to_str().unwrap();
    assert!(policy.starts_with("default-src 'none'") && policy.contains("script-src 'self' 'sha256-"), "{policy}");

    let opened = || std::fs::read_to_string(user.path("opened")).unwrap_or_default();
    eventually(|| if opened().ends_with('\n') { Ok(()) } else { Err("no browser was opened".to_owned()) });
    let for_one_use = opened().trim().rsplit('=').next().unwrap().to_owned();
    assert_eq!(get("/v1/state", &for_one_use, own).await.status(), 401);
    assert_eq!(get("/v1/key", &for_one_use, own).await.text().await.unwrap(), format!("\"{key}\""));
    assert_eq!(get("/v1/key", &for_one_use, own).await.status(), 401);

    for (command, cause) in [
        (json!("hint"), "no lab is running"),
        (json!({"begin": {"labs": "memory-hug"}}), "memory-hug"),
        (json!({"begin": {"drill": {"count": 0}}}), "from 1 to 100"),
        (json!({"begin": "abandoning"}), "no exam"),
        (json!({"nonsense": 1}), "not understood"),
    ] {
        let (status, refusal) = workspace.call("commands", command).await;
        assert!(status == 400 && refusal["error"].as_str().unwrap().contains(cause), "{refusal}");
    }
    assert_eq!(workspace.call("commands", json!({"answer": "a".repeat(200 << 10)})).await.0, 413);
    user.run(&format!("web --port {}", workspace.host.split(':').nth(1).unwrap())).exits(3).says("--port 0");
}

#[tokio::test]
async fn a_whole_lab_is_done_by_typing_in_the_terminal_across_a_reload() {
    let (user, _turn) = shared();
    let (workspace, page) = open(&user, "").await;
    page.shows("#tracks", "memory-hog").await;
    page.click("[aria-label^='Start memory-hog']").await;
    page.shows("#checks", "✓ The kernel kills the container").await;
    page.shows(TERMINAL, "(memory-hog) >").await;
    page.enter("kept=here; podlab hint >/dev/null; echo typed $kept").await;
    page.shows("#help", "Hint 1 of 2").await;

    page.post("/refresh", json!({})).await;
    page.shows(TERMINAL, "typed here").await;
    page.shows("#help", "Hint 1 of 2").await;
    page.enter("clear; echo still $kept").await;
    page.shows(TERMINAL, "still here").await;
    page.click("#task .piece[data-role=verb]").await;
    page.shows("#explanation", "Lists objects").await;
    page.press(ESCAPE).await;
    page.click("#task [data-prompt]").await;
    page.shows(TERMINAL, "> kubectl get pods").await;
    assert!(!page.text(TERMINAL).await.contains("RESTARTS"), "the command was run");
    page.press(ENTER).await;
    page.shows(TERMINAL, "RESTARTS").await;
    page.click("[data-tool=why]").await;
    page.shows("#why", "for want of memory").await;
    for line in user.run("why --json").exits(0).json()["explanations"].as_array().unwrap() {
        page.shows("#why", &line["meaning"].as_str().unwrap().replace('`', "")).await;
    }
    page.click("[data-tool=usage]").await;
    let node = user.run("top --json").exits(0).json()["nodes"][0].take();
    let allocatable = node["memoryBytes"]["allocatable"].as_u64().unwrap();
    page.shows("#usage", &format!("Node {}", node["name"].as_str().unwrap())).await;
    page.shows("#usage .limit td:last-child", "100Mi").await;
    let limit = page.evaluate("document.querySelector('#usage .limit td:last-child progress').value").await;
    assert!(limit.as_u64().unwrap().abs_diff((100 << 20) * 1000 / allocatable) <= 1, "{limit} of {allocatable}");

    page.focus("#answer input").await;
    page.enter("1").await;
    page.shows("#answered", "not right").await;
    page.enter("37").await;
    page.shows("#passed", "Step 1 passed").await;
    page.shows("#checks", "✗ It has taken its memory").await;
    page.lacks("#help", "Hint").await;
    page.press(F2).await;
    page.enter("k set resources deployment/memory-hog --limits=memory=200Mi").await;
    page.shows("#passed", "memory-hog is done: 3 of 3 points").await;
    page.click("#browse").await;
    page.shows("#tracks [data-key=memory-hog]", "with 1 hint, 1 wrong answer").await;
    let origins = "[...new Set(performance.getEntriesByType('resource').map(it => new URL(it.name).host))]";
    assert_eq!(page.evaluate(origins).await, json!([workspace.host]));
    page.has_logged_no_error().await;
    leaves_nothing(workspace, &user);
}

#[tokio::test]
async fn the_editor_and_two_tabs_keep_in_step_with_the_terminal_and_a_labs_text_stays_text() {
    let (user, _) = on_fake();
    let markup = "<img src=x onerror=alert(1)>";
    let keys = format!(
        r#"files: {{a.yaml: "size: 1\r\n"}}, steps: [{{id: one, text: "{markup}", solutions: [":"],
            checks: [{{says: "{markup}", file: {{path: a.yaml, text: {{contains: "size: 3"}}}}}}]}}]"#
    );
    let user = user.with_lab("edit", &keys);
    user.run("start edit").exits(0);
    let (workspace, page) = open(&user, "").await;
    page.shows("#task", markup).await;
    page.shows("#checks", markup).await;
    page.shows(TERMINAL, "(edit) >").await;
    let file = workspace.call("state", Value::Null).await.1["lab"]["folder"].as_str().unwrap().to_owned() + "/a.yaml";
    std::fs::write(&file, "size: 1\r\n").unwrap();

    let mut second_tab: Socket = workspace.terminal(1).await;
    second_tab.type_in("seq 300000; echo flood $((1 + 1))\r").await;
    second_tab.shows("flood 2").await;
    page.shows(TERMINAL, "300000 flood 2").await;
    second_tab.0.send(Message::binary(vec![0; 65 << 10])).await.unwrap();
    while let Some(Ok(_)) = second_tab.0.next().await {}
    let _second_terminal = workspace.terminal(2).await;
    page.shows("#tabs", "Terminal 2").await;

    page.press(&[F2, TAB, LEFT].concat()).await;
    assert_eq!(page.evaluate("document.activeElement.ariaValueNow").await, "54");
    page.click("[data-tool=files]").await;
    page.shows(".cm-content", "size: 1").await;
    page.focus(".cm-content").await;
    page.press("a: b: ").await;
    page.shows("#mistake", "Line 1:").await;
    page.shows(".cm-lintRange-error", "size").await;
    std::fs::write(&file, "size: 2\r\n").unwrap();
    page.click("#save").await;
    page.shows("#conflict", "changed outside the editor").await;
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "size: 2\r\n");
    page.click("#take-theirs").await;
    page.shows(".cm-content", "size: 2").await;
    page.focus(".cm-content").await;
    // Focus that a script gives leaves the caret wherever the browser last had it.
    page.press(&[HOME, "# size: 3 "].concat()).await;
    page.click("#save").await;
    page.shows("#passed", "edit is done").await;
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "# size: 3 size: 2\r\n");
    assert_eq!(workspace.call("files/read", json!("../kubeconfig")).await.0, 400);
    leaves_nothing(workspace, &user);
}

#[tokio::test]
async fn a_blind_drill_shows_its_checks_once_it_is_handed_in() {
    let (user, _) = on_fake();
    user.write("labs/cka/task.yaml", TASK);
    user.hide_built_in_storage_tasks();
    let (workspace, page) = open(&user, "--labs .").await;
    page.shows("#tracks", "memory-hog").await;
    page.focus("#drill select").await;
    page.press(&["S", TAB, "1", TAB, TAB, " ", ENTER].concat()).await;
    page.shows("#clock", "of 3:00").await;
    page.shows("#actions", "Hand in").await;
    assert_eq!(workspace.call("state", Value::Null).await.1["checks"], Value::Null);
    page.click_and_confirm("[data-key=next]").await;
    page.shows("#checks", "✗").await;
    page.shows("#actions", "Go on").await;
    page.click("[data-key=next]").await;
    page.shows("#ending", "✗ task 0 of 1 in").await;
    leaves_nothing(workspace, &user);
}

#[tokio::test]
async fn a_short_exam_is_sat_with_its_task_list_flags_clock_and_report() {
    let (user, api) = on_fake();
    api.add_node("node2");
    let user = &user.with("PODLAB_ALLOW_CLUSTER_CHANGES", "1");
    write_in_place_of_tasks(user, "podless", TASK, |_| true);
    let (workspace, page) = open(user, "--labs podless").await;
    page.shows("#tracks", "memory-hog").await;
    page.click("#exam button").await;
    page.shows("#place", "Task 1 of 16").await;
    page.shows("#clock", "1:59:").await;
    page.shows(TERMINAL, ") >").await;
    page.enter("k create configmap app; podlab exam flag 3").await;
    page.shows("#checks [data-key='3']", "⚑").await;
    page.click("#checks [data-key='9'] button").await;
    page.shows("#place", "Task 9 of 16").await;
    page.click("[data-key=flag]").await;
    page.shows("#checks-title", "2 flagged").await;
    assert!(
        !workspace.call("state", Value::Null).await.1.to_string().contains("create configmap"),
        "a solution was sent"
    );
    for barred in [json!("hint"), json!({"begin": {"labs": "memory-hog"}})] {
        assert_eq!(workspace.call("commands", barred).await.0, 400);
    }

    page.click_and_confirm("[data-key=finish]").await;
    page.shows("#ending", "Not passed: 6%").await;
    page.click("[data-opens=report]").await;
    page.shows("#report-page", "Your changes: configmap/app made").await;
    page.shows("#report-page", "One solution: kubectl create configmap app").await;
    page.has_logged_no_error().await;
    signal(&workspace.server.0, Signal::INT);
}

#[tokio::test]
async fn a_labs_picture_is_drawn_in_its_task() {
    let (user, _) = on_fake();
    let user = user.with_lab("drawn", "steps: [{id: a, text: 'See ![it](plan.svg)', checks: [{ask: q, answer: a}]}]");
    user.write("manifests/plan.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="123" height="9"/>"#);
    let (_workspace, page) = open(&user, "").await;
    page.shows("#tracks", "drawn").await;
    page.click("[aria-label^='Start drawn']").await;
    page.shows("#task", "See").await;
    let width = "(picture => picture.decode().then(() => picture.naturalWidth))(document.querySelector('#task img'))";
    assert_eq!(page.evaluate(width).await, 123);
    user.run("stop --wait").exits(0);
}

#[tokio::test]
async fn why_names_the_other_pods_that_have_the_same_trouble() {
    let (user, api) = on_fake();
    let user = user.with_lab("quiz", QUIZ);
    user.run("start quiz").exits(0);
    let namespace = user.namespace();
    let unplaced = json!({"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": "no room"});
    for name in ["web-a", "web-b"] {
        let owner =
            json!({"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": "1", "controller": true});
        let pod = json!({
            "metadata": {"ownerReferences": [owner]},
            "spec": {"containers": [{"name": "web", "image": "busybox:1.37"}]},
            "status": {"phase": "Pending", "conditions": [unplaced]},
        });
        api.put(&format!("/api/v1/namespaces/{namespace}/pods/{name}"), pod);
    }
    let (_workspace, page) = open(&user, "").await;
    page.shows("#tools", "Why").await;
    page.click("[data-tool=why]").await;
    page.shows("#why h3", "pod/web-a").await;
    page.shows("#why", "Also: pod/web-b").await;
}

#[test]
fn ctrl_c_before_the_workspace_is_up_removes_nothing() {
    let (user, _api) = on_fake();
    let user = user.with_lab("quiz", QUIZ);
    user.run("start quiz").exits(0);
    let before = user.lab_namespaces();
    // It takes the connection and never answers, so the page's libraries stay on their way.
    let registry = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let mut command = user.command("web --port 0 --no-open");
    command.env("PODLAB_NPM_MIRROR", format!("http://{}", registry.local_addr().unwrap()));
    let mut server = command.env("PODLAB_CACHE", user.path("cache")).env("NO_PROXY", "*").spawn().unwrap();
    let _download = registry.accept().unwrap();

    signal(&server, Signal::INT);

    assert_eq!(server.wait().unwrap().code(), Some(130));
    assert_eq!((before.len(), user.lab_namespaces()), (1, before));
    user.run("answer a").exits(0);
}
