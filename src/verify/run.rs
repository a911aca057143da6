//! What the cases of a run share.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use tokio::sync::Semaphore;

use super::CaseResult;
use super::leaks::LeakCheck;
use crate::catalog::Listed;
use crate::engine::{Home, Link, Survey};
use crate::lab::Lab;
use crate::progress::Progress;
use crate::provider::Target;

#[derive(Debug, Clone)]
pub struct Options {
    /// With `None`, the number suits the cluster.
    pub jobs: Option<u32>,
    pub seed: u32,
    pub repeat: u32,
    pub resume: bool,
    pub keep: bool,
    pub strict: bool,
    /// In place of the usual cases, those of saved work are played.
    pub restored: bool,
    pub mutants: bool,
    /// No lab begins after this long.
    pub budget: Option<Duration>,
    /// This replaces each lab's own `timeout`.
    pub timeout: Option<Duration>,
    /// Only the cases with this in their name are played.
    pub only: Option<String>,
}

impl Options {
    /// `--case` leaves the mutants out unless it names them, since their walkthrough must be played too.
    pub(super) fn plays_mutants(&self) -> bool {
        self.mutants && self.only.as_ref().is_none_or(|only| only.contains("mutant"))
    }

    /// The seed of each round.
    pub(super) fn seeds(&self) -> impl Iterator<Item = u32> {
        (0..self.repeat).map(|round| self.seed.wrapping_add(round))
    }
}

/// Where a run's cases are played.
#[derive(Clone, Copy)]
pub enum Clusters<'a> {
    /// All cases share one cluster, which must be left as it was found.
    Shared(&'a Link, &'a Survey),
    /// Each case gets a cluster from this provider. Making the first may take minutes, so it reports progress.
    OneEach(&'a Target, &'a Progress),
}

/// What every case of a run shares.
pub struct Run<'a> {
    pub(super) home: &'a Home,
    pub(super) clusters: Clusters<'a>,
    pub(super) options: &'a Options,
    pub(super) jobs: u32,
    /// One slot for each job. They are handed out in order, so a lab that needs them all is not starved.
    pub(super) slots: Semaphore,
    pub(super) leaks: RefCell<LeakCheck>,
    pub(super) tell: &'a dyn Fn(&CaseResult),
    pub(super) has_played: Cell<bool>,
}

/// One lab with one seed.
pub(super) struct Round<'a> {
    pub(super) listed: &'a Listed,
    /// The lab as it would be on an example cluster, which is enough to name its cases.
    pub(super) lab: Lab,
    pub(super) seed: u32,
}
