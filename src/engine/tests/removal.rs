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
