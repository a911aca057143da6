//! An apt repository with one release of kubeadm, kubelet and kubectl, named and numbered as upstream's packages are.

use std::path::Path;

use super::super::archive::Archive;
use crate::crypto::digest;
use crate::error::{Doing, Result};
use crate::paths::{make_private_dir, write_private};

const PACKING: &str = "make the packages of Kubernetes";
const UNITS: &str = "usr/lib/systemd/system";
/// The kubelet's unit, and kubeadm's addition to it.
pub const FILES: [&str; 2] = [include_str!("packages/kubelet.service"), include_str!("packages/10-kubeadm.conf")];

/// A `.deb` is an `ar` archive of these three members.
fn deb(control: &[u8], data: &[u8]) -> Vec<u8> {
    let mut archive = b"!<arch>\n".to_vec();
    for (name, contents) in [("debian-binary", &b"2.0\n"[..]), ("control.tar", control), ("data.tar", data)] {
        // Each of them has an even length, so none needs padding.
        archive.extend(format!("{name:16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", 0, 0, 0, 100_644, contents.len()).bytes());
        archive.extend(contents);
    }
    archive
}

/// The package installs a link, since an emulated CPU takes half a minute to check and unpack the program itself.
fn pack(name: &str, description: &str, version: &str) -> std::io::Result<Vec<u8>> {
    let mut control = Archive::new();
    let mut data = Archive::new();
    control.file("control", 0o644, description)?;
    data.symlink(&format!("usr/bin/{name}"), &format!("/opt/podlab/programs/{version}/{name}"))?;
    if name == "kubelet" {
        data.file(&format!("{UNITS}/kubelet.service"), 0o644, FILES[0])?;
    } else if name == "kubeadm" {
        data.folder(&format!("{UNITS}/kubelet.service.d"), 0o755)?;
        let path = format!("{UNITS}/kubelet.service.d/10-kubeadm.conf");
        data.file(&path, 0o644, FILES[1])?;
    }
    Ok(deb(&control.finish()?, &data.finish()?))
}

pub fn write(repository: &Path, version: &str) -> Result<()> {
    make_private_dir(repository)?;
    let mut index = String::new();
    for name in ["kubeadm", "kubectl", "kubelet"] {
        let description = format!(
            "Package: {name}\nVersion: {version}-1.1\nArchitecture: amd64\nMaintainer: podlab\nDescription: {name} of Kubernetes\n"
        );
        let package = pack(name, &description, version).doing(PACKING)?;
        let file = format!("{name}_{version}-1.1_amd64.deb");
        index += &format!("{description}Filename: ./{file}\nSize: {}\nSHA256: {}\n\n", package.len(), digest(&package));
        write_private(&repository.join(file), package)?;
    }
    let listed = format!("{} {} Packages", digest(&index), index.len());
    write_private(&repository.join("Release"), format!("Date: Wed, 01 Jan 2025 00:00:00 UTC\nSHA256:\n {listed}\n"))?;
    write_private(&repository.join("Packages"), index)
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn dpkg_reads_a_package() {
        let folder = tempfile::tempdir().unwrap();
        write(&folder.path().join("v1.34"), "1.34.3").unwrap();

        let mut unpack = Command::new("dpkg-deb");
        unpack.args(["--raw-extract", "v1.34/kubeadm_1.34.3-1.1_amd64.deb", "out"]).current_dir(&folder);
        assert!(unpack.status().unwrap().success());

        let out = folder.path().join("out");
        assert!(out.join("usr/bin/kubeadm").read_link().unwrap().ends_with("1.34.3/kubeadm"));
        assert!(std::fs::read_to_string(out.join("DEBIAN/control")).unwrap().contains("Version: 1.34.3-1.1\n"));
    }
}
