//! Whatever the API server does, a grading ends, asks little, and gives the true verdict or `unknown`.

use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::*;
use crate::check::Verdict;
use crate::cluster::fake::Fault;

const IS_GOOD: &str = "{object: configmap/it, fields: {data.state: good}}";
const STAYS_GOOD: &str = "{object: configmap/it, fields: {data.state: good}, holds: 6s}";
const WATCH_FAULTS: [Fault; 5] =
    [Fault::Close, Fault::Refuse(410), Fault::Refuse(429), Fault::Refuse(500), Fault::Refuse(403)];

impl Fixture {
    async fn set_after(&self, seconds: u64, attempt: &Attempt, state: &str) {
        sleep(Duration::from_secs(seconds)).await;
        self.put(attempt, "configmaps/it", json!({"data": {"state": state}}));
    }

    async fn grade(&self, attempt: &Attempt, wait: Option<u64>) -> Report {
        let grading = attempt.grade(&self.link, wait.map(Duration::from_secs), &self.progress);
        timeout(Duration::from_mins(5), grading).await.expect("the grading never ended").unwrap()
    }

    fn spoil_watches(&self, fault: Fault) {
        self.fake.set_faults(move |request| request.is_watch().then_some(fault));
        self.fake.take_requests();
    }
}

#[tokio::test(start_paused = true)]
async fn a_kind_that_a_starting_server_does_not_yet_serve_is_asked_for_again() {
    let it = Fixture::new().await;
    let attempt = it.start("{object: secret/it, exists: true}").await;
    it.put(&attempt, "secrets/it", json!({}));
    it.fake.set_faults(|request| match request.path.as_str() {
        "/readyz" => Some(Fault::Refuse(500)),
        path => path.ends_with("/secrets").then_some(Fault::Refuse(404)),
    });
    let started = async {
        sleep(Duration::from_secs(2)).await;
        it.fake.set_faults(|_| None);
    };

    let (report, ()) = tokio::join!(it.grade(&attempt, Some(30)), started);

    assert_eq!(report.verdict, Verdict::Pass);
}

/// A learner alone, and one whose watches are shared with a class.
async fn both_ways() -> [Fixture; 2] {
    let (alone, mut shared) = (Fixture::new().await, Fixture::new().await);
    shared.link.cluster = shared.link.cluster.sharing_watches();
    [alone, shared]
}

