//! A shared class whose learners have only a browser, over TLS, beside one who has podlab.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::shared::{class_of, end};
use super::{Class, column};
use crate::support::browser::{Browser, ESCAPE};
use crate::support::{Group, Socket, User, eventually, http, owner, turn};

const LABS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/class-files");
const TERMINAL: &str = ".xterm-rows";

async fn join(scratch: &User, link: &str, name: &str) -> Browser {
    let page = Browser::open(scratch.folder.path()).await;
    page.visit(link).await;
    page.shows("#joining", "Your name").await;
    page.enter(name).await;
    page.lacks("#joining", "Your name").await;
    page
}

async fn token(page: &Browser) -> String {
    page.evaluate("JSON.parse(localStorage.member).token").await.as_str().unwrap().to_owned()
}

async fn runs(page: &Browser, command: &str, output: &str) {
    page.focus(".xterm textarea").await;
    page.enter(&format!("clear; {command}")).await;
    page.shows(TERMINAL, output).await;
}

/// A token opens its own learner's workspace, and nothing on the instructor's machine.
async fn the_routes_are_guarded(class: &Class, token: &str) {
    for route in ["state", "feed", "commands", "terminal", "files", "files/read", "files/save", "yaml", "book", "key"] {
        for stranger in ["", class.key()] {
            assert_eq!(class.call_at(stranger, &format!("learn/v1/{route}"), Value::Null).await.0, 401, "{route}");
        }
    }
    let state = format!("{}learn/v1/state", class.dashboard.split_once('#').unwrap().0);
    let foreign = http().get(state).bearer_auth(token).header("origin", "https://other.example");
    assert_eq!(foreign.send().await.unwrap().status(), 403);
    assert_eq!(class.call(token, "terminals/1", Value::Null).await.0, 401);
    for (activity, cause) in [
        (json!({"drill": {"count": 1}}), "only the class's labs"),
        (json!({"exam": {"minutes": 30}}), "only the class's labs"),
        (json!({"labs": "memory-hog"}), "not one of the class's labs"),
    ] {
        let (status, refusal) = class.call_at(token, "learn/v1/commands", json!({"begin": activity})).await;
        assert!(status == 400 && refusal["error"].as_str().unwrap().contains(cause), "{refusal}");
    }
    for outside in ["../../podlab/token", "/etc/passwd"] {
        assert_eq!(class.call_at(token, "learn/v1/files/read", json!(outside)).await.0, 400);
    }
}

/// Ada has a server in her lab and one in her shell. She reaches both, and Bo neither.
async fn the_shells_are_apart(instructor: &User, [ada, bo]: [&mut Socket; 2], ada_lab: &str, ada_shell: &str) {
    let serve = "httpd -f -p 8080 -h /etc";
    // On a busy node, a probe with the usual timeout of 1 s leaves a warning that Why would show.
    let probed = r#"{"spec": {"containers": [{"name": "web", "readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 1, "timeoutSeconds": 60}}]}}"#;
    ada.type_in(&format!(
        "{serve} & k run web --image=busybox:1.37 --override-type=strategic --overrides='{probed}' -- {serve}\r"
    ))
    .await;
    ada.shows("pod/web created").await;
    instructor.kubectl(&format!("-n {ada_lab} wait --for=condition=Ready pod/web --timeout=3m"));
    for (namespace, pod) in [(ada_lab, "web"), (ada_shell, "shell")] {
        let address = instructor.kubectl(&format!("-n {namespace} get pod {pod} -o jsonpath={{.status.podIP}}"));
        let fetch = format!("curl -so /dev/null --connect-timeout 3 {address}:8080/group; echo curl said $?\r");
        ada.type_in(&format!("until curl -so /dev/null {address}:8080/group; do sleep 1; done; {fetch}")).await;
        ada.shows("curl said 0").await;
        bo.type_in(&fetch).await;
        bo.shows("curl said 28").await;
        bo.type_in(&format!("k -n {namespace} exec {pod} -- id\r")).await;
        bo.shows("Forbidden").await;
    }
    ada.type_in(&format!("k -n {ada_shell} get pods\r")).await;
    ada.shows("Forbidden").await;
    bo.type_in("echo $(id -u) $(hostname) $(ls ~ /var/run/secrets 2>/dev/null)\r").await;
    bo.shows("1000 shell /home/learner: settings\r").await;
}

async fn only_an_idle_terminal_closes_unasked(socket: &mut Socket) {
    socket.type_in("sh -c 'stty -a | grep -o .ixon; exec cat'\r").await;
    socket.shows("-ixon").await;
    assert_eq!(socket.ask_to_close().await, "busy");
    socket.type_in("\x04echo idle $((1 + 1))\r").await;
    socket.shows("idle 2").await;
    assert_eq!(socket.ask_to_close().await, "ended");
}

