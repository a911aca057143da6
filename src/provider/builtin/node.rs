//! A node: a QEMU guest with its own kernel, so that nothing a lab does can touch the host.

use std::path::Path;
use std::time::Duration;

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::archive::Archive;
use super::daemons::Role;
use super::debian::unpacked_command;
use super::network::{API_ADDRESS_IN_GUEST, api_url, node_address};
use super::pki::Authority;
use super::shell::NodeKeys;
use crate::error::{Doing, Result};
use crate::paths::write_private;
use crate::process;

/// The files in a node's folder: what it unpacks at boot, what it has written over `node.ext4`, its memory while it is
/// saved, and QEMU's socket.
pub const BOOT_FILES: &str = "boot.tar";
pub const DISK: &str = "disk.qcow2";
pub const MEMORY: &str = "memory";
pub const MONITOR: &str = "monitor.sock";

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
        let name = self.name;
        let api = api_url(API_ADDRESS_IN_GUEST, api_port);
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

    /// The node's place in each pair of a `PortSet`.
    pub fn index(self) -> usize {
        usize::from(self.number) - 1
    }

    /// Gives the node an empty disk, in place of any that it had.
    pub async fn make_disk(self, state: &Path) -> Result<()> {
        let mut command = tokio::process::Command::from(unpacked_command(state, "assets/host", "bin/qemu-img"));
        // The name of the disk beneath counts from the new disk's folder.
        command.args(["create", "-q", "-f", "qcow2", "-F", "raw", "-b", "../assets/node.ext4"]);
        command.arg(self.role.folder(Path::new(".")).join(DISK));
        process::output(&mut command, Duration::from_mins(1)).await.map(drop)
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
