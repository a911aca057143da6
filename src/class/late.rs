//! Adds a learner's report to the grade book, from a file.

use std::io::Read;
use std::path::Path;

use super::room::{self, Room};
use super::taught::lock_path;
use super::{Invitation, LateReport};
use crate::catalog::Catalog;
use crate::engine::Home;
use crate::error::{Error, Result};
use crate::paths::Lock;

const LARGEST_REPORT: u64 = 16 << 20;

fn read(file: &Path) -> Result<LateReport> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(file).and_then(|it| it.take(LARGEST_REPORT).read_to_end(&mut bytes));
    read.map_err(Error::input)?;
    let not_one = |_| Error::input("it is not a learner's report").hint("`podlab class report` writes one");
    let document: serde_json::Value = serde_json::from_slice(&bytes).map_err(not_one)?;
    if document["format"].as_u64() > Some(LateReport::FORMAT.into()) {
        return Err(Error::input("a later podlab wrote it").hint("upgrade podlab"));
    }
    serde_json::from_value(document).map_err(not_one)
}

/// Finds the class that the learner was in, and returns their name.
pub async fn add(home: &Home, file: &Path) -> Result<String> {
    add_report(home, file).await.map_err(|error| error.within(file.display().to_string()))
}

async fn add_report(home: &Home, file: &Path) -> Result<String> {
    let report = read(file)?;
    let stranger = || Error::input("it is from nobody who is in a class on laptops that was taught from here");
    let classes = room::classes(&home.settings.paths.home);
    // The lock comes before the class is read, since a server would write over what is added.
    let lock = if classes.is_empty() { None } else { Lock::try_take(&lock_path(home))? };
    for (age, folder) in classes.iter().rev().enumerate() {
        let Some(state) = room::read(folder)?.filter(|state| state.class.shared.is_none()) else { continue };
        if state.present().all(|learner| learner.token_digest != report.learner) {
            continue;
        }
        if age == 0 && lock.is_none() {
            return Err(Error::input("its class is being served")
                .hint("add it once the class has ended, or have the learner run `podlab class status`"));
        }
        // The labs only say which answers were expected, so the points still count if they are gone.
        let catalog = Catalog::open(state.class.labs_folder.as_deref()).ok();
        let labs = state.class.labs.iter().filter_map(|lab| catalog.as_ref()?.find(&lab.id).ok()).collect();
        let room = Room::open(folder, state, labs, Invitation::default()).await?;
        return room.take_late(report).await?.ok_or_else(stranger);
    }
    Err(stranger())
}
