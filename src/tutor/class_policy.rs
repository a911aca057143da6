//! The policy of a learner in a class: its labs in its order, with the instructor's say in locks and help.

use std::rc::Rc;

use async_trait::async_trait;

use super::classroom::Classroom;
use super::command::{ActivityKind, Choice, Command, Reply};
use super::place::Departure;
use super::policy::{Goal, Policy};
use super::publisher::Publisher;
use super::session::Session;
use super::view::{Ending, Status, View};
use crate::catalog::Listed;
use crate::class::{Bulletin, HelpRules};
use crate::engine::{Attempt, Plan, Report};
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::store::{AttemptRecord, Phase, Site};

const ALL_LOCKED: &str = "The labs that you have left are locked. Waiting for the instructor to open one";

pub struct ClassPolicy {
    session: Session,
    view: Publisher,
    classroom: Rc<dyn Classroom>,
    /// The labs that the class had when the lesson began. Only these have been trusted.
    taught: Vec<String>,
    /// The labs that the learner's cluster cannot run.
    unfit: Vec<String>,
}

/// The lab that is set up, if it was begun for the class.
pub fn running_in(session: &Session, classroom: &dyn Classroom) -> Result<Option<(Site, AttemptRecord)>> {
    let Some(site) = session.home.current_site()? else { return Ok(None) };
    let attempt = session.home.store.attempt(site.attempt)?;
    Ok(classroom.scope().holds(&attempt).then_some((site, attempt)))
}

impl ClassPolicy {
    pub fn new(session: &Session, view: &Publisher, classroom: Rc<dyn Classroom>) -> Result<Self> {
        let taught = classroom.bulletin()?.labs.into_iter().map(|lab| lab.id).collect();
        Ok(Self { session: session.clone(), view: view.clone(), classroom, taught, unfit: Vec::new() })
    }

    /// Gets the learner's own cluster ready for the class's labs.
    pub async fn on_own_cluster(mut self) -> Result<Self> {
        let labs = self.taught.iter().map(|id| self.classroom.find(id)).collect::<Result<Vec<_>>>()?;
        self.session.get_ready_for(&labs).await?;
        let lacks = self.session.known_lacks()?;
        let unfit = labs.iter().filter(|lab| lacks.iter().any(|(need, _)| lab.file.header.needs.contains(need)));
        self.unfit = unfit.map(|lab| lab.id().to_owned()).collect();
        Ok(self)
    }

    fn running(&self) -> Result<Option<(Site, AttemptRecord)>> {
        running_in(&self.session, &*self.classroom)
    }

    fn end(&self, farewell: &str) -> Result<Goal> {
        self.view.set_ending(Ending::Farewell(farewell.to_owned()));
        Ok(Goal::End)
    }

    fn labs_left(&self, bulletin: &Bulletin) -> Result<Vec<&String>> {
        let attempts = self.classroom.scope().attempts(&self.session.home.store)?;
        let is_finished = |id: &String| {
            bulletin.finished.contains(id) || attempts.iter().any(|attempt| attempt.lab == *id && attempt.is_finished)
        };
        Ok(self.taught.iter().filter(|id| !self.unfit.contains(id) && !is_finished(id)).collect())
    }
}

#[async_trait(?Send)]
impl Policy for ClassPolicy {
    async fn serve(&self, command: &Command, _: &Progress) -> Result<Option<Reply>> {
        match (command, self.running()?) {
            (Command::Open(choice), running) => {
                self.session.require_trust([&self.find(&choice.lab)?]).await?;
                // A guided lab that is asked for twice is set up once.
                if let Some((site, attempt)) = running.filter(|_| self.view.get().activity.is_some())
                    && (&attempt.lab, site.phase) == (&choice.lab, Phase::Building)
                    && self.session.home.is_in_use(&site)?
                {
                    return Ok(Some(Reply::Done));
                }
            }
            (Command::Stop { .. } | Command::Next, _) | (_, None) => {}
            (_, Some((_, attempt))) => self.classroom.bulletin()?.require_open(&attempt.lab)?,
        }
        Ok(None)
    }

