//! Brings a kubeadm cluster into its first state: from a saved one, or else by a real `kubeadm init`, which is then saved.

use std::path::PathBuf;

use include_dir::{Dir, DirEntry, include_dir};

use super::super::node::{COMMON_FILES, Node};
use super::super::saved::{self, Saved, SavedGuests};
use super::super::{assets as light, host, shell};
use super::assets::{self, TOOLS_DISK};
use super::machines::{CONTROL_PLANE, CREDENTIALS, LIMIT, Machines, WORKER, nodes_of};
use super::releases::Release;
use crate::cluster::Served;
use crate::error::Result;
use crate::object::{Object, Pod};
use crate::paths::{Lock, Paths, write_private};
use crate::progress::Progress;
use crate::provider::{Layout, Worker, ready};
use crate::text::counted;

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/provider/builtin/guest/kubeadm");
/// Raise this when the code here or QEMU's options make a different machine from the same files.
const REVISION: u32 = 1;
const CONFIGURATION: &str = "--config /etc/kubeadm/init.yaml";

fn contents_of(folder: &Dir<'static>) -> Vec<(PathBuf, String)> {
    let of_entry = |entry: &DirEntry<'static>| match entry {
        DirEntry::Dir(inner) => contents_of(inner),
        DirEntry::File(file) => vec![(file.path().to_owned(), crate::crypto::digest(file.contents()))],
    };
    folder.entries().iter().flat_map(of_entry).collect()
}

