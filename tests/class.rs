//! A class: its server alone, learners on their own laptops with a real browser watching, and one shared cluster.

mod browsers;
mod damage;
mod dashboard;
mod laptops;
mod mishaps;
mod page;
mod resuming;
mod server;
mod shared;
mod unsent;

use std::io::{BufRead, BufReader, Lines};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{User, http, reserve_port};

pub const OWN_LABS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/class");
pub const SUSPEND: &str = r#"patch cronjob report -p '{"spec": {"suspend": true}}'"#;

/// A running `podlab class serve`. Dropping it is `kill -9`.
pub struct Class {
    server: Child,
    code: String,
    dashboard: String,
    http: reqwest::Client,
    /// What it prints after the dashboard's link.
    rest: Lines<BufReader<ChildStdout>>,
}

impl Class {
    /// On a free port, or where the instructor's class was before.
    pub fn serve(instructor: &User, arguments: &str) -> Self {
        let listen = if arguments.contains("--listen") { "" } else { "--listen 127.0.0.1:0" };
        let (mut command, log) =
            (instructor.command(&format!("class serve {listen} {arguments}")), instructor.path("log"));
        let mut server = command.stdout(Stdio::piped()).stderr(std::fs::File::create(&log).unwrap()).spawn().unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut word = |start: &str| {
            let found =
                lines.find_map(|line| line.unwrap().split(' ').find(|word| word.starts_with(start)).map(str::to_owned));
            found.unwrap_or_else(|| panic!("the server ended: {}", std::fs::read_to_string(&log).unwrap()))
        };
        let (code, dashboard) = (word("v1/"), word("http"));
        Self { server, code, dashboard, http: http(), rest: lines }
    }

    /// The rest of the next line that it prints with `text`.
    fn prints(&mut self, text: &str) -> String {
        self.rest.find_map(|line| Some(line.unwrap().split_once(text)?.1.to_owned())).expect(text)
    }

    fn key(&self) -> &str {
        self.dashboard.split_once("#key=").unwrap().1
    }

    pub fn enrol(&self, learner: User, name: &str) -> User {
        learner
            .run(&format!("class join {} --name {}", self.code, shlex::try_quote(name).unwrap()))
            .exits(0)
            .says("instructor sees");
        learner
    }

    /// A GET when `body` is null.
    async fn call(&self, token: &str, route: &str, body: Value) -> (u16, Value) {
        self.call_at(token, &format!("v2/{route}"), body).await
    }

    async fn call_at(&self, token: &str, path: &str, body: Value) -> (u16, Value) {
        let url = format!("{}{path}", self.dashboard.split_once('#').unwrap().0);
        let request = if body.is_null() { self.http.get(url) } else { self.http.post(url).body(body.to_string()) };
        let response = request.bearer_auth(token).send().await.unwrap();
        (response.status().as_u16(), serde_json::from_str(&response.text().await.unwrap()).unwrap_or_default())
    }

    pub async fn order(&self, order: Value) {
        assert_eq!(self.call(self.key(), "orders", order).await, (200, Value::Null));
    }

    /// Reads the dashboard's feed until a frame `is_wanted`.
    pub async fn frame_with(&self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        let url = format!("{}v2/feed", self.dashboard.split_once('#').unwrap().0);
        crate::support::first_in_feed(&url, self.key(), is_wanted).await
    }

    /// Joins as a podlab would, and returns the token.
    async fn join(&self, name: &str) -> String {
        let token = format!("{name:_<32}");
        let (status, body) =
            self.call("", "join", json!({"secret": self.code.split('/').nth(2), "name": name, "token": token})).await;
        assert_eq!(status, 200, "{body}");
        token
    }
}

impl Drop for Class {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
        // A class comes back on the same port, so no other test may get it. This fails if a later server has it.
        let _ = reserve_port(reqwest::Url::parse(&self.dashboard).unwrap().port().unwrap());
    }
}

/// That the first step of memory-hog was passed with these points.
fn claim(sequence: u32, earned: u32) -> Value {
    let report = json!({"lab": {"lab": "memory-hog", "steps": [{"id": "observe", "earned": earned}]}});
    json!({"sentAt": 0, "entries": [{"sequence": sequence, "report": report}]})
}

/// One field of each learner's row in the grade book.
pub fn column(instructor: &User, field: &str) -> Value {
    let book = instructor.run("class export --format json").exits(0).json();
    book["learners"].as_array().unwrap().iter().map(|learner| learner[field].clone()).collect()
}

/// The folder of the instructor's only class.
pub fn folder_of(instructor: &User) -> PathBuf {
    std::fs::read_dir(instructor.path("state/classes")).unwrap().flatten().find(|it| it.path().is_dir()).unwrap().path()
}
