//! What it costs to save a learner's work, and to come back to it.

use std::time::Duration;

use crate::{Bench, percentile, timed};

const OBJECTS: usize = 50;
const LAB: &str = "memory-hog";

pub fn stop_and_come_back(bench: &mut Bench) {
    let learner = bench.cluster().guest();
    let run = |line: &str| timed(|| learner.run(line).exits(0));
    let map = |n| format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: m{n}}}, data: {{n: '{n}'}}}}");
    learner.write("maps.yaml", &(0..OBJECTS).map(map).collect::<Vec<_>>().join("\n---\n"));
    let mut rounds = Vec::new();
    for _ in 0..5 {
        let fresh = run(&format!("start {LAB} --seed 1"));
        learner.kubectl("create -f maps.yaml");
        let stop = run("stop");
        // The cluster takes seconds to delete the namespace, whose name the lab comes back with.
        run("clean");
        let back = run(&format!("start {LAB}"));
        learner.kubectl(&format!("set resources deployment/{LAB} --limits=memory=200Mi"));
        run("clean");
        let back_with_rollout = run(&format!("start {LAB}"));
        run("clean --saved");
        rounds.push([fresh, stop, back, back_with_rollout]);
    }
    let [fresh, stop, back, back_with_rollout] =
        [0, 1, 2, 3].map(|column| percentile(50, rounds.iter().map(|round| round[column])));
    bench.report("stop, with 50 objects to save", &format!("{stop:.1?}"), "0.5 s", stop < Duration::from_millis(500));
    bench.report_ratio("coming back to 50 objects, to a fresh start", back, fresh, 1.2);
    bench.report_ratio("coming back to a rollout too, to a fresh start", back_with_rollout, fresh, 1.2);
}
