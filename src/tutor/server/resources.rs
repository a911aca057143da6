//! What the tutors of a shared class have in common.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::Semaphore;

use crate::catalog::Listed;
use crate::class::room::Room;
use crate::class::shared::SharedCluster;
use crate::cluster::Summaries;
use crate::error::{Error, Result};
use crate::object::{Fields, Object};

/// A whole room starts at once, and the API server is happier to take it a few at a time.
const SETUPS_AT_ONCE: usize = 8;

pub struct Resources {
    pub room: Arc<Room>,
    pub cluster: SharedCluster,
    pub setups: Semaphore,
    /// One shell starts at a time for each node. Twenty at once would each pull the image, which takes an emulated node many minutes.
    pub shell_starts: Arc<Semaphore>,
}

impl Resources {
    pub fn new(room: Arc<Room>, cluster: SharedCluster) -> Self {
        let shell_starts = Arc::new(Semaphore::new(cluster.survey.schedulable().count().max(1)));
        Self { room, cluster, setups: Semaphore::new(SETUPS_AT_ONCE), shell_starts }
    }

    /// The kubelets' figures with only the pods of `namespace`. The right to ask a kubelet would reach every pod.
    pub async fn summaries(&self, namespace: Option<&str>) -> Result<Summaries> {
        let is_own = |pod: &&Value| pod["podRef"]["namespace"].as_str().is_some_and(|own| Some(own) == namespace);
        let own = |summary: &Object| {
            let pods: Vec<_> = summary["pods"].items().iter().filter(is_own).collect();
            Object(json!({"node": summary["node"], "pods": pods}))
        };
        let all = self.cluster.survey.readings.summaries(&self.cluster.link.cluster).await?;
        Ok(Summaries { answered: all.answered.iter().map(own).collect(), ..all })
    }

    pub fn lab(&self, id: &str) -> Result<Listed> {
        let found = self.room.labs.iter().find(|lab| lab.id() == id).cloned();
        found.ok_or_else(|| Error::input(format!("`{id}` is not one of the class's labs")))
    }

    /// Returns once the instructor has removed the learner.
    pub async fn removal_of(&self, number: u32) {
        let is_present = || self.room.state().learners.get(&number).is_some_and(|learner| !learner.is_removed);
        let mut announcements = self.room.announcements();
        while is_present() && announcements.changed().await.is_ok() {}
    }
}
