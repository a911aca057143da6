//! A lab's folder, for an editor that must not leave it, nor undo what was changed by other means.

use std::fs;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::crypto::digest;
use crate::error::{Doing, Error, Result};
use crate::paths::{files_below, make_private_dir, stays_below};
use crate::text::shorten;

pub const LARGEST_TEXT: usize = 1 << 20;
pub const MOST_LISTED: usize = 1000;
/// On a shared class's server, a lab names its folder by this variable, since each learner has the files elsewhere.
pub const FOLDER_VARIABLE: &str = "PODLAB_LAB_FILES";

pub struct LabFolder(PathBuf);

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct TextFile {
    pub text: String,
    /// The version changes when the text does, and differs from lab to lab.
    pub version: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Saving {
    /// The file was written, and has this version now.
    Saved(String),
    /// The file is not as the editor last saw it, so nothing was written.
    Conflict,
}

pub fn folder_by_variable() -> String {
    format!("\"${FOLDER_VARIABLE}\"")
}

impl TextFile {
    pub fn of(folder: &Path, name: &str, bytes: Vec<u8>) -> Result<Self> {
        if bytes.len() > LARGEST_TEXT {
            return Err(Self::refusal(name, "is larger than 1 MiB"));
        }
        let text = String::from_utf8(bytes).map_err(|_| Self::refusal(name, "is not text in UTF-8"))?;
        Ok(Self { version: version(folder, &text), text })
    }

    pub fn refusal(name: &str, what: &str) -> Error {
        Error::input(format!("`{}` {what}", shorten(name, 100))).hint("look at it in the terminal")
    }

    pub fn outside(name: &str) -> Error {
        Error::input(format!("`{}` leads out of the lab's folder", shorten(name, 100)))
            .hint("give a name such as `pod.yaml`, or use the terminal")
    }
}

fn version(folder: &Path, text: &str) -> String {
    digest(format!("{}\0{text}", folder.display()))
}

impl Saving {
    /// What comes of writing `text` over the file as it is `now`. `seen` is the version that the editor read, or `None`
    /// for a file that was not there.
    pub fn of(folder: &Path, text: &str, now: Option<TextFile>, seen: Option<&str>) -> Result<Self> {
        if text.len() > LARGEST_TEXT {
            return Err(Error::input("the editor saves 1 MiB at most").hint("split the file, or use the terminal"));
        }
        Ok(if now.map(|file| file.version).as_deref() == seen {
            Self::Saved(version(folder, text))
        } else {
            Self::Conflict
        })
    }
}

impl LabFolder {
    pub fn open(folder: &Path) -> Result<Self> {
        // A lab without files has no folder yet. One that has been removed must not get it back.
        let _ = fs::create_dir(folder);
        folder.canonicalize().map(Self).map_err(|_| Error::input("that lab is no longer running"))
    }

    pub fn list(&self) -> Result<Vec<String>> {
        let files = files_below(&self.0, Path::new("")).doing("list the lab's files")?;
        let mut names: Vec<String> = files.iter().filter_map(|path| path.to_str().map(str::to_owned)).collect();
        names.sort();
        names.truncate(MOST_LISTED);
        Ok(names)
    }

    /// Where `name` really is, or would be.
    fn locate(&self, name: &str) -> Result<PathBuf> {
        // Without a final slash, which would hide a link from `symlink_metadata`.
        let path: PathBuf = self.0.join(name).components().collect();
        let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(&self.0);
        let rest = path.strip_prefix(existing).into_iter().flat_map(Path::components);
        match existing.canonicalize() {
            Ok(real) if (name.is_empty() || stays_below(name)) && real.starts_with(&self.0) => {
                Ok(rest.fold(real, |path, part| path.join(part)))
            }
            _ => Err(TextFile::outside(name)),
        }
    }

    /// `None` if there is no such file.
    pub fn read(&self, name: &str) -> Result<Option<TextFile>> {
        let path = self.locate(name)?;
        let mut bytes = Vec::new();
        match path.metadata() {
            Err(_) => return Ok(None),
            // Opening a pipe would wait for ever.
            Ok(found) if !found.is_file() => return Err(TextFile::refusal(name, "is not a file")),
            Ok(_) => {}
        }
        let read = fs::File::open(path).and_then(|file| file.take(LARGEST_TEXT as u64 + 1).read_to_end(&mut bytes));
        read.doing(format!("read {name}"))?;
        TextFile::of(&self.0, name, bytes).map(Some)
    }

    pub fn save(&self, name: &str, text: &str, seen: Option<&str>) -> Result<Saving> {
        let saving = Saving::of(&self.0, text, self.read(name)?, seen)?;
        if saving == Saving::Conflict {
            return Ok(saving);
        }
        let path = self.locate(name)?;
        let parent = path.parent().unwrap_or(&self.0);
        make_private_dir(parent)?;
        let write = || -> std::io::Result<()> {
            let mut file = tempfile::NamedTempFile::new_in(parent)?;
            file.write_all(text.as_bytes())?;
            path.metadata().into_iter().try_for_each(|before| file.as_file().set_permissions(before.permissions()))?;
            file.persist(&path)?;
            Ok(())
        };
        write().doing(format!("write {name}")).map(|()| saving)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use proptest::prelude::*;

    use super::*;

    /// A lab's folder with a secret beside it, and links that lead there.
    fn beside_a_secret() -> (tempfile::TempDir, LabFolder) {
        let outer = tempfile::tempdir().unwrap();
        let folder = LabFolder::open(&outer.path().join("files")).unwrap();
        fs::write(outer.path().join("secret"), "kept").unwrap();
        for (link, target) in [("up", ".."), ("link", "../secret"), ("dangling", "../new")] {
            symlink(target, folder.0.join(link)).unwrap();
        }
        (outer, folder)
    }

    #[test]
    fn a_change_made_elsewhere_is_not_overwritten_and_a_script_stays_one() {
        let (_outer, folder) = beside_a_secret();
        let Saving::Saved(first) = folder.save("a/run", "\u{feff}one\r\n", None).unwrap() else { panic!() };
        assert_eq!(folder.read("a/run").unwrap().unwrap().text, "\u{feff}one\r\n");
        assert_eq!(folder.save("a/run", "new", None).unwrap(), Saving::Conflict);
        let path = folder.0.join("a/run");
        fs::write(&path, "theirs").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o750)).unwrap();
        assert_eq!(folder.save("a/run", "mine", Some(&first)).unwrap(), Saving::Conflict);

        let theirs = folder.read("a/run").unwrap().unwrap();
        assert_eq!(theirs.text, "theirs");
        assert_ne!(folder.save("a/run", "mine", Some(&theirs.version)).unwrap(), Saving::Conflict);
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o750);
        assert_eq!(folder.list().unwrap(), ["a/run"]);
    }

    #[test]
    fn what_is_not_a_small_text_is_refused() {
        let (_outer, folder) = beside_a_secret();
        fs::write(folder.0.join("large"), vec![b'a'; LARGEST_TEXT + 1]).unwrap();
        fs::write(folder.0.join("utf-16"), [0xff, 0xfe, b'a', 0]).unwrap();
        for (name, cause) in [("large", "1 MiB"), ("utf-16", "UTF-8"), ("", "not a file"), ("link/", "leads out")] {
            assert!(folder.read(name).unwrap_err().cause.contains(cause), "{name}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_name_reads_or_writes_outside_the_folder(name in r"((\.\.|\.|up|link|dangling|secret|new|a)/?){1,4}") {
            let (outer, folder) = beside_a_secret();
            prop_assert!(folder.read(&name).ok().flatten().is_none());
            for seen in [None, Some(version(&folder.0, "kept"))] {
                let _ = folder.save(&name, "changed", seen.as_deref());
            }
            prop_assert_eq!(fs::read_dir(&outer).unwrap().count(), 2);
            prop_assert_eq!(fs::read_to_string(outer.path().join("secret")).unwrap(), "kept");
        }
    }
}
