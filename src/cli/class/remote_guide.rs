//! The guided screen in a shared class. It shows the lab's state that the server keeps, and passes requests on.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use futures::StreamExt;
use tokio::time::sleep;

use super::frontend::{ClassFrontend, wait, wait_for_labs};
use super::guide::{ALL_DONE, next_lab};
use super::membership::require_no_drill;
use super::news::BRIEFLY;
use super::remote::note_told;
use super::requests::{act, lab_states};
use super::status::lab_line;
use crate::class::learner::Enrolment;
use crate::class::shared::{LabCommand, LabState, Reply, Status};
use crate::cli::tutor::{Ending, KEPT};
use crate::cli::{App, Exit, kubectl, shell, why};
use crate::engine::Report;
use crate::error::{Error, ErrorKind, Result};
use crate::ui::guided::{Choice, Frontend, Request, View, explain, trouble, turn_to_text};
use crate::ui::{self, Line, step};

/// Well within a token's life, so that a shell that stays open never meets the end of one.
const RENEWAL: Duration = Duration::from_mins(30);
const RETRY_PAUSE: Duration = Duration::from_secs(2);
const LAST_LAB: &str = "last-lab";

struct Screen<'a> {
    app: &'a App,
    enrolment: &'a Enrolment,
    frontend: ClassFrontend,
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
    async fn ask(&mut self, command: LabCommand) -> Result<Reply> {
        let (mut asked, is_attended) = (std::pin::pin!(act(self.enrolment, &command)), self.frontend.is_attended());
        loop {
            tokio::select! {
                reply = &mut asked => return reply,
                request = self.frontend.request(), if is_attended => match request {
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
        self.ask(LabCommand::Open { lab }).await?;
        (self.view, self.passed) = (View::default(), None);
        let mut lab_states = lab_states(self.enrolment);
        loop {
            let handled = match self.waiting.pop_front() {
                Some(request) => self.serve(request).await,
                None => tokio::select! {
                    Some(lab_state) = lab_states.next() => match lab_state {
                        // With no lab on the screen there is nothing to reset.
                        Ok(LabState { current: None, status: Status::Trouble(why), .. }) => {
                            return Err(Error::environment(why).hint("run `podlab` again; if that fails, tell the instructor"));
                        }
                        lab_state => self.follow(lab_state).await,
                    },
                    request = self.frontend.request() => self.serve(request).await,
                },
            };
            match handled {
                Ok(Some(ending)) => return Ok(ending),
                Ok(None) => {}
                Err(error) if error.kind == ErrorKind::Interrupted => return Err(error),
                Err(error) => explain(&mut self.frontend, &error),
            }
        }
    }

    async fn follow(&mut self, lab_state: Result<LabState>) -> Result<Option<Ending>> {
        let lab_state = match lab_state {
            Ok(lab_state) if lab_state.current.is_none() && lab_state.status == Status::Ready => {
                return Ok(Some(Ending::Quit));
            }
            Ok(lab_state) => lab_state,
            Err(error) => {
                self.view.status = Some(format!("{error}. Trying again…"));
                self.frontend.show(&self.view);
                return Ok(None);
            }
        };
        let attempt = lab_state.current.as_ref().map(|current| current.attempt(&self.app.home)).transpose()?;
        let status = match &lab_state.status {
            Status::Busy(what) => Some(format!("{what}…")),
            Status::Trouble(why) => Some(trouble(why)),
            Status::Ready | Status::Locked => None,
        };
        let report =
            lab_state.graded.map(Report::from).filter(|_| attempt.as_ref().is_some_and(|it| !it.record.is_finished));
        self.view = View { attempt: attempt.clone(), report, timeline: lab_state.timeline, status, ..View::default() };
        self.frontend.show(&self.view);
        let Some(attempt) = attempt else { return Ok(None) };
        if let Some(before) =
            self.passed.replace(lab_state.passed.len()).filter(|before| *before < lab_state.passed.len())
        {
            note_told(self.enrolment, &attempt, lab_state.passed.len())?;
            self.celebrate(lab_state.passed[before].clone().into());
            if attempt.record.is_finished {
                self.results.push(step::result(&attempt));
                self.frontend.turn_to(Box::new(move |width| step::conclusion(&attempt, width)));
                return Ok((!self.frontend.is_attended()).then_some(Ending::Finished));
            }
        }
        self.frontend.show_handout(lab_state.handout)?;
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
            Some(std::mem::take(&mut self.explanation)).filter(|text| !text.is_empty() && self.frontend.is_attended());
        self.frontend.turn_to(Box::new(move |width| step::passed(&report, explanation.as_deref(), width)));
    }

    async fn serve(&mut self, request: Request) -> Result<Option<Ending>> {
        let (app, enrolment) = (self.app, self.enrolment);
        match request {
            Request::Quit => return Ok(Some(Ending::Quit)),
            Request::Next if !self.view.is_finished() => {}
            Request::Next | Request::Evict => return Ok(Some(Ending::Finished)),
            Request::Open(lab) => return Ok(Some(Ending::Switch(lab))),
            Request::Interrupt => return Err(Error::interrupted()),
            Request::Reset => drop(self.ask(LabCommand::Reset).await?),
            Request::Hint | Request::Solution => {
                let reply =
                    self.ask(if request == Request::Hint { LabCommand::Hint } else { LabCommand::Solution }).await?;
                turn_to_text(&mut self.frontend, reply.text);
            }
            Request::Answer(text) => {
                let Reply { text, is_right } = self.ask(LabCommand::Answer { text }).await?;
                self.explanation.clone_from(&text);
                self.frontend.turn_to(Box::new(move |width| step::answered(Some(&text), is_right, width)));
            }
            Request::Why => {
                require_no_drill(app)?;
                self.frontend.show(&View { status: Some("Gathering evidence…".to_owned()), ..self.view.clone() });
                let width = self.frontend.width();
                let lines = async {
                    let (link, namespace) = kubectl::connect(app, None).await?;
                    why::lines(&link, &namespace, width).await
                };
                let lines = lines.await;
                self.frontend.show(&self.view);
                let lines = lines?;
                self.frontend.turn_to(Box::new(move |_| lines.clone()));
            }
            Request::List => {
                let bulletin = enrolment.hear("").await?.value;
                let choice = |(id, line): (String, Line)| -> Choice { (id, Box::new(move |_| line.clone())) };
                self.frontend.offer(
                    bulletin.labs.iter().map(|topic| choice((topic.id.clone(), lab_line(topic, &bulletin)))).collect(),
                );
            }
            Request::Shell => {
                require_no_drill(app)?;
                self.frontend.open_shell(shell::command(app, kubectl::pointed(app, &app.progress).await?)?)?
            }
            Request::Hand(_) | Request::Dismiss => {}
        }
        Ok(None)
    }
}

async fn guide(app: &App, enrolment: &Enrolment, named: Option<&str>) -> Result<Exit> {
    named.map(|lab| enrolment.bulletin()?.require_open(lab)).transpose()?;
    let current = lab_states(enrolment).next().await.transpose()?.and_then(|lab_state| lab_state.current);
    // While the terminal is still ordinary, since it may have to be downloaded.
    kubectl::pointed(app, &app.progress).await?;
    let (mut last, mut chosen) =
        (current.map(|current| current.record.lab).or(enrolment.recall(LAST_LAB)?), named.map(str::to_owned));
    let (frontend, mut contact) = ClassFrontend::open(enrolment)?;
    let (view, explanation, results, waiting) = Default::default();
    let mut screen =
        Screen { app, enrolment, frontend, view, passed: None, explanation, borrowed: None, results, waiting };
    let farewell = loop {
        let bulletin = match enrolment.hear("").await {
            Ok(heard) => heard.value,
            Err(error) if error.kind != ErrorKind::Environment => return Err(error),
            Err(error)
                if wait(&mut screen.frontend, &format!("{error}. Trying again…"), sleep(RETRY_PAUSE)).await? =>
            {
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
            if wait_for_labs(&mut screen.frontend, &mut contact, &bulletin).await? {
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
    let results = if screen.frontend.is_attended() { std::mem::take(&mut screen.results) } else { Vec::new() };
    drop(screen);
    let parting = enrolment.part()?;
    ui::print(results.into_iter().chain([Line::plain(parting.as_deref().unwrap_or(farewell))]));
    Ok(Exit::Pass)
}

pub async fn run(app: &App, enrolment: &Enrolment, named: Option<&str>) -> Result<Exit> {
    let result = app.until_interrupted(guide(app, enrolment, named)).await;
    if !matches!(&result, Err(error) if error.kind != ErrorKind::Interrupted) {
        // Others can use the room that the lab takes. If the server is away, it goes when the class ends.
        let _ = tokio::time::timeout(BRIEFLY, act(enrolment, &LabCommand::Stop)).await;
    }
    result
}
