//! Carries a learner through one lab: grades live, and serves what they ask for.

mod serve;

use std::collections::VecDeque;

use tokio::sync::mpsc;

use super::{App, reset, start};
use crate::catalog::Listed;
use crate::engine::{Attempt, Link, Plan, Report, timeline};
use crate::error::{Error, ErrorKind, Result};
use crate::progress::{Progress, Update};
use crate::provider::Target;
use crate::store::Phase;
use crate::ui::guided::{self, Frontend, Pace, Request, View};
use crate::ui::{Line, step};

pub const KEPT: &str = "Your progress is kept. `podlab` takes you back to this step.";

pub enum Ending {
    Finished,
    Switch(String),
    Quit,
}

/// Why the tutor stopped what it was doing.
enum Break {
    End(Ending),
    Reset,
    /// The step passed, or another podlab moved things on.
    Moved,
    Failed(Error),
}

impl From<Error> for Break {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub struct Tutor<'a> {
    app: &'a App,
    course: &'a [Listed],
    pub frontend: Box<dyn Frontend>,
    view: View,
    progress: Progress,
    updates: mpsc::UnboundedReceiver<Update>,
    /// Asked for while podlab was busy.
    waiting: VecDeque<Request>,
    /// What a right answer teaches, kept for the page that ends its step.
    explanation: Option<String>,
    results: Vec<Line>,
}

impl<'a> Tutor<'a> {
    pub fn open(app: &'a App, course: &'a [Listed]) -> Result<Self> {
        Self::behind(guided::open()?, app, course)
    }

    pub fn behind(frontend: Box<dyn Frontend>, app: &'a App, course: &'a [Listed]) -> Result<Self> {
        let (sender, updates) = mpsc::unbounded_channel();
        let progress = if frontend.is_attended() {
            Progress::new(move |update| drop(sender.send(update)))
        } else {
            app.progress.clone()
        };
        Ok(Self {
            app,
            course,
            frontend,
            view: View::default(),
            progress,
            updates,
            waiting: VecDeque::new(),
            explanation: None,
            results: Vec::new(),
        })
    }

    /// Gives the terminal back, and returns the scores that went with the screen.
    pub fn close(self) -> Vec<Line> {
        if self.frontend.is_attended() { self.results } else { Vec::new() }
    }

    /// As it was last shown.
    pub fn view(&self) -> &View {
        &self.view
    }

    pub async fn teach(&mut self, plan: &Plan<'_>, target: &Target, pace: Option<Pace>) -> Result<Ending> {
        let (app, progress) = (self.app, self.progress.clone());
        self.view = View { pace, ..View::default() };
        let mut built = self.while_busy(start::set_up(app, plan, target, true, &progress)).await;
        loop {
            let stopped = match built {
                Ok((attempt, link)) => {
                    let Err(stopped) = self.teach_step(attempt, &link).await;
                    stopped
                }
                Err(stopped) => stopped,
            };
            built = match (stopped, self.view.attempt.clone()) {
                (Break::End(ending), _) => return Ok(ending),
                (Break::Failed(error), Some(_))
                    if error.kind == ErrorKind::Environment && self.frontend.is_attended() =>
                {
                    Err(self.stay_after(&error).await)
                }
                (Break::Failed(error), _) => return Err(error),
                (Break::Reset, Some(attempt)) => self.while_busy(reset::rebuild(app, &attempt, &progress)).await,
                _ => self.catch_up().await,
            };
        }
    }

    /// Loads the learner's attempt as it now stands, once any other podlab has finished setting it up.
    async fn catch_up(&mut self) -> Result<(Attempt, Link), Break> {
        let home = &self.app.home;
        let standing = self.while_busy(async {
            while let Some(site) = home.current_site()? {
                if site.phase == Phase::Ready || !home.is_in_use(&site)? {
                    return Ok(Some((Attempt::current_and_ready(home)?, Link::to(home, &site).await?)));
                }
                tokio::time::sleep(std::time::Duration::from_millis(250)).await;
            }
            Ok(None)
        });
        standing.await?.ok_or(Break::End(Ending::Quit))
    }

