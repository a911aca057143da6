//! The built-in cluster, started from a saved guest.

use std::os::unix::fs::PermissionsExt;

use jiff::Timestamp;

use crate::addons::until_equal;
use crate::ageing::its_pods_tokens_outlast_the_oldest_saved_guest;
use crate::isolation::a_volume_that_goes_while_the_node_is_not_watching_is_deleted_once;
use crate::support::{Group, alone, owner, turn};

#[test]
fn a_resumed_cluster_is_clean_on_time_and_follows_its_new_api_server() {
    let _turn = turn(Group::Disruptive);
    let user = owner();
    assert_eq!(user.path("state/clusters/saved").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    user.run("start greedy-request --step fix").exits(0);
    user.run("node node1 -- touch /left").exits(0);

    // Without its kubeconfig the cluster is replaced, and podlab still has the lab on record.
    let cluster = user.path("state/clusters/builtin");
    std::fs::remove_file(cluster.join("kubeconfig")).unwrap();
    let resumed = user.run("cluster up").exits(0).says("Resuming");

    assert!(!resumed.stderr.contains("Booting"), "{resumed:?}");
    user.run("check").exits(3).says("has been replaced");
    assert_eq!(user.lab_namespaces(), [""; 0]);
    user.run("node node1 -- test -e /left").exits(1);
    user.run("reset").exits(0).says("step 2 of 2");
    let (before, clock, after) = (Timestamp::now(), user.run("node node1 -- date +%s").stdout, Timestamp::now());
    assert!(
        (before.as_second() - 3..after.as_second() + 3).contains(&clock.trim().parse().unwrap()),
        "{clock} {after}"
    );
    its_pods_tokens_outlast_the_oldest_saved_guest(user);
    // A Service that is newer than the saved guest shows that DNS and kube-proxy follow the new API server.
    user.kubectl("-n default run web --image=httpd:2.4 --port 80 --expose");
    a_volume_that_goes_while_the_node_is_not_watching_is_deleted_once(user);
    user.kubectl("-n default wait pod/web --for=condition=Ready --timeout=3m");
    until_equal(true, || user.run("kubectl -n default exec web -- curl -sm 5 web").stdout.contains("It works!"));
    user.kubectl("-n default delete pod/web service/web --now");
}

#[test]
fn a_node_has_systemd_sudo_and_vim() {
    let _turn = alone();
    let on_node = |line: &str| owner().run(&format!("node node1 -- {line}")).exits(0);
    on_node("sudo systemctl restart kube-proxy");
    on_node("sudo systemctl status kubelet").says("active (running)").says("enabled");
    on_node("sudo journalctl -u kube-proxy").says("Stopped kube-proxy.service");
    on_node("vi --version").says("Vi IMproved");
    assert_eq!(on_node("cat /proc/1/comm").stdout, "systemd\n");
}
