//! The front end of a learner's tutor on the server. It speaks the class's routes, and reports to the room.

use std::collections::HashMap;
use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::{Mutex, mpsc, oneshot, watch};

use super::learner::ServedLearner;
use crate::class::shared::{self, CurrentLab, LabCommand, LabState};
use crate::class::{Batch, Entry, Graded, Report};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::store::now;
use crate::tutor::command::{Choice, Command, Reply};
use crate::tutor::local::{LabHost, Local};
use crate::tutor::session::Session;
use crate::tutor::teaching::Tutor;
use crate::tutor::view::Status;

/// Between two reports of a step that has not passed.
const REPORT_PAUSE: Duration = Duration::from_secs(1);

pub type PendingCommand = (LabCommand, oneshot::Sender<Result<shared::Reply>>);

pub struct Relay<'a> {
    learner: Rc<ServedLearner>,
    tutor: Tutor,
    lab_state: &'a watch::Sender<LabState>,
    /// By subject.
    reported: Mutex<HashMap<String, Report>>,
}

fn on_the_wire(status: Status) -> shared::Status {
    match status {
        Status::Busy(what) | Status::Waiting(what) => shared::Status::Busy(what),
        Status::Ready => shared::Status::Ready,
        Status::Locked => shared::Status::Locked,
        Status::Trouble(error) => shared::Status::Trouble(error.cause),
    }
}

impl<'a> Relay<'a> {
    pub fn new(learner: ServedLearner, lab_state: &'a watch::Sender<LabState>) -> Self {
        let (session, view, learner) =
            (Session::unattended(learner.home.clone()), learner.view.clone(), Rc::new(learner));
        let runner = Local { host: learner.clone(), policy: learner.clone(), view: view.clone() };
        Self {
            tutor: Tutor::new(&session, view, learner.clone(), runner),
            learner,
            lab_state,
            reported: Mutex::default(),
        }
    }

    /// Returns once the learner has been removed, and what they had on the cluster with them.
    pub async fn run(&self, commands: &mut mpsc::Receiver<PendingCommand>) -> Result<()> {
        let (class, number, silent) = (&self.learner.class, self.learner.number, Progress::silent());
        tokio::select! {
            biased;
            () = class.removal_of(number) => {}
            ended = self.tutor.guide(&silent) => return ended,
            Err(error) = self.publish() => return Err(error),
            never = self.keep_reporting() => match never {},
            () = self.serve(commands) => return Ok(()),
        }
        commands.close();
        class.cluster.isolation.expel(number).await?;
        self.learner.remove(true, &silent).await.map(drop)
    }

    async fn serve(&self, commands: &mut mpsc::Receiver<PendingCommand>) {
        while let Some((command, reply)) = commands.recv().await {
            // The learner has given up waiting, and has been shown an error.
            if reply.is_closed() {
                continue;
            }
            let served = self.tutor.send(match command {
                LabCommand::Open { lab } => Command::Open(Choice::of(&lab)),
                LabCommand::Reset => Command::Reset,
                LabCommand::Stop => Command::Stop { wait: false },
                LabCommand::Answer { text } => Command::Answer(text),
                LabCommand::Hint => Command::Hint,
                LabCommand::Solution => Command::Solution,
            });
            let served = served.await.map(|reply| match reply {
                Reply::Markdown(text) => shared::Reply { text, is_right: false },
                Reply::Answered(it) => {
                    shared::Reply { text: it.explanation.unwrap_or_default(), is_right: it.is_right }
                }
                _ => shared::Reply::default(),
            });
            if let status @ Status::Busy(_) = self.tutor.view().status {
                // Before the reply, so that the learner cannot take the old state for the new.
                self.lab_state.send_modify(|lab_state| lab_state.status = on_the_wire(status));
            }
            let _ = reply.send(served);
        }
    }

    async fn publish(&self) -> Result<Infallible> {
        let (mut views, mut shown, mut current, mut passed) = (self.tutor.watch(), None, None, Vec::new());
        loop {
            let view = views.borrow_and_update().clone();
            if view.lab != shown {
                let attempt = self.learner.current()?.filter(|_| view.lab.is_some());
                passed = attempt.as_ref().map_or(Ok(Vec::new()), |attempt| self.learner.passes(attempt))?;
                (shown, current) = (view.lab, attempt.as_ref().map(CurrentLab::of));
                // Whoever is told that they have passed is in the grade book already. A failure is tried again.
                let _ = self.report().await;
            }
            if !views.has_changed().map_err(Error::environment)? {
                let latest = LabState {
                    current: current.clone(),
                    status: on_the_wire(view.status),
                    graded: view.report.map(Graded::from),
                    timeline: view.timeline,
                    passed: passed.clone(),
                    handout: view.handout,
                };
                self.lab_state.send_if_modified(|before| std::mem::replace(before, latest) != *before);
            }
            views.changed().await.map_err(Error::environment)?;
        }
    }

    async fn keep_reporting(&self) -> Infallible {
        let mut views = self.tutor.watch();
        loop {
            let is_idle = !views.borrow_and_update().is_working();
            let has_reported = self.report().await.is_ok();
            tokio::time::sleep(REPORT_PAUSE).await;
            if is_idle && has_reported {
                let _ = views.changed().await;
            }
        }
    }

    /// Tells the room what has changed, as a learner's own laptop would.
    async fn report(&self) -> Result<()> {
        let (ServedLearner { class, number, scope, home, .. }, mut reported) =
            (&*self.learner, self.reported.lock().await);
        let labs = class.room.state().class.all_ever_taught();
        let mut reports = scope.reports(home, &labs, self.tutor.view().report.as_ref())?;
        reports.retain(|report| reported.get(&report.subject()) != Some(report));
        if reports.is_empty() {
            return Ok(());
        }
        let sequence = class.room.state().learners.get(number).map_or(0, |learner| learner.last_sequence()) + 1;
        let entries = reports.iter().map(|report| Entry { sequence, report: report.clone() }).collect();
        class.room.take(*number, Batch { sent_at: now(), entries }).await?;
        reported.extend(reports.into_iter().map(|report| (report.subject(), report)));
        Ok(())
    }
}
