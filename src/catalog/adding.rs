//! Writes new labs into a folder of labs.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::Catalog;
use crate::error::{Doing, Error, Result};

/// A folder that takes new labs. It is listed once, however many are added.
pub struct Destination<'a> {
    root: &'a Path,
    taken_ids: HashSet<String>,
}

impl<'a> Destination<'a> {
    /// `root` need not exist yet.
    pub fn open(root: &'a Path) -> Result<Self> {
        let catalog = Catalog::open(root.join("labs").is_dir().then_some(root))?;
        Ok(Self { root, taken_ids: catalog.entries.into_keys().collect() })
    }

    /// `files` have their paths within the folder. Nothing is written if the id or one of the paths is taken.
    pub fn add_lab(&mut self, id: &str, files: &[(String, &str)]) -> Result<()> {
        if self.taken_ids.contains(id) {
            return Err(Error::input(format!("there is a lab `{id}` already")));
        }
        let mut paths = files.iter().map(|(path, _)| self.root.join(path));
        if let Some(path) = paths.find(|path| path.symlink_metadata().is_ok()) {
            return Err(Error::input(format!("{} exists already", path.display())));
        }
        for (path, text) in files {
            let path = self.root.join(path);
            let write = fs::create_dir_all(path.parent().unwrap_or(self.root)).and_then(|()| fs::write(&path, text));
            write.doing(format!("write {}", path.display()))?;
        }
        self.taken_ids.insert(id.to_owned());
        Ok(())
    }
}
