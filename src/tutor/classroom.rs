//! A learner's standing in a class: the instructor's messages, and the help queue. It outlives every activity.

use std::cell::Cell;
use std::convert::Infallible;

use async_trait::async_trait;
use tokio::sync::watch;

use super::command::Reply;
use super::publisher::Publisher;
use super::view::{ClassView, Ending, State};
use crate::catalog::Listed;
use crate::class::{Bulletin, HelpRules, Scope};
use crate::crypto::digest;
use crate::engine::Report;
use crate::error::{Error, Result};

/// A class as one learner's tutor reaches it: over the network from a laptop, or directly on its server.
#[async_trait(?Send)]
pub trait Classroom {
    fn scope(&self) -> Scope;

    /// The last bulletin that was heard.
    fn bulletin(&self) -> Result<Bulletin>;

    fn help_rules(&self, lab: &str, step: &str) -> Result<HelpRules> {
        let bulletin = self.bulletin()?;
        Ok(HelpRules::of(&bulletin.labs, bulletin.withheld, lab, step))
    }

    /// Changes when the bulletin may have, or the connection has.
    fn changes(&self) -> watch::Receiver<()>;

    fn is_cut_off(&self) -> bool {
        false
    }

    /// Whether the tutor runs where the learner is. A server cannot tell a laptop that is there from one that sleeps.
    fn is_with_learner(&self) -> bool {
        true
    }

    /// Hears the class's news, and reports the learner's progress.
    async fn keep_in_touch(&self) -> Infallible;

    fn find(&self, lab: &str) -> Result<Listed>;

    async fn note_grading(&self, report: &Report, has_passed: bool) -> Result<()>;

    /// Joins the help queue with a note, or leaves it.
    async fn set_hand(&self, note: Option<&str>) -> Result<()>;

    /// Whether the learner's hand is up, if the class has not been told yet.
    fn undelivered_hand(&self) -> Result<Option<bool>> {
        Ok(None)
    }

    /// The number of the last message that the learner has dismissed.
    fn dismissed(&self) -> Result<u32>;

    fn dismiss(&self, through: u32) -> Result<()>;

    /// Ends a lesson in the class. It returns why the class is over for this learner, if it is.
    async fn wind_up(&self) -> Result<Option<String>> {
        Ok(self.bulletin()?.farewell)
    }
}

/// Keeps the class's part of the view.
pub struct ClassPanel {
    view: Publisher,
    /// The learner's hand as they last set it, until the bulletin agrees.
    hand: Cell<Option<bool>>,
}

impl ClassPanel {
    pub fn new(view: &Publisher) -> Self {
        Self { view: view.clone(), hand: Cell::new(None) }
    }

    /// Returns whether the class goes on for this learner.
    pub fn show(&self, classroom: &dyn Classroom) -> Result<bool> {
        let mut bulletin = classroom.bulletin()?;
        if let Some(farewell) = bulletin.farewell {
            self.view.update(|view| {
                if view.class.take().is_some() && view.state == State::Idle {
                    view.ending = Some(Ending::Farewell(farewell));
                }
            });
            return Ok(false);
        }
        let is_queued = bulletin.place.is_some();
        self.hand.set(self.hand.get().filter(|is_up| *is_up != is_queued));
        let dismissed = classroom.dismissed()?;
        bulletin.messages.retain(|message| message.number > dismissed);
        let labs: Vec<_> = bulletin.labs.iter().map(|lab| (&lab.id, lab.is_open)).collect();
        let class = ClassView {
            is_hand_up: self.hand.get().unwrap_or(is_queued),
            place: bulletin.place,
            is_cut_off: classroom.is_cut_off(),
            labs_tag: digest(format!("{labs:?} {:?} {:?}", bulletin.finished, bulletin.holding_work)),
            messages: bulletin.messages,
        };
        self.view.update(|view| view.class = Some(class));
        Ok(true)
    }

    /// Returns when the class is over for this learner.
    pub async fn follow(&self, classroom: &dyn Classroom) -> Result<()> {
        self.hand.set(classroom.undelivered_hand()?);
        let mut changes = classroom.changes();
        let showing = async {
            while self.show(classroom)? {
                changes.changed().await.map_err(Error::environment)?;
            }
            Ok(())
        };
        tokio::select! {
            biased;
            ended = showing => ended,
            never = classroom.keep_in_touch() => match never {},
        }
    }

    pub async fn toggle_hand(&self, classroom: &dyn Classroom, note: &str) -> Result<Reply> {
        let is_up = !note.is_empty() || self.view.get().class.is_none_or(|class| !class.is_hand_up);
        classroom.set_hand(is_up.then_some(note)).await?;
        self.hand.set(Some(is_up));
        self.show(classroom).map(|_| Reply::Hand { is_up })
    }

    pub fn dismiss(&self, classroom: &dyn Classroom, through: u32) -> Result<Reply> {
        // A number that is too high must not hide messages that are yet to be sent.
        let latest = classroom.bulletin()?.messages.last().map_or(0, |message| message.number);
        classroom.dismiss(through.min(latest).max(classroom.dismissed()?))?;
        self.show(classroom).map(|_| Reply::Done)
    }
}
