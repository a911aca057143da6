//! What a learner did, step by step.

use super::{Help, Json, Phase, Site, Store, now};
use crate::error::Result;

/// Ends the name of a site's note of the seconds that were spent on a step before a reset.
const SPENT: &str = "/spent";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StepRecord {
    /// `None` unless the step was passed in this attempt.
    pub earned: Option<u32>,
    pub seconds: u32,
    pub hints: u32,
    pub saw_solution: bool,
}

impl Store {
    pub fn step_record(&self, attempt: i64, step: &str) -> Result<StepRecord> {
        let sql = "SELECT max(earned), coalesce(max(seconds), 0),
            (SELECT count(*) FROM helps WHERE attempt = ?1 AND step = ?2 AND kind = ?3),
            (SELECT count(*) FROM helps WHERE attempt = ?1 AND step = ?2 AND kind = ?4)
            FROM results WHERE attempt = ?1 AND step = ?2";
        self.with(|connection| {
            connection.query_row(sql, (attempt, step, Json(Help::Hint), Json(Help::Solution)), |row| {
                Ok(StepRecord {
                    earned: row.get(0)?,
                    seconds: row.get(1)?,
                    hints: row.get(2)?,
                    saw_solution: row.get(3)?,
                })
            })
        })
    }

    /// Notes on a new site the time that its attempt has spent on the current step, on the site that it replaces.
    pub fn carry_step_clock(&self, site: &Site) -> Result<()> {
        let (name, mut spent) = (self.attempt(site.attempt)?.step + SPENT, None);
        for (old, _) in self.sites()?.iter().filter(|(old, _)| old.attempt == site.attempt) {
            spent = spent.max(match old.phase {
                // A cluster that has been replaced may have been gone for days.
                Phase::Ready if old.cluster == site.cluster => Some(now() - self.step_started_at(site.attempt)?),
                Phase::Building => self.note(&old.id, &name)?,
                _ => None,
            });
        }
        spent.map_or(Ok(()), |seconds| self.set_note(&site.id, &name, &seconds.max(0)))
    }

    /// Time away from a lab, or waiting for it, does not count as time spent on it. Time before a reset does.
    pub fn restart_step_clock(&self, attempt: i64) -> Result<()> {
        let sql = "UPDATE attempts SET step_started_at = ?1 - (
            SELECT coalesce(max(CAST(value AS INTEGER)), 0) FROM notes JOIN sites ON sites.id = site
            WHERE attempt = attempts.id AND phase != ?2 AND name = step || ?3) WHERE id = ?4";
        self.execute(sql, (now(), Json(Phase::Leaving), SPENT, attempt))
    }

    /// When the attempt's current step began.
    pub fn step_started_at(&self, attempt: i64) -> Result<i64> {
        let sql = "SELECT step_started_at FROM attempts WHERE id = ?";
        self.with(|connection| connection.query_row(sql, [attempt], |row| row.get(0)))
    }
}