    /// Keeps the screen alive during slow work.
    async fn while_busy<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T, Break> {
        let (mut work, mut awaited) = (Box::pin(work), String::new());
        let is_attended = self.frontend.is_attended();
        loop {
            self.frontend.show(&self.view);
            tokio::select! {
                result = &mut work => {
                    self.view.status = None;
                    while self.updates.try_recv().is_ok() {}
                    return Ok(result?);
                }
                Some(update) = self.updates.recv() => {
                    self.view.status = Some(match update {
                        Update::Detail(detail) => format!("{awaited}… {detail}"),
                        Update::Awaiting(what) if what == awaited => continue,
                        Update::Awaiting(what) | Update::Note(what) => {
                            awaited = what;
                            format!("{}…", awaited.trim_end_matches('.'))
                        }
                    });
                }
                request = self.frontend.request(), if is_attended => match request {
                    Request::Quit => return Err(Break::End(Ending::Quit)),
                    Request::Interrupt => return Err(Error::interrupted().into()),
                    request => self.waiting.push_back(request),
                },
            }
        }
    }

    async fn next_request(&mut self) -> Request {
        match self.waiting.pop_front() {
            Some(request) => request,
            None => self.frontend.request().await,
        }
    }

    async fn teach_step(&mut self, mut attempt: Attempt, link: &Link) -> Result<std::convert::Infallible, Break> {
        let (report, pace) = (Some(attempt.recorded()?), self.view.pace);
        self.view = View { report, attempt: Some(attempt.clone()), pace, ..View::default() };
        if attempt.record.is_finished {
            return Err(self.conclude(&attempt).await);
        }
        let progress = self.progress.clone();
        self.while_busy(attempt.open_step(link, &progress)).await?;
        if let Some(pace) = &mut self.view.pace {
            pace.began.get_or_insert_with(std::time::Instant::now);
        }
        let mut grading = attempt.grading(link)?;
        loop {
            tokio::select! {
                graded = grading.next(timeline) => {
                    if !attempt.is_current()? {
                        return Err(Break::Moved);
                    }
                    let (report, timeline) = graded?;
                    (self.view.report, self.view.timeline) = (Some(report.clone()), timeline);
                    self.frontend.show(&self.view);
                    if grading.has_passed(&report) {
                        attempt.advance(report.score.earned)?;
                        self.celebrate(report);
                        return Err(Break::Moved);
                    }
                }
                request = self.next_request() => self.serve(request, &attempt, Some(link)).await?,
            }
        }
    }

    fn celebrate(&mut self, report: Report) {
        let explanation = self.explanation.take().filter(|_| self.frontend.is_attended());
        self.frontend.turn_to(Box::new(move |width| step::passed(&report, explanation.as_deref(), width)));
    }

    async fn conclude(&mut self, attempt: &Attempt) -> Break {
        self.results.push(step::result(attempt));
        self.view.report = None;
        self.frontend.show(&self.view);
        let finished = attempt.clone();
        self.frontend.turn_to(Box::new(move |width| step::conclusion(&finished, width)));
        while self.frontend.is_attended() {
            let request = self.next_request().await;
            if let Err(stopped) = self.serve(request, attempt, None).await {
                return stopped;
            }
        }
        Break::End(Ending::Finished)
    }

    /// Shows why nothing can be judged, and tries again every few seconds.
    async fn stay_after(&mut self, error: &Error) -> Break {
        let Some(attempt) = self.view.attempt.clone() else { return Break::Failed(error.clone()) };
        self.view.report = Some(Report::unknown(&attempt.record.lab, attempt.step(), "podlab cannot judge this now"));
        self.view.status = Some(guided::trouble(error));
        self.view.timeline.clear();
        self.frontend.show(&self.view);
        loop {
            let served = match tokio::time::timeout(std::time::Duration::from_secs(5), self.next_request()).await {
                Ok(request) => self.serve(request, &attempt, None).await,
                Err(_) => Err(Break::Moved),
            };
            if let Err(stopped) = served {
                return stopped;
            }
        }
    }
}
