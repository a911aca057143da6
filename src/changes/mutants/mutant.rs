//! One mutant: its name, what it does, and whether the checks must pass it.

use std::fmt::Display;

use serde::{Deserialize, Serialize};

use super::edit::Edit;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Mutant {
    /// Such as `gutted deployment/web: scaled to zero`.
    pub name: String,
    /// It is the same answer in another form, so it must pass. Every other mutant must fail.
    pub is_right: bool,
    /// What is done after the solution.
    pub edit: Edit,
}

impl Mutant {
    pub(super) fn wrong(kind: &str, what: impl Display, edit: Edit) -> Self {
        Self { name: format!("{kind} {}: {what}", edit.target()), is_right: false, edit }
    }

    pub(super) fn right(what: impl Display, edit: Edit) -> Self {
        Self { is_right: true, ..Self::wrong("same", what, edit) }
    }
}
