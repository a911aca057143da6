use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;
use crate::object::Object;

fn object(kind: &str, name: &str, uid: &str, rest: Value) -> Object {
    let identity = json!({"name": name, "namespace": "lab", "uid": uid, "resourceVersion": "1"});
    Object(merge(&json!({}), &rest, &json!({"apiVersion": "v1", "kind": kind, "metadata": identity})))
}

fn managed(manager: &str, fields: Value) -> Value {
    json!({"manager": manager, "operation": "Update", "fieldsV1": fields})
}

fn state(objects: &[Object]) -> State {
    let mut state = State::default();
    objects.iter().for_each(|object| state.add(object));
    state
}

fn diff(first: &[Object], now: &[Object]) -> String {
    as_text(&Changes::between(&state(first), &state(now)).differences("lab"))
}

fn deployment(containers: Value) -> Object {
    object("Deployment", "web", "1", json!({"spec": {"replicas": 1, "template": {"spec": {"containers": containers}}}}))
}

fn pod_of(owner: &str, uid: &str, node: &str) -> Object {
    let metadata = json!({"ownerReferences": [{"kind": "ReplicaSet", "name": owner}]});
    object("Pod", &format!("pod-{uid}"), uid, json!({"metadata": metadata, "spec": {"nodeName": node}}))
}

#[test]
fn a_changed_field_is_shown_under_its_parents_and_its_containers_name() {
    let with = |memory| {
        let app = json!({"image": "busybox", "name": "app", "resources": {"limits": {"cpu": "1", "memory": memory}}});
        deployment(json!([{"image": "envoy", "name": "proxy"}, app]))
    };
    let expected = "deployment/web changed
  spec:
    template:
      spec:
        containers:
        - name: app
          resources:
            limits:
-             memory: 100Mi
+             memory: 200Mi";
    assert_eq!(diff(&[with("100Mi")], &[with("200Mi")]), expected);
}

#[test]
fn a_new_object_is_shown_without_what_the_cluster_filled_in() {
    let ports = json!([{"port": 80, "protocol": "TCP", "nodePort": 31000}]);
    let spec = json!({"clusterIP": "10.0.0.9", "clusterIPs": ["10.0.0.9"], "sessionAffinity": "None", "ports": ports});
    let service = object("Service", "web", "1", json!({"spec": spec, "status": {"loadBalancer": {}}}));
    assert_eq!(diff(&[], &[service]), "service/web made\n+ spec:\n+   ports:\n+   - port: 80");
}

#[test]
fn a_value_that_a_person_chose_is_kept_where_the_clusters_choice_is_not() {
    let pod = |fields| {
        let metadata = json!({"managedFields": [managed("kubectl-run", json!({"f:spec": fields}))]});
        let volumes = json!([{"name": "kube-api-access-x7k2p"}]);
        let spec = json!({"nodeName": "node1", "priority": 0, "volumes": volumes});
        as_written(&object("Pod", "p", "1", json!({"metadata": metadata, "spec": spec})))["spec"].clone()
    };
    assert_eq!(pod(json!({"f:nodeName": {}})), json!({"nodeName": "node1"}));
    assert_eq!(pod(json!({"f:containers": {}})), json!({}));
}

#[test]
fn what_controllers_do_by_themselves_is_no_change() {
    let first = deployment(json!([]));
    let mut scale = managed("kube-controller-manager", json!({"f:spec": {"f:replicas": {}}}));
    scale["subresource"] = "scale".into();
    let metadata = json!({"annotations": {"deployment.kubernetes.io/revision": "2"}, "managedFields": [managed("kubectl", json!({})), scale]});
    let later = json!({"metadata": metadata, "spec": {"replicas": 5}, "status": {"replicas": 5}});
    let by_controller = json!({"metadata": {"managedFields": [managed("kube-controller-manager", json!({}))]}});
    let now = [
        Object(merge(&json!({}), &later, &first)),
        object("ConfigMap", "kube-root-ca.crt", "2", by_controller.clone()),
        object("PersistentVolumeClaim", "data-db-0", "3", by_controller),
        pod_of("web-new", "4", "node1"),
    ];
    let changes = Changes::between(&state(&[first, pod_of("web-old", "5", "node1")]), &state(&now));
    assert_eq!(changes, Changes::default());
}

