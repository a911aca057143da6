//! The runner of a learner in a shared class. The server holds the attempt, and this only asks and shows.

use std::cell::RefCell;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use async_trait::async_trait;
use futures::StreamExt;
use futures::stream::{self, LocalBoxStream};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::command::{Answered, Choice};
use super::publisher::Publisher;
use super::runner::Runner;
use super::shell::ShellPod;
use super::view::{LabView, Status};
use crate::check::Verdict;
use crate::class::Tagged;
use crate::class::learner::{BRIEFLY, Enrolment};
use crate::class::shared::{self, CurrentLab, LabCommand, LabState, SHELL_HOME, no_lab};
use crate::engine::{Conditions, Report, folder_by_variable};
use crate::error::{Doing, Error, ErrorKind, Result};
use crate::progress::Progress;
use crate::store::Help;
use crate::text::shell_word;

pub const LAST_LAB: &str = "last-lab";
/// Which attempt, and how many of its passed steps the learner has been shown.
const TOLD: &str = "told";
/// Keeps a lab that changes often within a learner's allowance of requests.
const POLL_PAUSE: Duration = Duration::from_millis(400);
/// After this, a check that is still measuring is `unknown`.
const MEASURING_LIMIT: Duration = Duration::from_mins(2);
/// Well within a token's life, so that a shell that stays open never meets the end of one.
const RENEWAL: Duration = Duration::from_mins(30);

pub struct Remote {
    enrolment: Enrolment,
    view: Publisher,
    shell_pod: Option<Arc<ShellPod>>,
    stops_on_leaving: bool,
    /// The namespace that the kubeconfig points at, and since when. The wall clock goes on while a laptop sleeps.
    borrowed: RefCell<Option<(String, SystemTime)>>,
}

pub async fn lab_state(enrolment: &Enrolment) -> Result<LabState> {
    Ok(enrolment.client.poll("desk", "").await?.value)
}

/// For an error that comes after the server has agreed to a request.
fn already_taken(error: Error) -> Error {
    error.within("the server has taken the request, and its result could not be fetched")
}

fn trouble(why: &str) -> Error {
    Error::environment(why).hint("`podlab reset` sets the lab up again; if that fails, tell the instructor")
}

fn replace_in_texts(value: &mut Value, from: &str, to: &str) {
    match value {
        Value::String(text) => *text = text.replace(from, to),
        Value::Array(items) => items.iter_mut().for_each(|item| replace_in_texts(item, from, to)),
        Value::Object(fields) => fields.values_mut().for_each(|field| replace_in_texts(field, from, to)),
        _ => {}
    }
}

impl Remote {
    pub fn new(
        enrolment: &Enrolment,
        view: &Publisher,
        shell_pod: Option<Arc<ShellPod>>,
        stops_on_leaving: bool,
    ) -> Self {
        let (enrolment, view) = (enrolment.clone(), view.clone());
        Self { enrolment, view, shell_pod, stops_on_leaving, borrowed: RefCell::default() }
    }

    fn files_folder(&self) -> PathBuf {
        if self.shell_pod.is_some() { ShellPod::files_folder() } else { self.enrolment.files_folder() }
    }

    /// The server does not know where the learner's files are, so every text from it names a variable in their place.
    fn with_own_folder<T: Serialize + DeserializeOwned>(&self, sent: &T) -> Result<T> {
        const READING: &str = "read the server's answer";
        let mut value = serde_json::to_value(sent).doing(READING)?;
        replace_in_texts(&mut value, &folder_by_variable(), &shell_word(&self.files_folder().to_string_lossy()));
        serde_json::from_value(value).doing(READING)
    }

    fn lab_view(&self, current: &CurrentLab) -> Result<LabView> {
        let lab = LabView::new(
            current.record.clone(),
            &current.namespace,
            &current.outline.lab()?,
            &current.outline.pictures,
            Conditions::default(),
        )?;
        let home = self.shell_pod.as_ref().map(|_| SHELL_HOME.into());
        let folder = current.has_files.then(|| self.files_folder()).or(home);
        Ok(LabView { folder, ..lab })
    }

