//! A node: a QEMU guest with its own kernel, so that nothing a lab does can touch the host.

use std::path::Path;

use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::archive::Archive;
use super::confinement::Permissions;
use super::daemons::{BUSYBOX, Daemon, ROLE_VARIABLE, Role, words};
use super::debian::unpacked_program;
use super::host;
use super::network::{API_ADDRESS_IN_GUEST, api_url, automatic_ports, node_address};
use super::pki::Authority;
use super::shell::NodeKeys;
use crate::error::{Doing, Result};
use crate::paths::write_private;

static GUEST: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/provider/builtin/guest");

/// The guest holds nothing secret from its own pods, so hardening is traded for emulated CPU time. Without
/// `tsc=reliable`, a busy host makes the kernel fall back to a clock that traps on every reading.
const KERNEL_FLAGS: &str = "console=ttyS0 quiet panic=-1 root=/dev/nvme0n1 rootwait rw rootflags=noinit_itable \
    init=/loader mitigations=off init_on_alloc=0 norandmaps nokaslr psi=0 audit=0 ipv6.disable=1 nowatchdog \
    cryptomgr.notests no_timer_check tsc=reliable";

const BOOT_FILES: &str = "boot.tar";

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

    pub fn qemu(self, api: u16, kubelet: u16, shell: u16) -> Result<Daemon> {
        let (number, log, link_folder) = (self.number, self.role.name(), FIRST.role.folder(Path::new("..")));
        // An old model is the quickest to emulate: programs then avoid the wide vector instructions.
        let cpu = if host::has_kvm() { "-accel kvm -cpu host" } else { "-accel tcg,tb-size=1024 -cpu Nehalem" };
        // Emulated CPUs that outnumber the host's spend their time waiting for one another.
        let is_cramped = !host::has_kvm() && std::thread::available_parallelism().is_ok_and(|cores| cores.get() < 4);
        let cpus = if number == SECOND.number && is_cramped { 1 } else { 2 };
        let link_end = if number == FIRST.number { "server=on" } else { "server=off,reconnect-ms=200" };
        let machine = words(&format!(
            "{cpu} -machine q35,sata=off,smbus=off -smp {cpus} -m 2048 -nodefaults -no-user-config -display none -no-reboot
             -L assets/host/usr/share/qemu -L assets/host/usr/share/seabios -kernel assets/vmlinuz
             -chardev file,id=console,path=../{log}.log,append=on -serial chardev:console
             -drive file=assets/node.ext4,format=raw,if=none,id=disk,snapshot=on -device nvme,drive=disk,serial=node
             -device virtio-net-pci,netdev=net,romfile= -fw_cfg name=opt/podlab,file={BOOT_FILES}
             -device virtio-net-pci,netdev=link,romfile=,mac=52:54:00:77:00:0{number}
             -netdev stream,id=link,{link_end},addr.type=unix,addr.path={}/link.sock",
            link_folder.display()
        ));
        // QEMU runs one relay for each connection. Its own role keeps a relay from passing for a live QEMU.
        let relay = format!("{BUSYBOX} env {ROLE_VARIABLE}=relay {BUSYBOX} nc 127.0.0.1 {api}");
        // restrict=on seals the guest in. Only these three forwards cross.
        let network = format!(
            "user,id=net,ipv6=off,restrict=on,hostfwd=tcp:127.0.0.1:{kubelet}-:{kubelet},\
             hostfwd=tcp:127.0.0.1:{shell}-:22,guestfwd=tcp:{API_ADDRESS_IN_GUEST}:{api}-cmd:{relay}"
        );
        let kernel_flags = format!("{KERNEL_FLAGS} NODE={number} KUBELET_PORT={kubelet} API_PORT={api}");
        let spaced = vec!["-netdev".to_owned(), network, "-append".to_owned(), kernel_flags];
        let command_line = [unpacked_program("assets/host", "bin/qemu-system-x86_64"), machine, spaced].concat();
        let permissions = Permissions {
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
