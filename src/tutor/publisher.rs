//! The one place where the view is changed, and its watchers are woken.

use std::time::Duration;

use tokio::sync::watch;

use super::view::{Ending, Status, View};
use crate::error::Error;
use crate::progress::{Progress, Update};

/// The pause between two looks at the store, for what another podlab has done.
pub const LOOK_PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub struct Publisher(watch::Sender<View>);

impl Publisher {
    pub fn get(&self) -> View {
        self.0.borrow().clone()
    }

    pub fn watch(&self) -> watch::Receiver<View> {
        self.0.subscribe()
    }

    /// Wakes the watchers only if `change` made a difference, and returns whether it did.
    pub fn update(&self, change: impl FnOnce(&mut View)) -> bool {
        self.0.send_if_modified(|view| {
            let before = view.clone();
            change(view);
            if view.status != before.status {
                view.detail = None;
            }
            *view != before
        })
    }

    pub fn set_status(&self, status: Status) {
        self.update(|view| view.status = status);
    }

    pub fn set_ending(&self, ending: Ending) {
        self.update(|view| view.ending = Some(ending));
    }

    /// Shows why nothing can be judged, in place of verdicts that no longer hold.
    pub fn trouble(&self, error: &Error) {
        self.update(|view| {
            view.report = view.report.take().map(|report| report.unjudged(&error.cause));
            view.status = Status::Trouble(error.clone());
            view.timeline.clear();
        });
    }

    /// Shows what is awaited as the status, and passes it on to `log`.
    pub fn progress(&self, log: &Progress) -> Progress {
        let publisher = self.clone();
        let log = log.clone();
        Progress::new(move |update| match update {
            Update::Awaiting(what) => {
                log.awaiting(&what);
                publisher.set_status(Status::Busy(what));
            }
            Update::Detail(detail) => {
                log.detail(&detail);
                publisher.update(|view| view.detail = Some(detail));
            }
            Update::Note(text) => {
                log.note(&text);
                publisher.update(|view| view.detail = Some(text));
            }
        })
    }
}