#[test]
fn a_job_made_from_a_cron_job_is_the_learners_although_it_has_an_owner() {
    let job = |manager| {
        let managers = [managed(manager, json!({"f:metadata": {"f:ownerReferences": {}}}))];
        let metadata =
            json!({"ownerReferences": [{"kind": "CronJob", "name": "c", "uid": "9"}], "managedFields": managers});
        object("Job", "now", "1", json!({"metadata": metadata}))
    };
    assert!(diff(&[], &[job("kubectl-create")]).starts_with("job/now made"));
    assert_eq!(diff(&[], &[job("kube-controller-manager")]), "");
}

#[test]
fn an_object_that_was_made_again_is_replaced_even_if_it_is_the_same() {
    let [first, again] = ["1", "2"].map(|uid| object("Pod", "p", uid, json!({"spec": {}})));
    assert_eq!(diff(std::slice::from_ref(&first), &[again]), "pod/p replaced");
    assert_eq!(diff(&[first], &[]), "pod/p deleted");
}

#[test]
fn a_kind_that_could_not_be_listed_has_not_been_deleted() {
    let mut now = State::default();
    now.unread.insert("Secret".to_owned());
    assert!(Changes::between(&state(&[object("Secret", "s", "1", json!({}))]), &now).is_empty());
}

#[test]
fn a_secrets_value_is_seen_to_change_and_is_not_shown() {
    let with = |password: &str| {
        let applied = json!({"annotations": {"kubectl.kubernetes.io/last-applied-configuration": password}});
        object("Secret", "s", "1", json!({"metadata": applied, "data": {"password": password}}))
    };
    let text = diff(&[with("b2xk")], &[with("bmV3")]);
    assert!(text.contains("+   password:") && !text.contains("b2xk") && !text.contains("bmV3"), "{text}");
}

#[test]
fn a_restart_deletes_the_pods_of_the_same_nodes_unless_enough_have_gone() {
    let first = state(&[pod_of("web", "a", "node1"), pod_of("web", "b", "node2")]);
    let drained = state(&[pod_of("web", "a", "node1"), pod_of("web", "c", "node1")]);
    let [restart] = &Changes::between(&first, &drained).restarts[..] else { panic!("no one restart") };
    assert_eq!(restart.pods_to_delete(&first, &first), ["pod-b"]);
    assert!(restart.pods_to_delete(&first, &drained).is_empty());
}

#[test]
fn a_merge_keeps_what_differs_on_the_new_cluster_and_matches_items_by_name() {
    let list = |cpu: &str, image: &str| json!([{"name": "app", "image": image, "cpu": cpu}]);
    let live = json!([{"name": "injected"}, {"name": "app", "image": "old", "cpu": "900m"}]);
    assert_eq!(
        merge(&list("500m", "old"), &list("500m", "new"), &live),
        json!([{"name": "app", "image": "new", "cpu": "900m"}, {"name": "injected"}])
    );
}

#[test]
fn removing_a_labs_taint_leaves_the_nodes_others() {
    let node = |keys: &[&str]| {
        let taints = Vec::from_iter(keys.iter().map(|key| json!({"key": key})));
        object("Node", "n", "1", json!({"spec": {"taints": taints}}))
    };
    let parts = NodeParts { taints: vec!["lab".to_owned()], ..NodeParts::default() };
    let [before, after] = [node(&["lab"]), node(&[])].map(|node| node_as_written(&node, &parts));
    assert_eq!(merge(&before, &after, &node(&["other", "lab"])), node(&["other"]).0);
}

