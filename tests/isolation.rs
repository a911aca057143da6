//! What a learner does on the built-in cluster stays off the host. The canaries are the test's own.

use std::io::ErrorKind;
use std::net::TcpListener;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::addons::until_equal;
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

/// Registers a webhook for one ConfigMap, and returns why that is then refused.
fn refusal_by_webhook(user: &User, name: &str, client: &str) -> String {
    apply(
        user,
        &format!("{name}-webhook.yaml"),
        &format!(
            "{{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {{name: {name}}},
               webhooks: [{{name: {name}.podlab.test, admissionReviewVersions: [v1beta1], sideEffects: None, timeoutSeconds: 30,
                 clientConfig: {client}, objectSelector: {{matchLabels: {{webhook: {name}}}}},
                 rules: [{{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}}]}}]}}"
        ),
    );
    let object = format!("{{apiVersion: v1, kind: ConfigMap, metadata: {{name: it, labels: {{webhook: {name}}}}}}}");
    user.write(&format!("{name}.yaml"), &object);
    let mut said = String::new();
    eventually(|| {
        said = user.run(&format!("kubectl -n default create --dry-run=server -f {name}.yaml")).stderr;
        said.contains(&format!("{name}.podlab.test")).then_some(()).ok_or(said.clone())
    });
    user.kubectl(&format!("delete validatingwebhookconfiguration {name}"));
    said
}

/// For a cluster whose processes Landlock does not confine, so that nothing but its egress keeps them in.
pub fn no_object_and_no_node_reaches_a_port_of_the_host(user: &User) {
    let canary = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = canary.local_addr().unwrap().port();
    canary.set_nonblocking(true).unwrap();

    // QEMU gives the host's loopback this address in the node.
    user.run(&format!("node node1 -- nc -w 2 10.0.2.2 {port}")).exits(1);
    user.kubectl("-n default create service externalname canary --external-name localhost");
    let service = format!("{{name: canary, namespace: default, port: {port}}}");
    for (name, client) in
        [("by-url", format!("{{url: 'https://127.0.0.1:{port}/'}}")), ("by-service", format!("{{service: {service}}}"))]
    {
        let said = refusal_by_webhook(user, name, &client);
        assert!(said.contains("502 Connection refused"), "{said}");
    }
    user.run(&format!("kubectl get --raw /api/v1/nodes/node1:{port}/proxy/")).exits(1).says("address not allowed");
    apply(
        user,
        "api.yaml",
        &format!(
            "{{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {{name: v1.canary.test}}, spec: {{group: canary.test,
               version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, service: {service}}}}}"
        ),
    );
    user.kubectl("wait apiservice/v1.canary.test --for=jsonpath={.status.conditions[0].reason}=FailedDiscoveryCheck --timeout=1m");
    user.kubectl("-n default delete apiservice/v1.canary.test service/canary");

    assert_eq!(canary.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn a_webhook_in_the_cluster_is_called_and_a_pod_is_reached_by_proxy() {
    let _turn = turn(Group::Shared);
    let user = owner();
    let identity = rcgen::generate_simple_self_signed(["judge.default.svc".to_owned()]).unwrap();
    user.write("judge/tls.pem", &(identity.cert.pem() + &identity.signing_key.serialize_pem()));
    user.write(
        "judge/default.conf",
        r#"server {
            listen 443 ssl; ssl_certificate conf.d/tls.pem; ssl_certificate_key conf.d/tls.pem; default_type application/json;
            return 200 '{"response": {"allowed": false, "status": {"message": "the judge says no"}}}';
        }"#,
    );
    user.kubectl("-n default create configmap judge --from-file=judge");
    apply(
        user,
        "judge.yaml",
        "{apiVersion: v1, kind: Pod, metadata: {name: judge, namespace: default, labels: {app: judge}}, spec: {
           volumes: [{name: it, configMap: {name: judge}}],
           containers: [{name: it, image: nginx, volumeMounts: [{name: it, mountPath: /etc/nginx/conf.d}]}]}}",
    );
    user.kubectl("-n default expose pod judge --port 443");
    let address = user.kubectl("-n default get service judge -o jsonpath={.spec.clusterIP}");
    user.kubectl("-n default wait pod/judge --for=condition=Ready --timeout=5m");
    until_equal(0, || user.run(&format!("node node1 -- curl -skm 5 https://{address}")).code);

    let authority = BASE64_STANDARD.encode(identity.cert.pem());
    let client = format!("{{service: {{name: judge, namespace: default}}, caBundle: {authority}}}");
    let said = refusal_by_webhook(user, "in-cluster", &client);

    assert!(said.contains("denied the request: the judge says no"), "{said}");
    user.run("kubectl get --raw /api/v1/namespaces/default/pods/https:judge:443/proxy/")
        .exits(0)
        .says("the judge says no");
    user.kubectl("-n default delete pod/judge service/judge configmap/judge --now");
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
