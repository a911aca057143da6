//! Saved guests, from which a node starts in moments.
//!
//! The first node is saved with the whole cluster's keys and data, so each home has its own, which only its user can read.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::network::PortSet;
use super::node::MEMORY;
use crate::error::{Doing, Result};
use crate::paths::{Paths, files_below, make_private_dir, remove_dir, remove_file};
use crate::progress::Progress;
use crate::provider::record;
use crate::provider::tools::{self, Draft};

/// The pods in a saved guest hold tokens that expire, and its clock must jump this far.
const OLDEST: SignedDuration = SignedDuration::from_hours(30 * 24);

#[derive(Serialize, Deserialize)]
struct Contents {
    /// A hash of all that the guest depends on. It is resumed only while that is the same.
    #[serde(rename = "maker")]
    fingerprint: String,
    saved_at: Timestamp,
    ports: PortSet,
    /// The CRC-32 of each file, by its path in the cluster's folder.
    files: BTreeMap<PathBuf, u32>,
}

/// A text that changes when the file is written anew.
pub fn stamp(file: &Path) -> Result<String> {
    let stamp = file.metadata().and_then(|it| Ok((it.len(), it.modified()?)));
    stamp.map(|stamp| format!("{stamp:?}")).doing(format!("look at {}", file.display()))
}

fn checksum(path: &Path) -> io::Result<u32> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut sum = crc32fast::Hasher::new();
    while let chunk @ [_, ..] = file.fill_buf()? {
        sum.update(chunk);
        let count = chunk.len();
        file.consume(count);
    }
    Ok(sum.finalize())
}

/// All that is saved of the cluster in `state`, by its path there.
pub fn cluster_files(state: &Path) -> Result<Vec<PathBuf>> {
    let mut files = files_below(state, Path::new("")).doing("list the cluster's files")?;
    // Each start has its own logs, record and podlab, and etcd's spare file is empty.
    files.retain(|file| {
        !["cluster.json", "podlab"].iter().any(|own| file == Path::new(own))
            && file.extension().is_none_or(|end| end != "log" && end != "tmp")
    });
    Ok(files)
}

fn place(folder: &Path, file: &Path) -> Result<PathBuf> {
    let path = folder.join(file);
    make_private_dir(path.parent().unwrap_or(folder)).map(|()| path)
}

pub struct SavedGuests {
    folder: PathBuf,
}

impl SavedGuests {
    pub fn of(paths: &Paths) -> Self {
        Self { folder: paths.home.join("clusters/saved") }
    }

    /// A saved guest that cannot be trusted is discarded.
    pub fn find(&self, name: &str, fingerprint: &str, progress: &Progress) -> Result<Option<Saved>> {
        let folder = self.folder.join(name);
        let is_whole = |(file, sum): (&PathBuf, &u32)| checksum(&folder.join(file)).is_ok_and(|found| found == *sum);
        let reason = match record::read::<Contents>(&folder) {
            Ok(None) if !folder.exists() => return Ok(None),
            Ok(Some(it)) if it.fingerprint != fingerprint => "another podlab or another CPU made it",
            Ok(Some(it)) if Timestamp::now().duration_since(it.saved_at).abs() > OLDEST => "it is too old",
            Ok(Some(it)) if it.files.iter().all(is_whole) => {
                return Ok(Some(Saved { folder, name: name.to_owned(), contents: it }));
            }
            _ => "it is damaged",
        };
        discard(&folder, name, reason, progress).map(|()| None)
    }

    /// Begins to save the guest of this name, in place of what is saved of it.
    pub async fn begin(&self, name: &str, progress: &Progress) -> Result<Option<Saving>> {
        remove_dir(&self.folder.join(name))?;
        Ok(Draft::begin(&self.folder, name, progress).await?.map(Saving))
    }
}

pub async fn discard_saved_guests(paths: &Paths, progress: &Progress) -> Result<()> {
    tools::clear(&SavedGuests::of(paths).folder, progress).await
}

