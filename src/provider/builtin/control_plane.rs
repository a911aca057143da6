//! etcd, the API server, the controller manager and the scheduler: confined processes on the host.

use std::os::fd::OwnedFd;
use std::path::Path;

use super::confinement::Permissions;
use super::daemons::{Daemon, Role, words};
use super::debian::unpacked_program;
use super::egress;
use super::network::{API_ADDRESS_IN_GUEST, API_SERVICE_ADDRESS, PortSet, ReservedPort, SERVICE_RANGE, api_url};
use super::pki::{self, Authority};
use crate::cluster::Access;
use crate::error::{Doing, Result};
use crate::paths::{make_private_dir, write_private};

pub const ADMIN_KUBECONFIG: &str = "admin.conf";
/// The credentials of a client of the API server, in its own folder.
pub const KUBECONFIG: &str = "kubeconfig";

/// A socket in the private state folder keeps other users out without TLS. etcd insists on the `:0`.
const ETCD_SOCKET: &str = "etcd.sock:0";

/// Gives each process its credentials, in its own folder. `proxy` signs only for the API server's calls to add-ons.
pub fn write_files(state: &Path, authority: &Authority, proxy: &Authority, port: u16) -> Result<()> {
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
    let [api, manager, scheduler] =
        [Role::ApiServer, Role::ControllerManager, Role::Scheduler].map(|role| role.folder(state));
    for (folder, name, credential) in [
        (&manager, "ca", authority.own()),
        (&api, "api", authority.server("kube-apiserver", &api_names)?),
        (&api, "api-to-kubelet", authority.client("kube-apiserver-kubelet-client", Some("system:masters"))?),
        (&api, "proxy", proxy.client("front-proxy-client", None)?),
    ] {
        write_private(&folder.join(format!("{name}.crt")), credential.certificate)?;
        write_private(&folder.join(format!("{name}.key")), credential.key)?;
    }
    for (file, user, group) in [
        (state.join(ADMIN_KUBECONFIG), "podlab-admin", Some("system:masters")),
        (manager.join(KUBECONFIG), "system:kube-controller-manager", None),
        (scheduler.join(KUBECONFIG), "system:kube-scheduler", None),
    ] {
        write_private(&file, authority.kubeconfig(&api_url("127.0.0.1", port), user, group)?)?;
    }
    let token_key = pki::new_key()?;
    write_private(&manager.join("tokens.key"), token_key.serialize_pem())?;
    write_private(&api.join("tokens.key"), token_key.serialize_pem())?;
    write_private(&api.join("tokens.pub"), token_key.public_key_pem())?;
    write_private(&api.join("egress.yaml"), egress::configuration())?;
    write_private(&api.join("ca.crt"), authority.own().certificate)?;
    write_private(&api.join("proxy-ca.crt"), proxy.own().certificate)
}

/// Points the kubeconfigs on the host at the API server's port.
pub fn follow_port(state: &Path, port: u16) -> Result<()> {
    let clients = [Role::ControllerManager, Role::Scheduler, Role::Addons];
    let mut files =
        clients.iter().map(|role| role.folder(state).join(KUBECONFIG)).chain([state.join(ADMIN_KUBECONFIG)]);
    files.try_for_each(|file| Access::from_file(&file)?.forwarded_to(port).write(&file, None))
}

/// Makes the folders and the link that the processes need, which a saved guest does not hold.
pub fn make_links(state: &Path) -> Result<()> {
    let api = Role::ApiServer.folder(state);
    make_private_dir(&Role::ControllerManager.folder(state).join("volume-plugins"))?;
    make_private_dir(&Role::Addons.folder(state).join(egress::FOLDER))?;
    std::os::unix::fs::symlink(Role::Etcd.folder(Path::new("..")).join(ETCD_SOCKET), api.join(ETCD_SOCKET))
        .doing(format!("write in {}", api.display()))
}

