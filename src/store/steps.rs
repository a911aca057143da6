//! What a learner did, step by step.

use super::{Help, Json, Store};
use crate::error::Result;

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

    /// When the attempt's current step began.
    pub fn step_started_at(&self, attempt: i64) -> Result<i64> {
        let sql = "SELECT step_started_at FROM attempts WHERE id = ?";
        self.with(|connection| connection.query_row(sql, [attempt], |row| row.get(0)))
    }
}
