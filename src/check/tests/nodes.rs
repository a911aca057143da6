//! Checks that look past the API server: files, units and scripts, and how a control plane stands.

use proptest::prelude::*;

use super::*;

fn on_file(check: &str, text: Option<&str>) -> Finding {
    Stage::of("[]").judge_with(check, &[Reading::File(text.map(str::to_owned))])
}

fn on_output(check: &str, code: i32, text: &str) -> Finding {
    Stage::of("[]").judge_with(check, &[Reading::Output { code, text: text.to_owned() }])
}

#[test]
fn a_file_as_people_save_it_holds_the_same_lines() {
    let check = "file: {path: report.txt, lines: [web 1, db 2]}";
    for saved in ["web 1\ndb 2", "\u{feff}web 1\r\ndb 2\r\n", "\n  web\t1 \n\ndb    2\n\n"] {
        assert_eq!(on_file(check, Some(saved)).state, State::Pass, "{saved:?}");
    }
    for wrong in ["db 2\nweb 1", "web 1", "web 1\ndb 2\ndb 2", "web 1 db 2", ""] {
        assert_eq!(on_file(check, Some(wrong)).state, State::Fail, "{wrong:?}");
    }
    assert_eq!(on_file(&check.replace("]}", "], anyOrder: true}"), Some("db 2\nweb 1")).state, State::Pass);
}

#[test]
fn a_missing_file_fails_even_under_not_and_passes_only_when_it_must_not_exist() {
    let missing = on_file("not: {file: {node: node01, path: /a, text: x}}", None);
    assert_eq!((missing.state, missing.observed.as_str()), (State::Missing, "/a on node01: there is no such file"));
    let gone = "file: {path: a, exists: false}";
    assert_eq!([None, Some("")].map(|text| on_file(gone, text).state), [State::Pass, State::Fail]);
}

#[test]
fn a_path_cannot_leave_the_labs_folder() {
    for path in ["../a", "/etc/passwd", "a/../../b", "''"] {
        assert!(mistake(&format!("file: {{path: {path}}}")).contains("relative path"), "{path}");
    }
    assert!(mistake("file: {node: node01, path: a}").contains("full path"));
}

#[test]
fn a_unit_that_keeps_failing_is_not_active_and_a_silent_systemd_is_unknown() {
    let check = "unit: {node: node01, name: kubelet, active: true, enabled: true}";
    let said =
        |load, active, file| format!("MainPID=7\nLoadState={load}\nActiveState={active}\nUnitFileState={file}\n");
    assert_eq!(on_output(check, 0, &said("loaded", "active", "enabled")).state, State::Pass);
    let failing = on_output(check, 0, &said("loaded", "activating", "enabled"));
    assert_eq!((failing.state, failing.observed.as_str()), (State::Fail, "kubelet on node01: activating and enabled"));
    assert_eq!(on_output(check, 0, &said("loaded", "active", "disabled")).state, State::Fail);
    assert_eq!(on_output(check, 0, &said("not-found", "inactive", "")).state, State::Missing);
    assert_eq!(on_output(check, 1, "Failed to connect to bus").state, State::Unknown);
}

#[test]
fn a_scripts_last_line_is_its_evidence_and_a_missing_tool_is_unknown() {
    let check = "script: {node: node01, run: 'crictl ps | grep etcd'}";
    let failed = on_output(check, 1, "looking\nthere is no etcd\n");
    assert_eq!((failed.state, failed.observed.as_str()), (State::Fail, "node01: there is no etcd"));
    let lacking = on_output(check, 1, "bash: line 1: crictl: command not found");
    assert_eq!(lacking.state, State::Unknown);
    assert_eq!(lacking.observed, "the node lacks `crictl`, which this check needs");
}

/// A control plane whose files changed `change` seconds ago. `runs` and `processes` are of the API server, by their ages.
fn control_plane(change: u32, runs: &[u32], process: Option<u32>) -> ControlPlane {
    let stat = |name: &str, age: u32| format!("7 ({name}) S{} {} 0\n", " 0".repeat(18), (5000 - age) * 100);
    let mut said = format!("now 9000 5000.00\nchanged 12.5\nchanged {}.0\n", 9000 - change);
    for age in runs {
        said += &format!("run {} /var/log/pods/kube-system_kube-apiserver-a_1/kube-apiserver/{age}.log\n", 9000 - age);
    }
    said.extend(["etcd", "kube-controller", "kube-scheduler"].map(|name| stat(name, 4000)));
    said.extend(process.map(|age| stat("kube-apiserver", age)));
    ControlPlane::parse(&said).unwrap()
}

