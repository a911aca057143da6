//! Exams, and the learner's history of results.

use rusqlite::Connection;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Json, Phase, Purpose, Store, now};
use crate::error::Result;

/// The setting that holds the marks so far of an exam that is handed in and not closed.
const HANDED_IN: &str = "handed-in-exam";

#[derive(Debug, Clone)]
pub struct ExamRecord {
    pub id: i64,
    pub seed: u32,
    pub minutes: u32,
    /// The site that holds its credentials.
    pub site: String,
    /// The number of the task that the candidate is on.
    pub current: u32,
    /// `None` while it is being set up.
    pub started_at: Option<i64>,
}

/// One go at one lab.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Practice {
    pub lab: String,
    pub seed: u32,
    pub earned: u32,
    pub possible: u32,
    /// The time is not known for a task of an exam.
    pub seconds: Option<u32>,
    pub took_hint: bool,
    pub saw_solution: bool,
    pub at: i64,
}

fn add(connection: &Connection, result: &Practice) -> rusqlite::Result<()> {
    let Practice { lab, seed, earned, possible, at, seconds, took_hint, saw_solution } = result;
    let values = (lab, seed, earned, possible, at, seconds, took_hint, saw_solution);
    connection.execute("INSERT INTO practice VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values).map(drop)
}

/// Begins the removal of the exam's sites. There is one exam at a time, so they are all the sites with that purpose.
fn release_exam(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute("DELETE FROM settings WHERE name = ?", [HANDED_IN])?;
    let sql = "UPDATE sites SET phase = ? WHERE attempt IN (SELECT id FROM attempts WHERE purpose = ?)";
    connection.execute(sql, (Json(Phase::Leaving), Json(Purpose::Exam))).map(drop)
}

impl Store {
    pub fn add_exam(&self, seed: u32, minutes: u32, site: &str) -> Result<()> {
        self.execute("INSERT INTO exams VALUES (NULL, ?, ?, ?, 1, NULL, NULL)", (seed, minutes, site))
    }

    pub fn unfinished_exam(&self) -> Result<Option<ExamRecord>> {
        let sql = "SELECT id, seed, minutes, desk, current, started_at FROM exams WHERE marks IS NULL";
        let mut found = self.rows(sql, [], |row| {
            Ok(ExamRecord {
                id: row.get(0)?,
                seed: row.get(1)?,
                minutes: row.get(2)?,
                site: row.get(3)?,
                current: row.get(4)?,
                started_at: row.get(5)?,
            })
        })?;
        Ok(found.pop())
    }

    pub fn add_exam_task(&self, exam: i64, number: u32, task: &impl Serialize) -> Result<()> {
        self.execute("INSERT INTO exam_tasks VALUES (?, ?, ?, 0)", (exam, number, Json(task)))
    }

    /// The exam's tasks in order, each with whether it is flagged.
    pub fn exam_tasks<T: DeserializeOwned>(&self, exam: i64) -> Result<Vec<(T, bool)>> {
        let sql = "SELECT task, is_flagged FROM exam_tasks WHERE exam = ? ORDER BY number";
        self.rows(sql, [exam], |row| Ok((row.get::<_, Json<T>>(0)?.0, row.get(1)?)))
    }

    pub fn start_exam(&self, exam: i64) -> Result<()> {
        self.execute("UPDATE exams SET started_at = ? WHERE id = ?", (now(), exam))
    }

    pub fn turn_to_task(&self, exam: i64, number: u32) -> Result<()> {
        self.execute("UPDATE exams SET current = ? WHERE id = ?", (number, exam))
    }

    pub fn flag_task(&self, exam: i64, number: u32, is_flagged: bool) -> Result<()> {
        self.execute("UPDATE exam_tasks SET is_flagged = ? WHERE exam = ? AND number = ?", (is_flagged, exam, number))
    }

    pub fn hand_in_exam(&self, marks: &impl Serialize) -> Result<()> {
        self.set_setting(HANDED_IN, marks)
    }

    pub fn handed_in_exam<T: DeserializeOwned>(&self) -> Result<Option<T>> {
        self.setting(HANDED_IN)
    }

    /// Keeps the marks and the results, and begins the removal of the exam's sites, all or nothing.
    pub fn finish_exam(&self, exam: i64, marks: &impl Serialize, results: &[Practice]) -> Result<()> {
        self.atomically(|connection| {
            connection.execute("UPDATE exams SET marks = ? WHERE id = ?", (Json(marks), exam))?;
            results.iter().try_for_each(|result| add(connection, result))?;
            release_exam(connection)
        })
    }

    /// Forgets the unfinished exam, and begins the removal of its sites.
    pub fn discard_exam(&self) -> Result<()> {
        self.atomically(|connection| {
            connection.execute("DELETE FROM exams WHERE marks IS NULL", [])?;
            release_exam(connection)
        })
    }

    /// The marks of every finished exam, oldest first.
    pub fn exam_marks<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let sql = "SELECT marks FROM exams WHERE marks IS NOT NULL ORDER BY id";
        self.rows(sql, [], |row| Ok(row.get::<_, Json<T>>(0)?.0))
    }

    pub fn add_practice(&self, result: &Practice) -> Result<()> {
        self.with(|connection| add(connection, result))
    }

    /// The results of drills and exams, and of every lab that the learner has finished, oldest first.
    pub fn history(&self) -> Result<Vec<Practice>> {
        let sql = r#"SELECT lab, seed, earned, possible, seconds, took_hint, saw_solution, at FROM practice
            UNION ALL SELECT lab, seed, (SELECT coalesce(sum(earned), 0) FROM results WHERE attempt = id), possible,
                (SELECT sum(seconds) FROM results WHERE attempt = id),
                EXISTS (SELECT 1 FROM helps WHERE attempt = id AND kind = '"hint"'),
                EXISTS (SELECT 1 FROM helps WHERE attempt = id AND kind = '"solution"'), finished_at
            FROM attempts WHERE purpose = ? AND finished_at IS NOT NULL ORDER BY 8"#;
        self.rows(sql, [Json(Purpose::Learner)], |row| {
            Ok(Practice {
                lab: row.get(0)?,
                seed: row.get(1)?,
                earned: row.get(2)?,
                possible: row.get(3)?,
                seconds: row.get(4)?,
                took_hint: row.get(5)?,
                saw_solution: row.get(6)?,
                at: row.get(7)?,
            })
        })
    }
}
