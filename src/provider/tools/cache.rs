//! Folders in the cache are either complete or absent.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::error::{Doing, Result};
use crate::paths::{Lock, remove_dir};
use crate::progress::Progress;

/// A cache folder in the making. Dropping it unfinished leaves nothing behind.
pub struct Draft {
    staging: TempDir,
    destination: PathBuf,
    _lock: Lock,
}

impl Draft {
    /// `None` when the folder is already there, perhaps made by the process whose lock this one waited for.
    pub async fn begin(parent: &Path, name: &str, progress: &Progress) -> Result<Option<Self>> {
        let destination = parent.join(name);
        if destination.is_dir() {
            return Ok(None);
        }
        let lock = lock(parent, name, progress).await?;
        if destination.is_dir() {
            return Ok(None);
        }
        let prefix = partial_prefix(name);
        sweep(parent, &prefix)?;
        let staging = TempDir::with_prefix_in(&prefix, parent).doing(format!("write in {}", parent.display()))?;
        Ok(Some(Self { staging, destination, _lock: lock }))
    }

    pub fn path(&self) -> &Path {
        self.staging.path()
    }

    pub fn publish(mut self) -> Result<()> {
        fs::rename(self.path(), &self.destination).doing(format!("create {}", self.destination.display()))?;
        self.staging.disable_cleanup(true);
        Ok(())
    }
}

/// The program can be run as soon as this returns.
pub fn write_program(path: &Path, mut bytes: impl io::Read) -> io::Result<()> {
    let mut file = File::options().write(true).create_new(true).mode(0o755).open(path)?;
    io::copy(&mut bytes, &mut file)?;
    // A child that another thread is starting holds a copy of this descriptor, and Linux will not run the file until it
    // lets go. The lock lasts as long as any copy does.
    file.lock()?;
    drop(file);
    File::open(path)?.lock_shared()
}

async fn lock(parent: &Path, name: &str, progress: &Progress) -> Result<Lock> {
    let on_wait = || progress.awaiting(format!("Waiting for another podlab to fetch {name}"));
    Lock::take(&parent.join(format!(".{name}.lock")), on_wait).await
}

fn partial_prefix(name: &str) -> String {
    format!(".{name}.partial-")
}

/// Removes the drafts of processes that were killed. The lock proves that none is in use.
fn sweep(parent: &Path, prefix: &str) -> Result<()> {
    let entries = fs::read_dir(parent).doing(format!("read {}", parent.display()))?;
    let mut leftovers = entries.flatten().filter(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
    leftovers.try_for_each(|entry| remove_dir(&entry.path()))
}

/// Removes what drafts have made in this folder, which their lock files tell from anything else that a user keeps there.
pub async fn clear(parent: &Path, progress: &Progress) -> Result<()> {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let file = entry.file_name().to_string_lossy().into_owned();
        let name = file.strip_prefix('.').and_then(|file| file.strip_suffix(".lock"));
        if let Some(name) = name.filter(|name| name.starts_with(char::is_alphanumeric)) {
            let _lock = lock(parent, name, progress).await?;
            sweep(parent, &partial_prefix(name))?;
            remove_dir(&parent.join(name))?;
            fs::remove_file(entry.path()).doing(format!("remove {}", entry.path().display()))?;
        }
    }
    // It stays if it holds anything else.
    let _ = fs::remove_dir(parent);
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    #[test]
    fn a_program_runs_at_once_though_other_threads_start_children() {
        let folder = tempfile::tempdir().unwrap();
        let write_and_run = |name: String| {
            let path = folder.path().join(name);
            super::write_program(&path, &b"#!/bin/sh\n"[..]).unwrap();
            assert!(Command::new(path).status().unwrap().success());
        };
        std::thread::scope(|scope| {
            for thread in 0..8 {
                scope.spawn(move || (0..100).for_each(|round| write_and_run(format!("{thread}-{round}"))));
            }
        });
    }
}
