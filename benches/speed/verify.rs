//! `podlab verify`, against a script that plays the same cases, and against itself with one job.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;

use crate::support::{Ran, User};
use crate::{Bench, timed};

pub const CORE: [&str; 3] = ["memory-hog", "cpu-throttle", "greedy-request"];
/// Half from the course and half from the CKA track. None needs the node to itself.
const TWELVE: &str = "units limit-becomes-request qos-classes quota-blocks readiness previous-logs \
    cka-access-review cka-least-privilege cka-cluster-ip cka-cronjob cka-headless cka-rollback";

/// User and system time of the whole machine, over its cores.
fn busy_time() -> Duration {
    let stat = std::fs::read_to_string("/proc/stat").unwrap();
    let ticks: u64 = stat.split_whitespace().skip(1).take(3).map(|field| field.parse::<u64>().unwrap()).sum();
    Duration::from_millis(ticks * 10) / std::thread::available_parallelism().unwrap().get() as u32
}

/// Also says how busy the cores were, which is the least time that the same work could take.
fn profiled(what: &str, work: impl FnOnce()) -> Duration {
    let (before, time) = (busy_time(), timed(work));
    println!("       {what}: {time:.0?}, with every core busy for {:.0?}", busy_time() - before);
    time
}

/// The time, and each case with its status.
fn verify(owner: &User, arguments: &str) -> (Duration, BTreeSet<String>) {
    let mut report = Value::Null;
    let time = profiled(&format!("verify {:.30}", arguments), || {
        report = owner.run(&format!("verify --json {arguments}")).json()
    });
    let cases = report["cases"].as_array().unwrap().iter();
    (time, cases.map(|case| format!("{} {} {}", case["status"], case["lab"], case["case"])).collect())
}

fn play_by_script(owner: &User, lab: &str) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: String| {
        std::fs::read_to_string(root.join(path))
            .unwrap()
            .replace("{{ cores }}", "4")
            .replace("{{ node.name }}", "node1")
    };
    owner.write("manifest.yaml", &read(format!("manifests/{lab}.yaml")));
    let fix = &serde_saphyr::from_str::<Value>(&read(format!("labs/resources/{lab}.yaml"))).unwrap()["steps"][1];
    for kind in ["solutions", "cheats"] {
        for (number, case) in fix[kind].as_array().unwrap().iter().enumerate() {
            let kind = if (kind, number) == ("solutions", 0) { "walkthrough" } else { kind };
            let mut script = owner.program("bash");
            script.arg(root.join("benches/speed/baseline.sh")).args([env!("CARGO_BIN_EXE_podlab"), lab, kind]);
            Ran::from(script.arg(case["run"].as_str().unwrap()).output().unwrap()).exits(0);
        }
    }
}

pub fn against_a_script(bench: &mut Bench) {
    let owner = bench.cluster();
    let (own, cases) = verify(owner, &format!("--no-mutants {}", CORE.join(" ")));
    assert!(cases.iter().all(|case| case.starts_with("\"passed")), "{cases:?}");
    let baseline = profiled("the script", || CORE.iter().for_each(|lab| play_by_script(owner, lab)));
    bench.report_ratio("verify of the core labs, to a script", own, baseline, 0.5);
}

pub fn against_one_job(bench: &mut Bench) {
    let owner = bench.cluster();
    let [(own, cases), (alone, same_cases)] =
        ["--jobs 3 ", "--jobs 1 "].map(|jobs| verify(owner, &format!("--no-mutants {jobs}{TWELVE}")));
    println!(
        "       verify of 12 labs, to --jobs 1: {own:.0?} against {alone:.0?}, {:.2}",
        own.div_duration_f64(alone)
    );
    let differences: Vec<_> = cases.symmetric_difference(&same_cases).collect();
    let passed = cases.iter().filter(|case| case.starts_with("\"passed")).count();
    let measured = format!("{passed} of {} passed, and these differ: {differences:?}", cases.len());
    bench.report("their verdicts", &measured, "the same", differences.is_empty());
}

pub fn with_mutants(bench: &mut Bench) {
    let owner = bench.cluster();
    let times = |lab| ["", "--no-mutants "].map(|flag| verify(owner, &format!("{flag}{lab}")).0);
    let mut times = Vec::from_iter(TWELVE.split_whitespace().map(times));
    times.sort_by(|a, b| a[0].div_duration_f64(a[1]).total_cmp(&b[0].div_duration_f64(b[1])));
    let [with, without] = times[times.len() / 2];
    bench.report_ratio("verify of the median lab of 12, to that without mutants", with, without, 2.0);
}
