//! The policy of a learner in a class: its labs in its order, with the instructor's say in locks and help.

use std::cell::{Cell, RefCell};

use async_trait::async_trait;

use super::command::{Choice, Command, Reply};
use super::help;
use super::policy::{Goal, KEPT, Policy};
use super::publisher::Publisher;
use super::remote::{LAST_LAB, lab_state};
use super::session::Session;
use super::view::{News, Status, View};
use crate::catalog::Listed;
use crate::class::Bulletin;
use crate::class::learner::{BRIEFLY, ClassSync, Contact, Enrolment};
use crate::engine::{Attempt, Plan, Report};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::Progress;

const ALL_DONE: &str =
    "You have finished every lab of the class that your cluster can run. `podlab class status` shows them.";
const ALL_SHARED_DONE: &str = "You have finished every lab of the class.";
const ALL_LOCKED: &str = "The labs that you have left are locked. Waiting for the instructor to open one";

pub struct Attending {
    session: Session,
    view: Publisher,
    enrolment: Enrolment,
    /// Only while the learner is guided.
    sync: Option<ClassSync>,
    /// The learner's own copies of the class's labs, where they run on the learner's own cluster.
    labs: Vec<Listed>,
    /// The one lab that was asked for, in place of them all.
    named: Option<String>,
    has_begun: Cell<bool>,
    /// The learner's hand as they last set it, until the server agrees.
    hand: Cell<Option<bool>>,
    /// The last handout that was looked up among those that the learner has been shown.
    handout: RefCell<String>,
}

/// The lab that is running, if it was begun for the class.
pub fn class_attempt(enrolment: &Enrolment) -> Result<Option<Attempt>> {
    Ok(Attempt::running(&enrolment.home)?.filter(|attempt| enrolment.member.scope.holds(&attempt.record)))
}

impl Attending {
    pub fn for_one_command(session: &Session, view: &Publisher, enrolment: &Enrolment) -> Self {
        let (sync, labs, named, has_begun, hand, handout) = Default::default();
        let (session, view, enrolment) = (session.clone(), view.clone(), enrolment.clone());
        Self { session, view, enrolment, sync, labs, named, has_begun, hand, handout }
    }

    pub async fn guided(
        session: &Session,
        view: &Publisher,
        enrolment: &Enrolment,
        named: Option<String>,
    ) -> Result<Self> {
        let mut this = Self { named, ..Self::for_one_command(session, view, enrolment) };
        if enrolment.is_shared() {
            let current = lab_state(enrolment).await?.current;
            current.map_or(Ok(()), |current| enrolment.remember(LAST_LAB, &current.record.lab))?;
            if session.shell_pod.is_none() {
                // It may have to be downloaded.
                session.kubectl(&session.progress).await?;
            }
        } else {
            this.labs = enrolment.bulletin()?.labs.iter().map(|topic| this.find(&topic.id)).collect::<Result<_>>()?;
            session.get_ready_for(&this.labs).await?;
        }
        this.hand.set(enrolment.undelivered_hand()?);
        view.update(|view| view.farewell = Some(KEPT.to_owned()));
        Ok(Self { sync: Some(ClassSync::start(enrolment)?), ..this })
    }

    fn end(&self, farewell: &str) -> Result<Goal> {
        self.view.update(|view| view.farewell = Some(farewell.to_owned()));
        Ok(Goal::End)
    }

    fn show_waiting(&self, why: String) {
        self.view.update(|view| {
            view.clear_lab();
            view.status = Status::Waiting(why);
        });
    }

    /// The labs that are left to do, and the one that the learner was last in.
    fn left_and_last(&self, bulletin: &Bulletin) -> Result<(Vec<String>, Option<String>)> {
        if self.enrolment.is_shared() {
            let left = bulletin.labs.iter().map(|topic| topic.id.clone()).filter(|id| !bulletin.finished.contains(id));
            return Ok((left.collect(), self.enrolment.recall(LAST_LAB)?));
        }
        let (store, scope) = (&self.session.home.store, self.enrolment.member.scope);
        let (attempts, lacks) = (scope.attempts(store)?, self.session.known_lacks()?);
        let is_left = |lab: &&Listed| {
            lacks.iter().all(|(need, _)| !lab.file.header.needs.contains(need))
                && attempts.iter().all(|attempt| attempt.lab != lab.id() || !attempt.is_finished)
        };
        let last = store.last_worked_on()?.filter(|attempt| scope.holds(attempt)).map(|attempt| attempt.lab);
        Ok((self.labs.iter().filter(is_left).map(|lab| lab.id().to_owned()).collect(), last))
    }

