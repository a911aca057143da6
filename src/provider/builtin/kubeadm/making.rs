//! Brings a kubeadm cluster into its first state: from a saved one, or else by a real `kubeadm init`, which is then saved.

use std::path::PathBuf;
use std::time::Duration;

use include_dir::{Dir, DirEntry, include_dir};

use super::super::guests::{BOOT_LIMIT, Guests};
use super::super::node::{COMMON_FILES, FIRST, Node, SECOND};
use super::super::{assets as light, host, kvm, saved, shell};
use super::assets::{self, TOOLS_DISK};
use super::releases::Release;
use crate::cluster::{Access, Cluster, Served};
use crate::error::Result;
use crate::lab::{CONTROL_PLANE_NODE, WORKER_NODE};
use crate::object::{KubeObject, Pod};
use crate::paths::{Lock, Paths, write_private};
use crate::process;
use crate::provider::{Layout, Worker, ready};
use crate::text::{counted, printable, shorten};

pub const CONTROL_PLANE: Node = Node { name: CONTROL_PLANE_NODE, ..FIRST };
const WORKER: Node = Node { name: WORKER_NODE, ..SECOND };

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/provider/builtin/guest/kubeadm");
/// Raise this when the code here or QEMU's options make a different machine from the same files.
const REVISION: u32 = 1;
/// kubeadm's `super-admin.conf`, in the cluster's folder. It needs no RBAC, which a lab may break.
const CREDENTIALS: &str = "super-admin.conf";
const INIT: &str = "/usr/lib/podlab/init";
/// What a machine runs whenever it goes on after a pause.
pub const WAKE: &str = include_str!("wake.sh");

pub fn nodes_of(layout: Layout) -> &'static [Node] {
    if layout.worker.is_some() { &[CONTROL_PLANE, WORKER] } else { &[CONTROL_PLANE] }
}

pub fn access(guests: &Guests) -> Result<Access> {
    Ok(Access::from_file(&guests.state().join(CREDENTIALS))?.forwarded_to(guests.ports.api))
}

fn contents_of(folder: &Dir<'static>) -> Vec<(PathBuf, String)> {
    let of_entry = |entry: &DirEntry<'static>| match entry {
        DirEntry::Dir(inner) => contents_of(inner),
        DirEntry::File(file) => vec![(file.path().to_owned(), crate::crypto::digest(file.contents()))],
    };
    folder.entries().iter().flat_map(of_entry).collect()
}

/// Changes with anything that a saved cluster depends on. That takes minutes to make, so it outlasts an upgrade of podlab.
fn fingerprint(paths: &Paths) -> Result<String> {
    let node_disk = light::disk_stamp(&light::folder(paths))?;
    let tools_disk = saved::stamp(&assets::folder(paths).join(TOOLS_DISK))?;
    let recipe = (REVISION, (node_disk, tools_disk), host::cpu(), contents_of(&COMMON_FILES), contents_of(&FILES));
    Ok(crate::crypto::digest(format!("{recipe:?}")))
}

fn saved_name(layout: Layout) -> String {
    let worker = match layout.worker {
        None => "",
        Some(Worker::Joined) => "-worker",
        Some(Worker::Unjoined) => "-unjoined-worker",
    };
    format!("kubeadm-{}{worker}", Release::of(layout).minor())
}

pub async fn resume_or_make(guests: &Guests, layout: Layout) -> Result<()> {
    let nodes = nodes_of(layout);
    let name = saved_name(layout);
    let fingerprint = fingerprint(&guests.paths)?;
    let resume = || guests.resume(nodes, &name, &fingerprint, "the lab's own cluster", WAKE);
    if resume().await? {
        return Ok(());
    }
    let on_wait = || guests.progress.awaiting("Waiting for another podlab, which is making the same machine");
    let _turn = Lock::take(&guests.paths.home.join(format!("clusters/{name}.lock")), on_wait).await?;
    if resume().await? {
        return Ok(());
    }
    if layout.worker.is_some() {
        Box::pin(resume_or_make(guests, Layout { worker: None, ..layout })).await?;
        make_worker(guests, layout).await?;
    } else {
        make_control_plane(guests, layout).await?;
    }
    guests.progress.awaiting("Saving the cluster, so that it starts in moments next time");
    for node in nodes {
        // The balloon hands freed pages back within two seconds.
        guests.run_on(*node, "sync; echo 1 >/proc/sys/vm/drop_caches; sleep 3", BOOT_LIMIT).await?;
    }
    guests.save(nodes, &name, &fingerprint).await
}

