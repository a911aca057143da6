//! The built-in cluster, started from a saved guest.

use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use jiff::Timestamp;

use crate::addons::until_equal;
use crate::support::{User, alone, owner};

/// A second home, which shares the cache.
struct Neighbour(User);

impl Drop for Neighbour {
    fn drop(&mut self) {
        self.0.run("cluster down");
    }
}

#[test]
fn a_second_home_resumes_a_clean_cluster_of_its_own_and_boots_afresh_when_it_cannot() {
    let (_turn, neighbour) = (alone(), Neighbour(User::new().with("PODLAB_PROVIDER", "builtin")));
    let user = &neighbour.0;
    user.run("cluster up").exits(0).says("Saving node1");
    assert_eq!(user.path("state/clusters/saved").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let server = user.kubectl("config view -o jsonpath={..server}");
    owner().run(&format!("kubectl --server {server} --insecure-skip-tls-verify get nodes")).exits(1).says("logged in");
    user.run("start memory-hog").exits(0);
    user.run("node node1 -- touch /left").exits(0);

    // As after a reboot, podlab still has the lab on record.
    let cluster = user.path("state/clusters/builtin");
    std::fs::remove_file(cluster.join("kubeconfig")).unwrap();
    let resumed = user.run("cluster up").exits(0).says("Resuming");

    assert!(!resumed.stderr.contains("Booting"), "{resumed:?}");
    user.run("check").exits(3).says("has been replaced");
    assert_eq!(user.lab_namespaces(), [""; 0]);
    user.run("node node1 -- test -e /left").exits(1);
    let (before, clock, after) = (Timestamp::now(), user.run("node node1 -- date +%s").stdout, Timestamp::now());
    assert!(
        (before.as_second() - 3..after.as_second() + 3).contains(&clock.trim().parse().unwrap()),
        "{clock} {after}"
    );
    // A Service that is newer than the saved guest shows that DNS and kube-proxy follow the new API server.
    user.kubectl("-n default run web --image=httpd:2.4 --port 80 --expose");
    user.kubectl("-n default wait pod/web --for=condition=Ready --timeout=3m");
    until_equal(true, || user.run("kubectl -n default exec web -- curl -sm 5 web").stdout.contains("It works!"));

    user.run("cluster down").exits(0);
    let _squatter = TcpListener::bind(server.trim_start_matches("https://")).unwrap();
    user.run("cluster up").exits(0).says("Booting node1 afresh").says("Saving node1");

    assert!(user.command("clean --all").env("PODLAB_CACHE", "cache").output().unwrap().status.success());
    assert!(!user.path("state/clusters/saved").exists());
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
