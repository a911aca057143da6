//! What the instructor can do from the dashboard.

use serde::{Deserialize, Serialize};

use super::Class;
use super::database::Record;
use super::state::{Hand, Learner, State};
use crate::class::bulletin::Message;
use crate::class::limits::LONGEST_MESSAGE;
use crate::class::syllabus::ClassStep;
use crate::error::{Error, Result};
use crate::text::{printable, shorten};

const MESSAGES_KEPT: usize = 200;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "order", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Order {
    /// Opens or locks one lab, or every lab when none is named.
    SetOpen {
        lab: Option<String>,
        is_open: bool,
    },
    Say {
        text: String,
        to: Option<u32>,
    },
    /// Releases the first `count` hints, so that a click that arrives twice releases one.
    ReleaseHints {
        lab: String,
        step: String,
        count: usize,
    },
    ReleaseSolution {
        lab: String,
        step: String,
    },
    LowerHand {
        learner: u32,
    },
    Remove {
        learner: u32,
    },
    SetJoinable {
        is_joinable: bool,
    },
    End,
}

/// What an order may change, as it was before.
pub(super) enum Before {
    Class(Box<Class>),
    Hand(u32, Option<Hand>),
    Removed(u32, bool),
}

fn missing(what: &str, name: impl ToString) -> Error {
    Error::input(format!("the class has no {what} `{}`", shorten(&name.to_string(), 40))).hint("reload the page")
}

impl State {
    fn step(&mut self, lab: &str, step: &str) -> Result<&mut ClassStep> {
        let class_lab =
            self.class.labs.iter_mut().find(|class_lab| class_lab.id == lab).ok_or_else(|| missing("lab", lab))?;
        class_lab.steps.iter_mut().find(|class_step| class_step.id == step).ok_or_else(|| missing("step", step))
    }

    fn change_learner(&mut self, number: u32, change: impl FnOnce(&mut Learner)) -> Result<Record> {
        let learner = self.touch(number).ok_or_else(|| missing("learner", number))?;
        change(learner);
        Record::learner(learner)
    }

    fn say(&mut self, text: &str, to: Option<u32>) -> Result<()> {
        if !(1..=LONGEST_MESSAGE).contains(&text.trim().chars().count()) {
            return Err(Error::input(format!("a message has from 1 to {LONGEST_MESSAGE} characters")));
        }
        if let Some(stranger) = to.filter(|to| self.present().all(|learner| learner.number != *to)) {
            return Err(missing("learner", stranger));
        }
        let messages = &mut self.class.messages;
        let number = messages.last().map_or(1, |last| last.number + 1);
        messages.push(Message { number, text: printable(text.trim()), to });
        messages.drain(..messages.len().saturating_sub(MESSAGES_KEPT));
        Ok(())
    }

    pub(super) fn before(&self, order: &Order) -> Before {
        match *order {
            Order::LowerHand { learner } => {
                Before::Hand(learner, self.learners.get(&learner).and_then(|it| it.hand.clone()))
            }
            Order::Remove { learner } => {
                Before::Removed(learner, self.learners.get(&learner).is_some_and(|it| it.is_removed))
            }
            _ => Before::Class(Box::new(self.class.clone())),
        }
    }

    /// Takes an order back. Returns what has to be written down.
    pub(super) fn restore(&mut self, before: Before) -> Result<Record> {
        match before {
            Before::Hand(number, hand) => self.change_learner(number, |learner| learner.hand = hand),
            Before::Removed(number, was) => self.change_learner(number, |learner| learner.is_removed = was),
            Before::Class(class) => {
                self.class = *class;
                self.changed_class()
            }
        }
    }

    /// Returns what has to be written down.
    pub(super) fn obey(&mut self, order: Order) -> Result<Record> {
        match order {
            Order::LowerHand { learner } => return self.change_learner(learner, |learner| learner.hand = None),
            Order::Remove { learner } => return self.change_learner(learner, |learner| learner.is_removed = true),
            Order::SetOpen { lab: Some(lab), .. } if self.class.lab(&lab).is_none() => {
                return Err(missing("lab", lab));
            }
            Order::SetOpen { lab, is_open } => {
                let named =
                    self.class.labs.iter_mut().filter(|class_lab| lab.as_ref().is_none_or(|lab| *lab == class_lab.id));
                named.for_each(|class_lab| class_lab.is_open = is_open);
            }
            Order::Say { text, to } => self.say(&text, to)?,
            Order::ReleaseHints { lab, step, count } => {
                let class_step = self.step(&lab, &step)?;
                class_step.released.hints = class_step.released.hints.max(count).min(class_step.hints);
            }
            Order::ReleaseSolution { lab, step } => self.step(&lab, &step)?.released.solution = true,
            Order::SetJoinable { is_joinable } => self.class.is_joinable = is_joinable,
            Order::End => self.class.has_ended = true,
        }
        self.changed_class()
    }

    fn changed_class(&mut self) -> Result<Record> {
        self.revision += 1;
        self.class_revision = self.revision;
        Record::class(&self.class)
    }
}
