//! The labs, and how far a learner has come in each.

use serde::Serialize;

use super::session::Session;
use crate::catalog::Entry;
use crate::error::Result;
use crate::lab::{Header, Need};
use crate::store::{AttemptRecord, Purpose, Store, Tally};

#[derive(Debug, Clone, Serialize)]
pub struct LabRow {
    pub id: String,
    pub title: String,
    pub track: String,
    pub domain: String,
    pub minutes: u32,
    pub needs: Vec<Need>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unverified: bool,
    pub progress: Option<LabProgress>,
    /// An unfinished attempt has saved changes, or a suspended cluster.
    #[serde(rename = "holdsWork")]
    pub holds_work: bool,
    /// Why the cluster that was last used cannot run it.
    #[serde(skip)]
    pub lack: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct LabProgress {
    pub finished: bool,
    pub step: String,
    attempts: usize,
    /// The tally of the best finished attempt, or else of the latest.
    #[serde(flatten)]
    pub tally: Tally,
}

fn lab_progress(attempts: &[&AttemptRecord]) -> Option<LabProgress> {
    let best = attempts.iter().filter(|attempt| attempt.is_finished).max_by_key(|attempt| attempt.tally.earned);
    let shown = best.or(attempts.last())?;
    Some(LabProgress {
        finished: shown.is_finished,
        step: shown.step.clone(),
        attempts: attempts.len(),
        tally: shown.tally,
    })
}

fn labs_with_work(store: &Store) -> Result<Vec<String>> {
    let holding = store.saved_attempts()?.into_iter().filter(|(_, has_changes)| *has_changes);
    let attempts = holding.map(|(attempt, _)| store.attempt(attempt)).collect::<Result<Vec<_>>>()?;
    Ok(attempts.into_iter().filter(|it| it.purpose == Purpose::Learner).map(|it| it.lab).collect())
}

pub fn rows<'a>(session: &Session, course: impl Iterator<Item = (&'a Entry, &'a Header)>) -> Result<Vec<LabRow>> {
    let attempts = session.home.store.learner_attempts()?;
    let lacks = session.known_lacks()?;
    let holding = labs_with_work(&session.home.store)?;
    let row = |(lab, header): (&Entry, &Header)| LabRow {
        id: lab.id.clone(),
        title: header.title.clone(),
        track: lab.track.clone(),
        domain: header.domain.clone(),
        minutes: header.minutes,
        needs: header.needs.clone(),
        unverified: header.unverified,
        progress: lab_progress(&attempts.iter().filter(|attempt| attempt.lab == lab.id).collect::<Vec<_>>()),
        holds_work: holding.contains(&lab.id),
        lack: lacks.iter().find(|(need, _)| header.needs.contains(need)).map(|(_, reason)| reason.clone()),
    };
    Ok(course.map(row).collect())
}

/// Every lab, without reading those that have not changed.
pub fn catalogue(session: &Session) -> Result<Vec<LabRow>> {
    let catalog = session.catalog()?;
    let course = catalog.headers(&session.home.settings.paths.cache)?;
    rows(session, course.iter().map(|(entry, header)| (*entry, header)))
}

impl LabRow {
    pub fn is_finished(&self) -> bool {
        self.progress.as_ref().is_some_and(|progress| progress.finished)
    }
}
