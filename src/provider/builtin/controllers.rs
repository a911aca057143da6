//! The process in which podlab's own controllers run: metrics, NetworkPolicies, volumes and the API server's egress.

use std::fs;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::confinement::Permissions;
use super::control_plane::KUBECONFIG;
use super::daemons::{BUSYBOX, Daemon, Daemons, PODLAB, Role, podlab_files};
use super::network::{PortSet, ReservedPort, api_url};
use super::node::{FIRST, SECOND};
use super::pki::Authority;
use super::{egress, shell};
use crate::addon::{self, Addon, Nodes};
use crate::cluster::{Access, Cluster};
use crate::error::{Doing, Error, Result};
use crate::paths::write_private;

/// The metrics API's certificate and key, the authority that signed them, and the one that signs for its only client.
const METRICS_IDENTITY: &str = "metrics.pem";
const AUTHORITY: &str = "ca.crt";
const PROXY_AUTHORITY: &str = "proxy-ca.crt";
const PORTS: &str = "ports.json";
const SCRIPT_LIMIT: Duration = Duration::from_secs(30);

pub fn write_files(state: &Path, authority: &Authority, proxy: &Authority, ports: PortSet) -> Result<()> {
    let folder = Role::Addons.folder(state);
    let metrics = authority.server("podlab-metrics", &[addon::metrics::SERVER_NAME])?;
    for (file, contents) in [
        (KUBECONFIG, authority.kubeconfig(&api_url("127.0.0.1", ports.api), addon::USER, None)?),
        (METRICS_IDENTITY, metrics.certificate + &metrics.key),
        (AUTHORITY, authority.own().certificate),
        (PROXY_AUTHORITY, proxy.own().certificate),
    ] {
        write_private(&folder.join(file), contents)?;
    }
    write_ports(state, ports)?;
    shell::share_keys(state, &folder)
}

pub fn write_ports(state: &Path, ports: PortSet) -> Result<()> {
    write_private(&Role::Addons.folder(state).join(PORTS), serde_json::json!(ports).to_string())
}

/// A shell starts the controllers again whenever they end. It holds the metrics API's socket, so requests wait meanwhile.
pub fn start(daemons: &Daemons, ports: PortSet) -> Result<()> {
    let metrics = match ReservedPort::new(ports.metrics).and_then(ReservedPort::listening) {
        Ok(metrics) => metrics,
        // Another podlab has just done the same.
        Err(_) if daemons.is_running(Role::Addons) => return Ok(()),
        Err(error) => return Err(error.within("the cluster's add-ons have stopped")),
    };
    let again_and_again = format!("while :; do {PODLAB} builtin-process addons; sleep 1; done");
    let command_line = [BUSYBOX, "sh", "-c", &again_and_again].map(str::to_owned).into();
    let connect = [&[ports.api, ports.metrics][..], &ports.kubelets, &ports.shells].concat();
    let permissions =
        Permissions { read: podlab_files(), write: vec![egress::FOLDER.into()], connect, ..Permissions::default() };
    daemons.start(Daemon { input: Some(metrics), ..Daemon::new(Role::Addons, command_line, permissions) })
}

/// Makes the objects by which the cluster knows one of these controllers.
pub async fn announce(addon: Addon, state: &Path, ports: PortSet, cluster: &Cluster) -> Result<()> {
    match addon {
        Addon::Metrics => {
            let authority =
                fs::read(Role::Addons.folder(state).join(AUTHORITY)).doing("read the cluster's authority")?;
            addon::metrics::announce(cluster, ports.metrics, &authority).await
        }
        Addon::NetworkPolicy => addon::network_policy::announce(cluster).await,
        Addon::Storage => addon::storage::announce(cluster).await,
        Addon::Ingress => Ok(()),
    }
}

struct Shells {
    /// The folder with their keys.
    keys: PathBuf,
    ports: [u16; 2],
}

impl Nodes for Shells {
    async fn run(&self, name: &str, script: &str) -> Result<()> {
        let node = [FIRST, SECOND].into_iter().find(|node| node.name == name);
        let node = node.ok_or_else(|| Error::environment(format!("{name} is not a node that podlab made")))?;
        shell::run(&self.keys, self.ports[node.index()], script, SCRIPT_LIMIT).await.map(drop)
    }
}

/// Runs in its own folder, with the metrics API's socket as its input. It returns only with an error.
pub async fn run() -> Result<()> {
    let cluster = Cluster::connect(&Access::from_file(Path::new(KUBECONFIG))?).await?;
    let ports = fs::read(PORTS).doing("read the nodes' ports")?;
    let ports: PortSet = serde_json::from_slice(&ports).doing("read the nodes' ports")?;
    let keys = std::env::current_dir().doing("find the controllers' folder")?;
    let nodes = Shells { keys: keys.clone(), ports: ports.shells };
    let socket = std::io::stdin().as_fd().try_clone_to_owned().map(std::net::TcpListener::from);
    let listener = socket.and_then(tokio::net::TcpListener::from_std).doing("take the metrics API's socket")?;
    let tls = addon::metrics::tls(Path::new(METRICS_IDENTITY), Path::new(PROXY_AUTHORITY))?;
    let controllers = async {
        tokio::join!(
            addon::metrics::serve(&cluster, listener, tls),
            addon::network_policy::enforce(&cluster, &nodes),
            addon::storage::provision(&cluster, &nodes),
        );
        Ok(())
    };
    tokio::try_join!(egress::serve(keys, ports), controllers).map(drop)
}
