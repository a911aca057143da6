//! An error says what happened, then what to do. Its kind chooses the exit code.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::remedy::Remedy;

pub const FREE_SOME_SPACE: &str = "free some disk space, and run the command again";

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ErrorKind {
    /// Bad usage or bad input.
    Input,
    /// podlab could not do or judge what was asked, through no fault of the learner.
    Environment,
    Interrupted,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Error {
    pub kind: ErrorKind,
    pub cause: String,
    /// Next steps in words.
    pub hints: Vec<String>,
    /// Next steps that a front end may offer as a command, a key or a button.
    pub remedies: Vec<Remedy>,
}

impl Error {
    fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self { kind, cause: cause.to_string(), hints: Vec::new(), remedies: Vec::new() }
    }

    pub fn input(cause: impl Display) -> Self {
        Self::new(ErrorKind::Input, cause)
    }

    pub fn environment(cause: impl Display) -> Self {
        let error = Self::new(ErrorKind::Environment, cause);
        // By its words, since apt and other programs report it too.
        if error.cause.contains("No space left on device") { error.hint(FREE_SOME_SPACE) } else { error }
    }

    pub fn interrupted() -> Self {
        Self::new(ErrorKind::Interrupted, "interrupted")
    }

    pub fn hint(mut self, next_step: impl Display) -> Self {
        self.hints.push(next_step.to_string());
        self
    }

    pub fn remedy(mut self, remedy: Remedy) -> Self {
        self.remedies.push(remedy);
        self
    }

    /// The hints, and then the remedies as the command line words them.
    pub fn next_steps(&self) -> impl Iterator<Item = String> {
        self.hints.iter().cloned().chain(self.remedies.iter().map(Remedy::to_string))
    }

    /// Adds "did you mean" when one of `known` is close to what was typed.
    pub fn suggest<'a>(self, typed: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match crate::text::nearest(typed, known) {
            Some(name) => self.hint(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// The cause and the hints, for a note or a status.
    pub fn in_one_line(&self) -> String {
        crate::text::joined(std::iter::once(self.cause.clone()).chain(self.next_steps()), "; ")
    }

    /// Puts a place or an activity in front of the cause.
    pub fn within(mut self, place: impl Display) -> Self {
        self.cause = format!("{place}: {}", self.cause);
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

/// The innermost cause, which is the one that a person can act on ("connection refused").
pub fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

pub trait Doing<T> {
    /// Turns a library's error into "could not `activity`: cause".
    fn doing(self, activity: impl Display) -> Result<T>;
}

impl<T, E: std::error::Error> Doing<T> for Result<T, E> {
    fn doing(self, activity: impl Display) -> Result<T> {
        self.map_err(|error| Error::environment(format!("could not {activity}: {}", root_cause(&error))))
    }
}
