//! `verify` on sound labs, and on labs that are broken on purpose.

use serde_json::Value;

use crate::support::{Fake, Fault, Group, User, alone, guest, on_fake, owner, tell, turn};

/// It starts no pod, so its cases are quick.
const SOUND: &str = "
format: 1
title: Set the size
domain: test
minutes: 1
timeout: 5s
setup: [{run: kubectl create configmap app --from-literal=size=1}]
steps:
  - id: fix
    text: Make it 5 or more.
    acceptedMutants: [{mutant: 'bent *: data.size is one more', because: 6 is more}]
    checks:
      - {id: big, points: 2, object: configmap/app, fields: {data.size: {atLeast: 5}}}
    solutions:
      - kubectl patch configmap app -p 'data:{size:\"5\"}'
      - kubectl patch configmap app -p 'data:{size:\"6\"}'
    cheats:
      - {name: gone, run: kubectl delete configmap app, caughtBy: big}
      - {name: label, run: kubectl label configmap app size=5, caughtBy: big}
debrief: Done.
";

fn author_of(labs: &[(&str, &str, &str)]) -> (User, Fake) {
    let (user, api) = on_fake();
    let user = user.with("PODLAB_LABS", ".");
    for (id, from, to) in labs {
        assert!(SOUND.contains(from));
        let lab = SOUND.replace(from, to).replace("'data:{size:", "'{\"data\":{\"size\":").replace("\"}'", "\"}}'");
        user.write(&format!("labs/test/{id}.yaml"), &lab);
    }
    (user, api)
}

fn reasons(report: &Value, lab: &str, status: &str) -> Vec<String> {
    let cases =
        report["cases"].as_array().unwrap().iter().filter(|case| case["lab"] == lab && case["status"] == status);
    cases.map(|case| case["reason"].as_str().unwrap_or_default().to_owned()).collect()
}

#[test]
fn each_way_of_breaking_a_lab_is_caught_and_named() {
    let always_true = "      - {id: idle, object: serviceaccount/default, exists: true}\n    solutions:";
    let caught_by_two = "size=5, caughtBy: [big, kept]}\n    guards: [{id: kept, object: configmap/app, exists: true}]";
    let broken = [
        (("idle-check", "    solutions:", always_true), "fails in no case"),
        (("free-points", "size=1", "size=9"), "doing nothing earns points"),
        (("wrong-solution", "\"6\"", "\"4\""), "the solution does not pass"),
        (("twins", "\"6\"", "\"5\""), "all solutions leave the same objects"),
        (("leak", "\"6\"}'", "\"6\"}'; kubectl create priorityclass leaked"), "cleanup left priorityclass/leaked"),
        (("dear", "big}\ndebrief", "big, costs: 1}\ndebrief"), "the cheat costs 2 points, not 1"),
        (("half-caught", "size=5, caughtBy: big}", caught_by_two), "`kept` does not catch the cheat"),
        (("typo", "kubectl label", "kubectl lable"), "exited 1"),
        (("no-op", "kubectl label configmap app size=5", "kubectl get configmap app"), "changes nothing"),
        (
            ("uncaught", "{data.size: {atLeast: 5}}", "{'$..size': {set: true}, metadata.labels.size: 5}"),
            "the cheat passes",
        ),
    ];
    let (user, _) = author_of(&broken.map(|(lab, _)| lab));
    let report = user.run("verify --json --no-mutants --jobs 4 --junit junit.xml").exits(1).json();
    for ((lab, ..), cause) in broken {
        assert!(reasons(&report, lab, "failed").iter().any(|reason| reason.contains(cause)), "{lab}: {report:#}");
    }
    assert_eq!(report.to_string().matches("priorityclass/leaked").count(), 1);
    let junit = std::fs::read_to_string(user.path("junit.xml")).unwrap();
    assert_eq!(junit.matches("<failure").count() as u64, report["failed"]);

    let wrong = report["cases"]
        .as_array()
        .unwrap()
        .iter()
        .find(|case| case["lab"] == "wrong-solution" && case["status"] == "failed");
    let evidence = std::path::Path::new(wrong.unwrap()["evidence"].as_str().unwrap());
    assert!(std::fs::read_to_string(evidence.join("verdicts.json")).unwrap().contains("data.size is 4"));
    assert!(["events.txt", "statuses.yaml", "logs.txt"].iter().all(|name| evidence.join(name).exists()));
    assert_eq!(user.lab_namespaces(), [""; 0]);
}

