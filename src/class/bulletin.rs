//! What the instructor has decided, as one learner sees it, and what follows for their labs, hints and solutions.

use serde::{Deserialize, Serialize};

use super::syllabus::{Released, Syllabus, Topic};
use crate::engine::{Attempt, Hinted};
use crate::error::{Error, Result};
use crate::text::joined;

/// The help that a learner gets only once the instructor has released it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Withheld {
    Nothing,
    #[default]
    Solutions,
    HintsAndSolutions,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// Counting from 1, across the class.
    pub number: u32,
    pub text: String,
    /// One learner, or else everyone.
    pub to: Option<u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Bulletin {
    pub labs: Syllabus,
    pub withheld: Withheld,
    /// The latest few, oldest first.
    pub messages: Vec<Message>,
    /// In the help queue, counting from 1.
    pub place: Option<usize>,
    /// The labs that the server knows this learner to have finished.
    pub finished: Vec<String>,
    /// Why this learner's class is over, if it is.
    pub farewell: Option<String>,
    /// Changes when the instructor's own lab files do. Empty if there are none.
    pub edition: String,
}

impl Bulletin {
    pub fn topic(&self, lab: &str) -> Option<&Topic> {
        self.labs.iter().find(|topic| topic.id == lab)
    }

    pub fn is_locked(&self, lab: &str) -> bool {
        self.topic(lab).is_some_and(|topic| !topic.is_open)
    }

    pub fn require_open(&self, lab: &str) -> Result<()> {
        let ids = || self.labs.iter().map(|topic| topic.id.as_str());
        match self.topic(lab) {
            Some(topic) if topic.is_open => Ok(()),
            Some(_) => Err(Error::input(format!("the instructor has locked {lab}"))
                .hint("`podlab class status` shows what is open")),
            None => Err(Error::input(format!("`{lab}` is not one of the class's labs"))
                .suggest(lab, ids())
                .hint(format!("they are {}", joined(ids(), ", ")))),
        }
    }

    pub fn released(&self, attempt: &Attempt) -> Released {
        let stage = self.topic(&attempt.record.lab).and_then(|topic| topic.stage(&attempt.record.step));
        stage.map(|stage| stage.released).unwrap_or_default()
    }

    /// Markdown: what has been released for the attempt's step. Empty if nothing has.
    pub fn handout(&self, attempt: &Attempt) -> Result<String> {
        let released = if attempt.record.is_finished { Released::default() } else { self.released(attempt) };
        let hints = (1..).zip(&attempt.step().hints).take(released.hints);
        let mut parts: Vec<String> =
            hints.map(|(number, hint)| format!("**Hint {number}, from your instructor.** {}", hint.text)).collect();
        if released.solution {
            parts.push(format!("**Your instructor has released the solution.**\n\n{}", attempt.solution_text()?));
        }
        // The newest first, since a small screen shows only the top.
        Ok(joined(parts.iter().rev(), "\n\n"))
    }

    /// Markdown: the next hint, or where hints are withheld those that have been released.
    pub fn hint(&self, attempt: &Attempt) -> Result<String> {
        if self.withheld != Withheld::HintsAndSolutions {
            return Ok(Hinted::markdown(attempt.hint()?.as_ref()));
        }
        Some(self.handout(attempt)?).filter(|text| !text.is_empty()).ok_or_else(|| not_yet("a hint"))
    }

    pub fn solution(&self, attempt: &Attempt) -> Result<String> {
        if self.withheld != Withheld::Nothing && !self.released(attempt).solution {
            return Err(not_yet("the solution"));
        }
        attempt.solution()
    }
}

fn not_yet(what: &str) -> Error {
    Error::input(format!("the instructor has not released {what} for this step"))
        .hint("ask for help: i on the guided screen, or `podlab class hand`")
}
