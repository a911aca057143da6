//! The guided screen in a shared class. It shows the desk that the server keeps, and passes requests on.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use futures::StreamExt;
use tokio::time::sleep;

use super::attend::require_no_drill;
use super::face::{ClassFace, wait, wait_for_labs};
use super::guide::{ALL_DONE, next_lab};
use super::news::BRIEFLY;
use super::remote::{act, desks, note_told};
use super::status::lab_line;
use crate::class::learner::Enrolment;
use crate::class::shared::{Act, Desk, Reply, Status};
use crate::cli::tutor::{Ending, KEPT};
use crate::cli::{App, Exit, kubectl, shell, why};
use crate::engine::Report;
use crate::error::{Error, ErrorKind, Result};
use crate::ui::guided::{Choice, Face, Request, View, explain, trouble, turn_to_text};
use crate::ui::{self, Line, step};

/// Well within a token's life, so that a shell that stays open never meets the end of one.
const RENEWAL: Duration = Duration::from_mins(30);
const RETRY_PAUSE: Duration = Duration::from_secs(2);
const LAST_LAB: &str = "last-lab";

struct Screen<'a> {
    app: &'a App,
    enrolment: &'a Enrolment,
    face: ClassFace,
    view: View,
    /// How many of the attempt's steps had been passed at the last look.
    passed: Option<usize>,
    /// What a right answer teaches, kept for the page that ends its step.
    explanation: String,
    /// The namespace that the kubeconfig points at, and since when by the wall clock, which goes on while a laptop sleeps.
    borrowed: Option<(String, SystemTime)>,
    results: Vec<Line>,
    /// Asked for while the server was awaited.
    waiting: VecDeque<Request>,
}

impl Screen<'_> {
    /// Keeps listening to the keys, so that a stalled server cannot hold the learner on this screen.
    async fn ask(&mut self, wish: Act) -> Result<Reply> {
        let (mut asked, is_attended) = (std::pin::pin!(act(self.enrolment, &wish)), self.face.is_attended());
        loop {
            tokio::select! {
                reply = &mut asked => return reply,
                request = self.face.request(), if is_attended => match request {
                    Request::Quit | Request::Interrupt => {
                        self.waiting.push_front(request);
                        return Ok(Reply::default());
                    }
                    request => self.waiting.push_back(request),
                },
            }
        }
    }

    async fn teach(&mut self, lab: String) -> Result<Ending> {
        self.enrolment.remember(LAST_LAB, &lab)?;
        self.ask(Act::Open { lab }).await?;
        (self.view, self.passed) = (View::default(), None);
        let mut desks = desks(self.enrolment);
        loop {
            let handled = match self.waiting.pop_front() {
                Some(request) => self.serve(request).await,
                None => tokio::select! {
                    Some(desk) = desks.next() => match desk {
                        // With no lab on the screen there is nothing to reset.
                        Ok(Desk { seat: None, status: Status::Trouble(why), .. }) => {
                            return Err(Error::environment(why).hint("run `podlab` again; if that fails, tell the instructor"));
                        }
                        desk => self.follow(desk).await,
                    },
                    request = self.face.request() => self.serve(request).await,
                },
            };
            match handled {
                Ok(Some(ending)) => return Ok(ending),
                Ok(None) => {}
                Err(error) if error.kind == ErrorKind::Interrupted => return Err(error),
                Err(error) => explain(&mut self.face, &error),
            }
        }
    }

    async fn follow(&mut self, desk: Result<Desk>) -> Result<Option<Ending>> {
        let desk = match desk {
            Ok(desk) if desk.seat.is_none() && desk.status == Status::Ready => return Ok(Some(Ending::Quit)),
            Ok(desk) => desk,
            Err(error) => {
                self.view.status = Some(format!("{error}. Trying again…"));
                self.face.show(&self.view);
                return Ok(None);
            }
        };
        let attempt = desk.seat.as_ref().map(|seat| seat.attempt(&self.app.home)).transpose()?;
        let status = match &desk.status {
            Status::Busy(what) => Some(format!("{what}…")),
            Status::Trouble(why) => Some(trouble(why)),
            Status::Ready | Status::Locked => None,
        };
        let report =
            desk.graded.map(Report::from).filter(|_| attempt.as_ref().is_some_and(|it| !it.record.is_finished));
        self.view = View { attempt: attempt.clone(), report, timeline: desk.timeline, status, ..View::default() };
        self.face.show(&self.view);
        let Some(attempt) = attempt else { return Ok(None) };
        if let Some(before) = self.passed.replace(desk.passed.len()).filter(|before| *before < desk.passed.len()) {
            note_told(self.enrolment, &attempt, desk.passed.len())?;
            self.celebrate(desk.passed[before].clone().into());
            if attempt.record.is_finished {
                self.results.push(step::result(&attempt));
                self.face.turn_to(Box::new(move |width| step::conclusion(&attempt, width)));
                return Ok((!self.face.is_attended()).then_some(Ending::Finished));
            }
        }
        self.face.show_handout(desk.handout)?;
        let namespace = attempt.site.namespace;
        if self
            .borrowed
            .as_ref()
            .is_none_or(|(lent, at)| *lent != namespace || at.elapsed().is_ok_and(|age| age > RENEWAL))
        {
            self.enrolment.borrow_cluster().await?;
            self.borrowed = Some((namespace, SystemTime::now()));
        }
        Ok(None)
    }

    fn celebrate(&mut self, report: Report) {
        let explanation =
            Some(std::mem::take(&mut self.explanation)).filter(|text| !text.is_empty() && self.face.is_attended());
        self.face.turn_to(Box::new(move |width| step::passed(&report, explanation.as_deref(), width)));
    }

    async fn serve(&mut self, request: Request) -> Result<Option<Ending>> {
        let (app, enrolment) = (self.app, self.enrolment);
        match request {
            Request::Quit => return Ok(Some(Ending::Quit)),
            Request::Next if !self.view.is_finished() => {}
            Request::Next | Request::Evict => return Ok(Some(Ending::Finished)),
            Request::Open(lab) => return Ok(Some(Ending::Switch(lab))),
            Request::Interrupt => return Err(Error::interrupted()),
            Request::Reset => drop(self.ask(Act::Reset).await?),
            Request::Hint | Request::Solution => {
                let reply = self.ask(if request == Request::Hint { Act::Hint } else { Act::Solution }).await?;
                turn_to_text(&mut self.face, reply.text);
            }
            Request::Answer(text) => {
                let Reply { text, is_right } = self.ask(Act::Answer { text }).await?;
                self.explanation.clone_from(&text);
                self.face.turn_to(Box::new(move |width| step::answered(Some(&text), is_right, width)));
            }
            Request::Why => {
                require_no_drill(app)?;
                self.face.show(&View { status: Some("Gathering evidence…".to_owned()), ..self.view.clone() });
                let width = self.face.width();
                let lines = async {
                    let (link, namespace) = kubectl::connect(app, None).await?;
                    why::lines(&link, &namespace, width).await
                };
                let lines = lines.await;
                self.face.show(&self.view);
                let lines = lines?;
                self.face.turn_to(Box::new(move |_| lines.clone()));
            }
            Request::List => {
                let bulletin = enrolment.hear("").await?.value;
                let choice = |(id, line): (String, Line)| -> Choice { (id, Box::new(move |_| line.clone())) };
                self.face.offer(
                    bulletin.labs.iter().map(|topic| choice((topic.id.clone(), lab_line(topic, &bulletin)))).collect(),
                );
            }
            Request::Shell => {
                require_no_drill(app)?;
                self.face.open_shell(shell::command(app, kubectl::pointed(app, &app.progress).await?)?)?
            }
            Request::Hand(_) | Request::Dismiss => {}
        }
        Ok(None)
    }
}

