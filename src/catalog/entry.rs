//! One lab of a library: found, and then read.

use std::path::{Path, PathBuf};

use super::Library;
use crate::error::{Error, Result};
use crate::lab::{self, Facts, Header, LabFile, LacksImage, Linted, Rendered};
use crate::text::printable;

/// A lab that has been found, and not yet read.
#[derive(Debug, Clone)]
pub struct Entry {
    pub id: String,
    pub track: String,
    pub library: Library,
    /// The file's path within the library.
    pub path: String,
}

/// A lab whose file has been parsed.
#[derive(Debug, Clone)]
pub struct Listed {
    pub entry: Entry,
    pub file: LabFile,
}

impl Library {
    /// Each `labs/TRACK/ID.yaml`. One that lies directly in `labs/` has the track `other`.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        let entry = |path: &PathBuf| {
            let id = path.file_stem()?.to_string_lossy();
            let extension = path.extension()?.to_ascii_lowercase();
            let track = path.parent().and_then(Path::file_name).map_or("other".into(), |track| track.to_string_lossy());
            let is_lab = (extension == "yaml" || extension == "yml") && !id.starts_with('.') && !track.starts_with('.');
            let path = format!("labs/{}", path.display());
            is_lab.then(|| Entry { id: id.into(), track: track.into(), library: self.clone(), path })
        };
        Ok(self.lab_files()?.iter().filter_map(entry).collect())
    }
}

impl Entry {
    pub fn read(&self) -> Result<Listed> {
        let mut lab = self.read_as_written()?;
        // The tests have already shown that the built-in labs declare all their needs.
        if self.library.root().is_some() {
            lab.file.infer_needs(&self.library);
        }
        Ok(lab)
    }

    /// Reads the lab without the needs that only rendering shows.
    pub(super) fn read_as_written(&self) -> Result<Listed> {
        if !lab::is_id(&self.id) {
            let place = self.library.display(&self.path);
            return Err(Error::input(format!("{place}:1:1: the file's name is the lab's id, and {}", lab::ID_RULE)));
        }
        if printable(&self.track) != self.track || self.track.contains(['\n', char::REPLACEMENT_CHARACTER]) {
            return Err(self.misnamed_track());
        }
        let mut file = LabFile::parse(self.library.read(&self.path)?)?;
        file.is_trusted = self.library == Library::BuiltIn;
        Ok(Listed { entry: self.clone(), file })
    }

    /// Only a name that cannot be shown is refused, so that a track such as `Week 1` keeps working.
    fn misnamed_track(&self) -> Error {
        let place = self.library.display(&self.path).replace('\n', "\\n");
        Error::input(format!("{place}:1:1: the folder's name is the track's id, and {}", lab::ID_RULE))
            .hint("rename the folder")
    }

    pub(super) fn place_in_course(&self, header: &Header) -> (u32, String) {
        (header.order.unwrap_or(u32::MAX), self.track.clone())
    }

    pub fn duplicate_of(&self, other: &Self) -> Error {
        let here = self.library.display(&self.path);
        let there = other.library.display(&other.path);
        Error::input(format!("{here}:1:1: duplicate lab id `{}`, which {there} has too", self.id))
            .hint("rename one of the files")
    }
}

impl Listed {
    pub fn id(&self) -> &str {
        &self.entry.id
    }

    pub fn lint(&self, lacks: LacksImage) -> Linted {
        let mut linted = lab::lint(&self.file, &self.entry.library, lacks);
        linted.warnings.extend((!lab::is_id(&self.entry.track)).then(|| self.entry.misnamed_track()));
        linted
    }

    pub fn heading(&self) -> (&Entry, &Header) {
        (&self.entry, &self.file.header)
    }

    pub fn render(&self, seed: u32, facts: &Facts) -> Result<Rendered> {
        self.file.render(seed, facts, &self.entry.library)
    }

    /// The lab as it would be on an example cluster. This finds a bad file before a real one is started.
    pub fn example(&self, seed: u32) -> Result<lab::Lab> {
        self.rendered_example(seed)?.lab()
    }

    pub fn rendered_example(&self, seed: u32) -> Result<Rendered> {
        self.render(seed, &Facts::example(&self.file.header.needs))
    }
}

/// The add-ons that these labs need or want.
pub fn addons_of<'a>(labs: impl IntoIterator<Item = &'a Listed>) -> Vec<lab::Addon> {
    let all: Vec<lab::Addon> = labs.into_iter().flat_map(|lab| lab.file.header.addons()).collect();
    lab::Addon::ALL.into_iter().filter(|addon| all.contains(addon)).collect()
}
