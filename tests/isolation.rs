//! What a learner does on the built-in cluster stays off the host. The canaries are the test's own.

use std::io::ErrorKind;
use std::net::TcpListener;

use crate::support::{Group, User, alone, eventually, owner, processes, turn};

fn apply(user: &User, file: &str, manifests: &str) {
    user.write(file, manifests);
    user.kubectl(&format!("apply -f {file}"));
}

/// Makes a folder on the node and a volume of it, and returns once the released volume has gone.
fn release_volume(user: &User, path: &str) {
    user.run(&format!("node node1 -- mkdir -p {path}/data")).exits(0);
    let terms = "storageClassName: canary, accessModes: [ReadWriteOnce]";
    apply(
        user,
        "volume.yaml",
        &format!(
            "{{apiVersion: v1, kind: PersistentVolume, metadata: {{name: canary}}, spec: {{{terms},
               capacity: {{storage: 1Mi}}, persistentVolumeReclaimPolicy: Delete, hostPath: {{path: {path}}}}}}}\n---\n\
             {{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {{name: canary, namespace: default}},
               spec: {{{terms}, volumeName: canary, resources: {{requests: {{storage: 1Mi}}}}}}}}"
        ),
    );
    user.kubectl("-n default wait pvc/canary --for=jsonpath={.status.phase}=Bound --timeout=1m");

    user.kubectl("-n default delete pvc canary");

    // Had Landlock alone stopped the deletion, the volume would stay, as Failed.
    user.kubectl("wait pv/canary --for=delete --timeout=1m");
}

fn until_gone_from_the_node(user: &User, path: &str) {
    eventually(|| {
        let is_gone = user.run(&format!("node node1 -- test -e {path}")).code == 1;
        is_gone.then_some(()).ok_or(format!("{path} is still on the node"))
    });
}

#[test]
fn a_released_volume_is_deleted_on_the_node_and_not_on_the_host() {
    let _turn = turn(Group::Shared);
    let (user, folder) = (owner(), tempfile::tempdir_in("/tmp").unwrap());
    let (path, canary) = (folder.path().to_str().unwrap(), folder.path().join("canary"));
    std::fs::write(&canary, "kept").unwrap();

    release_volume(user, path);

    assert_eq!(std::fs::read_to_string(&canary).unwrap(), "kept");
    until_gone_from_the_node(user, path);
}

/// For a node that has just been resumed, and so has never watched this run of the API server.
pub fn a_volume_that_goes_while_the_node_is_not_watching_is_deleted_once(user: &User) {
    let release_unwatched = |path: &str| {
        user.run("node node1 -- systemctl stop volume-deleter").exits(0);
        release_volume(user, path);
        user.run("node node1 -- systemctl start volume-deleter").exits(0);
        until_gone_from_the_node(user, path);
    };
    release_unwatched("/tmp/first");
    // Once this has gone, the node has got past every change to the first volume.
    release_unwatched("/tmp/second");

    user.run("node node1 -- mkdir /tmp/first").exits(0);
    release_unwatched("/tmp/third");

    user.run("node node1 -- rmdir /tmp/first").exits(0);
}

#[test]
fn neither_a_webhook_nor_a_node_reaches_a_port_of_the_host() {
    let _turn = turn(Group::Shared);
    let (user, canary) = (owner(), TcpListener::bind("127.0.0.1:0").unwrap());
    let port = canary.local_addr().unwrap().port();
    canary.set_nonblocking(true).unwrap();
    let was_called = || canary.accept().err().is_none_or(|error| error.kind() != ErrorKind::WouldBlock);

    // QEMU gives the host's loopback this address in the node.
    user.run(&format!("node node1 -- nc -w 2 10.0.2.2 {port}")).exits(1);
    assert!(!was_called());

    apply(
        user,
        "webhook.yaml",
        &format!(
            "{{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {{name: canary}},
               webhooks: [{{name: canary.podlab.test, admissionReviewVersions: [v1], sideEffects: None, timeoutSeconds: 1,
                 clientConfig: {{url: 'https://127.0.0.1:{port}/'}}, objectSelector: {{matchLabels: {{canary: it}}}},
                 rules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}}]}}]}}"
        ),
    );
    user.write("it.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: it, labels: {canary: it}}}");
    eventually(|| {
        let ran = user.run("kubectl -n default create --dry-run=server -f it.yaml");
        ran.stderr.contains("failed calling webhook").then_some(()).ok_or(ran.stdout)
    });
    user.kubectl("delete validatingwebhookconfiguration canary");

    // On a kernel that cannot confine ports, the call arrives, and `doctor` must say so.
    let doctor = user.run("doctor").exits(0).says("your ports").stdout;
    assert_eq!(was_called(), doctor.contains("cannot confine ports"), "{doctor}");
}

#[test]
fn the_nodes_registry_serves_images_and_no_other_file_of_the_host() {
    let _turn = turn(Group::Shared);
    let user = owner();
    let status = |path: &str| {
        let curl = "curl -s --path-as-is -o /dev/null -w %{http_code}";
        user.run(&format!("node node1 -- {curl} http://10.0.2.101:5000/v2/{path}")).exits(0).stdout
    };
    // The registry runs in the node's folder, and may read this file there.
    let secret = user.path("state/clusters/builtin/node/boot.tar");
    assert!(secret.is_file());
    let far = format!("{}{}", "../".repeat(20), secret.display()).replace(' ', "%20");

    assert_eq!(status("library/busybox/manifests/1"), "200");
    for name in ["boot.tar", &far, &format!("sha256:{far}"), &format!("sha256:{}", far.replace('/', "%2F"))] {
        assert_eq!(status(&format!("library/busybox/blobs/{name}")), "404", "{name}");
    }
}

#[test]
fn every_process_of_the_cluster_is_confined_in_a_folder_of_its_own() {
    let _turn = alone();
    let mut folders = std::collections::BTreeSet::new();
    for (pid, line) in processes() {
        let of = |name: &str| format!("/proc/{}/{name}", pid.as_raw_nonzero());
        // A relay may have ended since.
        if let (Ok(status), Ok(folder)) = (std::fs::read_to_string(of("status")), std::fs::read_link(of("cwd"))) {
            // The kernel shows no more of Landlock than this flag, which entering it sets.
            assert!(status.contains("NoNewPrivs:\t1"), "{line}");
            folders.insert(folder);
        }
    }
    assert!(folders.len() >= 5, "{folders:?}");
    let with_the_authority = folders.iter().filter(|folder| folder.join("ca.key").exists());
    assert!(
        with_the_authority
            .eq([&owner().path("state/clusters/builtin/kube-controller-manager").canonicalize().unwrap()])
    );
}
