//! How soon a control-plane lab starts from its saved machine, and what an exam with such labs costs.

use std::time::Duration;

use crate::{Bench, percentile, timed};

/// It has no setup of its own, and asks nothing of the cluster.
const LAB: &str = "{format: 1, title: T, domain: d, minutes: 1, debrief: d, needs: [control-plane],
    steps: [{id: one, text: t, checks: [{ask: q, answer: a}]}]}";
const GIB: f64 = 1024.0;

pub fn start_and_reset(bench: &mut Bench) {
    let owner = &bench.owner;
    owner.write("labs/test/bare.yaml", LAB);
    let run = |line: &str| timed(|| owner.run(&format!("--labs . --trust {line}")).exits(0));
    // This one downloads, so that the cold boot is timed without that.
    let mut first = owner.run_until("--labs . --trust start bare", "controlplane");
    let cold = timed(|| assert!(first.wait().unwrap().success()));
    let start = percentile(50, (0..3).map(|_| (run("clean --saved"), run("start bare")).1));
    let reset = percentile(50, (0..3).map(|_| run("reset")));
    let [stop, back] = ["stop", "start bare"].map(run);
    run("clean --saved");
    println!("       suspending it: {stop:.1?}, and coming back: {back:.1?}");

    for (what, time) in [("starting a control-plane lab", start), ("resetting it", reset)] {
        bench.report(what, &format!("{time:.1?}"), "10 s", time < Duration::from_secs(10));
        bench.report_ratio(&format!("{what}, to a cold boot"), time, cold, 0.1);
    }
}

pub fn exam(bench: &mut Bench) {
    let owner = bench.cluster();
    let home = owner.variables.iter().rfind(|(name, _)| *name == "PODLAB_HOME").unwrap().1.canonicalize().unwrap();
    let memory = || {
        let all = std::fs::read_dir("/proc").unwrap().flatten();
        let own =
            all.filter(|entry| std::fs::read_link(entry.path().join("cwd")).is_ok_and(|cwd| cwd.starts_with(&home)));
        let status = own.filter_map(|entry| std::fs::read_to_string(entry.path().join("status")).ok());
        let kibibytes = |status: String| status.split_once("VmRSS:")?.1.split_whitespace().next()?.parse::<f64>().ok();
        status.filter_map(kibibytes).sum::<f64>() / 1024.0
    };
    let disk = || {
        let said = owner.program("du").arg("-sm").arg(home.join("clusters")).output().unwrap().stdout;
        String::from_utf8(said).unwrap().split_whitespace().next().unwrap().parse::<f64>().unwrap()
    };
    // The first makes whichever machines this exam needs.
    for line in ["exam start --seed 1", "exam abandon"] {
        owner.run(line).exits(0);
    }
    let (mut start, mut peak) = (owner.command("exam start --seed 1 --json"), 0.0_f64);
    let mut start = start.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null()).spawn().unwrap();
    let time = timed(|| {
        while start.try_wait().unwrap().is_none() {
            peak = peak.max(memory());
            std::thread::sleep(Duration::from_millis(500));
        }
    });
    assert!(start.wait().unwrap().success());
    let used = disk();
    owner.run("exam abandon").exits(0);

    bench.report("setting an exam up", &format!("{time:.0?}"), "5 min", time < Duration::from_mins(5));
    for (what, mebibytes) in [("an exam's peak memory", peak), ("an exam's disk, with the saved guests", used)] {
        bench.report(what, &format!("{:.1} GiB", mebibytes / GIB), "10 GiB", mebibytes <= 10.0 * GIB);
    }
}
