//! Remembers which labs of a folder were sound, and their headers, so that `list` parses only those that have changed.
//!
//! It is a cache: one that is damaged, or from another build of podlab, only makes the next `list` slower.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Catalog, Entry};
use crate::crypto::digest;
use crate::error::Result;
use crate::lab::Header;
use crate::paths::write_private;

#[derive(Default, Serialize, Deserialize)]
struct Index {
    /// The size and date of the podlab that wrote it.
    writer: Option<(u64, SystemTime)>,
    /// By the lab's id.
    indexed_labs: HashMap<String, IndexedLab>,
}

#[derive(Serialize, Deserialize)]
struct IndexedLab {
    header: Header,
    manifests: Vec<String>,
    /// Of the lab's file and those manifests.
    fingerprint: String,
}

pub fn shelf(cache: &Path) -> PathBuf {
    cache.join("lab-index")
}

fn this_podlab() -> Option<(u64, SystemTime)> {
    let program = std::env::current_exe().ok()?.metadata().ok()?;
    Some((program.len(), program.modified().ok()?))
}

fn fingerprint(entry: &Entry, lab: &str, manifests: &[String]) -> Result<String> {
    Ok(digest(format!("{lab}\0{}", entry.library.fingerprint(manifests)?)))
}

impl IndexedLab {
    fn of(entry: &Entry) -> Result<Self> {
        let lab = entry.read()?;
        let manifests = lab.example(0)?.inputs();
        Ok(Self {
            fingerprint: fingerprint(entry, &lab.file.source.text, &manifests)?,
            header: lab.file.header,
            manifests,
        })
    }

    fn describes(&self, entry: &Entry) -> bool {
        let now = entry.library.read(&entry.path).and_then(|lab| fingerprint(entry, &lab.text, &self.manifests));
        now.is_ok_and(|now| now == self.fingerprint)
    }
}

impl Catalog {
    /// Every lab's header, in the order of the course. It fails if a lab could not be started.
    pub fn headers(&self, cache: &Path) -> Result<Vec<(&Entry, Header)>> {
        let folder = self.entries().find_map(|entry| entry.library.root()).unwrap_or(Path::new(""));
        let (path, writer) = (shelf(cache).join(digest(folder.as_os_str().as_encoded_bytes())), this_podlab());
        let stored = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Index>(&bytes).ok());
        let mut known = stored.filter(|index| index.writer == writer).unwrap_or_default().indexed_labs;
        let (mut index, mut headers, mut has_changed) =
            (Index { writer, indexed_labs: HashMap::new() }, Vec::new(), false);
        for entry in self.entries() {
            if entry.library.root().is_none() {
                // The tests have already shown that the built-in labs are sound.
                headers.push((entry, Header::skim(&entry.library.read(&entry.path)?)?));
                continue;
            }
            let indexed = known.remove(&entry.id).filter(|indexed| indexed.describes(entry));
            has_changed |= indexed.is_none();
            let indexed = indexed.map_or_else(|| IndexedLab::of(entry), Ok)?;
            headers.push((entry, indexed.header.clone()));
            index.indexed_labs.insert(entry.id.clone(), indexed);
        }
        if has_changed && let Ok(bytes) = serde_json::to_vec(&index) {
            let _ = write_private(&path, bytes);
        }
        headers.sort_by_cached_key(|(entry, header)| entry.place_in_course(header));
        Ok(headers)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_skimmed_header_of_each_built_in_lab_is_its_real_one() {
        let (catalog, cache) = (Catalog::open(None).unwrap(), tempfile::tempdir().unwrap());
        for (entry, header) in catalog.headers(cache.path()).unwrap() {
            assert_eq!(header, entry.read().unwrap().file.header, "{}", entry.id);
        }
    }
}
