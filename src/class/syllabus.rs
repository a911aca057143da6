//! The labs of a class, as far as the server and its pages need to know them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::catalog::Listed;
use crate::error::Result;
use crate::lab::{Lab, Step};

pub type Syllabus = Vec<Topic>;

/// One lab.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Topic {
    pub id: String,
    pub title: String,
    pub is_open: bool,
    pub steps: Vec<Stage>,
}

/// One step, and the help that the instructor has released for it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stage {
    pub id: String,
    pub possible: u32,
    pub hints: usize,
    pub questions: Vec<Question>,
    pub released: Released,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Released {
    /// The first this many.
    pub hints: usize,
    pub solution: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    pub position: usize,
    pub ask: String,
    pub choices: Vec<String>,
}

impl Topic {
    /// Its wording is that of seed 0.
    pub fn of(listed: &Listed, is_open: bool) -> Result<Self> {
        let lab = listed.example(0)?;
        Ok(Self {
            id: listed.id().to_owned(),
            is_open,
            steps: lab.steps.iter().map(Stage::of).collect(),
            title: lab.title,
        })
    }

    pub fn stage(&self, id: &str) -> Option<&Stage> {
        self.steps.iter().find(|stage| stage.id == id)
    }

    pub fn possible(&self) -> u32 {
        self.steps.iter().map(|stage| stage.possible).sum()
    }

    /// Whether results from `lab` would mean the same.
    pub fn matches(&self, lab: &Lab) -> bool {
        let theirs = lab.steps.iter().map(|step| (&step.id, step.possible()));
        self.steps.iter().map(|stage| (&stage.id, stage.possible)).eq(theirs)
    }
}

impl Stage {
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

/// By path within a folder of labs.
pub type LabFiles = BTreeMap<String, String>;
