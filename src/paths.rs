//! Where podlab keeps state and downloads.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use crate::error::{Doing, Error, Result};
use crate::network;

#[derive(Debug, Clone)]
pub struct Paths {
    /// Progress, credentials and running clusters.
    pub home: PathBuf,
    /// Downloads, which can always be fetched again.
    pub cache: PathBuf,
}

impl Paths {
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            home: folder("PODLAB_HOME", |platform| platform.data_dir())?,
            cache: folder("PODLAB_CACHE", |platform| platform.cache_dir())?,
        })
    }

    /// What gives another podlab the same paths, and keeps it offline if this one is.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, &OsStr)> {
        let paths = [("PODLAB_HOME", self.home.as_os_str()), ("PODLAB_CACHE", self.cache.as_os_str())];
        paths.into_iter().chain(network::is_offline().then_some((network::OFFLINE_VARIABLE, OsStr::new("1"))))
    }
}

fn folder(variable: &str, default: fn(&etcetera::base_strategy::Xdg) -> PathBuf) -> Result<PathBuf> {
    match std::env::var_os(variable).filter(|value| !value.is_empty()) {
        Some(chosen) => std::path::absolute(chosen).doing(format!("resolve {variable}")),
        None => etcetera::choose_base_strategy()
            .map(|platform| default(&platform).join("podlab"))
            .map_err(|_| Error::environment("there is no home folder").hint(format!("set {variable} to a folder"))),
    }
}

/// Makes a folder that only this user can enter.
pub fn make_private_dir(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).doing(format!("create {}", path.display()))
}

/// Writes a file that only this user can read. A reader sees the old contents or the new, never a part.
pub fn write_private(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    make_private_dir(folder)?;
    let write = || -> std::io::Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(contents.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    write().doing(format!("write {}", path.display()))
}

/// Every plain file below `folder`, by its path from `root`.
pub fn files_below(root: &Path, folder: &Path) -> std::io::Result<Vec<PathBuf>> {
    entries_below(root, folder, |kind| kind.is_file())
}

/// Every wanted entry below `folder`, by its path from `root`. It follows no link, and lists no folder.
pub fn entries_below(root: &Path, folder: &Path, is_wanted: fn(fs::FileType) -> bool) -> std::io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root.join(folder))? {
        let entry = entry?;
        let path = folder.join(entry.file_name());
        let kind = entry.file_type()?;
        if kind.is_dir() {
            files.extend(entries_below(root, &path, is_wanted)?);
        } else if is_wanted(kind) {
            files.push(path);
        }
    }
    Ok(files)
}

/// Whether a name from outside stays below the folder that it is joined to, as far as its spelling shows.
pub fn stays_below(name: &str) -> bool {
    !name.is_empty() && Path::new(name).components().all(|part| matches!(part, std::path::Component::Normal(_)))
}

/// Removes a folder, if it is there.
pub fn remove_dir(path: &Path) -> Result<()> {
    removed(path, fs::remove_dir_all(path))
}

/// Removes a file, if it is there.
pub fn remove_file(path: &Path) -> Result<()> {
    removed(path, fs::remove_file(path))
}

fn removed(path: &Path, result: std::io::Result<()>) -> Result<()> {
    match result {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        result => result.doing(format!("remove {}", path.display())),
    }
}

/// An exclusive lock, which the kernel releases however its holder ends.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Takes the lock, or gives `None` while someone else holds it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        make_private_dir(path.parent().unwrap_or(Path::new(".")))?;
        let activity = format!("lock {}", path.display());
        let file = File::options().create(true).append(true).open(path).doing(&activity)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).doing(activity),
        }
    }

    /// Whether someone holds it. Two who ask at once do not take each other for its holder.
    pub fn is_held(path: &Path) -> Result<bool> {
        match File::open(path).map_err(TryLockError::Error).and_then(|file| file.try_lock_shared()) {
            Ok(()) => Ok(false),
            Err(TryLockError::WouldBlock) => Ok(true),
            Err(TryLockError::Error(error)) if error.kind() == std::io::ErrorKind::NotFound => Ok(false),
            Err(TryLockError::Error(error)) => Err(error).doing(format!("look at the lock {}", path.display())),
        }
    }

    /// Waits for the lock, and calls `on_wait` once if it has to.
    pub async fn take(path: &Path, on_wait: impl FnOnce()) -> Result<Self> {
        let mut on_wait = Some(on_wait);
        // The lock is polled, because a blocking wait could not be interrupted.
        loop {
            if let Some(lock) = Self::try_take(path)? {
                return Ok(lock);
            }
            if let Some(on_wait) = on_wait.take() {
                on_wait();
            }
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
    }
}
