//! One cluster for the room. Its learners have no kubeconfig and no provider: only the join code.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{Class, OWN_LABS, SUSPEND, claim, column};
use crate::support::browser::Browser;
use crate::support::{Server, Terminal, User, alone, eventually, guest, shared};

const RUN: &str = "kubectl run --image=busybox:1.37 --dry-run=server trial";

/// Ends the class, and looks for anything that it left.
pub fn end(instructor: &User, class_id: &str, namespaces: &[String]) {
    instructor.run("class end").exits(0);
    let kinds =
        "namespaces,clusterroles,clusterrolebindings,validatingadmissionpolicies,validatingadmissionpolicybindings";
    let left = instructor.kubectl(&format!("get {kinds} -o name"));
    assert!(!left.contains(class_id) && !namespaces.iter().any(|namespace| left.contains(namespace)), "{left}");
}

pub fn class_of(user: &User, namespace: &str) -> String {
    user.kubectl(&format!("get namespace {namespace} -o jsonpath={{.metadata.labels.podlab/class}}"))
}

fn class_id(learner: &User) -> String {
    class_of(learner, &learner.namespace())
}

fn solve(learner: &User, answer: &str, fix: &str) {
    learner.run(&format!("answer {answer}")).exits(0);
    learner.run("check").exits(0).says("Step observe passed");
    learner.kubectl(&format!("set resources deployment/{fix}"));
    learner.run("check --wait 3m").exits(0).says("is done: 3 of 3 points");
}

fn is_isolated(learner: &User, other: &str) {
    for beyond in [
        format!("get pods -n {other}"),
        format!("delete deployment greedy -n {other}"),
        format!("create configmap x -n {other}"),
        "get pods -A".to_owned(),
        format!("top pods -n {other}"),
        "get secrets -n kube-system".to_owned(),
        "delete resourcequota class".to_owned(),
        "delete networkpolicy class".to_owned(),
        "create rolebinding x --clusterrole=admin --serviceaccount=default:default".to_owned(),
        format!("label namespace {} pod-security.kubernetes.io/enforce-", learner.namespace()),
        "label nodes --all x=y --dry-run=server".to_owned(),
        "patch deployment greedy --subresource=status -p {}".to_owned(),
    ] {
        learner.run(&format!("kubectl {beyond}")).exits(1).says("forbidden");
    }
}

