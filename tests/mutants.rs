//! The mutants that `verify` derives from a solution.

use serde_json::{Value, json};

use crate::support::{Group, User, guest, on_fake, turn};

/// Its check of `mode` takes any longer word, and its guard forbids what the text does not.
const LOOSE: &str = r#"
format: 1
title: Two settings
domain: test
minutes: 1
timeout: 3s
vars: {app: {pick: [shop, till]}}
setup: [{run: "kubectl create configmap {{ app }} --from-literal=size=1"}]
steps:
  - id: fix
    text: Give `{{ app }}` the size 5 and the mode `fast`.
    checks:
      - {id: set, object: "configmap/{{ app }}", fields: {data.size: 5, data.mode: {contains: fast}}}
    guards:
      - {id: bare, object: "configmap/{{ app }}", fields: {metadata.annotations.mutant: {set: false}}}
    solutions:
      - |
        kubectl patch configmap {{ app }} -p '{"data": {"size": "5", "mode": "fast"} }'
      - ":"
    cheats:
      - {name: gone, run: "kubectl delete configmap {{ app }}", caughtBy: set}
      - {name: marked, run: "kubectl annotate configmap {{ app }} mutant=1", caughtBy: bare}
debrief: Done.
"#;

fn author_of(lab: &str) -> User {
    let user = on_fake().0.with("PODLAB_LABS", ".");
    user.write("labs/test/loose.yaml", lab);
    user
}

fn survivors(report: &Value) -> Vec<&Value> {
    let mut survivors =
        Vec::from_iter(report["cases"].as_array().unwrap().iter().filter(|it| it["status"] == "survived"));
    survivors.sort_by_key(|case| case["case"].as_str());
    survivors
}

/// The lines of a survivor's report from the one after `start`, for as long as they are indented.
fn to_paste(survivor: &Value, start: &str) -> String {
    let lines = survivor["reason"].as_str().unwrap().lines().skip_while(|line| !line.contains(start)).skip(1);
    lines.take_while(|line| line.starts_with(' ')).map(|line| format!("    {line}\n")).collect()
}

#[test]
fn a_survivor_is_confirmed_on_the_cluster_and_fails_only_a_strict_run() {
    let user = author_of(LOOSE);
    let report = user.run("verify --case mutant --json --junit junit.xml").exits(0).json();
    assert_eq!(
        report["mutants"],
        json!({"inMemory": 4, "onCluster": 2, "accepted": 0, "outOfReach": []}),
        "{report:#}"
    );
    let [wrong, right] = survivors(&report)[..] else { panic!("{report:#}") };
    assert!(wrong["reason"].as_str().unwrap().contains("-   mode: fast\n+   mode: fastx"), "{wrong:#}");
    assert!(right["reason"].as_str().unwrap().starts_with("this right answer fails"), "{right:#}");
    let failures = || std::fs::read_to_string(user.path("junit.xml")).unwrap().matches("<failure").count();
    assert_eq!(failures(), 0);

    let resumed = user.run("verify --case mutant --strict --resume --junit junit.xml").exits(1);
    resumed.says("passed in an earlier run").says("! survived loose").says("0 failed, 0 skipped, 2 survived");
    assert_eq!(failures(), 2);
    assert!(!user.run("verify --case mutant --no-mutants").exits(2).stdout.contains("survived"));
    assert_eq!(user.lab_namespaces(), [""; 0]);
}

#[test]
fn what_a_survivor_gives_to_paste_works_for_every_variant_and_an_idle_acceptance_is_reported() {
    let user = author_of(LOOSE);
    let report = user.run("verify --case mutant --json").exits(0).json();
    let [wrong, right] = survivors(&report)[..] else { panic!("{report:#}") };
    let cheat = to_paste(wrong, "add to `cheats`").replace("THE-MENDED-CHECK", "set");
    let accepted = to_paste(right, "add to `acceptedMutants`");
    let mended = LOOSE.replace("debrief:", &format!("{cheat}    acceptedMutants:\n{accepted}debrief:"));
    user.write("labs/test/loose.yaml", &mended);
    user.run("verify --case 'cheat 3'").exits(1).says("the cheat passes");

    let mended = mended.replace("{contains: fast}", "fast");
    user.write("labs/test/loose.yaml", &mended);
    user.run("verify --case 'cheat 3' --repeat 4").exits(0).says("4 passed");
    user.run("verify --case mutant --strict --repeat 4")
        .exits(0)
        .says("0 on the cluster, 4 accepted")
        .says("0 skipped");

    user.write("labs/test/loose.yaml", &mended.replace("annotations.mutant", "annotations.other"));
    user.run("verify --case mutant --strict").exits(0).says("no mutant is left for `same configmap/");
}

#[test]
fn a_probe_that_is_always_true_is_found_where_a_guard_asks_only_for_some_probe() {
    let _turn = turn(Group::OnlyLabs);
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/any-probe");
    let command =
        format!("--labs '{folder}' --trust verify --strict --case 'mutant, gutted deployment/desk: readinessProbe'");
    guest()
        .run(&command)
        .exits(1)
        .says("readinessProbe is always true")
        .says("1 passed, 0 failed, 0 skipped, 1 survived");
}