async fn install(guests: &Guests, node: Node, layout: Layout, emulated_minutes: usize) -> Result<()> {
    let minutes = counted(if kvm::is_used() { 1 } else { emulated_minutes }, "minute");
    guests
        .progress
        .note(format!("Making the machine {}. That takes about {minutes}, and is done only once.", node.name));
    guests.boot(node).await?;
    let script = format!("/usr/lib/podlab/install {}", Release::of(layout).minor());
    step(guests, node, "Installing kubeadm, kubelet and kubectl", &script).await.map(drop)
}

async fn step(guests: &Guests, node: Node, what: &str, script: &str) -> Result<String> {
    guests.progress.awaiting(format!("{what} on {}", node.name));
    let tell =
        |line: &[u8]| phase(&String::from_utf8_lossy(line)).into_iter().for_each(|it| guests.progress.detail(it));
    let mut shell = shell::command(guests.state(), guests.ports.shells[node.index()], script, false).into();
    guests.watched(node, process::followed_output(&mut shell, BOOT_LIMIT, tell)).await
}

/// kubeadm begins each line of its progress with its phase, in brackets. A line with a token is not shown.
fn phase(line: &str) -> Option<String> {
    (line.starts_with('[') && !line.starts_with("[bootstrap-token]")).then(|| printable(&shorten(line.trim(), 90)))
}

async fn make_control_plane(guests: &Guests, layout: Layout) -> Result<()> {
    let state = guests.state();
    let keys = shell::make_keys(state).await?;
    let secrets = shell::client_files(state, &[CONTROL_PLANE.name, WORKER.name])?;
    [CONTROL_PLANE, WORKER].iter().try_for_each(|node| node.pack_boot_files(state, &FILES, &keys, &secrets))?;
    install(guests, CONTROL_PLANE, layout, 4).await?;
    step(guests, CONTROL_PLANE, "Running kubeadm init", INIT).await?;
    let credentials = guests.run_on(CONTROL_PLANE, &format!("cat /etc/kubernetes/{CREDENTIALS}"), BOOT_LIMIT).await?;
    write_private(&state.join(CREDENTIALS), credentials)?;
    until_settled(guests, 1).await
}

async fn make_worker(guests: &Guests, layout: Layout) -> Result<()> {
    install(guests, WORKER, layout, 2).await?;
    if layout.worker == Some(Worker::Unjoined) {
        return Ok(());
    }
    let join = step(guests, CONTROL_PLANE, "Making a token", "kubeadm token create --print-join-command").await?;
    step(guests, WORKER, "Running kubeadm join", &join).await?;
    until_settled(guests, 2).await
}

async fn until_settled(guests: &Guests, nodes: usize) -> Result<()> {
    guests.progress.awaiting("Waiting for the pods of kube-system");
    let cluster = Cluster::connect(&access(guests)?).await?;
    let obstacle = || async {
        // Each look costs the emulated API server time in which it could be starting those pods.
        tokio::time::sleep(Duration::from_secs(2)).await;
        if let found @ Some(_) = ready::obstacle(&cluster, nodes).await.or(ready::dns_obstacle(&cluster).await) {
            return found;
        }
        match cluster.list(&Pod::within("kube-system")).await {
            Ok(pods) => pods.iter().find(|pod| !pod.is("Ready")).map(|pod| format!("{} is not Ready", pod.name())),
            Err(error) => Some(error.to_string()),
        }
    };
    guests.until_clear(CONTROL_PLANE, BOOT_LIMIT, obstacle).await
}
