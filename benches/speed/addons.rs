//! What the add-ons that are always on cost, and how soon a NetworkPolicy is in force.

use std::time::Duration;

use crate::memory::{cpu_time, megabytes};
use crate::support::{Server, eventually};
use crate::{Bench, percentile, timed};

const IDLE: Duration = Duration::from_mins(1);
const CLOSED: &str = "apiVersion: networking.k8s.io/v1\nkind: NetworkPolicy\nmetadata: {name: closed}\n\
    spec: {podSelector: {}, policyTypes: [Egress]}";
/// It asks cluster DNS ten times a second, and ends at the first question that gets no answer within half a second.
const UNTIL_BLOCKED: &str = r#"ask() { printf '\0\1\1\0\0\1\0\0\0\0\0\0\0\0\1\0\1' >&3; read -t 0.5 -n 1 -d '' <&3; }
    again() { exec 3<>/dev/udp/10.96.0.10/53; ask; }
    until again; do :; done; echo open; while again; do read -t 0.1 <><(:); done"#;

pub fn idle_and_enforcing(bench: &mut Bench) {
    let owner = bench.cluster();
    let folder = owner.path("state/clusters/builtin/add-ons").canonicalize().unwrap();
    let processes = || {
        let all = std::fs::read_dir("/proc").unwrap().flatten();
        let own = all.filter(|entry| std::fs::read_link(entry.path().join("cwd")).is_ok_and(|cwd| cwd == folder));
        own.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect::<Vec<u32>>()
    };
    owner.kubectl("-n default run client --image=nginx -- sleep infinity");
    owner.kubectl("-n default wait pod/client --for=condition=Ready --timeout=3m");
    eventually(|| owner.run("kubectl -n default top pods").stdout.find("client").map(drop).ok_or(String::new()));
    let spent = || processes().into_iter().map(cpu_time).sum::<Duration>();
    let before = spent();
    std::thread::sleep(IDLE);
    let share = 100.0 * (spent() - before).div_duration_f64(IDLE);
    let memory: f64 = processes().into_iter().map(|process| megabytes(process, "VmHWM:")).sum();

    owner.write("closed.yaml", CLOSED);
    let once = |_| {
        let mut exec = owner.command("kubectl -n default exec client -- bash -c");
        let (mut client, _) = Server::start(exec.arg(UNTIL_BLOCKED), "open");
        let time = timed(|| (owner.kubectl("-n default create -f closed.yaml"), client.0.wait().unwrap()));
        owner.kubectl("-n default delete -f closed.yaml");
        time
    };
    let slowest = percentile(100, (0..5).map(once));
    owner.kubectl("-n default delete pod client --now");

    bench.report("add-ons, idle", &format!("{share:.2}% of a core"), "5%", share < 5.0);
    bench.report("add-ons, peak memory", &format!("{memory:.0} MB"), "60 MB", memory < 60.0);
    bench.report("a NetworkPolicy in force", &format!("{slowest:.2?}"), "2 s", slowest < Duration::from_secs(2));
}
