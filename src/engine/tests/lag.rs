//! A check with a `lag` waits for a controller, and for no longer than it must.

use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep};

use super::*;
use crate::check::Verdict;

const CHECK: &str =
    "{all: [{object: configmap/asked, exists: true}, {lag: 100s, object: configmap/done, exists: true}]}";

#[tokio::test(start_paused = true)]
async fn a_fail_counts_at_once_beside_a_lag_and_within_it_only_once_it_has_lasted() {
    for (is_asked, done_after, verdict, seconds) in
        [(false, 0, Verdict::Fail, 0), (true, 95, Verdict::Pass, 95), (true, 110, Verdict::Fail, 100)]
    {
        let it = Fixture::new().await;
        let attempt = it.start(CHECK).await;
        if is_asked {
            it.put(&attempt, "configmaps/asked", json!({}));
        }
        let began = Instant::now();
        let grading =
            async { (attempt.grade(&it.link, None, &it.progress).await.unwrap().verdict, began.elapsed().as_secs()) };
        let controller = async {
            sleep(Duration::from_secs(done_after)).await;
            it.put(&attempt, "configmaps/done", json!({}));
        };
        assert_eq!(tokio::join!(grading, controller).0, (verdict, seconds));
    }
}
