//! Keeps a learner in touch with the class: once for a command, and in the background for a guided screen.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;

use super::Enrolment;
use crate::class::Bulletin;
use crate::class::shared::{LabCommand, Reply};
use crate::error::{Error, Result};

/// Between two reports, and between two tries at a server that is away.
const PAUSE: Duration = Duration::from_secs(1);

/// How long a command waits for a server that may be away, when it can do without.
pub const BRIEFLY: Duration = Duration::from_secs(2);
/// An answer that has to be read from the cluster takes the longest.
const ACT_LIMIT: Duration = Duration::from_mins(1);

impl Enrolment {
    /// Sends what is waiting, and hears what is new.
    pub async fn catch_up(&self) -> Result<()> {
        let exchange = async {
            let (delivered, heard) = tokio::join!(self.deliver(), self.hear(""));
            heard.and(delivered)
        };
        let silence = |_| Err(Error::environment("the class does not answer"));
        tokio::time::timeout(BRIEFLY, exchange).await.unwrap_or_else(silence)
    }

    /// Asks a shared class's server to act on the learner's lab.
    pub async fn act(&self, command: &LabCommand) -> Result<Reply> {
        self.client.post_within(ACT_LIMIT, "desk", command).await
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Contact {
    pub bulletin: Bulletin,
    pub is_cut_off: bool,
}

pub struct ClassSync {
    pub contact: watch::Receiver<Contact>,
    hurry: Arc<Notify>,
    _tasks: [AbortOnDropHandle<()>; 2],
}

impl ClassSync {
    pub fn start(enrolment: &Enrolment) -> Result<Self> {
        let (heard, contact) = watch::channel(Contact { bulletin: enrolment.bulletin()?, is_cut_off: false });
        let hurry = Arc::new(Notify::new());
        let tasks =
            [tokio::spawn(listen(enrolment.clone(), heard)), tokio::spawn(report(enrolment.clone(), hurry.clone()))];
        Ok(Self { contact, hurry, _tasks: tasks.map(AbortOnDropHandle::new) })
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

async fn report(enrolment: Enrolment, hurry: Arc<Notify>) {
    loop {
        // What fails here stays in the outbox, and `listen` is what tells the learner.
        let _ = enrolment.deliver().await;
        let _ = tokio::time::timeout(PAUSE, hurry.notified()).await;
    }
}
