//! The class as a tutor on its own server reaches it. It tells the room what a learner's laptop would.

use std::collections::HashMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, watch};

use super::host::SharedHost;
use crate::catalog::Listed;
use crate::class::room::{Learner, Room};
use crate::class::{Batch, Bulletin, Entry, HelpRules, Report, Scope};
use crate::engine;
use crate::error::Result;
use crate::store::now;
use crate::tutor::classroom::Classroom;
use crate::tutor::view::View;

/// The pause between two reports of a step that has not passed.
const REPORT_PAUSE: Duration = Duration::from_secs(1);
const DISMISSED_SETTING: &str = "dismissed";
const DISMISSED_FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Dismissed {
    format: u32,
    through: u32,
}

pub struct ServedClassroom {
    host: Rc<SharedHost>,
    view: watch::Receiver<View>,
    /// The last report on each subject.
    reported: Mutex<HashMap<String, Report>>,
}

impl ServedClassroom {
    pub fn new(host: Rc<SharedHost>, view: watch::Receiver<View>) -> Self {
        Self { host, view, reported: Mutex::default() }
    }

    fn room(&self) -> &Room {
        &self.host.class.room
    }

    /// `last_sequence` gives the number that these reports have to follow.
    async fn tell(&self, reports: &[Report], last_sequence: fn(&Learner) -> i64) -> Result<()> {
        let sequence = self.room().state().learners.get(&self.host.number).map_or(0, last_sequence) + 1;
        let entries = reports.iter().map(|report| Entry { sequence, report: report.clone() }).collect();
        self.room().take(self.host.number, Batch { sent_at: now(), entries, is_last: false }).await
    }

    /// Tells the room what has changed.
    async fn report(&self) -> Result<()> {
        let mut reported = self.reported.lock().await;
        let mut reports = {
            let labs = self.room().state().class.all_ever_taught();
            self.host.scope.reports(&self.host.home, &labs, self.view.borrow().report.as_ref())?
        };
        reports.retain(|report| reported.get(&report.subject()) != Some(report));
        if !reports.is_empty() {
            self.tell(&reports, Learner::last_sequence).await?;
            reported.extend(reports.into_iter().map(|report| (report.subject(), report)));
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Classroom for ServedClassroom {
    fn scope(&self) -> Scope {
        self.host.scope
    }

    fn bulletin(&self) -> Result<Bulletin> {
        Ok(self.room().bulletin(self.host.number))
    }

    /// Every tutor asks twice a second, so this copies no bulletin.
    fn help_rules(&self, lab: &str, step: &str) -> Result<HelpRules> {
        let class = &self.room().state().class;
        Ok(HelpRules::of(&class.labs, class.withheld, lab, step))
    }

    fn changes(&self) -> watch::Receiver<()> {
        self.room().announcements()
    }

    fn is_with_learner(&self) -> bool {
        self.host.shell_pod.borrow().is_some()
    }

    async fn keep_in_touch(&self) -> Infallible {
        let mut views = self.view.clone();
        loop {
            let is_idle = !views.borrow_and_update().is_working();
            let has_reported = self.report().await.is_ok();
            tokio::time::sleep(REPORT_PAUSE).await;
            if is_idle && has_reported {
                let _ = views.changed().await;
            }
        }
    }

    fn find(&self, lab: &str) -> Result<Listed> {
        self.host.class.lab(lab)
    }

    async fn note_grading(&self, _: &engine::Report, has_passed: bool) -> Result<()> {
        if has_passed {
            // Whoever is told that they have passed is in the grade book already. A failure is tried again.
            let _ = self.report().await;
        }
        Ok(())
    }

    async fn set_hand(&self, note: Option<&str>) -> Result<()> {
        self.tell(&[Report::Hand(note.map(str::to_owned))], |learner| learner.hand_sequence).await
    }

    fn dismissed(&self) -> Result<u32> {
        Ok(self.host.home.store.setting::<Dismissed>(DISMISSED_SETTING)?.map_or(0, |it| it.through))
    }

    fn dismiss(&self, through: u32) -> Result<()> {
        self.host.home.store.set_setting(DISMISSED_SETTING, &Dismissed { format: DISMISSED_FORMAT, through })
    }
}