fn cannot_outgrow_its_limits(learner: &User) {
    let with = |spec: &str| {
        learner.run(&format!("{RUN} --override-type=strategic --overrides='{{\"spec\": {spec}}}' -o json"))
    };
    let sized =
        |resources: &str| with(&format!(r#"{{"containers": [{{"name": "trial", "resources": {resources}}}]}}"#));
    sized(r#"{"limits": {"memory": "2Gi"}}"#).exits(1).says("add up to 1024Mi");
    sized(r#"{"limits": {"cpu": "3"}}"#).exits(1).says("add up to 2000m");
    assert_eq!(sized("{}").exits(0).json()["spec"]["containers"][0]["resources"], json!({}), "a default was injected");
    with(r#"{"priorityClassName": "system-node-critical"}"#).exits(1).says("may not outrank");
    learner.run(&format!("{RUN} --privileged")).exits(1).says("PodSecurity \"baseline");
    learner.run("kubectl create service nodeport x --tcp=80 --dry-run=server").exits(1).says("exceeded quota");
    learner
        .run(r#"kubectl patch deployment greedy -p '{"metadata": {"finalizers": ["a.b/c"]}}'"#)
        .exits(1)
        .says("finalizer");
}

fn can_exec_and_forward(learner: &User) {
    let serve = "sh -c 'echo through the class >/tmp/index.html; exec httpd -f -p 8080 -h /tmp'";
    let probed = r#"{"spec": {"containers": [{"name": "web", "readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 1}}]}}"#;
    learner
        .kubectl(&format!("run web --image=busybox:1.37 --override-type=strategic --overrides='{probed}' -- {serve}"));
    learner.kubectl("wait --for=condition=Ready pod/web --timeout=3m");
    assert_eq!(learner.kubectl("exec web -- cat /tmp/index.html"), "through the class\n");
    let (_forward, rest) = Server::start(&mut learner.command("kubectl port-forward web :8080"), "Forwarding from ");
    let (mut stream, mut page) = (TcpStream::connect(rest.split(' ').next().unwrap()).unwrap(), String::new());
    stream.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
    stream.read_to_string(&mut page).unwrap();
    assert!(page.ends_with("through the class\n"), "{page}");
    eventually(|| learner.run("kubectl top pods").stdout.find("web").map(drop).ok_or("no metrics".to_owned()));
    learner.kubectl("delete pod web --now");
}

#[tokio::test]
async fn one_learner_passes_the_core_labs_and_one_does_not_and_neither_reaches_the_other() {
    let (instructor, _turn) = shared();
    let class = Class::serve(
        &instructor,
        "--shared --allow-open-network greedy-request memory-hog cpu-throttle --listen 0.0.0.0:0 --advertise 127.0.0.1",
    );
    // Bo has no kubectl either, and nowhere to download one from.
    let bo = User::new().with("PATH", "/nonexistent").with("PODLAB_CONDA_MIRROR", "http://127.0.0.1:1");
    let empty = bo.path("cache");
    let (ada, bo) = (class.enrol(User::new(), "Ada"), class.enrol(bo.with("PODLAB_CACHE", empty), "Bo"));
    for learner in [&ada, &bo] {
        learner.run("start greedy-request").exits(0).says("Insufficient cpu");
    }
    assert!(std::fs::read_to_string(instructor.path("log")).unwrap().contains("--shell-image"));
    assert_eq!(class.call_at("", "learn/", Value::Null).await.0, 404);
    let (id, namespaces) = (class_id(&ada), [ada.namespace(), bo.namespace()]);
    assert!(ada.kubectl("config view -o jsonpath={..server}").ends_with(class.code.split('/').nth(1).unwrap()));
    assert!(ada.kubectl("describe nodes").contains("Allocatable"));
    ada.run("why").exits(0).says("greedy");
    is_isolated(&ada, &namespaces[1]);
    is_isolated(&bo, &namespaces[0]);
    cannot_outgrow_its_limits(&bo);
    can_exec_and_forward(&ada);

    solve(&ada, "c", "greedy --requests=cpu=100m");
    bo.run("answer c").exits(0);
    bo.run("check").exits(0);
    assert_eq!(bo.run("check --json").exits(1).json()["step"], "fix");
    let forger = class.join("forger").await;
    assert_eq!(class.call(&forger, "reports", claim(1, 1)).await.0, 403);
    let page = Browser::open(instructor.folder.path()).await;
    page.visit(&class.dashboard.replace("http:", "https:")).await;
    page.shows("#source", "graded by this server").await;
    page.shows("#grid [data-key='2']", "It requests between").await;

    drop(class);
    let class = Class::serve(&instructor, "--listen 0.0.0.0");
    bo.run("check").exits(1).says("It requests between");
    assert_eq!(bo.namespace(), namespaces[1], "the restart set the lab up again");
    ada.run("start memory-hog").exits(0).says("OOMKilled");
    page.shows("#grid [data-key='1']", "exit code").await;
    drop(page);
    solve(&ada, "137", "memory-hog --limits=memory=200Mi");
    ada.run("start cpu-throttle").exits(0);
    assert!(ada.kubectl("exec deployment/cpu-throttle -- cat /sys/fs/cgroup/cpu.stat").contains("nr_throttled"));
    // The kubelet is asked first, since the solved lab takes most of the node's CPU.
    let usage = ada.run("top --json").exits(0).json();
    assert!(usage["nodes"][0]["memoryBytes"]["used"].is_u64(), "{usage:#}");
    assert_eq!(usage["pods"][0]["namespace"], ada.namespace(), "{usage:#}");
    solve(&ada, "b", "cpu-throttle --limits=cpu=1500m");
    assert_eq!(
        (column(&instructor, "earned"), &column(&instructor, "source")[0]),
        (json!([9, 1, 0]), &json!("server-graded"))
    );

    let kept = bo.path("state/kubeconfig");
    class.order(json!({"order": "remove", "learner": 2})).await;
    eventually(|| {
        let ran = instructor.run(&format!("kubectl --kubeconfig '{}' get nodes", kept.display()));
        if ran.stderr.contains("logged in") { Ok(()) } else { Err(format!("{ran:?}")) }
    });
    end(&instructor, &id, &[ada.namespace(), namespaces[0].clone(), namespaces[1].clone()]);
}

/// The API server's own count of the watches on CronJobs that are open: across the cluster, and within a namespace.
fn watches(instructor: &User) -> [u32; 2] {
    let metrics = instructor.kubectl("get --raw /metrics");
    let open = metrics
        .lines()
        .filter(|line| line.starts_with("apiserver_longrunning_requests") && line.contains("\"cronjobs\""));
    ["scope=\"cluster\"", "scope=\"namespace\""].map(|scope| {
        open.clone()
            .filter(|line| line.contains(scope))
            .map(|line| line.rsplit(' ').next().unwrap().parse::<u32>().unwrap())
            .sum()
    })
}

#[tokio::test]
async fn the_guided_screen_follows_a_shared_class_whose_server_watches_once_for_everyone() {
    // Alone, since the API server's count would include the watches of other tests.
    let (_turn, instructor) = (alone(), guest().with("PODLAB_LABS", OWN_LABS));
    let (before, class) =
        (watches(&instructor)[0], Class::serve(&instructor, "--shared --allow-open-network night-job"));
    let [ada, bo, cy] = ["Ada", "Bo", "Cy"].map(|name| class.enrol(User::new(), name));
    let screen = Terminal::open(&ada);
    screen.enter("podlab; echo ended $?").shows("Look at the CronJob").press("h").shows("Hint 1 of 1");
    screen.press("a").enter("b").shows("Step predict passed").shows("✗ The report is suspended");
    for learner in [&bo, &cy] {
        learner.run("start night-job").exits(0);
        learner.run("answer b").exits(0);
        learner.run("check").exits(0);
        learner.run("check").exits(1);
    }
    // A watch is closed for a moment as it is renewed.
    eventually(|| {
        Some(watches(&instructor))
            .filter(|open| *open != [before + 1, 0])
            .map_or(Ok(()), |open| Err(format!("{open:?}")))
    });

    let spy = class.join("spy").await;
    assert_eq!(class.call(&spy, "labs", Value::Null).await.1, json!({}), "the lab's file has the answers");
    bo.run("solution").exits(2).says("has not released");
    class.order(json!({"order": "releaseSolution", "lab": "night-job", "step": "fix"})).await;
    screen.shows("kubectl patch cronjob");
    let namespaces = [ada.namespace(), bo.namespace()];
    bo.run("reset").exits(0).says("step 2 of 2");
    screen.press("s").shows("Type `exit`").enter(&format!("kubectl {SUSPEND}; exit"));
    screen.shows("night-job is done: 2 of 2 points").shows("keeps its history");
    assert_eq!(column(&instructor, "earned"), json!([2, 1, 1, 0]));
    end(&instructor, &class_id(&bo), &namespaces);
    screen.shows("The class has ended.").shows("ended 0");
}