#[test]
fn an_address_that_was_copied_from_the_setup_follows_it() {
    let service = |ip: &str, port: u32| {
        object("Service", "db", "1", json!({"spec": {"clusterIP": ip, "ports": [{"port": 80, "nodePort": port}]}}))
    };
    let copy = |ip: &str, port: u32| {
        let data = json!({"url": format!("http://{ip}:{port}/"), "port": port, "other": "10.0.0.91 130001"});
        object("Widget", "it", "2", json!({"spec": data}))
    };
    let [then, now] = [service("10.0.0.9", 30001), service("10.0.0.7", 30002)].map(|it| state(&[it]));
    let saved = Changes::between(&State::default(), &state(&[copy("10.0.0.9", 30001)]));
    let expected = Changes::between(&State::default(), &state(&[copy("10.0.0.7", 30002)]));
    assert_eq!(saved.readdressed(&then.addresses, &now.addresses), expected);
}

#[test]
fn an_annotation_that_a_person_puts_on_a_controllers_object_is_a_change() {
    let fields = json!({"f:metadata": {"f:annotations": {"f:cause": {}}}});
    let metadata = json!({
        "ownerReferences": [{"kind": "Deployment", "name": "web"}],
        "annotations": {"cause": "rollback", "revision": "7"},
        "managedFields": [managed("kubectl-annotate", fields)],
    });
    let set = object("ReplicaSet", "web-1", "1", json!({"metadata": metadata}));
    assert_eq!(diff(&[], &[set]), "replicaset/web-1 changed\n+ metadata:\n+   annotations:\n+     cause: rollback");
}

#[test]
fn a_long_file_is_cut_and_its_escapes_are_not_passed_on() {
    let mut now = State::default();
    now.files.insert("log".to_owned(), Content::Text("\u{1b}[2Jline\r\n".repeat(1000)));
    let [difference] = &Changes::between(&State::default(), &now).differences("")[..] else { panic!("no one file") };
    assert_eq!(difference.lines.last().unwrap(), "  … and 940 more lines");
    assert!(!difference.lines.concat().contains(['\u{1b}', '\r']));
}

fn any_json() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![(0..3).prop_map(Value::from), "[ab\n -]{0,3}".prop_map(Value::from)];
    leaf.prop_recursive(4, 40, 4, |inner| {
        let fields =
            prop::collection::btree_map(prop::sample::select(vec!["name", "port", "x", "y"]), inner.clone(), 0..4);
        prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Value::from), fields.prop_map(|fields| json!(fields))]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_change_made_again_to_the_same_start_gives_the_same_end(before in any_json(), after in any_json()) {
        prop_assert_eq!(merge(&before, &after, &before), after);
    }

    #[test]
    fn no_change_changes_nothing(same in any_json(), live in any_json()) {
        prop_assert_eq!(merge(&same, &same, &live), live);
    }

    #[test]
    fn an_object_of_any_shape_has_a_change_exactly_when_it_differs(before in any_json(), after in any_json()) {
        for kind in ["Pod", "Service", "Job", "Secret", "PersistentVolume", "Widget"] {
            let [first, now] = [&before, &after].map(|spec| state(&[object(kind, "it", "1", json!({"spec": spec}))]));
            let changes = Changes::between(&first, &now);
            prop_assert_eq!(changes.is_empty(), before == after);
            prop_assert!(changes.differences("lab").len() <= 1);
        }
    }
}

#[test]
fn pods_that_went_with_no_change_to_their_deployment_are_saved_and_shown() {
    let owner = json!([{"kind": "ReplicaSet", "name": "web-old"}]);
    let mut first = State::default();
    first.add(&Object(
        json!({"kind": "Pod", "metadata": {"name": "a", "namespace": "lab", "uid": "1", "ownerReferences": owner}}),
    ));
    let changes = Changes::between(&first, &State::default());
    assert!(changes.touch_the_cluster());
    assert_eq!(as_text(&changes.differences("lab")), "the pods of replicaset/web-old deleted");
    assert!(Changes::between(&first, &State::without_objects()).is_empty());
}

#[test]
fn old_pods_that_went_from_beside_a_stuck_new_one_are_saved() {
    let stuck = pod_of("web-new", "2", "");
    let changes = Changes::between(&state(&[pod_of("web-old", "1", "node1"), stuck.clone()]), &state(&[stuck]));
    assert_eq!(changes.emptied, [("lab".to_owned(), "web-old".to_owned())]);
}
