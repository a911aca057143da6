//! Debian's packages, verified by apt and unpacked into a folder. Nothing is installed, and no script of theirs runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::{StreamExt, stream};
use tokio::process::Command;

use crate::error::{Doing, Error, Result};
use crate::network;
use crate::paths::{make_private_dir, remove_dir, remove_file, write_private};
use crate::process;
use crate::progress::Progress;

pub const SUITE: &str = "trixie";
/// Debian's public keys that sign `SUITE`, from its package debian-archive-keyring 2025.1. The last expires in 2035.
/// They are built in, since Ubuntu has none that is new enough, and a mirror drops a keyring that is superseded.
const KEYS: &str = include_str!("debian-keys.asc");

/// apt gives up on a stalled connection by itself, so this only has to suit the slowest line.
const DOWNLOAD_LIMIT: Duration = Duration::from_hours(2);
const UNPACK_LIMIT: Duration = Duration::from_mins(10);

/// apt reads these after the host's own settings. They drop its hooks and preferences, and leave its proxies.
const SETTINGS: &str = r#"
#clear APT::Update;
#clear APT::Install;
#clear APT::Default-Release;
#clear APT::Architectures;
#clear AptCli::Hooks;
#clear DPkg;
#clear Acquire::IndexTargets::deb::DEP-11;
#clear Acquire::IndexTargets::deb::DEP-11-icons-small;
#clear Acquire::IndexTargets::deb::DEP-11-icons;
#clear Acquire::IndexTargets::deb::Contents-deb;
#clear Acquire::IndexTargets::deb::CNF;
APT::Architecture "amd64";
APT::Architectures { "amd64"; };
APT::Install-Recommends "false";
APT::Install-Suggests "false";
APT::Sandbox::User "root";
APT::Update::Error-Mode "any";
APT::Get::AllowUnauthenticated "false";
Acquire::AllowInsecureRepositories "false";
Acquire::Languages "none";
Acquire::GzipIndexes "false";
Acquire::Retries "3";
Debug::NoLocking "true";
"#;

/// Each of apt's places, inside the private folder.
const PLACES: [(&str, &str); 13] = [
    ("Dir::Etc::Trusted", "trusted.gpg"),
    ("Dir::Etc::TrustedParts", "keys"),
    ("Dir::Etc::SourceList", "sources.list"),
    ("Dir::Etc::SourceParts", "empty"),
    ("Dir::Etc::Preferences", "preferences"),
    ("Dir::Etc::PreferencesParts", "empty"),
    ("Dir::State", ""),
    ("Dir::State::Lists", "lists"),
    ("Dir::State::status", "status"),
    ("Dir::Cache", ""),
    ("Dir::Cache::Archives", "archives"),
    ("Dir::Cache::pkgcache", "pkgcache.bin"),
    ("Dir::Log", ""),
];

/// An apt that believes nothing is installed, so that it fetches every dependency.
pub struct Apt {
    folder: PathBuf,
}

impl Apt {
    pub async fn prepare(folder: PathBuf) -> Result<Self> {
        network::require_online("download Debian's packages")?;
        Self::prepare_with(folder, &mirror()).await
    }

    async fn prepare_with(folder: PathBuf, mirror: &str) -> Result<Self> {
        for needed in ["lists/partial", "archives/partial", "empty", "keys"] {
            make_private_dir(&folder.join(needed))?;
        }
        // apt trusts only what is in `keys`. `signed-by` could not name a path that holds a space.
        write_private(&folder.join("sources.list"), format!("deb {mirror} {SUITE} main\n"))?;
        write_private(&folder.join("apt.conf"), SETTINGS)?;
        write_private(&folder.join("status"), "")?;
        write_private(&folder.join("keys/debian.asc"), KEYS)?;
        let apt = Self { folder };
        apt.run("apt-get", &["update"]).await.map(|_| apt)
    }

    /// Unpacks `packages` and all that they depend on into `root`.
    pub async fn unpack(&self, packages: &[&str], root: &Path, progress: &Progress) -> Result<()> {
        self.run("apt-get", &[&["install", "--yes", "--download-only"], packages].concat()).await?;
        self.unpack_downloads(root, progress).await
    }

    /// Unpacks `packages`, and nothing that they depend on.
    pub async fn unpack_alone(&self, packages: &[&str], root: &Path, progress: &Progress) -> Result<()> {
        self.run("apt-get", &[&["download"], packages].concat()).await?;
        self.unpack_downloads(root, progress).await
    }

