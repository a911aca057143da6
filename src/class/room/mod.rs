//! The server's side of a class: its state in memory, kept in step with the disk, and whoever waits for it to change.

mod admission;
mod database;
mod feed;
mod orders;
mod settings;
mod state;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use database::{classes, read};
#[cfg(test)]
pub use feed::Frame;
pub use orders::Order;
pub use settings::{Class, Sharing};
pub use state::{Learner, Received, State};
use tokio::sync::watch;

use self::database::{ClassDatabase, Record};
use super::limits::Allowance;
use super::protocol::Report;
use super::{Batch, Bulletin, Invitation, LabFiles, LateReport, digest, syllabus};
use crate::catalog::Listed;
use crate::error::{Doing, Result};
use crate::lab::Lab;
use crate::store::now;

pub struct Room {
    state: Mutex<State>,
    database: ClassDatabase,
    pub labs: Vec<Listed>,
    edition: String,
    invitation: Invitation,
    guessers: Mutex<HashMap<IpAddr, Allowance>>,
    /// One order at a time, so that taking one back undoes no other.
    orders: tokio::sync::Mutex<()>,
    /// Changes with anything that a dashboard shows.
    changed: watch::Sender<()>,
    /// Changes with anything that is in a bulletin.
    announced: watch::Sender<()>,
}

impl Room {
    pub async fn open(folder: &Path, state: State, labs: Vec<Listed>, invitation: Invitation) -> Result<Self> {
        let database = ClassDatabase::open(folder)?;
        database.write(vec![Record::class(&state.class)?]).await?;
        let files = if state.class.shared.is_some() { LabFiles::new() } else { syllabus::own_files(&labs, 0)? };
        Ok(Self {
            state: Mutex::new(state),
            database,
            labs,
            edition: if files.is_empty() { String::new() } else { digest(format!("{files:?}")) },
            invitation,
            guessers: Mutex::default(),
            orders: tokio::sync::Mutex::default(),
            changed: watch::Sender::new(()),
            announced: watch::Sender::new(()),
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    pub fn announcements(&self) -> watch::Receiver<()> {
        self.announced.subscribe()
    }

    pub fn bulletin(&self, number: u32) -> Bulletin {
        self.state().bulletin(number, &self.edition)
    }

    /// None in a shared class, whose answers stay on the server.
    pub fn lab_files(&self, number: u32) -> Result<LabFiles> {
        let seed = self.state().learners.get(&number).filter(|_| !self.edition.is_empty()).map(|learner| learner.seed);
        seed.map_or(Ok(LabFiles::new()), |seed| syllabus::own_files(&self.labs, seed))
    }

    /// A line of JSON with what has changed since `seen`, which it moves on.
    pub fn frame(&self, seen: &mut Option<u64>) -> Result<String> {
        let state = self.state();
        let frame = state.frame(seen.replace(state.revision), &self.invitation, now());
        Ok(serde_json::to_string(&frame).doing("describe the room")? + "\n")
    }

    /// `None` for a lab that has left the class.
    fn as_seen_by(&self, number: u32, lab: &str) -> Option<Lab> {
        let seed = self.state().learners.get(&number)?.seed;
        self.labs.iter().find(|listed| listed.id() == lab)?.example(seed).ok()
    }

    /// Returns once the reports are on the disk.
    pub async fn take(&self, number: u32, batch: Batch) -> Result<()> {
        let received = batch.is_last.then_some(Received::All);
        self.take_as(number, batch, received).await
    }

    /// Takes a learner's report from a file, and returns their name. It is `None` if they are not in this class.
    pub async fn take_late(&self, report: LateReport) -> Result<Option<String>> {
        let found = self.state().present().find(|it| it.token_digest == report.learner).cloned();
        let Some(learner) = found else { return Ok(None) };
        let entries = report.entries.into_iter().filter(|entry| matches!(entry.report, Report::Lab(_))).collect();
        self.take_as(learner.number, Batch { sent_at: now(), entries, is_last: true }, Some(Received::Late)).await?;
        Ok(Some(learner.name))
    }

    async fn take_as(&self, number: u32, mut batch: Batch, received: Option<Received>) -> Result<()> {
        for entry in &mut batch.entries {
            if let Report::Lab(result) = &mut entry.report
                && result.has_answers()
            {
                result.compare_answers_with(self.as_seen_by(number, &result.lab).as_ref());
            }
        }
        let mut labs = BTreeSet::new();
        let mut has_hand = false;
        let now = now();
        let written = {
            let mut state = self.state();
            for entry in batch.entries {
                match &entry.report {
                    Report::Lab(result) => drop(labs.insert(result.lab.clone())),
                    Report::Hand(_) => has_hand = true,
                    Report::Activity(_) => {}
                }
                state.take(number, entry, now, batch.sent_at.saturating_sub(now));
            }
            let has_ended = state.class.has_ended;
            if let Some(learner) = state.learners.get_mut(&number) {
                // Until the class ends, a learner who reports is at work again.
                learner.received = received.unwrap_or(if has_ended { learner.received } else { Received::Unconfirmed });
            }
            // Even a repeat is written, since it may be a repeat because the first write failed.
            let learner = state.learners.get(&number);
            let results = labs.iter().filter_map(|lab| learner?.results.get(lab)).map(Record::result);
            self.database.write(results.chain(learner.map(Record::learner)).collect::<Result<_>>()?)
        };
        self.changed.send_replace(());
        if has_hand {
            self.announced.send_replace(());
        }
        written.await
    }

    /// An order that cannot be written down is taken back, since the instructor is told that it failed.
    pub async fn obey(&self, order: Order) -> Result<()> {
        let _turn = self.orders.lock().await;
        let (before, written) = {
            let mut state = self.state();
            (state.before(&order), self.database.write(vec![state.obey(order)?]))
        };
        let result = written.await;
        if result.is_err() {
            let mut state = self.state();
            // A learner's report may have carried the order to the disk since.
            drop(self.database.write(vec![state.restore(before)?]));
        }
        self.changed.send_replace(());
        self.announced.send_replace(());
        result
    }

    pub async fn ended(&self) {
        let mut announcements = self.announcements();
        while !self.state().class.has_ended && announcements.changed().await.is_ok() {}
    }
}

/// Writes down a change to a class that is not being served.
pub async fn save(folder: &Path, class: &Class) -> Result<()> {
    ClassDatabase::open(folder)?.write(vec![Record::class(class)?]).await
}
