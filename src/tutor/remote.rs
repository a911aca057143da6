//! The lesson of a laptop in a shared class. The server's tutor gives it, and this passes commands and views on.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant, SystemTime};

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use super::classroom::Classroom;
use super::command::{Activity, ActivityKind, Command, Reply};
use super::enrolled::Enrolled;
use super::guest::Guest;
use super::place::{Departure, Lesson, graded_live};
use super::publisher::Publisher;
use super::session::Session;
use super::view::{Ending, LabView, State, Status, View};
use crate::check::Verdict;
use crate::class::Tagged;
use crate::class::learner::{BRIEFLY, Enrolment};
use crate::class::shared::TOKEN_RENEWAL;
use crate::engine::{Report, lab_folder};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::remedy::Remedy;

/// The fact that holds an attempt, and how many of its passed steps the learner has been shown.
const TOLD: &str = "told";
/// Keeps a lab that changes often within a learner's allowance of requests.
const POLL_PAUSE: Duration = Duration::from_millis(400);
/// An answer that has to be read from the cluster takes the longest.
const COMMAND_LIMIT: Duration = Duration::from_mins(1);
/// After this, a check that is still measuring is `unknown`.
const MEASURING_LIMIT: Duration = Duration::from_mins(2);

/// The server's reply to a command, with the view that followed it.
#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub reply: Reply,
    pub view: Tagged<View>,
}

pub struct Remote {
    session: Session,
    view: Publisher,
    class: Rc<Enrolled>,
    guest: Guest,
    /// `None` for a single command.
    activity: Option<Activity>,
    /// The server's latest view. Its tag is empty when the server has to be asked afresh.
    latest: watch::Sender<Tagged<View>>,
    /// The namespace that the kubeconfig points at, and since when. The wall clock goes on while a laptop sleeps.
    borrowed: RefCell<Option<(String, SystemTime)>>,
}

async fn post(enrolment: &Enrolment, command: &Command) -> Result<Outcome> {
    enrolment.client.post_within(COMMAND_LIMIT, "commands", command).await
}

/// Takes the learner out of their class. Without `force`, it refuses while results are waiting to be sent.
/// It returns what to tell the learner of those.
pub async fn leave_class(enrolment: &Enrolment, force: bool) -> Result<Option<String>> {
    enrolment.require_delivered().await.or_else(|error| if force { Ok(()) } else { Err(error) })?;
    // Only now, so that a learner who is refused keeps their place in the help queue.
    let _ = timeout(BRIEFLY, enrolment.say_goodbye()).await;
    if enrolment.is_shared() {
        // If the server is away, the lab goes when the class ends.
        let _ = timeout(BRIEFLY, post(enrolment, &Command::Leave)).await;
    }
    let kept = enrolment.keep_undelivered()?;
    enrolment.leave().map(|()| kept)
}

/// For an error that comes after the server has agreed to a request.
fn already_taken(error: Error) -> Error {
    error.within("the server has taken the request, and its result could not be fetched")
}

/// The view's lab, if it can be worked on.
fn require_lab(view: &View) -> Result<&LabView> {
    match (&view.status, &view.lab) {
        (Status::Trouble(error), _) => Err(error.clone()),
        (Status::Locked, Some(lab)) => Err(Error::input(format!("the instructor has locked {}", lab.record.lab))),
        (_, lab) => lab.as_ref().ok_or_else(|| Error::input("no lab is running").remedy(Remedy::Resume)),
    }
}

impl Remote {
    pub fn new(session: &Session, view: &Publisher, class: Rc<Enrolled>, activity: Option<&Activity>) -> Self {
        Self {
            session: session.clone(),
            view: view.clone(),
            guest: Guest { folders: lab_folder(&session.home.settings.paths, "") },
            class,
            activity: activity.cloned(),
            latest: watch::Sender::new(Tagged { tag: String::new(), value: View::default() }),
            borrowed: RefCell::default(),
        }
    }

    /// Shows the server's latest view, and returns it. Where this tutor stands, and its class, stay its own.
    async fn show_latest(&self) -> Result<View> {
        let lab = self.latest.borrow().value.lab.clone().filter(|_| self.activity.is_some());
        if let Some(lab) = lab {
            // Before the lab is shown, so that whoever has read its task can work on it.
            self.borrow_cluster(&lab).await?;
        }
        let sent = self.guest.view(&self.latest.borrow().value)?;
        self.view.update(|view| {
            let View { state, activity, .. } = *view;
            *view = View { state, activity, class: view.class.take(), ending: None, ..sent.clone() };
        });
        Ok(sent)
    }

