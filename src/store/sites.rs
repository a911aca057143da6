//! Sites: what attempts have on clusters, with their notes and their journals.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Json, Purpose, Store};
use crate::cluster::Target;
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Building,
    Ready,
    /// Its removal has begun, and has not been seen to finish.
    Leaving,
    /// Its own cluster is saved to the disk, until its learner comes back.
    Suspended,
}

impl Phase {
    /// Whether the site is one that its learner has not left.
    pub fn is_occupied(self) -> bool {
        matches!(self, Self::Building | Self::Ready)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Site {
    pub id: String,
    pub attempt: i64,
    pub target: Target,
    /// The identity of the cluster that it was made on.
    pub cluster: String,
    pub namespace: String,
    pub phase: Phase,
}

impl Store {
    /// A site is never without its lab, so both are written at once.
    pub fn add_site(&self, site: &Site, lab_note: (&str, &impl Serialize)) -> Result<()> {
        self.atomically(|connection| {
            let values = (&site.id, site.attempt, Json(&site.target), &site.cluster, &site.namespace, Json(site.phase));
            connection.execute("INSERT INTO sites VALUES (?, ?, ?, ?, ?, ?)", values)?;
            connection.execute("INSERT INTO notes VALUES (?, ?, ?)", (&site.id, lab_note.0, Json(lab_note.1))).map(drop)
        })
    }

    /// Every site with its attempt's purpose, newest first.
    pub fn sites(&self) -> Result<Vec<(Site, Purpose)>> {
        let sql = "SELECT sites.id, attempt, target, cluster, namespace, phase, purpose
            FROM sites JOIN attempts ON attempts.id = attempt ORDER BY sites.rowid DESC";
        self.rows(sql, [], |row| {
            let site = Site {
                id: row.get(0)?,
                attempt: row.get(1)?,
                target: row.get::<_, Json<_>>(2)?.0,
                cluster: row.get(3)?,
                namespace: row.get(4)?,
                phase: row.get::<_, Json<_>>(5)?.0,
            };
            Ok((site, row.get::<_, Json<_>>(6)?.0))
        })
    }

    pub fn set_phase(&self, site: &str, phase: Phase) -> Result<()> {
        self.execute("UPDATE sites SET phase = ? WHERE id = ?", (Json(phase), site))
    }

    /// The site's attempt goes too, unless it is a learner's.
    pub fn remove_site(&self, site: &Site) -> Result<()> {
        let orphan = "DELETE FROM attempts WHERE id = ?1 AND purpose != ?2 AND id NOT IN (SELECT attempt FROM sites)";
        self.atomically(|connection| {
            connection.execute("DELETE FROM sites WHERE id = ?", [&site.id])?;
            connection.execute(orphan, (site.attempt, Json(Purpose::Learner))).map(drop)
        })
    }

    pub fn note<T: DeserializeOwned>(&self, site: &str, name: &str) -> Result<Option<T>> {
        self.json("SELECT value FROM notes WHERE site = ? AND name = ?", [site, name])
    }

    /// Does nothing for a site that another podlab has removed.
    pub fn set_note(&self, site: &str, name: &str, value: &impl Serialize) -> Result<()> {
        self.execute("INSERT OR REPLACE INTO notes SELECT id, ?, ? FROM sites WHERE id = ?", (name, Json(value), site))
    }

    /// Does nothing unless there is such a note.
    pub fn amend_note(&self, site: &str, name: &str, value: &impl Serialize) -> Result<()> {
        self.execute("UPDATE notes SET value = ? WHERE site = ? AND name = ?", (Json(value), site, name))
    }

    pub fn journal_add(&self, site: &str, change: &impl Serialize) -> Result<i64> {
        let sql = "INSERT INTO journal VALUES (NULL, ?, ?) RETURNING id";
        self.row(sql, (site, Json(change)), |row| row.get(0))
    }

    pub fn journal_amend(&self, entry: i64, change: &impl Serialize) -> Result<()> {
        self.execute("UPDATE journal SET change = ? WHERE id = ?", (Json(change), entry))
    }

    pub fn journal_remove(&self, entry: i64) -> Result<()> {
        self.execute("DELETE FROM journal WHERE id = ?", [entry])
    }

    /// A site's journal, newest first, which is the order in which to undo it.
    pub fn journal<T: DeserializeOwned>(&self, site: &str) -> Result<Vec<(i64, T)>> {
        let sql = "SELECT id, change FROM journal WHERE site = ? ORDER BY id DESC";
        self.rows(sql, [site], |row| Ok((row.get(0)?, row.get::<_, Json<T>>(1)?.0)))
    }
}
