//! Restored work on a real cluster, whose controllers and admission have their say.

use crate::support::{Group, guest, shared, turn};

const LAB: &str = r#"needs: [helm], setup: [app.yaml], outcome: [{pods: deployment/app, ready: true}],
    files: {chart/Chart.yaml: "{apiVersion: v2, name: chart, version: 1.0.0}",
        chart/templates/map.yaml: "{% raw %}{apiVersion: v1, kind: ConfigMap, metadata: {name: released}, data: {plan: '{{ .Values.plan }}'} }{% endraw %}"},
    steps: [{id: one, text: t, solutions: [":"], checks: [
        {says: It has read its new setting, pods: deployment/app, exec: {command: [sh, -c, 'echo $MODE'], output: fast}},
        {object: configmap/never, exists: true}]}]"#;
const MANIFEST: &str = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {MODE: slow}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: app}, spec: {selector: {matchLabels: {app: app}},
  template: {metadata: {labels: {app: app}}, spec: {terminationGracePeriodSeconds: 0, containers: [
    {name: app, image: 'busybox:1.37', command: [sleep, infinity], envFrom: [{configMapRef: {name: settings}}]}]}}}}";

#[test]
fn a_restarted_pod_a_service_a_bare_pod_and_a_helm_release_come_back_and_can_be_worked_on() {
    let (user, _turn) = shared();
    let user = user.with_lab("tune", LAB);
    user.write("manifests/app.yaml", MANIFEST);
    user.run("start tune").exits(0);
    user.run("diff").exits(0).says("You have changed nothing");
    user.kubectl(r#"patch configmap settings -p '{"data": {"MODE": "fast"}}'"#);
    user.kubectl("delete pods -l app=app");
    user.kubectl("expose deployment app --port=80 --type=NodePort");
    user.kubectl(r#"run bare --image=none --overrides='{"spec": {"nodeSelector": {"no-such": "node"}}}'"#);
    user.run("helm install shop state/work/tune/chart --set plan=basic").exits(0);
    user.kubectl("wait pods -l app=app --for=condition=Ready --timeout=2m");
    let before = user.run("diff").exits(0).says("1 pod of replicaset/app-").says("service/app made").stdout;
    assert!(
        !["clusterIP", "nodePort", "kube-api-access", "tolerations"].iter().any(|it| before.contains(it)),
        "{before}"
    );

    user.run("stop").exits(0);
    user.run("start tune").exits(0).says("Your work on tune is back");

    let report = user.run("check --json").exits(1).json();
    assert_eq!(report["score"]["earned"], 1, "{report:#}");
    assert_eq!(user.run("diff").exits(0).stdout, before);
    user.run("helm upgrade shop state/work/tune/chart --set plan=gold").exits(0);
    assert_eq!(user.kubectl("get configmap released -o jsonpath={.data.plan}"), "gold");
    user.run("stop").exits(0);
}

#[test]
fn a_node_port_that_was_moved_to_another_service_comes_back_there() {
    let _turn = turn(Group::OnlyLabs);
    let user = guest();
    user.run("verify cka-node-port --restored --case solution --seed 1").exits(0).says("1 passed, 0 failed");
}
