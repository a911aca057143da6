//! `import killercoda`, and the labs that it writes.

use crate::support::{Group, User, owner, turn};

const SCENARIOS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/scenarios");

#[test]
fn a_bad_scenario_stops_no_other_and_what_cannot_work_is_told() {
    let (user, import) = (User::new(), format!("import killercoda '{SCENARIOS}' --into out"));
    let imported = user.run(&import).exits(1).says("Imported 1 of 3 scenarios");
    let imported = imported.says("garbled/index.json: EOF").says("absent.md: there is no such file");
    imported.says("fetches from example.org").says("registry.example/scales:3").says("pictures are left out");
    assert_eq!(std::fs::read_dir(user.path("out/manifests")).unwrap().count(), 1);

    user.run("lint out").exits(0).says("this lab is unverified").says("1 lab, 0 problems, 1 warning");
    user.run("--labs out list").exits(0).says("unverified");
    user.run("--labs out --trust start pantry --step step-2").exits(2).says("no solutions to replay");
    user.run("--labs out --trust --provider builtin verify --strict").exits(1).says("marked `unverified`");
    user.write("out/manifests/pantry/begin.sh", "mine");
    user.run(&import).exits(1).says("there is a lab `pantry` already");
    assert_eq!(std::fs::read_to_string(user.path("out/manifests/pantry/begin.sh")).unwrap(), "mine");
    user.run("import killercoda out --into other").exits(2).says("has 0 scenarios");
}

#[test]
fn a_scenario_reads_nothing_outside_the_folder_that_was_named() {
    for text in ["../../secret", "link", "/etc/hostname"] {
        let user = User::new();
        user.write("secret", "kept");
        user.write("all/one/index.json", &format!(r#"{{"title": "t", "details": {{"intro": {{"text": "{text}"}}}}}}"#));
        std::os::unix::fs::symlink(user.path("secret"), user.path("all/one/link")).unwrap();
        user.run("import killercoda all --into out").exits(1).says("leaves the folder");
        assert!(!user.path("out").exists());
    }
}

#[test]
fn an_imported_lab_is_played_on_its_node_and_a_reset_goes_back_to_its_first_step() {
    let _turn = turn(Group::ControlPlane);
    let user = owner();
    user.run(&format!("import killercoda '{SCENARIOS}/pantry' --into imported")).exits(0);
    user.run("--labs imported start pantry").exits(0).says("Count the jars").says("{{.data.jars}}");
    user.run("check").exits(1).says("the pantry has 0 jars");
    let hint = user.run("hint").exits(0).stdout;
    let patch = hint.lines().find_map(|line| line.trim().strip_prefix("k ")).unwrap();
    user.write("patch.sh", &format!("test ! -e /root/floor; kubectl {patch}"));
    let on_node = "\"$0\" node controlplane -- bash -e <patch.sh";
    assert!(user.program("sh").args(["-c", on_node, env!("CARGO_BIN_EXE_podlab")]).status().unwrap().success());
    user.run("check").exits(0).says("Look around");
    user.run("check").exits(1);
    assert_eq!(user.run("node controlplane -- cat /root/floor").stdout, "flour\n");

    user.run("reset").exits(0).says("begins again at its first step").says("Count the jars");
}
