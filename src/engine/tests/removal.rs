//! A lab that will not go says why, and keeps no other from starting.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::Instant;

use super::*;
use crate::cluster::fake::Fault;
use crate::error::Error;

const ANY_CHECK: &str = "{object: configmap/it, exists: true}";

fn pod(phase: &str, metadata: Value) -> Value {
    json!({"metadata": metadata, "spec": {"nodeName": "node1"}, "status": {"phase": phase}})
}

fn held_pod() -> Value {
    pod("Failed", json!({"finalizers": ["example.com/keep"]}))
}

impl Fixture {
    /// The error, and the seconds that it took.
    async fn fail_to_remove(&self, attempt: &Attempt) -> (Error, u64) {
        let began = Instant::now();
        let removal = remove_site(&self.home, &self.link, &attempt.site, RemovalWait::UntilGone, &self.progress).await;
        (removal.unwrap_err(), began.elapsed().as_secs())
    }

    /// Returns the seconds that it took.
    async fn sweep(&self, wait: RemovalWait) -> u64 {
        let began = Instant::now();
        sweep(&self.home, &self.link, wait, &self.progress).await.unwrap();
        began.elapsed().as_secs()
    }

    async fn stop(&self, attempt: &Attempt) {
        remove_site(&self.home, &self.link, &attempt.site, RemovalWait::None, &self.progress).await.unwrap();
    }
}

#[tokio::test(start_paused = true)]
async fn a_pod_and_its_finalizer_are_named_within_20_s_and_then_nothing_waits_for_them() {
    let it = Fixture::new().await;
    let attempt = it.start(ANY_CHECK).await;
    it.put(&attempt, "pods/held", held_pod());

    let (error, seconds) = it.fail_to_remove(&attempt).await;

    assert!(seconds < 20 && error.cause.ends_with("pod/held has the finalizer example.com/keep"), "{error:?}");
    assert!(error.hints[0].contains(&format!("-n {} patch pod/held", attempt.site.namespace)), "{error:?}");
    assert_eq!(it.sweep(RemovalWait::UntilGone).await, 0);

    it.put(&attempt, "pods/held", json!({}));
    it.fake.delete(&format!("/api/v1/namespaces/{}", attempt.site.namespace));
    it.sweep(RemovalWait::None).await;
    assert_eq!(it.home.store.sites().unwrap(), []);
}

#[tokio::test(start_paused = true)]
async fn a_held_pod_that_has_ended_does_not_delay_the_next_lab() {
    let it = Fixture::new().await;
    let attempt = it.start(ANY_CHECK).await;
    it.put(&attempt, "pods/held", held_pod());
    it.stop(&attempt).await;
    assert_eq!(it.sweep(RemovalWait::UntilVacant).await, 0);

    assert_eq!([it.sweep(RemovalWait::UntilGone).await, it.sweep(RemovalWait::UntilGone).await], [15, 0]);
    assert_eq!(it.notes.lock().unwrap().iter().filter(|note| note.contains("example.com/keep")).count(), 1);
}

#[tokio::test(start_paused = true)]
async fn the_next_lab_waits_for_a_node_port_and_for_no_other_service() {
    for (port, waits) in [(json!({"port": 80}), false), (json!({"port": 80, "nodePort": 30011}), true)] {
        let it = Fixture::new().await;
        let attempt = it.start(ANY_CHECK).await;
        let service = json!({"metadata": {"deletionGracePeriodSeconds": 600}, "spec": {"ports": [port]}});
        it.put(&attempt, "services/outside", service);
        let removal = remove_site(&it.home, &it.link, &attempt.site, RemovalWait::UntilVacant, &it.progress);
        assert_eq!(tokio::time::timeout(Duration::from_secs(5), removal).await.is_err(), waits);
    }
}

#[tokio::test(start_paused = true)]
async fn a_slow_pod_is_waited_for_and_not_blamed_on_a_finalizer() {
    let it = Fixture::new().await;
    let attempt = it.start(ANY_CHECK).await;
    it.put(&attempt, "pods/slow", pod("Running", json!({"deletionGracePeriodSeconds": 600, "finalizers": ["a.b/c"]})));

    let (error, seconds) = it.fail_to_remove(&attempt).await;

    assert_eq!(seconds, Duration::from_mins(2).as_secs());
    assert!(error.cause.ends_with("pod/slow is still stopping, and its grace period is 600 s"), "{error:?}");
    assert!(!format!("{error:?}").contains("finalizer"), "{error:?}");
}

#[tokio::test(start_paused = true)]
async fn another_object_is_found_from_what_the_namespace_says() {
    let it = Fixture::new().await;
    let attempt = it.start(ANY_CHECK).await;
    it.put(&attempt, "secrets/held", json!({"metadata": {"finalizers": ["foregroundDeletion", "example.com/keep"]}}));
    let path = format!("/api/v1/namespaces/{}", attempt.site.namespace);
    let mut namespace = it.fake.get(&path).unwrap().0;
    let message = "Some resources are remaining: secrets. has 1 resource instances";
    namespace["status"]["conditions"] =
        json!([{"type": "NamespaceContentRemaining", "status": "True", "message": message}]);
    it.fake.put(&path, namespace);

    let (error, _) = it.fail_to_remove(&attempt).await;

    assert!(error.cause.ends_with("secret/held has the finalizer example.com/keep"), "{error:?}");
}

