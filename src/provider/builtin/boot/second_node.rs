//! Adds the second node to a running cluster, and removes it.

use super::super::machine::{DISK, MEMORY};
use super::super::network::PortSet;
use super::super::node::SECOND;
use super::super::saved::SavedGuests;
use super::{Boot, NODE_LIMIT};
use crate::cluster::{Cluster, Served};
use crate::error::Result;
use crate::object;
use crate::paths::remove_file;
use crate::provider::ready;

impl Boot {
    pub async fn add_second_node(&self, cluster: &Cluster, ports: PortSet) -> Result<()> {
        if !self.resume_second_node(ports).await? {
            self.boot_second_node(ports).await?;
        }
        self.progress.awaiting(format!("Waiting for {} to be Ready", SECOND.name));
        self.join(cluster, SECOND).await
    }

    /// Returns whether it runs.
    async fn resume_second_node(&self, ports: PortSet) -> Result<bool> {
        let saved = SavedGuests::of(&self.paths).find(SECOND.name, &self.maker(SECOND)?, &self.progress)?;
        let Some(saved) = saved else { return Ok(false) };
        self.progress.awaiting(format!("Resuming {}", SECOND.name));
        let resumed = async {
            self.forget_second_disk()?;
            saved.restore(self.state())?;
            self.daemons.start(SECOND.qemu(ports, true)?)?;
            // These remember versions of objects from another run of the cluster, which this run may not have reached.
            self.wake(SECOND, ports, "node-wake; systemctl restart kubelet kube-proxy").await
        };
        let Err(error) = resumed.await else { return Ok(true) };
        self.daemons.stop(Some(SECOND.role))?;
        saved.discard(&error.cause, &self.progress).map(|()| false)
    }

    /// It is saved before it joins, so that it holds none of this cluster's pods.
    async fn boot_second_node(&self, ports: PortSet) -> Result<()> {
        self.announce_boot(SECOND);
        self.forget_second_disk()?;
        SECOND.make_disk(self.state()).await?;
        self.daemons.start(SECOND.qemu(ports, false)?)?;
        let obstacle =
            || async { self.run_on(SECOND, ports, "ctr version").await.err().map(|_| "it is booting".into()) };
        self.watched(SECOND, ready::until_clear(NODE_LIMIT, &self.progress, obstacle)).await?;
        self.save(SECOND, ports).await
    }

    pub async fn remove_second_node(&self, cluster: &Cluster) -> Result<()> {
        self.daemons.stop(Some(SECOND.role))?;
        Ok(cluster.delete_if_present(&object::Node::named(SECOND.name)).await?)
    }

    fn forget_second_disk(&self) -> Result<()> {
        [DISK, MEMORY].iter().try_for_each(|file| remove_file(&SECOND.role.folder(self.state()).join(file)))
    }
}
