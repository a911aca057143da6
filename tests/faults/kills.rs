//! `kill -9` just before or just after a request, at points drawn from all that a learner's commands send.
//!
//! `PODLAB_KILL_POINTS` says how many, and `PODLAB_KILL_SEED` which.

use std::collections::HashSet;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Stdio};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::support::{Leg, User, Wire, alone, eventually, owner};

const SHORT_FORM: usize = 9;
const AT_ONCE: usize = 10;
const LOOK_ALIKE: &str = "podlab-wide-0a1b2";

/// It makes every kind of change that the journal knows, under names of its own so that many can run at once.
const LAB: &str = "needs: [cluster-wide], setup: [wide.yaml],
    nodes: [{name: '{{ node.name }}', labels: {'{{ namespace }}': x}, taints: ['{{ namespace }}=x:PreferNoSchedule']}],
    learner: {creates: ['priorityclass/{{ namespace }}-theirs']},
    outcome: [{pods: deployment/app, condition: {type: PodScheduled, status: false}}],
    steps: [{id: one, text: t, checks: [{ask: q, answer: a}]},
      {id: two, text: t, solutions: [none], checks: [{object: 'priorityclass/{{ namespace }}-theirs', exists: true}]},
      {id: three, text: t, solutions: [none], checks: [{object: configmap/never, exists: true}]}]";
const MANIFEST: &str = "
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: '{{ namespace }}'}, value: 1}
---
{apiVersion: v1, kind: Namespace, metadata: {name: '{{ namespace }}-more'}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {selector: {matchLabels: {app: a} }, template: {
  metadata: {labels: {app: a} }, spec: {nodeSelector: {no-such: node}, containers: [{name: a, image: none}]} } } }";

/// Setup, grading and cleanup.
const COMMANDS: [&str; 3] = ["start wide", "check", "stop --wait"];

/// A command, and how many different things it has sent or heard when it dies.
type Point = (usize, usize);

#[derive(Default)]
struct Trap {
    victim: Option<Child>,
    /// Polling repeats a request any number of times, so only the first counts. So does a watch, which may never begin.
    seen: HashSet<(String, Leg)>,
    springs_at: Option<usize>,
}

struct Learner {
    user: User,
    trap: Arc<Mutex<Trap>>,
}

impl Learner {
    fn new(wire: &Wire) -> Self {
        let trap = Arc::new(Mutex::new(Trap::default()));
        let armed = trap.clone();
        let user = wire.tapped(move |request, leg, bytes| {
            let Trap { victim: Some(victim), seen, springs_at } = &mut *armed.lock().unwrap() else { return };
            let path = request.split('?').next().unwrap().to_owned();
            if !request.contains("watch=") && seen.insert((path, leg)) && *springs_at == Some(seen.len()) {
                victim.kill().unwrap();
                bytes.clear();
            }
        });
        user.write("manifests/wide.yaml", MANIFEST);
        Self { user: user.with_lab("wide", LAB).with("PODLAB_ALLOW_CLUSTER_CHANGES", "1"), trap }
    }

    /// Returns how many points it passed.
    fn run(&self, command: usize, springs_at: Option<usize>) -> usize {
        {
            let mut trap = self.trap.lock().unwrap();
            let victim = self.user.command(COMMANDS[command]).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
            *trap = Trap { victim: Some(victim.unwrap()), seen: HashSet::new(), springs_at };
        }
        let ended = || self.trap.lock().unwrap().victim.as_mut().unwrap().try_wait().unwrap();
        eventually(|| ended().map(drop).ok_or_else(|| format!("`{}` still runs", COMMANDS[command])));
        let status = ended().unwrap();
        assert_eq!(
            (status.success(), status.signal()),
            (springs_at.is_none(), springs_at.map(|_| 9)),
            "{command}, {springs_at:?}"
        );
        std::mem::take(&mut *self.trap.lock().unwrap()).seen.len()
    }

    /// What the learner does before each command.
    fn lead_up_to(&self, command: usize) {
        if command == 1 {
            self.user.run("answer a").exits(0);
            self.user.run("check").exits(0);
            self.user.kubectl(&format!("create priorityclass {}-theirs", self.user.namespace()));
        }
    }

    fn earned(&self) -> u64 {
        let labs = self.user.run("list --json").exits(0).json();
        labs.as_array().unwrap().iter().filter_map(|lab| lab["progress"]["earned"].as_u64()).sum()
    }

    fn die_and_clean(&self, (fatal, at): Point) {
        for command in 0..=fatal {
            self.lead_up_to(command);
            self.run(command, (command == fatal).then_some(at));
        }
        self.user.run("clean").exits(0);
        // A killed `check` may or may not have recorded its pass.
        assert!([0..=0, 1..=2, 2..=2][fatal].contains(&self.earned()), "progress was lost at {fatal}, {at}");
        self.user.run("clean").says("Nothing to clean");
    }
}

fn setting(name: &str) -> Option<usize> {
    std::env::var(name).ok().map(|text| text.parse().unwrap())
}

/// The commands take turns, until each runs out of points.
fn draw(counts: [usize; 3], seed: usize, wanted: usize) -> Vec<Point> {
    let mut turns = Vec::new();
    for (command, count) in counts.into_iter().enumerate() {
        let mut points: Vec<Point> = (1..=count).map(|at| (command, at)).collect();
        points.sort_by_cached_key(|point| Sha256::digest(format!("{seed} {point:?}")).to_vec());
        turns.extend(points.into_iter().enumerate());
    }
    turns.sort();
    assert!(turns.len() >= wanted, "there are only {} points", turns.len());
    turns.into_iter().take(wanted).map(|(_, point)| point).collect()
}

fn listing() -> Vec<String> {
    let all: Value = owner()
        .run("kubectl get nodes,namespaces,priorityclasses,deployments,configmaps,pods -A -o json")
        .exits(0)
        .json();
    let line = |object: &Value| {
        let [name, uid, labels, going] =
            ["name", "uid", "labels", "deletionTimestamp"].map(|key| &object["metadata"][key]);
        format!("{name} {uid} {labels} {going} {:?}", object["spec"]["taints"].as_array().filter(|all| !all.is_empty()))
    };
    all["items"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn after_a_kill_at_any_point_clean_restores_the_cluster_and_keeps_progress() {
    let _turn = alone();
    owner().kubectl(&format!("create namespace {LOOK_ALIKE}"));
    owner().kubectl(&format!("label namespace {LOOK_ALIKE} podlab/site=0a1b2c3d"));
    owner().kubectl(&format!("-n {LOOK_ALIKE} create configmap precious"));
    owner().kubectl(&format!("-n {LOOK_ALIKE} wait --for=create configmap/kube-root-ca.crt"));
    let (before, wire) = (listing(), Wire::to_cluster_of(owner()));
    let rehearsal = Learner::new(&wire);
    let counts = [0, 1, 2].map(|command| {
        rehearsal.lead_up_to(command);
        rehearsal.run(command, None)
    });
    let points =
        draw(counts, setting("PODLAB_KILL_SEED").unwrap_or(0), setting("PODLAB_KILL_POINTS").unwrap_or(SHORT_FORM));
    println!("{} of {counts:?} points: {points:?}", points.len());
    for batch in points.chunks(AT_ONCE) {
        std::thread::scope(|scope| {
            batch.iter().for_each(|point| drop(scope.spawn(|| Learner::new(&wire).die_and_clean(*point))))
        });
        assert_eq!(listing(), before, "after {batch:?}");
    }
    owner().kubectl(&format!("delete namespace {LOOK_ALIKE} --wait=false"));
}
