//! Passes each learner's requests to the runner of their labs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};
use tokio::sync::{Semaphore, mpsc, oneshot, watch};

use super::isolation::LearnerIsolation;
use super::lab_state::PendingCommand;
use super::{Credentials, LabCommand, LabState, Reply, Status};
use crate::class::room::Room;
use crate::cluster::Endpoint;
use crate::engine::{Link, Survey};
use crate::error::{Error, Result};
use crate::object::{Fields, Object};
use crate::paths::Paths;

#[derive(Clone)]
pub(super) struct RunnerHandle {
    pub(super) commands: mpsc::Sender<PendingCommand>,
    pub(super) lab_state: watch::Receiver<LabState>,
}

pub(super) type NewRunner = (u32, mpsc::Receiver<PendingCommand>, watch::Sender<LabState>);

pub struct SharedClass {
    pub(super) room: Arc<Room>,
    pub(super) link: Link,
    pub(super) survey: Survey,
    pub(super) isolation: LearnerIsolation,
    pub endpoint: Endpoint,
    pub paths: Paths,
    pub(super) setups: Semaphore,
    pub(super) runners: Mutex<HashMap<u32, RunnerHandle>>,
    pub(super) new_runners: mpsc::UnboundedSender<NewRunner>,
}

impl SharedClass {
    pub(super) fn runner_of(&self, number: u32) -> RunnerHandle {
        let new_runner = || {
            let ((commands, inbox), (shown, lab_state)) = (mpsc::channel(4), watch::channel(LabState::default()));
            let _ = self.new_runners.send((number, inbox, shown));
            RunnerHandle { commands, lab_state }
        };
        self.runners.lock().unwrap_or_else(PoisonError::into_inner).entry(number).or_insert_with(new_runner).clone()
    }

    pub fn lab_state(&self, number: u32) -> watch::Receiver<LabState> {
        self.runner_of(number).lab_state
    }

    pub async fn act(&self, number: u32, act: LabCommand) -> Result<Reply> {
        let (reply, replied) = oneshot::channel();
        let busy = || Error::environment("the server cannot see to your lab just now").hint("try again in a moment");
        self.runner_of(number).commands.try_send((act, reply)).map_err(|_| busy())?;
        replied.await.map_err(|_| busy())?
    }

    pub(super) async fn namespace(&self, number: u32) -> Option<String> {
        // A runner that has only just started has not said yet whether there is a lab.
        let mut lab_state = self.lab_state(number);
        Some(
            lab_state
                .wait_for(|lab_state| lab_state.status != Status::default())
                .await
                .ok()?
                .current
                .as_ref()?
                .namespace
                .clone(),
        )
    }

    pub async fn pass(&self, number: u32) -> Result<Credentials> {
        let (token, namespace) = (self.isolation.token(number).await?, self.namespace(number).await);
        Ok(Credentials {
            server_name: self.endpoint.name.clone(),
            authority: self.endpoint.authority.clone(),
            token,
            namespace,
        })
    }

    /// The kubelets' figures with the learner's pods only. The right to ask a kubelet would reach every pod on its node.
    pub async fn summaries(&self, number: u32) -> Result<Vec<Object>> {
        let namespace = self.namespace(number).await;
        let is_own = |pod: &&Value| Some(pod["podRef"]["namespace"].text()) == namespace.as_deref();
        let own = |summary: &Object| {
            let pods: Vec<_> = summary["pods"].items().iter().filter(is_own).collect();
            Object(json!({"node": summary["node"], "pods": pods}))
        };
        Ok(self.survey.readings.summaries(&self.link.cluster).await?.iter().map(own).collect())
    }
}
