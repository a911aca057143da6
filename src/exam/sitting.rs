//! The exam under way: its clock, its tasks, and where the candidate is. All of it is in the store.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Domain, Marks};
use crate::engine::{Attempt, ExamSite, Home};
use crate::error::{Error, Result};
use crate::paths::Lock;
use crate::store::{ExamRecord, Site};

/// One task of the exam.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AssignedTask {
    pub number: u32,
    pub lab: String,
    pub seed: u32,
    pub title: String,
    pub domain: Domain,
    pub(super) site: String,
    /// Why it could not be set up.
    pub problem: Option<String>,
    /// The report needs this if the task's site is gone. An exam that an earlier podlab stored has none.
    #[serde(default)]
    pub(super) paper: Option<Paper>,
    #[serde(skip)]
    pub is_flagged: bool,
}

/// What the report shows of a task, whatever became of it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Paper {
    pub text: String,
    pub solution: String,
    pub docs: Option<String>,
}

impl Paper {
    pub fn of(attempt: &Attempt) -> Self {
        let step = attempt.step();
        let solution = step.solutions.first().map(|it| it.run.clone()).unwrap_or_default();
        Self { text: step.text.clone(), solution, docs: attempt.lab.docs.clone() }
    }
}

pub struct Exam<'a> {
    pub(super) home: &'a Home,
    pub record: ExamRecord,
    pub assigned_tasks: Vec<AssignedTask>,
    /// The marks so far, once it has been handed in and some of it is unjudged.
    pub handed_in: Option<Marks>,
}

#[derive(Serialize, Deserialize)]
struct HandedIn {
    format: u32,
    marks: Marks,
}

const HANDED_IN_FORMAT: u32 = 1;

/// This lock is held while an exam is set up or graded.
pub(super) fn lock_path(home: &Home) -> std::path::PathBuf {
    home.settings.paths.home.join("exam.lock")
}

impl<'a> Exam<'a> {
    /// The unfinished exam. One whose setup was cut short is discarded, for the next sweep to remove.
    pub fn open(home: &'a Home) -> Result<Option<Self>> {
        let mut record = home.store.unfinished_exam()?;
        if record.as_ref().is_some_and(|exam| exam.started_at.is_none())
            && let Some(_lock) = Lock::try_take(&lock_path(home))?
        {
            // Read again under the lock, since its setup may just have ended well.
            record = home.store.unfinished_exam()?;
            if record.take_if(|exam| exam.started_at.is_none()).is_some() {
                home.store.discard_exam()?;
            }
        }
        let Some(record) = record else { return Ok(None) };
        let assigned_tasks = home
            .store
            .exam_tasks(record.id)?
            .into_iter()
            .map(|(assigned, is_flagged)| AssignedTask { is_flagged, ..assigned });
        let handed_in = home.store.handed_in_exam::<HandedIn>()?.filter(|stored| stored.marks.id == record.id);
        if handed_in.as_ref().is_some_and(|stored| stored.format != HANDED_IN_FORMAT) {
            return Err(Error::environment("a later podlab has graded part of this exam").hint("upgrade podlab"));
        }
        Ok(Some(Self {
            home,
            assigned_tasks: assigned_tasks.collect(),
            record,
            handed_in: handed_in.map(|stored| stored.marks),
        }))
    }

    pub(super) fn hand_in(&self, marks: &Marks) -> Result<()> {
        self.home.store.hand_in_exam(&HandedIn { format: HANDED_IN_FORMAT, marks: marks.clone() })
    }

    pub fn length(&self) -> Duration {
        Duration::from_mins(self.record.minutes.into())
    }

    /// `None` while it is being set up.
    pub fn deadline(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.record.started_at?).ok()?.checked_add(self.length()).ok()
    }

    pub fn time_left(&self) -> Option<Duration> {
        Some(self.deadline()?.duration_since(Timestamp::now()).try_into().unwrap_or_default())
    }

    pub fn is_overdue(&self) -> bool {
        self.time_left() == Some(Duration::ZERO)
    }

    pub fn assigned(&self, number: u32) -> Result<&AssignedTask> {
        self.assigned_tasks.iter().find(|assigned| assigned.number == number).ok_or_else(|| {
            Error::input(format!("there is no task {number}"))
                .hint(format!("they run from 1 to {}", self.assigned_tasks.len()))
        })
    }

    pub(super) fn turn_to(&mut self, number: u32) -> Result<()> {
        self.record.current = self.assigned(number)?.number;
        self.home.store.turn_to_task(self.record.id, number)
    }

    /// Returns whether it is flagged now.
    pub fn toggle_flag(&self, number: u32) -> Result<bool> {
        let is_flagged = !self.assigned(number)?.is_flagged;
        self.home.store.flag_task(self.record.id, number, is_flagged).map(|()| is_flagged)
    }

    pub(super) fn site(&self, id: &str) -> Result<Option<Site>> {
        Ok(self.home.store.sites()?.into_iter().map(|(site, _)| site).find(|site| site.id == id))
    }

    fn site_on_cluster(&self, id: &str) -> Result<Site> {
        self.site(id)?.ok_or_else(|| {
            Error::environment("the exam's cluster has been deleted").hint("`podlab exam abandon` ends the exam")
        })
    }

    pub fn exam_site(&self) -> Result<ExamSite<'a>> {
        Ok(ExamSite { home: self.home, site: self.site_on_cluster(&self.record.site)? })
    }

    pub fn attempt(&self, assigned: &AssignedTask) -> Result<Attempt> {
        Attempt::load(self.home, self.site_on_cluster(&assigned.site)?)
    }

    pub fn current_attempt(&self) -> Result<Attempt> {
        self.attempt(self.assigned(self.record.current)?)
    }
}
