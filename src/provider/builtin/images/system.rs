//! The images that kubeadm pulls from registry.k8s.io.
//!
//! An emulated CPU takes minutes to pull a control plane. So these images hold only a launcher, and their programs are
//! on the machine's second disk, which containerd mounts at `/podlab` in every container.

use std::path::Path;

use serde_json::json;

use super::super::archive::Archive;
use super::layers::{ASSEMBLING, Layers};
use super::{describe, store};
use crate::error::{Doing, Result};
use crate::progress::Progress;

pub const LAUNCHER: &str = include_str!("launch.sh");
const COMPONENTS: [&str; 4] = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"];
const UNVERSIONED: [&str; 3] = ["etcd", "coredns", "pause"];
/// Courses teach `kubectl exec` into etcd's pod to run these.
const ETCD_TOOLS: [&str; 2] = ["etcdctl", "etcdutl"];

/// Busybox, and the launcher under each program's name.
fn layer(from: &Layers, applets: &str) -> std::io::Result<Vec<u8>> {
    let mut layer: Archive = from.busybox(applets)?;
    for link in ["lib64", "usr/lib/x86_64-linux-gnu"] {
        layer.symlink(link, "/podlab/tools/usr/lib/x86_64-linux-gnu")?;
    }
    layer.symlink("usr/sbin/nft", "/podlab/tools/usr/sbin/nft")?;
    // Without this file nft prints 6 for tcp, and a kube-proxy that restarts deletes the rules of every older Service.
    layer.file("etc/protocols", 0o644, "tcp 6 TCP\nudp 17 UDP\nsctp 132 SCTP\n")?;
    for name in COMPONENTS.iter().chain(&UNVERSIONED).chain(&ETCD_TOOLS) {
        layer.file(&format!("usr/local/bin/{name}"), 0o755, LAUNCHER)?;
    }
    layer.finish()
}

/// Puts the images among the `assets`, for these `versions` of Kubernetes. `host` has busybox.
pub async fn assemble(assets: &Path, host: &Path, versions: &[&str], applets: &str, progress: &Progress) -> Result<()> {
    let store = store(assets);
    let from = Layers { roots: vec![host.to_owned()] };
    let mut staging = store.begin(progress).await?;
    let layer = layer(&from, applets).and_then(|tar| staging.put(&tar[..])).doing(ASSEMBLING)?;
    for name in UNVERSIONED {
        describe(&mut staging, name, &[&layer], json!({"Entrypoint": [name]}))?;
    }
    for (name, version) in versions.iter().flat_map(|version| COMPONENTS.map(|name| (name, version))) {
        let process = json!({"Entrypoint": [name], "Env": [format!("RELEASE={version}")]});
        describe(&mut staging, &format!("{name}:v{version}"), &[&layer], process)?;
    }
    staging.finish().map(drop)
}