#[tokio::test(start_paused = true)]
async fn a_deletion_that_is_refused_blocks_no_other_lab_and_a_dead_server_is_still_an_error() {
    let it = Fixture::new().await;
    let attempt = it.start(ANY_CHECK).await;
    it.home.store.set_phase(&attempt.site.id, crate::store::Phase::Leaving).unwrap();
    it.fake.set_faults(|request| (request.method == "DELETE").then_some(Fault::Refuse(403)));
    assert_eq!(it.sweep(RemovalWait::UntilGone).await, 0);
    assert!(it.notes.lock().unwrap()[0].contains("refused with 403"));

    it.fake.set_faults(|_| Some(Fault::NeverAnswer));
    assert!(sweep(&it.home, &it.link, RemovalWait::None, &it.progress).await.is_err());
}

/// Removes a lab whose pod takes 40 s to stop. After 10 s, the paths that `is_hit` chooses meet `fault` for `lasting`
/// seconds.
async fn remove_slow_lab(it: &Fixture, is_hit: fn(&str) -> bool, fault: Fault, lasting: u64) -> Result<(), Error> {
    let attempt = it.start(ANY_CHECK).await;
    // These tests are about the requests of the removal, and not those of the save before it.
    it.home.store.stop_saving(&attempt.site).unwrap();
    it.put(&attempt, "pods/slow", pod("Running", json!({"deletionGracePeriodSeconds": 40})));
    let began = Instant::now();
    it.fake.set_faults(move |request| {
        (is_hit(&request.path) && (10..10 + lasting).contains(&began.elapsed().as_secs())).then_some(fault)
    });
    it.fake.take_requests();
    let stop_pod = async {
        tokio::time::sleep(Duration::from_secs(40)).await;
        it.put(&attempt, "pods/slow", json!({}));
        it.fake.delete(&format!("/api/v1/namespaces/{}", attempt.site.namespace));
    };
    tokio::join!(remove_site(&it.home, &it.link, &attempt.site, RemovalWait::UntilGone, &it.progress), stop_pod).0
}

fn is_of_the_lab(path: &str) -> bool {
    path.contains("/podlab-")
}

fn is_of_pods(path: &str) -> bool {
    path.ends_with("/pods")
}

#[tokio::test(start_paused = true)]
async fn a_removal_outlasts_a_server_that_is_busy_for_a_while() {
    for is_hit in [is_of_the_lab, is_of_pods] {
        for fault in [Fault::NeverAnswer, Fault::Refuse(500), Fault::Refuse(429)] {
            let it = Fixture::new().await;
            assert_eq!(remove_slow_lab(&it, is_hit, fault, 12).await, Ok(()), "{fault:?}");
            assert_eq!(it.home.store.sites().unwrap(), []);
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_removal_reports_a_failure_that_lasts_and_a_server_that_has_died() {
    let it = Fixture::new().await;
    let error = remove_slow_lab(&it, is_of_the_lab, Fault::Refuse(500), 600).await.unwrap_err();
    assert_eq!(error.cause, "refused with 500");

    // The server is back after 5 s, so only an immediate report gives an error.
    let it = Fixture::new().await;
    let error = remove_slow_lab(&it, |_| true, Fault::Refuse(503), 5).await.unwrap_err();
    assert_eq!(error.cause, "refused with 503");
}

#[tokio::test(start_paused = true)]
async fn what_holds_a_removal_is_looked_for_after_15_s_and_then_every_4_s() {
    let it = Fixture::new().await;
    remove_slow_lab(&it, is_of_pods, Fault::Close, 0).await.unwrap();
    let requests = it.fake.take_requests();
    assert_eq!(requests.iter().filter(|request| request.method == "GET" && is_of_pods(&request.path)).count(), 7);
}

#[tokio::test(start_paused = true)]
async fn the_finalizer_of_a_pod_that_takes_17_s_to_stop_is_still_named_within_20_s() {
    let it = Fixture::new().await;
    let attempt = it.start(ANY_CHECK).await;
    it.put(&attempt, "pods/held", pod("Running", json!({"finalizers": ["example.com/keep"]})));
    let stop_pod = async {
        tokio::time::sleep(Duration::from_secs(17)).await;
        it.put(&attempt, "pods/held", held_pod());
    };

    let ((error, seconds), ()) = tokio::join!(it.fail_to_remove(&attempt), stop_pod);

    assert!(seconds < 20 && error.cause.ends_with("has the finalizer example.com/keep"), "{seconds} s: {error:?}");
}

#[tokio::test(start_paused = true)]
async fn on_podlabs_own_cluster_a_removal_ends_whatever_holds_it() {
    let never_stops = pod("Running", json!({"deletionGracePeriodSeconds": 30, "finalizers": ["example.com/keep"]}));
    let protected = pod("Failed", json!({"finalizers": ["kubernetes.io/keep"]}));
    let undiscovered = json!({"spec": {"finalizers": ["kubernetes"]}});
    for (place, object, expected) in [
        ("/pods/it", held_pod(), 15..20),
        ("/pods/it", never_stops, 45..50),
        ("/pods/it", protected, 90..95),
        ("", undiscovered, 90..95),
    ] {
        let mut it = Fixture::new().await;
        it.link.abilities.disposable = true;
        let attempt = it.start(ANY_CHECK).await;
        let path = format!("/api/v1/namespaces/{}{place}", attempt.site.namespace);
        it.fake.put(&path, object);
        it.stop(&attempt).await;

        let seconds = it.sweep(RemovalWait::UntilGone).await;

        assert!(expected.contains(&seconds), "{seconds} s, and not {expected:?}");
        assert_eq!((it.fake.find(&path), it.home.store.sites().unwrap()), (None, Vec::new()));
    }
}