#[tokio::test(start_paused = true)]
async fn a_right_answer_passes_with_few_requests_when_no_watch_works() {
    for fault in WATCH_FAULTS {
        for it in both_ways().await {
            let attempt = it.start(IS_GOOD).await;
            it.spoil_watches(fault);
            let (report, ()) = tokio::join!(it.grade(&attempt, Some(45)), it.set_after(40, &attempt, "good"));
            let requests = it.fake.take_requests().len();
            assert!(report.verdict == Verdict::Pass && requests < 120, "{fault:?}: {requests} requests, {report:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_fail_at_the_end_of_a_wait_rests_on_a_new_list() {
    let it = Fixture::new().await;
    let attempt = it.start(IS_GOOD).await;
    it.spoil_watches(Fault::Mute);
    let (report, ()) = tokio::join!(it.grade(&attempt, Some(20)), it.set_after(10, &attempt, "good"));
    assert_eq!(report.verdict, Verdict::Pass);
}

#[tokio::test(start_paused = true)]
async fn a_hold_that_cannot_be_watched_is_unknown_and_a_mistake_still_fails() {
    for fault in WATCH_FAULTS {
        for it in both_ways().await {
            let attempt = it.start(STAYS_GOOD).await;
            it.spoil_watches(fault);
            // A shared watch that is already open meets the fault when it is renewed.
            it.set_after(5, &attempt, "good").await;
            let report = it.grade(&attempt, None).await;
            assert_eq!(report.verdict, Verdict::Unknown, "{fault:?}");
            assert!(report.checks[0].observed.contains("cannot watch the kind configmap"), "{report:?}");

            it.set_after(0, &attempt, "bad").await;
            assert_eq!(it.grade(&attempt, None).await.verdict, Verdict::Fail, "{fault:?}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_hold_begins_again_after_a_gap_or_a_change_that_the_watch_kept_quiet() {
    for (fault, earliest) in [(Fault::Close, 9), (Fault::Mute, 12)] {
        let it = Fixture::new().await;
        let attempt = it.start(STAYS_GOOD).await;
        it.set_after(0, &attempt, "good").await;
        it.spoil_watches(fault);
        let meanwhile = async {
            it.set_after(2, &attempt, "bad").await;
            it.set_after(0, &attempt, "good").await;
            sleep(Duration::from_secs(if matches!(fault, Fault::Mute) { 4 } else { 1 })).await;
            it.fake.set_faults(|_| None);
        };
        let began = Instant::now();
        let (report, ()) = tokio::join!(it.grade(&attempt, Some(60)), meanwhile);
        assert_eq!(report.verdict, Verdict::Pass);
        assert!(began.elapsed().as_secs() >= earliest, "{fault:?}: it passed after {:?}", began.elapsed());
    }
}

#[tokio::test(start_paused = true)]
async fn on_a_healthy_server_a_hold_takes_its_own_time_and_no_more() {
    for it in both_ways().await {
        let attempt = it.start(STAYS_GOOD).await;
        it.set_after(0, &attempt, "good").await;
        let began = Instant::now();
        let (report, ()) = tokio::join!(it.grade(&attempt, None), it.set_after(3, &attempt, "good"));
        assert_eq!((report.verdict, began.elapsed().as_secs()), (Verdict::Pass, 6));
    }
}

#[tokio::test(start_paused = true)]
async fn one_kind_that_cannot_be_listed_is_unknown_and_hides_no_other_verdict() {
    for fault in [Fault::Refuse(429), Fault::Refuse(503), Fault::NeverAnswer] {
        for it in both_ways().await {
            let attempt = it.start(&format!("{IS_GOOD}, {{object: secret/it, absent: true}}")).await;
            it.fake.set_faults(move |request| request.path.ends_with("/secrets").then_some(fault));
            for (state, verdict) in [("good", Verdict::Pass), ("bad", Verdict::Fail)] {
                it.set_after(0, &attempt, state).await;
                let report = it.grade(&attempt, None).await;
                assert_eq!(
                    [report.checks[0].verdict, report.checks[1].verdict],
                    [verdict, Verdict::Unknown],
                    "{fault:?}"
                );
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_refuses_or_ignores_everything_is_an_error_within_seconds() {
    for fault in [Fault::Refuse(429), Fault::Refuse(500), Fault::NeverAnswer] {
        let it = Fixture::new().await;
        let attempt = it.start(IS_GOOD).await;
        it.fake.set_faults(move |_| Some(fault));
        let grading = attempt.grade(&it.link, Some(Duration::from_mins(10)), &it.progress);
        assert!(timeout(Duration::from_secs(15), grading).await.is_ok_and(|graded| graded.is_err()), "{fault:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_list_is_read_in_pages() {
    let it = Fixture::new().await;
    let attempt = it.start("{object: configmaps, count: 1201}").await;
    (0..1201).for_each(|number| it.put(&attempt, &format!("configmaps/c{number}"), json!({})));
    it.fake.take_requests();
    assert_eq!(it.grade(&attempt, None).await.verdict, Verdict::Pass);
    let requests = it.fake.take_requests();
    assert_eq!(
        requests.iter().filter(|request| request.path.ends_with("/configmaps") && !request.is_watch()).count(),
        3
    );
}

#[tokio::test(start_paused = true)]
async fn a_kind_that_nothing_defines_is_unknown_and_one_that_the_learner_must_define_is_a_fail() {
    let it = Fixture::new().await;
    let report = it.grade(&it.start("{object: pdo/idle, absent: true}").await, None).await;
    assert_eq!(report.verdict, Verdict::Unknown);
    assert!(report.checks[0].observed.contains("`pdo`"), "{report:?}");

    let more = "needs: [cluster-wide], learner: {creates: [crd/widgets.example.com]},";
    let attempt = it.start_as(Purpose::Learner, more, "checks: [{object: widgets.example.com/it, exists: true}]").await;
    assert_eq!(it.grade(&attempt, None).await.verdict, Verdict::Fail);
}
