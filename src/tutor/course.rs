//! The policy of a learner alone: the course in its order, with all the help that they ask for.

use std::cell::Cell;

use async_trait::async_trait;

use super::command::{Choice, Command, Reply};
use super::own_cluster::lab_of;
use super::policy::{Goal, KEPT, Policy};
use super::publisher::Publisher;
use super::session::Session;
use super::standing::{LabRow, rows};
use crate::catalog::Listed;
use crate::engine::Plan;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::store::Purpose;

pub struct Course {
    session: Session,
    view: Publisher,
    /// `None` for a single command, which has no need to read them all.
    labs: Option<Vec<Listed>>,
    /// The one lab that was asked for, in place of the whole course.
    named: Option<Choice>,
    has_begun: Cell<bool>,
}

impl Course {
    pub fn for_one_command(session: &Session, view: &Publisher) -> Self {
        Self { session: session.clone(), view: view.clone(), labs: None, named: None, has_begun: Cell::new(false) }
    }

    pub async fn guided(session: &Session, view: &Publisher, named: Option<Choice>) -> Result<Self> {
        let course = Self { named, ..Self::for_one_command(session, view) };
        let named = course.named.as_ref().map(|choice| course.find(&choice.lab)).transpose()?;
        named.iter().zip(&course.named).try_for_each(|(lab, choice)| course.plan(lab, choice).map(drop))?;
        let labs = session.catalog()?.course()?;
        if named.is_some_and(|lab| lab.file.header.has_own_cluster()) {
            session.require_trust(&labs).await?;
        } else {
            session.get_ready_for(&labs).await?;
        }
        view.update(|view| view.farewell = Some(KEPT.to_owned()));
        Ok(Self { labs: Some(labs), ..course })
    }

    fn rows(&self) -> Result<Vec<LabRow>> {
        rows(&self.session, self.labs.iter().flatten().map(Listed::heading))
    }

    /// The attempt that the learner was last in, unless it is finished.
    fn last_lab(&self) -> Result<Option<Listed>> {
        let home = &self.session.home;
        let running = home.current_site()?.map(|site| home.store.attempt(site.attempt)).transpose()?;
        let running = running.filter(|attempt| attempt.purpose == Purpose::Learner && !attempt.is_finished);
        let last = running.or(home.store.last_worked_on()?).filter(|attempt| !attempt.is_finished);
        Ok(last.and_then(|attempt| lab_of(home, &attempt).ok()))
    }

    fn end(&self, farewell: &str) -> Result<Goal> {
        self.view.update(|view| view.farewell = Some(farewell.to_owned()));
        Ok(Goal::End)
    }
}

#[async_trait(?Send)]
impl Policy for Course {
    async fn serve(&self, command: &Command, _: &Progress) -> Result<Option<Reply>> {
        match command {
            Command::Labs => return Ok(Some(Reply::Labs(self.rows()?))),
            Command::Open(choice) => {
                let lab = self.session.catalog()?.find(&choice.lab)?;
                self.plan(&lab, choice)?;
                let lack = self.rows()?.into_iter().find(|row| row.id == choice.lab).and_then(|row| row.lack);
                // What is known of the last cluster says nothing of one that is yet to be made.
                if let Some(reason) = lack.filter(|_| !lab.file.header.has_own_cluster()) {
                    return Err(Error::input(format!("{} cannot run on this cluster: {reason}", choice.lab)));
                }
                self.session.require_trust([&lab]).await?;
            }
            _ => {}
        }
        Ok(None)
    }

    /// The lab that the learner was last in, or else the first unfinished one that this cluster can run.
    async fn next(&self) -> Result<Goal> {
        match (&self.named, self.has_begun.replace(true)) {
            (Some(choice), false) => return Ok(Goal::Open(choice.clone())),
            (Some(_), true) => return self.end("`podlab` goes on with the course."),
            (None, _) => {}
        }
        let rows = self.rows()?;
        let last = self.last_lab()?.filter(|lab| rows.iter().all(|row| row.id != lab.id() || row.lack.is_none()));
        let first_open = rows.iter().find(|row| !row.is_finished() && row.lack.is_none());
        match last.as_ref().map(Listed::id).or(first_open.map(|row| row.id.as_str())) {
            Some(lab) => Ok(Goal::Open(Choice::of(lab))),
            None => self.end("You have finished every lab that this cluster can run. `podlab list` shows your scores."),
        }
    }

    fn find(&self, id: &str) -> Result<Listed> {
        // It may be from a folder that this command does not name.
        let resumed = if self.labs.is_some() && self.named.is_none() { self.last_lab()? } else { None };
        resumed.filter(|lab| lab.id() == id).map_or_else(|| self.session.catalog()?.find(id), Ok)
    }

    /// A guided lab goes on where the learner left it, unless they say where to begin.
    fn plan<'a>(&self, lab: &'a Listed, choice: &Choice) -> Result<Plan<'a>> {
        if self.labs.is_some()
            && choice.is_plain()
            && let Some(plan) = Plan::resuming(lab, &self.session.home.store.learner_attempts()?)
        {
            return Ok(plan);
        }
        Plan::chosen(lab, choice.seed, choice.step.clone())
    }
}
