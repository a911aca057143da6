//! 500 learners each report once a second for a minute to a real `podlab class serve`, while a dashboard reads.
//!
//! The learners speak HTTP by hand, so that the machine's time goes to the server. Linux only: memory is read from /proc.

use std::error::Error;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, ExitCode, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const LEARNERS: u32 = 500;
const REPORTS: u32 = 60;
const P99_TARGET: Duration = Duration::from_millis(250);
const MEMORY_TARGET_MB: u64 = 100;

/// Dropping it is `kill -9`.
struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Connection(BufReader<TcpStream>);

impl Connection {
    fn open(address: &str) -> Result<Self> {
        let stream = TcpStream::connect(address)?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        Ok(Self(BufReader::new(stream)))
    }

    /// Sends a request, and returns the length of the answer's body, which is next to be read.
    fn ask(&mut self, line: &str, token: &str, header: &str, body: &str) -> Result<usize> {
        let head =
            format!("{line}\r\nhost: class\r\nauthorization: Bearer {token}\r\n{header}content-length: {}", body.len());
        self.0.get_mut().write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
        let head: Vec<String> =
            self.0.by_ref().lines().map_while(|line| line.ok().filter(|line| !line.is_empty())).collect();
        if head.first().is_none_or(|status| !status.contains(" 200 ")) {
            return Err(format!("{line}: {head:?}").into());
        }
        Ok(head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok()).unwrap_or(0))
    }

    fn call(&mut self, line: &str, token: &str, header: &str, body: &str) -> Result<Vec<u8>> {
        let mut answer = vec![0; self.ask(&format!("{line} HTTP/1.1"), token, header, body)?];
        self.0.read_exact(&mut answer)?;
        Ok(answer)
    }
}

fn token(learner: u32) -> String {
    format!("{learner:064}")
}

/// As a guided screen does, beside its reports.
fn wait_for_bulletins(address: &str, learner: u32) -> Result<()> {
    let (mut connection, mut after) = (Connection::open(address)?, String::new());
    loop {
        let heard: Value =
            serde_json::from_slice(&connection.call("GET /v2/bulletin", &token(learner), &after, "")?)?;
        after = format!("podlab-after: {}\r\n", heard["tag"].as_str().unwrap_or_default());
    }
}

/// When each report is due. Latency counts from then, so a server that holds a learner up cannot hide it.
fn due(start: Instant, learner: u32, report: u32) -> Instant {
    start + Duration::from_secs((report - 1).into()) + Duration::from_secs(learner.into()) / LEARNERS
}

/// Each report has a failing check with its evidence, and a result whose `seconds` is the report's number.
fn learn(address: &str, learner: u32, start: Instant) -> Result<()> {
    let check = json!({"position": 1, "role": "task", "verdict": "fail", "says": "It has taken its memory, and stays up for 10 s",
        "expected": "Ready, with at least 145Mi, for 10 s", "observed": "pod/memory-hog-5c4767c9d7-6xzdn: OOMKilled (137) after N s, limit 100Mi"});
    let body = json!({"sentAt": 0, "entries": [
        {"sequence": "N", "report": {"lab": {"lab": "memory-hog", "steps": [{"id": "observe", "earned": 1, "seconds": "N"}]}}},
        {"sequence": "N", "report": {"activity": {"lab": "memory-hog", "step": "fix", "since": 0, "checks": [check]}}},
    ]});
    let (body, mut connection) = (body.to_string().replace("\"N\"", "N"), Connection::open(address)?);
    for report in 1..=REPORTS {
        thread::sleep(due(start, learner, report).saturating_duration_since(Instant::now()));
        connection.call("POST /v2/reports", &token(learner), "", &body.replace('N', &report.to_string()))?;
    }
    Ok(())
}

#[derive(Deserialize)]
struct Frame {
    learners: Vec<Shown>,
}

#[derive(Deserialize)]
struct Shown {
    number: u32,
    results: Vec<Lab>,
}

#[derive(Deserialize)]
struct Lab {
    steps: [Step; 1],
}

#[derive(Deserialize)]
struct Step {
    seconds: u32,
}

