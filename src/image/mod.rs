//! Container images on the host: kept in the cache, pulled from a registry, and read from or written to an archive.

mod archive;
mod manifest;
mod on_demand;
mod pull;
mod store;
#[cfg(test)]
mod tests;

use std::path::Path;

pub use archive::export;
pub use manifest::{PUBLIC_REGISTRIES, is_public, media_type};
pub use on_demand::{pull_on_demand, pull_under_way};
pub use pull::MIRROR_VARIABLE;
pub use store::{Blob, Image, ImageStore, SHELL_IMAGE, Staging, short_name};

use crate::error::Result;
use crate::progress::Progress;

/// Adds the images of an archive if `source` is a file or is written as one, and otherwise pulls that reference.
pub async fn add(store: &ImageStore, source: &str, progress: &Progress) -> Result<Vec<Image>> {
    let is_path = source.starts_with(['/', '.']) || [".tar", ".gz", ".tgz"].iter().any(|end| source.ends_with(end));
    let staging = store.begin(progress).await?;
    if is_path || Path::new(source).is_file() {
        progress.awaiting(format!("Reading {source}"));
        archive::import(staging, Path::new(source)).map_err(|error| error.within(source))
    } else {
        let reference = manifest::reference(source)?;
        progress.awaiting(format!("Pulling {source}"));
        let pulled =
            async { pull::pull(staging, &pull::Source::find(reference, pull::STALL_LIMIT).await?, progress).await };
        pulled.await.map_err(|error| error.within(format!("could not add {source}")))
    }
}