    /// The lab that the learner was last in, or else the first open one that is left. It waits for one to be opened.
    async fn next(&self) -> Result<Goal> {
        let mut changes = self.classroom.changes();
        loop {
            let bulletin = self.classroom.bulletin()?;
            if !bulletin.labs.iter().map(|lab| &lab.id).eq(&self.taught) {
                return self.end("The class's labs have changed. `podlab` goes on with the new ones.");
            }
            let last = self.session.home.store.last_worked_on()?.filter(|last| self.classroom.scope().holds(last));
            let mut left = self.labs_left(&bulletin)?;
            // A lab that they have finished once is left too, while they are doing it again.
            left.extend(
                self.taught.iter().find(|id| last.as_ref().is_some_and(|it| !it.is_finished && it.lab == **id)),
            );
            if left.is_empty() {
                let which = if self.unfit.is_empty() { "" } else { " that your cluster can run" };
                return self.end(&format!("You have finished every lab of the class{which}."));
            }
            let is_last = |id: &&String| last.as_ref().is_some_and(|last| last.lab == **id);
            let mut open = left.into_iter().filter(|id| !bulletin.is_locked(id));
            if let Some(lab) = open.clone().find(is_last).or_else(|| open.next()) {
                return Ok(Goal::Open(Choice::of(lab)));
            }
            self.view.update(|view| {
                view.clear_lab();
                view.status = Status::Waiting(ALL_LOCKED.to_owned());
            });
            changes.changed().await.map_err(Error::environment)?;
        }
    }

    fn find(&self, id: &str) -> Result<Listed> {
        self.classroom.bulletin()?.require_open(id)?;
        self.classroom.find(id)
    }

    fn plan<'a>(&self, lab: &'a Listed, _: &Choice) -> Result<Plan<'a>> {
        self.classroom.scope().plan(lab, &self.session.home.store)
    }

    fn help_rules(&self, attempt: &Attempt) -> Result<HelpRules> {
        self.classroom.help_rules(&attempt.record.lab, &attempt.record.step)
    }

    async fn hear(&self, _: &Attempt, report: &Report, has_passed: bool) -> Result<()> {
        self.classroom.note_grading(report, has_passed).await
    }

    /// A learner who follows the class moves on from a locked lab. One who asked for that lab waits, ungraded.
    async fn follow(&self) -> Result<Goal> {
        let mut changes = self.classroom.changes();
        let mut views = self.view.watch();
        loop {
            let bulletin = self.classroom.bulletin()?;
            let view = self.view.get();
            let is_locked =
                view.is_working() && view.lab.as_ref().is_some_and(|lab| bulletin.is_locked(&lab.record.lab));
            match (is_locked, view.status == Status::Locked) {
                _ if bulletin.farewell.is_some() => return Ok(Goal::End),
                (true, was_locked)
                    if view.activity == Some(ActivityKind::Labs)
                        && (was_locked || self.classroom.is_with_learner()) =>
                {
                    self.view.update(View::clear_lab);
                    return Ok(Goal::Next);
                }
                (true, false) => {
                    // Moving on removes the lab, so it waits until a laptop that is there asks to follow the class again.
                    self.view.update(|view| {
                        view.status = Status::Locked;
                        view.activity = Some(ActivityKind::OneLab);
                    });
                    return Ok(Goal::Pause);
                }
                (false, true) => return Ok(Goal::AsBefore),
                _ => drop(bulletin),
            }
            tokio::select! {
                changed = changes.changed() => changed.map_err(Error::environment)?,
                _ = views.wait_for(|now| (&now.lab, now.activity) != (&view.lab, view.activity)) => {}
            }
        }
    }

    async fn close(&self, _: Departure) -> Result<()> {
        self.classroom.wind_up().await?.map_or(Ok(()), |farewell| self.end(&farewell).map(drop))
    }
}
