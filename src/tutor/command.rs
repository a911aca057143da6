//! What a learner can ask of the tutor, and what it replies.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::standing::LabRow;
use crate::class::Bulletin;
use crate::diagnose::{Diagnosis, Usage};
use crate::engine::Report;

/// A lab, and where in it to begin.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Choice {
    pub lab: String,
    pub step: Option<String>,
    pub seed: Option<u32>,
}

impl Choice {
    pub fn of(lab: &str) -> Self {
        Self { lab: lab.to_owned(), step: None, seed: None }
    }

    pub fn is_plain(&self) -> bool {
        self.step.is_none() && self.seed.is_none()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Command {
    /// Sets a lab up, in place of any other.
    Open(Choice),
    /// Waits until the current step is ready to be worked on.
    AwaitStep,
    /// Grades the step, and moves on if it passes. With `wait`, it keeps on until then.
    Check {
        wait: Option<Duration>,
    },
    Answer(String),
    Hint,
    Solution,
    Why,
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
    /// Takes the instructor's messages off the screen.
    Dismiss,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Reply {
    /// The view shows what came of it.
    Done,
    Markdown(String),
    Answered(Answered),
    Graded(Report),
    /// The lab that was running, if there was one.
    Stopped(Option<String>),
    Diagnosis(Diagnosis),
    Usage(Usage),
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

#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Answered {
    pub step: String,
    pub is_right: bool,
    /// What a right answer teaches.
    pub explanation: Option<String>,
    /// The step's next question, if it has another.
    pub next: Option<String>,
}
