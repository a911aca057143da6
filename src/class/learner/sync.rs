//! Keeps a learner in touch with the class in the background, for as long as the guided screen is open.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;

use super::Enrolment;
use crate::class::Bulletin;
use crate::engine::Report;
use crate::error::Result;

/// Between two reports, and between two tries at a server that is away.
const PAUSE: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contact {
    pub bulletin: Bulletin,
    pub is_cut_off: bool,
}

pub struct ClassSync {
    pub contact: watch::Receiver<Contact>,
    graded: watch::Sender<Option<Report>>,
    hurry: Arc<Notify>,
    _tasks: [AbortOnDropHandle<()>; 2],
}

impl ClassSync {
    pub fn start(enrolment: &Enrolment) -> Result<Self> {
        let (heard, contact) = watch::channel(Contact { bulletin: enrolment.bulletin()?, is_cut_off: false });
        let ((graded, gradings), hurry) = (watch::channel(None), Arc::new(Notify::new()));
        let tasks = [
            tokio::spawn(listen(enrolment.clone(), heard)),
            tokio::spawn(report(enrolment.clone(), gradings, hurry.clone())),
        ];
        Ok(Self { contact, graded, hurry, _tasks: tasks.map(AbortOnDropHandle::new) })
    }

    pub fn note_grading(&self, report: Option<&Report>) {
        self.graded.send_replace(report.cloned());
    }

    /// Reports now, without waiting for the pause to end.
    pub fn hurry(&self) {
        self.hurry.notify_one();
    }
}

async fn listen(enrolment: Enrolment, contact: watch::Sender<Contact>) {
    let mut tag = String::new();
    loop {
        let now = match enrolment.hear(&std::mem::take(&mut tag)).await {
            Ok(heard) => {
                tag = heard.tag;
                Contact { bulletin: heard.value, is_cut_off: false }
            }
            Err(_) => Contact { is_cut_off: true, ..contact.borrow().clone() },
        };
        // In a large room the help queue can move faster than a learner may ask.
        let pause = if now.is_cut_off { PAUSE } else { PAUSE / 4 };
        contact.send_if_modified(|before| std::mem::replace(before, now) != *before);
        tokio::time::sleep(pause).await;
    }
}

async fn report(enrolment: Enrolment, gradings: watch::Receiver<Option<Report>>, hurry: Arc<Notify>) {
    loop {
        let graded = gradings.borrow().clone().filter(|_| !enrolment.is_shared());
        // What fails here stays in the outbox, and `listen` is what tells the learner.
        let _ = graded.map(|report| enrolment.note_grading(&report));
        let _ = enrolment.deliver().await;
        let _ = tokio::time::timeout(PAUSE, hurry.notified()).await;
    }
}
