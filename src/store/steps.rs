//! What a learner did, step by step.

use serde::{Deserialize, Serialize};

use super::{AttemptRecord, Help, Json, Phase, Purpose, Site, Store, now};
use crate::error::Result;

const CLOCK_FORMAT: u32 = 1;
/// A podlab that grades live says so more often than this, unless it has gone or its computer sleeps.
const LONGEST_SILENCE_SECONDS: i64 = 90;

/// The time that an attempt had spent on a step when its site was last given up.
#[derive(Serialize, Deserialize)]
struct PausedClock {
    format: u32,
    step: String,
    seconds: u32,
}

/// When a podlab last said that it was grading an attempt live.
#[derive(Serialize, Deserialize)]
struct Watched {
    format: u32,
    /// `None` for a learner who works with single commands, whose clock runs between them.
    at: Option<i64>,
}

fn clock_setting(attempt: i64) -> String {
    format!("clock/{attempt}")
}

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

    /// Marks the site for removal, and pauses the clock of its attempt's step.
    pub fn give_up_site(&self, site: &Site) -> Result<()> {
        let is_timed = |(stored, purpose): &(Site, Purpose)| {
            stored.id == site.id && stored.phase == Phase::Ready && *purpose == Purpose::Learner
        };
        if self.sites()?.iter().any(is_timed) {
            self.wind_clock(site.attempt, false)?;
            let step = self.attempt(site.attempt)?.step;
            let clock = PausedClock { format: CLOCK_FORMAT, step, seconds: self.running_seconds(site.attempt)? };
            self.set_setting(&clock_setting(site.attempt), &clock)?;
        }
        self.set_phase(&site.id, Phase::Leaving)
    }

    /// Takes the time since a live podlab fell silent off the step's clock, and notes whether one `is_live` now.
    pub fn wind_clock(&self, attempt: i64, is_live: bool) -> Result<()> {
        let name = format!("watched/{attempt}");
        let last = self.setting::<Watched>(&name)?.and_then(|watched| watched.at);
        if last.is_some() || is_live {
            self.set_setting(&name, &Watched { format: CLOCK_FORMAT, at: is_live.then(now) })?;
        }
        let Some(silence) = last.map(|at| now() - at).filter(|it| *it > LONGEST_SILENCE_SECONDS) else { return Ok(()) };
        let sql = "UPDATE attempts SET step_started_at = min(step_started_at + ?, ?) WHERE id = ?";
        self.execute(sql, (silence, now(), attempt))
    }

    /// The time that the attempt spent on its current step before its last reset or stop.
    pub fn paused_seconds(&self, attempt: &AttemptRecord) -> Result<u32> {
        let clock = self.setting::<PausedClock>(&clock_setting(attempt.id))?;
        Ok(clock.filter(|clock| clock.step == attempt.step).map_or(0, |clock| clock.seconds))
    }

    /// The time spent on the current step of an attempt whose site is ready.
    pub fn running_seconds(&self, attempt: i64) -> Result<u32> {
        Ok(u32::try_from(now() - self.step_started_at(attempt)?).unwrap_or(0))
    }

    /// Time away from a lab, or waiting for it, does not count as time spent on it. Time before a reset or a stop does.
    pub fn restart_step_clock(&self, attempt: i64) -> Result<()> {
        let started_at = now() - i64::from(self.paused_seconds(&self.attempt(attempt)?)?);
        self.execute("UPDATE attempts SET step_started_at = ? WHERE id = ?", (started_at, attempt))
    }

    /// When the attempt's current step began.
    pub fn step_started_at(&self, attempt: i64) -> Result<i64> {
        let sql = "SELECT step_started_at FROM attempts WHERE id = ?";
        self.with(|connection| connection.query_row(sql, [attempt], |row| row.get(0)))
    }
}
