//! What is shown in front of the task: a reply, or a piece of news.

use crate::diagnose::{Diagnosis, Usage};
use crate::engine::{Diff, Report};
use crate::error::{Error, Result};
use crate::tutor::{Answered, Reply};
use crate::ui::{self, Line, Tone, markdown, step};

pub enum Page {
    Markdown(String),
    Answered(Answered),
    Passed(Report),
    Diagnosis(Diagnosis),
    Diff(Diff),
    Usage(Usage),
    Refusal(Error),
    /// Says what is awaited, until the reply takes its place.
    Awaiting(&'static str),
}

impl Page {
    pub fn of(reply: Result<Reply>) -> Option<Self> {
        Some(match reply {
            Ok(Reply::Markdown(text)) => Self::Markdown(text),
            Ok(Reply::Answered(answered)) => Self::Answered(answered),
            Ok(Reply::Diagnosis(diagnosis)) => Self::Diagnosis(diagnosis),
            Ok(Reply::Diff(diff)) => Self::Diff(diff),
            Ok(Reply::Usage(usage)) => Self::Usage(usage),
            Ok(_) => return None,
            Err(error) => Self::Refusal(error),
        })
    }

    /// `lesson` is the last right answer, whose explanation belongs on the page that ends its step.
    pub fn lines(&self, lesson: Option<&Answered>, width: usize) -> Vec<Line> {
        match self {
            Self::Markdown(text) => markdown::render(text, width),
            Self::Answered(answered) => step::answered(answered, width),
            Self::Passed(report) => {
                let lesson = lesson.filter(|lesson| lesson.step == report.step);
                step::passed(report, lesson.and_then(|lesson| lesson.explanation.as_deref()), width)
            }
            Self::Diagnosis(diagnosis) => ui::why::diagnosis(diagnosis, width),
            Self::Diff(diff) => ui::diff::lines(diff, width),
            Self::Usage(usage) => ui::top::usage(usage, width),
            Self::Refusal(error) => step::refusal(error, width),
            Self::Awaiting(what) => vec![Line::new(Tone::Unsure, format!("{what}…"))],
        }
    }

    pub fn commands(&self) -> Vec<String> {
        match self {
            Self::Markdown(text) => markdown::commands(text),
            Self::Diagnosis(diagnosis) => diagnosis.explanations.iter().flat_map(|it| it.commands.clone()).collect(),
            _ => Vec::new(),
        }
    }
}

/// The labs of a reply that lists them: each one's id, and its line.
pub fn lab_lines(reply: &Reply, width: usize) -> Option<Vec<(String, Line)>> {
    match reply {
        Reply::Labs(rows) => {
            let id_width = ui::labs::id_width(rows);
            Some(rows.iter().map(|row| (row.id.clone(), ui::labs::line(row, id_width, width))).collect())
        }
        Reply::ClassLabs(class) => {
            Some(class.labs.iter().map(|topic| (topic.id.clone(), ui::labs::class_line(topic, class))).collect())
        }
        _ => None,
    }
}
