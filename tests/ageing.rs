//! Machines that wake long after they were saved or suspended. Their hardware clock is set ahead, as that time would.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

use crate::addons::until_equal;
use crate::support::{Group, User, owner, turn};

const HOUR: u64 = 3600;
const DAY: u64 = 24 * HOUR;
/// Past the end of a controller's token, of a join token, and of every certificate and authority that kubeadm would make.
const AGES: [u64; 3] = [2 * HOUR, 31 * DAY, 11 * 365 * DAY];

/// The output of a script that must succeed on a node.
pub fn on(user: &User, node: &str, script: &str) -> String {
    user.run(&format!("node {node} -- bash -ec {}", shlex::try_quote(script).unwrap())).exits(0).stdout
}

fn clock(user: &User, node: &str) -> u64 {
    on(user, node, "date +%s").trim().parse().unwrap()
}

/// Suspends the lab's machines, and has them wake `seconds` later.
fn age(user: &User, lab: &str, nodes: &[&str], seconds: u64) {
    let before = clock(user, nodes[0]);
    for node in nodes {
        let ahead = format!("date -s @$((EPOCHSECONDS + {seconds})); busybox hwclock -u -w");
        on(user, node, &format!("{ahead}; date -s @$((EPOCHSECONDS - {seconds}))"));
    }
    user.run("stop").exits(0);
    user.run(&format!("start {lab} --no-wait")).exits(0);
    assert!(nodes.iter().all(|node| clock(user, node) > before + seconds - 60));
}

fn a_new_join_token_is_signed(user: &User, seconds: u64) {
    let id = format!("{:06}", seconds % 999_983);
    let fields = [("token-id", &*id), ("token-secret", "0123456789abcdef"), ("usage-bootstrap-signing", "true")];
    let literals = fields.map(|(key, value)| format!("--from-literal={key}={value}")).join(" ");
    let kind = "--type=bootstrap.kubernetes.io/token";
    user.kubectl(&format!("-n kube-system create secret generic bootstrap-token-{id} {kind} {literals}"));
    let signature = format!("--for=jsonpath={{.data.jws-kubeconfig-{id}}}");
    user.kubectl(&format!("-n kube-public wait configmap/cluster-info {signature} --timeout=3m"));
}

/// For a lab that has just started from its saved machine.
pub fn a_machine_of_any_age_signs_a_join_token(user: &User, lab: &str) {
    for seconds in AGES {
        age(user, lab, &["controlplane"], seconds);
        a_new_join_token_is_signed(user, seconds);
    }
    let certificates = "/etc/kubernetes/pki/{,etcd/}*.crt /var/lib/kubelet/pki/kubelet-client-current.pem";
    on(
        user,
        "controlplane",
        &format!("for it in {certificates}; do openssl x509 -noout -checkend {DAY} -in $it; done"),
    );
}

/// It needs every component, a kubelet's credentials, and the tokens of kube-proxy and CoreDNS.
fn a_new_service_answers_by_name(user: &User, node: &str, name: &str) {
    let place = format!(r#"--overrides '{{"spec": {{"nodeSelector": {{"kubernetes.io/hostname": "{node}"}}}}}}'"#);
    user.kubectl(&format!("-n default run {name} --image=busybox:1.37 --port=80 {place} -- httpd -f -h /etc"));
    user.kubectl(&format!("-n default expose pod {name}"));
    user.kubectl(&format!("-n default wait pod/{name} --for=condition=Ready --timeout=5m"));
    let fetch = format!("kubectl -n default exec {name} -- wget -qO- -T 5 {name}.default.svc.cluster.local/hostname");
    until_equal(format!("{name}\n"), || user.run(&fetch).stdout);
}

#[test]
#[ignore = "it makes a second machine, which takes 3 min on two emulated cores"]
fn a_worker_joins_after_a_month_and_runs_pods_after_eleven_years() {
    let _turn = turn(Group::ControlPlane);
    let user = owner();
    let nodes = ["controlplane", "node01"];
    user.run("start cka-join-node").exits(0);

    age(user, "cka-join-node", &nodes, AGES[1]);
    let join = on(user, "controlplane", "kubeadm token create --print-join-command");
    on(user, "node01", &format!("sysctl -w net.ipv4.ip_forward=1; systemctl enable --now containerd; {join}"));
    user.kubectl("wait node/node01 --for=create --timeout=3m");
    user.kubectl("wait node/node01 --for=condition=Ready --timeout=5m");

    age(user, "cka-join-node", &nodes, AGES[2]);
    a_new_service_answers_by_name(user, "node01", "old");
    on(user, "node01", "apt-get -qq update");
    user.run("clean --saved").exits(0);
}

#[test]
#[ignore = "it makes a machine of the older release, which takes 3 min on two emulated cores"]
fn the_older_release_works_at_any_age_also_with_a_token_for_each_controller() {
    let _turn = turn(Group::ControlPlane);
    let user = owner();
    let lab = "cka-upgrade-control-plane";
    user.run(&format!("start {lab}")).exits(0);
    a_machine_of_any_age_signs_a_join_token(user, lab);

    // A learner's own `kubeadm init` sets the controller manager up so.
    let flag = "--use-service-account-credentials";
    on(
        user,
        "controlplane",
        &format!("sed -i 's/{flag}=false/{flag}=true/' /etc/kubernetes/manifests/kube-controller-*"),
    );
    user.kubectl("-n kube-system wait serviceaccount/bootstrap-signer --for=create --timeout=3m");
    a_new_join_token_is_signed(user, 1);
    age(user, lab, &["controlplane"], AGES[0]);
    a_new_join_token_is_signed(user, 2);

    a_new_service_answers_by_name(user, "controlplane", "old");
    user.run("clean --saved").exits(0);
}

/// For a light cluster that has just been resumed. Its control plane starts anew, so only its pods hold old tokens.
pub fn its_pods_tokens_outlast_the_oldest_saved_guest(user: &User) {
    let tokens =
        on(user, "node1", "for it in /var/lib/kubelet/pods/*/volumes/*projected/*/token; do cat $it; echo; done");
    let end = |token: &str| {
        let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1).unwrap()).unwrap();
        serde_json::from_slice::<serde_json::Value>(&claims).unwrap()["exp"].as_u64().unwrap()
    };
    assert!(tokens.lines().map(end).min().unwrap() > clock(user, "node1") + AGES[1]);
}
