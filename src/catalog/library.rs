//! A place that holds `labs/` and `manifests/`. No path may lead out of it.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use include_dir::{Dir, include_dir};

use crate::crypto::digest;
use crate::error::{Error, Result};
use crate::lab::{LARGEST_FILE, Manifests, SourceFile};
use crate::paths::entries_below;
use crate::text::joined;

static LABS: Dir = include_dir!("$CARGO_MANIFEST_DIR/labs");
static MANIFESTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/manifests");
/// What other programs leave in a folder.
const LITTER: [&str; 3] = [".git", ".DS_Store", "Thumbs.db"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Library {
    BuiltIn,
    Folder {
        /// The path as the user gave it, for messages.
        given: PathBuf,
        /// The path with every link resolved.
        root: PathBuf,
    },
}

impl Library {
    pub fn folder(given: &Path) -> Result<Self> {
        match given.canonicalize() {
            Ok(root) if root.join("labs").is_dir() => Ok(Self::Folder { given: given.to_owned(), root }),
            _ => Err(Error::input(format!("there is no folder {}", given.join("labs").display()))
                .hint("name the folder that holds `labs/` and `manifests/`; `podlab new ID` makes both")),
        }
    }

    pub fn root(&self) -> Option<&Path> {
        match self {
            Self::BuiltIn => None,
            Self::Folder { root, .. } => Some(root),
        }
    }

    pub fn display(&self, path: &str) -> String {
        match self {
            Self::Folder { given, .. } if given != Path::new(".") => given.join(path).display().to_string(),
            _ => path.to_owned(),
        }
    }

    /// The files in `labs/` and in its folders, in order, by their paths within `labs/`.
    pub(super) fn lab_files(&self) -> Result<Vec<PathBuf>> {
        let mut paths: Vec<PathBuf> = match self {
            Self::BuiltIn => LABS.dirs().flat_map(Dir::files).map(|file| file.path().to_owned()).collect(),
            Self::Folder { root, .. } => files_two_deep(&root.join("labs"))
                .map_err(|error| Error::input(format!("could not read {}: {error}", self.display("labs"))))?,
        };
        paths.sort();
        Ok(paths)
    }

    /// The files that these names of `manifests/` stand for, by their paths within the library.
    pub fn texts(&self, names: &[String]) -> Result<BTreeMap<String, String>> {
        let mut texts = BTreeMap::new();
        for name in names.iter().map(|name| name.trim_end_matches('/')) {
            let inner = self.within(name)?.map(|inner| inner.iter().map(|path| format!("{name}/{path}")).collect());
            for file in inner.unwrap_or(vec![name.to_owned()]) {
                texts.insert(in_manifests(&file)?, self.manifest(&file)?.text);
            }
        }
        Ok(texts)
    }

    /// A digest of the files that these names of `manifests/` stand for.
    pub fn fingerprint(&self, names: &[String]) -> Result<String> {
        Ok(digest(joined(self.texts(names)?.iter().flat_map(|(path, text)| [path, text]), "\0")))
    }

    /// The files of a folder, by their paths within it. `None` if it is no folder.
    pub fn files_in(&self, path: &str) -> Result<Option<Vec<String>>> {
        let found = match self {
            Self::BuiltIn => path
                .strip_prefix("manifests/")
                .and_then(|name| MANIFESTS.get_dir(name))
                .map(|folder| built_in_files(folder, folder.path())),
            Self::Folder { root, .. } => {
                // Reading it as a file then says that the link leaves the folder.
                let real = root.join(path).canonicalize().ok().filter(|real| real.starts_with(root) && real.is_dir());
                let listed = real.map(|real| entries_below(&real, Path::new(""), |_| true)).transpose();
                listed.map_err(|error| Error::input(format!("{}: {error}", self.display(path))))?
            }
        };
        let is_content = |path: &&PathBuf| path.iter().all(|part| LITTER.iter().all(|name| part != *name));
        Ok(found.map(|mut paths| {
            paths.sort();
            paths.iter().filter(is_content).map(|path| path.display().to_string()).collect()
        }))
    }

    pub fn read(&self, path: &str) -> Result<SourceFile> {
        let shown = self.display(path);
        match String::from_utf8(self.read_bytes(path)?) {
            Ok(text) => Ok(SourceFile::new(&shown, &text)),
            Err(_) => Err(Error::input(format!("{shown}: the file is not UTF-8; save it as UTF-8"))),
        }
    }

    fn read_bytes(&self, path: &str) -> Result<Vec<u8>> {
        let bytes = match self {
            Self::BuiltIn => {
                let lab = path.strip_prefix("labs/").and_then(|rest| LABS.get_file(rest));
                let file = lab.or_else(|| MANIFESTS.get_file(path.strip_prefix("manifests/")?));
                file.map(|file| file.contents().to_vec()).ok_or_else(|| "there is no such file".to_owned())
            }
            Self::Folder { root, .. } => read_within(root, path),
        };
        bytes.map_err(|cause| Error::input(format!("{}: {cause}", self.display(path))))
    }
}

impl Manifests for Library {
    fn manifest(&self, name: &str) -> Result<SourceFile> {
        self.read(&in_manifests(name)?)
    }

    fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.read_bytes(&in_manifests(name)?)
    }

    fn within(&self, name: &str) -> Result<Option<Vec<String>>> {
        self.files_in(&in_manifests(name)?)
    }
}

fn in_manifests(name: &str) -> Result<String> {
    match Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
        true => Ok(format!("manifests/{name}")),
        false => Err(Error::input(format!("`{name}` leaves the folder `manifests/`"))),
    }
}

fn built_in_files(folder: &Dir, top: &Path) -> Vec<PathBuf> {
    let own = folder.files().filter_map(|file| Some(file.path().strip_prefix(top).ok()?.to_owned()));
    own.chain(folder.dirs().flat_map(|inner| built_in_files(inner, top))).collect()
}

fn files_two_deep(folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for outer in fs::read_dir(folder)? {
        let outer = outer?;
        if outer.path().is_dir() {
            for inner in fs::read_dir(outer.path())? {
                found.push(Path::new(&outer.file_name()).join(inner?.file_name()));
            }
        } else {
            found.push(outer.file_name().into());
        }
    }
    Ok(found)
}

fn read_within(root: &Path, path: &str) -> Result<Vec<u8>, String> {
    let real = root.join(path).canonicalize().map_err(|_| "there is no such file")?;
    if !real.starts_with(root) {
        return Err("this link leaves the folder; copy the file in".to_owned());
    }
    if !real.is_file() {
        return Err("this is not a file".to_owned());
    }
    let mut bytes = Vec::new();
    let read = fs::File::open(real).and_then(|file| file.take(LARGEST_FILE as u64 + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? > LARGEST_FILE {
        return Err("the file is larger than the limit of 2 MiB".to_owned());
    }
    Ok(bytes)
}