    /// Only a shared class's server knows which labs are finished, so there the bulletin has to be a new one.
    async fn latest_bulletin(&self) -> Result<Bulletin> {
        while self.enrolment.is_shared() {
            match self.enrolment.hear("").await {
                Err(error) if error.kind == ErrorKind::Environment => {
                    self.show_waiting(format!("{error}. Trying again"))
                }
                heard => return Ok(heard?.value),
            }
            tokio::time::sleep(BRIEFLY).await;
        }
        self.enrolment.bulletin()
    }

    fn take_messages(&self) -> Result<()> {
        for message in self.enrolment.unread()? {
            self.view.update(|view| {
                view.class.get_or_insert_default().messages.push(message.text.clone());
                view.news.push(News::Message(message.text));
            });
        }
        Ok(())
    }

    fn take_handout(&self, handout: String) -> Result<()> {
        if self.handout.replace(handout.clone()) != handout && self.enrolment.is_new_handout(&handout)? {
            self.view.update(|view| view.news.push(News::Handout(handout)));
        }
        Ok(())
    }

    fn own_handout(&self, bulletin: &Bulletin) -> Result<String> {
        class_attempt(&self.enrolment)?.map_or(Ok(String::new()), |attempt| help::handout(&attempt, bulletin))
    }

    fn show_contact(&self, Contact { bulletin, is_cut_off }: &Contact) {
        self.hand.set(self.hand.get().filter(|is_up| *is_up != bulletin.place.is_some()));
        let is_hand_up = self.hand.get().unwrap_or(bulletin.place.is_some());
        self.view.update(|view| {
            let class = view.class.get_or_insert_default();
            (class.is_hand_up, class.place, class.is_cut_off) = (is_hand_up, bulletin.place, *is_cut_off);
        });
    }
}

#[async_trait(?Send)]
impl Policy for Attending {
    async fn serve(&self, command: &Command, _: &Progress) -> Result<Option<Reply>> {
        match (command, &self.sync) {
            (Command::Open(choice), _) => {
                self.enrolment.bulletin()?.require_open(&choice.lab)?;
                if !self.enrolment.is_shared() {
                    self.session.require_trust([&self.find(&choice.lab)?]).await?;
                }
                Ok(None)
            }
            (Command::Labs, _) => Ok(Some(Reply::ClassLabs(self.enrolment.bulletin()?))),
            (Command::Hand(note), Some(sync)) => {
                let is_up = !note.is_empty() || self.view.get().class.is_none_or(|class| !class.is_hand_up);
                self.enrolment.set_hand(is_up.then_some(note))?;
                self.hand.set(Some(is_up));
                self.show_contact(&sync.contact.borrow());
                sync.hurry();
                Ok(Some(Reply::Hand { is_up }))
            }
            (Command::Dismiss, _) => {
                self.view.update(|view| view.class.get_or_insert_default().messages.clear());
                Ok(Some(Reply::Done))
            }
            _ => Ok(None),
        }
    }

    async fn next(&self) -> Result<Goal> {
        match (&self.named, self.has_begun.replace(true)) {
            (Some(lab), false) => return Ok(Goal::Open(Choice::of(lab))),
            (Some(_), true) if self.view.get().is_finished() => return self.end("`podlab` goes on with the class."),
            _ => {}
        }
        loop {
            let bulletin = self.latest_bulletin().await?;
            let ids = bulletin.labs.iter().map(|topic| topic.id.as_str());
            if !self.enrolment.is_shared() && !ids.eq(self.labs.iter().map(Listed::id)) {
                return self.end("The class's labs have changed. `podlab` goes on with the new ones.");
            }
            let (left, last) = self.left_and_last(&bulletin)?;
            let mut open = left.iter().filter(|id| bulletin.require_open(id).is_ok());
            if let Some(lab) = open.clone().find(|id| Some(*id) == last.as_ref()).or_else(|| open.next()) {
                return Ok(Goal::Open(Choice::of(lab)));
            }
            let Some(sync) = self.sync.as_ref().filter(|_| !left.is_empty()) else {
                return self.end(if self.enrolment.is_shared() { ALL_SHARED_DONE } else { ALL_DONE });
            };
            self.show_waiting(ALL_LOCKED.to_owned());
            let has_changed = |now: &Contact| now.bulletin.labs != bulletin.labs && now.bulletin.farewell.is_none();
            sync.contact.clone().wait_for(has_changed).await.map_err(Error::environment)?;
        }
    }

