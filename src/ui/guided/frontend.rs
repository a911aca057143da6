//! What passes between the tutor and a front end.

use std::time::Instant;

use async_trait::async_trait;

use crate::engine::{Attempt, Report};
use crate::error::{Error, Result};
use crate::ui::{Line, Tone, markdown};

/// What the tutor has to show.
#[derive(Debug, Clone, Default)]
pub struct View {
    pub attempt: Option<Attempt>,
    pub report: Option<Report>,
    pub timeline: Vec<String>,
    /// What is awaited, or what has gone wrong.
    pub status: Option<String>,
    /// In a class: how the learner stands with it.
    pub banner: Option<Line>,
    /// From the instructor. They stay in front of everything until they are dismissed.
    pub messages: Vec<String>,
    /// Only in a drill.
    pub pace: Option<Pace>,
}

/// A task's place in a drill, and its clock.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    pub(super) number: usize,
    pub(super) of: usize,
    pub(super) target_seconds: u32,
    /// `None` until the task is set up.
    pub began: Option<Instant>,
}

impl Pace {
    pub fn new(number: usize, of: usize, target_seconds: u32) -> Self {
        Self { number, of, target_seconds, began: None }
    }

    pub fn seconds(&self) -> Option<u32> {
        Some(self.began?.elapsed().as_secs() as u32)
    }

    /// "task 2/5  1:07 of 4:00"
    pub(super) fn label(&self, seconds: u32) -> String {
        let clock = |seconds: u32| format!("{}:{:02}", seconds / 60, seconds % 60);
        format!("task {}/{}  {} of {}", self.number, self.of, clock(seconds), clock(self.target_seconds))
    }
}

/// What the learner asks for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Request {
    Hint,
    Answer(String),
    Why,
    Reset,
    Solution,
    List,
    Open(String),
    Shell,
    /// Join a class's help queue with this note, or leave it.
    Hand(String),
    Dismiss,
    /// Not the learner's: the instructor has locked the lab.
    Evict,
    /// Go on from a finished lab, or give up on a task of a drill.
    Next,
    Quit,
    Interrupt,
}

/// Lines for any width, so that a page survives a resize.
pub type Page = Box<dyn Fn(usize) -> Vec<Line>>;

/// A lab to choose from, with its line for a width.
pub type Choice = (String, Box<dyn Fn(usize) -> Line>);

#[async_trait(?Send)]
pub trait Frontend {
    /// Whether a person is at the keys, who can read a page and recover from an error.
    fn is_attended(&self) -> bool;

    fn width(&self) -> usize;

    fn show(&mut self, view: &View);

    /// Puts a page in front of the step's text.
    fn turn_to(&mut self, page: Page);

    fn offer(&mut self, labs: Vec<Choice>);

    /// Hands the terminal to `shell` until it ends. Grading goes on meanwhile.
    fn open_shell(&mut self, shell: std::process::Command) -> Result<()>;

    /// It is cancel-safe.
    async fn request(&mut self) -> Request;
}

/// Shows why a request could not be met.
pub fn explain(frontend: &mut dyn Frontend, error: &Error) {
    let lines: Vec<Line> = [Line::new(Tone::Unsure, &error.cause)]
        .into_iter()
        .chain(error.hints.iter().map(|hint| Line::new(Tone::Faint, hint)))
        .collect();
    frontend.turn_to(Box::new(move |width| lines.iter().flat_map(|line| line.wrap(width, 0)).collect()));
}

pub fn turn_to_text(frontend: &mut dyn Frontend, text: String) {
    frontend.turn_to(Box::new(move |width| markdown::render(&text, width)));
}

/// The status of a screen on which nothing can be judged.
pub fn trouble(why: impl std::fmt::Display) -> String {
    format!("{why}. That is no mistake of yours: r sets the step up afresh.")
}
