//! Images in a folder: each blob under its digest, and a record for each name.
//!
//! A record is written after all of its blobs, so an image is whole or absent.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::fs;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use super::manifest;
use crate::error::{Doing, Error, Result};
use crate::object::Fields;
use crate::paths::{Lock, Paths, make_private_dir, remove_dir, remove_file, write_private};
use crate::progress::Progress;
use crate::text::shorten;

/// The image of a class's shells. Raise its tag when its contents change.
pub const SHELL_IMAGE: &str = "podlab.local/shell:1";
const FORMAT: u32 = 1;
/// Registries refuse a larger manifest.
const LARGEST_DOCUMENT: u64 = 4 << 20;

#[derive(Debug, Clone)]
pub struct ImageStore {
    pub folder: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    format: u32,
    /// The full name, such as `docker.io/library/postgres:17`.
    pub name: String,
    /// The digest of the image's manifest.
    pub digest: String,
    pub bytes: u64,
    blobs: Vec<String>,
}

impl Image {
    /// The name as people write it, such as `postgres:17`.
    pub fn short_name(&self) -> &str {
        short_name(&self.name)
    }
}

pub fn short_name(name: &str) -> &str {
    name.strip_prefix("docker.io/").map_or(name, |name| name.strip_prefix("library/").unwrap_or(name))
}

#[derive(Debug, Clone)]
pub struct Blob {
    pub digest: String,
    pub size: u64,
}

impl Blob {
    pub fn descriptor(&self, media_type: &str) -> Value {
        json!({"mediaType": media_type, "digest": self.digest, "size": self.size})
    }

    pub(super) fn require_digest(&self, expected: &str) -> Result<()> {
        if self.digest == expected {
            return Ok(());
        }
        Err(Error::environment(format!("it is damaged: {} has the digest {}", shorten(expected, 80), self.digest)))
    }
}

/// The path of a blob. Only a SHA-256 digest has one, so that no name from outside can leave the folder.
fn file_in(folder: &Path, digest: &str) -> Option<PathBuf> {
    let hex = digest.strip_prefix("sha256:")?;
    (hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit())).then(|| folder.join(hex))
}

fn document(path: &Path) -> Result<Value> {
    let file = fs::File::open(path).doing("read the image")?;
    serde_json::from_reader(io::BufReader::new(file.take(LARGEST_DOCUMENT))).map_err(|error| {
        Error::input(format!("it has a manifest that is not JSON of at most {} MiB: {error}", LARGEST_DOCUMENT >> 20))
    })
}

impl ImageStore {
    /// The images that the user has added.
    pub fn added(paths: &Paths) -> Self {
        Self { folder: paths.cache.join("images") }
    }

    /// The images that podlab has pulled unasked, which lie among the added ones.
    pub fn pulled(&self) -> Self {
        Self { folder: self.folder.join("pulled") }
    }

    pub(super) fn lock_file(&self) -> PathBuf {
        self.folder.join("lock")
    }

    pub fn blob(&self, digest: &str) -> Option<PathBuf> {
        file_in(&self.folder.join("blobs"), digest).filter(|path| path.is_file())
    }

    pub fn document(&self, digest: &str) -> Result<Value> {
        document(&self.blob(digest).ok_or_else(|| Error::environment(format!("the cache has lost {digest}")))?)
    }

    pub fn find(&self, name: &str) -> Option<Image> {
        self.read_record(&self.record(name))
    }

    fn list(&self) -> Vec<Image> {
        let records = fs::read_dir(self.folder.join("names")).into_iter().flatten().flatten();
        let mut images: Vec<Image> = records.filter_map(|entry| self.read_record(&entry.path())).collect();
        images.sort_by(|a, b| a.short_name().cmp(b.short_name()));
        images
    }

    /// The images that the user chose, without those that podlab has built for itself.
    pub fn chosen(&self) -> Vec<Image> {
        self.list().into_iter().filter(|image| !image.name.starts_with("podlab.local/")).collect()
    }

    fn record(&self, name: &str) -> PathBuf {
        self.folder.join("names").join(crate::crypto::digest(name))
    }

    /// An image that has lost a blob counts as absent, so that adding it again mends it.
    fn read_record(&self, path: &Path) -> Option<Image> {
        let image: Image = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        (image.format == FORMAT && image.blobs.iter().all(|digest| self.blob(digest).is_some())).then_some(image)
    }

    pub async fn begin(&self, progress: &Progress) -> Result<Staging<'_>> {
        let on_wait = || progress.awaiting("Waiting for another podlab to add its image");
        let lock = Lock::take(&self.lock_file(), on_wait).await?;
        let folder = self.folder.join("staging");
        // A podlab that was killed may have left its staging folder.
        remove_dir(&folder)?;
        make_private_dir(&folder)?;
        Ok(Staging { store: self, folder, named: Vec::new(), limit: u64::MAX, _lock: lock })
    }

    /// Removes the images. A running cluster's permission to read is bound to the folder, so that goes only if empty.
    pub async fn clear(&self, progress: &Progress) -> Result<()> {
        if !self.folder.exists() {
            return Ok(());
        }
        let staging = self.begin(progress).await?;
        ["names", "blobs"].iter().try_for_each(|part| remove_dir(&self.folder.join(part)))?;
        fs::remove_file(self.lock_file()).doing("remove the images")?;
        drop(staging);
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }
}

