//! The guided screen of a learner in a class: the usual one, with the instructor's say in it.

use std::rc::Rc;

use async_trait::async_trait;
use tokio::sync::watch;

use crate::class::Bulletin;
use crate::class::learner::{ClassSync, Contact, Enrolment};
use crate::error::{Error, Result};
use crate::ui::guided::{self, Choice, Frontend, Page, Request, View, explain, turn_to_text};
use crate::ui::{self, Line, Tone, markdown, step};

pub struct ClassFrontend {
    inner: Box<dyn Frontend>,
    enrolment: Enrolment,
    sync: ClassSync,
    view: View,
    /// The learner's hand as they last set it, until the server has said anything since.
    hand: Option<bool>,
    /// The tutor has been told to leave the locked lab that is on the screen.
    has_evicted: bool,
    /// The page that the learner may still be reading, such as that of the step just passed.
    page: Option<Rc<Page>>,
}

/// Shows `status` until the wait is over. False if the learner quits first.
pub async fn wait(frontend: &mut dyn Frontend, status: &str, until: impl Future) -> Result<bool> {
    frontend.show(&View { status: Some(status.to_owned()), ..View::default() });
    if !frontend.is_attended() {
        ui::print([Line::plain(status)]);
    }
    let mut until = std::pin::pin!(until);
    loop {
        tokio::select! {
            _ = &mut until => return Ok(true),
            request = frontend.request() => match request {
                Request::Quit => return Ok(false),
                Request::Interrupt => return Err(Error::interrupted()),
                _ => {}
            },
        }
    }
}

/// Waits until the instructor has changed the labs from how they are in `known`.
pub async fn wait_for_labs(
    frontend: &mut dyn Frontend,
    contact: &mut watch::Receiver<Contact>,
    known: &Bulletin,
) -> Result<bool> {
    let status = "The labs that you have left are locked. Waiting for the instructor to open one…";
    wait(frontend, status, contact.wait_for(|now| now.bulletin.labs != known.labs && now.bulletin.farewell.is_none()))
        .await
}

impl ClassFrontend {
    /// Also gives the news, to whoever drives the screen.
    pub fn open(enrolment: &Enrolment) -> Result<(Self, watch::Receiver<Contact>)> {
        let (inner, sync, hand) = (guided::open()?, ClassSync::start(enrolment)?, enrolment.undelivered_hand()?);
        let contact = sync.contact.clone();
        let mut frontend = Self {
            inner,
            enrolment: enrolment.clone(),
            sync,
            view: View::default(),
            hand,
            has_evicted: false,
            page: None,
        };
        frontend.take_news()?;
        Ok((frontend, contact))
    }

    fn bulletin(&self) -> Bulletin {
        self.sync.contact.borrow().bulletin.clone()
    }

    fn banner(&self) -> Line {
        let contact = self.sync.contact.borrow();
        let (tone, hand) = match (self.hand, contact.bulletin.place) {
            (Some(true), None) => (Tone::Unsure, " withdraws your request for help".to_owned()),
            (Some(false), _) | (None, None) => (Tone::Faint, " asks the instructor for help".to_owned()),
            (_, Some(place)) => (Tone::Unsure, format!(" leaves the help queue, where you are number {place}")),
        };
        let link = if contact.is_cut_off { "  Class out of reach" } else { "" };
        Line::new(Tone::Code, "i").and(tone, hand).and(Tone::Bad, link)
    }

    fn redraw(&mut self) {
        self.view.banner = Some(self.banner());
        self.inner.show(&self.view);
    }

    fn take_news(&mut self) -> Result<()> {
        self.hand = self.hand.filter(|is_up| *is_up != self.bulletin().place.is_some());
        for message in self.enrolment.unread()? {
            if !self.is_attended() {
                ui::print([step::message(&message.text)]);
            }
            self.view.messages.push(message.text);
        }
        self.redraw();
        self.hand_out()
    }

    /// In a shared class the text comes from the server, with the lab.
    fn hand_out(&mut self) -> Result<()> {
        let Some(attempt) = self.view.attempt.as_ref().filter(|_| !self.enrolment.is_shared()) else { return Ok(()) };
        self.show_handout(self.bulletin().handout(attempt)?)
    }

