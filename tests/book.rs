//! The book in a real browser, served by `podlab book`, and `podlab explain` beside it.

use serde_json::json;

use crate::support::browser::{Browser, END, ENTER, ESCAPE, HOME, RIGHT, TAB};
use crate::support::{Server, User};

const FIRST_COMMAND: &str = "kubectl get pods -o jsonpath='{.items[*].spec.containers[0].resources.limits}'";

struct Reader {
    browser: Browser,
    url: String,
    _server: Server,
    user: User,
}

impl Reader {
    async fn at(page: &str) -> Self {
        let user = User::new().with("PODLAB_CACHE", "cache");
        let browser = Browser::open(user.folder.path()).await;
        let (server, url) = Server::start(&mut user.command("book --port 0"), "The book is at ");
        browser.visit(&format!("{url}{page}")).await;
        Self { browser, url, _server: server, user }
    }

    /// Moves a slider of the figure with the keyboard, and returns the verdict.
    async fn slide(&self, slider: &str, keys: &str) -> String {
        self.browser.focus(&format!("#{slider}")).await;
        self.browser.press(keys).await;
        self.browser.text("#node-figure .verdict").await
    }
}

#[tokio::test]
async fn a_command_is_explained_by_click_and_by_keyboard_and_can_be_copied() {
    let reader = Reader::at("").await;
    let browser = &reader.browser;
    browser.click(".piece[data-role=index]").await;
    assert_eq!(browser.text("#explanation").await, "INDEX\nEvery entry.");
    let printed = reader.user.command("explain").arg(FIRST_COMMAND).output().unwrap().stdout;
    assert!(String::from_utf8(printed).unwrap().contains("Every entry."));
    browser.press(ESCAPE).await;
    assert_eq!(browser.text("#explanation").await, "");

    browser.post("/permissions", json!({"descriptor": {"name": "clipboard-read"}, "state": "granted"})).await;
    let copy = "pre:has(.piece) .clip-button";
    browser.click(copy).await;
    assert_eq!(browser.evaluate("navigator.clipboard.readText()").await, FIRST_COMMAND);

    browser.focus(copy).await;
    browser.press(&[TAB, ENTER].concat()).await;
    assert!(browser.text("#explanation").await.starts_with("PROGRAM\nThe Kubernetes client."));
    browser.press(RIGHT).await;
    assert!(browser.text("#explanation").await.starts_with("VERB\nLists objects"));
    assert_eq!(browser.evaluate("location.href").await, reader.url, "the arrow key turned the page");

    browser.visit(&format!("{}labs/memory-hog.html", reader.url)).await;
    assert!(!browser.text("main").await.contains("--limits"), "a solution is not folded");
    let solution = "details:has(pre .piece[data-role=quantity])";
    browser.click(&format!("{solution} summary")).await;
    browser.click(&format!("{solution} .piece[data-role=quantity]")).await;
    assert!(browser.text("#explanation").await.contains("209715200 bytes"));

    let errors = browser.post("/se/log", json!({"type": "browser"})).await;
    assert_eq!(errors, json!([]), "a script failed, or something did not load");
}

#[tokio::test]
async fn the_figure_tells_scheduled_from_throttled_from_killed() {
    let reader = Reader::at("course/three-numbers.html").await;
    let steps = [
        ("cpu-wants", RIGHT.repeat(4), "✓ Running"),
        ("cpu-wants", RIGHT.into(), "! Throttled\nIt wants 550m, and its limit allows 500m."),
        ("cpu-limit", HOME.into(), "✓ Running"),
        ("cpu-othersUse", END.into(), "! Sharing the CPU\nIt wants 550m and gets about 333m."),
        ("memory-wants", END.into(), "✗ OOMKilled\nIt is scheduled and starts. At 600Mi"),
        ("memory-limit", HOME.into(), "! Node short of memory\nThe kubelet evicts pods. This one is above its request"),
        ("cpu-request", RIGHT.repeat(16), "! Node short of memory"),
        ("cpu-request", RIGHT.into(), "✗ Pending\nIt requests 1050m of CPU, and only 1000m is unrequested."),
        ("cpu-limit", RIGHT.into(), "✗ Refused"),
    ];
    for (slider, keys, expected) in steps {
        let verdict = reader.slide(slider, &keys).await;
        assert!(verdict.starts_with(expected), "after {slider}, expected {expected:?} and saw {verdict:?}");
    }
}

#[test]
fn explain_takes_words_or_one_string_and_refuses_other_commands() {
    let user = User::new();
    let explain = |words: &[&str]| user.command("explain").args(words).output().unwrap();
    // podlab has a --context and a --help of its own.
    let words = explain(&["kubectl", "--context", "c", "exec", "--help", "web", "--", "sh", "-c", "echo hi"]);
    assert_eq!(words, explain(&["kubectl --context c exec --help web -- sh -c 'echo hi'"]));
    assert!(words.status.success());
    assert!(String::from_utf8(words.stdout).unwrap().contains("\nweb        name       The Pod called web.\n"));
    assert_eq!(explain(&["ls", "-l"]).status.code(), Some(2));
}

#[test]
fn a_port_that_is_taken_is_an_error_with_a_way_out() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    User::new().run(&format!("book --port {}", taken.local_addr().unwrap().port())).exits(3).says("--port 0");
}