/// Images on their way into the store. Dropping it unfinished leaves nothing behind.
pub struct Staging<'a> {
    store: &'a ImageStore,
    folder: PathBuf,
    named: Vec<Image>,
    /// The most bytes that the store's images may have together.
    limit: u64,
    _lock: Lock,
}

pub(super) struct BlobWriter {
    file: NamedTempFile,
    hash: Sha256,
    size: u64,
}

impl Write for BlobWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.hash.update(&bytes[..count]);
        self.size += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Staging<'_> {
    /// Makes `finish` drop the store's oldest images until the rest have no more bytes than this.
    pub(super) fn keeping_within(mut self, limit: u64) -> Self {
        self.limit = limit;
        self
    }

    /// A folder for files that need not outlast the staging.
    pub fn scratch(&self) -> &Path {
        &self.folder
    }

    pub(super) fn writer(&self) -> io::Result<BlobWriter> {
        Ok(BlobWriter { file: NamedTempFile::new_in(&self.folder)?, hash: Sha256::new(), size: 0 })
    }

    pub(super) fn keep(&self, BlobWriter { file, hash, size }: BlobWriter) -> io::Result<Blob> {
        let hex = hex::encode(hash.finalize());
        file.persist(self.folder.join(&hex))?;
        Ok(Blob { digest: format!("sha256:{hex}"), size })
    }

    pub fn put(&self, mut contents: impl Read) -> io::Result<Blob> {
        let mut writer = self.writer()?;
        io::copy(&mut contents, &mut writer)?;
        self.keep(writer)
    }

    /// Where a blob is, whether it is new or the store has it already.
    pub(super) fn path(&self, digest: &str) -> Result<PathBuf> {
        let staged = file_in(&self.folder, digest).filter(|path| path.is_file());
        let lost = || Error::input(format!("it lacks its part `{}`", shorten(digest, 80)));
        staged.or_else(|| self.store.blob(digest)).ok_or_else(lost)
    }

    pub(super) fn document(&self, digest: &str) -> Result<Value> {
        document(&self.path(digest)?)
    }

    /// Names the image that the manifest or index `digest` describes. All of its blobs must be here.
    pub fn name(&mut self, name: &str, digest: &str) -> Result<()> {
        let mut blobs = vec![digest.to_owned()];
        let mut described = self.document(digest)?;
        // An index is kept too, since a pod may ask for the image by the index's digest.
        if manifest::is_index(&described) {
            blobs.insert(0, manifest::choose(&described)?.to_owned());
            described = self.document(&blobs[0])?;
        }
        manifest::require_platform(&self.document(described["config"]["digest"].text())?)?;
        blobs.extend(manifest::parts(&described).map(|part| part["digest"].text().to_owned()));
        let size = |digest: &String| Ok(self.path(digest)?.metadata().doing("read the image")?.len());
        let bytes = blobs.iter().map(size).sum::<Result<u64>>()?;
        self.named.push(Image { format: FORMAT, name: name.to_owned(), digest: blobs[0].clone(), bytes, blobs });
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Image>> {
        let blobs = self.store.folder.join("blobs");
        let activity = format!("write in {}", self.store.folder.display());
        make_private_dir(&blobs)?;
        for image in &self.named {
            for path in image.blobs.iter().filter_map(|digest| file_in(&self.folder, digest)).filter(|it| it.exists()) {
                fs::rename(&path, blobs.join(path.file_name().unwrap_or_default())).doing(&activity)?;
            }
            write_private(&self.store.record(&image.name), serde_json::to_vec(image).doing(&activity)?)?;
        }
        let mut images = self.store.list();
        let added_at = |image: &Image| self.store.record(&image.name).metadata().and_then(|it| it.modified()).ok();
        images.sort_by_cached_key(|image| Reverse((self.named.contains(image), added_at(image))));
        while images.iter().map(|image| image.bytes).sum::<u64>() > self.limit && images.len() > self.named.len() {
            images.pop().map_or(Ok(()), |oldest| remove_file(&self.store.record(&oldest.name)))?;
        }
        // A name that is dropped, or that now stands for another image, leaves blobs that nothing uses.
        let used: HashSet<PathBuf> =
            images.iter().flat_map(|image| &image.blobs).filter_map(|digest| file_in(&blobs, digest)).collect();
        for entry in fs::read_dir(&blobs).doing(&activity)?.flatten().filter(|entry| !used.contains(&entry.path())) {
            fs::remove_file(entry.path()).doing(&activity)?;
        }
        Ok(std::mem::take(&mut self.named))
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        // If this fails, the next `begin` removes it.
        let _ = remove_dir(&self.folder);
    }
}
