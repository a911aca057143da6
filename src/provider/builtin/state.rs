//! The private folder that holds one builtin cluster.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::daemons::Daemons;
use super::network::PortSet;
use crate::error::Result;
use crate::paths::remove_dir;
use crate::provider::record;

/// Written before any process starts, and removed only after the last has ended.
#[derive(Serialize, Deserialize)]
struct Record {
    marker: String,
    /// `None` until it has started, and for a cluster from before there could be a second node.
    ports: Option<Ports>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ports {
    pub api: u16,
    /// One for each node that has finished starting.
    pub shells: Vec<u16>,
    /// `None` for a cluster from before its processes were confined.
    pub second_kubelet: Option<u16>,
    /// `None` for a cluster from before there were add-ons and saved guests.
    pub all: Option<PortSet>,
}

impl Ports {
    /// Of a cluster with one node.
    pub fn new(all: PortSet) -> Self {
        Self { api: all.api, shells: vec![all.shells[0]], second_kubelet: Some(all.kubelets[1]), all: Some(all) }
    }
}

pub struct State {
    pub folder: PathBuf,
}

impl State {
    /// It appears once the cluster has been ready, so a start that was cut short has none.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.join("kubeconfig")
    }

    /// `None` when no cluster is recorded.
    pub fn daemons(&self) -> Result<Option<Daemons>> {
        Ok(record::read(&self.folder)?.map(|Record { marker, .. }| Daemons { state: self.folder.clone(), marker }))
    }

    pub fn create(&self) -> Result<Daemons> {
        let record = Record { marker: crate::crypto::secret(16)?, ports: None };
        record::write(&self.folder, &record)?;
        Ok(Daemons { state: self.folder.clone(), marker: record.marker })
    }

    pub fn ports(&self) -> Result<Option<Ports>> {
        Ok(record::read::<Record>(&self.folder)?.and_then(|record| record.ports))
    }

    pub fn set_ports(&self, daemons: &Daemons, ports: &Ports) -> Result<()> {
        record::write(&self.folder, &Record { marker: daemons.marker.clone(), ports: Some(ports.clone()) })
    }

    pub fn destroy(&self) -> Result<()> {
        self.remove(self.daemons()?)
    }

    /// Does the same even if the record is damaged, and then returns where a copy of that is kept.
    pub fn destroy_as_it_is(&self) -> Result<Option<PathBuf>> {
        let copy = record::keep_if_damaged::<Record>(&self.folder)?;
        self.remove(if copy.is_some() { Daemons::running_in(&self.folder) } else { self.daemons()? }).map(|()| copy)
    }

    fn remove(&self, daemons: Option<Daemons>) -> Result<()> {
        if let Some(daemons) = daemons {
            daemons.stop(None)?;
        }
        remove_dir(&self.folder)
    }
}

/// Destroys a cluster whose start failed or was abandoned.
pub struct Rollback<'a>(Option<&'a State>);

impl<'a> Rollback<'a> {
    pub fn arm(state: &'a State) -> Self {
        Self(Some(state))
    }

    pub fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for Rollback<'_> {
    fn drop(&mut self) {
        // If this fails the record stays, and the next `up` or `down` tries again.
        let _ = self.0.map(State::destroy);
    }
}