    async fn forward(&self, command: &Command) -> Result<Reply> {
        let Outcome { reply, view } = match post(&self.class.enrolment, command).await {
            Ok(outcome) => outcome,
            Err(error) => return self.guest.reply(Err(error), &View::default()),
        };
        self.latest.send_replace(view);
        self.guest.reply(Ok(reply), &self.show_latest().await.map_err(already_taken)?)
    }

    /// Waits for a view other than the latest, or until the server has waited long enough.
    async fn next_view(&self) -> Result<View> {
        let mut latest = self.latest.subscribe();
        let tag = latest.borrow().tag.clone();
        let polling = async {
            if !tag.is_empty() {
                sleep(POLL_PAUSE).await;
            }
            self.class.enrolment.client.poll("view", &tag).await
        };
        tokio::select! {
            biased;
            // A command has brought a view, beside which this request's could be the older.
            _ = latest.changed() => {}
            polled = polling => {
                self.latest.send_modify(|latest| latest.tag.clear());
                self.latest.send_replace(polled?);
            }
        }
        self.show_latest().await
    }

    /// The first view in which the server is not busy, or which `is_enough`.
    async fn settled(&self, is_enough: impl Fn(&View) -> bool) -> Result<View> {
        self.latest.send_modify(|latest| latest.tag.clear());
        loop {
            let view = self.next_view().await?;
            match &view.status {
                Status::Busy(what) if !is_enough(&view) => self.session.progress.awaiting(what),
                _ => return Ok(view),
            }
        }
    }

    fn note_told(&self, lab: &LabView, count: usize) -> Result<()> {
        self.class.enrolment.remember(TOLD, &(lab.record.id, count))
    }

    /// Gives the learner the lab's files, and points kubectl at it with credentials that have a good while to live.
    async fn borrow_cluster(&self, lab: &LabView) -> Result<()> {
        let is_good = |(namespace, since): &(String, SystemTime)| {
            *namespace == lab.namespace && !since.elapsed().is_ok_and(|age| age > TOKEN_RENEWAL)
        };
        if !self.borrowed.borrow().as_ref().is_some_and(is_good) {
            self.class.enrolment.borrow_cluster().await?;
            self.class.enrolment.keep_files(&lab.record, &lab.namespace, lab.has_files).await?;
            self.borrowed.replace(Some((lab.namespace.clone(), SystemTime::now())));
        }
        Ok(())
    }

    async fn stop(&self, wait: bool) -> Result<Reply> {
        let running = self.settled(|view| view.lab.is_some()).await?.lab.map(|lab| lab.record.lab);
        let reply = self.forward(&Command::Stop { wait: false }).await?;
        self.settled(|view| !wait && view.lab.is_none()).await.map_err(already_taken)?;
        Ok(if matches!(reply, Reply::Done) { Reply::Stopped(running) } else { reply })
    }

    async fn await_step(&self) -> Result<Reply> {
        let follows_a_check = self.view.get().checks().is_some() || self.view.get().is_finished();
        let view = self.settled(|_| false).await.map_err(already_taken)?;
        let lab = require_lab(&view)?;
        // After a check, a later pass is for the next check to tell of.
        if !follows_a_check {
            self.borrow_cluster(lab).await.map_err(already_taken)?;
            self.note_told(lab, view.passed.len())?;
        }
        Ok(Reply::Done)
    }

    /// The server passes a step the moment that it is done. So this first tells of any pass that the learner has not
    /// been shown, which makes a run of commands read as it does on their own cluster.
    async fn check(&self, wait: Duration) -> Result<Report> {
        let mut view = self.settled(|_| false).await?;
        let began = Instant::now();
        loop {
            let lab = require_lab(&view)?;
            let told = self.class.enrolment.recall::<(i64, usize)>(TOLD)?.filter(|(id, _)| *id == lab.record.id);
            let told = told.map_or(0, |(_, count)| count);
            if let Some(passed) = view.passed.get(told).or(view.passed.last().filter(|_| lab.record.is_finished)) {
                self.note_told(lab, view.passed.len().min(told + 1))?;
                return Ok(passed.clone());
            }
            let is_open = view.report.as_ref().is_none_or(|report| {
                let is_measuring = report.checks.iter().any(|check| check.is_pending);
                report.verdict == Verdict::Pass || report.verdict == Verdict::Unknown && is_measuring
            });
            let limit =
                if is_open || view.status != Status::Ready { wait.saturating_add(MEASURING_LIMIT) } else { wait };
            self.session.progress.awaiting(format!("Grading the step `{}`", lab.record.step));
            let ungraded = || Error::environment("the server has not graded the step").remedy(Remedy::Reset);
            match timeout(limit.saturating_sub(began.elapsed()), self.next_view()).await {
                Ok(next) => view = next?,
                Err(_) => return view.report.ok_or_else(ungraded),
            }
        }
    }

