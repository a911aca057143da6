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

    assert!(browser.text("main").await.contains("Step 2 of 2"));
    browser.has_logged_no_error().await;
}

#[tokio::test]
async fn search_leads_to_a_common_error_and_shows_no_solution() {
    let Reader { browser, url, _server, user: _user } = Reader::at("").await;
    let sections = [
        ("Insufficient cpu", "insufficient-cpu-insufficient-memory"),
        ("CrashLoopBackOff", "crashloopbackoff"),
        ("ImagePullBackOff", "imagepullbackoff-errimagepull"),
        ("CreateContainerConfigError", "createcontainerconfigerror"),
    ];
    let found = async |words: &str| {
        browser.visit(&format!("{url}?search={words}")).await;
        browser.shows("#mdbook-searchresults-header", words).await;
        browser.evaluate("[...document.querySelectorAll('#mdbook-searchresults a')].map(it => it.href)").await
    };
    for (words, section) in sections {
        let links = found(words).await;
        assert!(links[0].as_str().unwrap().ends_with(&format!("#{section}")), "{words}: {links:#}");
    }
    let links = found("kubectl create rolebinding").await.to_string();
    assert!(links.contains("html") && !links.contains("/labs/"), "{links}");
}

#[tokio::test]
async fn the_book_fits_a_phone_works_by_keyboard_and_can_be_read_in_every_theme() {
    let Reader { browser, url, _server, user: _user } = Reader::at("").await;
    browser.resize(390, 800).await;
    for page in ["manual/class.html", "cka/tasks.html", "course/three-numbers.html"] {
        browser.visit(&format!("{url}{page}")).await;
        let cut = "[...document.querySelectorAll('main :is(table, svg)')].filter(it => it.getBoundingClientRect().right > 390)";
        assert_eq!(browser.evaluate(&format!("{cut}.map(it => it.textContent)")).await, json!([]), "{page}");
    }
    browser.press(TAB).await;
    browser.shows(":focus", "Skip to the text").await;
    browser.press(&[TAB, ENTER].concat()).await;
    browser.shows("#mdbook-sidebar", "Common errors").await;
    browser.press(ENTER).await;
    for figure in ["figure.diagram", "#node-figure"] {
        browser.focus(figure).await;
        browser.press(RIGHT).await;
        assert_eq!(browser.evaluate("location.pathname").await, "/course/three-numbers.html", "{figure}");
    }
    let hidden =
        "[...document.querySelectorAll('.clip-button')].filter(it => getComputedStyle(it).visibility != 'visible')";
    assert_eq!(browser.evaluate(&format!("{hidden}.length")).await, 0);

    for theme in ["light", "rust", "coal", "navy", "ayu"] {
        browser.evaluate(&format!("document.documentElement.className = 'js {theme}'")).await;
        let luminance = async |css: &str, property: &str| {
            let colour =
                browser.evaluate(&format!("getComputedStyle(document.querySelector({css:?})).{property}")).await;
            let channels =
                colour.as_str().unwrap().split(['(', ',', ')']).filter_map(|it| it.trim().parse::<f64>().ok());
            let linear = channels.map(|channel| ((channel / 255.0 + 0.055) / 1.055).powf(2.4));
            linear.zip([0.2126, 0.7152, 0.0722]).map(|(channel, weight)| channel * weight).sum::<f64>() + 0.05
        };
        let ratio = luminance("main p a", "color").await / luminance("html", "backgroundColor").await;
        assert!(ratio.max(ratio.recip()) >= 4.5, "{theme}: {ratio}");
    }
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
