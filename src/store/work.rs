//! Saved work: what an attempt changed in each of its steps. It outlives sites, until the lab is finished.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Json, Phase, Site, Store};
use crate::error::Result;

/// The note of how a site stood when its step began. A site has it for as long as its changes are to be saved.
pub const FIRST_STATE_NOTE: &str = "first-state";

impl Store {
    /// Does nothing once the site has lost its first state, since its removal may have begun.
    pub fn save_work(&self, site: &Site, step: &str, has_changes: bool, value: &impl Serialize) -> Result<()> {
        let sql =
            "INSERT OR REPLACE INTO work SELECT id, ?2, ?3, ?4 FROM attempts WHERE id = ?1 AND finished_at IS NULL
            AND EXISTS (SELECT 1 FROM notes WHERE site = ?5 AND name = ?6)";
        self.execute(sql, (site.attempt, step, has_changes, Json(value), &site.id, FIRST_STATE_NOTE))
    }

    /// The attempt's saved steps, each with its id.
    pub fn saved_work<T: DeserializeOwned>(&self, attempt: i64) -> Result<Vec<(String, T)>> {
        let sql = "SELECT step, value FROM work WHERE attempt = ?";
        self.rows(sql, [attempt], |row| Ok((row.get(0)?, row.get::<_, Json<T>>(1)?.0)))
    }

    /// The attempts that can be restored, each with whether it has changed anything.
    pub fn saved_attempts(&self) -> Result<Vec<(i64, bool)>> {
        let sql = "SELECT attempt, max(has_changes OR attempt IN (SELECT attempt FROM sites WHERE phase = ?))
            FROM work GROUP BY attempt";
        self.rows(sql, [Json(Phase::Suspended)], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The step's saved changes as text, read without the rest of them.
    pub fn work_summary(&self, attempt: i64, step: &str) -> Result<String> {
        let sql = "SELECT coalesce(max(value ->> 'summary'), '') FROM work WHERE attempt = ? AND step = ?";
        self.row(sql, (attempt, step), |row| row.get(0))
    }

    pub fn has_first_state(&self, site: &Site) -> Result<bool> {
        let sql = "SELECT count(*) FROM notes WHERE site = ? AND name = ?";
        self.row(sql, [&site.id, FIRST_STATE_NOTE], |row| row.get(0))
    }

    /// From now on, nothing that happens to the site is taken for its learner's work.
    pub fn stop_saving(&self, site: &Site) -> Result<()> {
        self.execute("DELETE FROM notes WHERE site = ? AND name = ?", [&site.id, FIRST_STATE_NOTE])
    }

    /// Throws away what the attempt has saved, what its sites have yet to save, and its suspended machine.
    pub fn discard_work(&self, attempt: i64) -> Result<()> {
        self.atomically(|connection| {
            let notes = "DELETE FROM notes WHERE name = ?2 AND site IN (SELECT id FROM sites WHERE attempt = ?1)";
            connection.execute(notes, (attempt, FIRST_STATE_NOTE))?;
            let machines = "UPDATE sites SET phase = ?2 WHERE attempt = ?1 AND phase = ?3";
            connection.execute(machines, (attempt, Json(Phase::Leaving), Json(Phase::Suspended)))?;
            connection.execute("DELETE FROM work WHERE attempt = ?", [attempt]).map(drop)
        })
    }
}