#[tokio::test]
async fn three_learners_with_only_a_browser_keep_their_places_through_a_restart_and_are_kept_apart() {
    let _turn = turn(Group::Shared);
    // podlab builds a shell's image only for its own cluster. No other test teaches a class as its owner.
    let instructor = owner();
    let scratch = User::new();
    let mut class =
        Class::serve(instructor, &format!("--shared --labs {LABS} settings --listen 0.0.0.0:0 --advertise 127.0.0.1"));
    let log = std::fs::read_to_string(instructor.path("log")).unwrap();
    assert!(!log.contains("cannot join"), "{log}");
    assert!(log.contains("Trying whether the cluster keeps learners apart"), "{log}");
    let link = class.prints("learners open:  ");
    assert!(link.starts_with("https://"), "{link}");
    class.prints("█▀▀▀");
    class.prints("not private");
    let ada = join(&scratch, &link, "Ada").await;
    let bo = join(&scratch, &link, "Bo").await;
    let cy = join(&scratch, &link, "<b>Cy</b>").await;
    for page in [&ada, &bo, &cy] {
        page.shows("#task", "/home/learner/settings/settings.yaml").await;
        page.shows("#checks", "as /home/learner/settings/settings.yaml is to say").await;
        page.shows(TERMINAL, "(settings) ~/settings $").await;
    }
    let di = class.enrol(User::new(), "Di");
    let file = di.path("state/work/settings/settings.yaml");
    di.run("start settings").exits(0).says("work/settings'/settings.yaml");
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace("small", "large")).unwrap();
    di.kubectl(&format!("apply -f '{}'", file.display()));
    di.run("check --wait 1m").exits(0);

    runs(&ada, "echo mine >notes; echo spoilt >settings.yaml; cat by-setup notes", "made mine").await;
    let (ada_token, bo_token) = (token(&ada).await, token(&bo).await);
    let state = async || class.call_at(&ada_token, "learn/v1/state", Value::Null).await.1;
    let (before, began) = (state().await["lab"]["namespace"].take(), Instant::now());
    ada.click_and_confirm("[data-key=reset]").await;
    let ada_lab = loop {
        let now = state().await;
        if ![&before, &Value::Null].contains(&&now["lab"]["namespace"]) {
            break now["lab"]["namespace"].clone();
        }
        assert!(began.elapsed() < Duration::from_mins(3), "the lab was not reset: {now:#}");
        tokio::time::sleep(Duration::from_millis(250)).await;
    };
    let ada_lab = ada_lab.as_str().unwrap();
    runs(&ada, "cat notes; grep -c small settings.yaml; k get cm settings -o name", "mine 1 configmap/settings").await;

    the_routes_are_guarded(&class, &bo_token).await;
    let id = class_of(instructor, ada_lab);
    let shell_of = |number: u32| format!("podlab-class-{id}-shell-{number}");
    let workspace = format!("{}/learn", class.code.split('/').nth(1).unwrap());
    let (mut ada_socket, mut bo_socket) =
        (Socket::open(&workspace, &ada_token, 2).await, Socket::open(&workspace, &bo_token, 2).await);
    the_shells_are_apart(instructor, [&mut ada_socket, &mut bo_socket], ada_lab, &shell_of(1)).await;
    only_an_idle_terminal_closes_unasked(&mut bo_socket).await;

    let dashboard = Browser::open(scratch.folder.path()).await;
    dashboard.visit(&class.dashboard).await;
    dashboard.shows("#join", &link).await;
    cy.click("#class button").await;
    dashboard.shows("#queue", "<b>Cy</b>").await;
    cy.shows("#class", "You are number 1").await;
    class.order(json!({"order": "say", "text": "Ten minutes left"})).await;
    class.order(json!({"order": "releaseHints", "lab": "settings", "step": "change", "count": 1})).await;
    cy.shows("#class", "Instructor: Ten minutes left").await;
    cy.shows("#help", "vim /home/learner/settings/settings.yaml").await;
    dashboard.click("#grid [data-learner='3']").await;
    dashboard.click("#watch").await;
    cy.shows("#watched", "The instructor is watching").await;
    bo.lacks("#watched", "watching").await;
    runs(&cy, "echo '<i>'seen $((6 * 7))", "seen 42").await;
    dashboard.shows("#watched", "<i>seen 42").await;
    bo.click("[data-key=hint]").await;
    bo.shows("#help", "Hint 1").await;
    bo.click("#class [aria-label=Dismiss]").await;
    bo.lacks("#class", "Ten minutes").await;

    drop(class);
    ada.shows("#link", "Connection lost").await;
    // The shells that run are kept, and only a newcomer meets this image.
    let serve_with =
        |image: &str| Class::serve(instructor, &format!("--shared --listen 0.0.0.0 --shell-image {image}"));
    let class = serve_with("busybox:1.37");
    let eve = join(&scratch, &link, "Eve").await;
    cy.shows("#class", "You are number 1").await;
    cy.lacks(TERMINAL, "seen 42").await;
    cy.shows(TERMINAL, "(settings) ~/settings $").await;
    runs(&cy, "echo again $((6 * 7))", "again 42").await;
    dashboard.shows("#watched", "again 42").await;
    cy.shows("#watched", "The instructor is watching").await;
    dashboard.press(ESCAPE).await;
    cy.lacks("#watched", "watching").await;
    for (token, messages) in [(&ada_token, 1), (&bo_token, 0)] {
        let state = class.call_at(token, "learn/v1/state", Value::Null).await.1;
        assert_eq!(state["class"]["messages"].as_array().unwrap().len(), messages);
        assert!(state["help"][0]["html"].as_str().unwrap().contains("Hint 1"), "{state}");
    }
    runs(&cy, "vim settings.yaml", "size: small").await;
    cy.enter(":%s/small/large/ | wq").await;
    cy.shows(TERMINAL, "(settings) ~/settings $").await;
    cy.enter("k app\t-f settings.yaml").await;
    cy.shows("#passed", "settings is done").await;

    ada.visit(&link).await;
    ada.shows("#return", "Go on as Ada").await;
    ada.click("#return button").await;
    ada.shows(TERMINAL, "(settings) ~/settings $").await;
    assert_eq!(class.call_at(&ada_token, "learn/v1/state", Value::Null).await.1["lab"]["namespace"], ada_lab);
    ada.click("[data-tool=why]").await;
    ada.shows("#why", &format!("Found nothing wrong with the 1 pod in namespace {ada_lab}")).await;
    ada.click("[data-tool=usage]").await;
    ada.shows("#usage caption", "web BestEffort").await;
    ada.lacks("#usage", "shell").await;
    ada.click("[data-tool=files]").await;
    ada.shows(".cm-content", "made").await;
    let seen = class.call_at(&ada_token, "learn/v1/files/read", json!("settings.yaml")).await.1;
    let text = seen["text"].as_str().unwrap().replace("small", "large");
    let save = json!({"name": "settings.yaml", "text": text, "version": seen["version"]});
    for status in [200, 409] {
        assert_eq!(class.call_at(&ada_token, "learn/v1/files/save", save.clone()).await.0, status);
    }
    runs(&ada, "cat notes; k apply -f settings.yaml", "mine configmap/settings configured").await;
    ada.shows("#passed", "settings is done").await;
    assert_eq!(column(instructor, "earned"), json!([1, 0, 1, 1, 0]));

    let mut bo_socket = Socket::open(&workspace, &bo_token, 1).await;
    bo.click_and_confirm("#leaving button").await;
    bo.shows("#tracks", "settings").await;
    class.order(json!({"order": "say", "text": "Come back", "to": 2})).await;
    bo.shows("#class", "Ask the instructor for help Dismiss Instructor: Come back").await;
    dashboard.click("#grid [data-learner='2']").await;
    dashboard.click("#watch").await;
    bo.shows("#watched", "The instructor is watching").await;
    class.order(json!({"order": "remove", "learner": 2})).await;
    bo.shows("#ending", "removed you").await;
    bo_socket.closes().await;
    assert_eq!(class.call_at(&bo_token, "learn/v1/state", Value::Null).await.0, 403);
    eventually(|| {
        let left = instructor.kubectl(&format!("get namespace {} --ignore-not-found", shell_of(2)));
        if left.is_empty() { Ok(()) } else { Err(left) }
    });

    eve.shows("body", "your shell cannot start from busybox:1.37: it lacks bash and kubectl").await;
    eve.shows("body", "name another image with --shell-image").await;
    drop((class, ada, bo, cy, dashboard));
    let _class = serve_with("podlab.local/shell:1");
    eve.visit(&link).await;
    eve.shows("#return", "Go on as Eve").await;
    eve.click("#return button").await;
    eve.shows(TERMINAL, "(settings) ~/settings $").await;
    runs(&eve, "k get cm settings -o name", "configmap/settings").await;

    end(instructor, &id, &[ada_lab.to_owned()]);
    eve.shows("#ending", "The class has ended").await;
}
