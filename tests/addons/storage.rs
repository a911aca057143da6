use serde_json::{Value, json};

use super::{Namespace, object, pod, until_equal};
use crate::support::{Group, owner, shared, turn};

fn claim(name: &str) -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}});
    object("v1", "PersistentVolumeClaim", name, spec)
}

/// Runs `script` as an ordinary user, with each claim at `/NAME`, and returns what it printed.
fn with_claims(here: &Namespace, claims: &[&str], script: &str) -> String {
    let mounts: Vec<_> = claims.iter().map(|name| json!({"name": name, "mountPath": format!("/{name}")})).collect();
    let mut user = pod("user", json!({"image": "busybox:1", "command": ["sh", "-c", script], "volumeMounts": mounts}));
    user["spec"]["volumes"] =
        claims.iter().map(|it| json!({"name": it, "persistentVolumeClaim": {"claimName": it}})).collect();
    (user["spec"]["restartPolicy"], user["spec"]["securityContext"]) = ("Never".into(), json!({"runAsUser": 1000}));
    here.apply(&[user]);
    here.kubectl("wait pod/user --for=jsonpath={.status.phase}=Succeeded --timeout=3m");
    let said = here.kubectl("logs user");
    here.kubectl("delete pod user");
    said
}

#[test]
fn data_outlives_its_pod_and_goes_with_its_claim_unless_it_is_retained() {
    let _turn = turn(Group::Shared);
    let here = Namespace::new("storage");
    let mut block = claim("block");
    block["spec"]["volumeMode"] = "Block".into();
    block["metadata"]["annotations"] = json!({"volume.kubernetes.io/selected-node": "node1"});
    here.apply(&[claim("deleted"), claim("retained"), block]);
    let reasons = |claim: &str| here.kubectl(&format!("get events --field-selector involvedObject.name={claim}"));
    until_equal(true, || {
        reasons("deleted").contains("WaitForFirstConsumer") && reasons("block").contains("no block volumes")
    });
    assert_eq!(here.kubectl("get pvc deleted -o jsonpath={.spec.storageClassName}{.status.phase}"), "standardPending");

    with_claims(&here, &["deleted", "retained"], "echo one >/deleted/file; echo two >/retained/file");

    assert_eq!(with_claims(&here, &["deleted", "retained"], "cat /deleted/file /retained/file"), "one\ntwo\n");
    let [deleted, retained] =
        ["deleted", "retained"].map(|it| here.kubectl(&format!("get pvc {it} -o jsonpath={{.spec.volumeName}}")));
    let folders =
        [&deleted, &retained].map(|it| here.kubectl(&format!("get pv {it} -o jsonpath={{.spec.hostPath.path}}")));
    let on_node = || folders.each_ref().map(|it| owner().run(&format!("node node1 -- test -e {it}/file")).code == 0);
    let set_policy = |policy| {
        here.kubectl(&format!(
            r#"patch pv {retained} -p '{{"spec": {{"persistentVolumeReclaimPolicy": "{policy}"}}}}'"#
        ))
    };
    set_policy("Retain");
    assert_eq!(on_node(), [true, true]);

    here.kubectl("delete pvc --all");

    here.kubectl(&format!("wait pv/{deleted} --for=delete --timeout=1m"));
    here.kubectl(&format!("wait pv/{retained} --for=jsonpath={{.status.phase}}=Released --timeout=1m"));
    assert_eq!(on_node(), [false, true]);
    set_policy("Delete");
    here.kubectl(&format!("wait pv/{retained} --for=delete --timeout=1m"));
    assert_eq!(on_node(), [false, false]);
}

#[test]
fn a_labs_classless_claim_still_binds_to_its_classless_volume() {
    let (user, _turn) = shared();
    let spec =
        json!({"accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Mi"}, "hostPath": {"path": "/mnt/it"}});
    user.write(
        "manifests/it.yaml",
        &format!("{}\n---\n{}", claim("it"), object("v1", "PersistentVolume", "classless", spec)),
    );
    let outcome = "outcome: [{object: pvc/it, fields: {status.phase: Bound, spec.volumeName: classless}}]";
    let steps = "steps: [{id: a, text: t, checks: [{ask: q, answer: a}]}]";
    let user = user.with_lab("it", &format!("needs: [cluster-wide], setup: [it.yaml], {outcome}, {steps}"));

    let started = user.run("start it --allow-cluster-changes");

    user.run("clean").exits(0);
    started.exits(0);
}
