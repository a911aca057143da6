//! What needs no cluster.

use crate::support::User;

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
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = User::new().command("list").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr.as_slice()), (Some(0), &b""[..]));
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

#[test]
fn a_store_of_format_1_opens_whole() {
    let user = User::new();
    std::fs::create_dir(user.path("state")).unwrap();
    let store = rusqlite::Connection::open(user.path("state/podlab.db")).unwrap();
    store.execute_batch(include_str!("fixtures/store-format-1.sql")).unwrap();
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
    let user = User::new();
    std::fs::create_dir(user.path("state")).unwrap();
    let store = rusqlite::Connection::open(user.path("state/podlab.db")).unwrap();
    store.execute_batch(include_str!("fixtures/store-format-2.sql")).unwrap();
    user.run("exam report").exits(0).says("RELEASE is 4").says("rollout undo").says("Passed: 66% (4 of 6 points)");
    let progress = user.run("progress --json").exits(0).json();
    assert_eq!((&progress["domains"][3]["tried"], &progress["exams"][0]["percent"]), (&1.into(), &66.into()));
}