/// A busy host can fail one resume, and giving the guest up costs minutes.
pub async fn with_a_second_try<T, F>(name: &str, resume: impl Fn() -> F, progress: &Progress) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    match resume().await {
        Err(error) => progress.note(format!("Trying again to resume {name}: {error}")),
        resumed => return resumed,
    }
    resume().await
}

fn discard(folder: &Path, name: &str, reason: &str, progress: &Progress) -> Result<()> {
    progress.note(format!("Booting {name} afresh, and not from its saved guest: {reason}"));
    remove_dir(folder)
}

/// A guest that is being saved. Dropping it unfinished leaves nothing behind, and what a kill leaves is never read.
pub struct Saving(Draft);

impl Saving {
    /// `files` are paths in the cluster's folder `state`. The guest's memory is moved, and the others are copied.
    pub fn take(&self, state: &Path, files: &[PathBuf]) -> Result<()> {
        files.iter().try_for_each(|file| {
            let from = state.join(file);
            let to = place(self.0.path(), file)?;
            let taken = if file.ends_with(MEMORY) { fs::rename(from, to) } else { fs::copy(from, to).map(drop) };
            taken.doing(format!("save {}", file.display()))
        })
    }

    pub fn finish(self, fingerprint: &str, ports: PortSet) -> Result<()> {
        let with_sum = |file: PathBuf| checksum(&self.0.path().join(&file)).map(|sum| (file, sum));
        let files = files_below(self.0.path(), Path::new("")).and_then(|all| all.into_iter().map(with_sum).collect());
        let files = files.doing("read the saved guest")?;
        record::write(
            self.0.path(),
            &Contents { fingerprint: fingerprint.to_owned(), saved_at: Timestamp::now(), ports, files },
        )?;
        self.0.publish()
    }
}

/// A saved guest whose files are whole.
pub struct Saved {
    folder: PathBuf,
    name: String,
    contents: Contents,
}

impl Saved {
    /// The ports by which the guest knows its cluster.
    pub fn ports(&self) -> PortSet {
        self.contents.ports
    }

    /// Puts its files in the cluster's folder. QEMU only reads the guest's memory, so a link does for that.
    pub fn restore(&self, state: &Path) -> Result<()> {
        self.remove_from(state)?;
        self.contents.files.keys().try_for_each(|file| {
            let from = self.folder.join(file);
            let to = place(state, file)?;
            let restored = if file.ends_with(MEMORY) {
                std::os::unix::fs::symlink(from, to)
            } else {
                fs::copy(from, to).map(drop)
            };
            restored.doing(format!("restore {}", file.display()))
        })
    }

    /// Undoes `restore`.
    pub fn remove_from(&self, state: &Path) -> Result<()> {
        self.contents.files.keys().try_for_each(|file| remove_file(&state.join(file)))
    }

