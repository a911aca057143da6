//! What the instructor has decided, as one learner sees it.

use serde::{Deserialize, Serialize};

use super::syllabus::{ClassLab, Released, Syllabus};
use crate::error::{Error, Result};
use crate::remedy::Remedy;
use crate::text::joined;

/// The help that a learner gets only once the instructor has released it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "camelCase")]
pub enum Withheld {
    Nothing,
    #[default]
    Solutions,
    HintsAndSolutions,
}

/// The instructor's say in the help for one step.
#[derive(Debug, Clone, Copy)]
pub struct HelpRules {
    pub withheld: Withheld,
    pub released: Released,
}

impl HelpRules {
    /// The rules of a learner who is in no class.
    pub const FREE: Self = Self { withheld: Withheld::Nothing, released: Released { hints: 0, solution: false } };

    pub fn of(labs: &[ClassLab], withheld: Withheld, lab: &str, step: &str) -> Self {
        let step = labs.iter().find(|known| known.id == lab).and_then(|lab| lab.step(step));
        Self { withheld, released: step.map(|step| step.released).unwrap_or_default() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Message {
    /// The class's first message has the number 1.
    pub number: u32,
    pub text: String,
    /// The one learner whom the message is for. `None` is everyone.
    pub to: Option<u32>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Bulletin {
    pub labs: Syllabus,
    pub withheld: Withheld,
    /// The latest few messages, oldest first.
    pub messages: Vec<Message>,
    /// The learner's place in the help queue, where 1 is the front.
    pub place: Option<usize>,
    /// The labs that the server knows this learner to have finished.
    pub finished: Vec<String>,
    /// The labs in which they have saved work.
    #[serde(default)]
    pub holding_work: Vec<String>,
    /// Why this learner's class is over, if it is.
    pub farewell: Option<String>,
    /// Changes when the instructor's own lab files do. Empty if there are none.
    pub edition: String,
}

impl Bulletin {
    pub fn lab(&self, lab: &str) -> Option<&ClassLab> {
        self.labs.iter().find(|class_lab| class_lab.id == lab)
    }

    pub fn is_locked(&self, lab: &str) -> bool {
        self.lab(lab).is_some_and(|class_lab| !class_lab.is_open)
    }

    pub fn require_open(&self, lab: &str) -> Result<()> {
        let ids = || self.labs.iter().map(|class_lab| class_lab.id.as_str());
        match self.lab(lab) {
            Some(class_lab) if class_lab.is_open => Ok(()),
            Some(_) => Err(Error::input(format!("the instructor has locked {lab}")).remedy(Remedy::ChooseClassLab)),
            None => Err(Error::input(format!("`{lab}` is not one of the class's labs"))
                .suggest(lab, ids())
                .hint(format!("they are {}", joined(ids(), ", ")))),
        }
    }
}
