//! A node: a QEMU guest with its own kernel, so that nothing a lab does can touch the host.

use std::path::Path;
use std::time::Duration;

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::archive::Archive;
use super::confinement::Permissions;
use super::daemons::{BUSYBOX, Daemon, PODLAB, ROLE_VARIABLE, Role, podlab_files, words};
use super::debian::unpacked_program;
use super::host;
use super::network::{API_ADDRESS_IN_GUEST, PortSet, REGISTRY_IN_GUEST, api_url, automatic_ports, node_address};
use super::pki::Authority;
use super::registry::ADDED_IMAGES;
use super::shell::NodeKeys;
use crate::error::{Doing, Result};
use crate::paths::write_private;
use crate::process;

static GUEST: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/provider/builtin/guest");

/// The guest holds nothing secret from its own pods, so hardening is traded for emulated CPU time. Without
/// `tsc=reliable`, a busy host makes the kernel fall back to a clock that traps on every reading.
const KERNEL_FLAGS: &str = "console=ttyS0 quiet panic=-1 mitigations=off init_on_alloc=0 norandmaps nokaslr psi=0 \
    audit=0 ipv6.disable=1 nowatchdog cryptomgr.notests no_timer_check tsc=reliable";

/// In the node's folder, as are the next three.
pub const BOOT_FILES: &str = "boot.tar";
/// What the guest has written over `node.ext4`.
pub const DISK: &str = "disk.qcow2";
/// A saved guest's memory.
pub const MEMORY: &str = "memory";
pub const MONITOR: &str = "monitor.sock";

#[derive(Debug, Clone, Copy)]
pub struct Node {
    number: u8,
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
        let pack = || {
            let mut archive = Archive::new();
            archive.embedded(&GUEST)?;
            for (name, contents) in &credentials {
                archive.file(&format!("etc/kubernetes/{name}"), 0o600, contents)?;
            }
            archive.file("etc/dropbear/node.key", 0o600, &keys.own)?;
            archive.folder("root/.ssh", 0o700)?;
            archive.file("root/.ssh/authorized_keys", 0o600, &keys.authorized)?;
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

    /// With `resumes`, it loads `MEMORY` and waits to be continued.
    pub fn qemu(self, ports: PortSet, resumes: bool) -> Result<Daemon> {
        let (api, kubelet, shell) = (ports.api, ports.kubelets[self.index()], ports.shells[self.index()]);
        let incoming = if resumes { format!("-incoming file:{MEMORY}") } else { String::new() };
        let (number, log, link_folder) = (self.number, self.role.name(), FIRST.role.folder(Path::new("..")));
        // An old model is the quickest to emulate: programs then avoid the wide vector instructions.
        let cpu = if host::has_kvm() { "-accel kvm -cpu host" } else { "-accel tcg,tb-size=1024 -cpu Nehalem" };
        // Emulated CPUs that outnumber the host's spend their time waiting for one another.
        let is_cramped = !host::has_kvm() && std::thread::available_parallelism().is_ok_and(|cores| cores.get() < 4);
        let cpus = if number == SECOND.number && is_cramped { 1 } else { 2 };
        let link_end = if number == FIRST.number { "server=on" } else { "server=off,reconnect-ms=200" };
        let machine = words(&format!(
            "{cpu} -machine q35,sata=off,smbus=off -smp {cpus} -m 2048 -nodefaults -no-user-config -display none -no-reboot
             -L assets/host/usr/share/qemu -L assets/host/usr/share/seabios -kernel assets/vmlinuz -initrd assets/initramfs
             -qmp unix:{MONITOR},server=on,wait=off -device vmgenid {incoming}
             -chardev file,id=console,path=../{log}.log,append=on -serial chardev:console
             -drive file={DISK},format=qcow2,if=virtio,cache=unsafe
             -device virtio-net-pci,netdev=net,romfile= -fw_cfg name=opt/podlab,file={BOOT_FILES}
             -device virtio-net-pci,netdev=link,romfile=,mac=52:54:00:77:00:0{number}
             -netdev stream,id=link,{link_end},addr.type=unix,addr.path={}/link.sock",
            link_folder.display()
        ));
        // QEMU runs one relay for each connection. Its own role keeps a relay from passing for a live QEMU.
        let relay = format!("cmd:{BUSYBOX} env {ROLE_VARIABLE}=relay");
        // restrict=on seals the guest in. Only these four forwards cross.
        let network = format!(
            "user,id=net,ipv6=off,restrict=on,hostfwd=tcp:127.0.0.1:{kubelet}-:{kubelet},\
             hostfwd=tcp:127.0.0.1:{shell}-:22,guestfwd=tcp:{API_ADDRESS_IN_GUEST}:{api}-{relay} {BUSYBOX} nc 127.0.0.1 {api},\
             guestfwd=tcp:{REGISTRY_IN_GUEST}-{relay} {PODLAB} builtin-process registry"
        );
        let kernel_flags = format!("{KERNEL_FLAGS} NODE={number} KUBELET_PORT={kubelet} API_PORT={api}");
        let spaced = vec!["-netdev".to_owned(), network, "-append".to_owned(), kernel_flags];
        let command_line = [unpacked_program("assets/host", "bin/qemu-system-x86_64"), machine, spaced].concat();
        let permissions = Permissions {
            read: [podlab_files(), vec![MEMORY.into(), Path::new("..").join(ADDED_IMAGES)]].concat(),
            write: vec![".".into(), host::KVM_DEVICE.into()],
            sockets: vec![link_folder],
            // QEMU joins itself to each relay through a port that the kernel chooses, and Landlock cannot name that one.
            listen: vec![kubelet, shell, 0],
            connect: automatic_ports()?.chain([api]).collect(),
            ..Permissions::default()
        };
        Ok(Daemon { role: self.role, command_line, permissions, input: None })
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
