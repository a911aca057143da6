//! The QEMU guests of one cluster, light or kubeadm: booting, watching, saving and waking them.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::future::try_join_all;

use super::daemons::{Daemons, PODLAB, Role, THIS_PODLAB};
use super::machine::Machine;
use super::monitor::Monitor;
use super::network::PortSet;
use super::node::{DISK, FIRST, MEMORY, Node};
use super::puller::ADDED_IMAGES;
use super::saved::{self, SavedGuests};
use super::{assets, kvm, shell};
use crate::error::{Doing, Result};
use crate::image::ImageStore;
use crate::paths::{Paths, make_private_dir, remove_file};
use crate::progress::Progress;
use crate::provider::ready;

/// A boot or a `kubeadm init` may take this long on a slow emulated CPU.
pub const BOOT_LIMIT: Duration = Duration::from_mins(20);
pub const WAKE_LIMIT: Duration = Duration::from_mins(3);
const REBOOT_LIMIT: Duration = Duration::from_mins(5);
/// A node that reboots never closes the connections that it had, so a silent one is given up after this long.
const ANSWER_LIMIT: Duration = Duration::from_secs(30);
/// A guest's clock stands still while it is paused, and its hardware clock follows the host's.
const SET_CLOCK: &str = "busybox hwclock -u -s";

pub struct Guests {
    pub paths: Paths,
    pub daemons: Daemons,
    pub ports: PortSet,
    pub progress: Progress,
    pub machine: fn(Node, PortSet) -> Machine,
    /// The processes on the host that the nodes need. The death of one ends every wait.
    pub host_roles: &'static [Role],
}

impl Guests {
    /// The cluster's folder.
    pub fn state(&self) -> &Path {
        &self.daemons.state
    }

    /// Through these links no command line holds the cache's path, in which QEMU would misread a comma or a space.
    pub fn link_cache(&self) -> Result<()> {
        let state = self.state();
        let images = ImageStore::added(&self.paths).folder;
        let link = || {
            symlink(assets::folder(&self.paths), state.join("assets"))?;
            symlink(images, state.join(ADDED_IMAGES))
        };
        link().doing(format!("write in {}", state.display()))?;
        self.copy_podlab()
    }

    /// Gives the cluster this podlab to run. None of its processes may be running.
    pub fn copy_podlab(&self) -> Result<()> {
        // A process can be given the right only to a folder that is there when it starts.
        make_private_dir(&ImageStore::added(&self.paths).pulled().folder)?;
        make_private_dir(&Role::Puller.folder(self.state()))?;
        let copy = self.state().join(PODLAB.trim_start_matches("../"));
        remove_file(&copy)?;
        fs::copy(THIS_PODLAB, &copy).map(drop).doing(format!("write {}", copy.display()))
    }

    /// Starts the node's QEMU. With `resumes`, it loads the memory in the node's folder and stays paused.
    pub fn start(&self, node: Node, resumes: bool) -> Result<()> {
        self.daemons.start((self.machine)(node, self.ports).qemu(node, resumes)?)
    }

    pub fn announce_boot(&self, node: Node) {
        let cpu = if kvm::is_used() { "" } else { " on an emulated CPU" };
        self.progress.awaiting(format!("Booting {}{cpu}", node.name));
    }

    /// Boots the node from a new disk, and waits until its container runtime answers.
    pub async fn boot(&self, node: Node) -> Result<()> {
        self.announce_boot(node);
        node.make_disk(self.state()).await?;
        self.start(node, false)?;
        self.until_it_runs(node, "ctr version", BOOT_LIMIT).await
    }

    /// Begins to boot a node that has stopped, from the disk that it had.
    pub fn boot_again(&self, node: Node) -> Result<()> {
        self.progress.awaiting(format!("Booting {} again, from its disk", node.name));
        self.start(node, false)
    }

    /// Waits for the shell of a node that may be booting. A learner may have broken all else.
    pub async fn until_booted(&self, node: Node) -> Result<()> {
        self.until_it_runs(node, "true", REBOOT_LIMIT).await
    }

    async fn until_it_runs(&self, node: Node, script: &str, limit: Duration) -> Result<()> {
        let silence = || async {
            let answer = self.run_on(node, script, ANSWER_LIMIT).await;
            answer.err().map(|_| format!("{} is still booting", node.name))
        };
        self.until_clear(node, limit, silence).await
    }

    pub async fn run_on(&self, node: Node, script: &str, limit: Duration) -> Result<String> {
        shell::run(self.state(), self.ports.shells[node.index()], script, limit).await
    }

    /// Ends a wait as soon as the node's QEMU dies, or a process that it needs.
    pub async fn watched<T>(&self, node: Node, wait: impl Future<Output = Result<T>>) -> Result<T> {
        self.daemons.watched(&[self.host_roles, &[node.role]].concat(), wait).await
    }

