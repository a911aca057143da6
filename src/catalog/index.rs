//! Remembers which labs of a folder were sound, and their headers, so that `list` parses only those that have changed.
//!
//! It is a cache: one that is damaged, or from another build of podlab, only makes the next `list` slower.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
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
    /// The key is the lab's id.
    indexed_labs: HashMap<String, IndexedLab>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct IndexedLab {
    header: Header,
    manifests: Vec<String>,
    /// A digest of the lab's file and those manifests.
    fingerprint: String,
}

pub fn index_dir(cache: &Path) -> PathBuf {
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
        let lab = entry.read_as_written()?;
        let example = lab.example(0)?;
        let manifests = example.inputs();
        Ok(Self {
            fingerprint: fingerprint(entry, &lab.file.source.text, &manifests)?,
            header: Header { needs: example.needs, ..lab.file.header },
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
        let path = index_dir(cache).join(digest(folder.as_os_str().as_encoded_bytes()));
        let writer = this_podlab();
        let stored = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Index>(&bytes).ok());
        let known = stored.filter(|index| index.writer == writer).unwrap_or_default().indexed_labs;
        let look_up = |entry: &&Entry| -> Result<(Header, Option<IndexedLab>)> {
            if entry.library.root().is_none() {
                // The tests have already shown that the built-in labs are sound.
                return Ok((Header::skim(&entry.library.read(&entry.path)?)?, None));
            }
            let indexed = known.get(&entry.id).filter(|indexed| indexed.describes(entry)).cloned();
            let indexed = indexed.map_or_else(|| IndexedLab::of(entry), Ok)?;
            Ok((indexed.header.clone(), Some(indexed)))
        };
        let entries: Vec<&Entry> = self.entries().collect();
        let mut index = Index { writer, indexed_labs: HashMap::new() };
        let mut headers = Vec::new();
        // The results are read in order, so that of several broken labs the same one is always reported.
        for (entry, found) in entries.iter().zip(entries.par_iter().map(look_up).collect::<Vec<_>>()) {
            let (header, indexed) = found?;
            headers.push((*entry, header));
            index.indexed_labs.extend(indexed.map(|indexed| (entry.id.clone(), indexed)));
        }
        if index.indexed_labs != known
            && let Ok(bytes) = serde_json::to_vec(&index)
        {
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
        let catalog = Catalog::open(None).unwrap();
        let cache = tempfile::tempdir().unwrap();
        for (entry, header) in catalog.headers(cache.path()).unwrap() {
            assert_eq!(header, entry.read().unwrap().file.header, "{}", entry.id);
        }
    }
}
