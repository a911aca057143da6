use serde_json::json;

use super::*;

#[test]
fn a_service_whose_only_pod_is_being_deleted_says_so_and_does_not_call_it_unready() {
    let service = json!({"kind": "Service", "metadata": {"name": "web", "namespace": "shop"}, "spec": {"selector": {"app": "web"}}});
    let metadata = json!({"name": "a", "namespace": "shop", "labels": {"app": "web"}, "deletionTimestamp": "2026-01-01T00:00:00Z"});
    let pod =
        json!({"kind": "Pod", "metadata": metadata, "status": {"conditions": [{"type": "Ready", "status": "True"}]}});
    let found = why(&capture(&json!([service, pod]).to_string(), "shop"), "svc/web");
    assert_eq!(found[0].summary, "Its only pod is being deleted");
}
