//! The QEMU of one node, and all that it may do on the host.

use std::path::Path;

use super::confinement::Permissions;
use super::daemons::{BUSYBOX, Daemon, PODLAB, ROLE_VARIABLE, Role, podlab_files, words};
use super::debian::unpacked_program;
use super::kvm;
use super::network::{API_ADDRESS_IN_GUEST, REGISTRY_IN_GUEST, automatic_ports};
use super::node::{BOOT_FILES, DISK, MEMORY, MONITOR, Node};
use super::puller::ADDED_IMAGES;
use super::registry::KUBEADM_ASSETS;
use crate::error::Result;
use crate::text::joined;

/// The guest holds nothing secret from its own pods, so hardening is traded for emulated CPU time. Without
/// `tsc=reliable`, a busy host makes the kernel fall back to a clock that traps on every reading.
const KERNEL_FLAGS: &str = "console=ttyS0 quiet panic=-1 mitigations=off init_on_alloc=0 norandmaps nokaslr psi=0 \
    audit=0 ipv6.disable=1 nowatchdog cryptomgr.notests no_timer_check tsc=reliable";

pub const SSH_PORT: u16 = 22;

/// What differs between the nodes of the light cluster and those of a kubeadm one.
pub struct Machine {
    pub mebibytes: u32,
    /// Each port on the host's loopback, with the guest's port that it leads to.
    pub forwards: Vec<(u16, u16)>,
    /// The port of an API server on the host, which the guest may reach.
    pub api_on_host: Option<u16>,
    /// More of QEMU's options.
    pub devices: String,
    pub kernel_flags: String,
}

impl Machine {
    /// With `resumes`, it loads `MEMORY` and waits to be continued.
    pub fn qemu(self, Node { number, role, .. }: Node, resumes: bool) -> Result<Daemon> {
        let Self { mebibytes, forwards, api_on_host, devices, kernel_flags } = self;
        let incoming = if resumes { format!("-incoming file:{MEMORY}") } else { String::new() };
        let log = role.name();
        let link_folder = Role::Node.folder(Path::new(".."));
        let is_first = role == Role::Node;
        // An old model is the quickest to emulate: programs then avoid the wide vector instructions.
        let cpu = if kvm::is_used() { "-accel kvm -cpu host" } else { "-accel tcg,tb-size=1024 -cpu Nehalem" };
        // Emulated CPUs that outnumber the host's spend their time waiting for one another.
        let is_cramped = !kvm::is_used() && std::thread::available_parallelism().is_ok_and(|cores| cores.get() < 4);
        let cpus = if !is_first && is_cramped { 1 } else { 2 };
        let link_end = if is_first { "server=on" } else { "server=off,reconnect-ms=200" };
        let machine = words(&format!(
            "{cpu} -machine q35,sata=off,smbus=off -smp {cpus} -m {mebibytes} -nodefaults -no-user-config -display none -no-reboot
             -L assets/host/usr/share/qemu -L assets/host/usr/share/seabios -kernel assets/vmlinuz -initrd assets/initramfs
             -qmp unix:{MONITOR},server=on,wait=off -device vmgenid {incoming}
             -chardev file,id=console,path=../{log}.log,append=on -serial chardev:console
             -drive file={DISK},format=qcow2,if=virtio {devices}
             -device virtio-net-pci,netdev=net,romfile= -fw_cfg name=opt/podlab,file={BOOT_FILES}
             -device virtio-net-pci,netdev=link,romfile=,mac=52:54:00:77:00:0{number}
             -netdev stream,id=link,{link_end},addr.type=unix,addr.path={}/link.sock",
            link_folder.display()
        ));
        // QEMU runs one relay for each connection. Its own role keeps a relay from passing for a live QEMU.
        let relay = format!("cmd:{BUSYBOX} env {ROLE_VARIABLE}=relay");
        let inward = forwards.iter().map(|(on_host, in_guest)| format!("hostfwd=tcp:127.0.0.1:{on_host}-:{in_guest}"));
        let to_api = |api| format!("guestfwd=tcp:{API_ADDRESS_IN_GUEST}:{api}-{relay} {BUSYBOX} nc 127.0.0.1 {api}");
        let to_registry = format!("guestfwd=tcp:{REGISTRY_IN_GUEST}-{relay} {PODLAB} builtin-process registry");
        // restrict=on seals the guest in. Only these forwards cross.
        let crossings = joined(inward.chain(api_on_host.map(to_api)).chain([to_registry]), ",");
        let network = format!("user,id=net,ipv6=off,restrict=on,{crossings}");
        let kernel_flags = format!("{KERNEL_FLAGS} NODE={number} {kernel_flags}");
        let spaced = vec!["-netdev".to_owned(), network, "-append".to_owned(), kernel_flags];
        let command_line = [unpacked_program("assets/host", "bin/qemu-system-x86_64"), machine, spaced].concat();
        let linked = [ADDED_IMAGES, KUBEADM_ASSETS].map(|link| Path::new("..").join(link));
        let permissions = Permissions {
            read: [podlab_files(), vec![MEMORY.into()], linked.into()].concat(),
            write: vec![".".into(), kvm::DEVICE.into()],
            sockets: vec![link_folder, Role::Puller.folder(Path::new(".."))],
            // QEMU joins itself to each relay through a port that the kernel chooses, and Landlock cannot name that one.
            listen: forwards.iter().map(|(on_host, _)| *on_host).chain([0]).collect(),
            connect: automatic_ports()?.chain(api_on_host).collect(),
            ..Permissions::default()
        };
        Ok(Daemon::new(role, command_line, permissions))
    }
}