    /// Polls until `obstacle` finds none. An error has the end of the node's log.
    pub async fn until_clear<F>(&self, node: Node, limit: Duration, obstacle: impl Fn() -> F) -> Result<()>
    where
        F: Future<Output = Option<String>>,
    {
        let wait = ready::until_clear(limit, &self.progress, obstacle);
        self.watched(node, async { wait.await.map_err(|error| self.daemons.with_log(node.role, &error)) }).await
    }

    async fn on_each<F>(&self, nodes: &[Node], work: impl Fn(Node, Monitor) -> F) -> Result<()>
    where
        F: Future<Output = Result<()>>,
    {
        let work = &work;
        let on_one = |node: Node| {
            self.watched(
                node,
                async move { work(node, Monitor::connect(&node.role.folder(self.state())).await?).await },
            )
        };
        try_join_all(nodes.iter().copied().map(on_one)).await.map(drop)
    }

    /// Pauses the nodes, and writes the memory of each to its folder.
    pub async fn pause(&self, nodes: &[Node]) -> Result<()> {
        self.on_each(nodes, |_, monitor| async move { monitor.save().await }).await
    }

    /// Starts the nodes from the memory in their folders, and leaves them paused.
    pub async fn load(&self, nodes: &[Node]) -> Result<()> {
        nodes.iter().try_for_each(|node| self.start(*node, true))?;
        self.on_each(nodes, |_, monitor| async move { monitor.until_copied().await.map(drop) }).await
    }

    /// Lets the nodes go on, whether or not they are paused.
    pub async fn unpause(&self, nodes: &[Node]) -> Result<()> {
        let unpause_one = |node: Node, monitor: Monitor| async move {
            monitor.until_copied().await?;
            // The file may be a link to a saved guest's memory, which the next pause must not write over.
            remove_file(&node.role.folder(self.state()).join(MEMORY))?;
            monitor.go_on().await
        };
        self.on_each(nodes, unpause_one).await
    }

    /// Lets the nodes go on, and runs `script` on each.
    pub async fn wake(&self, nodes: &[Node], script: &str) -> Result<()> {
        self.unpause(nodes).await?;
        try_join_all(nodes.iter().map(|node| self.watched(*node, self.run_on(*node, script, WAKE_LIMIT))))
            .await
            .map(drop)
    }

    /// Saves the nodes under `name`. A cluster works unsaved, so only a node that does not go on afterwards is an error.
    pub async fn save(&self, nodes: &[Node], name: &str, fingerprint: &str) -> Result<()> {
        let copied = async {
            let Some(draft) = SavedGuests::of(&self.paths).begin(name, &self.progress).await? else { return Ok(None) };
            self.pause(nodes).await?;
            if nodes.iter().any(|node| node.role == FIRST.role) {
                // The first node stands for its whole cluster. It is paused before etcd, so has seen nothing that etcd has not.
                self.daemons
                    .while_paused(Role::Etcd, || draft.take(self.state(), &saved::cluster_files(self.state())?))?;
            } else {
                let files_of = |node: &Node| [DISK, MEMORY].map(|file| node.role.folder(Path::new("")).join(file));
                draft.take(self.state(), &nodes.iter().flat_map(files_of).collect::<Vec<PathBuf>>())?;
            }
            Ok(Some(draft))
        };
        let copied = copied.await;
        self.wake(nodes, SET_CLOCK).await?;
        if let Err(error) = copied.and_then(|draft| draft.map_or(Ok(()), |draft| draft.finish(fingerprint, self.ports)))
        {
            self.progress.note(format!("{name} was not saved, so it will boot afresh next time: {error}"));
        }
        Ok(())
    }

    /// Resumes the nodes that are saved under `name`, and returns whether they run. A saved guest that fails twice is discarded.
    pub async fn resume(
        &self,
        nodes: &[Node],
        name: &str,
        fingerprint: &str,
        title: &str,
        script: &str,
    ) -> Result<bool> {
        let Some(saved) = SavedGuests::of(&self.paths).find(name, fingerprint, &self.progress)? else {
            return Ok(false);
        };
        self.progress.awaiting(format!("Resuming {title}"));
        let attempt = || async {
            let resumed = async {
                saved.restore(self.state())?;
                self.load(nodes).await?;
                self.wake(nodes, script).await
            };
            let Err(error) = resumed.await else { return Ok(()) };
            nodes.iter().try_for_each(|node| self.daemons.stop(Some(node.role)))?;
            saved.remove_from(self.state()).and(Err(error))
        };
        Ok(saved.resume(attempt, &self.progress).await?.is_some())
    }
}
