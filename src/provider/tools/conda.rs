//! Programs out of conda-forge's packages, with no conda client.

use std::fs::File;
use std::io;
use std::path::Path;
use std::time::Duration;

use super::cache::write_program;
use super::download;
use crate::error::{Doing, Result};
use crate::progress::Progress;

const OLDER_FORMAT: &str = ".tar.bz2";

/// One pinned build for Linux on x86-64.
#[derive(Debug, Clone, Copy)]
pub struct Package<'a> {
    /// The file's name, without `.conda`. One in the older format keeps its `.tar.bz2`.
    pub build: &'a str,
    pub sha256: &'a str,
    /// The programs to take from its `bin` folder.
    pub programs: &'static [&'static str],
}

pub struct Channel {
    pub url: String,
    pub stall_limit: Duration,
}

impl Channel {
    pub fn from_environment() -> Self {
        let url = crate::network::mirror("PODLAB_CONDA_MIRROR", "https://conda.anaconda.org/conda-forge");
        Self { url, stall_limit: download::STALL_LIMIT }
    }

    /// Puts the package's programs straight into `folder`.
    pub async fn fetch(&self, package: Package<'_>, folder: &Path, progress: &Progress) -> Result<()> {
        progress.awaiting(format!("Downloading {}", package.programs.join(", ")));
        let extension = if package.build.ends_with(OLDER_FORMAT) { "" } else { ".conda" };
        let url = format!("{}/linux-64/{}{extension}", self.url, package.build);
        let archive = download::verified(&url, package.sha256, folder, self.stall_limit, progress)
            .await
            .map_err(|error| error.hint("try again, or set PODLAB_CONDA_MIRROR to another copy of conda-forge"))?;
        progress.detail("unpacking");
        let build = package.build.to_owned();
        let folder = folder.to_owned();
        let activity = format!("unpack {}", package.build);
        let unpacking = tokio::task::spawn_blocking(move || unpack(archive, &build, package.programs, &folder));
        unpacking.await.doing(&activity)?.doing(&activity)
    }
}

/// A `.conda` file is a zip that holds a zstd-compressed tar.
fn unpack(archive: File, build: &str, programs: &[&str], folder: &Path) -> io::Result<()> {
    if build.ends_with(OLDER_FORMAT) {
        return take_programs(bzip2::read::BzDecoder::new(archive), programs, folder);
    }
    let mut outer = zip::ZipArchive::new(archive)?;
    take_programs(zstd::Decoder::new(outer.by_name(&format!("pkg-{build}.tar.zst"))?)?, programs, folder)
}

fn take_programs(tar: impl io::Read, programs: &[&str], folder: &Path) -> io::Result<()> {
    let mut inner = tar::Archive::new(tar);
    let mut missing = programs.to_vec();
    for entry in inner.entries()? {
        let entry = entry?;
        let path = entry.path()?;
        let Some(index) = missing.iter().position(|program| path == Path::new("bin").join(program)) else { continue };
        write_program(&folder.join(missing.swap_remove(index)), entry)?;
        if missing.is_empty() {
            return Ok(());
        }
    }
    Err(io::Error::other(format!("it has no {}", missing.join(" or "))))
}
