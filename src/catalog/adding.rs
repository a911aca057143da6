//! Writes a new lab into a folder of labs.

use std::fs;
use std::path::Path;

use super::Catalog;
use crate::error::{Doing, Error, Result};

/// `files` have their paths within `root`. Nothing is written if the id or one of the paths is taken.
pub fn add_lab(root: &Path, id: &str, files: &[(String, &str)]) -> Result<()> {
    if Catalog::open(root.join("labs").is_dir().then_some(root))?.has(id) {
        return Err(Error::input(format!("there is a lab `{id}` already")));
    }
    if let Some(path) = files.iter().map(|(path, _)| root.join(path)).find(|path| path.symlink_metadata().is_ok()) {
        return Err(Error::input(format!("{} exists already", path.display())));
    }
    files.iter().try_for_each(|(path, text)| {
        let path = root.join(path);
        let write = fs::create_dir_all(path.parent().unwrap_or(root)).and_then(|()| fs::write(&path, text));
        write.doing(format!("write {}", path.display()))
    })
}
