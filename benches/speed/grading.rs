//! A live grading: how soon it hears of a change, and how quiet it is when there is none.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use http::Method;
use serde_json::{Value, json};

use crate::support::{Leg, Server, User, Wire, http};
use crate::{Bench, percentile};

const CHANGES: u64 = 60;
const IDLE: Duration = Duration::from_secs(30);
const POLL: &str =
    r#"eval "$("$0" env)"; while :; do kubectl get configmap it -o 'jsonpath={.data.state}'; echo; sleep 1; done"#;

/// A program whose lines are noted with the time at which they came.
pub struct Listened {
    pub process: Server,
    lines: Receiver<(Instant, String)>,
}

impl Listened {
    pub fn to(command: &mut Command) -> Self {
        let mut process =
            Server(command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let (output, (sender, lines)) = (BufReader::new(process.0.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send((Instant::now(), line)))
        });
        Self { process, lines }
    }

    pub fn said(&self, text: &str) -> Instant {
        let mut lines = std::iter::from_fn(|| self.lines.recv_timeout(Duration::from_mins(3)).ok());
        lines.find(|(_, line)| line.contains(text)).unwrap_or_else(|| panic!("it never said `{text}`")).0
    }
}

/// A lab that `podlab run` is grading and that never passes, with a quick way to change its ConfigMaps.
pub struct LiveLab {
    pub screen: Listened,
    pub user: User,
    maps: String,
    client: reqwest::Client,
    runtime: tokio::runtime::Runtime,
    _wire: Wire,
}

impl LiveLab {
    /// Its check `Flip` follows the ConfigMap `it`. It fails at first.
    pub fn run(user: User, owner: &User, more_checks: &str) -> Self {
        let checks =
            "{says: Flip, object: configmap/it, fields: {data.state: good}}, {object: configmap/never, exists: true}";
        let user = user.with_lab(
            "live",
            &format!("steps: [{{id: one, text: t, solutions: [none], checks: [{checks}, {more_checks}]}}]"),
        );
        let (screen, wire) = (Listened::to(&mut user.command("run live")), Wire::to_cluster_of(owner));
        screen.said("✗ Flip");
        let maps = format!("http://{}/api/v1/namespaces/{}/configmaps", wire.address, user.namespace());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let lab = Self { screen, user, maps, client: http(), runtime, _wire: wire };
        lab.send(Method::POST, "", &json!({"metadata": {"name": "it"}, "data": {"state": "bad"}}));
        lab
    }

    pub fn send(&self, method: Method, name: &str, body: &Value) {
        let media = if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let request = self.client.request(method, format!("{}/{name}", self.maps)).header("content-type", media);
        self.runtime
            .block_on(async { request.body(body.to_string()).send().await?.error_for_status()?.bytes().await })
            .unwrap();
    }

    /// Turns the verdict round, and returns the new state and how long podlab took to show it.
    pub fn flip(&self, turn: u64) -> (&'static str, Instant, Duration) {
        let (state, verdict) = if turn.is_multiple_of(2) { ("good", "✓ Flip") } else { ("bad", "✗ Flip") };
        let sent = Instant::now();
        self.send(Method::PATCH, "it", &json!({"data": {"state": state}}));
        (state, sent, self.screen.said(verdict) - sent)
    }

    pub fn end(self) {
        drop(self.screen);
        self.user.run("clean").exits(0);
    }
}

/// The clock starts as the change is sent, so the API server's own time counts against podlab.
pub fn latency(bench: &mut Bench) {
    let owner = bench.cluster();
    let lab = LiveLab::run(owner.guest(), owner, "");
    let poll = Listened::to(lab.user.program("sh").args(["-c", POLL, env!("CARGO_BIN_EXE_podlab")]));
    let measure = |turn: u64| {
        // So that changes fall evenly over the poll's second.
        std::thread::sleep(Duration::from_millis(turn * 617 % 1000));
        let (state, sent, own) = lab.flip(turn);
        (own, poll.said(state) - sent)
    };
    let (own, polled): (Vec<_>, Vec<_>) = (0..CHANGES).map(measure).unzip();
    drop(poll);
    lab.end();
    let (own, polled) = (percentile(95, own), percentile(95, polled));
    bench.report("change to verdict, p95", &format!("{own:.1?}"), "50 ms", own < Duration::from_millis(50));
    bench.report_ratio("change to verdict, p95, to a poll's", own, polled, 0.1);
}

pub fn idle_requests(bench: &mut Bench) {
    let owner = bench.cluster();
    let (wire, (sender, requests)) = (Wire::to_cluster_of(owner), mpsc::channel());
    let tapped = || {
        let sender = sender.clone();
        wire.tapped(move |request, leg, _| drop((leg == Leg::Asking).then(|| sender.send(request.to_owned()))))
    };
    let learner = tapped();
    let screen = Listened::to(&mut learner.command("run greedy-request --step fix"));
    screen.said("✗ It requests");
    let awaiting_a_kind = LiveLab::run(tapped(), owner, "{object: widgets.example.com/it, exists: true}");
    std::thread::sleep(Duration::from_secs(3));
    requests.try_iter().for_each(drop);
    std::thread::sleep(IDLE);
    let (renewals, others): (Vec<String>, Vec<String>) =
        requests.try_iter().partition(|request| request.contains("watch=1"));
    drop(screen);
    learner.run("clean").exits(0);
    awaiting_a_kind.end();
    let measured = format!("{} besides {} renewals, from two labs in {IDLE:?}", others.len(), renewals.len());
    bench.report("requests while idle", &measured, "none", others.is_empty() && !renewals.is_empty());
}
