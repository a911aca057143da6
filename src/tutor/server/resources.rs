//! What the tutors of a shared class have in common.

use std::sync::Arc;

use tokio::sync::Semaphore;

use crate::class::room::Room;
use crate::class::shared::SharedCluster;

/// A whole room starts at once, and the API server is happier to take it a few at a time.
const SETUPS_AT_ONCE: usize = 8;

pub struct Resources {
    pub room: Arc<Room>,
    pub cluster: SharedCluster,
    pub setups: Semaphore,
    /// One for each node. Twenty at once would each pull the image, which takes an emulated node many minutes.
    pub shell_starts: Arc<Semaphore>,
}

impl Resources {
    pub fn new(room: Arc<Room>, cluster: SharedCluster) -> Self {
        let shell_starts = Arc::new(Semaphore::new(cluster.survey.schedulable().count().max(1)));
        Self { room, cluster, setups: Semaphore::new(SETUPS_AT_ONCE), shell_starts }
    }

    /// Returns once the instructor has removed the learner.
    pub async fn removal_of(&self, number: u32) {
        let is_present = || self.room.state().learners.get(&number).is_some_and(|learner| !learner.is_removed);
        let mut announcements = self.room.announcements();
        while is_present() && announcements.changed().await.is_ok() {}
    }
}
