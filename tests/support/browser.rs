//! Headless Chromium, driven over WebDriver's HTTP API.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{Server, http, reserve_port};

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
pub const CONTROL: &str = "\u{e009}";
pub const ALT: &str = "\u{e00a}";
pub const ESCAPE: &str = "\u{e00c}";
pub const END: &str = "\u{e010}";
pub const HOME: &str = "\u{e011}";
pub const LEFT: &str = "\u{e012}";
pub const RIGHT: &str = "\u{e014}";
pub const F2: &str = "\u{e032}";

fn installed(program: &str) -> PathBuf {
    which::which(program).unwrap_or_else(|_| panic!("these tests need `{program}` on PATH; scripts/test installs it"))
}

pub struct Browser {
    client: reqwest::Client,
    session: String,
    _driver: Server,
}

impl Browser {
    pub async fn open(scratch: &Path) -> Self {
        super::schedule::wait_to_run_a_program();
        let chromium = installed("chromium");
        let mut command = Command::new(installed("chromedriver"));
        // Given port 0, the driver takes one that is free on ::1, and exits if the same one is in use on 127.0.0.1.
        let port = reserve_port(0).unwrap();
        command.arg(format!("--port={port}")).env("TMPDIR", scratch);
        let (driver, _) = Server::start(&mut command, "started successfully");
        let session = format!("http://127.0.0.1:{port}/session");
        let mut browser = Self { client: http(), session, _driver: driver };

        let mut args = vec![
            "--headless",
            "--window-size=1280,1000",
            "--disable-gpu",
            "--disable-quic",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--no-first-run",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ];
        // Chromium will not start as root with its sandbox on.
        args.extend(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let mut wanted = json!({"goog:chromeOptions": {"args": args}, "acceptInsecureCerts": true});
        // Ubuntu's driver runs inside Chromium's snap, where it finds the browser by itself and cannot start a snap.
        if !chromium.starts_with("/snap") {
            wanted["goog:chromeOptions"]["binary"] = json!(chromium);
        }
        let opened = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}})).await;
        browser.session += &format!("/{}", opened["sessionId"].as_str().unwrap());
        browser
    }

    pub async fn post(&self, path: &str, body: Value) -> Value {
        let response = self.client.post(format!("{}{path}", self.session)).body(body.to_string()).send().await.unwrap();
        let (status, text) = (response.status(), response.text().await.unwrap());
        assert!(status.is_success(), "{path} {body}: {text}");
        serde_json::from_str::<Value>(&text).unwrap()["value"].take()
    }

    pub async fn visit(&self, url: &str) {
        self.post("/url", json!({"url": url})).await;
    }

    /// The value of a JavaScript expression, once it has settled if it is a promise.
    pub async fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []})).await
    }

    /// What a reader sees of the element.
    pub async fn text(&self, css: &str) -> String {
        self.evaluate(&format!("document.querySelector({css:?}).innerText")).await.as_str().unwrap().to_owned()
    }

    async fn element(&self, css: &str) -> String {
        let found = self.post("/element", json!({"using": "css selector", "value": css})).await;
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    pub async fn click(&self, css: &str) {
        self.post(&format!("{}/click", self.element(css).await), json!({})).await;
    }

    pub async fn focus(&self, css: &str) {
        self.evaluate(&format!("document.querySelector({css:?}).focus()")).await;
    }

    /// Presses each key in turn, wherever the focus is.
    pub async fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>()});
        self.post("/actions", json!({"actions": [keyboard]})).await;
    }

    /// Holds all the keys down, in this order, and then lets them go.
    pub async fn press_together(&self, keys: &[&str]) {
        let down = keys.iter().map(|key| json!({"type": "keyDown", "value": key}));
        let strokes: Vec<_> = down.chain(keys.iter().rev().map(|key| json!({"type": "keyUp", "value": key}))).collect();
        self.post("/actions", json!({"actions": [{"type": "key", "id": "keyboard", "actions": strokes}]})).await;
    }

    pub async fn put_on_clipboard(&self, text: &str) {
        let permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"];
        self.devtools("Browser.grantPermissions", json!({"permissions": permissions})).await;
        self.evaluate(&format!("navigator.clipboard.writeText({})", json!(text))).await;
    }

    /// Waits for the page to ask, and returns its question.
    pub async fn answer(&self, agrees: bool) -> String {
        let began = Instant::now();
        loop {
            let response = self.client.get(format!("{}/alert/text", self.session)).send().await.unwrap();
            if response.status().is_success() {
                self.post(if agrees { "/alert/accept" } else { "/alert/dismiss" }, json!({})).await;
                return response.text().await.unwrap();
            }
            assert!(began.elapsed() < Duration::from_mins(2), "the page asked nothing");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    pub async fn enter(&self, line: &str) {
        self.press(&[line, ENTER].concat()).await;
    }

    /// The second half comes once `between` has ended, as it does when a server answers within a double click.
    pub async fn double_click(&self, css: &str, between: impl Future<Output = ()>) {
        let centre = format!(
            "(r => [r.x + r.width / 2, r.y + r.height / 2])(document.querySelector({css:?}).getBoundingClientRect())"
        );
        let (at, mut between) = (self.evaluate(&centre).await, Some(between));
        for count in [1, 2] {
            for kind in ["mousePressed", "mouseReleased"] {
                let event = json!({"type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": count});
                self.devtools("Input.dispatchMouseEvent", event).await;
            }
            futures::future::OptionFuture::from(between.take()).await;
        }
    }

    pub async fn devtools(&self, command: &str, parameters: Value) -> Value {
        self.post("/goog/cdp/execute", json!({"cmd": command, "params": parameters})).await
    }

    pub async fn resize(&self, width: u32, height: u32) {
        let size = json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.devtools("Emulation.setDeviceMetricsOverride", size).await;
    }

    pub async fn has_logged_no_error(&self) {
        assert_eq!(
            self.post("/se/log", json!({"type": "browser"})).await,
            json!([]),
            "a script failed, or something did not load"
        );
    }

    /// Waits for the text, however it is spaced.
    pub async fn shows(&self, css: &str, text: &str) {
        self.until(css, text, true).await;
    }

    pub async fn lacks(&self, css: &str, text: &str) {
        self.until(css, text, false).await;
    }

    async fn until(&self, css: &str, text: &str, is_wanted: bool) {
        let began = Instant::now();
        loop {
            let visible = format!("[...document.querySelectorAll({css:?})].find(it => it.checkVisibility())");
            let seen = self.evaluate(&format!("{visible}?.innerText ?? ''")).await;
            let seen = seen.as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
            if seen.contains(text) == is_wanted {
                return;
            }
            assert!(
                began.elapsed() < Duration::from_mins(2),
                "waiting for `{text}` to be {is_wanted} in {css}: {seen}"
            );
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    pub async fn click_and_confirm(&self, css: &str) {
        self.click(css).await;
        self.answer(true).await;
    }
}
