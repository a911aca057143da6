//! How near an attempt is to the real exam.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::store::Store;

const FORMAT: u32 = 1;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Conditions {
    /// kubectl starts in `default`, so the learner has to choose the task's namespace.
    pub is_strict: bool,
    /// No check is shown until the task is handed in.
    pub is_blind: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    conditions: Conditions,
}

fn setting(attempt: i64) -> String {
    format!("conditions/{attempt}")
}

impl Conditions {
    pub fn of(store: &Store, attempt: i64) -> Result<Self> {
        match store.setting::<Stored>(&setting(attempt))? {
            None => Ok(Self::default()),
            Some(Stored { format: FORMAT, conditions }) => Ok(conditions),
            Some(_) => Err(Error::environment("a later podlab began this lab").hint("upgrade podlab")),
        }
    }

    pub(super) fn keep(self, store: &Store, attempt: i64) -> Result<()> {
        if self == Self::default() {
            return Ok(());
        }
        store.set_setting(&setting(attempt), &Stored { format: FORMAT, conditions: self })
    }
}
