//! The workspace's terminals, over real WebSockets and pseudo-terminals.

use std::time::{Duration, Instant};

use futures::future::join_all;

use crate::memory::megabytes;
use crate::support::{Socket, Workspace};
use crate::{Bench, percentile};

const TERMINALS: u32 = 100;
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
