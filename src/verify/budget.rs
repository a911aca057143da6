//! Which labs are played when there is no time for all.

use std::time::Duration;

use tokio::time::Instant;

use super::{CaseResult, Status};
use crate::lab::Header;

/// About the longest that a lab takes when each of its cases needs a new emulated cluster.
const CONTROL_PLANE_LAB: Duration = Duration::from_mins(10);

/// A lab that has begun is played to its end, so a run can pass its budget by the length of one lab.
pub struct Budget {
    time: Duration,
    began: Instant,
}

impl Budget {
    pub fn new(time: Duration) -> Self {
        Self { time, began: Instant::now() }
    }

    pub fn allows(&self, lab: &Header) -> bool {
        let reserve = if lab.has_own_cluster() { CONTROL_PLANE_LAB } else { Duration::ZERO };
        self.began.elapsed() + reserve < self.time
    }

    pub fn left_out(lab: &str, seed: u32) -> CaseResult {
        CaseResult::new(lab, "budget", seed, Status::Skipped, Some("the budget left no time for it".to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::Catalog;

    #[tokio::test(start_paused = true)]
    async fn a_control_plane_lab_needs_time_to_spare_and_no_lab_begins_late() {
        let catalog = Catalog::open(None).unwrap();
        let labs = ["memory-hog", "cka-etcd-backup"].map(|id| catalog.find(id).unwrap().file.header);
        let budget = Budget::new(Duration::from_mins(15));
        for allowed in [[true, true], [true, false], [true, false], [false, false]] {
            assert_eq!(labs.each_ref().map(|lab| budget.allows(lab)), allowed);
            tokio::time::advance(Duration::from_mins(6)).await;
        }
    }
}
