//! How a command ends.

use crate::check::Verdict;
use crate::error::{Error, ErrorKind};

/// How a command ended, when it ended without an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Pass = 0,
    Fail = 1,
    BadInput = 2,
    Unknown = 3,
    Interrupted = 130,
}

impl From<Verdict> for Exit {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Fail => Self::Fail,
            Verdict::Unknown => Self::Unknown,
        }
    }
}

impl From<&Error> for Exit {
    fn from(error: &Error) -> Self {
        match error.kind {
            ErrorKind::Input => Self::BadInput,
            ErrorKind::Environment => Self::Unknown,
            ErrorKind::Interrupted => Self::Interrupted,
        }
    }
}
