//! What the cases of a run share.

use std::cell::RefCell;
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
    pub jobs: u32,
    pub seed: u32,
    /// Each round after the first takes the next seed.
    pub repeat: u32,
    pub resume: bool,
    pub keep: bool,
    pub strict: bool,
    /// In place of the labs' own.
    pub timeout: Option<Duration>,
    /// Play only the cases with this in their name.
    pub only: Option<String>,
}

/// Where a run's cases are played.
#[derive(Clone, Copy)]
pub enum Clusters<'a> {
    /// All on one, which must be left as it was found.
    Shared(&'a Link, &'a Survey),
    /// Each on one of its own, from this provider. Making the first may take minutes, which it tells of.
    OneEach(&'a Target, &'a Progress),
}

/// What every case of a run shares.
pub struct Run<'a> {
    pub(super) home: &'a Home,
    pub(super) clusters: Clusters<'a>,
    pub(super) options: &'a Options,
    /// First come, first served, so a lab that needs them all is not starved.
    pub(super) slots: Semaphore,
    pub(super) leaks: RefCell<LeakCheck>,
    pub(super) tell: &'a dyn Fn(&CaseResult),
    pub(super) results: RefCell<Vec<CaseResult>>,
}

pub(super) struct Round<'a> {
    pub(super) listed: &'a Listed,
    /// As it would be on an example cluster, which is enough to name its cases.
    pub(super) lab: Lab,
    pub(super) seed: u32,
}