    /// Runs `attempt`, which must leave nothing behind when it fails. `None` if the guest has had to be discarded.
    pub async fn resume<T, F>(&self, attempt: impl Fn() -> F, progress: &Progress) -> Result<Option<T>>
    where
        F: Future<Output = Result<T>>,
    {
        match with_a_second_try(&self.name, attempt, progress).await {
            Ok(resumed) => Ok(Some(resumed)),
            Err(error) => discard(&self.folder, &self.name, &error.cause, progress).map(|()| None),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;
    use std::sync::{Arc, Mutex};

    use super::super::node::FIRST;
    use super::*;
    use crate::paths::write_private;
    use crate::progress::Update;

    struct Home {
        guests: SavedGuests,
        folder: tempfile::TempDir,
    }

    impl Home {
        async fn saving() -> (Self, Saving) {
            let folder = tempfile::tempdir().unwrap();
            let guests = SavedGuests::of(&Paths { home: folder.path().into(), cache: folder.path().into() });
            let files = ["node/memory", "node/disk.qcow2"].map(PathBuf::from);
            files.iter().for_each(|file| write_private(&folder.path().join("state").join(file), "contents").unwrap());
            let saving = guests.begin(FIRST.name, &Progress::silent()).await.unwrap().unwrap();
            saving.take(&folder.path().join("state"), &files).unwrap();
            (Self { guests, folder }, saving)
        }

        async fn saved() -> Self {
            let (home, saving) = Self::saving().await;
            saving.finish("this", PortSet::default()).unwrap();
            home
        }

        fn file(&self, name: &str) -> PathBuf {
            self.guests.folder.join(FIRST.name).join(name)
        }

        #[track_caller]
        fn is_discarded(&self, maker: &str, because: &str) {
            let notes = Arc::new(Mutex::new(Vec::new()));
            let kept = notes.clone();
            let progress = Progress::new(move |update| kept.lock().unwrap().push(update));
            assert!(self.guests.find(FIRST.name, maker, &progress).unwrap().is_none());
            assert!(matches!(&notes.lock().unwrap()[..], [Update::Note(note)] if note.ends_with(because)), "{notes:?}");
            assert!(!self.file("").exists());
        }
    }

    #[tokio::test]
    async fn a_whole_guest_is_private_and_is_restored() {
        let home = Home::saved().await;
        let state = home.folder.path().join("next");

        home.guests.find(FIRST.name, "this", &Progress::silent()).unwrap().unwrap().restore(&state).unwrap();

        assert_eq!(["memory", "disk.qcow2"].map(|it| fs::read(state.join("node").join(it)).unwrap()), [b"contents"; 2]);
        assert_eq!(home.guests.folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    }

    #[tokio::test]
    async fn a_guest_with_a_changed_cut_or_lost_file_is_discarded() {
        for file in ["node/memory", "node/disk.qcow2", "cluster.json"] {
            for contents in [Some("contentz"), Some(""), None] {
                let home = Home::saved().await;
                contents.map_or_else(|| fs::remove_file(home.file(file)), |it| fs::write(home.file(file), it)).unwrap();
                home.is_discarded("this", "it is damaged");
            }
        }
    }

    #[tokio::test]
    async fn a_guest_of_another_maker_or_age_is_discarded() {
        Home::saved().await.is_discarded("that", "another podlab or another CPU made it");
        for days in [-31, 31] {
            let home = Home::saved().await;
            let mut contents: Contents = record::read(&home.file("")).unwrap().unwrap();
            contents.saved_at += SignedDuration::from_hours(24 * days);
            record::write(&home.file(""), &contents).unwrap();
            home.is_discarded("this", "it is too old");
        }
    }

    #[tokio::test]
    async fn a_guest_is_discarded_only_when_its_second_resume_fails_too() {
        for (failures, expected) in [(0, Some(1)), (1, Some(2)), (2, None)] {
            let home = Home::saved().await;
            let saved = home.guests.find(FIRST.name, "this", &Progress::silent()).unwrap().unwrap();
            let tries = std::cell::Cell::new(0);
            let attempt = || async {
                tries.set(tries.get() + 1);
                if tries.get() > failures { Ok(tries.get()) } else { Err(crate::error::Error::environment("busy")) }
            };

            assert_eq!(saved.resume(attempt, &Progress::silent()).await.unwrap(), expected);
            assert_eq!(home.file("node/memory").exists(), expected.is_some());
        }
    }

    #[tokio::test]
    async fn a_save_that_was_cut_short_is_never_found() {
        let (home, saving) = Home::saving().await;
        // As after a kill, the draft's folder is still there.
        assert!(home.guests.find(FIRST.name, "this", &Progress::silent()).unwrap().is_none());
        assert!(saving.take(Path::new("/nowhere"), &["disk.qcow2".into()]).is_err());

        drop(saving);

        let left = files_below(&home.guests.folder, Path::new("")).unwrap();
        assert_eq!(left, [Path::new(".node1.lock")]);
    }
}
