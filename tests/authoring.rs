//! `new`, `lint`, `schema`, and labs from a folder.

use crate::support::User;

const LAB: &str = "labs/custom/mine.yaml";

fn author_who_changed(from: &str, to: &str) -> User {
    let user = User::new();
    user.run("new mine").exits(0);
    let lab = std::fs::read_to_string(user.path(LAB)).unwrap();
    assert!(lab.contains(from));
    user.write(LAB, &lab.replace(from, to));
    user
}

#[test]
fn every_built_in_lab_passes_lint_with_no_warning() {
    User::new().run("lint").exits(0).says(" labs, 0 problems\n");
}

fn author_who_checks(check: &str) -> User {
    let user = author_who_changed("caughtBy: serves", "caughtBy: [serves, added]");
    let lab = std::fs::read_to_string(user.path(LAB)).unwrap();
    user.write(LAB, &lab.replace("    guards:\n", &format!("    guards:\n      - {{id: added, all: [{check}]}}\n")));
    user
}

#[test]
fn lint_warns_of_a_misspelt_kind_wherever_a_check_names_it() {
    for check in ["{object: pdo/idle, absent: true}", "{not: {unchanged: {object: pdo/idle, fields: [spec]}}}"] {
        let linted = author_who_checks(check).run("lint").exits(0).says("1 lab, 0 problems, 1 warning\n");
        linted.says("warning: labs/custom/mine.yaml:").says("the kind `pdo`").says("hint: did you mean `pod`?");
    }
}

#[test]
fn lint_warns_of_contains_on_a_list_and_not_on_a_text() {
    let lint = |path: &str| {
        author_who_checks(&format!("{{object: role/a, fields: {{'{path}': {{contains: delete}}}}}}"))
            .run("lint")
            .exits(0)
    };
    lint("rules[0].verbs").says("`rules[0].verbs` is a list").says("`includes`");
    lint("metadata.name").says("0 problems\n");
}

#[test]
fn a_lab_with_an_object_in_another_namespace_is_cluster_wide_and_lint_warns() {
    let user = author_who_changed("[mine.yaml]", "[mine.yaml, till.yaml]");
    user.write("manifests/till.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: till, namespace: shop}}");
    user.run("lint").exits(0).says("secret/till is outside the lab's namespace").says("1 warning");
    let labs = user.run("--labs . list --json").exits(0).json();
    assert!(labs.as_array().unwrap().last().unwrap()["needs"].as_array().unwrap().contains(&"cluster-wide".into()));
}

#[test]
fn a_track_that_is_no_id_gets_a_warning_and_one_that_cannot_be_shown_is_refused() {
    for (track, code, label) in [("Week 1", 0, "warning: "), ("a\nb", 2, "error: "), ("a\x1b[2J", 2, "error: ")] {
        let user = author_who_changed("minutes: 5", "minutes: 5");
        std::fs::rename(user.path("labs/custom"), user.path(&format!("labs/{track}"))).unwrap();
        user.run("lint").exits(code).says(label).says("the folder's name is the track's id");
        user.run("--labs . list").exits(code);
    }
}

#[test]
fn new_never_overwrites() {
    let user = author_who_changed("minutes: 5", "minutes: 6");
    user.run("new mine").exits(2).says("already");
    user.run("new ../up").exits(2);
    let labs = user.run("--labs . list --json").exits(0).json();
    assert_eq!(labs.as_array().unwrap().last().unwrap()["minutes"], 6);
}

#[test]
fn a_bad_lab_gives_file_line_and_cause_from_every_command() {
    let user = author_who_changed("terminated:", "termnated:");
    for command in ["lint", "lint labs/custom", "--labs . list", "--labs . start mine", "--labs . verify"] {
        user.run(command)
            .exits(2)
            .says("labs/custom/mine.yaml:21:9: unknown key `termnated`")
            .says("did you mean `terminated`?");
    }
}

#[test]
fn lint_finds_a_missing_manifest_and_a_duplicate_id() {
    let user = author_who_changed("[mine.yaml]", "[other.yaml]");
    user.write("labs/second/mine.yaml", &std::fs::read_to_string(user.path(LAB)).unwrap());
    user.run("lint")
        .exits(2)
        .says("mine.yaml:8:9: manifests/other.yaml: there is no such file")
        .says("duplicate lab id `mine`");
}

#[test]
fn no_path_leaves_the_folder() {
    let outside = User::new();
    outside.write("secret.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: a}}");
    for name in ["../labs/custom/mine.yaml", "/etc/hostname", "link.yaml"] {
        let user = author_who_changed("[mine.yaml]", &format!("[{name}]"));
        std::os::unix::fs::symlink(outside.path("secret.yaml"), user.path("manifests/link.yaml")).unwrap();
        user.run("lint").exits(2).says("leaves the folder");
    }
}

#[test]
fn a_third_partys_lab_does_not_run_without_trust() {
    let user = author_who_changed("minutes: 5", "minutes: 5");
    for command in ["start mine", "run mine", "verify"] {
        user.run(&format!("--labs . {command}")).exits(2).says("with your rights").says("--trust");
    }
}

