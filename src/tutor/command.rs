//! What a learner can ask of the tutor, and what it replies.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::catalogue::LabRow;
use crate::class::{Bulletin, Released};
use crate::diagnose::{Diagnosis, Usage};
use crate::engine::{Conditions, Diff, Report};
use crate::error::{Error, Result};
use crate::exam::Domain;

/// The number of tasks that a drill may have.
pub const DRILL_LENGTHS: RangeInclusive<i64> = 1..=100;
/// The number of minutes that an exam may last.
pub const EXAM_LENGTHS: RangeInclusive<i64> = 1..=1440;
pub const USUAL_EXAM_LENGTH: u32 = 120;

/// A lab, and where in it to begin.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Choice {
    pub lab: String,
    pub step: Option<String>,
    pub seed: Option<u32>,
    /// Begins anew, even if the lab holds work.
    #[serde(default)]
    pub fresh: bool,
}

impl Choice {
    pub fn of(lab: &str) -> Self {
        Self { lab: lab.to_owned(), step: None, seed: None, fresh: false }
    }

    pub fn is_plain(&self) -> bool {
        self.step.is_none() && self.seed.is_none() && !self.fresh
    }

    pub(super) fn require_plain_in_class(&self) -> Result<()> {
        let cause = format!("in a class, {} has the seed that you were given, and is done in order", self.lab);
        if self.is_plain() { Ok(()) } else { Err(Error::input(cause).hint("leave out --seed, --step and --fresh")) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct DrillOptions {
    pub domain: Option<Domain>,
    pub count: usize,
    #[serde(default)]
    pub conditions: Conditions,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase", default)]
pub struct ExamOptions {
    pub seed: Option<u32>,
    pub minutes: u32,
    pub is_strict: bool,
    pub has_control_planes: bool,
}

impl Default for ExamOptions {
    fn default() -> Self {
        Self { seed: None, minutes: USUAL_EXAM_LENGTH, is_strict: false, has_control_planes: true }
    }
}

/// Something that a learner does from a beginning to an end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Activity {
    /// The course or the class, from this lab or else from where the learner left it.
    Labs(Option<String>),
    /// This lab, and no other after it.
    Lab(Choice),
    /// The lab that is set up, and no other after it.
    Resume,
    Drill(DrillOptions),
    Exam(ExamOptions),
    /// The exam that is under way.
    Sitting,
    /// Hands the exam in, or judges what is left of it. `accept` closes it even with tasks unjudged.
    Marking {
        accept: bool,
    },
    Abandoning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ActivityKind {
    /// One lab leads to the next.
    Labs,
    OneLab,
    Drill,
    Exam,
}

impl Activity {
    pub fn kind(&self) -> ActivityKind {
        match self {
            Self::Labs(_) => ActivityKind::Labs,
            Self::Lab(_) | Self::Resume => ActivityKind::OneLab,
            Self::Drill(_) => ActivityKind::Drill,
            Self::Exam(_) | Self::Sitting | Self::Marking { .. } | Self::Abandoning => ActivityKind::Exam,
        }
    }

    /// The lab that the activity names as its first.
    pub fn choice(&self) -> Option<Choice> {
        match self {
            Self::Labs(lab) => lab.as_deref().map(Choice::of),
            Self::Lab(choice) => Some(choice.clone()),
            _ => None,
        }
    }
}

impl ActivityKind {
    pub fn is_of_labs(self) -> bool {
        matches!(self, Self::Labs | Self::OneLab)
    }
}

/// Names the help that an instructor had released for a step, when a front end showed it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Receipt {
    pub attempt: i64,
    pub step: String,
    pub released: Released,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Command {
    /// Takes the place of the activity that is under way. The reply comes at once, and the view shows the rest.
    Begin(Activity),
    /// Ends the activity, saves its work, and gives up the room that its lab takes on the cluster.
    Leave,
    /// Ends the activity, and leaves its lab and the learner's files as they are.
    Detach,
    /// Sets a lab up, in place of any other.
    Open(Choice),
    /// Waits until the current step is ready to be worked on.
    AwaitStep,
    /// Grades the step, and moves on if it passes. With `wait`, it keeps on until then.
    #[cfg_attr(test, ts(skip))]
    Check {
        wait: Option<Duration>,
    },
    Answer(String),
    Hint,
    Solution,
    /// Says that the learner has seen released help, which only then counts as taken.
    Shown(Receipt),
    Why,
    /// What the learner has changed in this step.
    Diff,
    Top,
    Reset,
    Stop {
        wait: bool,
    },
    Labs,
    /// Goes on from a finished lab, hands in a drill's task, or turns to an exam's next.
    Next,
    Back,
    /// Turns to this task of the exam, or else shows the current one.
    Task(Option<u32>),
    Flag(Option<u32>),
    /// Hands the exam in. `accept` closes it even with tasks unjudged.
    Finish {
        accept: bool,
    },
    /// Joins a class's help queue with this note. With an empty one, a hand that is up goes down.
    Hand(String),
    /// Takes the instructor's messages off the screen, up to the one with this number.
    Dismiss(u32),
}

/// A laptop in a shared class works out for itself the replies that cannot be read back.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Reply {
    /// The view shows what came of the command.
    Done,
    Markdown(String),
    Answered(Answered),
    Graded(Report),
    Diff(Diff),
    /// The lab that was running, if there was one.
    Stopped(Option<String>),
    #[serde(skip_deserializing)]
    Diagnosis(Diagnosis),
    #[serde(skip_deserializing)]
    Usage(Usage),
    #[serde(skip_deserializing)]
    Labs(Vec<LabRow>),
    ClassLabs(Bulletin),
    Flagged {
        number: u32,
        is_flagged: bool,
    },
    Hand {
        is_up: bool,
    },
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Answered {
    pub step: String,
    pub is_right: bool,
    /// What a right answer teaches.
    pub explanation: Option<String>,
    /// The step's next question, if it has another.
    pub next: Option<String>,
}
