//! Gives an attempt its lab's folder, which outlasts every attempt, and loses no file that a learner wrote there.
//!
//! A setup must find the lab's own files as they were given, and a check must not find an earlier attempt's answer. So
//! such files are put away under the name of the attempt that they belong to, and come back when that does.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::crypto::digest;
use crate::error::{Doing, Error, Result};
use crate::paths::{Paths, entries_below, make_private_dir, remove_dir, remove_file, stays_below, write_private};
use crate::progress::Progress;

const FORMAT: u32 = 1;
const RECORD: &str = "folder.json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Origin {
    /// The lab gave it, with this digest.
    Given(String),
    /// It appeared during the setup, with this digest. The setup's commands made it, or else a quick learner.
    Appeared(String),
    /// A check reads it.
    Judged,
}

/// Whose the folder is, and the files in it that belong to that attempt alone.
#[derive(Serialize, Deserialize)]
struct Record {
    format: u32,
    holder: String,
    files: BTreeMap<String, Origin>,
}

pub struct FolderSetup {
    folder: PathBuf,
    record: Record,
    there_before: BTreeSet<PathBuf>,
}

/// The folder of a learner's files for this lab.
pub fn lab_folder(paths: &Paths, lab: &str) -> PathBuf {
    paths.home.join("work").join(lab)
}

/// Where the files of `folder` are put away. It is outside the folder, so that no editor or setup meets them.
pub(super) fn put_away_in(folder: &Path) -> PathBuf {
    folder.with_file_name(".earlier").join(folder.file_name().unwrap_or_default())
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    entries_below(folder, Path::new(""), |_| true).unwrap_or_default()
}

fn digest_of(file: &Path) -> Option<String> {
    file.is_file().then(|| fs::read(file).ok().map(digest)).flatten()
}

pub(super) fn move_to(from: &Path, to: &Path) -> Result<()> {
    make_private_dir(to.parent().unwrap_or(to))?;
    fs::rename(from, to).doing(format!("move {} to {}", from.display(), to.display()))
}

impl Record {
    fn read(folder: &Path) -> Result<Self> {
        let stored = fs::read(put_away_in(folder).join(RECORD)).unwrap_or_default();
        match serde_json::from_slice::<serde_json::Value>(&stored).unwrap_or_default() {
            later if later["format"].as_u64() > Some(FORMAT.into()) => {
                Err(Error::environment(format!("a later podlab has used {}", folder.display())).hint("upgrade podlab"))
            }
            // Without a record, no file is taken for the lab's own, so none is deleted.
            stored => serde_json::from_value(stored).or_else(|_| {
                Ok(Self { format: FORMAT, holder: format!("found-{}", crate::store::now()), files: BTreeMap::new() })
            }),
        }
    }

    fn write(&self, folder: &Path) -> Result<()> {
        write_private(&put_away_in(folder).join(RECORD), serde_json::to_vec(self).doing("note the lab's files")?)
    }

    /// Where the holder's files are kept: those that were edited, and those that were not.
    fn places(&self, folder: &Path) -> [PathBuf; 2] {
        ["", ".unedited"].map(|end| put_away_in(folder).join(format!("{}{end}", self.holder)))
    }

    /// Clears the folder of this holder's files, and of those that are `in_the_way`. Returns whether any was edited.
    fn put_away<'a>(&'a self, folder: &Path, in_the_way: impl Iterator<Item = &'a String>) -> Result<bool> {
        let [edited, unedited] = self.places(folder);
        let mut is_any_edited = false;
        for path in self.files.keys().chain(in_the_way).filter(|path| stays_below(path)) {
            let file = folder.join(path);
            if file.symlink_metadata().is_err() {
                continue;
            }
            match (self.files.get(path), digest_of(&file)) {
                (Some(Origin::Given(was)), Some(is)) if *was == is => remove_file(&file)?,
                (Some(Origin::Appeared(was)), Some(is)) if *was == is => move_to(&file, &unedited.join(path))?,
                _ => {
                    move_to(&file, &edited.join(path))?;
                    is_any_edited = true;
                }
            }
            // A setup's `mkdir` would fail on a folder that its last run left.
            if matches!(self.files.get(path), Some(Origin::Appeared(_))) {
                let mut parents = file.ancestors().skip(1).take_while(|parent| *parent != folder);
                let _ = parents.try_for_each(fs::remove_dir);
            }
        }
        Ok(is_any_edited)
    }
}

impl FolderSetup {
    /// Writes the `given` files for the attempt that is called `holder`. None of the `judged` ones is there afterwards.
    pub fn begin(
        folder: &Path,
        holder: &str,
        given: &BTreeMap<String, String>,
        judged: &[&str],
        progress: &Progress,
    ) -> Result<Self> {
        make_private_dir(folder)?;
        let judged = judged.iter().map(|path| ((*path).to_owned(), Origin::Judged));
        let files = judged.chain(given.iter().map(|(path, text)| (path.clone(), Origin::Given(digest(text)))));
        let record = Record { format: FORMAT, holder: holder.to_owned(), files: files.collect() };
        let last = Record::read(folder)?;
        if last.put_away(folder, record.files.keys())? && last.holder != holder {
            let [place, _] = last.places(folder);
            progress.note(format!("The lab's files as you left them in another attempt are in {}.", place.display()));
        }
        record.write(folder)?;
        given.iter().try_for_each(|(path, text)| write_private(&folder.join(path), text))?;
        Ok(Self { folder: folder.to_owned(), record, there_before: entries(folder).into_iter().collect() })
    }

