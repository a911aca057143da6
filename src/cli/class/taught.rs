//! The classes that were taught from this machine.

use std::path::PathBuf;

use crate::class::room::{self, State};
use crate::cli::App;
use crate::error::{Error, Result};
use crate::paths::Lock;

/// The class that was last taught from this machine, and its folder.
pub(super) fn latest_class(app: &App) -> Result<Option<(PathBuf, State)>> {
    let Some(folder) = room::classes(&app.home.settings.paths.home).pop() else { return Ok(None) };
    Ok(room::read(&folder)?.map(|state| (folder, state)))
}

/// Whether the last class still has something on a shared cluster.
pub fn is_on_a_cluster(app: &App) -> Result<bool> {
    Ok(latest_class(app)?.and_then(|(_, state)| state.class.shared).is_some_and(|sharing| !sharing.is_cleared))
}

pub(super) fn no_class() -> Error {
    Error::input("no class has been taught from here")
        .hint("`podlab class serve` starts one; check PODLAB_HOME if it has")
}

pub(super) fn lock_path(app: &App) -> PathBuf {
    app.home.settings.paths.home.join("classes").join("lock")
}

/// `None` while a class is being served.
pub(super) fn try_lock(app: &App) -> Result<Option<Lock>> {
    Lock::try_take(&lock_path(app))
}
