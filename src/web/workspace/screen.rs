//! The tutor's view and replies, as the page takes them. It leaves out whatever the learner is not to see yet.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};

use crate::book::illustrated;
use crate::check::Verdict;
use crate::class::Graded;
use crate::engine::Report;
use crate::exam::Domain;
use crate::lab::Pictures;
use crate::tutor::{
    Action, ClassView, DrillView, Ending, ExamView, LabRow, LabView, News, Question, Reply, Status, View,
};
use crate::ui::{markdown, step, why};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Screen {
    now: Timestamp,
    is_active: bool,
    status: Status,
    detail: Option<String>,
    allowed: Vec<Action>,
    lab: Option<Lab>,
    checks: Option<Graded>,
    question: Option<Question>,
    timeline: Vec<String>,
    help: Vec<Text>,
    /// The step that was passed just before this one.
    passed: Option<Report>,
    class: Option<ClassView>,
    drill: Option<DrillView>,
    exam: Option<Exam>,
    ending: Option<Ending>,
    #[serde(flatten)]
    standing: Standing,
}

/// What the workspace knows, and its tutor does not.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Standing {
    pub terminals: Vec<u32>,
    /// The instructor sees the terminal.
    pub is_watched: bool,
    pub is_closed: bool,
}

/// A lab's Markdown, as HTML in which its own markup stays text.
#[derive(Serialize)]
struct Text {
    html: String,
    commands: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Lab {
    id: String,
    title: String,
    namespace: String,
    step_number: usize,
    step_count: usize,
    points: u32,
    text: Text,
    is_over: bool,
    /// In words, once it is finished.
    result: Option<String>,
    folder: Option<PathBuf>,
}

#[derive(Serialize)]
struct Exam {
    deadline: Option<Timestamp>,
    current: u32,
    tasks: Vec<Task>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Task {
    number: u32,
    title: String,
    domain: Domain,
    is_flagged: bool,
    problem: Option<String>,
}

impl Text {
    fn of(markdown: &str, pictures: &Pictures) -> Self {
        Self { html: illustrated(markdown, pictures), commands: markdown::commands(markdown) }
    }
}

impl Lab {
    fn of(lab: LabView, is_over: bool) -> Self {
        let docs = lab.docs.filter(|_| lab.record.is_finished).map(|url| format!("\n\nRead more: <{url}>"));
        Self {
            text: Text::of(&(lab.text + &docs.unwrap_or_default()), &lab.pictures),
            result: lab.record.is_finished.then(|| step::tally(&lab.record.tally)),
            points: lab.record.tally.possible,
            id: lab.record.lab,
            title: lab.title,
            namespace: lab.namespace,
            step_number: lab.step_number,
            step_count: lab.step_count,
            is_over,
            folder: lab.folder,
        }
    }
}

impl Exam {
    /// The view's own tasks hold their solutions.
    fn of(exam: ExamView) -> Self {
        let tasks = exam.tasks.into_iter().map(|task| Task {
            number: task.number,
            title: task.title,
            domain: task.domain,
            is_flagged: task.is_flagged,
            problem: task.problem,
        });
        Self { deadline: exam.deadline, current: exam.current, tasks: tasks.collect() }
    }
}

impl Screen {
    pub fn of(view: View, standing: Standing) -> Self {
        let is_before = |report: &Report| {
            let lab = view.lab.as_ref().filter(|lab| lab.step_number > 1 && view.is_working());
            report.verdict == Verdict::Pass && lab.is_some_and(|lab| lab.record.lab == report.lab)
        };
        let passed = view.news.iter().rev().find_map(|news| match news {
            News::Passed(report) => Some(report),
            _ => None,
        });
        let (is_over, handout) = (view.is_over(), Some(&view.handout).filter(|text| !text.is_empty()));
        Self {
            now: Timestamp::now(),
            checks: view.checks().cloned().map(Graded::from),
            question: view.open_question().filter(|_| view.allows(Action::Answer)).cloned(),
            timeline: if view.is_working() { view.timeline.clone() } else { Vec::new() },
            help: view.help.iter().chain(handout).map(|text| Text::of(text, &Pictures::default())).collect(),
            passed: passed.filter(|report| is_before(report)).cloned(),
            lab: view.lab.map(|lab| Lab::of(lab, is_over)),
            exam: view.exam.map(Exam::of),
            is_active: view.is_active,
            status: view.status,
            detail: view.detail,
            allowed: view.allowed,
            class: view.class,
            drill: view.drill,
            ending: view.ending,
            standing,
        }
    }
}

/// With what the terminal's front end words for itself, and `--json` therefore lacks.
pub fn reply(reply: Reply) -> Value {
    let entry = |row: &LabRow| {
        let result = row.progress.as_ref().filter(|it| it.finished).map(|it| step::tally(&it.tally));
        json!({"id": row.id, "title": row.title, "track": row.track, "minutes": row.minutes,
            "isBegun": row.progress.is_some(), "result": result, "lack": row.lack})
    };
    match reply {
        Reply::Labs(rows) => json!({"labs": rows.iter().map(entry).collect::<Vec<_>>()}),
        Reply::ClassLabs(class) => {
            let entries = class.labs.iter().map(|lab| {
                json!({"id": lab.id, "title": lab.title, "track": "class", "lack": class.require_open(&lab.id).err().map(|it| it.cause),
                    "result": class.finished.contains(&lab.id).then_some("finished")})
            });
            json!({"labs": entries.collect::<Vec<_>>()})
        }
        Reply::Diagnosis(diagnosis) => json!({"allClear": why::nothing_found(&diagnosis), "diagnosis": diagnosis}),
        reply => json!(reply),
    }
}
