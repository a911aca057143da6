//! Debian's packages, verified by apt and unpacked into a folder. Nothing is installed, and no script of theirs runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::{StreamExt, stream};
use tokio::process::Command;

use crate::error::{Doing, Error, Result};
use crate::paths::{make_private_dir, remove_dir, remove_file, write_private};
use crate::process;
use crate::progress::Progress;
use crate::provider::tools;

pub const SUITE: &str = "trixie";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

/// The keyring for a host with no keyring, or one from before `SUITE`'s keys, as Ubuntu 22.04's is.
const PINNED_KEYRING: &str = "pool/main/d/debian-archive-keyring/debian-archive-keyring_2025.1_all.deb";
const PINNED_KEYRING_SHA256: &str = "9ea7778e443144ca490668737a8ab22dd3e748bb99e805e22ec055abeb3c7fac";
/// This program downloads as apt does, through apt's proxies, and checks the file against a hash.
const APT_HELPER: &str = "/usr/lib/apt/apt-helper";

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
        Self::prepare_with(folder, &mirror(), Path::new(KEYRING)).await
    }

    async fn prepare_with(folder: PathBuf, mirror: &str, host_keyring: &Path) -> Result<Self> {
        for needed in ["lists/partial", "archives/partial", "empty", "keys"] {
            make_private_dir(&folder.join(needed))?;
        }
        // apt trusts only what is in `keys`. `signed-by` could not name a path that holds a space.
        write_private(&folder.join("sources.list"), format!("deb {mirror} {SUITE} main\n"))?;
        write_private(&folder.join("apt.conf"), SETTINGS)?;
        write_private(&folder.join("status"), "")?;
        let apt = Self { folder };
        // The host's keyring comes first, because it is kept up to date, and a mirror drops a package that is superseded.
        if host_keyring.is_file() {
            match apt.update(host_keyring).await {
                Err(error) if is_unverified(&error) => {}
                result => return result.map(|()| apt),
            }
        }
        let keyring = apt.fetch_keyring(mirror).await.map_err(|error| {
            error
                .within(format!("this machine has no key for Debian {SUITE}, and the pinned keyring could not be had"))
                .hint(format!("or install a debian-archive-keyring that knows {SUITE}"))
        })?;
        apt.update(&keyring).await.map(|()| apt)
    }

    async fn update(&self, keyring: &Path) -> Result<()> {
        let keys = fs::read(keyring).doing(format!("read {}", keyring.display()))?;
        write_private(&self.folder.join("keys/debian.gpg"), keys)?;
        self.run("apt-get", &["update"]).await.map(drop)
    }

    async fn fetch_keyring(&self, mirror: &str) -> Result<PathBuf> {
        let url = format!("{mirror}/{PINNED_KEYRING}");
        let package = self.folder.join("archives/keyring.deb");
        let hash = format!("SHA256:{PINNED_KEYRING_SHA256}");
        self.run(APT_HELPER, &["download-file", &url, &package.to_string_lossy(), &hash]).await?;
        let root = self.folder.join("keyring");
        self.unpack_downloads(&root, &Progress::silent()).await?;
        Ok(root.join(KEYRING.trim_start_matches('/')))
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
    tools::mirror("PODLAB_DEBIAN_MIRROR", "http://deb.debian.org/debian")
}

/// apt exits 100 for every failure, so only its words tell a missing key from a broken line.
fn is_unverified(error: &Error) -> bool {
    error.cause.contains("is not signed")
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

    /// Debian 11's key, which is the newest that Ubuntu 22.04 has, is in the pinned keyring's package too.
    const OLD_KEYRING: &str = "keyring/usr/share/keyrings/debian-archive-bullseye-automatic.gpg";

    /// A mirror with the real keyring package, and a list of packages that nobody signed.
    async fn unsigned_mirror(folder: &Path) -> String {
        let package = folder.join(PINNED_KEYRING);
        make_private_dir(package.parent().unwrap()).unwrap();
        let mut download = Command::new(APT_HELPER);
        download.args(["-o", "APT::Sandbox::User=root", "download-file", &format!("{}/{PINNED_KEYRING}", mirror())]);
        process::output(download.arg(package), DOWNLOAD_LIMIT).await.unwrap();
        write_private(&folder.join(format!("dists/{SUITE}/Release")), format!("Codename: {SUITE}\n")).unwrap();
        write_private(&folder.join(format!("dists/{SUITE}/main/binary-amd64/Packages")), "").unwrap();
        format!("copy:{}", folder.display())
    }

    #[tokio::test]
    async fn a_host_whose_keyring_is_missing_or_too_old_uses_the_pinned_one() {
        let folder = tempfile::Builder::new().prefix("podlab test ").tempdir().unwrap();
        let (first, second) = (folder.path().join("first"), folder.path().join("second"));

        Apt::prepare_with(first.clone(), &mirror(), &folder.path().join("missing.gpg")).await.unwrap();
        assert!(first.join(OLD_KEYRING).is_file());
        let apt = Apt::prepare_with(second.clone(), &mirror(), &first.join(OLD_KEYRING)).await.unwrap();

        assert!(second.join("keyring").is_dir(), "the old keyring was enough, so this shows nothing");
        assert!(apt.run("apt-cache", &["depends", "busybox"]).await.unwrap().contains("libc6"));
    }

    #[tokio::test]
    async fn an_unsigned_mirror_is_refused_with_the_pinned_keyring_too() {
        let folder = tempfile::tempdir().unwrap();
        let mirror = unsigned_mirror(&folder.path().join("mirror")).await;

        let prepared = Apt::prepare_with(folder.path().join("apt"), &mirror, Path::new(KEYRING)).await;

        let error = prepared.err().unwrap();
        assert!(is_unverified(&error) && folder.path().join("apt/keyring").is_dir(), "{error}");
    }

    #[tokio::test]
    async fn a_keyring_package_that_is_not_the_pinned_one_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        write_private(&folder.path().join(PINNED_KEYRING), "another keyring").unwrap();
        let mirror = format!("copy:{}", folder.path().display());

        let prepared = Apt::prepare_with(folder.path().join("apt"), &mirror, &folder.path().join("missing.gpg")).await;

        let error = prepared.err().unwrap();
        assert!(error.cause.contains("pinned keyring") && !error.cause.contains("dpkg-deb"), "{error}");
        assert!(!folder.path().join("apt/keyring").exists());
    }

    #[test]
    fn the_kernel_is_the_metapackages_dependency() {
        let said = "linux-image-cloud-amd64\n  Depends: linux-image-6.12.57+deb13-cloud-amd64\n";
        assert_eq!(kernel_release(said), Some("6.12.57+deb13-cloud-amd64"));
        assert_eq!(kernel_release("linux-image-cloud-amd64\n"), None);
    }
}
