//! The programs, kernel and disk that clusters run from, built once into the cache.
//!
//! A finished folder holds `bin/` (the control plane), `host/` (QEMU and etcd), `images/`, `vmlinuz`,
//! `initramfs` and `node.ext4`.

use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::process::Command;

use super::debian::{self, Apt};
use super::{host, images, saved};
use crate::error::{Doing, Result};
use crate::paths::{Paths, make_private_dir, remove_dir, write_private};
use crate::process;
use crate::progress::Progress;
use crate::provider::tools::{Channel, Draft, Package, builtin_dir};

/// Raise this when the code here or in `images` builds something different from the same ingredients.
const REVISION: u32 = 4;

pub const CONTROL_PLANE: Package = Package {
    build: "kubernetes-server-1.34.3-h6950dcc_0",
    sha256: "631a0431adb3dde7c9599b4dc0f8b8b2c53d2c7bb3b1dc558f66adef0024c907",
    programs: &["kube-apiserver", "kube-controller-manager", "kube-scheduler"],
};
pub const NODE: Package = Package {
    build: "kubernetes-node-1.34.3-h6950dcc_0",
    sha256: "d1f62e267993e810823d9feecd9937b0295115d285a703e345630a9df4131c16",
    programs: &["kubelet", "kube-proxy"],
};
pub const COREDNS: Package = Package {
    build: "coredns-1.8.4-ha8f183a_0.tar.bz2",
    sha256: "c08a38880c25d4e5ac2be81f308530d3be55a25b7ee6cbeea67552a449273c7e",
    programs: &["coredns"],
};
const HOST_PACKAGES: &[&str] =
    &["busybox-static", "dropbear-bin", "e2fsprogs", "etcd-server", "kmod", "qemu-system-x86", "qemu-utils"];
const GUEST_PACKAGES: &[&str] = &[
    "base-files",
    "bash",
    "busybox-static",
    "containerd",
    "coreutils",
    "crun",
    "curl",
    "dash",
    "dropbear-bin",
    "findutils",
    "iproute2",
    "jq",
    "kmod",
    "less",
    "mount",
    "ncurses-base",
    "netbase",
    "nftables",
    "nginx",
    "sudo",
    "systemd",
    "util-linux",
    "vim",
];
/// These packages are only for images. They come without what they depend on, most of which is Perl.
const IMAGE_PACKAGES: &[&str] = &[
    "apache2-bin",
    "libapr1t64",
    "libaprutil1t64",
    "libatomic1",
    "libexpat1",
    "libjemalloc2",
    "liblzf1",
    "libstdc++6",
    "redis-tools",
];
const KERNEL: &str = "linux-image-cloud-amd64";
const LOADER: &str = include_str!("loader.sh");
const INITRAMFS: &str = include_str!("initramfs.sh");
/// This script runs in the folder that is being built, with the kernel's release.
const PACK_INITRAMFS: &str = r#"mkdir -p early/dev early/root && cp guest/usr/bin/busybox early/ && chmod 755 early/init &&
    xzcat guest/usr/lib/modules/"$1"/kernel/drivers/block/virtio_blk.ko.xz >early/virtio_blk.ko &&
    (cd early && find . | cpio -o -H newc -R 0:0) >initramfs && rm -r early"#;

const STEP_LIMIT: Duration = Duration::from_mins(10);

/// A hash of the recipe, so that a podlab with another recipe builds its own.
pub fn name() -> String {
    let debian = (debian::SUITE, HOST_PACKAGES, GUEST_PACKAGES, IMAGE_PACKAGES, KERNEL);
    let recipe =
        format!("{:?}", (REVISION, CONTROL_PLANE.sha256, NODE.sha256, COREDNS.sha256, debian, LOADER, INITRAMFS));
    format!("node-{}", &crate::crypto::digest(recipe)[..12])
}

pub fn folder(paths: &Paths) -> PathBuf {
    builtin_dir(paths).join(name())
}

/// A text that changes when the nodes' disk in the finished folder `assets` is built anew.
pub fn disk_stamp(assets: &Path) -> Result<String> {
    saved::stamp(&assets.join("node.ext4"))
}

pub async fn get(paths: &Paths, progress: &Progress) -> Result<PathBuf> {
    if let Some(draft) = Draft::begin(&builtin_dir(paths), &name(), progress).await? {
        host::build_requirements().into_iter().try_for_each(|requirement| requirement.state.map(drop))?;
        build(draft.path(), progress).await?;
        draft.publish()?;
    }
    Ok(folder(paths))
}