#[test]
fn a_mended_api_server_is_waited_for_at_each_stage_of_its_return() {
    let waits_for = |change, runs: &[u32], process| control_plane(change, runs, process).under_way(false).unwrap();
    assert_eq!(waits_for(3, &[8, 25], None), "the kubelet has yet to start kube-apiserver");
    assert_eq!(waits_for(25, &[4000], Some(4000)), "kube-apiserver is being replaced");
    assert_eq!(waits_for(130, &[100, 140], Some(100)), "kube-apiserver has been starting for 100 s");
}

#[test]
fn an_api_server_that_failed_since_the_last_change_or_never_came_is_not_waited_for() {
    for (change, runs, process, evidence) in [
        (40, &[10][..], None, "keeps exiting"),
        (3000, &[2, 20], Some(2), "keeps exiting"),
        (60, &[], None, "is not running"),
        (300, &[290], Some(290), "runs, and serves nothing to podlab"),
    ] {
        let seen = control_plane(change, runs, process);
        assert_eq!(seen.under_way(false), None, "{seen:?}");
        assert!(seen.silence().ends_with(evidence), "{seen:?}");
    }
    assert_eq!(control_plane(3000, &[2900], Some(2900)).under_way(true), None);
}

#[test]
fn on_a_busy_computer_a_slow_api_server_is_waited_for_and_a_broken_one_still_fails() {
    // The kubelet is late with the new pod, began a run of the manifest before the last, or has a server that is slow.
    for (change, runs, process) in [(100, &[][..], None), (40, &[20], None), (300, &[250], Some(250))] {
        assert_eq!(control_plane(change, runs, process).under_way(false), None);
        assert!(control_plane(change, runs, process).slowed_by(2.5).under_way(false).is_some(), "{change}");
    }
    let waits_for = control_plane(300, &[250], Some(250)).slowed_by(2.5).under_way(false);
    assert_eq!(waits_for.unwrap(), "kube-apiserver has been starting for 250 s");
    assert_eq!(control_plane(120, &[20, 60], None).slowed_by(50.0).under_way(false), None);
}

#[test]
fn a_controller_manager_that_exited_for_want_of_the_api_server_is_waited_for() {
    let with_its_last_run = |age: u32| {
        let said = format!(
            "now 9000 5000\nchanged 8800\nrun {} /p/kube-controller-manager/1.log\n7 (etcd) S{zeros} 0\n7 (kube-apiserver) S{zeros} 491000\n7 (kube-scheduler) S{zeros} 0",
            9000 - age,
            zeros = " 0".repeat(18)
        );
        ControlPlane::parse(&said).unwrap().under_way(true)
    };
    // The API server has run for 90 s.
    assert_eq!(with_its_last_run(70).unwrap(), "the kubelet has yet to start kube-controller-manager");
    assert_eq!(with_its_last_run(10), None);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn nothing_is_waited_for_long_after_the_last_change_and_the_last_start(
        change in 200_u32..4000,
        runs in prop::collection::vec(200_u32..4000, 0..3),
        process in prop::option::of(200_u32..4000),
        answers: bool,
    ) {
        prop_assert_eq!(control_plane(change, &runs, process).under_way(answers), None);
    }

    #[test]
    fn whatever_a_wrecked_node_prints_is_read_or_refused(said in r"(now 1 2\n)?((changed|run|7|\(etcd\)|NaN|-1|x| |\n)){0,60}") {
        if let Some(seen) = ControlPlane::parse(&said) {
            prop_assert!(said.starts_with("now") && seen.silence().contains("does not answer"));
            drop(seen.under_way(false));
        }
    }
}

#[test]
fn a_backup_beside_the_api_servers_manifest_is_named() {
    let silence = |files: &str| {
        ControlPlane::parse(&format!("now 1000 1000\nmanifest kube-apiserver.yaml\n{files}")).unwrap().silence()
    };
    assert!(
        silence("manifest kube-apiserver.yaml.bak")
            .contains("kube-apiserver.yaml and kube-apiserver.yaml.bak as manifests")
    );
    assert!(!silence("").contains("manifests"));
}