/// For each report, how long it was until the dashboard had it or a later one.
fn watch(address: &str, key: &str, start: Instant) -> Result<Vec<Duration>> {
    let (mut feed, mut seen, mut latencies) = (Connection::open(address)?, vec![0; LEARNERS as usize + 1], Vec::new());
    // HTTP/1.0, so that the frames come unchunked.
    feed.ask("GET /v2/feed HTTP/1.0", key, "", "")?;
    for line in feed.0.lines() {
        for Shown { number, results } in serde_json::from_str::<Frame>(&line?)?.learners {
            let Some(Lab { steps: [Step { seconds: latest }] }) = results.first() else { continue };
            let before = std::mem::replace(&mut seen[number as usize], *latest);
            latencies.extend((before + 1..=*latest).map(|report| due(start, number, report).elapsed()));
        }
        if latencies.len() == (LEARNERS * REPORTS) as usize || start.elapsed() > Duration::from_mins(5) {
            break;
        }
    }
    Ok(latencies)
}

fn main() -> Result<ExitCode> {
    rustix::process::setrlimit(
        rustix::process::Resource::Nofile,
        rustix::process::Rlimit { current: Some(4096), maximum: Some(4096) },
    )?;
    let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let podlab = |line: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_podlab"));
        command.args(line.split(' ')).env_clear().env("PODLAB_HOME", home.path()).env("PODLAB_CACHE", home.path());
        command
    };
    let mut server = Server(podlab("class serve memory-hog --listen 127.0.0.1:0").stdout(Stdio::piped()).spawn()?);
    let said = BufReader::new(server.0.stdout.take().ok_or("no output")?)
        .lines()
        .take(3)
        .collect::<std::io::Result<Vec<_>>>()?
        .join(" ");
    let code: Vec<&str> =
        said.split(' ').find(|word| word.starts_with("v1/")).ok_or("no join code")?.split('/').collect();
    let (address, key) = (code[1], said.split_once("#key=").ok_or("no dashboard")?.1);
    let mut first = Connection::open(address)?;
    for learner in 1..=LEARNERS {
        let join = json!({"secret": code[2], "name": format!("Learner {learner}"), "token": token(learner)});
        first.call("POST /v2/join", "", "", &join.to_string())?;
        let address = address.to_owned();
        thread::spawn(move || wait_for_bulletins(&address, learner));
    }

    let start = Instant::now() + Duration::from_secs(3);
    let mut latencies = thread::scope(|scope| {
        let learners: Vec<_> =
            (1..=LEARNERS).map(|learner| scope.spawn(move || learn(address, learner, start))).collect();
        let latencies = watch(address, key, start);
        learners.into_iter().try_for_each(|learner| learner.join().map_err(|_| "a learner panicked")?).and(latencies)
    })?;
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.0.id()))?;
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<u64>().ok());
    let megabytes = peak.ok_or("no figure for memory")? * 1024 / 1_000_000;
    // User and system time, in hundredths of a second.
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", server.0.id()))?;
    let ticks: u64 = stat.split(' ').skip(13).take(2).filter_map(|field| field.parse::<u64>().ok()).sum();
    drop(server);

    let book: Value = serde_json::from_slice(&podlab("class export --format json").output()?.stdout)?;
    let kept: u64 =
        book["learners"].as_array().into_iter().flatten().filter_map(|learner| learner["seconds"].as_u64()).sum();
    latencies.sort();
    let percentile = |percent: usize| {
        latencies.get((latencies.len() * percent).div_ceil(100).saturating_sub(1)).copied().unwrap_or(Duration::MAX)
    };
    let sent = u64::from(LEARNERS * REPORTS);
    println!("reports: {sent} acknowledged, {} on the dashboard, {kept} on the disk after kill -9", latencies.len());
    println!(
        "report to dashboard: median {:.0?}, p99 {:.0?} (target {P99_TARGET:?}), worst {:.0?}",
        percentile(50),
        percentile(99),
        percentile(100)
    );
    println!("server's peak memory: {megabytes} MB (target {MEMORY_TARGET_MB} MB); its CPU time: {} s", ticks / 100);
    let is_met =
        percentile(99) < P99_TARGET && megabytes < MEMORY_TARGET_MB && [kept, latencies.len() as u64] == [sent; 2];
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
