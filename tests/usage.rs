//! What needs no cluster.

use crate::support::{Ran, User};

#[test]
fn list_gives_the_documented_fields_and_starts_with_the_core_labs() {
    let labs = User::new().run("list --json").exits(0).json();
    let ids: Vec<_> = labs.as_array().unwrap().iter().map(|lab| lab["id"].as_str().unwrap()).collect();
    assert_eq!(ids[..3], ["memory-hog", "cpu-throttle", "greedy-request"]);
    assert_eq!((&labs[0]["track"], &labs[0]["domain"]), (&"resources".into(), &"troubleshooting".into()));
    assert_eq!((&labs[0]["minutes"], &labs[0]["needs"][0]), (&8.into(), &"memory-limits".into()));
}

#[test]
fn a_mistyped_lab_or_step_is_named_before_any_cluster_starts() {
    let user = User::new();
    user.run("start memory-hgo").exits(2).says("did you mean `memory-hog`?");
    user.run("run memory-hog --step fx").exits(2).says("its steps are observe, fix");
    assert!(!user.path("state/clusters").exists());
}

#[test]
fn commands_for_a_lab_say_so_when_none_is_running() {
    let user = User::new();
    for command in ["check", "hint", "solution", "reset", "answer 1"] {
        user.run(command).exits(2).says("no lab is running");
    }
    user.run("stop").exits(0);
    user.run("clean").exits(0).says("Nothing to clean");
}

#[test]
fn the_users_current_context_is_never_used_unasked() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (user, server) = (User::new().with("PODLAB_PROVIDER", "builtin"), listener.local_addr().unwrap());
    let config = format!(
        "current-context: work\ncontexts: [{{name: work, context: {{cluster: work}}}}]\nclusters: [{{name: work, cluster: {{server: 'http://{server}'}}}}]"
    );
    user.write(".kube/config", &config);
    user.run("kubectl get pods").exits(3).says("there is no builtin cluster");
    user.run("cluster status").exits(1).says("absent");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
    assert_eq!(std::fs::read_to_string(user.path(".kube/config")).unwrap(), config);
}

#[test]
fn a_context_that_does_not_exist_suggests_one_that_does() {
    let user = User::new();
    user.write(".kube/config", "contexts: [{name: staging, context: {cluster: c}}]");
    user.run("--context stagng start memory-hog").exits(2).says("did you mean `staging`?");
}

#[test]
fn doctor_names_what_is_missing_and_how_to_get_it() {
    User::new()
        .with("PATH", "/nonexistent")
        .run("--provider kind doctor")
        .exits(1)
        .says("✗")
        .says("Docker")
        .says("hint:");
}

