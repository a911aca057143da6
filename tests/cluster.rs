//! The built-in cluster's life cycle and isolation.

use std::collections::BTreeSet;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, TargetArch};

use crate::addons::until_equal;
use crate::control_plane::reboot;
use crate::isolation::no_object_and_no_node_reaches_a_port_of_the_host;
use crate::support::{Group, Ran, User, eventually, owner, processes, shared, turn};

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

/// Ends the cluster as a reboot of the host does.
fn kill_everything() {
    eventually(|| {
        let left = processes();
        left.iter().for_each(|(pid, _)| _ = rustix::process::kill_process(*pid, Signal::KILL));
        left.first().map_or(Ok(()), |(_, line)| Err(format!("{line} lives")))
    });
}

/// A pod with a volume that holds a line, behind a policy that lets nothing in.
const KEEPER: &str = "
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: keeper},
 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Mi}}}}
---
{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: keeper}, spec: {podSelector: {}}}
---
{apiVersion: v1, kind: Pod, metadata: {name: keeper}, spec: {
  volumes: [{name: data, persistentVolumeClaim: {claimName: keeper}}],
  containers: [{name: it, image: 'busybox:1.37', command: [sleep, infinity], volumeMounts: [{name: data, mountPath: /data}]}]}}";

/// Runs `work` on a thread for whose children the kernel has no Landlock, and so none of its rules for the network.
fn without_landlock<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let unconfined = || {
        let calls = [(libc::SYS_landlock_create_ruleset, Vec::new())].into();
        let absent = SeccompAction::Errno(libc::ENOSYS.cast_unsigned());
        let filter = SeccompFilter::new(calls, SeccompAction::Allow, absent, TargetArch::x86_64).unwrap();
        seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();
        owner().run("doctor").says("this kernel has no Landlock");
        work()
    };
    std::thread::scope(|scope| scope.spawn(unconfined).join().unwrap())
}

fn squat(address: &str) -> TcpListener {
    eventually(|| TcpListener::bind(address).map(drop).map_err(|error| error.to_string()));
    TcpListener::bind(address).unwrap()
}

/// Every port of the cluster, as `host:port`.
fn addresses(user: &User) -> Vec<String> {
    let record = std::fs::read(user.path("state/clusters/builtin/cluster.json")).unwrap();
    let all = serde_json::from_slice::<serde_json::Value>(&record).unwrap()["ports"]["all"].take();
    let ports = ["/api", "/metrics", "/kubelets/0", "/kubelets/1", "/shells/0", "/shells/1"];
    ports.iter().map(|port| format!("127.0.0.1:{}", all.pointer(port).unwrap())).collect()
}

