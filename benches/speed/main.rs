//! podlab and its baselines, side by side on one built-in cluster. Linux only.
//!
//! `cargo bench --bench speed -- NAME…` runs some of the benchmarks. With no name, all but `soak` run.

mod addons;
mod commands;
mod control_plane;
mod grading;
mod memory;
mod reboot;
mod release;
#[path = "../../tests/support/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod support;
mod verify;
mod web;
mod work;
mod workbench;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use self::support::User;

type Benchmark = fn(&mut Bench);

const BENCHMARKS: [(&str, Benchmark); 22] = [
    ("boot", commands::boot),
    ("reboot", reboot::against_the_first_boot),
    ("addons", addons::idle_and_enforcing),
    ("list", commands::list),
    ("start", commands::start_and_stop),
    ("work", work::stop_and_come_back),
    ("why", commands::why),
    ("verdict", grading::latency),
    ("idle", grading::idle_requests),
    ("memory", memory::while_grading),
    ("scale", memory::with_ten_times_the_objects),
    ("workbench", workbench::shell),
    ("web", web::terminals),
    ("shells", web::class_shells),
    ("core", verify::against_a_script),
    ("jobs", verify::against_one_job),
    ("mutants", verify::with_mutants),
    ("control-plane", control_plane::start_and_reset),
    ("exam", control_plane::exam),
    ("release-demo", release::first_demo),
    ("release-core", release::core_labs),
    ("soak", memory::over_an_hour),
];

pub struct Bench {
    owner: User,
    misses: usize,
}

impl Bench {
    /// The cluster's owner, once it has nothing else to do.
    fn cluster(&self) -> &User {
        self.owner.run("cluster up").exits(0);
        self.owner.kubectl("-n kube-system rollout status deployment/coredns --timeout=5m");
        &self.owner
    }

    fn report(&mut self, what: &str, measured: &str, target: &str, is_met: bool) {
        println!("{} {what}: {measured} (target: {target})", if is_met { "met   " } else { "MISSED" });
        self.misses += usize::from(!is_met);
    }

    fn report_ratio(&mut self, what: &str, own: Duration, baseline: Duration, most: f64) {
        let ratio = own.div_duration_f64(baseline);
        self.report(
            what,
            &format!("{own:.1?} against {baseline:.1?}, {ratio:.3}"),
            &format!("{most:.2}"),
            ratio <= most,
        );
    }
}

impl Drop for Bench {
    fn drop(&mut self) {
        if std::env::var_os("PODLAB_BENCH_HOME").is_none() {
            self.owner.run("cluster down");
        }
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let began = Instant::now();
    work();
    began.elapsed()
}

fn percentile(percent: usize, times: impl IntoIterator<Item = Duration>) -> Duration {
    let mut times: Vec<Duration> = times.into_iter().collect();
    times.sort();
    times[(times.len() * percent).div_ceil(100) - 1]
}

fn main() -> ExitCode {
    let named: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(unknown) = named.iter().find(|name| BENCHMARKS.iter().all(|(known, _)| known != name)) {
        eprintln!("there is no benchmark `{unknown}`; there are {}", BENCHMARKS.map(|(name, _)| name).join(", "));
        return ExitCode::FAILURE;
    }
    let mut owner = User::new().with("PODLAB_PROVIDER", "builtin");
    owner.variables.extend(std::env::var_os("PODLAB_BENCH_HOME").map(|home| ("PODLAB_HOME", home.into())));
    let mut bench = Bench { owner, misses: 0 };
    for (name, benchmark) in BENCHMARKS {
        if named.iter().any(|wanted| wanted == name) || named.is_empty() && name != "soak" {
            benchmark(&mut bench);
        }
    }
    if bench.misses == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
