//! What grading costs podlab itself.

use std::time::{Duration, Instant};

use http::Method;
use serde_json::json;

use crate::Bench;
use crate::grading::{Listened, LiveLab};

const MOST_MEGABYTES: f64 = 40.0;
/// An allocator's own unevenness.
const FLAT_WITHIN: f64 = 1.05;
const EVERY_MAP: &str = "{object: configmaps -l many, fields: {data.text: {set: true}}}";
const SAMPLED: &str = "{can: {as: serviceaccount/default, verb: get, resource: pods}}";

fn read(process: u32, file: &str) -> String {
    std::fs::read_to_string(format!("/proc/{process}/{file}")).unwrap()
}

pub fn megabytes(process: u32, field: &str) -> f64 {
    let status = read(process, "status");
    let kibibytes =
        status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse::<f64>().ok());
    kibibytes.unwrap() * 1024.0 / 1e6
}

pub fn cpu_time(process: u32) -> Duration {
    Duration::from_nanos(read(process, "schedstat").split(' ').next().unwrap().parse().unwrap())
}

fn add_map(lab: &LiveLab, number: u64) {
    let metadata = json!({"name": format!("map-{number}"), "labels": {"many": "yes"}});
    lab.send(Method::POST, "", &json!({"metadata": metadata, "data": {"text": "x".repeat(1000)}}));
}

/// A real lab, with its watches, its timeline and its sampled counters.
pub fn while_grading(bench: &mut Bench) {
    let learner = bench.cluster().guest();
    let screen = Listened::to(&mut learner.command("run memory-hog --step fix"));
    screen.said("✓ It is the same program");
    learner.kubectl("set resources deployment/memory-hog --limits=memory=300Mi");
    screen.said("✓ It has taken its memory");
    let peak = megabytes(screen.process.0.id(), "VmHWM:");
    drop(screen);
    learner.run("clean").exits(0);
    bench.report("peak memory, grading memory-hog", &format!("{peak:.1} MB"), "40 MB", peak < MOST_MEGABYTES);
}

pub fn with_ten_times_the_objects(bench: &mut Bench) {
    let owner = bench.cluster();
    let [few, many] = [100, 1000].map(|count| {
        let lab = LiveLab::run(owner.guest(), owner, EVERY_MAP);
        let before = cpu_time(lab.screen.process.0.id());
        (0..count).for_each(|number| add_map(&lab, number));
        (0..2).for_each(|turn| _ = lab.flip(turn));
        let filled = cpu_time(lab.screen.process.0.id());
        (0..50).for_each(|turn| _ = lab.flip(turn));
        let cost = (
            megabytes(lab.screen.process.0.id(), "VmHWM:"),
            filled - before,
            cpu_time(lab.screen.process.0.id()) - filled,
        );
        lab.end();
        cost
    });
    let measured = format!("{:.1} MB against {:.1} MB", many.0, few.0);
    bench.report("memory, 1,000 objects to 100", &measured, "10 times", many.0 <= few.0 * 10.0);
    bench.report_ratio("CPU time for 50 changes, among 1,000 objects to 100", many.2, few.2, 10.0);
    bench.report_ratio("CPU time while they are created one by one", many.1, few.1, 10.0);
}

/// Each second, an object comes, another goes, a verdict turns round, and a check is sampled.
pub fn over_an_hour(bench: &mut Bench) {
    let owner = bench.cluster();
    let (lab, began, mut sizes) =
        (LiveLab::run(owner.guest(), owner, &format!("{EVERY_MAP}, {SAMPLED}")), Instant::now(), Vec::new());
    for turn in 0..=3600 {
        std::thread::sleep((began + Duration::from_secs(turn)).saturating_duration_since(Instant::now()));
        add_map(&lab, turn);
        if let Some(old) = turn.checked_sub(20) {
            lab.send(Method::DELETE, &format!("map-{old}"), &json!({}));
        }
        lab.flip(turn);
        // The pages of the program itself come and go as the kernel pleases.
        sizes.extend((turn > 0 && turn % 300 == 0).then(|| megabytes(lab.screen.process.0.id(), "RssAnon:")));
    }
    let peak = megabytes(lab.screen.process.0.id(), "VmHWM:");
    lab.end();
    let is_flat = sizes.iter().all(|size| *size <= sizes[0] * FLAT_WITHIN);
    let measured = format!("a peak of {peak:.1} MB; private memory every 5 min: {sizes:.1?}");
    bench.report("memory over an hour", &measured, "40 MB, and flat within 5%", peak < MOST_MEGABYTES && is_flat);
}