    pub fn has_files_to_give_back(&self) -> bool {
        self.record.places(&self.folder)[0].exists()
    }

    /// Gives the holder their files back. Unless it `keeps_edits`, the lab's own files stay as the setup made them.
    pub fn finish(mut self, keeps_edits: bool) -> Result<()> {
        for path in entries(&self.folder).into_iter().filter(|path| !self.there_before.contains(path)) {
            if let Some((name, digest)) = path.to_str().zip(digest_of(&self.folder.join(&path))) {
                self.record.files.insert(name.to_owned(), Origin::Appeared(digest));
            }
        }
        self.record.write(&self.folder)?;
        for (place, overwrites) in self.record.places(&self.folder).iter().zip([keeps_edits, false]) {
            for path in entries(place) {
                if overwrites || self.folder.join(&path).symlink_metadata().is_err() {
                    move_to(&place.join(&path), &self.folder.join(&path))?;
                }
            }
            remove_dir(place)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Folder(tempfile::TempDir);

    impl Folder {
        fn path(&self) -> PathBuf {
            self.0.path().join("lab")
        }

        fn begin(&self, holder: &str, given: &str) -> FolderSetup {
            let given = BTreeMap::from([("chart/values.yaml".to_owned(), given.to_owned())]);
            FolderSetup::begin(&self.path(), holder, &given, &["answer.txt"], &Progress::silent()).unwrap()
        }

        fn write(&self, name: &str, text: &str) {
            write_private(&self.path().join(name), text).unwrap();
        }

        fn read(&self, name: &str) -> String {
            fs::read_to_string(self.path().join(name)).unwrap_or_else(|_| "absent".to_owned())
        }

        fn texts(&self) -> [String; 3] {
            ["chart/values.yaml", "answer.txt", "notes.md"].map(|name| self.read(name))
        }

        fn worked_in() -> Self {
            let folder = Self(tempfile::tempdir().unwrap());
            folder.begin("1", "given").finish(false).unwrap();
            [("chart/values.yaml", "edited"), ("answer.txt", "42"), ("notes.md", "mine")]
                .into_iter()
                .for_each(|(name, text)| folder.write(name, text));
            folder
        }
    }

    #[test]
    fn a_reset_restores_the_labs_files_and_keeps_the_learners() {
        let folder = Folder::worked_in();
        folder.begin("1", "given").finish(false).unwrap();
        assert_eq!(folder.texts(), ["given", "42", "mine"]);
    }

    #[test]
    fn a_setup_sees_no_edit_and_the_edits_come_back_even_after_one_that_was_cut_short() {
        let folder = Folder::worked_in();
        drop(folder.begin("1", "given"));
        let setup = folder.begin("1", "given");
        assert_eq!(folder.texts(), ["given", "absent", "mine"]);
        setup.finish(true).unwrap();
        assert_eq!(folder.texts(), ["edited", "42", "mine"]);
    }

    #[test]
    fn another_attempt_finds_no_earlier_answer_and_each_gets_its_own_back() {
        let folder = Folder::worked_in();
        folder.begin("2", "other seed").finish(false).unwrap();
        assert_eq!(folder.texts(), ["other seed", "absent", "mine"]);
        folder.write("answer.txt", "7");
        folder.begin("1", "given").finish(true).unwrap();
        assert_eq!(folder.texts(), ["edited", "42", "mine"]);
        folder.begin("2", "other seed").finish(true).unwrap();
        assert_eq!(folder.texts(), ["other seed", "7", "mine"]);
    }

    #[test]
    fn what_a_setup_made_is_made_anew_and_what_a_learner_wrote_during_it_is_kept() {
        let folder = Folder::worked_in();
        let setup = folder.begin("1", "given");
        folder.write("made/token", "old");
        folder.write("quick.txt", "typed");
        setup.finish(true).unwrap();
        let setup = folder.begin("1", "given");
        assert!(!folder.path().join("made").exists());
        folder.write("made/token", "new");
        setup.finish(true).unwrap();
        assert_eq!([folder.read("made/token"), folder.read("quick.txt")], ["new", "typed"]);
    }

    #[test]
    fn a_damaged_record_costs_no_file() {
        let folder = Folder::worked_in();
        fs::write(put_away_in(&folder.path()).join(RECORD), "{").unwrap();
        folder.begin("1", "given").finish(false).unwrap();
        let kept = entries(&put_away_in(&folder.path()));
        assert!(
            ["values.yaml", "answer.txt"].iter().all(|name| kept.iter().any(|path| path.ends_with(name))),
            "{kept:?}"
        );
    }
}
