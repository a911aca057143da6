//! The tutor itself: the one dispatch of commands, and the one way in which an activity begins and ends.

use std::cell::RefCell;
use std::convert::Infallible;
use std::rc::Rc;

use futures::{StreamExt, stream};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};

use super::classroom::ClassPanel;
use super::command::{Activity, ActivityKind, Command, Reply};
use super::handle::{REQUESTS_AT_ONCE, Request};
use super::place::{Departure, Lesson, Place, no_lab};
use super::publisher::{LOOK_PAUSE, Publisher};
use super::view::{State, Status, View};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;

pub enum Mode {
    /// The tutor lasts for one run of the command line. `log` is told what a guided lab waits for.
    Terminal { log: Progress },
    /// The tutor stays between activities, and takes up a lab or an exam that it finds set up.
    Background,
}

/// What has been asked for, and waits for the present activity to end.
#[derive(Debug, Clone)]
enum Next {
    Begin(Activity),
    Depart(Departure),
}

pub struct Lifecycle<'a> {
    place: &'a dyn Place,
    mode: Mode,
    view: Publisher,
    class_panel: ClassPanel,
    lesson: RefCell<Option<Rc<dyn Lesson>>>,
    next: watch::Sender<Option<Next>>,
    /// What the last activity left set up. It is not taken up again, or one that fails would do so without end.
    passed_over: RefCell<Option<String>>,
}

impl<'a> Lifecycle<'a> {
    pub fn new(place: &'a dyn Place, mode: Mode, view: &Publisher) -> Self {
        Self {
            place,
            mode,
            view: view.clone(),
            class_panel: ClassPanel::new(view),
            lesson: RefCell::default(),
            next: watch::Sender::default(),
            passed_over: RefCell::default(),
        }
    }

    /// It returns only if the learner's store fails. Dropping it leaves every lab as it is.
    pub async fn run(&self, requests: &mut mpsc::Receiver<Request>) -> Result<Infallible> {
        let requests = stream::poll_fn(|context| requests.poll_recv(context));
        let serving = async {
            requests.for_each_concurrent(REQUESTS_AT_ONCE, |request| Box::pin(self.answer(request))).await;
            std::future::pending().await
        };
        // In this order, a request never finds the tutor idle beside a lab that it has yet to take up.
        tokio::select! {
            biased;
            failed = self.take_activities() => failed,
            failed = self.follow_class() => failed,
            never = serving => never,
        }
    }

    fn is_at_terminal(&self) -> bool {
        matches!(self.mode, Mode::Terminal { .. })
    }

    async fn next_is_asked_for(&self) {
        let _ = self.next.subscribe().wait_for(Option::is_some).await;
    }

    async fn take_activities(&self) -> Result<Infallible> {
        loop {
            match self.next.send_replace(None) {
                Some(Next::Begin(activity)) => self.pursue(activity).await?,
                Some(Next::Depart(departure)) => _ = self.close(departure, Ok(())).await,
                None => match self.unattended()? {
                    Some(activity) => self.pursue(activity).await?,
                    None if self.view.get().status == Status::default() => self.view.set_status(Status::Ready),
                    None => {}
                },
            }
            let _ = timeout(LOOK_PAUSE, self.next_is_asked_for()).await;
        }
    }

    /// The lab or the exam that another podlab has set up, or that a server had before its restart.
    fn unattended(&self) -> Result<Option<Activity>> {
        let under_way = if self.is_at_terminal() { None } else { self.place.under_way()? };
        Ok(under_way.filter(|(name, _)| self.passed_over.borrow().as_ref() != Some(name)).map(|(_, activity)| activity))
    }

    async fn pursue(&self, activity: Activity) -> Result<()> {
        let kind = activity.kind();
        self.show_beginning(kind);
        let worked = tokio::select! {
            biased;
            () = self.next_is_asked_for() => Ok(()),
            worked = Box::pin(self.work(activity)) => worked,
        };
        if self.is_at_terminal() && self.next.borrow().is_none() {
            // Cleaning up prints what it waits for, so the screen has to be given back first.
            self.view.update(|view| view.state = State::Over);
            self.next_is_asked_for().await;
        }
        let departure = match (&worked, &*self.next.borrow()) {
            (Err(error), _) if error.kind == ErrorKind::Environment => Departure::Failed,
            (_, Some(Next::Depart(departure))) => *departure,
            _ => Departure::Left,
        };
        let has_failed = self.close(departure, worked).await;
        // An exam's clock runs on, so the candidate is kept from it only when it has failed.
        let goes_on = kind == ActivityKind::Exam && !has_failed;
        if !self.is_at_terminal() {
            self.passed_over.replace(self.place.under_way()?.filter(|_| !goes_on).map(|(name, _)| name));
        }
        Ok(())
    }

    fn show_beginning(&self, kind: ActivityKind) {
        self.view.update(|view| {
            *view = View {
                state: State::Preparing,
                activity: Some(kind),
                status: Status::Busy("Getting ready".to_owned()),
                class: view.class.take(),
                ..View::default()
            };
        });
    }

    async fn work(&self, activity: Activity) -> Result<()> {
        let lesson = self.place.begin(activity).await?;
        self.lesson.replace(Some(lesson.clone()));
        lesson.prepare().await?;
        self.view.update(|view| view.state = State::Working);
        match &self.mode {
            Mode::Terminal { log } => lesson.guide(log).await,
            Mode::Background => lesson.guide(&Progress::silent()).await,
        }
    }

