//! Files out of npm's packages, with no Node.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use futures::future::try_join_all;

use super::{Draft, download, tools_dir};
use crate::crypto::digest;
use crate::error::{Doing, Result};
use crate::paths::Paths;
use crate::progress::Progress;

#[derive(Debug, Clone, Copy)]
pub struct Package {
    pub name: &'static str,
    pub version: &'static str,
    /// The files to take from the package. The first is its ES module.
    pub files: &'static [&'static str],
    pub sha256: &'static str,
}

/// A folder of the cache that has each file as `NAME/FILE`. They are fetched the first time.
pub async fn get(packages: &[Package], paths: &Paths, progress: &Progress) -> Result<PathBuf> {
    let name = format!("npm-{}", &digest(format!("{packages:?}"))[..12]);
    if let Some(draft) = Draft::begin(&tools_dir(paths), &name, progress).await? {
        progress.awaiting("Downloading the browser's terminal and editor");
        let registry = crate::network::mirror("PODLAB_NPM_MIRROR", "https://registry.npmjs.org");
        try_join_all(packages.iter().map(|package| fetch(&registry, package, draft.path()))).await?;
        draft.publish()?;
    }
    Ok(tools_dir(paths).join(name))
}

async fn fetch(registry: &str, package: &Package, folder: &Path) -> Result<()> {
    let Package { name, version, files, sha256 } = package;
    let url = format!("{registry}/{name}/-/{}-{version}.tgz", name.rsplit('/').next().unwrap_or(name));
    let archive = download::verified(&url, sha256, folder, download::STALL_LIMIT, &Progress::silent()).await;
    let archive = archive.map_err(|error| error.hint("try again, or set PODLAB_NPM_MIRROR to another npm registry"))?;
    unpack(archive, files, &folder.join(name)).doing(format!("unpack {name}"))
}

fn unpack(archive: File, files: &[&str], folder: &Path) -> io::Result<()> {
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(archive)).entries()? {
        let mut entry = entry?;
        let path = entry.path()?.into_owned();
        if let Some(file) = files.iter().find(|file| path == Path::new("package").join(file)) {
            let destination = folder.join(file);
            std::fs::create_dir_all(destination.parent().unwrap_or(folder))?;
            io::copy(&mut entry, &mut File::create(destination)?)?;
        }
    }
    Ok(())
}