#[test]
fn kubectl_gets_its_arguments_and_gives_its_exit_code_and_another_context_moves_no_open_shell() {
    let user = User::new();
    user.write(".kube/config", "contexts: [{name: a, context: {cluster: c}}, {name: b, context: {cluster: c}}]");
    user.write("bin/kubectl", "#!/bin/sh\nprintf '%s|' \"$@\"; /bin/grep current-context \"$KUBECONFIG\"; exit 7");
    std::fs::set_permissions(user.path("bin/kubectl"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let folder = user.path("bin");
    let user = user.with("PATH", folder);
    user.run("--context a kubectl -n x exec --labs 'a b' -- sh --help")
        .exits(7)
        .says("-n|x|exec|--labs|a b|--|sh|--help|current-context: a");
    assert_ne!(user.run("--context a env").exits(0).stdout, user.run("--context b env").exits(0).stdout);
}

#[test]
fn a_shells_start_up_file_cannot_point_kubectl_elsewhere() {
    let user = User::new();
    user.write(".kube/config", "contexts: [{name: a, context: {cluster: c}}]");
    user.write(".bashrc", "export KUBECONFIG=production; PS1='own prompt> '");
    let terminal = crate::support::Terminal::open(&user);
    terminal.enter("SHELL=bash podlab --context a shell").shows("own prompt>");
    terminal.enter("grep current-context \"$KUBECONFIG\"").shows("current-context: a");
}

fn with_store(sql: &str) -> User {
    let user = User::new();
    std::fs::create_dir(user.path("state")).unwrap();
    rusqlite::Connection::open(user.path("state/podlab.db")).unwrap().execute_batch(sql).unwrap();
    user
}

#[test]
fn a_store_of_format_1_opens_whole() {
    let user = with_store(include_str!("fixtures/store-format-1.sql"));
    let labs = user.run("list --json").exits(0).json();
    let progress = &labs.as_array().unwrap().iter().find(|lab| lab["id"] == "greedy-request").unwrap()["progress"];
    assert_eq!(progress["step"], "fix");
    assert_eq!(
        ["earned", "possible", "hints", "wrongAnswers"].map(|key| progress[key].as_u64().unwrap()),
        [1, 3, 1, 1]
    );
    user.run("hint").exits(0).says("Change the Deployment's template");
    user.run("solution").exits(0).says("--requests=cpu=100m");
}

#[test]
fn a_store_of_format_2_opens_whole() {
    let user = with_store(include_str!("fixtures/store-format-2.sql"));
    user.run("exam report").exits(0).says("RELEASE is 4").says("rollout undo").says("Passed: 66% (4 of 6 points)");
    let progress = user.run("progress --json").exits(0).json();
    assert_eq!((&progress["domains"][3]["tried"], &progress["exams"][0]["percent"]), (&1.into(), &66.into()));
}

#[test]
fn a_store_of_format_3_opens_whole() {
    let user =
        with_store(concat!(include_str!("fixtures/store-format-2.sql"), include_str!("fixtures/store-format-3.sql")));
    let progress = user.run("progress --json").exits(0).json();
    let [networking, storage] =
        [2, 4].map(|at| ["tried", "readiness"].map(|key| progress["domains"][at][key].as_u64().unwrap()));
    // A hint takes a quarter off one task in six, of one topic in six, and a solution takes everything.
    assert_eq!([networking, storage], [[1, 2], [1, 0]]);
}

#[test]
fn list_notices_each_change_to_a_lab_or_its_manifest() {
    let keys = "setup: [a.yaml], steps: [{id: one, text: t, checks: [{ask: q, answer: a}]}]";
    let user = User::new().with("PODLAB_CACHE", "cache").with_lab("mine", keys);
    user.write("manifests/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}");
    let first = user.run("list --json").exits(0).stdout;
    assert_eq!(user.run("list --json").exits(0).stdout, first);

    let lab = std::fs::read_to_string(user.path("labs/test/mine.yaml")).unwrap();
    user.write("labs/test/mine.yaml", &lab.replace("title: T", "title: Renamed"));
    user.run("list").exits(0).says("Renamed");
    for index in user.path("cache/lab-index").read_dir().unwrap() {
        std::fs::write(index.unwrap().path(), "{").unwrap();
    }
    user.run("list").exits(0).says("Renamed");
    user.write("manifests/a.yaml", "{{ missing }}");
    user.run("list").exits(2).says("manifests/a.yaml");
}

#[test]
fn tab_in_bash_completes_commands_tracks_and_the_names_of_labs() {
    let user = User::new().with_lab("my-own-lab", "").with_lab("my-$(own)", "");
    let terminal = crate::support::Terminal::open(&user);
    terminal
        .enter("PS1='bash> ' bash --norc")
        .shows("bash>")
        .enter("source <(podlab completions bash); echo loaded $?")
        .shows("loaded 0");
    for (typed, completed) in [
        ("podlab ver", "podlab verify"),
        ("memory-h", "verify memory-hog"),
        ("my-", "hog my-own-lab"),
        ("--track sch", "--track scheduling"),
    ] {
        terminal.tmux(&["send-keys", "-l", "--", typed]);
        terminal.press("Tab").shows(completed);
    }
}

#[test]
fn the_man_pages_cover_every_command_with_its_examples() {
    let user = User::new();
    user.run("man").exits(0).says(".TH podlab 1").says("podlab\\-verify(1)");
    user.run("man --out pages").exits(0);
    let page = std::fs::read_to_string(user.path("pages/podlab-class-serve.1")).unwrap();
    assert!(page.contains("withhold") && page.contains("podlab class serve \\-\\-listen"), "{page}");
    user.run("exam start --help").exits(0).says("podlab exam start --seed 7");
}

#[test]
fn clean_all_empties_the_cache_of_what_is_podlabs_and_of_nothing_else() {
    let user = User::new().with("PODLAB_CACHE", "cache");
    let own = ["builtin/node-1/disk", "builtin/.node-1.lock", "tools/.helm-1.partial-x/helm", "tools/.helm-1.lock"];
    for file in own.into_iter().chain(["tools/hammer/head", "tools/....lock", "notes"]) {
        user.write(&format!("cache/{file}"), "");
    }
    user.run("list").exits(0);
    user.run("clean --all").exits(0);
    let left =
        Ran::from(user.program("sh").args(["-c", "cd cache && find . | LC_ALL=C sort | xargs"]).output().unwrap());
    assert_eq!(left.stdout.trim(), ". ./notes ./tools ./tools/....lock ./tools/hammer ./tools/hammer/head");
}
