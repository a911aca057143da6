//! Saves a running node, and lets it go on.

use std::fs;
use std::path::{Path, PathBuf};

use super::super::daemons::Role;
use super::super::machine::{BOOT_FILES, DISK, MEMORY};
use super::super::monitor::Monitor;
use super::super::network::PortSet;
use super::super::node::{FIRST, Node};
use super::super::saved::{self, SavedGuests};
use super::Boot;
use crate::error::{Doing, Result};
use crate::paths::remove_file;

impl Boot {
    /// The second node has this cluster's keys, and so suits no cluster with others.
    pub(super) fn maker(&self, node: Node) -> Result<String> {
        let maker = saved::maker(&self.paths)?;
        if node.role == FIRST.role {
            return Ok(maker);
        }
        let keys = fs::read(node.role.folder(self.state()).join(BOOT_FILES)).doing("read the node's files")?;
        Ok(maker + &crate::crypto::digest(keys))
    }

    /// A cluster works without a saved guest, so only a node that does not go on afterwards is an error.
    pub(super) async fn save(&self, node: Node, ports: PortSet) -> Result<()> {
        self.progress.awaiting(format!("Saving {}, so that it starts sooner next time", node.name));
        let folder = node.role.folder(self.state());
        let monitor = Monitor::connect(&folder).await?;
        let taken = async {
            let Some(saving) = SavedGuests::of(&self.paths).begin(node.name, &self.progress).await? else {
                return Ok(None);
            };
            monitor.save().await?;
            let take = || saving.take(self.state(), &self.files_of(node)?);
            // Only the first node is saved with etcd. It is paused before etcd, so it has seen nothing that etcd has not.
            if node.role == FIRST.role { self.daemons.while_paused(Role::Etcd, take) } else { take() }?;
            Ok(Some(saving))
        };
        let taken = taken.await;
        remove_file(&folder.join(MEMORY))?;
        monitor.go_on().await?;
        self.run_on(node, ports, "hwclock -u -s").await?;
        let finish = |saving: saved::Saving| saving.finish(self.maker(node)?, ports);
        if let Err(error) = taken.and_then(|saving| saving.map_or(Ok(()), finish)) {
            self.progress.note(format!("{} was not saved, so it will boot afresh next time: {error}", node.name));
        }
        Ok(())
    }

    /// What is saved with `node`, by its path in the cluster's folder.
    fn files_of(&self, node: Node) -> Result<Vec<PathBuf>> {
        if node.role != FIRST.role {
            return Ok([DISK, MEMORY].map(|file| node.role.folder(Path::new("")).join(file)).into());
        }
        saved::cluster_files(self.state())
    }
}
