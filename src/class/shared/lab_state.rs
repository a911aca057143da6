//! What a learner in a shared class sees of their lab, and may ask of the server that runs it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::class::protocol::Graded;
use crate::engine::Attempt;
use crate::error::Error;
use crate::lab::Rendered;
use crate::store::AttemptRecord;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LabState {
    #[serde(rename = "seat")]
    pub current: Option<CurrentLab>,
    pub status: Status,
    pub graded: Option<Graded>,
    pub timeline: Vec<String>,
    /// The gradings that passed this attempt's steps, in order.
    pub passed: Vec<Graded>,
    /// Markdown: the help that the instructor has released for this step.
    pub handout: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// What the server is waiting for.
    Busy(String),
    /// Grading is live, or the lab is finished, or there is none.
    Ready,
    Locked,
    /// Why nothing can be judged.
    Trouble(String),
}

impl Default for Status {
    fn default() -> Self {
        Self::Busy("Looking for your lab".to_owned())
    }
}

pub fn no_lab() -> Error {
    Error::input("no lab is running").hint("`podlab` starts the class's next lab")
}

/// An attempt, without anything that would give its answers away.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CurrentLab {
    pub record: AttemptRecord,
    pub namespace: String,
    pub outline: Rendered,
    #[serde(default, rename = "hasFiles")]
    pub has_files: bool,
    /// Where they are on the server, which alone knows.
    #[serde(skip)]
    pub folder: PathBuf,
}

impl CurrentLab {
    pub fn of(attempt: &Attempt) -> Self {
        let outline = Rendered::outline(&attempt.lab, attempt.pictures(), attempt.record.is_finished);
        let (record, namespace) = (attempt.record.clone(), attempt.site.namespace.clone());
        Self { record, namespace, outline, has_files: !attempt.lab.files.is_empty(), folder: attempt.folder() }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "act", rename_all = "camelCase")]
pub enum LabCommand {
    /// Goes on with an unfinished attempt at this lab, or else begins one.
    Open {
        lab: String,
    },
    Reset,
    Stop,
    Answer {
        text: String,
    },
    Hint,
    Solution,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Reply {
    /// Markdown: a hint, a solution, or what a right answer teaches.
    pub text: String,
    pub is_right: bool,
}

/// What a learner's kubeconfig is made from.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Credentials {
    pub server_name: String,
    pub authority: String,
    pub token: String,
    pub namespace: Option<String>,
}