#[test]
fn a_cheat_keeps_the_points_of_the_checks_that_it_passes() {
    let (user, _) = author_of(&[("two", "big}\ndebrief", "big, costs: 2}\ndebrief")]);
    let second = "      - {id: labelled, object: configmap/app, fields: {metadata.labels.size: 5}}\n    solutions:";
    let lab = std::fs::read_to_string(user.path("labs/test/two.yaml")).unwrap();
    user.write("labs/test/two.yaml", &lab.replace("    solutions:", second));
    user.run("verify --case 'cheat 2'").exits(0).says("1 passed, 0 failed");
}

#[test]
fn restored_fails_a_lab_whose_work_earns_less_once_it_is_back() {
    let (user, _) = author_of(&[("sound", "Done.", "Done.")]);
    // Only the first setup makes what the second check needs.
    let once =
        format!("size=1}}, {{run: '! mkdir \"{}\" || kubectl create configmap once'}}]", user.path("made").display());
    let lab = std::fs::read_to_string(user.path("labs/test/sound.yaml")).unwrap().replace("size=1}]", &once);
    let second = "      - {id: once, object: configmap/once, exists: true}\n    solutions:";
    user.write("labs/test/fickle.yaml", &lab.replace("    solutions:", second));

    user.run("verify sound --restored").exits(0).says("2 passed, 0 failed");
    user.run("verify fickle --restored --case solution").exits(1).says("the work earned 3, and earns 2 once restored");
    assert_eq!(user.lab_namespaces(), [""; 0]);
}

#[test]
fn resume_skips_only_what_is_unchanged_and_keep_leaves_a_failure() {
    let (user, _) =
        author_of(&[("sound", "Done.", "Done."), ("too-big", "minutes: 1", "minutes: 1\nneeds: [safe-to-fill]")]);
    let resumed = |report: &Value| {
        reasons(report, "sound", "passed").iter().filter(|reason| reason.contains("earlier run")).count()
    };
    let first = user.run("verify --json --no-mutants --resume --jobs 4").exits(0).json();
    assert_eq!((&first["passed"], &first["skipped"], resumed(&first)), (&5.into(), &1.into(), 0));
    assert!(reasons(&first, "too-big", "skipped")[0].contains("--provider builtin"));
    assert_eq!(resumed(&user.run("verify --json --no-mutants --resume --strict").exits(1).json()), 4);
    user.run("verify --shard 2/2").exits(3).says("no lab was verified");

    let lab = std::fs::read_to_string(user.path("labs/test/sound.yaml")).unwrap();
    user.write("labs/test/sound.yaml", &lab.replace("\"6\"", "\"3\""));
    user.run("verify sound --resume --keep --case 'solution 2'").exits(1).says("kept in namespace");
    assert_eq!(user.kubectl("get configmap app -o jsonpath={.data.size}"), "3");
    user.run("clean").exits(0);
    assert_eq!(user.lab_namespaces(), [""; 0]);
}

#[test]
fn credentials_that_may_not_list_every_kind_give_no_clean_pass() {
    let (user, api) = author_of(&[("sound", "Done.", "Done.")]);
    api.set_faults(|request| request.path.ends_with("/secrets").then_some(Fault::Refuse(403)));
    let lenient = user.run("verify --json");
    let strict = user.run("verify --json --strict --resume");
    assert!(reasons(&lenient.exits(0).json(), "all labs", "skipped")[0].contains("Secret"));
    assert!(reasons(&strict.exits(1).json(), "all labs", "failed")[0].contains("may not list"));

    api.set_faults(|_| None);
    assert!(!user.run("verify --strict --resume").exits(0).stdout.contains("earlier run"));
}

#[test]
fn a_case_for_which_a_busy_api_server_did_not_answer_is_unknown_and_not_failed() {
    let (user, api) = author_of(&[("sound", "Done.", "Done.")]);
    api.set_faults(|it| (it.method == "POST" && it.path.ends_with("/namespaces")).then_some(Fault::NeverAnswer));

    let verified = user.run("verify --json --case walkthrough").exits(3).json();

    assert!(reasons(&verified, "sound", "unknown")[0].contains("no answer in time"));
}

#[test]
fn a_lab_that_reaches_outside_its_namespace_unannounced_needs_consent() {
    let (user, _) = author_of(&[("elsewhere", "setup: [", "setup: [shop.yaml, ")]);
    user.write("manifests/shop.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}");
    for command in ["start elsewhere", "verify"] {
        user.run(command).exits(3).says("--allow-cluster-changes");
    }
}

#[test]
fn a_new_lab_passes_as_it_is() {
    let _turn = turn(Group::OnlyLabs);
    let user = guest();
    user.run("new mine").exits(0);
    user.run("--labs . verify --strict").exits(0).says(" 0 failed, 0 skipped, 0 survived");
}

