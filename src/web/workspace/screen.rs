//! The tutor's view, as the page takes it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use crate::book::illustrated;
use crate::class::Graded;
use crate::engine::Report;
use crate::error::Error;
use crate::lab::Pictures;
use crate::tutor::{
    Action, ClassView, DrillResult, DrillView, Ending, ExamView, LabView, Offer, Question, Receipt, State, Status, View,
};
use crate::ui::{markdown, step};
use crate::web::failure::Failure;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Screen {
    pub now: Timestamp,
    pub is_active: bool,
    /// For programs. The page shows `waiting` and `trouble`.
    #[cfg_attr(test, ts(skip))]
    pub status: Status,
    pub waiting: Option<String>,
    pub trouble: Option<Failure>,
    pub allowed: Vec<Action>,
    /// The command for each allowed action that has one.
    pub offers: Vec<(Action, Offer)>,
    pub way_out: Option<Offer>,
    /// What to ask before something else takes the lab's place.
    pub before_leaving: Option<String>,
    pub lab: Option<ShownLab>,
    pub checks: Option<Graded>,
    pub question: Option<Question>,
    pub timeline: Vec<String>,
    pub help: Vec<LabText>,
    /// What to send back once all of `help` is on the screen.
    pub receipt: Option<Receipt>,
    /// The step that was passed just before this one.
    pub passed: Option<Report>,
    pub class: Option<ClassView>,
    pub drill: Option<DrillView>,
    pub exam: Option<ExamView>,
    pub ending: Option<ShownEnding>,
    pub terminals: Vec<u32>,
    /// Whether the instructor sees the terminal.
    pub is_watched: bool,
    pub is_closed: bool,
}

/// A lab's Markdown, as HTML in which its own markup stays text.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LabText {
    html: String,
    /// The commands that are for a shell.
    commands: Vec<String>,
    /// The actions that the text names, by their command lines.
    offers: BTreeMap<String, Offer>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ShownLab {
    id: String,
    title: String,
    namespace: String,
    step_number: usize,
    step_count: usize,
    points: u32,
    text: LabText,
    is_over: bool,
    /// The learner's result in words, once the lab is finished.
    result: Option<String>,
    folder: Option<PathBuf>,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ShownEnding {
    text: String,
    drill: Vec<DrillResult>,
    has_report: bool,
    offers: Vec<Offer>,
}

impl LabText {
    fn of(markdown: &str, pictures: &Pictures) -> Self {
        let mut commands = markdown::commands(markdown);
        let offers: BTreeMap<_, _> =
            commands.iter().filter_map(|it| Some((it.clone(), Offer::named_by(it)?))).collect();
        commands.retain(|command| !offers.contains_key(command));
        Self { html: illustrated(markdown, pictures), commands, offers }
    }
}

impl ShownLab {
    fn of(lab: LabView, is_over: bool) -> Self {
        let docs = lab.docs.filter(|_| lab.record.is_finished).map(|url| format!("\n\nRead more: <{url}>"));
        Self {
            text: LabText::of(&(lab.text + &docs.unwrap_or_default()), &lab.pictures),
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

impl ShownEnding {
    /// `None` where the catalogue says enough.
    fn of(ending: Ending) -> Option<Self> {
        let saying = |text: &str| Self { text: text.to_owned(), ..Self::default() };
        let offers = ending.offers();
        Some(match ending {
            Ending::Paused | Ending::LeftInPlace | Ending::LabDone | Ending::ExamGoesOn => return None,
            Ending::Farewell(text) => saying(&text),
            Ending::Drill(drill) if drill.is_empty() => saying(crate::ui::drill::NOTHING_COUNTED),
            Ending::Drill(drill) => Self { drill, ..saying("Your drill:") },
            Ending::Exam { summary, .. } => Self { has_report: true, offers, ..saying(&summary) },
            Ending::ExamAbandoned { .. } => saying(crate::ui::exam::ABANDONED),
        })
    }
}

impl Screen {
    /// It has no terminals, and is neither watched nor closed.
    pub fn of(view: View) -> Self {
        let is_over = view.is_over();
        let allowed = view.allowed();
        let released = view.handout.iter().flat_map(|handout| &handout.texts);
        let (waiting, trouble) = match (view.status_text(), &view.status) {
            (Some(cause), Status::Trouble(error)) => (None, Some(Failure::from(Error { cause, ..error.clone() }))),
            (text, _) => (text, None),
        };
        Self {
            now: Timestamp::now(),
            is_active: view.state != State::Idle,
            waiting,
            trouble,
            offers: allowed.iter().filter_map(|action| Some((*action, view.offer(*action)?))).collect(),
            allowed,
            way_out: view.way_out(),
            before_leaving: view.question_before_leaving(),
            checks: view.checks().cloned().map(Graded::from),
            question: view.open_question().filter(|_| view.allows(Action::Answer)).cloned(),
            timeline: if view.is_working() { view.timeline.clone() } else { Vec::new() },
            help: view.help.iter().chain(released).map(|text| LabText::of(text, &Pictures::default())).collect(),
            passed: view.passed.last().filter(|_| view.is_working()).cloned(),
            receipt: view.handout.map(|handout| handout.receipt),
            // A lab that is being removed is no longer there to be worked on.
            lab: view.lab.filter(|_| view.state != State::Closing).map(|lab| ShownLab::of(lab, is_over)),
            status: view.status,
            class: view.class,
            drill: view.drill,
            exam: view.exam,
            ending: view.ending.and_then(ShownEnding::of),
            terminals: Vec::new(),
            is_watched: false,
            is_closed: false,
        }
    }
}
