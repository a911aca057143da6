//! Finds labs: those built into the binary, and those in a folder.

mod index;
mod library;

use std::collections::BTreeMap;
use std::path::Path;

pub use index::shelf as index_shelf;
pub use library::Library;

use crate::error::{Error, Result};
use crate::lab::{self, Facts, Header, LabFile, Linted, Rendered};
use crate::text::printable;

/// A lab that has been found, and not yet read.
#[derive(Debug, Clone)]
pub struct Entry {
    pub id: String,
    pub track: String,
    pub library: Library,
    /// Within the library.
    pub path: String,
}

#[derive(Debug, Clone)]
pub struct Listed {
    pub entry: Entry,
    pub file: LabFile,
}

impl Entry {
    pub fn read(&self) -> Result<Listed> {
        if !lab::is_id(&self.id) {
            let place = self.library.display(&self.path);
            return Err(Error::input(format!("{place}:1:1: the file's name is the lab's id, and {}", lab::ID_RULE)));
        }
        if printable(&self.track) != self.track || self.track.contains(['\n', char::REPLACEMENT_CHARACTER]) {
            return Err(self.misnamed_track());
        }
        let mut file = LabFile::parse(self.library.read(&self.path)?)?;
        // The tests have already shown that the built-in labs declare all their needs.
        if self.library.root().is_some() {
            file.infer_needs(&|name| self.library.manifest(name));
        }
        Ok(Listed { entry: self.clone(), file })
    }

    /// Only a name that cannot be shown is refused, so that a track such as `Week 1` keeps working.
    fn misnamed_track(&self) -> Error {
        let place = self.library.display(&self.path).replace('\n', "\\n");
        Error::input(format!("{place}:1:1: the folder's name is the track's id, and {}", lab::ID_RULE))
            .hint("rename the folder")
    }

    fn place_in_course(&self, header: &Header) -> (u32, String) {
        (header.order.unwrap_or(u32::MAX), self.track.clone())
    }

    pub fn duplicate_of(&self, other: &Self) -> Error {
        let (here, there) = (self.library.display(&self.path), other.library.display(&other.path));
        Error::input(format!("{here}:1:1: duplicate lab id `{}`, which {there} has too", self.id))
            .hint("rename one of the files")
    }
}

impl Listed {
    pub fn id(&self) -> &str {
        &self.entry.id
    }

    pub fn lint(&self) -> Linted {
        let mut linted = lab::lint(&self.file, &|name| self.entry.library.manifest(name));
        linted.warnings.extend((!lab::is_id(&self.entry.track)).then(|| self.entry.misnamed_track()));
        linted
    }

    pub fn heading(&self) -> (&Entry, &Header) {
        (&self.entry, &self.file.header)
    }

    pub fn render(&self, seed: u32, facts: &Facts) -> Result<Rendered> {
        self.file.render(seed, facts, &|name| self.entry.library.manifest(name))
    }

    /// The lab as it would be on an example cluster. This finds a bad file before a real one is started.
    pub fn example(&self, seed: u32) -> Result<lab::Lab> {
        self.render(seed, &Facts::example(&self.file.header.needs))?.lab()
    }
}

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

    pub fn has(&self, id: &str) -> bool {
        self.entries.contains_key(id)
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