    /// Returns whether the activity or its cleanup has failed.
    async fn close(&self, departure: Departure, worked: Result<()>) -> bool {
        self.show_closing();
        let closed = match self.lesson.take() {
            Some(lesson) => lesson.close(departure).await,
            None => Ok(()),
        };
        self.next.send_if_modified(|next| next.take_if(|next| matches!(next, Next::Depart(_))).is_some());
        let failure = worked.and(closed).err();
        let has_failed = failure.is_some();
        if self.next.borrow().is_none() {
            let status = failure.map_or(Status::Ready, Status::Trouble);
            self.view.update(|view| {
                *view = View { status, class: view.class.take(), ending: view.ending.take(), ..View::default() };
            });
        }
        has_failed
    }

    fn show_closing(&self) {
        self.view.update(|view| {
            view.state = State::Closing;
            view.status = Status::Busy("Cleaning up".to_owned());
        });
    }

    /// Keeps the class's messages and help queue in the view, whatever the learner is doing.
    async fn follow_class(&self) -> Result<Infallible> {
        if self.is_at_terminal() {
            // A single command is in touch with the class only once.
            let is_guided = |view: &View| view.state == State::Working && view.activity != Some(ActivityKind::Exam);
            let _ = self.view.watch().wait_for(is_guided).await;
        }
        loop {
            if let Some(classroom) = self.place.classroom()? {
                self.class_panel.follow(&*classroom).await?;
            }
            sleep(LOOK_PAUSE).await;
        }
    }

    async fn answer(&self, request: Request) {
        match request {
            Request::Shell(reply) => drop(reply.send(self.place.shell().await)),
            // Whoever sent it has given up waiting, and has shown an error.
            Request::Command(_, reply) if reply.is_closed() => {}
            Request::Command(command, mut reply) => tokio::select! {
                biased;
                // Ctrl-C ends a command. A page that is reloaded does not.
                () = reply.closed(), if self.is_at_terminal() => {}
                served = self.serve(command) => drop(reply.send(served)),
            },
        }
    }

    async fn serve(&self, command: Command) -> Result<Reply> {
        if !self.is_at_terminal() {
            self.place.admit(&command).await?;
        }
        let view = self.view.get();
        let lesson = self.lesson.borrow().clone().filter(|_| matches!(view.state, State::Idle | State::Working));
        let classroom = || self.place.classroom()?.ok_or_else(|| Error::input("you are in no class"));
        match (command, lesson) {
            (Command::Begin(activity), Some(lesson))
                if activity.kind().is_of_labs() && view.activity.is_some_and(ActivityKind::is_of_labs) =>
            {
                self.turn_to(&*lesson, &activity).await
            }
            (Command::Begin(activity), _) => Ok(self.ask_for(Next::Begin(activity))),
            (Command::Leave, _) => Ok(self.ask_for(Next::Depart(Departure::Left))),
            (Command::Detach, _) => Ok(self.ask_for(Next::Depart(Departure::Detached))),
            (Command::Hand(note), _) => self.class_panel.toggle_hand(&*classroom()?, &note).await,
            (Command::Dismiss(through), _) => self.class_panel.dismiss(&*classroom()?, through),
            (Command::Labs, _) => match self.place.classroom()?.map(|classroom| classroom.bulletin()).transpose()? {
                Some(bulletin) if bulletin.farewell.is_none() => Ok(Reply::ClassLabs(bulletin)),
                _ => self.place.catalogue(),
            },
            (Command::Why, Some(_)) if view.exam.is_none() => self.place.diagnose().await.map(Reply::Diagnosis),
            (Command::Top, Some(_)) => self.place.usage().await.map(Reply::Usage),
            (command, Some(lesson)) => lesson.send(command).await,
            (command, None) if view.state == State::Idle && self.is_at_terminal() => self.serve_alone(command).await,
            (command, None) => self.serve_between_labs(command, view.state).await,
        }
    }

    fn ask_for(&self, next: Next) -> Reply {
        // At once, so that nobody who has had the reply can take the old view for the new.
        match &next {
            Next::Begin(activity) if self.view.get().state == State::Idle => self.show_beginning(activity.kind()),
            _ => self.show_closing(),
        }
        self.next.send_replace(Some(next));
        Reply::Done
    }

    /// Goes from labs to labs without closing the lesson, which would remove the lab that is running.
    async fn turn_to(&self, lesson: &dyn Lesson, activity: &Activity) -> Result<Reply> {
        if let Some(choice) = activity.choice() {
            lesson.send(Command::Open(choice)).await?;
        }
        self.view.update(|view| view.activity = Some(activity.kind()));
        Ok(Reply::Done)
    }

    /// Serves a command line's command, for which no activity is begun.
    async fn serve_alone(&self, command: Command) -> Result<Reply> {
        let lesson = self.place.for_command(&command).await;
        if let Some(classroom) = self.place.classroom()? {
            self.class_panel.show(&*classroom)?;
        }
        let lesson = self.lesson.borrow_mut().insert(lesson?).clone();
        lesson.send(command).await
    }

    /// A lab whose setup has failed is still on record, and can be reset or stopped.
    async fn serve_between_labs(&self, command: Command, state: State) -> Result<Reply> {
        match (command, self.place.under_way()?.filter(|_| state == State::Idle)) {
            (Command::Open(choice), _) => {
                let activity = Activity::Lab(choice);
                self.place.admit(&Command::Begin(activity.clone())).await?;
                Ok(self.ask_for(Next::Begin(activity)))
            }
            (Command::Reset, Some((_, activity))) => Ok(self.ask_for(Next::Begin(activity))),
            (command @ Command::Stop { .. }, Some((_, activity))) if activity.kind().is_of_labs() => {
                let stopped = self.place.for_command(&command).await?.send(command).await;
                self.view.set_status(Status::Ready);
                stopped
            }
            (Command::Stop { .. }, None) if state != State::Preparing => Ok(Reply::Stopped(None)),
            _ => Err(no_lab()),
        }
    }
}
