//! All that a front end shows of a learner's labs.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use crate::check::Verdict;
use crate::class::Graded;
use crate::engine::{Attempt, Conditions, Report, Score};
use crate::error::{Error, Result};
use crate::exam::{AssignedTask, Domain, Exam};
use crate::lab::{Lab, Pictures};
use crate::store::AttemptRecord;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct View {
    pub lab: Option<LabView>,
    #[serde(serialize_with = "with_pending_checks")]
    pub report: Option<Report>,
    /// What the cluster has just done.
    pub timeline: Vec<String>,
    pub status: Status,
    /// The latest news of what the tutor is busy with.
    pub detail: Option<String>,
    /// Markdown: the help that an instructor has released for this step.
    pub handout: String,
    /// It only grows, so a front end that misses a view misses none of these.
    pub news: Vec<News>,
    pub class: Option<ClassView>,
    pub drill: Option<DrillView>,
    pub exam: Option<ExamView>,
    pub allowed: Vec<Action>,
    /// What to tell a learner who leaves now.
    pub farewell: Option<String>,
    /// Only `Activities` sets this, and the next two.
    pub is_active: bool,
    /// Markdown: the hints and the solution that have been given for this step.
    pub help: Vec<String>,
    pub ending: Option<Ending>,
}

/// How the last activity ended.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    Farewell(String),
    Failure(Error),
    Drill(Vec<DrillResult>),
    /// `is_open` while some tasks are still to be judged.
    #[serde(rename_all = "camelCase")]
    Exam {
        summary: String,
        is_open: bool,
    },
}

/// A lab at its current step, without anything that would give an answer away.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LabView {
    pub record: AttemptRecord,
    pub namespace: String,
    pub conditions: Conditions,
    pub title: String,
    /// Counting from 1.
    pub step_number: usize,
    pub step_count: usize,
    /// Markdown: the step's task, or the debrief once the lab is finished.
    pub text: String,
    #[serde(skip)]
    pub pictures: Pictures,
    pub questions: Vec<Question>,
    pub docs: Option<String>,
    /// Where the learner's shell finds its files.
    pub folder: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Question {
    /// Among the checks of the step's report.
    pub position: usize,
    pub says: String,
    pub choices: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// With what the tutor is doing.
    Busy(String),
    Ready,
    /// With what somebody else has to do first.
    Waiting(String),
    /// The instructor has locked the lab, so it is not graded.
    Locked,
    /// With why nothing can be judged.
    Trouble(Error),
}

/// Something to tell the learner once.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum News {
    Passed(Report),
    Finished(AttemptRecord),
    Message(String),
    Handout(String),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClassView {
    pub is_hand_up: bool,
    /// In the help queue, once the server has said.
    pub place: Option<usize>,
    pub is_cut_off: bool,
    /// From the instructor, until they are dismissed.
    pub messages: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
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

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DrillResult {
    pub lab: String,
    pub domain: Domain,
    pub score: Score,
    pub seconds: u32,
    pub target_seconds: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ExamView {
    pub seed: u32,
    pub deadline: Option<Timestamp>,
    pub current: u32,
    pub tasks: Vec<AssignedTask>,
    pub flagged: Vec<u32>,
}

/// A kind of command that a front end may offer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    Answer,
    Hint,
    Why,
    Top,
    Solution,
    Reset,
    Labs,
    Next,
    Back,
    Flag,
    Finish,
    Hand,
    Dismiss,
}

fn with_pending_checks<S: Serializer>(report: &Option<Report>, serializer: S) -> Result<S::Ok, S::Error> {
    report.clone().map(Graded::from).serialize(serializer)
}

impl Default for Status {
    fn default() -> Self {
        Self::Busy("Looking for your lab".to_owned())
    }
}

impl LabView {
    pub fn of(attempt: &Attempt) -> Result<Self> {
        let lab = Self::new(
            attempt.record.clone(),
            &attempt.site.namespace,
            &attempt.lab,
            attempt.pictures(),
            attempt.conditions()?,
        )?;
        Ok(Self { folder: Some(attempt.folder()), ..lab })
    }

    pub fn new(
        record: AttemptRecord,
        namespace: &str,
        lab: &Lab,
        pictures: &Pictures,
        conditions: Conditions,
    ) -> Result<Self> {
        let index = lab.steps.iter().position(|step| step.id == record.step).unwrap_or(0);
        let step = lab.steps.get(index).ok_or_else(|| Error::environment("the class sent a lab with no steps"))?;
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
        Ok(Self {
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
            folder: None,
        })
    }
}

impl DrillView {
    pub fn seconds(&self) -> Option<u32> {
        self.handed_in_after.or_else(|| u32::try_from(Timestamp::now().duration_since(self.began?).as_secs()).ok())
    }
}

impl ExamView {
    pub fn of(exam: &Exam) -> Self {
        let tasks = exam.assigned_tasks.clone();
        let flagged = tasks.iter().filter(|task| task.is_flagged).map(|task| task.number).collect();
        Self { seed: exam.record.seed, deadline: exam.deadline(), current: exam.record.current, tasks, flagged }
    }

    pub fn task(&self) -> Option<&AssignedTask> {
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

    pub fn allows(&self, action: Action) -> bool {
        self.allowed.contains(&action)
    }

    pub(super) fn allowed_now(&self) -> Vec<Action> {
        use Action::{Answer, Back, Dismiss, Finish, Flag, Hand, Hint, Labs, Next, Reset, Solution, Top, Why};
        if self.exam.is_some() {
            return vec![Top, Labs, Flag, Back, Next, Finish];
        }
        let (is_working, is_busy) = (self.is_working(), matches!(self.status, Status::Busy(_)));
        let rules: [(&[Action], bool); 6] = [
            (&[Answer], is_working && self.open_question().is_some()),
            (&[Hint, Why, Top, Solution, Reset], is_working),
            (&[Labs], self.lab.is_some() && self.drill.is_none()),
            (&[Next], self.is_over() || is_working && self.drill.is_some() && !is_busy),
            (&[Hand], self.class.is_some()),
            (&[Dismiss], self.class.as_ref().is_some_and(|class| !class.messages.is_empty())),
        ];
        rules.into_iter().filter(|(_, holds)| *holds).flat_map(|(actions, _)| actions).copied().collect()
    }

    pub(super) fn clear_lab(&mut self) {
        (self.lab, self.report, self.timeline, self.handout) = Default::default();
    }

    pub(super) fn note_pass(&mut self, report: Report, record: &AttemptRecord) {
        self.news.push(News::Passed(report));
        self.news.extend(record.is_finished.then(|| News::Finished(record.clone())));
    }
}