#[test]
fn a_killed_cluster_comes_back_whole_on_other_ports_and_a_new_one_gives_everything_back() {
    let _turn = turn(Group::Destructive);
    let user = owner();
    let server = || user.kubectl("config view -o jsonpath={..server}").replace("https://", "");
    let rules = || user.run("node node1 -- nft list tables").exits(0).stdout;
    let former_guest = user.guest();
    user.write("keeper.yaml", KEEPER);
    user.kubectl("-n default apply -f keeper.yaml");
    user.run("start greedy-request --step fix").exits(0);
    user.kubectl("set resources deployment/greedy --requests=cpu=100m");
    user.kubectl("-n default wait pod/keeper --for=condition=Ready --timeout=3m");
    user.kubectl("-n default exec keeper -- sh -c 'echo kept >/data/line; sync'");
    user.run("node node1 -- sh -c 'echo \"# mine\" >>/var/lib/kubelet/config.yaml; sync'").exits(0);
    user.kubectl("rollout status deployment/greedy --timeout=3m");
    let former_rules = rules();
    // The API server goes on calling the pod Ready, and would have it pass.
    kill("qemu-system-x86_64");
    user.run("check").exits(3).says("node node1 has stopped").says("podlab cluster up");
    user.run("cluster status").exits(1).says("down");
    kill_everything();
    user.run("check").exits(3).says("cannot be reached");

    let squatters: Vec<_> = addresses(user).iter().map(|address| squat(address)).collect();
    let racers = without_landlock(|| {
        std::thread::scope(|scope| {
            [(); 2].map(|()| scope.spawn(|| user.run("cluster up").exits(0))).map(|racer| racer.join().unwrap())
        })
    });
    let said = racers.map(|ran| ran.stderr).concat();
    assert!(said.matches("Booting node1 again").count() == 1 && !said.contains(", but"), "{said}");
    assert_eq!(["qemu-system-x86_64", "kube-apiserver"].map(|program| running(program).len()), [1, 1]);
    // kube-proxy learns the new address of the DNS pod only after that is Ready.
    until_equal(0, || user.run("node node1 -- nslookup -type=a kubernetes.default.svc.cluster.local 10.96.0.10").code);
    user.run("node node1 -- tail -1 /var/lib/kubelet/config.yaml").says("# mine");
    user.kubectl("-n default wait pod/keeper --for=condition=Ready --timeout=3m");
    assert_eq!(user.kubectl("-n default exec keeper -- cat /data/line"), "kept\n");
    let sorted = |rules: &str| rules.lines().map(str::to_owned).collect::<BTreeSet<_>>();
    assert_eq!(sorted(&rules()), sorted(&former_rules));
    user.kubectl("wait apiservice/v1beta1.metrics.k8s.io --for=condition=Available --timeout=1m");
    user.run("start greedy-request").exits(0).says("still set up");
    // The lab's pod may start later than the keeper.
    user.kubectl("wait pods -l app=greedy --for=condition=Ready --timeout=3m");
    user.run("check").exits(0);
    no_object_and_no_node_reaches_a_port_of_the_host(user);

    // The saved guest knows only the ports that are taken.
    user.run("cluster down").exits(0);
    user.run("cluster up").exits(0).says("Trying again").says("Booting node1 afresh").says("Saving node1");
    drop(squatters);
    // Each new cluster makes keys of its own, although all share the cache.
    let with_former_keys = format!("kubectl --server https://{} --insecure-skip-tls-verify get nodes", server());
    former_guest.run(&with_former_keys).exits(1).says("logged in");
    user.run("start greedy-request --step fix --no-wait").exits(0);

    let server = server();
    // The real cache is too slow to fill again.
    Ran::from(user.command("clean --all").env("PODLAB_CACHE", "cache").output().unwrap()).exits(0);
    assert_eq!(processes(), []);
    assert!(TcpStream::connect(server).is_err());
    assert!(!user.path("state/clusters/builtin").exists() && !user.path("state/clusters/saved").exists());
    user.run("cluster status").exits(1).says("absent");
    user.run("list").exits(0).says("2 of 3 points");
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

#[test]
#[ignore = "it boots two nodes, and one of them twice, which takes 3 min on two emulated cores"]
fn two_nodes_come_back_after_a_kill_and_one_after_its_own_reboot() {
    let _turn = turn(Group::TwoNodesAlone);
    let user = owner();
    let pod = "run far --image=httpd:2.4 --port 80 --expose --overrides '{\"spec\": {\"nodeName\": \"node2\"}}'";
    let until_it_answers = || {
        let address = user.kubectl("-n default get service far -o jsonpath={.spec.clusterIP}");
        until_equal(true, || user.run(&format!("node node1 -- curl -sm 5 {address}")).stdout.contains("It works!"));
    };
    user.kubectl(&format!("-n default {pod}"));
    until_it_answers();
    // Nothing syncs this file but the passing of a few seconds.
    user.run("node node2 -- sh -c 'echo kept >/line; sleep 8'").exits(0);

    kill_everything();
    let _squatters: Vec<_> = addresses(user).iter().map(|address| squat(address)).collect();
    user.run("cluster up").exits(0).says("Booting node2 again").says("with 2 nodes");

    user.run("node node2 -- cat /line").says("kept");
    until_it_answers();
    reboot(user, "node2");
    until_it_answers();

    kill("bin/etcd");
    user.run("cluster up").exits(0).says("Starting etcd again");
    user.kubectl("-n default delete pod/far service/far --now");
    // The saved guests know only the ports that are taken, and other tests resume them.
    user.run("cluster down").exits(0);
}