pub fn etcd() -> Daemon {
    // A lone member wins any election, and a short one starts it sooner.
    let flags = words(&format!(
        "--data-dir=data --log-level=warn --heartbeat-interval=50 --election-timeout=250
         --listen-client-urls=unix://{ETCD_SOCKET} --advertise-client-urls=unix://{ETCD_SOCKET}
         --listen-peer-urls=unix://localhost:0"
    ));
    let command_line = [unpacked_program("assets/host", "bin/etcd"), flags].concat();
    let permissions = Permissions { write: vec![".".into()], ..Permissions::default() };
    Daemon::new(Role::Etcd, command_line, permissions)
}

/// A socket that keeps a port for the second node. `None` while that node runs, and so has the port itself.
fn keeping(port: u16) -> Option<OwnedFd> {
    ReservedPort::new(port).ok().map(|reserved| reserved.socket)
}

/// The API server holds the second kubelet's port, or another program could take that and be called by a webhook.
pub fn api_server(ports: PortSet) -> Daemon {
    let port = ports.api;
    let command_line = words(&format!(
        "assets/bin/kube-apiserver --etcd-servers=unix://{ETCD_SOCKET} --profiling=false --allow-privileged
         --bind-address=127.0.0.1 --secure-port={port} --advertise-address={API_ADDRESS_IN_GUEST}
         --service-cluster-ip-range={SERVICE_RANGE} --egress-selector-config-file=egress.yaml
         --tls-cert-file=api.crt --tls-private-key-file=api.key --client-ca-file=ca.crt --anonymous-auth=false
         --authorization-mode=Node,RBAC --enable-admission-plugins=NodeRestriction
         --service-account-issuer=https://kubernetes.default.svc
         --service-account-key-file=tokens.pub --service-account-signing-key-file=tokens.key
         --kubelet-preferred-address-types=ExternalIP --kubelet-certificate-authority=ca.crt
         --kubelet-client-certificate=api-to-kubelet.crt --kubelet-client-key=api-to-kubelet.key
         --proxy-client-cert-file=proxy.crt --proxy-client-key-file=proxy.key --requestheader-client-ca-file=proxy-ca.crt
         --requestheader-allowed-names=front-proxy-client --requestheader-username-headers=X-Remote-User
         --requestheader-group-headers=X-Remote-Group --requestheader-extra-headers-prefix=X-Remote-Extra-"
    ));
    let permissions = Permissions {
        sockets: vec![Role::Etcd.folder(Path::new("..")), Role::Addons.folder(Path::new("..")).join(egress::FOLDER)],
        listen: vec![port],
        connect: vec![port],
        ..Permissions::default()
    };
    Daemon { input: keeping(ports.kubelets[1]), ..Daemon::new(Role::ApiServer, command_line, permissions) }
}

pub fn controller_manager(ports: PortSet) -> Daemon {
    // Deleting a namespace takes a request for every kind, which the default rate limit stretches out.
    let command_line = words(
        "assets/bin/kube-controller-manager --kubeconfig=kubeconfig --leader-elect=false --secure-port=0
         --use-service-account-credentials --service-account-private-key-file=tokens.key --root-ca-file=ca.crt
         --cluster-signing-cert-file=ca.crt --cluster-signing-key-file=ca.key --flex-volume-plugin-dir=volume-plugins
         --kube-api-qps=500 --kube-api-burst=1000 --node-monitor-grace-period=30s --node-monitor-period=2s
         --horizontal-pod-autoscaler-sync-period=5s",
    );
    // It deletes a released hostPath volume's folder on the machine where it runs. Told that this worked, it goes on to
    // remove the volume, and `delete-volumes` removes the folder on the nodes.
    let permissions = Permissions { connect: vec![ports.api], skips_deletions: true, ..Permissions::default() };
    Daemon::new(Role::ControllerManager, command_line, permissions)
}

/// The scheduler holds the port of the second node's shell, so that the port is free when that node comes.
pub fn scheduler(ports: PortSet) -> Daemon {
    let command_line = words("assets/bin/kube-scheduler --kubeconfig=kubeconfig --leader-elect=false --secure-port=0");
    let permissions = Permissions { connect: vec![ports.api], ..Permissions::default() };
    Daemon { input: keeping(ports.shells[1]), ..Daemon::new(Role::Scheduler, command_line, permissions) }
}
