//! What a lab takes from its library's `manifests/`.

use std::collections::BTreeMap;
use std::path::Path;

use super::model::Copied;
use super::source::SourceFile;
use super::template::Renderer;
use crate::error::{Error, Result};
use crate::paths::stays_below;

const MOST_FILES: usize = 1000;

/// The files of a library's `manifests/`, which are named by their paths below it.
pub trait Manifests {
    fn manifest(&self, name: &str) -> Result<SourceFile>;

    fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.manifest(name).map(|file| file.text.into_bytes())
    }

    /// The files of the folder `name`, by their paths within it. `None` if it is no folder.
    fn within(&self, name: &str) -> Result<Option<Vec<String>>>;
}

#[cfg(test)]
impl<F: Fn(&str) -> Result<SourceFile>> Manifests for F {
    fn manifest(&self, name: &str) -> Result<SourceFile> {
        self(name)
    }

    fn within(&self, _: &str) -> Result<Option<Vec<String>>> {
        Ok(None)
    }
}

pub fn text_of(file: &SourceFile, is_template: bool, renderer: &mut Renderer) -> Result<String> {
    let text = if is_template { renderer.render(&file.text) } else { renderer.count(file.text.clone()) };
    text.map_err(|error| error.hinting(file.error_on_line(error.line, error.column, &error.cause)))
}

/// Adds to `files` what `copied` names.
pub fn copy(
    copied: &Copied,
    manifests: &dyn Manifests,
    renderer: &mut Renderer,
    files: &mut BTreeMap<String, String>,
) -> Result<()> {
    let from = copied.from.trim_end_matches('/');
    let to = copied.to.as_ref().map_or(from, |to| to.trim_end_matches('/'));
    let pairs: Vec<(String, String)> = match manifests.within(from)? {
        Some(names) if to == "." => names.into_iter().map(|name| (format!("{from}/{name}"), name)).collect(),
        Some(names) => names.iter().map(|name| (format!("{from}/{name}"), format!("{to}/{name}"))).collect(),
        None => vec![(from.to_owned(), to.to_owned())],
    };
    if pairs.is_empty() || files.len() + pairs.len() > MOST_FILES {
        let cause = format!("`{from}` has {} files, and a lab may have from 1 to {MOST_FILES}", pairs.len());
        return Err(Error::input(cause));
    }
    for (name, path) in pairs {
        let text = text_of(&manifests.manifest(&name)?, copied.template, renderer)?;
        let overlaps = |other: &&String| Path::new(other).starts_with(&path) || Path::new(&path).starts_with(other);
        if !stays_below(&path) {
            return Err(Error::input("`to` is a relative path with no `..`, or `.` for what a folder holds"));
        } else if let Some(other) = files.keys().find(overlaps) {
            return Err(Error::input(format!("`{name}` would take the place of the lab's file `{other}`"))
                .hint("give it another `to`"));
        }
        files.insert(path, text);
    }
    Ok(())
}
