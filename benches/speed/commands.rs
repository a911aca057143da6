//! Whole commands, from the start of the process to its end.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use crate::support::{Server, User};
use crate::{Bench, percentile, timed};

const MANY_LABS: usize = 1000;
const ASK_DNS: &str = "node node1 -- nslookup -type=a kubernetes.default.svc.cluster.local 10.96.0.10";

/// `PODLAB_BENCH_BOOT` is the baseline: a command that starts a cluster, and says `Node ready`.
pub fn boot(bench: &mut Bench) {
    bench.cluster();
    let (script, mut own, mut baseline) = (std::env::var("PODLAB_BENCH_BOOT").ok(), Vec::new(), Vec::new());
    let mut dns = Vec::new();
    for _ in 0..3 {
        bench.owner.run("cluster down").exits(0);
        if let Some(script) = &script {
            let (user, mut running) = (User::new(), None);
            baseline
                .push(timed(|| running = Some(Server::start(user.program("sh").args(["-c", script]), "Node ready"))));
        }
        own.push(timed(|| bench.owner.run("cluster up").exits(0)));
        dns.push(timed(|| bench.owner.run(ASK_DNS).exits(0)));
    }
    let slowest = percentile(100, dns);
    bench.report("from then to an answer from DNS", &format!("{slowest:.1?}"), "3 s", slowest < Duration::from_secs(3));
    match script {
        Some(_) => bench.report_ratio("to a Ready node", percentile(50, own), percentile(50, baseline), 0.25),
        None => println!("       to a Ready node: {:.1?}, with no baseline", percentile(50, own)),
    }
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Copies of the built-in labs, enough to make up the number.
fn with_many_labs(user: User) -> User {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let labs: Vec<PathBuf> = files(&root.join("labs")).iter().flat_map(|track| files(track)).collect();
    for (number, lab) in (labs.len()..MANY_LABS).zip(labs.iter().cycle()) {
        user.write(&format!("labs/many/lab-{number}.yaml"), &std::fs::read_to_string(lab).unwrap());
    }
    assert!(user.program("cp").arg("-r").arg(root.join("manifests")).arg(".").status().unwrap().success());
    user.with("PODLAB_LABS", ".")
}

pub fn list(bench: &mut Bench) {
    let [learner, author] =
        [bench.cluster().guest(), with_many_labs(User::new())].map(|user| user.with("PODLAB_CACHE", "cache"));
    learner.run("start greedy-request --no-wait").exits(0);
    for (what, user, line, most_at_first, most) in [
        ("list", &learner, "list", 20, 20),
        ("hint", &learner, "hint", 20, 20),
        ("list, 1,000 labs", &author, "list", 1000, 200),
    ] {
        let once = || timed(|| user.run(line).exits(0));
        let (first, median) = (once(), percentile(50, (0..21).map(|_| once())));
        for (what, time, most) in [(&*format!("the first {what}"), first, most_at_first), (what, median, most)] {
            bench.report(what, &format!("{time:.1?}"), &format!("{most} ms"), time < Duration::from_millis(most));
        }
    }
    learner.run("clean").exits(0);
}

/// kubectl with no podlab before it.
fn plain_kubectl(owner: &User, arguments: &str) -> Command {
    let found = owner
        .program("sh")
        .args(["-c", r#"eval "$("$0" env)"; command -v kubectl"#, env!("CARGO_BIN_EXE_podlab")])
        .output();
    let mut kubectl = owner.program(String::from_utf8(found.unwrap().stdout).unwrap().trim());
    kubectl.args(arguments.split(' ')).args(["--kubeconfig", "own-kubeconfig"]);
    owner.write("own-kubeconfig", &owner.kubectl("config view --raw"));
    kubectl
}

pub fn why(bench: &mut Bench) {
    let (owner, mut rounds) = (bench.cluster(), Vec::new());
    for line in [
        "create namespace fifty",
        "-n fifty create deployment running --image=busybox:1.37 --replicas=5 -- httpd -f",
        "-n fifty expose deployment running --port=80",
        "-n fifty rollout status deployment/running --timeout=5m",
        "-n fifty create deployment pending --image=busybox:1.37 --replicas=0",
        "-n fifty set resources deployment/pending --requests=cpu=64",
        "-n fifty scale deployment/pending --replicas=45",
        "-n fifty wait deployment/pending --for=jsonpath={.status.replicas}=45",
    ] {
        owner.kubectl(line);
    }
    let mut kubectl = plain_kubectl(owner, "get all -n fifty");
    for _ in 0..9 {
        let baseline = timed(|| assert!(kubectl.output().unwrap().status.success()));
        rounds.push([baseline, timed(|| owner.run("why -n fifty").exits(0).says("no room"))]);
    }
    owner.kubectl("delete namespace fifty");
    let [baseline, why] = [0, 1].map(|column| percentile(50, rounds.iter().map(|round| round[column])));
    bench.report_ratio("why on 50 pods, to kubectl get all", why, baseline, 3.0);
}

pub fn start_and_stop(bench: &mut Bench) {
    let (owner, mut rounds) = (bench.cluster(), Vec::new());
    let mut kubectl = plain_kubectl(owner, "get pods");
    for _ in 0..9 {
        let baseline = timed(|| assert!(kubectl.output().unwrap().status.success()));
        let [start, stop] = ["start greedy-request --no-wait", "stop"].map(|line| timed(|| owner.run(line).exits(0)));
        rounds.push([baseline, start, stop]);
        owner.run("clean").exits(0);
    }
    let [baseline, start, stop] = [0, 1, 2].map(|column| percentile(50, rounds.iter().map(|round| round[column])));
    bench.report_ratio("start --no-wait, to kubectl get pods", start, baseline, 3.0);
    bench.report_ratio("stop, to kubectl get pods", stop, baseline, 3.0);
}
