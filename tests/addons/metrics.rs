use rustix::process::{Signal, kill_process};
use serde_json::json;

use super::{Namespace, object, pod, until_equal};
use crate::support::{Group, alone, eventually, guest, owner, processes, turn};

fn column(table: &str, index: usize) -> Vec<String> {
    table.lines().map(|row| row.split_whitespace().nth(index).unwrap().to_owned()).collect()
}

#[test]
fn kubectl_top_shows_the_load_and_an_autoscaler_follows_it_up_and_down() {
    let _turn = turn(Group::Shared);
    let here = Namespace::new("metrics");
    let resources = json!({"requests": {"cpu": "50m"}, "limits": {"cpu": "150m"}});
    let work = "while :; do if [ -e /tmp/busy ]; then while [ -e /tmp/busy ]; do :; done; else sleep 5; fi; done";
    let worker = pod("worker", json!({"image": "busybox:1", "command": ["sh", "-c", work], "resources": resources}));
    let hold = "dd if=/dev/zero bs=40M count=1 iflag=fullblock | sleep infinity";
    let template = json!({"metadata": {"labels": worker["metadata"]["labels"]}, "spec": worker["spec"]});
    let target = json!({"name": "cpu", "target": {"type": "Utilization", "averageUtilization": 80}});
    here.apply(&[
        pod("holder", json!({"image": "busybox:1", "command": ["sh", "-c", hold]})),
        object(
            "apps/v1",
            "Deployment",
            "worker",
            json!({"selector": {"matchLabels": {"name": "worker"}}, "template": template}),
        ),
        object(
            "autoscaling/v2",
            "HorizontalPodAutoscaler",
            "worker",
            json!({
                "scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "worker"},
                "maxReplicas": 2,
                "metrics": [{"type": "Resource", "resource": target}],
                "behavior": {"scaleDown": {"stabilizationWindowSeconds": 0}},
            }),
        ),
    ]);
    here.kubectl("rollout status deployment/worker --timeout=3m");
    let worker = here.kubectl("get pods -l name=worker -o jsonpath={.items[0].metadata.name}");
    let replicas = || here.kubectl("get deployment worker -o jsonpath={.spec.replicas}");
    let top = |flags: &str| owner().run(&format!("kubectl -n metrics top pods --no-headers {flags}")).stdout;

    here.kubectl(&format!("exec {worker} -- touch /tmp/busy"));

    until_equal("2".to_owned(), replicas);
    until_equal(Some("holder".to_owned()), || column(&top("--sort-by=memory"), 0).into_iter().next());
    until_equal(Some(worker.clone()), || column(&top("--sort-by=cpu"), 0).into_iter().next());
    let holder = top("-l name=holder --containers");
    assert_eq!([0, 1].map(|index| column(&holder, index)), [["holder"], ["app"]]);
    let mebibytes: u32 = column(&holder, 3)[0].trim_end_matches("Mi").parse().unwrap();
    assert!((40..50).contains(&mebibytes), "{holder}");
    assert_eq!(column(&top("--field-selector metadata.name=holder"), 0), ["holder"]);
    assert!(column(&top("-A"), 0).contains(&"kube-system".to_owned()));
    assert_eq!(column(&owner().kubectl("top nodes --no-headers"), 0), ["node1"]);
    owner().run("kubectl -n metrics top pod absent").exits(1).says("not found");
    owner().run("kubectl -n metrics top pods --as nobody").exits(1).says("Forbidden");

    here.kubectl(&format!("exec {worker} -- rm /tmp/busy"));

    until_equal("1".to_owned(), replicas);
}

fn kill_controllers(also_their_shell: bool) {
    let mut found = processes();
    found.retain(|(_, line)| line.contains("addons") && (also_their_shell || line.starts_with("../podlab")));
    // The shell first, or it would start them again.
    found.sort_by_key(|(_, line)| line.starts_with("../podlab"));
    assert!(!found.is_empty());
    found.iter().for_each(|(pid, _)| _ = kill_process(*pid, Signal::KILL));
    until_equal(false, || processes().iter().any(|process| found.contains(process)));
}

#[test]
fn controllers_that_die_come_back_and_never_block_a_cleanup() {
    let (_turn, user) = (alone(), owner());
    let answers = || eventually(|| user.run("kubectl top nodes").stdout.find("node1").map(drop).ok_or("none".into()));
    kill_controllers(false);
    answers();

    user.run("start greedy-request --no-wait").exits(0);
    kill_controllers(true);
    user.run("stop --wait").exits(0);

    assert_eq!(user.lab_namespaces(), [""; 0]);
    answers();
}

#[test]
fn only_the_api_server_may_ask_the_metrics_port() {
    let _turn = turn(Group::Shared);
    let port = owner().kubectl("get apiservice v1beta1.metrics.k8s.io -o jsonpath={.spec.service.port}");
    let direct =
        format!("--server https://127.0.0.1:{port} --insecure-skip-tls-verify get --raw /apis/metrics.k8s.io/v1beta1");

    // Not even with the administrator's certificate.
    owner().run(&format!("kubectl {direct}")).exits(1).says("tls");

    assert!(owner().kubectl("get --raw /apis/metrics.k8s.io/v1beta1").contains("PodMetrics"));
}

#[test]
fn on_a_context_add_ons_are_detected_and_none_is_installed() {
    let _turn = alone();
    let user = guest().with_lab("it", "needs: [storage], steps: [{id: a, text: t, checks: [{ask: q, answer: a}]}]");
    let state = |name: &str| {
        let status = user.run("cluster status").exits(0).stdout;
        status.lines().find_map(|line| Some(line.trim().strip_prefix(name)?.trim().to_owned())).unwrap()
    };
    assert_eq!(["metrics", "network-policy", "storage"].map(state), ["on"; 3]);
    owner().kubectl("delete storageclass standard");

    let refusals = ["start it", "cluster up --with storage"].map(|line| user.run(line));
    let without = state("storage");
    owner().run("cluster up --with storage").exits(0);

    let [start, up] = refusals;
    start.exits(3).says("it needs the add-on storage, which this cluster does not have");
    up.exits(3).says("install it yourself");
    assert_eq!([without, state("storage")], ["off", "on"]);
}
