//! What the instructor has decided, as one learner sees it.

use serde::{Deserialize, Serialize};

use super::syllabus::{Released, Syllabus, Topic};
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

    pub fn released(&self, lab: &str, step: &str) -> Released {
        self.topic(lab).and_then(|topic| topic.stage(step)).map(|stage| stage.released).unwrap_or_default()
    }
}
