//! The labs of a class, as far as the server and its pages need to know them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::catalog::Listed;
use crate::error::Result;
use crate::lab::{Lab, Step};

pub type Syllabus = Vec<ClassLab>;

/// One lab of a class, and whether it is open.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ClassLab {
    pub id: String,
    pub title: String,
    pub is_open: bool,
    pub steps: Vec<ClassStep>,
}

/// One step, and the help that the instructor has released for it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ClassStep {
    pub id: String,
    pub possible: u32,
    pub hints: usize,
    pub questions: Vec<Question>,
    pub released: Released,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Released {
    /// How many of the hints are released, from the first on.
    pub hints: usize,
    pub solution: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "ClassQuestion"))]
pub struct Question {
    pub position: usize,
    pub ask: String,
    pub choices: Vec<String>,
}

impl ClassLab {
    /// The lab's title and questions are worded as for seed 0.
    pub fn of(listed: &Listed, is_open: bool) -> Result<Self> {
        let lab = listed.example(0)?;
        Ok(Self {
            id: listed.id().to_owned(),
            is_open,
            steps: lab.steps.iter().map(ClassStep::of).collect(),
            title: lab.title,
        })
    }

    pub fn step(&self, id: &str) -> Option<&ClassStep> {
        self.steps.iter().find(|class_step| class_step.id == id)
    }

    pub fn possible(&self) -> u32 {
        self.steps.iter().map(|class_step| class_step.possible).sum()
    }

    /// Whether results from `lab` would mean the same.
    pub fn matches(&self, lab: &Lab) -> bool {
        let theirs = lab.steps.iter().map(|step| (&step.id, step.possible()));
        self.steps.iter().map(|class_step| (&class_step.id, class_step.possible)).eq(theirs)
    }
}

impl ClassStep {
    fn of(step: &Step) -> Self {
        let questions = step.checks.iter().enumerate().filter(|(_, check)| check.is_question());
        let questions = questions.map(|(position, check)| Question {
            position,
            ask: check.says(),
            choices: check.choices.iter().map(|choice| choice.written.clone()).collect(),
        });
        Self {
            id: step.id.clone(),
            possible: step.possible(),
            hints: step.hints.len(),
            questions: questions.collect(),
            released: Released::default(),
        }
    }
}

/// The files of those `labs` that are the instructor's own, which learners do not have.
pub fn own_files(labs: &[Listed], seed: u32) -> Result<LabFiles> {
    let mut files = LabFiles::new();
    for lab in labs.iter().filter(|lab| lab.entry.library.root().is_some()) {
        files.insert(lab.entry.path.clone(), lab.file.source.text.clone());
        let rendered = lab.rendered_example(seed)?;
        files.extend(lab.entry.library.texts(&rendered.lab()?.inputs())?);
        files.extend(rendered.pictures.0.into_iter().map(|(name, data)| (format!("manifests/{name}{PICTURE}"), data)));
    }
    Ok(files)
}

/// Ends the path of a file that is sent in Base64.
pub const PICTURE: &str = ".podlab-picture";

/// Files' texts, by their paths within a folder.
pub type LabFiles = BTreeMap<String, String>;
