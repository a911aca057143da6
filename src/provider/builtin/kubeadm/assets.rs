//! What a kubeadm cluster needs beyond the light one, built into the cache when it is first wanted.
//!
//! A finished folder holds `images/`, and `tools.ext4`: a second disk with apt, etcd, and Kubernetes' programs and packages.

use std::path::{Path, PathBuf};

use super::super::assets::{self as light, COREDNS, drop_manuals, make_disk};
use super::super::debian::Apt;
use super::super::images::system::{self, LAUNCHER};
use super::releases::{CURRENT, OLDER};
use super::{crictl, repository};
use crate::error::Result;
use crate::paths::{Paths, make_private_dir, remove_dir};
use crate::progress::Progress;
use crate::provider::tools::{Channel, Draft, HELM, Package, builtin_dir};

/// Raise this when the code here, in `repository` or in `images` builds something different from the same ingredients.
const REVISION: u32 = 3;
/// dpkg needs diff, ldconfig and GNU's tar. People expect GNU's grep and sed, and a whole ps.
const TOOLS: &[&str] = &[
    "apt",
    "diffutils",
    "dpkg",
    "etcd-client",
    "etcd-server",
    "grep",
    "libc-bin",
    "nftables",
    "openssl",
    "procps",
    "sed",
    "tar",
];
const YQ: Package = Package {
    build: "go-yq-4.53.2-h280c20c_0",
    sha256: "302739db1489198c5733df19a666086913f1d92d3d03ff14fee305424c016f51",
    programs: &["yq"],
};
/// The programs that are the same for every release of Kubernetes.
const UNVERSIONED: [Package; 3] = [COREDNS, HELM.package, YQ];
pub const TOOLS_DISK: &str = "tools.ext4";

fn name() -> String {
    let packages = [CURRENT, OLDER].map(|release| release.packages.map(|package| package.sha256));
    let recipe = format!("{:?}", (REVISION, light::name(), TOOLS, packages, UNVERSIONED, LAUNCHER, repository::FILES));
    format!("kubeadm-{}", &crate::crypto::digest(recipe)[..12])
}

pub fn folder(paths: &Paths) -> PathBuf {
    builtin_dir(paths).join(name())
}

pub async fn get(paths: &Paths, progress: &Progress) -> Result<()> {
    let light = light::get(paths, progress).await?;
    let Some(draft) = Draft::begin(&builtin_dir(paths), &name(), progress).await? else { return Ok(()) };
    build(draft.path(), &light, progress).await?;
    draft.publish()
}

async fn build(folder: &Path, light: &Path, progress: &Progress) -> Result<()> {
    let channel = Channel::from_environment();
    let disk = folder.join("disk");
    let tools = disk.join("tools");
    let programs = disk.join("programs");
    make_private_dir(&disk)?;
    progress.awaiting("Downloading apt, openssl and etcd's tools");
    let apt = Apt::prepare(folder.join("apt")).await?;
    apt.unpack(TOOLS, &tools, progress).await?;
    apt.remove()?;
    drop_manuals(&tools)?;
    for release in [CURRENT, OLDER] {
        let folder = programs.join(release.version);
        make_private_dir(&folder)?;
        for package in release.packages {
            channel.fetch(package, &folder, progress).await?;
        }
        repository::write(&disk.join(format!("packages/v{}", release.minor())), release.version)?;
    }
    for package in UNVERSIONED {
        channel.fetch(package, &programs, progress).await?;
    }
    crictl::provide(&programs, progress).await?;

    progress.awaiting("Building the control plane's disk");
    let versions = [CURRENT.version, OLDER.version];
    system::assemble(folder, &light.join("host"), &versions, &light::applets(light).await?, progress).await?;
    make_disk(light, &disk, &folder.join(TOOLS_DISK), "2G").await?;
    remove_dir(&disk)
}
