//! `file`: a file in the lab's folder, or on a node.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Test, suits, yes};
use crate::check::compare::Compare;
use crate::check::{Finding, Judged, Probe, Reading, Scalar, Scene, Subject};
use crate::paths::stays_below;
use crate::text::{counted, joined, shorten};

/// This much of a file is shown as evidence.
const SHOWN: usize = 120;

/// A file. A BOM and CRLF line ends are ignored. Past 1 MiB, a check of its text is `unknown`.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct File {
    /// Its path below `{{ podlab.folder }}`. With `node`, its full path there.
    path: String,
    /// The node that it is on.
    node: Option<String>,
    /// `false` asks that there be no such file.
    #[serde(default = "yes")]
    exists: bool,
    /// What it holds, without the white space around it.
    text: Option<Compare>,
    /// It holds these lines and no others. Blank lines do not count, and a run of spaces or tabs is one space.
    lines: Option<Vec<Scalar>>,
    /// The `lines` may come in any order.
    #[serde(default)]
    any_order: bool,
}

impl File {
    /// Its path, if it is in the lab's folder.
    pub fn in_folder(&self) -> Option<&str> {
        self.node.is_none().then_some(&self.path)
    }

    fn name(&self) -> String {
        self.node.as_ref().map_or_else(|| self.path.clone(), |node| format!("{} on {node}", self.path))
    }

    fn lines_of(&self, text: &str) -> Vec<String> {
        let lines = text.lines().map(|line| joined(line.split_whitespace(), " "));
        let mut lines: Vec<String> = lines.filter(|line| !line.is_empty()).collect();
        if self.any_order {
            lines.sort();
        }
        lines
    }

    fn compares_text(&self) -> bool {
        self.text.is_some() || self.lines.is_some()
    }

    /// Of a text that is too long to be shown whole, the first line that should not be there.
    fn failing_part(&self, text: &str) -> Option<String> {
        let wanted = self.lines.as_ref().map(|lines| self.lines_of(&joined(lines, "\n")));
        let is_wrong = |(place, line): &(usize, &str)| {
            let is_unwanted = |wanted: &Vec<String>| match self.lines_of(line).first() {
                Some(line) if self.any_order => !wanted.contains(line),
                line => wanted.get(*place) != line,
            };
            // A comparison that an empty text meets can only fail for something that is there.
            let is_forbidden = suits(self.text.as_ref(), "") && !suits(self.text.as_ref(), line);
            wanted.as_ref().is_some_and(is_unwanted) || is_forbidden
        };
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        let (_, line) = lines.enumerate().find(is_wrong).filter(|_| text.len() > SHOWN)?;
        Some(format!("this one is wrong: \"{}\"", shorten(line, SHOWN)))
    }

    fn judge_text(&self, text: &str) -> Finding {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let has_lines = self.lines.as_ref().is_none_or(|it| self.lines_of(&joined(it, "\n")) == self.lines_of(&text));
        let held = match text.trim() {
            _ if !self.compares_text() => "it exists".to_owned(),
            "" => "it is empty".to_owned(),
            text if let Some(part) = self.failing_part(text) => {
                format!("it holds {}, and {part}", counted(text.lines().count(), "line"))
            }
            text => format!("it holds {}: \"{}\"", counted(text.lines().count(), "line"), shorten(text, SHOWN)),
        };
        Finding::of(self.exists && has_lines && suits(self.text.as_ref(), text.trim()), held)
    }
}

impl Test for File {
    fn expected(&self, _: &str) -> String {
        let order = if self.any_order { ", in any order" } else { "" };
        let lines = self.lines.as_ref().map(|lines| format!("the lines \"{}\"{order}", joined(lines, "\", \"")));
        let text = self.text.as_ref().map(|text| format!("text {}", text.describe()));
        match joined(lines.iter().chain(&text), " and ") {
            _ if !self.exists => format!("no file {}", self.name()),
            held if held.is_empty() => format!("a file {}", self.name()),
            held => format!("{} with {held}", self.name()),
        }
    }

    fn comparisons(&self) -> Vec<&Compare> {
        self.text.iter().collect()
    }

    fn observes_only_their_own(&self) -> bool {
        self.node.is_none()
    }

    fn judge<'a>(&'a self, scene: &Scene<'a>, _: &Subject<'a>) -> Judged {
        let node = self.node.as_deref();
        let is_cut = matches!(scene.sample(Probe::file(node, &self.path))?.back(), Some(Reading::Cut { .. }));
        let text = if is_cut && !self.compares_text() { Some("") } else { scene.file(node, &self.path)? };
        let finding = match text {
            Some(text) => self.judge_text(text),
            None if self.exists => Finding::missing("there is no such file"),
            None => Finding::of(true, "there is no such file"),
        };
        Ok(finding.called(self.name()))
    }

    fn validate(&self) -> Result<(), String> {
        match &self.node {
            Some(_) if !self.path.starts_with('/') => Err("a file on a node has a full path".to_owned()),
            None if !stays_below(&self.path) => {
                Err("a file in the lab's folder has a relative path, with no `.` or `..`; else give `node`".to_owned())
            }
            _ if !self.exists && self.compares_text() => {
                Err("a file that must not exist has no `text` or `lines`".to_owned())
            }
            _ => Ok(()),
        }
    }

    fn place(&self) -> Option<Option<&str>> {
        Some(self.node.as_deref())
    }
}
