//! The built-in cluster's life cycle and isolation.

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;

use crate::support::{Group, Ran, eventually, owner, processes, shared, turn};

fn running(program: &str) -> Vec<rustix::process::Pid> {
    processes()
        .into_iter()
        .filter(|(_, line)| line.split('\0').any(|word| word.ends_with(program)))
        .map(|(pid, _)| pid)
        .collect()
}

fn kill(program: &str) {
    running(program).into_iter().for_each(|pid| rustix::process::kill_process(pid, Signal::KILL).unwrap());
    eventually(|| running(program).first().map_or(Ok(()), |pid| Err(format!("{pid:?} lives"))));
}

#[test]
fn a_half_dead_cluster_is_named_and_boots_afresh_if_its_port_is_taken_and_gives_everything_back() {
    let _turn = turn(Group::Destructive);
    let user = owner();
    let server = || user.kubectl("config view -o jsonpath={..server}").replace("https://", "");
    let former_guest = user.guest();
    user.run("start greedy-request --step fix").exits(0);
    // The API server goes on calling the pod Ready, and would have it pass.
    user.kubectl("set resources deployment/greedy --requests=cpu=100m");
    user.kubectl("rollout status deployment/greedy --timeout=3m");
    kill("qemu-system-x86_64");
    user.run("check").exits(3).says("node node1 has stopped").says("podlab cluster up");
    user.run("cluster status").exits(1).says("down");
    kill("kube-apiserver");
    user.run("check").exits(3).says("cannot be reached");

    eventually(|| TcpListener::bind(server()).map(drop).map_err(|error| error.to_string()));
    let _squatter = TcpListener::bind(server()).unwrap();
    let racers = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| user.run("cluster up").exits(0))).map(|racer| racer.join().unwrap())
    });
    let said = racers.map(|ran| ran.stderr).concat();
    assert!(said.contains("Booting node1 afresh") && said.contains("Saving node1"), "{said}");
    assert_eq!(["qemu-system-x86_64", "kube-apiserver"].map(|program| running(program).len()), [1, 1]);
    // Each boot makes keys of its own, although all share the cache.
    let with_former_keys = format!("kubectl --server https://{} --insecure-skip-tls-verify get nodes", server());
    former_guest.run(&with_former_keys).exits(1).says("logged in");
    user.run("check").exits(3).says("has been replaced");
    user.run("reset").exits(0).says("step 2 of 2");

    let server = server();
    // The real cache is too slow to fill again.
    assert!(user.command("clean --all").env("PODLAB_CACHE", "cache").output().unwrap().status.success());
    assert_eq!(processes(), []);
    assert!(TcpStream::connect(server).is_err());
    assert!(!user.path("state/clusters/builtin").exists() && !user.path("state/clusters/saved").exists());
    user.run("cluster status").exits(1).says("absent");
    user.run("list").exits(0).says("at fix");
    user.run("check").exits(2).says("no lab is running");
}

#[test]
fn it_listens_only_on_loopback_and_only_for_its_owner() {
    let (user, _turn) = shared();
    let descriptors = processes()
        .into_iter()
        .flat_map(|(pid, _)| std::fs::read_dir(format!("/proc/{}/fd", pid.as_raw_nonzero())))
        .flatten();
    let sockets: Vec<_> = descriptors.flatten().flat_map(|entry| std::fs::read_link(entry.path())).collect();
    let tables =
        ["tcp", "tcp6"].map(|name| std::fs::read_to_string(format!("/proc/net/{name}")).unwrap_or_default()).concat();
    let rows = tables.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    let listening: Vec<_> = rows
        .filter(|row| row[3] == "0A" && sockets.contains(&format!("socket:[{}]", row[9]).into()))
        .map(|row| row[1])
        .collect();
    assert!(listening.len() >= 2 && listening.iter().all(|address| address.starts_with("0100007F:")), "{listening:?}");

    assert_eq!(owner().path("state").metadata().unwrap().permissions().mode() & 0o777, 0o700);
    let server = user.kubectl("config view -o jsonpath={..server}");
    let stranger = format!(
        "kubectl --kubeconfig /dev/null --server {server} --insecure-skip-tls-verify --token guess get --raw /version"
    );
    user.run(&stranger).exits(1).says("logged in");
}

#[test]
fn proxy_settings_of_any_shape_leave_a_loopback_cluster_alone() {
    let (user, _turn) = shared();
    // It accepts nobody, so a request that went through it would never be answered.
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", proxy.local_addr().unwrap());
    for exceptions in ["", ",", "<local>", "*.corp, 10.0.0.0/33", "localhost;127.*"] {
        let mut status = user.command("cluster status");
        status
            .env("HTTPS_PROXY", &address)
            .env("NO_PROXY", exceptions)
            .env_remove("https_proxy")
            .env_remove("no_proxy");
        Ran::from(status.output().unwrap()).exits(0).says("running");
    }
}
