//! Attempts, and what the learner did in them.

use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::{Json, Store, now};
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Purpose {
    /// The only purpose that counts as progress.
    Learner,
    Demo,
    Verify,
    /// A failure that `verify --keep` left standing.
    Kept,
    /// A task of the exam, or the exam's own site.
    Exam,
    /// A task of a drill that was left unfinished.
    GivenUp,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Help {
    Hint,
    Solution,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AttemptRecord {
    pub id: i64,
    pub lab: String,
    pub purpose: Purpose,
    pub seed: u32,
    /// The current step, and the last one once the lab is finished.
    pub step: String,
    pub is_finished: bool,
    pub tally: Tally,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tally {
    pub earned: u32,
    pub possible: u32,
    /// The time spent on the steps that were passed.
    pub seconds: u32,
    pub hints: u32,
    pub solutions: u32,
    pub wrong_answers: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    pub position: usize,
    pub text: String,
    pub is_right: bool,
}

const SELECT: &str = r#"SELECT id, lab, purpose, seed, step, finished_at IS NOT NULL, possible,
    (SELECT coalesce(sum(earned), 0) FROM results WHERE attempt = id),
    (SELECT coalesce(sum(seconds), 0) FROM results WHERE attempt = id),
    (SELECT count(*) FROM helps WHERE attempt = id AND kind = '"hint"'),
    (SELECT count(*) FROM helps WHERE attempt = id AND kind = '"solution"'),
    (SELECT count(*) FROM answers WHERE attempt = id AND NOT is_right)
    FROM attempts"#;

fn read(row: &Row) -> rusqlite::Result<AttemptRecord> {
    Ok(AttemptRecord {
        id: row.get(0)?,
        lab: row.get(1)?,
        purpose: row.get::<_, Json<_>>(2)?.0,
        seed: row.get(3)?,
        step: row.get(4)?,
        is_finished: row.get(5)?,
        tally: Tally {
            possible: row.get(6)?,
            earned: row.get(7)?,
            seconds: row.get(8)?,
            hints: row.get(9)?,
            solutions: row.get(10)?,
            wrong_answers: row.get(11)?,
        },
    })
}

impl Store {
    pub fn begin_attempt(&self, lab: &str, purpose: Purpose, seed: u32, possible: u32, step: &str) -> Result<i64> {
        let sql = "INSERT INTO attempts VALUES (NULL, ?1, ?2, ?3, ?4, ?5, ?6, ?6, NULL) RETURNING id";
        self.row(sql, (lab, Json(purpose), seed, possible, step, now()), |row| row.get(0))
    }

    pub fn attempt(&self, id: i64) -> Result<AttemptRecord> {
        self.row(&format!("{SELECT} WHERE id = ?"), [id], read)
    }

    /// The learner's own attempts, oldest first.
    pub fn learner_attempts(&self) -> Result<Vec<AttemptRecord>> {
        self.rows(&format!("{SELECT} WHERE purpose = ? ORDER BY id"), [Json(Purpose::Learner)], read)
    }

    /// The attempt that was last set up or moved on. A resumed attempt keeps its id, so that need not be the newest.
    pub fn last_worked_on(&self) -> Result<Option<AttemptRecord>> {
        let sql = format!("{SELECT} WHERE purpose = ? ORDER BY step_started_at DESC, id DESC LIMIT 1");
        Ok(self.rows(&sql, [Json(Purpose::Learner)], read)?.pop())
    }

    pub fn set_purpose(&self, attempt: i64, purpose: Purpose) -> Result<()> {
        self.execute("UPDATE attempts SET purpose = ? WHERE id = ?", (Json(purpose), attempt))
    }

    /// No attempt that this store has ever held had a higher id.
    pub fn highest_attempt_id(&self) -> Result<i64> {
        let sql = "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'attempts'";
        self.row(sql, [], |row| row.get(0))
    }

    /// Records `step` as passed and moves to `next`. When two podlabs pass one step at once, it counts once.
    pub fn pass_step(&self, attempt: i64, step: &str, earned: u32, next: Option<&str>) -> Result<()> {
        let still_there = "WHERE id = ?1 AND step = ?2 AND finished_at IS NULL";
        let record = format!(
            "INSERT INTO results SELECT id, step, ?3, max(0, ?4 - step_started_at) FROM attempts {still_there}"
        );
        let advance = format!(
            "UPDATE attempts SET step = coalesce(?3, step), step_started_at = ?4, finished_at = iif(?3 IS NULL, ?4, NULL) {still_there}"
        );
        let drop_work =
            "DELETE FROM work WHERE attempt IN (SELECT id FROM attempts WHERE id = ? AND finished_at NOTNULL)";
        self.atomically(|connection| {
            connection.execute(&record, (attempt, step, earned, now()))?;
            connection.execute(&advance, (attempt, step, next, now()))?;
            connection.execute(drop_work, [attempt]).map(drop)
        })
    }

    pub fn record_answer(&self, attempt: i64, step: &str, answer: &Answer) -> Result<()> {
        let values = (attempt, step, answer.position as i64, &answer.text, answer.is_right, now());
        self.execute("INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?)", values)
    }

    /// The answers given in a step, oldest first.
    pub fn answers(&self, attempt: i64, step: &str) -> Result<Vec<Answer>> {
        let sql = "SELECT position, text, is_right FROM answers WHERE attempt = ? AND step = ? ORDER BY rowid";
        self.rows(sql, (attempt, step), |row| {
            Ok(Answer { position: row.get::<_, u32>(0)? as usize, text: row.get(1)?, is_right: row.get(2)? })
        })
    }

    pub fn record_help(&self, attempt: i64, step: &str, kind: Help, number: usize) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO helps VALUES (?, ?, ?, ?)", (attempt, step, Json(kind), number as i64))
    }

    /// The numbers of the hints shown, in the order that they were.
    pub fn hints_shown(&self, attempt: i64, step: &str) -> Result<Vec<usize>> {
        let sql = "SELECT number FROM helps WHERE attempt = ? AND step = ? AND kind = ? ORDER BY rowid";
        self.rows(sql, (attempt, step, Json(Help::Hint)), |row| Ok(row.get::<_, u32>(0)? as usize))
    }
}