    /// The learner's own copy, if it is the same lab as the instructor's.
    fn find(&self, id: &str) -> Result<Listed> {
        let bulletin = self.enrolment.bulletin()?;
        let is_same =
            |lab: &Listed| lab.example(0).is_ok_and(|lab| bulletin.topic(id).is_some_and(|topic| topic.matches(&lab)));
        self.session.catalog()?.find(id).ok().filter(is_same).ok_or_else(|| {
            Error::input(format!("your podlab does not have the class's version of {id}"))
                .hint("install the same podlab as the instructor")
        })
    }

    fn plan<'a>(&self, lab: &'a Listed, _: &Choice) -> Result<Plan<'a>> {
        let scope = self.enrolment.member.scope;
        if self.sync.is_some() {
            return scope.plan(lab, &self.session.home.store);
        }
        // With no seed, `start` resumes what is running.
        let running = class_attempt(&self.enrolment)?.filter(|it| it.record.lab == lab.id() && !it.record.is_finished);
        Plan::chosen(lab, running.is_none().then_some(scope.seed), None)
    }

    fn bulletin(&self) -> Result<Option<Bulletin>> {
        self.enrolment.bulletin().map(Some)
    }

    fn hear(&self, _: &Attempt, report: &Report, _: bool) -> Result<()> {
        self.enrolment.note_grading(report)
    }

    async fn follow(&self) -> Result<Goal> {
        let Some(sync) = &self.sync else { return std::future::pending().await };
        let (mut contacts, mut views) = (sync.contact.clone(), self.view.watch());
        loop {
            let (contact, view) = (contacts.borrow_and_update().clone(), self.view.get());
            let working = view.lab.as_ref().filter(|_| view.is_working());
            if contact.bulletin.farewell.is_some() {
                return Ok(Goal::End);
            }
            if working.is_some_and(|lab| contact.bulletin.is_locked(&lab.record.lab)) {
                self.view.update(View::clear_lab);
                return Ok(Goal::Next);
            }
            self.show_contact(&contact);
            self.take_messages()?;
            if working.is_some() {
                let is_shared = self.enrolment.is_shared();
                self.take_handout(if is_shared { view.handout.clone() } else { self.own_handout(&contact.bulletin)? })?;
            }
            tokio::select! {
                changed = contacts.changed() => changed.map_err(Error::environment)?,
                _ = views.wait_for(|now| (&now.lab, &now.handout) != (&view.lab, &view.handout)) => {}
            }
        }
    }

    async fn close(&self, has_failed: bool) -> Result<()> {
        let enrolment = &self.enrolment;
        if self.sync.is_some()
            && let Some(farewell) = enrolment.part()?
        {
            self.end(&farewell)?;
        }
        // A shared class's server may be why the command failed, so it is not waited for again.
        if !enrolment.still_stands()? || enrolment.is_shared() && (has_failed || self.sync.is_some()) {
            return Ok(());
        }
        self.take_messages()?;
        if enrolment.is_shared() {
            return self.take_handout(lab_state(enrolment).await.map(|state| state.handout).unwrap_or_default());
        }
        // First, since it adds to the help that is reported.
        self.take_handout(self.own_handout(&enrolment.bulletin()?)?)?;
        enrolment.gather()?;
        let _ = tokio::time::timeout(BRIEFLY, enrolment.deliver()).await;
        if enrolment.has_undelivered_results()? {
            self.session.progress.note(
                "The class is out of reach. Your results are kept: your next command, or `podlab class status`, sends them.",
            );
        }
        Ok(())
    }
}