    /// Does nothing with one that has been shown.
    pub fn show_handout(&mut self, handout: String) -> Result<()> {
        if self.enrolment.is_new_handout(&handout)? {
            let earlier = self.page.take().filter(|_| self.is_attended());
            self.inner.turn_to(Box::new(move |width| {
                let below = earlier.as_ref().map(|page| [vec![Line::default()], page(width)].concat());
                [markdown::render(&handout, width), below.unwrap_or_default()].concat()
            }));
        }
        Ok(())
    }

    /// What the instructor's last word makes the tutor do.
    fn forced(&mut self) -> Option<Request> {
        let contact = self.sync.contact.borrow();
        let working = self.view.attempt.as_ref().filter(|attempt| !attempt.record.is_finished);
        let is_locked = working.is_some_and(|attempt| contact.bulletin.is_locked(&attempt.record.lab));
        let must_evict = !std::mem::replace(&mut self.has_evicted, is_locked) && is_locked;
        contact.bulletin.farewell.as_ref().map(|_| Request::Quit).or(must_evict.then_some(Request::Evict))
    }

    /// Returns the request if it is the tutor's to serve.
    fn intercept(&mut self, request: Request) -> Result<Option<Request>> {
        self.page = None;

        let (bulletin, own) = (self.bulletin(), self.view.attempt.clone().filter(|_| !self.enrolment.is_shared()));
        match (request, own) {
            (Request::Hand(note), _) => {
                let is_up = !note.is_empty() || !self.hand.unwrap_or(bulletin.place.is_some());
                self.enrolment.set_hand(is_up.then_some(&note))?;
                self.sync.hurry();
                self.hand = Some(is_up);
                if !self.is_attended() {
                    ui::print([Line::plain(if is_up {
                        "You have asked for help."
                    } else {
                        "You have left the help queue."
                    })]);
                }
            }
            (Request::Dismiss, _) => self.view.messages.clear(),
            (Request::Open(lab), _) => return bulletin.require_open(&lab).map(|()| Some(Request::Open(lab))),
            (Request::Hint, Some(attempt)) => turn_to_text(self.inner.as_mut(), bulletin.hint(&attempt)?),
            (Request::Solution, Some(attempt)) => turn_to_text(self.inner.as_mut(), bulletin.solution(&attempt)?),
            (request, _) => return Ok(Some(request)),
        }
        self.redraw();
        Ok(None)
    }
}

#[async_trait(?Send)]
impl Frontend for ClassFrontend {
    fn is_attended(&self) -> bool {
        self.inner.is_attended()
    }

    fn width(&self) -> usize {
        self.inner.width()
    }

    fn show(&mut self, view: &View) {
        let place = |view: &View| view.attempt.as_ref().map(|it| (it.site.id.clone(), it.record.step.clone()));
        let has_moved = place(view) != place(&self.view);
        self.sync.note_grading(view.report.as_ref());
        self.view = View { messages: std::mem::take(&mut self.view.messages), ..view.clone() };
        self.redraw();
        if has_moved && let Err(error) = self.hand_out() {
            explain(self, &error);
        }
    }

    fn turn_to(&mut self, page: Page) {
        let page = self.page.insert(Rc::new(page)).clone();
        self.inner.turn_to(Box::new(move |width| page(width)));
    }

    fn offer(&mut self, labs: Vec<Choice>) {
        self.inner.offer(labs);
    }

    fn open_shell(&mut self, shell: std::process::Command) -> Result<()> {
        self.inner.open_shell(shell)
    }

    async fn request(&mut self) -> Request {
        loop {
            let served = match self.forced() {
                Some(request) => return request,
                None => tokio::select! {
                    request = self.inner.request() => self.intercept(request),
                    Ok(()) = self.sync.contact.changed() => self.take_news().map(|()| None),
                },
            };
            match served {
                Ok(Some(request)) => return request,
                Ok(None) => {}
                Err(error) => explain(self, &error),
            }
        }
    }
}