    /// Unpacks the kernel that `metapackage` stands for, without its boot tools, and returns its release.
    pub async fn unpack_kernel(&self, metapackage: &str, root: &Path, progress: &Progress) -> Result<String> {
        let dependencies = self.run("apt-cache", &["depends", metapackage]).await?;
        let release = kernel_release(&dependencies)
            .ok_or_else(|| Error::environment(format!("Debian's {metapackage} names no kernel")))?;
        self.unpack_alone(&[&format!("linux-image-{release}")], root, progress).await?;
        Ok(release.to_owned())
    }

    pub fn remove(self) -> Result<()> {
        remove_dir(&self.folder)
    }

    async fn unpack_downloads(&self, root: &Path, progress: &Progress) -> Result<()> {
        let entries = fs::read_dir(self.folder.join("archives")).doing("list the downloaded packages")?;
        let mut packages: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        packages.retain(|path| path.extension().is_some_and(|extension| extension == "deb"));
        let unpack = |package: PathBuf| async move {
            process::output(Command::new("dpkg-deb").arg("--extract").arg(&package).arg(root), UNPACK_LIMIT).await?;
            remove_file(&package)
        };
        let count = packages.len();
        let cores = super::host::cores();
        let mut unpacked = stream::iter(packages).map(unpack).buffer_unordered(cores).enumerate();
        while let Some((done, result)) = unpacked.next().await {
            result?;
            progress.detail(format!("unpacking {} of {count}", done + 1));
        }
        Ok(())
    }

    async fn run(&self, program: &str, arguments: &[&str]) -> Result<String> {
        let mut command = Command::new(program);
        command.current_dir(self.folder.join("archives")).env("LC_ALL", "C");
        command.arg("--quiet").arg("--config-file").arg(self.folder.join("apt.conf"));
        for (option, place) in PLACES {
            let mut setting = std::ffi::OsString::from(format!("{option}="));
            setting.push(self.folder.join(place));
            command.arg("--option").arg(setting);
        }
        process::output(command.args(arguments), DOWNLOAD_LIMIT)
            .await
            .map_err(|error| error.hint("try again, or set PODLAB_DEBIAN_MIRROR to another Debian mirror"))
    }
}

fn mirror() -> String {
    network::mirror("PODLAB_DEBIAN_MIRROR", "http://deb.debian.org/debian")
}

fn kernel_release(dependencies: &str) -> Option<&str> {
    dependencies.lines().find_map(|line| line.trim().strip_prefix("Depends: linux-image-"))
}

/// The start of a command line that runs a program unpacked under `host` against its own libraries.
pub fn unpacked_program(host: &str, program: &str) -> Vec<String> {
    let libraries = format!("{host}/usr/lib/x86_64-linux-gnu");
    let loader = format!("{libraries}/ld-linux-x86-64.so.2");
    vec![loader, "--library-path".to_owned(), libraries, format!("{host}/usr/{program}")]
}

/// Runs such a program in `folder`. `host` is relative to that, since a library path cannot hold every character.
pub fn unpacked_command(folder: &Path, host: &str, program: &str) -> std::process::Command {
    let words = unpacked_program(host, program);
    let mut command = std::process::Command::new(folder.join(&words[0]));
    command.args(&words[1..]).current_dir(folder);
    command
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_built_in_keys_alone_verify_debians_packages() {
        let folder = tempfile::Builder::new().prefix("podlab test ").tempdir().unwrap();

        let apt = Apt::prepare(folder.path().to_owned()).await.unwrap();

        assert!(apt.run("apt-cache", &["depends", "busybox"]).await.unwrap().contains("libc6"));
    }

    #[tokio::test]
    async fn an_unsigned_mirror_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let suite = folder.path().join("dists").join(SUITE);
        write_private(&suite.join("Release"), format!("Codename: {SUITE}\n")).unwrap();
        write_private(&suite.join("main/binary-amd64/Packages"), "").unwrap();

        let prepared = Apt::prepare_with(folder.path().join("apt"), &format!("copy:{}", folder.path().display())).await;

        let error = prepared.err().unwrap();
        assert!(error.cause.contains("is not signed"), "{error}");
    }

    #[test]
    fn the_kernel_is_the_metapackages_dependency() {
        let said = "linux-image-cloud-amd64\n  Depends: linux-image-6.12.57+deb13-cloud-amd64\n";
        assert_eq!(kernel_release(said), Some("6.12.57+deb13-cloud-amd64"));
        assert_eq!(kernel_release("linux-image-cloud-amd64\n"), None);
    }
}