    /// Mirrors the server's views until its activity ends.
    async fn mirror(&self) -> Result<()> {
        let mut before = View::default();
        loop {
            let view = match self.next_view().await {
                Ok(view) => view,
                Err(error) => {
                    self.view.set_status(Status::Waiting(format!("{error}. Trying again")));
                    sleep(POLL_PAUSE).await;
                    continue;
                }
            };
            let follows_class = self.view.get().activity == Some(ActivityKind::Labs);
            match (view.state, &view.status, &view.ending) {
                (State::Idle, Status::Trouble(error), _) => return Err(error.clone()),
                (State::Idle, _, Some(ending)) => {
                    self.view.set_ending(ending.clone());
                    return Ok(());
                }
                // After a restart or a lock, the server waits to hear that the learner still follows the class.
                _ if follows_class && view.activity != Some(ActivityKind::Labs) => {
                    let _ = self.forward(&Command::Begin(Activity::Labs(None))).await;
                }
                (State::Idle, Status::Ready, None) => return Ok(()),
                _ => {}
            }
            if let Some(lab) = view.lab.as_ref().filter(|_| !view.passed_since(&before).is_empty()) {
                self.note_told(lab, view.passed.len())?;
            }
            before = view;
        }
    }

    async fn class_ends(&self) -> Result<()> {
        let mut changes = self.class.changes();
        while self.class.bulletin()?.farewell.is_none() && changes.changed().await.is_ok() {}
        Ok(())
    }
}

#[async_trait(?Send)]
impl Lesson for Remote {
    async fn prepare(&self) -> Result<()> {
        let Some(activity) = &self.activity else { return Ok(()) };
        // kubectl may have to be downloaded.
        self.session.kubectl(&self.session.progress).await?;
        self.forward(&Command::Begin(activity.clone())).await?;
        if self.view.get().is_finished() {
            self.forward(&Command::Next).await?;
        }
        Ok(())
    }

    async fn guide(&self, _: &Progress) -> Result<()> {
        tokio::select! {
            biased;
            ended = self.class_ends() => ended,
            ended = self.mirror() => ended,
        }
    }

    async fn send(&self, command: Command) -> Result<Reply> {
        match command {
            Command::Check { .. } | Command::AwaitStep if self.activity.is_some() => Err(graded_live()),
            _ if self.activity.is_some() => self.forward(&command).await,
            Command::Check { wait } => self.check(wait.unwrap_or_default()).await.map(Reply::Graded),
            Command::AwaitStep => self.await_step().await,
            Command::Stop { wait } => self.stop(wait).await,
            Command::Answer(_) => {
                self.settled(|_| false).await?;
                self.forward(&command).await
            }
            _ => self.forward(&command).await,
        }
    }

    async fn close(&self, departure: Departure) -> Result<()> {
        if self.activity.is_none() {
            return Ok(());
        }
        if let Some(farewell) = self.class.wind_up().await? {
            self.view.set_ending(Ending::Farewell(farewell));
            return Ok(());
        }
        let (command, ending) = match departure {
            _ if self.view.get().ending.is_some() => return Ok(()),
            // Others can use the room that the lab takes. If the server is away, the lab goes when the class ends.
            Departure::Left => (Command::Leave, Ending::Paused),
            // The server must not move a learner on who is not there to see it.
            Departure::Detached => (Command::Begin(Activity::Resume), Ending::LeftInPlace),
            Departure::Failed => return Ok(()),
        };
        self.view.set_ending(ending);
        let _ = timeout(BRIEFLY, post(&self.class.enrolment, &command)).await;
        Ok(())
    }
}