    /// The lab's state as it is now, and then as it changes. It goes on after an error.
    fn states(&self) -> LocalBoxStream<'_, Result<LabState>> {
        let next = async |after: Option<String>| {
            if after.is_some() {
                tokio::time::sleep(POLL_PAUSE).await;
            }
            Some(match self.enrolment.client.poll("desk", &after.unwrap_or_default()).await {
                Ok(Tagged { tag, value }) => (self.with_own_folder::<LabState>(&value), Some(tag)),
                Err(error) => (Err(error), Some(String::new())),
            })
        };
        stream::unfold(None, next).boxed_local()
    }

    /// The first state in which the server is not busy, or of which `is_enough`.
    async fn settled(&self, progress: &Progress, is_enough: impl Fn(&LabState) -> bool) -> Result<LabState> {
        let mut states = self.states();
        while let Some(state) = states.next().await.transpose()? {
            match &state.status {
                shared::Status::Busy(what) if !is_enough(&state) => progress.awaiting(what),
                _ => return Ok(state),
            }
        }
        Err(Error::environment("the class's server has stopped"))
    }

    fn show(&self, state: &LabState) -> Result<Option<LabView>> {
        let lab = state.current.as_ref().map(|current| self.lab_view(current)).transpose()?;
        self.view.update(|view| {
            (view.lab, view.report) = (lab.clone(), state.graded.clone().map(Report::from));
            (view.timeline, view.handout) = (state.timeline.clone(), state.handout.clone());
            view.status = match &state.status {
                shared::Status::Busy(what) => Status::Busy(what.clone()),
                shared::Status::Ready => Status::Ready,
                shared::Status::Locked => Status::Locked,
                shared::Status::Trouble(why) => Status::Trouble(trouble(why)),
            };
        });
        Ok(lab)
    }

    /// Shows the state, and fails unless it has a lab that can be worked on.
    fn require_lab(&self, state: &LabState) -> Result<LabView> {
        match (&state.status, self.show(state)?) {
            (shared::Status::Trouble(why), _) => Err(trouble(why)),
            (shared::Status::Locked, Some(lab)) => {
                Err(Error::input(format!("the instructor has locked {}", lab.record.lab)))
            }
            (_, lab) => lab.ok_or_else(no_lab),
        }
    }

    fn note_told(&self, lab: &LabView, count: usize) -> Result<()> {
        self.enrolment.remember(TOLD, &(lab.record.id, count))
    }

    /// Gives the learner the lab's files, and points kubectl at it with credentials that have a good while to live.
    async fn borrow_cluster(&self, lab: &CurrentLab, progress: &Progress) -> Result<()> {
        let is_good =
            |(lent, at): &(String, SystemTime)| *lent == lab.namespace && !at.elapsed().is_ok_and(|age| age > RENEWAL);
        if !self.borrowed.borrow().as_ref().is_some_and(is_good) {
            match &self.shell_pod {
                Some(pod) => pod.point_at(&lab.namespace, &self.enrolment.fetch_files(lab).await?, progress).await?,
                None => {
                    self.enrolment.borrow_cluster().await?;
                    self.enrolment.keep_files(lab).await?;
                }
            }
            self.borrowed.replace(Some((lab.namespace.clone(), SystemTime::now())));
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Runner for Remote {
    async fn open(&self, choice: &Choice, _: &Progress) -> Result<()> {
        self.enrolment.remember(LAST_LAB, &choice.lab)?;
        self.enrolment.act(&LabCommand::Open { lab: choice.lab.clone() }).await.map(drop)
    }

    async fn reset(&self, _: &Progress) -> Result<()> {
        self.enrolment.act(&LabCommand::Reset).await.map(drop)
    }

    async fn stop(&self, wait: bool, progress: &Progress) -> Result<Option<String>> {
        let current = self.settled(progress, |state| state.current.is_some()).await?.current;
        self.enrolment.act(&LabCommand::Stop).await?;
        self.settled(progress, |state| !wait && state.current.is_none()).await.map_err(already_taken)?;
        Ok(current.map(|current| current.record.lab))
    }

    async fn await_step(&self, progress: &Progress) -> Result<()> {
        let follows_a_check = self.view.get().lab.is_some();
        let state = self.settled(progress, |_| false).await.map_err(already_taken)?;
        let lab = self.require_lab(&state)?;
        if follows_a_check {
            // A later pass is for the next check to tell of.
            return Ok(());
        }
        self.borrow_cluster(state.current.as_ref().ok_or_else(no_lab)?, progress).await.map_err(already_taken)?;
        self.note_told(&lab, state.passed.len())
    }

    /// The server passes a step the moment that it is done. So this first tells of any pass that the learner has not
    /// been shown, which makes a run of commands read as it does on their own cluster.
    async fn check(&self, wait: Option<Duration>, progress: &Progress) -> Result<Report> {
        let mut state = self.settled(progress, |_| false).await?;
        let (began, wait, mut states) = (Instant::now(), wait.unwrap_or_default(), self.states());
        loop {
            let (lab, graded) = (self.require_lab(&state)?, state.graded.clone().map(Report::from));
            let told = self.enrolment.recall::<(i64, usize)>(TOLD)?.filter(|(id, _)| *id == lab.record.id);
            let told = told.map_or(0, |(_, count)| count);
            if let Some(passed) = state.passed.get(told).or(state.passed.last().filter(|_| lab.record.is_finished)) {
                self.note_told(&lab, state.passed.len().min(told + 1))?;
                return Ok(passed.clone().into());
            }
            let is_measuring = graded.iter().flat_map(|report| &report.checks).any(|check| check.is_pending);
            let is_open = graded.as_ref().is_none_or(|report| {
                report.verdict == Verdict::Pass || report.verdict == Verdict::Unknown && is_measuring
            });
            let limit = if is_open || state.status != shared::Status::Ready { wait + MEASURING_LIMIT } else { wait };
            progress.awaiting(format!("Grading the step `{}`", lab.record.step));
            match tokio::time::timeout(limit.saturating_sub(began.elapsed()), states.next()).await {
                Ok(Some(next)) => state = next?,
                _ => return graded.ok_or_else(|| trouble("the server has not graded the step")),
            }
        }
    }

    async fn answer(&self, text: &str, progress: &Progress) -> Result<Answered> {
        let state = self.settled(progress, |_| false).await?;
        // A guided screen has its own stream of states, and one from here could be the older.
        let lab = self.view.get().lab.map_or_else(|| self.require_lab(&state), Ok)?;
        let reply = self.enrolment.act(&LabCommand::Answer { text: text.to_owned() }).await?;
        let explanation = Some(self.with_own_folder(&reply.text)?).filter(|text| !text.is_empty());
        Ok(Answered { step: lab.record.step, is_right: reply.is_right, explanation, next: None })
    }

    async fn help(&self, kind: Help) -> Result<String> {
        let command = if kind == Help::Hint { LabCommand::Hint } else { LabCommand::Solution };
        self.with_own_folder(&self.enrolment.act(&command).await?.text)
    }

    async fn follow(&self, progress: &Progress) -> Result<()> {
        let (mut states, mut seen) = (self.states(), None::<(i64, usize)>);
        while let Some(state) = states.next().await {
            let state = match state {
                Ok(state) => state,
                Err(error) => {
                    self.view.set_status(Status::Waiting(format!("{error}. Trying again")));
                    continue;
                }
            };
            if let Some(current) = &state.current {
                // Before the lab is shown, so that whoever has read its task can work on it.
                self.borrow_cluster(current, progress).await?;
            }
            let lab = match (self.show(&state)?, &state.status) {
                (Some(lab), _) => lab,
                (None, shared::Status::Trouble(why)) => {
                    return Err(Error::environment(why).hint("run `podlab` again; if that fails, tell the instructor"));
                }
                (None, shared::Status::Ready) => break,
                (None, _) => continue,
            };
            let before = seen.replace((lab.record.id, state.passed.len())).filter(|(id, _)| *id == lab.record.id);
            if let Some(passed) = before.and_then(|(_, count)| state.passed.get(count..)?.last()) {
                self.note_told(&lab, state.passed.len())?;
                self.view.update(|view| view.note_pass(passed.clone().into(), &lab.record));
            }
        }
        Ok(())
    }

    async fn leave(&self, ending: Result<()>, _: &Progress) -> Result<()> {
        if self.stops_on_leaving && ending.as_ref().err().is_none_or(|error| error.kind == ErrorKind::Interrupted) {
            // Others can use the room that the lab takes. If the server is away, it goes when the class ends.
            let _ = tokio::time::timeout(BRIEFLY, self.enrolment.act(&LabCommand::Stop)).await;
        }
        ending
    }
}
