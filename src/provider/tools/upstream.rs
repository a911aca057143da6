//! Programs out of their makers' own releases, for what conda-forge's builds for Linux on x86-64 do not cover.

use std::env::consts::{ARCH, OS};
use std::fs::File;
use std::io;
use std::path::Path;

use super::cache::write_program;
use super::download;
use crate::error::{Doing, Error, Result};
use crate::network;
use crate::progress::Progress;

const MIRROR_VARIABLE: &str = "PODLAB_RELEASE_MIRROR";

/// One pinned release of one program.
#[derive(Debug, Clone, Copy)]
pub struct Release<'a> {
    /// Without `https://`, and with `{os}` and `{arch}` for Go's names of those. It is the program, or a `.tar.gz` with it.
    pub address: &'a str,
    /// Each platform, such as `darwin-arm64`, with the SHA-256 of its file.
    pub sums: &'a [(&'a str, &'a str)],
}

/// This computer, as Go names it.
pub fn own_platform() -> String {
    let os = if OS == "macos" { "darwin" } else { OS };
    format!("{os}-{}", ARCH.replace("x86_64", "amd64").replace("aarch64", "arm64"))
}

/// What comes before the address of a release.
pub fn origin() -> String {
    let mirror = network::mirror(MIRROR_VARIABLE, "");
    if mirror.is_empty() { "https:/".to_owned() } else { mirror }
}

impl Release<'_> {
    pub fn sum(&self, platform: &str) -> Option<&str> {
        self.sums.iter().find(|(known, _)| *known == platform).map(|(_, sum)| *sum)
    }

    /// Puts the build for `platform` at the path `program`.
    pub async fn fetch(&self, origin: &str, platform: &str, program: &Path, progress: &Progress) -> Result<()> {
        let name = program.file_name().unwrap_or_default().to_string_lossy();
        let (sum, (os, arch)) = (self.sum(platform).zip(platform.split_once('-')))
            .ok_or_else(|| Error::environment(format!("podlab knows no build of {name} for {platform}")))?;
        progress.awaiting(format!("Downloading {name}"));
        let url = format!("{origin}/{}", self.address.replace("{os}", os).replace("{arch}", arch));
        let folder = program.parent().unwrap_or(program);
        let file = download::verified(&url, sum, folder, download::STALL_LIMIT, progress).await;
        let file =
            file.map_err(|error| error.hint(format!("try again, put {name} on PATH, or set {MIRROR_VARIABLE}")))?;
        let written = if url.ends_with(".tar.gz") { unpack(file, program) } else { write_program(program, file) };
        written.doing(format!("unpack {name}"))
    }
}

fn unpack(archive: File, program: &Path) -> io::Result<()> {
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(archive)).entries()? {
        let entry = entry?;
        if entry.header().entry_type().is_file() && entry.path()?.file_name() == program.file_name() {
            return write_program(program, entry);
        }
    }
    Err(io::Error::other("the archive does not hold it"))
}
