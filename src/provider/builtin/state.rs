//! The private folder that holds one builtin cluster.

use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::daemons::Daemons;
use super::network::PortSet;
use super::node::Node;
use super::{assets, logs, shell};
use crate::cluster::Access;
use crate::error::{Error, Result};
use crate::paths::{Paths, remove_dir};
use crate::provider::{ready, record};

/// A look for dead nodes reads every process's environment, so one that finds none stands for this long.
const ROLL_CALL_INTERVAL: Duration = Duration::from_secs(2);

/// Written before any process starts, and removed only after the last has ended.
#[derive(Serialize, Deserialize)]
struct Record {
    marker: String,
    /// `None` until the cluster has started.
    ports: Option<Ports>,
    /// The stamp of the disk beneath the nodes' own. A cluster of podlab 0.2.0 has none, and keeps nothing once it stops.
    base_disk: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Ports {
    /// Format 1 has this beside `all`, which holds it too.
    api: u16,
    /// The shell's port of each node that has finished starting.
    shells: Vec<u16>,
    all: Option<PortSet>,
}

/// A cluster that has been ready once.
pub struct Started {
    pub daemons: Daemons,
    pub ports: PortSet,
    pub nodes: usize,
}

pub struct State {
    pub folder: PathBuf,
    /// When every node was last seen to run.
    last_roll_call: Mutex<Option<Instant>>,
}

impl State {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, last_roll_call: Mutex::default() }
    }

    /// The kubeconfig appears once the cluster has been ready, so a start that was cut short has none.
    pub fn kubeconfig(&self) -> PathBuf {
        self.folder.join("kubeconfig")
    }

    pub fn access(&self) -> Result<Option<Access>> {
        let access = ready::stored_access(&self.kubeconfig())?;
        let lacks_ports = |record: Record| record.ports.is_none_or(|ports| ports.all.is_none());
        if access.is_some() && record::read(&self.folder).is_ok_and(|record| record.is_some_and(lacks_ports)) {
            return Err(Error::environment("an earlier podlab started this cluster, and this one cannot use it")
                .hint(ready::START_AFRESH));
        }
        Ok(access)
    }

    /// `None` when no cluster is recorded.
    pub fn daemons(&self) -> Result<Option<Daemons>> {
        Ok(record::read(&self.folder)?.map(|Record { marker, .. }| Daemons { state: self.folder.clone(), marker }))
    }

    pub fn started(&self) -> Result<Option<Started>> {
        let Some(Record { marker, ports: Some(Ports { shells, all: Some(ports), .. }), .. }) =
            record::read(&self.folder)?
        else {
            return Ok(None);
        };
        Ok(Some(Started { daemons: Daemons { state: self.folder.clone(), marker }, ports, nodes: shells.len() }))
    }

    /// `base_disk` is the stamp of the disk that the nodes' own will lie on.
    pub fn create(&self, base_disk: String) -> Result<Daemons> {
        let record = Record { marker: crate::crypto::secret(16)?, ports: None, base_disk: Some(base_disk) };
        record::write(&self.folder, &record)?;
        Ok(Daemons { state: self.folder.clone(), marker: record.marker })
    }

    pub fn record_nodes(&self, daemons: &Daemons, ports: PortSet, nodes: usize) -> Result<()> {
        let ports = Ports { api: ports.api, shells: ports.shells.into_iter().take(nodes).collect(), all: Some(ports) };
        let record = Record { marker: daemons.marker.clone(), ports: Some(ports), base_disk: self.base_disk()? };
        record::write(&self.folder, &record)
    }

    fn base_disk(&self) -> Result<Option<String>> {
        Ok(record::read::<Record>(&self.folder)?.and_then(|record| record.base_disk))
    }

    /// Whether the cluster was made to outlast its processes.
    pub fn is_lasting(&self) -> Result<bool> {
        Ok(self.base_disk()?.is_some())
    }

    /// A node's disk holds only what differs from the one in the cache, and would be ruined by a boot on any other.
    pub fn require_base_disk(&self) -> Result<()> {
        let recorded = self.base_disk()?.ok_or_else(|| {
            Error::environment("an earlier podlab started this cluster, whose machines cannot boot again")
        })?;
        if assets::disk_stamp(&self.folder.join("assets")).is_ok_and(|found| found == recorded) {
            return Ok(());
        }
        Err(Error::environment("the disk that its nodes were made from is gone from the cache"))
    }

    /// Makes a cluster that has just become ready known to every podlab.
    pub fn publish(&self, daemons: &Daemons, ports: PortSet, access: &Access) -> Result<()> {
        self.record_nodes(daemons, ports, 1)?;
        access.write(&self.kubeconfig(), None)
    }

    /// The first of `nodes` whose QEMU does not run.
    pub fn dead_node(&self, nodes: &[Node]) -> Option<&'static str> {
        let mut last_roll_call = self.last_roll_call.lock().unwrap_or_else(PoisonError::into_inner);
        if last_roll_call.is_some_and(|at| at.elapsed() < ROLL_CALL_INTERVAL) {
            return None;
        }
        let daemons = self.daemons().ok()?;
        let dead = nodes.iter().find(|node| daemons.as_ref().is_none_or(|daemons| !daemons.is_running(node.role)));
        *last_roll_call = dead.is_none().then(Instant::now);
        dead.map(|node| node.name)
    }

    pub fn node_shell(&self, nodes: &[Node], name: &str, script: &str, on_terminal: bool) -> Result<Command> {
        let found = nodes.iter().find(|node| node.name == name).zip(self.started()?);
        let (node, started) = found.ok_or_else(|| Error::environment(format!("this cluster has no machine {name}")))?;
        Ok(shell::command(&self.folder, started.ports.shells[node.index()], script, on_terminal))
    }

    pub fn destroy(&self) -> Result<()> {
        self.remove(self.daemons()?)
    }

    /// Destroys the cluster even if the record is damaged, and then returns where a copy of that is kept.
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

    /// Keeps a cluster that has started, or else only its logs.
    pub fn settle<T>(mut self, start: Result<T>, paths: &Paths) -> Result<T> {
        let (Err(error), Some(state)) = (&start, self.0) else {
            self.0 = None;
            return start;
        };
        // The start's own error matters more than a failure to keep its logs.
        match logs::keep(&state.folder, paths) {
            Ok(Some(folder)) => Err(error.clone().hint(format!("its logs are kept in {}", folder.display()))),
            _ => start,
        }
    }
}

impl Drop for Rollback<'_> {
    fn drop(&mut self) {
        // If this fails the record stays, and the next `up` or `down` tries again.
        let _ = self.0.map(State::destroy);
    }
}
