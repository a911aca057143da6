//! The classes that were taught from this machine, and how one ends.

use std::path::{Path, PathBuf};

use super::learner::Client;
use super::room::{self, Class, Order, State};
use super::shared;
use crate::engine::Home;
use crate::error::{Error, Result};
use crate::paths::Lock;
use crate::progress::Progress;

pub fn classes_folder(home: &Home) -> PathBuf {
    home.settings.paths.home.join("classes")
}

/// The class that was last taught from this machine, and its folder.
pub fn latest_class(home: &Home) -> Result<Option<(PathBuf, State)>> {
    let Some(folder) = room::classes(&home.settings.paths.home).pop() else { return Ok(None) };
    Ok(room::read(&folder)?.map(|state| (folder, state)))
}

/// Whether the last class still has something on a shared cluster.
pub fn is_on_a_cluster(home: &Home) -> Result<bool> {
    Ok(latest_class(home)?.and_then(|(_, state)| state.class.shared).is_some_and(|sharing| !sharing.is_cleared))
}

pub fn no_class() -> Error {
    Error::input("no class has been taught from here")
        .hint("`podlab class serve` starts one; check PODLAB_HOME if it has")
}

/// A server holds this lock for as long as it runs.
pub fn lock_path(home: &Home) -> PathBuf {
    classes_folder(home).join("lock")
}

/// The learners who may have results that would not arrive if the latest class ended now.
pub async fn out_of_touch(home: &Home, state: &State) -> Result<Vec<String>> {
    match &state.class.listening.nearby {
        Some(nearby) if Lock::is_held(&lock_path(home))? => {
            Client::new(nearby, &state.class.instructor_key)?.get("unconfirmed").await
        }
        _ => Ok(state.unconfirmed(None)),
    }
}

/// Ends the latest class, through its server if that is running.
pub async fn end(home: &Home, class: &Class, progress: &Progress) -> Result<()> {
    let _lock = match Lock::try_take(&lock_path(home))? {
        Some(lock) => lock,
        None => {
            if let Some(nearby) = class.listening.nearby.as_ref().filter(|_| !class.has_ended) {
                let () = Client::new(nearby, &class.instructor_key)?.post("orders", &Order::End).await?;
            }
            Lock::take(&lock_path(home), || progress.awaiting("Waiting for the server to finish")).await?
        }
    };
    let (folder, state) = latest_class(home)?.ok_or_else(no_class)?;
    finish(home, &folder, state.class, progress).await
}

/// Does whatever is left to do of ending the class.
pub async fn finish(home: &Home, folder: &Path, mut class: Class, progress: &Progress) -> Result<()> {
    class.has_ended = true;
    room::save(folder, &class).await?;
    if class.shared.as_ref().is_some_and(|sharing| !sharing.is_cleared) {
        let cleared = shared::clear_away(home, folder, &class, progress).await;
        cleared.map_err(|error| error.within("the class has ended, and is still on its cluster"))?;
        class.shared.iter_mut().for_each(|sharing| sharing.is_cleared = true);
        room::save(folder, &class).await?;
    }
    Ok(())
}
