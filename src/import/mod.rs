//! Turns Killercoda scenarios into labs. It runs nothing, and nothing of a scenario ever runs on the host.

mod assets;
mod concerns;
mod index;
mod scenario;
#[cfg(test)]
mod tests;
mod text;

use std::path::{Path, PathBuf};

use self::index::INDEX;
use crate::catalog::{Destination, Library};
use crate::error::{Error, Result};
use crate::lab::{LONGEST_ID, LacksImage};

const TRACK: &str = "imported";
const MOST_SCENARIOS: usize = 1000;

/// What came of one scenario.
pub struct Import {
    pub folder: String,
    pub lab: Result<Imported>,
}

pub struct Imported {
    pub id: String,
    /// What cannot work, or was left out.
    pub concerns: Vec<String>,
}

/// Imports every scenario at or below `from`. One that fails leaves nothing in `into`, and does not stop the rest.
pub fn killercoda(from: &Path, into: &Path, lacks: LacksImage) -> Result<Vec<Import>> {
    let root = from.canonicalize().map_err(|error| Error::input(format!("{}: {error}", from.display())))?;
    let source = Library::Folder { given: from.to_owned(), root: root.clone() };
    let folders = scenario_folders(&source.files_in("")?.unwrap_or_default());
    if folders.is_empty() || folders.len() > MOST_SCENARIOS {
        let cause =
            format!("{} has {} scenarios, and podlab takes from 1 to {MOST_SCENARIOS}", from.display(), folders.len());
        return Err(Error::input(cause).hint(format!("name a folder with an {INDEX} in it or below it")));
    }
    let mut destination = Destination::open(into)?;
    let import = |folder: &PathBuf| {
        let name = if folder.as_os_str().is_empty() { Path::new(root.file_name().unwrap_or_default()) } else { folder };
        let id = id_of(&name.to_string_lossy());
        let lab = scenario::convert(&source, folder, &id, lacks).and_then(|converted| {
            let own = converted.files.iter().map(|(name, text)| (format!("manifests/{id}/{name}"), text.as_str()));
            // The lab's file comes last, so that an import which is cut short leaves no lab that cannot start.
            let files: Vec<_> = own.chain([(format!("labs/{TRACK}/{id}.yaml"), converted.lab.as_str())]).collect();
            destination
                .add_lab(&id, &files)
                .map_err(|error| error.hint("podlab overwrites nothing; choose another --into"))?;
            Ok(Imported { id, concerns: converted.concerns })
        });
        Import { folder: name.display().to_string(), lab }
    };
    Ok(folders.iter().map(import).collect())
}

fn scenario_folders(files: &[String]) -> Vec<PathBuf> {
    let indexes = files.iter().map(Path::new).filter(|path| path.ends_with(INDEX));
    let is_content = |folder: &&Path| folder.iter().all(|part| part != "assets" && part != "node_modules");
    indexes.filter_map(Path::parent).filter(is_content).map(Path::to_owned).collect()
}

/// A long path is cut, and gets a part of its digest so that it stays apart from others that begin alike.
fn id_of(path: &str) -> String {
    let words = path.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let id = crate::text::joined(words, "-").to_lowercase();
    let mark = &crate::crypto::digest(path)[..6];
    match id.len() {
        0 => format!("scenario-{mark}"),
        1..=LONGEST_ID => id,
        _ => format!("{}-{mark}", id[..LONGEST_ID - mark.len() - 1].trim_end_matches('-')),
    }
}