async fn build(folder: &Path, progress: &Progress) -> Result<()> {
    let [host, guest, for_images] = ["host", "guest", "for-images"].map(|name| folder.join(name));
    progress.awaiting("Reading Debian's list of packages");
    let apt = Apt::prepare(folder.join("apt")).await?;
    progress.awaiting("Downloading QEMU and etcd");
    apt.unpack(HOST_PACKAGES, &host, progress).await?;
    progress.awaiting("Downloading the node's system");
    apt.unpack(GUEST_PACKAGES, &guest, progress).await?;
    apt.unpack_alone(IMAGE_PACKAGES, &for_images, progress).await?;
    progress.awaiting("Downloading the node's kernel");
    let release = apt.unpack_kernel(KERNEL, &guest, progress).await?;
    apt.remove()?;

    let channel = Channel::from_environment();
    make_private_dir(&folder.join("bin"))?;
    channel.fetch(CONTROL_PLANE, &folder.join("bin"), progress).await?;
    channel.fetch(NODE, &guest.join("usr/bin"), progress).await?;
    channel.fetch(COREDNS, &for_images, progress).await?;

    progress.awaiting("Building the node's disk");
    drop_manuals(&host).and(drop_manuals(&guest))?;
    let applets = applets(folder).await?;
    fs::rename(guest.join(format!("boot/vmlinuz-{release}")), folder.join("vmlinuz")).doing("find the kernel")?;
    images::assemble(folder, vec![guest.clone(), for_images.clone()], &applets, progress).await?;
    write_private(&folder.join("early/init"), INITRAMFS)?;
    let mut pack = Command::new(host.join("usr/bin/busybox"));
    process::output(pack.args(["sh", "-c", PACK_INITRAMFS, "sh", &release]).current_dir(folder), STEP_LIMIT).await?;
    furnish(&guest, &applets).doing("prepare the node's files")?;
    run(folder, "sbin/depmod", &["-b", "guest", &release].map(OsStr::new)).await?;
    make_disk(folder, &guest, &folder.join("node.ext4"), "8G").await?;
    remove_dir(&guest).and(remove_dir(&for_images))
}

pub fn drop_manuals(root: &Path) -> Result<()> {
    ["doc", "locale", "man"].iter().try_for_each(|unread| remove_dir(&root.join("usr/share").join(unread)))
}

/// The list of busybox's programs.
pub async fn applets(assets: &Path) -> Result<String> {
    process::output(Command::new(assets.join("host/usr/bin/busybox")).arg("--list"), STEP_LIMIT).await
}

/// The journal keeps the disk whole when its machine is killed. A small one keeps saved guests small.
pub async fn make_disk(assets: &Path, contents: &Path, disk: &Path, size: &str) -> Result<()> {
    let options = ["-q", "-t", "ext4", "-J", "size=16", "-d"].map(OsStr::new);
    run(assets, "sbin/mke2fs", &[&options[..], &[contents.as_os_str(), disk.as_os_str(), size.as_ref()]].concat()).await
}

fn furnish(guest: &Path, applets: &str) -> io::Result<()> {
    // Debian's installation would make these links.
    for editor in ["editor", "vi", "vim"] {
        symlink("vim.basic", guest.join("usr/bin").join(editor))?;
    }
    symlink("less", guest.join("usr/bin/pager"))?;
    for verb in ["halt", "poweroff", "reboot"] {
        symlink("systemctl", guest.join("usr/bin").join(verb))?;
    }
    // The node runs only its own few units, since each costs an emulated CPU a moment at every boot.
    let units = guest.join("usr/lib/systemd/system");
    for entry in fs::read_dir(&units)?.flatten().filter(|it| it.path().extension().is_some_and(|end| end == "wants")) {
        fs::remove_dir_all(entry.path())?;
    }
    fs::remove_dir_all(guest.join("usr/lib/systemd/system-generators"))?;
    // People expect grep and ps in `podlab node`, so busybox stands in for each program that is missing.
    let is_missing = |applet: &&str| {
        ["usr/bin", "usr/sbin"]
            .iter()
            .all(|bin| !guest.join(bin).join(applet).is_symlink() && !guest.join(bin).join(applet).exists())
    };
    for applet in applets.lines().filter(is_missing) {
        symlink("busybox", guest.join("usr/bin").join(applet))?;
    }
    fs::write(guest.join("loader"), LOADER)?;
    // The files belong to whoever built the disk, so a set-user-ID mount would drop root's rights.
    for program in ["loader", "usr/bin/mount", "usr/bin/umount"] {
        fs::set_permissions(guest.join(program), Permissions::from_mode(0o755))?;
    }
    Ok(())
}

async fn run(folder: &Path, program: &str, arguments: &[&OsStr]) -> Result<()> {
    let mut command = Command::from(debian::unpacked_command(folder, "host", program));
    command.args(arguments).env_clear().env("MKE2FS_CONFIG", "host/etc/mke2fs.conf");
    process::output(&mut command, STEP_LIMIT).await.map(drop).map_err(|error| error.within(program))
}
