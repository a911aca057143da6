//! etcd, the API server, the controller manager and the scheduler: ordinary processes on the host.
//!
//! Every path is relative to the state folder, where `assets` links to the cache.

use std::path::Path;

use super::daemons::words;
use super::debian::unpacked_program;
use super::network::{API_ADDRESS_IN_GUEST, API_SERVICE_ADDRESS, SERVICE_RANGE, api_url};
use super::pki::{self, Authority};
use crate::error::Result;
use crate::paths::write_private;

pub const ADMIN_KUBECONFIG: &str = "admin.conf";

/// A socket in the private state folder keeps other users out without TLS. etcd insists on the `:0`.
const ETCD_URL: &str = "unix://etcd.sock:0";

pub fn write_credentials(state: &Path, authority: &Authority, port: u16) -> Result<()> {
    let api_names = [
        "127.0.0.1",
        "localhost",
        API_ADDRESS_IN_GUEST,
        API_SERVICE_ADDRESS,
        "kubernetes",
        "kubernetes.default",
        "kubernetes.default.svc",
        "kubernetes.default.svc.cluster.local",
    ];
    for (name, credential) in [
        ("ca", authority.own()),
        ("api", authority.server("kube-apiserver", &api_names)?),
        ("api-to-kubelet", authority.client("kube-apiserver-kubelet-client", Some("system:masters"))?),
    ] {
        write_private(&state.join(format!("{name}.crt")), credential.certificate)?;
        write_private(&state.join(format!("{name}.key")), credential.key)?;
    }
    for (file, user, group) in [
        (ADMIN_KUBECONFIG, "podlab-admin", Some("system:masters")),
        ("controller-manager.conf", "system:kube-controller-manager", None),
        ("scheduler.conf", "system:kube-scheduler", None),
    ] {
        write_private(&state.join(file), authority.kubeconfig(&api_url("127.0.0.1", port), user, group)?)?;
    }
    let token_key = pki::new_key()?;
    write_private(&state.join("tokens.key"), token_key.serialize_pem())?;
    write_private(&state.join("tokens.pub"), token_key.public_key_pem())
}

pub fn etcd() -> Vec<String> {
    // The data never outlives the process, so it need not reach the disk. A lone member wins any election, and a
    // short one starts it sooner.
    let flags = words(&format!(
        "--data-dir=etcd --unsafe-no-fsync --log-level=warn --heartbeat-interval=50 --election-timeout=250
         --listen-client-urls={ETCD_URL} --advertise-client-urls={ETCD_URL} --listen-peer-urls=unix://localhost:0"
    ));
    [unpacked_program("assets/host", "bin/etcd"), flags].concat()
}

pub fn api_server(port: u16) -> Vec<String> {
    words(&format!(
        "assets/bin/kube-apiserver --etcd-servers={ETCD_URL} --profiling=false --allow-privileged
         --bind-address=127.0.0.1 --secure-port={port} --advertise-address={API_ADDRESS_IN_GUEST}
         --service-cluster-ip-range={SERVICE_RANGE}
         --tls-cert-file=api.crt --tls-private-key-file=api.key --client-ca-file=ca.crt --anonymous-auth=false
         --authorization-mode=Node,RBAC --enable-admission-plugins=NodeRestriction
         --service-account-issuer=https://kubernetes.default.svc
         --service-account-key-file=tokens.pub --service-account-signing-key-file=tokens.key
         --kubelet-preferred-address-types=ExternalIP --kubelet-certificate-authority=ca.crt
         --kubelet-client-certificate=api-to-kubelet.crt --kubelet-client-key=api-to-kubelet.key"
    ))
}

pub fn controller_manager() -> Vec<String> {
    // Deleting a namespace takes a request for every kind, which the default rate limit stretches out.
    words(
        "assets/bin/kube-controller-manager --kubeconfig=controller-manager.conf --leader-elect=false --secure-port=0
         --use-service-account-credentials --service-account-private-key-file=tokens.key --root-ca-file=ca.crt
         --cluster-signing-cert-file=ca.crt --cluster-signing-key-file=ca.key --flex-volume-plugin-dir=volume-plugins
         --kube-api-qps=500 --kube-api-burst=1000 --node-monitor-grace-period=30s --node-monitor-period=2s",
    )
}

pub fn scheduler() -> Vec<String> {
    words("assets/bin/kube-scheduler --kubeconfig=scheduler.conf --leader-elect=false --secure-port=0")
}
