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

#[test]
fn a_path_that_traefik_hides_behind_a_prefix_is_named_until_it_has_a_priority() {
    let ingress = |name: &str, kind: &str, path: &str, annotations: &serde_json::Value| {
        let entry =
            json!({"path": path, "pathType": kind, "backend": {"service": {"name": name, "port": {"number": 80}}}});
        let spec = json!({"ingressClassName": "traefik", "rules": [{"host": "shop.test", "http": {"paths": [entry]}}]});
        json!({"kind": "Ingress", "metadata": {"name": name, "namespace": "shop", "annotations": annotations}, "spec": spec})
    };
    let told = |annotations| {
        let objects =
            json!([ingress("site", "Prefix", "/", &json!({})), ingress("status", "Exact", "/ping", &annotations)]);
        why(&capture(&objects.to_string(), "shop"), "ingress/status")
            .into_iter()
            .find(|it| it.cause == Cause::RuleOrder)
    };
    assert_shows(&told(json!({})).unwrap(), "In Traefik, it goes by the Prefix rule shop.test/ to site:80");
    assert!(told(json!({"traefik.ingress.kubernetes.io/router.priority": "1000"})).is_none());
}
