//! The policy of a learner alone: the course in its order, with all the help that they ask for.

use async_trait::async_trait;

use super::catalogue::{LabRow, rows};
use super::command::{Choice, Command, Reply};
use super::own_cluster::lab_of;
use super::policy::{Goal, Policy};
use super::publisher::Publisher;
use super::session::Session;
use super::view::Ending;
use crate::catalog::Listed;
use crate::engine::Plan;
use crate::error::{Error, Result};
use crate::progress::Progress;
use crate::store::Purpose;

const ALL_DONE: &str = "You have finished every lab that this cluster can run. `podlab list` shows your scores.";

pub struct Course {
    session: Session,
    view: Publisher,
    /// `None` for a single command, which has no need to read them all.
    labs: Option<Vec<Listed>>,
    /// Whether the learner goes on where they were, and has named no lab.
    resumes: bool,
}

impl Course {
    pub fn for_one_command(session: &Session, view: &Publisher) -> Self {
        Self { session: session.clone(), view: view.clone(), labs: None, resumes: false }
    }

    /// Gets a cluster ready for the course, unless the lab that comes `first` has one of its own.
    pub async fn guided(session: &Session, view: &Publisher, first: Option<&Choice>) -> Result<Self> {
        let course = Self::for_one_command(session, view);
        let named = first.map(|choice| course.find_and_validate(choice)).transpose()?;
        let labs = session.catalog()?.course()?;
        if named.is_some_and(|lab| lab.file.header.has_own_cluster()) {
            session.require_trust(&labs).await?;
        } else {
            session.get_ready_for(&labs).await?;
        }
        Ok(Self { labs: Some(labs), resumes: first.is_none(), ..course })
    }

    fn find_and_validate(&self, choice: &Choice) -> Result<Listed> {
        let lab = self.session.catalog()?.find(&choice.lab)?;
        self.plan(&lab, choice)?;
        Ok(lab)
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
}

#[async_trait(?Send)]
impl Policy for Course {
    async fn serve(&self, command: &Command, _: &Progress) -> Result<Option<Reply>> {
        let Command::Open(choice) = command else { return Ok(None) };
        let lab = self.find_and_validate(choice)?;
        let lack = self.rows()?.into_iter().find(|row| row.id == choice.lab).and_then(|row| row.lack);
        // What is known of the last cluster says nothing of one that is yet to be made.
        if let Some(reason) = lack.filter(|_| !lab.file.header.has_own_cluster()) {
            return Err(Error::input(format!("{} cannot run on this cluster: {reason}", choice.lab)));
        }
        self.session.require_trust([&lab]).await.map(|()| None)
    }

    /// The lab that the learner was last in, or else the first unfinished one that this cluster can run.
    async fn next(&self) -> Result<Goal> {
        let rows = self.rows()?;
        let last = self.last_lab()?.filter(|lab| rows.iter().all(|row| row.id != lab.id() || row.lack.is_none()));
        let first_open = rows.iter().find(|row| !row.is_finished() && row.lack.is_none());
        let Some(lab) = last.as_ref().map(Listed::id).or(first_open.map(|row| row.id.as_str())) else {
            self.view.set_ending(Ending::Farewell(ALL_DONE.to_owned()));
            return Ok(Goal::End);
        };
        Ok(Goal::Open(Choice::of(lab)))
    }

    fn find(&self, id: &str) -> Result<Listed> {
        // The last lab may be from a folder that this command does not name.
        let resumed = if self.resumes { self.last_lab()? } else { None };
        resumed.filter(|lab| lab.id() == id).map_or_else(|| self.session.catalog()?.find(id), Ok)
    }

    /// A lab goes on where the learner left it, unless they ask to begin anew.
    fn plan<'a>(&self, lab: &'a Listed, choice: &Choice) -> Result<Plan<'a>> {
        let store = &self.session.home.store;
        if choice.is_plain()
            && let Some(plan) = Plan::resuming(lab, &store.learner_attempts()?, store)?
        {
            return Ok(plan);
        }
        Ok(Plan { discards_work: !choice.is_plain(), ..Plan::chosen(lab, choice.seed, choice.step.clone())? })
    }
}
