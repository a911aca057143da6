//! How soon the built-in cluster is back after all of its processes have died.

use rustix::process::{Pid, Signal, kill_process};

use crate::support::{User, eventually};
use crate::{Bench, percentile, timed};

fn kill_everything(owner: &User) {
    let home = owner.path("state").canonicalize().unwrap();
    let pid = |entry: std::fs::DirEntry| {
        std::fs::read_link(entry.path().join("cwd")).ok().filter(|cwd| cwd.starts_with(&home))?;
        Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)
    };
    eventually(|| {
        let left: Vec<Pid> = std::fs::read_dir("/proc").unwrap().flatten().filter_map(pid).collect();
        left.iter().for_each(|pid| _ = kill_process(*pid, Signal::KILL));
        left.first().map_or(Ok(()), |pid| Err(format!("{pid:?} lives")))
    });
}

pub fn against_the_first_boot(bench: &mut Bench) {
    bench.owner.run("cluster down").exits(0);
    // A new home has no saved guest. The clock starts once the downloads are done.
    let owner = User::new().with("PODLAB_PROVIDER", "builtin");
    let mut first = owner.run_until("cluster up", "Starting the control plane");
    let first_boot = timed(|| assert!(first.wait().unwrap().success()));
    owner.run("start greedy-request").exits(0);
    let come_back = |_| {
        kill_everything(&owner);
        timed(|| owner.run("cluster up").exits(0).says("Booting node1 again"))
    };
    let again = percentile(50, (0..3).map(come_back));
    owner.run("cluster down").exits(0);

    bench.report_ratio("coming back with a lab on it, to the first boot", again, first_boot, 1.0);
}
