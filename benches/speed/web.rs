//! The workspace's terminals, over real WebSockets and pseudo-terminals.

use std::time::{Duration, Instant};

use futures::future::join_all;
use serde_json::{Value, json};

use crate::memory::megabytes;
use crate::support::{Server, Socket, Workspace, http};
use crate::{Bench, percentile};

const TERMINALS: u32 = 100;
const LEARNERS: usize = 20;
const KEYS: usize = 100;
/// A fast typist's.
const KEY_PAUSE: Duration = Duration::from_millis(100);

async fn ready(workspace: &Workspace, number: u32) -> Socket {
    let mut terminal = workspace.terminal(number).await;
    // Enough output to fill what the server keeps of each.
    terminal.type_in("seq 50000; echo ready $((1 + 1))\r").await;
    terminal.shows("ready 2").await;
    terminal.type_in("#").await;
    terminal.shows("#").await;
    terminal
}

async fn echoes(terminal: &mut Socket) -> Vec<Duration> {
    let mut times = Vec::new();
    for key in ('a'..='z').cycle().take(KEYS).map(String::from) {
        let began = Instant::now();
        terminal.type_in(&key).await;
        terminal.shows(&key).await;
        times.push(began.elapsed());
        tokio::time::sleep(KEY_PAUSE).await;
    }
    times
}

pub fn terminals(bench: &mut Bench) {
    let learner = bench.cluster().guest();
    learner.run("start memory-hog").exits(0);
    let workspace = Workspace::serve(&learner, "--no-open");
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let (alone, together) = runtime.block_on(async {
        let mut terminals = vec![ready(&workspace, 1).await];
        let alone = echoes(&mut terminals[0]).await;
        for number in 2..=TERMINALS {
            terminals.push(ready(&workspace, number).await);
        }
        terminals[0].type_in("\r#").await;
        terminals[0].shows("#").await;
        (alone, join_all(terminals.iter_mut().map(echoes)).await.concat())
    });
    let memory = megabytes(workspace.server.0.id(), "VmHWM:");
    drop(workspace);
    learner.run("stop --wait").exits(0);

    for (what, time, most) in [
        ("a key to its echo, p95", percentile(95, alone), 30),
        ("the same with 100 terminals, p99", percentile(99, together), 100),
    ] {
        bench.report(what, &format!("{time:.1?}"), &format!("{most} ms"), time < Duration::from_millis(most));
    }
    bench.report("the workspace's peak memory with them", &format!("{memory:.0} MB"), "150 MB", memory < 150.0);
}

/// Joins as a browser does, and returns the learner's terminal once it has a prompt.
async fn learner(workspace: &str, secret: &str, number: usize) -> Socket {
    let (http, token) = (http(), format!("{number:032}"));
    let join = json!({"secret": secret, "name": format!("Learner {number}"), "token": token});
    http.post(format!("http://{workspace}/v1/join")).body(join.to_string()).send().await.unwrap();
    let mut feed = http.get(format!("http://{workspace}/v1/feed")).bearer_auth(&token).send().await.unwrap();
    let mut frame = Value::Null;
    while frame["lab"].is_null() {
        assert!(frame["ending"].is_null() && frame["trouble"].is_null(), "{frame}");
        frame = serde_json::from_slice(&feed.chunk().await.unwrap().unwrap()).unwrap_or_default();
    }
    let mut terminal = Socket::open(workspace, &token, 1).await;
    terminal.shows("(night-job)").await;
    terminal
}

pub fn class_shells(bench: &mut Bench) {
    let instructor = bench.cluster();
    instructor.run("cluster up --nodes 2").exits(0);
    let labs = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/class");
    let mut serve =
        instructor.command(&format!("class serve --shared --trust --labs {labs} night-job --listen 127.0.0.1:0"));
    let (server, link) = Server::start(&mut serve, "learners open:  http://");
    let (workspace, secret) = link.split_once("/#join=").unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let before = megabytes(server.0.id(), "RssAnon:");
    let (ready, times, after) = runtime.block_on(async {
        let began = Instant::now();
        let mut terminals = join_all((1..=LEARNERS).map(|number| learner(workspace, secret, number))).await;
        let ready = began.elapsed();
        // In turn, since an emulated node takes seconds to start one kubectl.
        for terminal in &mut terminals {
            terminal.type_in("k get cronjobs -o name\r").await;
            terminal.shows("cronjob.batch/report").await;
            terminal.type_in("#").await;
            terminal.shows("#").await;
        }
        let times = join_all(terminals.iter_mut().map(echoes)).await.concat();
        (ready, times, megabytes(server.0.id(), "RssAnon:"))
    });
    let memory = megabytes(server.0.id(), "VmHWM:");
    let running = instructor
        .kubectl("get pods -A --field-selector=metadata.name=shell,status.phase=Running -o name")
        .lines()
        .count();

    let echo = percentile(95, times);
    let measured = format!(
        "{running}, all ready in {ready:.0?}, with an echo's p95 at {echo:.0?} and the server at {memory:.0} MB, of which \
         each learner adds {:.2} MB",
        (after - before) / LEARNERS as f64
    );
    bench.report("a class's shells at once on two nodes", &measured, &LEARNERS.to_string(), running == LEARNERS);
    bench.owner.run("class end --yes").exits(0);
    bench.owner.run("cluster up --nodes 1").exits(0);
}
