//! This podlab against an earlier one, which `PODLAB_BENCH_RELEASE` names.

use std::time::Duration;

use crate::support::{Ran, User};
use crate::verify::CORE;
use crate::{Bench, timed};

/// Times `line` for this podlab and then for the earlier one, each on a cluster of its own that `before` may start.
fn compare(bench: &mut Bench, what: &str, user: impl Fn() -> User, [before, line]: [&str; 2], most: f64) {
    let Ok(release) = std::env::var("PODLAB_BENCH_RELEASE") else {
        return println!("       {what}: no release is named");
    };
    bench.owner.run("cluster down").exits(0);
    let [own, earlier]: [Duration; 2] = [env!("CARGO_BIN_EXE_podlab"), &release].map(|podlab| {
        let user = user().with("PODLAB_PROVIDER", "builtin");
        // The release has no mutants to leave out.
        let is_known = |word: &&str| podlab != release || *word != "--no-mutants";
        let run = |line: &str| Ran::from(user.program(podlab).args(line.split(' ').filter(is_known)).output().unwrap());
        let (prepared, mut ran) = (run(before), None);
        let time = timed(|| ran = Some(run(line)));
        [run("cluster down"), prepared].into_iter().chain(ran).for_each(|ran| drop(ran.exits(0)));
        time
    });
    bench.report_ratio(what, own, earlier, most);
}

pub fn first_demo(bench: &mut Bench) {
    let with_no_cache = || User::new().with("PODLAB_CACHE", "cache");
    compare(bench, "the first demo, to the release's", with_no_cache, ["--version", "demo"], 1.25);
}

pub fn core_labs(bench: &mut Bench) {
    let line = format!("verify --no-mutants {}", CORE.join(" "));
    compare(bench, "verify of the core labs, to the release's", User::new, ["cluster up", &line], 1.0);
}