/// Changes with anything that a saved cluster depends on. It takes minutes to make, so it outlasts an upgrade of podlab.
fn maker(paths: &Paths) -> Result<String> {
    let disks = [light::folder(paths).join("node.ext4"), assets::folder(paths).join(TOOLS_DISK)];
    let disks = (saved::stamp(&disks[0])?, saved::stamp(&disks[1])?);
    let recipe = (REVISION, disks, host::cpu(), contents_of(&COMMON_FILES), contents_of(&FILES));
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

impl Machines {
    fn progress(&self) -> &Progress {
        &self.boot.progress
    }

    fn find_saved(&self, layout: Layout) -> Result<Option<Saved>> {
        SavedGuests::of(&self.boot.paths).find(&saved_name(layout), &maker(&self.boot.paths)?, self.progress())
    }

    pub async fn bring_about(&self, layout: Layout) -> Result<()> {
        if self.resume_saved(layout).await? {
            return Ok(());
        }
        let on_wait = || self.progress().awaiting("Waiting for another podlab, which is making the same machine");
        let lock = self.boot.paths.home.join(format!("clusters/{}.lock", saved_name(layout)));
        let _turn = Lock::take(&lock, on_wait).await?;
        if self.resume_saved(layout).await? {
            return Ok(());
        }
        match layout.worker {
            None => self.make_control_plane(layout).await?,
            Some(_) => {
                Box::pin(self.bring_about(Layout { worker: None, ..layout })).await?;
                self.make_worker(layout).await?;
            }
        }
        self.save(layout).await
    }

    /// Returns whether it runs.
    async fn resume_saved(&self, layout: Layout) -> Result<bool> {
        let Some(saved) = self.find_saved(layout)? else { return Ok(false) };
        self.progress().awaiting("Resuming the lab's own cluster");
        saved.restore(self.boot.state())?;
        let nodes = nodes_of(layout);
        let resumed = async {
            self.load(nodes).await?;
            self.wake(nodes).await
        };
        let Err(error) = resumed.await else { return Ok(true) };
        self.boot.daemons.stop(None)?;
        nodes.iter().try_for_each(|node| crate::paths::remove_dir(&node.role.folder(self.boot.state())))?;
        saved.discard(&error.cause, self.progress()).map(|()| false)
    }

    fn announce(&self, node: Node, emulated_minutes: usize) {
        let minutes = counted(if host::has_kvm() { 1 } else { emulated_minutes }, "minute");
        let name = node.name;
        self.progress().note(format!("Making the machine {name}. That takes about {minutes}, and is done only once."));
    }

    async fn install(&self, node: Node, layout: Layout) -> Result<()> {
        self.progress().awaiting(format!("Booting {}", node.name));
        node.make_disk(self.boot.state()).await?;
        self.start(node, false)?;
        let obstacle = || async { self.run_on(node, "ctr version").await.err().map(|_| "it is booting".to_owned()) };
        self.watched(node, ready::until_clear(LIMIT, self.progress(), obstacle)).await?;
        let script = format!("/usr/lib/podlab/install {}", Release::of(layout).minor());
        self.step(node, "Installing kubeadm, kubelet and kubectl", &script).await.map(drop)
    }

    async fn step(&self, node: Node, what: &str, script: &str) -> Result<String> {
        self.progress().awaiting(format!("{what} on {}", node.name));
        // A program that read its input would take the rest of the script.
        self.watched(node, self.run_on(node, &format!("{{ {script}\n}} </dev/null"))).await
    }

    async fn make_control_plane(&self, layout: Layout) -> Result<()> {
        self.announce(CONTROL_PLANE, 4);
        let state = self.boot.state();
        let keys = shell::make_keys(state).await?;
        let secrets = shell::client_files(state, &[CONTROL_PLANE.name, WORKER.name])?;
        [CONTROL_PLANE, WORKER].iter().try_for_each(|node| node.pack_boot_files(state, &FILES, &keys, &secrets))?;
        self.install(CONTROL_PLANE, layout).await?;
        let init = format!(
            "kubeadm init {CONFIGURATION} >&2
            install -D -m 600 /etc/kubernetes/admin.conf /root/.kube/config
            kubectl apply -f /opt/pod-network.yaml >&2
            cat /etc/kubernetes/super-admin.conf"
        );
        write_private(&state.join(CREDENTIALS), self.step(CONTROL_PLANE, "Running kubeadm init", &init).await?)?;
        self.until_settled(1).await
    }

    async fn make_worker(&self, layout: Layout) -> Result<()> {
        self.announce(WORKER, 2);
        self.install(WORKER, layout).await?;
        if layout.worker == Some(Worker::Unjoined) {
            return Ok(());
        }
        let join = self.step(CONTROL_PLANE, "Making a token", "kubeadm token create --print-join-command").await?;
        self.step(WORKER, "Running kubeadm join", &join).await?;
        self.until_settled(2).await
    }

    async fn until_settled(&self, nodes: usize) -> Result<()> {
        self.progress().awaiting("Waiting for the pods of kube-system");
        let cluster = self.cluster().await?;
        let obstacle = || async {
            if let found @ Some(_) = ready::obstacle(&cluster, nodes).await.or(ready::dns_obstacle(&cluster).await) {
                return found;
            }
            match cluster.list(&Pod::within("kube-system").read_as::<Object>()).await {
                Ok(pods) => pods.iter().find(|pod| !pod.is("Ready")).map(|pod| format!("{} is not Ready", pod.name())),
                Err(error) => Some(error.to_string()),
            }
        };
        let unhurried = || async {
            // Each look costs the emulated API server time in which it could be starting those pods.
            tokio::time::sleep(std::time::Duration::from_secs(2)).await;
            obstacle().await
        };
        self.watched(CONTROL_PLANE, ready::until_clear(LIMIT, self.progress(), unhurried)).await
    }

    /// A lab can do without a saved cluster, so only machines that do not go on afterwards are an error.
    async fn save(&self, layout: Layout) -> Result<()> {
        self.progress().awaiting("Saving the cluster, so that it starts in moments next time");
        let (nodes, state) = (nodes_of(layout), self.boot.state());
        for node in nodes {
            // The balloon hands freed pages back within two seconds.
            self.run_on(*node, "sync; echo 1 >/proc/sys/vm/drop_caches; sleep 3").await?;
        }
        let taken = async {
            let saving = SavedGuests::of(&self.boot.paths).begin(&saved_name(layout), self.progress()).await?;
            let Some(saving) = saving else { return Ok(()) };
            self.pause(nodes).await?;
            saving.take(state, &saved::cluster_files(state)?)?;
            saving.finish(maker(&self.boot.paths)?, self.ports)
        };
        if let Err(error) = taken.await {
            self.progress().note(format!("The cluster was not saved, so it will be made again next time: {error}"));
        }
        self.wake(nodes).await
    }
}