#[test]
fn every_solution_of_the_core_labs_passes_and_every_cheat_is_caught() {
    let _turn = turn(Group::OnlyLabs);
    guest()
        .run("verify --strict --no-mutants --jobs 3 memory-hog cpu-throttle greedy-request")
        .exits(0)
        .says("21 passed, 0 failed");
}

#[test]
fn every_kind_of_check_both_passes_and_fails_on_a_real_cluster() {
    let _turn = alone();
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/every-check");
    owner()
        .run(&format!("--labs '{folder}' verify --strict --no-mutants --jobs 3"))
        .exits(0)
        .says("5 passed, 0 failed");
}

#[test]
fn kubectl_does_not_take_a_labs_kind_for_that_of_an_earlier_variant() {
    let _turn = alone();
    owner()
        .run("verify --strict --seed 1 --repeat 2 --case 'cheat 1' cka-find-crds")
        .exits(0)
        .says("2 passed, 0 failed");
}

#[test]
fn changed_plays_the_labs_whose_file_or_copied_folder_differs() {
    let copying = ("copying", "setup:", "copy: [chart]\nsetup:");
    let (user, _) = author_of(&[("same", "Done.", "Done."), ("edited", "Done.", "Done."), copying]);
    user.write("manifests/chart/values.yaml", "");
    user.write("manifests/chart/doomed.yaml", "");
    let commit = "git init -q && git add labs manifests && git -c user.name=a -c user.email=a@example.com commit -qm a";
    assert!(user.program("sh").args(["-c", commit]).status().unwrap().success());
    let verify = |revision: &str| user.run(&format!("verify --changed={revision} --case walkthrough --json"));
    assert_eq!(verify("HEAD").exits(0).says("has changed").json()["cases"], serde_json::json!([]));
    for unknown in ["nonesuch", "--output=written"] {
        verify(unknown).exits(2).says("could not compare");
    }

    let edited = std::fs::read_to_string(user.path("labs/test/edited.yaml")).unwrap().replace("Done.", "Over.");
    ["edited", "new"].iter().for_each(|id| user.write(&format!("labs/test/{id}.yaml"), &edited));
    std::fs::remove_file(user.path("manifests/chart/doomed.yaml")).unwrap();
    let report = verify("HEAD").exits(0).json();
    let played = |lab: &&str| !reasons(&report, lab, "passed").is_empty();
    assert_eq!(
        Vec::from_iter(["same", "edited", "new", "copying"].into_iter().filter(played)),
        ["edited", "new", "copying"]
    );

    // Setting a cluster and a lab up takes longer than this, so one lab is played.
    let budgeted =
        |more: &str| user.run(&format!("verify --changed HEAD --budget 1s --case walkthrough --json {more}"));
    let labs = |report: &serde_json::Value, status: &str| -> Vec<String> {
        let cases = report["cases"].as_array().unwrap().iter().filter(|case| case["status"] == status);
        cases.map(|case| case["lab"].as_str().unwrap().to_owned()).collect()
    };
    let sampled = budgeted("--sample --strict").exits(0).says("3 labs changed").says("Left out").json();
    let (played, left_out) = (labs(&sampled, "passed"), labs(&sampled, "skipped"));
    assert_eq!((played.len(), left_out.len(), left_out[2].as_str()), (1, 3, "same"));
    let changed = budgeted("").exits(0).json();
    assert_eq!((labs(&changed, "passed"), labs(&changed, "skipped")), (played, left_out[..2].to_vec()));
}

fn git(arguments: &str) -> Option<String> {
    let mut git = std::process::Command::new("git");
    let output = git.args(arguments.split(' ')).current_dir(env!("CARGO_MANIFEST_DIR")).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

/// Where this branch left origin/main, or else the last commit's parent, which a clone with one commit lacks.
fn base_of(head: &str) -> String {
    let fork = git("merge-base HEAD origin/main").filter(|fork| fork != head);
    fork.or_else(|| git("rev-parse --verify HEAD^")).unwrap_or_else(|| head.to_owned())
}

#[test]
fn the_changed_labs_and_a_sample_of_the_others_pass() {
    let _turn = turn(Group::Disruptive);
    let budget = std::env::var("PODLAB_VERIFY_BUDGET").unwrap_or_else(|_| "1m".to_owned());
    let mut line = format!("--labs '{}' verify --strict --no-mutants --budget {budget}", env!("CARGO_MANIFEST_DIR"));
    if let Some(head) = git("rev-parse HEAD") {
        // Each commit has a sample of its own, and the same one in every run.
        let seed = u16::from_str_radix(&head[..4], 16).unwrap();
        line += &format!(" --changed {} --sample --seed {seed}", base_of(&head));
    }
    let ran = owner().run(&line);
    tell(&format!("podlab {line}\n{}", ran.stdout));
    ran.exits(0);
}
