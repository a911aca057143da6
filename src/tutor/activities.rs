//! One tutor after another, for a front end that stays open: labs, then perhaps a drill, then an exam.

use std::cell::RefCell;
use std::convert::Infallible;
use std::rc::Rc;
use std::time::Duration;

use serde::Deserialize;
use tokio::sync::watch;
use tokio::time::timeout;

use super::activity::{Activity, Attendant};
use super::command::{Choice, Command, Reply};
use super::help;
use super::publisher::Publisher;
use super::session::Session;
use super::standing::catalogue;
use super::teaching::Tutor;
use super::view::{Ending, Status, View};
use crate::class::learner::Enrolment;
use crate::engine::Attempt;
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;

/// Between two looks at the store, for what another podlab has done.
const LOOK_PAUSE: Duration = Duration::from_millis(500);

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Request {
    /// In place of the activity that is under way.
    Begin(Activity),
    Leave,
    #[serde(untagged)]
    Tutor(Command),
}

#[derive(Debug, Clone)]
enum Next {
    Begin(Activity),
    Rest,
    End,
}

pub struct Activities {
    session: Session,
    view: Publisher,
    tutor: RefCell<Option<Rc<Tutor>>>,
    /// What has been asked for, and waits for the present activity to end.
    next: watch::Sender<Option<Next>>,
}

impl Activities {
    /// Nobody is at the terminal, so questions go unanswered, and waits go into the view.
    pub fn new(session: &Session) -> Result<Self> {
        let view = Publisher::default();
        view.set_status(Status::Ready);
        let (progress, confirm) =
            (view.progress(&Progress::silent()), Session::unattended(session.home.clone()).confirm);
        let in_class = Enrolment::find(&session.home)?.is_some() && session.running_exam()?.is_none();
        let next = watch::Sender::new(in_class.then_some(Next::Begin(Activity::Labs(None))));
        Ok(Self { session: Session { progress, confirm, ..session.clone() }, view, tutor: RefCell::default(), next })
    }

    pub fn watch(&self) -> watch::Receiver<View> {
        self.view.watch()
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    pub async fn send(&self, request: Request) -> Result<Reply> {
        let (tutor, view) = (self.tutor.borrow().clone(), self.view.get());
        let next = match (request, tutor) {
            (Request::Tutor(Command::Labs), _) if view.class.is_none() => {
                return match self.session.shared_class()? {
                    Some(class) => class.bulletin().map(Reply::ClassLabs),
                    None => catalogue(&self.session).map(Reply::Labs),
                };
            }
            (Request::Tutor(command), Some(tutor)) => {
                let reply = tutor.send(command).await?;
                if let Reply::Markdown(text) = &reply {
                    self.add_help([text.clone()]);
                }
                return Ok(reply);
            }
            (Request::Tutor(_), None) => return Err(Error::input("no lab is running").hint("choose one of the labs")),
            (Request::Begin(Activity::Labs(lab)), Some(tutor)) if view.drill.is_none() && view.exam.is_none() => {
                let Some(lab) = lab else { return Ok(Reply::Done) };
                return tutor.send(Command::Open(Choice::of(&lab))).await;
            }
            (Request::Begin(activity), _) => activity.admit(&self.session).await.map(|()| Next::Begin(activity))?,
            (Request::Leave, _) => Next::Rest,
        };
        if !matches!(*self.next.borrow(), Some(Next::End)) {
            self.next.send_replace(Some(next));
        }
        Ok(Reply::Done)
    }

    /// Has `run` clean up and return.
    pub fn end(&self) {
        self.next.send_replace(Some(Next::End));
    }

    /// It also takes up a lab or an exam that another podlab begins.
    pub async fn run(&self) -> Result<()> {
        // What an activity has left running is not taken up again, or one that fails would do so without end.
        let mut left_running = None;
        loop {
            let (name, begun) = Activity::under_way(&self.session)?.unzip();
            let activity = match (self.next.send_replace(None), begun) {
                (Some(Next::End), _) => return Ok(()),
                (Some(Next::Begin(activity)), _) => activity,
                (_, Some(activity)) if name != left_running => activity,
                _ => {
                    let _ = timeout(LOOK_PAUSE, self.next.subscribe().wait_for(Option::is_some)).await;
                    continue;
                }
            };
            let status = Status::Busy("Getting ready".to_owned());
            self.view.update(|view| *view = View { is_active: true, status, ..View::default() });
            let ending = match activity.pursue(&self.session, self).await {
                Err(error) => (error.kind != ErrorKind::Interrupted).then_some(Ending::Failure(error)),
                Ok(ending) => ending,
            };
            // An exam's clock runs on, so its page is left only when it has failed.
            let stays_away = |it: &Activity| !matches!(it, Activity::Sitting) || ending.is_some();
            left_running = Activity::under_way(&self.session)?.filter(|(_, it)| stays_away(it)).map(|(name, _)| name);
            if let (Some(Ending::Failure(error)), Some(Next::End)) = (&ending, &*self.next.borrow()) {
                return Err(error.clone());
            }
            self.show_ending(ending);
        }
    }

    pub fn show_ending(&self, ending: Option<Ending>) {
        self.view.update(|view| *view = View { status: Status::Ready, ending, ..View::default() });
    }

    fn add_help(&self, texts: impl IntoIterator<Item = String>) {
        self.view.update(|view| {
            for text in texts {
                if !view.help.contains(&text) {
                    view.help.push(text);
                }
            }
        });
    }

    /// Shows the tutor's view, with the help that any podlab has given for its step.
    async fn show(&self, tutor: &Tutor) -> Result<Infallible> {
        let (home, mut views, mut counted) = (&self.session.home, tutor.watch(), None);
        let step = |view: &View| {
            view.lab.as_ref().filter(|_| view.is_working()).map(|it| (it.record.id, it.record.step.clone()))
        };
        let is_in_own_store = self.session.shared_class()?.is_none() || self.session.running_exam()?.is_some();
        loop {
            let view = views.borrow_and_update().clone();
            let own = step(&view).filter(|_| is_in_own_store);
            self.view.update(|shown| {
                let help = if step(shown) == step(&view) { std::mem::take(&mut shown.help) } else { Vec::new() };
                *shown = View { is_active: true, help, ..view };
            });
            let record = own.as_ref().map(|(attempt, step)| home.store.step_record(*attempt, step)).transpose()?;
            let count = record.map(|it| (own.clone(), it.hints, it.saw_solution));
            if std::mem::replace(&mut counted, count) != counted
                && let Ok(Some(attempt)) = Attempt::running(home)
                && own == Some((attempt.record.id, attempt.record.step.clone()))
            {
                self.add_help(help::given(&attempt)?);
            }
            let _ = timeout(LOOK_PAUSE, views.changed()).await;
        }
    }
}

impl Attendant for Activities {
    async fn until_called_off<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut next = self.next.subscribe();
        tokio::select! {
            result = Box::pin(work) => result,
            _ = next.wait_for(Option::is_some) => Err(Error::interrupted()),
        }
    }

    async fn attend(&self, tutor: &Rc<Tutor>) -> Result<()> {
        self.tutor.replace(Some(tutor.clone()));
        let guiding = async {
            let silent = Progress::silent();
            tokio::select! {
                biased;
                ended = tutor.guide(&silent) => ended,
                Err(error) = self.show(tutor) => Err(error),
            }
        };
        let ending = self.until_called_off(guiding).await;
        self.tutor.take();
        let status = Status::Busy("Cleaning up".to_owned());
        self.view.update(|view| *view = View { is_active: true, status, ..View::default() });
        tutor.close(ending).await
    }
}
