//! Which labs are played when there is no time for all.

use std::time::Duration;

use tokio::time::Instant;

use super::{CaseResult, Status};
use crate::catalog::Listed;
use crate::lab::{Header, drawn_below};

/// About the longest that a lab takes when each of its cases needs a new emulated cluster.
const CONTROL_PLANE_LAB: Duration = Duration::from_mins(10);

/// A lab keeps its place for one seed, whichever others there are.
pub fn shuffle(labs: &mut [Listed], seed: u32) {
    labs.sort_by_cached_key(|lab| drawn_below(u64::MAX, seed, lab.id()));
}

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

    #[test]
    fn some_seed_puts_each_lab_first() {
        let mut labs = Catalog::open(None).unwrap().course().unwrap();
        labs.truncate(10);
        let first = |seed| {
            shuffle(&mut labs, seed);
            labs[0].id().to_owned()
        };
        assert_eq!((0..100).map(first).collect::<std::collections::HashSet<_>>().len(), 10);
    }
}