#[test]
fn a_labs_text_cannot_steer_the_terminal() {
    let user = author_who_changed("A worker that will not start", r#""Clear\e[2J\x9b""#);
    for command in ["--labs . list", "--labs . list --json"] {
        assert!(!user.run(command).exits(0).says("Clear").stdout.contains(['\x1b', '\u{9b}']));
    }
}

#[test]
fn verifying_no_labs_is_an_error() {
    let user = User::new();
    user.write("labs/.keep", "");
    for command in ["--labs . verify", "verify --track none", "verify memory-hog --shard 2/2", "lint"] {
        user.run(command).exits(2).says("there are no labs to");
    }
}

#[test]
fn the_fixtures_that_ci_verifies_use_every_key_of_a_check() {
    let schema = User::new().run("schema").exits(0).json();
    let fixture = concat!(
        include_str!("fixtures/every-check/labs/fixtures/every-check.yaml"),
        include_str!("fixtures/node-checks/labs/fixtures/node-checks.yaml")
    );
    let keys = schema["$defs"]["Check"]["properties"].as_object().unwrap();
    let is_used = |key: &&String| regex::Regex::new(&format!(r"[\s{{]{key}:")).unwrap().is_match(fixture);
    assert!(keys.len() > 30);
    assert_eq!(keys.keys().filter(|key| !is_used(key)).collect::<Vec<_>>(), Vec::<&String>::new());
}

#[test]
fn lint_notes_a_cka_task_that_no_drill_could_draw() {
    let user = User::new();
    user.run("new mine --track cka").exits(0);
    let lab = std::fs::read_to_string(user.path("labs/cka/mine.yaml")).unwrap();
    for (domain, is_left_out) in [("Storage", false), ("disks", true)] {
        user.write("labs/cka/mine.yaml", &lab.replace("domain: troubleshooting", &format!("domain: {domain}")));
        assert_eq!(user.run("lint").exits(0).stderr.contains("drills and exams leave it out"), is_left_out);
    }
}

#[test]
fn lint_warns_of_a_fixed_namespace_in_a_check_or_a_command() {
    let lint = |setup: &str| author_who_changed("[mine.yaml]", &format!("[mine.yaml, {{run: '{setup}'}}]")).run("lint");
    for command in ["kubectl -n shop get pods", "true; helm list --namespace=shop", "kubectl create ns shop"] {
        lint(command).exits(0).says("the namespace `shop` is fixed");
    }
    for command in
        ["kubectl get po -n kube-system | head -n 1", "kubectl exec a -- sed -n p", "kubectl -n {{ namespace }} top"]
    {
        lint(command).exits(0).says("0 problems\n");
    }
    author_who_checks("{object: pod/till -n shop, exists: true}").run("lint").says("the namespace `shop` is fixed");
}

#[test]
fn lint_warns_of_an_image_that_cannot_be_pulled() {
    let user = author_who_changed("[mine.yaml]", "[mine.yaml, till.yaml]");
    let pod =
        "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{image: 'registry.example/till:2'}]}}";
    user.write("manifests/till.yaml", pod);
    user.run("lint").exits(0).says("podlab image add registry.example/till:2").says("1 warning");
}

#[test]
fn another_programs_braces_get_both_ways_out() {
    let user = author_who_changed("[mine.yaml]", "[alert.yaml]");
    let alert = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: '{{ $labels.instance }}'}";
    user.write("manifests/alert.yaml", alert);
    user.run("lint").exits(2).says("alert.yaml:4:").says("{% raw %}").says("template: false");
    user.write("manifests/alert.yaml", &format!("{{% raw %}}{alert}{{% endraw %}}"));
    user.run("lint").exits(0);
}

#[test]
fn what_is_copied_stays_within_the_library_and_the_labs_folder() {
    let outside = User::new();
    outside.write("secret", "kept");
    for (copy, cause) in [
        ("../labs", "leaves the folder"),
        ("linked", "leaves the folder"),
        ("holds-link", "leaves the folder"),
        ("absent", "there is no such file"),
        ("{from: mine.yaml, to: ../up}", "`to` is a relative path"),
        ("{from: mine.yaml, to: .}", "`to` is a relative path"),
        ("{from: mine.yaml, to: a}, {from: mine.yaml, to: a/b}", "the place of the lab's file `a`"),
        ("many", "from 1 to 1000"),
    ] {
        let user = author_who_changed("setup:", &format!("copy: [{copy}]\nsetup:"));
        user.write("manifests/holds-link/plain", "");
        std::os::unix::fs::symlink(outside.path(""), user.path("manifests/linked")).unwrap();
        std::os::unix::fs::symlink(outside.path("secret"), user.path("manifests/holds-link/link")).unwrap();
        (0..1001).filter(|_| copy == "many").for_each(|number| user.write(&format!("manifests/many/{number}"), ""));
        user.run("lint").exits(2).says("mine.yaml:8:").says(cause);
    }
}

#[test]
fn a_picture_is_shown_in_the_book_and_one_that_cannot_be_had_is_only_a_warning() {
    let pictures = "![The plan](plan.svg) ![](../secret.png) ![](https://example.org/a.png) ![](large.png)";
    let user = User::new()
        .with_lab("mine", &format!("steps: [{{id: a, text: '{pictures}', checks: [{{ask: q, answer: a}}]}}]"));
    user.write("manifests/plan.svg", "<svg/>");
    user.write("manifests/large.png", &"a".repeat(1 << 20));
    user.run("lint").exits(0).says("leaves the folder").says("is no PNG").says("limit of 1 MiB").says("3 warnings");
    user.run("book --out site").exits(0);
    let page = std::fs::read_to_string(user.path("site/labs/mine.html")).unwrap();
    assert!(page.contains(r#"<img src="data:image/svg+xml;base64,PHN2Zy8+" alt="The plan""#), "{page}");
    assert!(!page.contains("example.org"));
}
