//! A class as a laptop reaches it. It works from what it has written down, so a server that is away stops nothing.

use std::cell::Cell;
use std::convert::Infallible;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};

use super::classroom::Classroom;
use crate::catalog::{Catalog, Listed};
use crate::class::learner::{BRIEFLY, Enrolment};
use crate::class::{Bulletin, Scope};
use crate::engine::Report;
use crate::error::{Error, Result};
use crate::progress::Progress;

/// The pause between two reports, and between two tries at a server that is away.
const PAUSE: Duration = Duration::from_secs(1);

pub struct Enrolled {
    pub enrolment: Enrolment,
    progress: Progress,
    changes: watch::Sender<()>,
    is_cut_off: Cell<bool>,
    /// Has the next report go at once.
    hurry: Notify,
}

impl Enrolled {
    pub fn new(enrolment: Enrolment, progress: &Progress) -> Self {
        Self {
            enrolment,
            progress: progress.clone(),
            changes: watch::Sender::default(),
            is_cut_off: Cell::new(false),
            hurry: Notify::new(),
        }
    }

    async fn listen(&self) -> Infallible {
        let mut tag = String::new();
        loop {
            let heard = self.enrolment.hear(&tag).await;
            self.is_cut_off.set(heard.is_err());
            tag = heard.map(|heard| heard.tag).unwrap_or_default();
            self.changes.send_replace(());
            // In a large room the help queue can move faster than a learner may ask.
            sleep(if self.is_cut_off.get() { PAUSE } else { PAUSE / 4 }).await;
        }
    }

    async fn report(&self) -> Infallible {
        loop {
            // What fails here stays in the outbox, and `listen` is what tells the learner.
            let _ = self.enrolment.deliver().await;
            let _ = timeout(PAUSE, self.hurry.notified()).await;
        }
    }
}

#[async_trait(?Send)]
impl Classroom for Enrolled {
    fn scope(&self) -> Scope {
        self.enrolment.member.scope
    }

    fn bulletin(&self) -> Result<Bulletin> {
        self.enrolment.bulletin()
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    fn is_cut_off(&self) -> bool {
        self.is_cut_off.get()
    }

    async fn keep_in_touch(&self) -> Infallible {
        tokio::join!(self.listen(), self.report()).0
    }

    /// The learner's own copy, if it is the same lab as the instructor's.
    fn find(&self, id: &str) -> Result<Listed> {
        let bulletin = self.bulletin()?;
        let is_same =
            |own: &Listed| own.example(0).is_ok_and(|own| bulletin.lab(id).is_some_and(|lab| lab.matches(&own)));
        Catalog::open(self.enrolment.labs_folder()?.as_deref())?.find(id).ok().filter(is_same).ok_or_else(|| {
            Error::input(format!("your podlab does not have the class's version of {id}"))
                .hint("install the same podlab as the instructor")
        })
    }

    async fn note_grading(&self, report: &Report, _: bool) -> Result<()> {
        self.enrolment.note_grading(report)
    }

    async fn set_hand(&self, note: Option<&str>) -> Result<()> {
        self.enrolment.set_hand(note).inspect(|()| self.hurry.notify_one())
    }

    fn undelivered_hand(&self) -> Result<Option<bool>> {
        self.enrolment.undelivered_hand()
    }

    fn dismissed(&self) -> Result<u32> {
        self.enrolment.dismissed()
    }

    fn dismiss(&self, through: u32) -> Result<()> {
        self.enrolment.dismiss(through)
    }

    async fn wind_up(&self) -> Result<Option<String>> {
        let farewell = self.enrolment.part()?;
        if farewell.is_none() && !self.enrolment.is_shared() {
            self.enrolment.gather()?;
            let _ = timeout(BRIEFLY, self.enrolment.deliver()).await;
            if self.enrolment.has_undelivered_results()? {
                self.progress.note(
                    "The class is out of reach. Your results are kept: your next command, or `podlab class status`, sends them.",
                );
            }
        }
        Ok(farewell)
    }
}
