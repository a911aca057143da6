//! Finds labs: those built into the binary, and those in a folder.

mod adding;
mod changes;
mod entry;
mod index;
mod library;

use std::collections::BTreeMap;
use std::path::Path;

use crate::error::{Error, Result};

pub use adding::Destination;
pub use changes::Changes;
pub use entry::{Entry, Listed, addons_of};
pub use index::index_dir;
pub use library::Library;

#[derive(Debug)]
pub struct Catalog {
    entries: BTreeMap<String, Entry>,
}

impl Catalog {
    /// A folder's lab replaces the built-in one with the same track and id, so that those can be edited too.
    pub fn open(folder: Option<&Path>) -> Result<Self> {
        let added = folder.map(Library::folder).transpose()?;
        let mut entries = BTreeMap::<String, Entry>::new();
        for library in [Library::BuiltIn].into_iter().chain(added) {
            for entry in library.entries()? {
                if let Some(earlier) = entries.insert(entry.id.clone(), entry.clone())
                    && (earlier.library == entry.library || earlier.track != entry.track)
                {
                    return Err(entry.duplicate_of(&earlier));
                }
            }
        }
        Ok(Self { entries })
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    pub fn find(&self, id: &str) -> Result<Listed> {
        let unknown = || {
            Error::input(format!("there is no lab `{id}`"))
                .suggest(id, self.entries.keys().map(String::as_str))
                .hint("`podlab list` shows them all")
        };
        self.entries.get(id).ok_or_else(unknown)?.read()
    }

    /// Every lab, in the order of the course.
    pub fn course(&self) -> Result<Vec<Listed>> {
        let mut labs = self.entries.values().map(Entry::read).collect::<Result<Vec<_>>>()?;
        labs.sort_by_cached_key(|lab| lab.entry.place_in_course(&lab.file.header));
        Ok(labs)
    }
}
