//! What differs between learning alone, a drill, an exam and a class.

use async_trait::async_trait;

use super::command::{Choice, Command, Reply};
use super::place::Departure;
use crate::catalog::Listed;
use crate::class::HelpRules;
use crate::engine::{Attempt, Plan, Report};
use crate::error::{Error, Result};
use crate::progress::Progress;

/// What the guide is to bring about.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Goal {
    /// Whatever lab the learner had.
    AsBefore,
    Open(Choice),
    Reset,
    Stop {
        wait: bool,
    },
    /// The lab that the policy says comes next.
    Next,
    /// Nothing is set up or graded until there is another goal.
    Pause,
    End,
}

#[async_trait(?Send)]
pub trait Policy {
    /// Sets up what has to be there before the first goal. `close` follows however it ends.
    async fn prepare(&self) -> Result<()> {
        Ok(())
    }

    /// Sees each command first. It refuses one, serves it, or leaves it to the guide with `None`.
    async fn serve(&self, _command: &Command, _: &Progress) -> Result<Option<Reply>> {
        Ok(None)
    }

    /// What follows the lab on show, or comes first. It may wait until a lab is opened.
    async fn next(&self) -> Result<Goal> {
        Ok(Goal::Pause)
    }

    fn find(&self, id: &str) -> Result<Listed> {
        Err(Error::input(format!("{id} cannot be opened now")))
    }

    fn plan<'a>(&self, lab: &'a Listed, choice: &Choice) -> Result<Plan<'a>> {
        Plan::chosen(lab, choice.seed, choice.step.clone())
    }

    /// The instructor's say in which help is given for the attempt's step.
    fn help_rules(&self, _attempt: &Attempt) -> Result<HelpRules> {
        Ok(HelpRules::FREE)
    }

    /// Hears of each new grading. Of a pass, it hears before the learner does.
    async fn hear(&self, _attempt: &Attempt, _report: &Report, _has_passed: bool) -> Result<()> {
        Ok(())
    }

    /// Keeps its own part of the view up to date, until something calls for another goal. It is cancel-safe.
    async fn follow(&self) -> Result<Goal> {
        std::future::pending().await
    }

    async fn close(&self, _departure: Departure) -> Result<()> {
        Ok(())
    }
}
