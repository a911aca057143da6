//! All that a front end shows of a learner's labs. It holds nothing that the learner may not see.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::command::{ActivityKind, Receipt};
use crate::check::Verdict;
use crate::class::{Graded, Message};
use crate::engine::{Attempt, Conditions, Report, Score};
use crate::error::{Error, Result};
use crate::exam::{AssignedTask, Domain, Exam};
use crate::lab::{Lab, Pictures};
use crate::store::AttemptRecord;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub state: State,
    pub activity: Option<ActivityKind>,
    pub lab: Option<LabView>,
    #[serde(serialize_with = "Graded::write", deserialize_with = "Graded::read")]
    pub report: Option<Report>,
    /// The gradings that passed the lab's earlier steps, in order.
    pub passed: Vec<Report>,
    /// What the cluster has just done.
    pub timeline: Vec<String>,
    /// With no activity, `Trouble` says why the last one failed.
    pub status: Status,
    /// The latest news of what the tutor is busy with.
    pub detail: Option<String>,
    /// The hints and the solution that the learner has seen for this step, in Markdown.
    pub help: Vec<String>,
    pub handout: Option<Handout>,
    /// The parts of the learner's work that leaving the lab would drop.
    #[serde(default)]
    pub unsaved: Vec<String>,
    pub class: Option<ClassView>,
    pub drill: Option<DrillView>,
    pub exam: Option<ExamView>,
    pub ending: Option<Ending>,
}

/// How far the activity has come.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum State {
    #[default]
    Idle,
    Preparing,
    Working,
    /// The activity has ended, and its cleanup waits until a terminal's screen has been given back.
    Over,
    Closing,
}

/// How the last activity ended.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Ending {
    /// The lab is removed, and the learner's work is saved.
    Paused,
    /// The lab is still on its cluster.
    LeftInPlace,
    /// The one lab that was asked for is finished.
    LabDone,
    Farewell(String),
    Drill(Vec<DrillResult>),
    /// The exam's clock runs on.
    ExamGoesOn,
    /// `is_open` while some tasks are still to be judged.
    Exam {
        summary: String,
        is_open: bool,
    },
    /// `strays` names what the exam left outside its tasks.
    ExamAbandoned {
        strays: Vec<String>,
    },
}

/// Help that the instructor has released, and that the learner has yet to see.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Handout {
    /// The hints and the solution in Markdown, the oldest first.
    pub texts: Vec<String>,
    /// A front end sends this back in `Command::Shown`, once the texts are on its screen.
    pub receipt: Receipt,
}