async fn guide(app: &App, enrolment: &Enrolment, named: Option<&str>) -> Result<Exit> {
    named.map(|lab| enrolment.bulletin()?.require_open(lab)).transpose()?;
    let seat = desks(enrolment).next().await.transpose()?.and_then(|desk| desk.seat);
    // While the terminal is still ordinary, since it may have to be downloaded.
    kubectl::pointed(app, &app.progress).await?;
    let (mut last, mut chosen) =
        (seat.map(|seat| seat.record.lab).or(enrolment.recall(LAST_LAB)?), named.map(str::to_owned));
    let (face, mut contact) = ClassFace::open(enrolment)?;
    let (view, explanation, results, waiting) = Default::default();
    let mut screen = Screen { app, enrolment, face, view, passed: None, explanation, borrowed: None, results, waiting };
    let farewell = loop {
        let bulletin = match enrolment.hear("").await {
            Ok(heard) => heard.value,
            Err(error) if error.kind != ErrorKind::Environment => return Err(error),
            Err(error) if wait(&mut screen.face, &format!("{error}. Trying again…"), sleep(RETRY_PAUSE)).await? => {
                continue;
            }
            Err(_) => break KEPT,
        };
        let left: Vec<&str> = bulletin
            .labs
            .iter()
            .map(|topic| topic.id.as_str())
            .filter(|id| bulletin.finished.iter().all(|done| done != id))
            .collect();
        let Some(lab) = chosen.take().or_else(|| next_lab(&bulletin, &left, last.as_deref()).map(str::to_owned)) else {
            if left.is_empty() {
                break ALL_DONE;
            }
            if wait_for_labs(&mut screen.face, &mut contact, &bulletin).await? {
                continue;
            }
            break KEPT;
        };
        match screen.teach(last.insert(lab).clone()).await? {
            Ending::Switch(lab) => chosen = Some(lab),
            Ending::Finished if named.is_none() || !screen.view.is_finished() => {}
            Ending::Finished => break "`podlab` goes on with the class.",
            Ending::Quit => break KEPT,
        }
    };
    let results = if screen.face.is_attended() { std::mem::take(&mut screen.results) } else { Vec::new() };
    drop(screen);
    let parting = enrolment.part()?;
    ui::print(results.into_iter().chain([Line::plain(parting.as_deref().unwrap_or(farewell))]));
    Ok(Exit::Pass)
}

pub async fn run(app: &App, enrolment: &Enrolment, named: Option<&str>) -> Result<Exit> {
    let result = app.until_interrupted(guide(app, enrolment, named)).await;
    if !matches!(&result, Err(error) if error.kind != ErrorKind::Interrupted) {
        // Others can use the room that the lab takes. If the server is away, it goes when the class ends.
        let _ = tokio::time::timeout(BRIEFLY, act(enrolment, &Act::Stop)).await;
    }
    result
}
