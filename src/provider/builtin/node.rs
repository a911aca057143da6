//! A node: a QEMU guest with its own kernel, so that nothing a lab does can touch the host.

use std::path::Path;
use std::time::Duration;

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::archive::Archive;
use super::daemons::{Daemon, Role};
use super::debian::unpacked_program;
use super::machine::{BOOT_FILES, DISK, Machine, SSH_PORT};
use super::network::{API_ADDRESS_IN_GUEST, PortSet, api_url, node_address};
use super::pki::Authority;
use super::shell::NodeKeys;
use crate::error::{Doing, Result};
use crate::paths::write_private;
use crate::process;

/// The files that every node has.
pub static COMMON_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/provider/builtin/guest/common");
static LIGHT_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/provider/builtin/guest/light");

#[derive(Debug, Clone, Copy)]
pub struct Node {
    pub number: u8,
    pub name: &'static str,
    pub role: Role,
}

pub const FIRST: Node = Node { number: 1, name: "node1", role: Role::Node };
pub const SECOND: Node = Node { number: 2, name: "node2", role: Role::SecondNode };

impl Node {
    /// Writes what the guest unpacks over its disk at boot: its scripts, configuration and credentials.
    pub fn write_boot_files(self, state: &Path, authority: &Authority, keys: &NodeKeys, api_port: u16) -> Result<()> {
        let (name, api) = (self.name, api_url(API_ADDRESS_IN_GUEST, api_port));
        let serving = authority.server(name, &["127.0.0.1", &node_address(self.number), name])?;
        let deleter = authority.client("podlab:volume-deleter", None)?;
        let credentials = [
            ("pki/ca.crt", authority.own().certificate),
            ("pki/kubelet.crt", serving.certificate),
            ("pki/kubelet.key", serving.key),
            ("pki/volume-deleter.pem", deleter.certificate + &deleter.key),
            ("kubelet.conf", authority.kubeconfig(&api, &format!("system:node:{name}"), Some("system:nodes"))?),
            ("kube-proxy.conf", authority.kubeconfig(&api, "system:kube-proxy", None)?),
        ];
        let secrets = credentials.map(|(name, contents)| (format!("etc/kubernetes/{name}"), contents.into_bytes()));
        self.pack_boot_files(state, &LIGHT_FILES, keys, &secrets)
    }

    /// `files` are those of its kind of cluster, and only root may read the `secrets`.
    pub fn pack_boot_files(
        self,
        state: &Path,
        files: &Dir,
        keys: &NodeKeys,
        secrets: &[(String, Vec<u8>)],
    ) -> Result<()> {
        let pack = || {
            let mut archive = Archive::new();
            archive.embedded(&COMMON_FILES).and_then(|()| archive.embedded(files))?;
            archive.file("etc/dropbear/node.key", 0o600, &keys.own)?;
            archive.folder("root/.ssh", 0o700)?;
            archive.file("root/.ssh/authorized_keys", 0o600, &keys.authorized)?;
            secrets.iter().try_for_each(|(path, contents)| archive.file(path, 0o600, contents))?;
            archive.finish()
        };
        write_private(&self.role.folder(state).join(BOOT_FILES), pack().doing("pack the node's files")?)
    }

    /// Which of each pair of ports is its own.
    pub fn index(self) -> usize {
        usize::from(self.number) - 1
    }

    pub async fn make_disk(self, state: &Path) -> Result<()> {
        let words = unpacked_program("assets/host", "bin/qemu-img");
        let mut command = tokio::process::Command::new(state.join(&words[0]));
        // The name of the disk beneath counts from the new disk's folder.
        command.args(&words[1..]).args(["create", "-q", "-f", "qcow2", "-F", "raw", "-b", "../assets/node.ext4"]);
        command.arg(self.role.folder(Path::new(".")).join(DISK)).current_dir(state);
        process::output(&mut command, Duration::from_mins(1)).await.map(drop)
    }

    /// As a node of the light cluster. With `resumes`, it loads `MEMORY` and waits to be continued.
    pub fn qemu(self, ports: PortSet, resumes: bool) -> Result<Daemon> {
        let (api, kubelet) = (ports.api, ports.kubelets[self.index()]);
        let machine = Machine {
            mebibytes: 2048,
            forwards: vec![(kubelet, kubelet), (ports.shells[self.index()], SSH_PORT)],
            api_on_host: Some(api),
            devices: String::new(),
            kernel_flags: format!("KUBELET_PORT={kubelet} API_PORT={api}"),
        };
        machine.qemu(self.number, self.role, resumes)
    }

    /// The Node, with the forwarded loopback address that a kubelet would refuse to publish for itself.
    pub fn object(self) -> Value {
        let name = self.name;
        json!({
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {
                "name": name,
                "labels": {"kubernetes.io/hostname": name, "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64"},
                "annotations": {"volumes.kubernetes.io/controller-managed-attach-detach": "true"},
            },
            "status": {"addresses": [
                {"type": "InternalIP", "address": node_address(self.number)},
                {"type": "ExternalIP", "address": "127.0.0.1"},
                {"type": "Hostname", "address": name},
            ]},
        })
    }
}