/// A lab at its current step, without anything that would give an answer away.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LabView {
    pub record: AttemptRecord,
    pub namespace: String,
    pub conditions: Conditions,
    pub title: String,
    /// The first step has the number 1.
    pub step_number: usize,
    pub step_count: usize,
    /// The step's task in Markdown, or the debrief once the lab is finished.
    pub text: String,
    pub pictures: Pictures,
    pub questions: Vec<Question>,
    pub docs: Option<String>,
    /// Whether the lab gives the learner files.
    pub has_files: bool,
    /// Where the lab's files are. A path means nothing on another machine, so it is never sent.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Question {
    /// The question's place among the checks of the step's report.
    pub position: usize,
    pub says: String,
    pub choices: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// Says what the tutor is doing.
    Busy(String),
    Ready,
    /// Says what somebody else has to do first.
    Waiting(String),
    /// The instructor has locked the lab, so it is not graded.
    Locked,
    /// Says why nothing can be judged.
    Trouble(Error),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ClassView {
    pub is_hand_up: bool,
    /// The learner's place in the help queue, once the server has said.
    pub place: Option<usize>,
    pub is_cut_off: bool,
    /// The instructor's messages, until they are dismissed.
    pub messages: Vec<Message>,
    /// Changes whenever the class's list of labs does.
    pub labs_tag: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct DrillView {
    pub number: usize,
    pub of: usize,
    pub target_seconds: u32,
    /// `None` until the task is set up.
    pub began: Option<Timestamp>,
    /// The time that a blind task had taken when it was handed in.
    pub handed_in_after: Option<u32>,
    pub results: Vec<DrillResult>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct DrillResult {
    pub lab: String,
    pub domain: Domain,
    pub score: Score,
    pub seconds: u32,
    pub target_seconds: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct ExamView {
    pub seed: u32,
    pub deadline: Option<Timestamp>,
    pub current: u32,
    pub tasks: Vec<ExamTask>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ExamTask {
    pub number: u32,
    pub title: String,
    pub domain: Domain,
    pub is_flagged: bool,
    /// Why the task could not be set up.
    pub problem: Option<String>,
}

impl Default for Status {
    fn default() -> Self {
        Self::Busy("Looking for your lab".to_owned())
    }
}

impl Handout {
    /// One text with the newest help first, since a small screen shows only the top.
    pub fn newest_first(&self) -> String {
        crate::text::joined(self.texts.iter().rev(), "\n\n")
    }
}

impl LabView {
    pub fn of(attempt: &Attempt) -> Result<Self> {
        let conditions = attempt.conditions()?;
        let lab =
            Self::new(attempt.record.clone(), &attempt.site.namespace, &attempt.lab, attempt.pictures(), conditions);
        Ok(Self { folder: Some(attempt.folder().to_owned()), ..lab })
    }

    pub fn new(record: AttemptRecord, namespace: &str, lab: &Lab, pictures: &Pictures, conditions: Conditions) -> Self {
        let index = lab.steps.iter().position(|step| step.id == record.step).unwrap_or(0);
        let step = &lab.steps[index];
        let asked = step.checks.iter().enumerate().filter(|(_, check)| check.is_question());
        let questions = asked.map(|(position, check)| Question {
            position,
            says: check.says(),
            choices: check.choices.iter().map(ToString::to_string).collect(),
        });
        let text = match (record.is_finished, conditions.is_strict) {
            (true, _) => lab.debrief.clone(),
            (false, true) => format!("This task's namespace is `{namespace}`.\n\n{}", step.text),
            (false, false) => step.text.clone(),
        };
        Self {
            record,
            namespace: namespace.to_owned(),
            conditions,
            title: lab.title.clone(),
            step_number: index + 1,
            step_count: lab.steps.len(),
            pictures: pictures.shown_in([text.as_str()]),
            text,
            questions: questions.collect(),
            docs: lab.docs.clone(),
            has_files: !lab.files.is_empty(),
            folder: None,
        }
    }
}

impl DrillView {
    pub fn seconds(&self) -> Option<u32> {
        self.handed_in_after.or_else(|| u32::try_from(Timestamp::now().duration_since(self.began?).as_secs()).ok())
    }
}

impl ExamView {
    pub fn of(exam: &Exam) -> Self {
        let task = |task: &AssignedTask| ExamTask {
            number: task.number,
            title: task.title.clone(),
            domain: task.domain,
            is_flagged: task.is_flagged,
            problem: task.problem.clone(),
        };
        let tasks = exam.assigned_tasks.iter().map(task).collect();
        Self { seed: exam.record.seed, deadline: exam.deadline(), current: exam.record.current, tasks }
    }

    pub fn task(&self) -> Option<&ExamTask> {
        self.tasks.iter().find(|task| task.number == self.current)
    }

    pub fn seconds_left(&self) -> u32 {
        let left = self.deadline.map(|deadline| deadline.duration_since(Timestamp::now()).as_secs());
        left.and_then(|left| u32::try_from(left).ok()).unwrap_or(0)
    }
}

impl View {
    pub fn is_finished(&self) -> bool {
        self.lab.as_ref().is_some_and(|lab| lab.record.is_finished)
    }

    fn is_handed_in(&self) -> bool {
        self.drill.as_ref().is_some_and(|drill| drill.handed_in_after.is_some())
    }

    /// Whether the lab on show wants nothing more of the learner than to go on.
    pub fn is_over(&self) -> bool {
        self.is_finished() || self.is_handed_in()
    }

    pub fn is_working(&self) -> bool {
        self.lab.is_some() && !self.is_over()
    }

    pub fn is_blind(&self) -> bool {
        self.lab.as_ref().is_some_and(|lab| lab.conditions.is_blind) && !self.is_handed_in()
    }

    /// The report, if its checks are for the learner to see now.
    pub fn checks(&self) -> Option<&Report> {
        self.report.as_ref().filter(|_| self.lab.is_some() && !self.is_blind() && !self.is_finished())
    }

    pub fn open_question(&self) -> Option<&Question> {
        let checks = &self.report.as_ref()?.checks;
        let is_open =
            |question: &&Question| checks.get(question.position).is_some_and(|it| it.verdict != Verdict::Pass);
        self.lab.as_ref()?.questions.iter().find(is_open)
    }

    /// The gradings that have passed steps of this attempt since the view was `before`.
    pub fn passed_since(&self, before: &Self) -> &[Report] {
        let attempt = |view: &Self| view.lab.as_ref().map(|lab| lab.record.id);
        self.passed.get(before.passed.len()..).filter(|_| attempt(self) == attempt(before)).unwrap_or_default()
    }

    /// What podlab is waiting for, or why it cannot judge.
    pub fn status_text(&self) -> Option<String> {
        Some(match (&self.status, &self.detail) {
            (Status::Ready, _) => return None,
            (Status::Busy(what), Some(detail)) => format!("{what}… {detail}"),
            (Status::Busy(what) | Status::Waiting(what), _) => format!("{what}…"),
            (Status::Locked, _) => "The instructor has locked this lab.".to_owned(),
            (Status::Trouble(why), _) if self.lab.is_none() => why.cause.clone(),
            (Status::Trouble(why), _) => format!("{why}. That is no mistake of yours"),
        })
    }

    pub(super) fn clear_lab(&mut self) {
        self.lab = None;
        self.report = None;
        self.handout = None;
        self.passed.clear();
        self.timeline.clear();
        self.help.clear();
        self.unsaved.clear();
    }
}
