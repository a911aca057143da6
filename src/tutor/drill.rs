//! The policy of a drill: a few timed tasks, the weak and overdue ones first, each of which may be handed in unfinished.

use std::cell::Cell;

use async_trait::async_trait;
use jiff::Timestamp;

use super::command::{Choice, Command, DrillOptions, Reply};
use super::place::Departure;
use super::policy::{Goal, Policy};
use super::publisher::Publisher;
use super::session::Session;
use super::view::{DrillResult, DrillView, Ending, Status, View};
use crate::catalog::{Listed, addons_of};
use crate::check::Verdict;
use crate::class::learner::{BRIEFLY, Enrolment};
use crate::engine::{Conditions, Link, Plan, RemovalWait, Score, random_seed, sweep};
use crate::error::{Error, Result};
use crate::exam::{self, Domain, Task};
use crate::paths::Lock;
use crate::progress::Progress;
use crate::store::{Phase, Practice, Purpose, now};

pub struct Drill {
    session: Session,
    view: Publisher,
    link: Link,
    labs: Vec<(Listed, Domain)>,
    conditions: Conditions,
    lock: Cell<Option<Lock>>,
    /// The last attempt from before the drill. It may be at one of the drill's labs, and is not the drill's to give up.
    last_attempt_before: i64,
}

impl Drill {
    /// Chooses the tasks, and brings up a cluster that can run them.
    pub async fn begin(session: &Session, view: &Publisher, options: DrillOptions) -> Result<Self> {
        let course = session.catalog()?.course()?;
        let progress = &session.progress;
        let mut tasks = exam::tasks(&course);
        tasks.retain(|task| options.domain.is_none_or(|domain| domain == task.domain));
        let mut tasks = exam::most_due(&tasks, &session.home.store.history()?, now(), random_seed()?);
        session.require_trust(tasks.iter().map(|task| task.lab)).await?;
        let link = if tasks.iter().take(options.count).any(Task::uses_second_node) {
            session.bring_up_with_two_nodes().await?
        } else {
            session.bring_up(&session.target().await?, progress).await?
        };
        link.provide(&addons_of(tasks.iter().take(options.count).map(|task| task.lab)), progress).await?;
        let survey = session.survey(&link).await?;
        tasks.retain(|task| survey.lack(task.needs()).is_none());
        tasks.truncate(options.count);
        if tasks.is_empty() {
            return Err(Error::environment("this cluster can run none of those tasks").hint("`podlab list` says why"));
        }
        let lock = Cell::new(Some(session.home.lock_drill(progress).await?));
        view.update(|view| view.drill = Some(DrillView { of: tasks.len(), ..DrillView::default() }));
        let labs = tasks.iter().map(|task| (task.lab.clone(), task.domain)).collect();
        let last_attempt_before = session.home.store.highest_attempt_id()?;
        let conditions = options.conditions;
        Ok(Self { session: session.clone(), view: view.clone(), link, labs, conditions, lock, last_attempt_before })
    }

    fn task(&self, number: usize) -> Option<Task<'_>> {
        self.labs.get(number.checked_sub(1)?).map(|(lab, domain)| Task { lab, domain: *domain })
    }

    fn update(&self, change: impl FnOnce(&mut DrillView)) {
        self.view.update(|view| change(view.drill.get_or_insert_default()));
    }

    /// Counts the task on show, once: if it is finished, or if it `is_handed_in` and could be judged.
    fn count(&self, is_handed_in: bool) -> Result<()> {
        let View { lab: Some(lab), drill: Some(drill), report, .. } = self.view.get() else { return Ok(()) };
        let store = &self.session.home.store;
        let is_uncounted = |task: &Task| task.id() == lab.record.lab && drill.handed_in_after.is_none();
        let Some(task) = self.task(drill.number).filter(is_uncounted) else { return Ok(()) };
        let tally = store.attempt(lab.record.id)?.tally;
        let (score, seconds) = match (report, drill.seconds()) {
            // The store's history has every finished attempt already.
            _ if lab.record.is_finished => (Score { earned: tally.earned, possible: tally.possible }, tally.seconds),
            (Some(report), Some(seconds)) if is_handed_in && report.verdict != Verdict::Unknown => {
                store.add_practice(&Practice {
                    lab: task.id().to_owned(),
                    seed: lab.record.seed,
                    earned: report.score.earned,
                    possible: report.score.possible,
                    seconds: Some(seconds),
                    took_hint: tally.hints > 0,
                    saw_solution: tally.solutions > 0,
                    at: now(),
                })?;
                (report.score, seconds)
            }
            _ => return Ok(()),
        };
        let lab = task.id().to_owned();
        let result = DrillResult { lab, domain: task.domain, score, seconds, target_seconds: task.target_seconds() };
        self.update(|drill| drill.results.push(result));
        Ok(())
    }

    /// Gives the task up for removal, so that it is not left for the course to resume.
    fn release(&self) -> Result<()> {
        let store = &self.session.home.store;
        for (site, purpose) in store.sites()? {
            let attempt = store.attempt(site.attempt)?;
            let is_task =
                attempt.id > self.last_attempt_before && self.labs.iter().any(|(it, _)| it.id() == attempt.lab);
            if purpose == Purpose::Learner && is_task {
                store.set_phase(&site.id, Phase::Leaving)?;
                if !attempt.is_finished {
                    store.set_purpose(attempt.id, Purpose::GivenUp)?;
                }
            }
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Policy for Drill {
    async fn serve(&self, command: &Command, _: &Progress) -> Result<Option<Reply>> {
        match command {
            Command::Open(_) => Err(Error::input("a drill chooses its own tasks")),
            _ => Ok(None),
        }
    }

    async fn next(&self) -> Result<Goal> {
        self.count(true)?;
        let View { lab, drill, .. } = self.view.get();
        let drill = drill.unwrap_or_default();
        if self.conditions.is_blind && lab.is_some() && drill.handed_in_after.is_none() {
            // The learner has yet to see the checks.
            self.update(|drill| drill.handed_in_after = Some(drill.seconds().unwrap_or(0)));
            self.view.set_status(Status::Ready);
            return Ok(Goal::Pause);
        }
        self.release()?;
        self.view.update(View::clear_lab);
        let Some(task) = self.task(drill.number + 1) else { return Ok(Goal::End) };
        let number = drill.number + 1;
        let target_seconds = task.target_seconds();
        self.update(|shown| *shown = DrillView { number, target_seconds, began: None, handed_in_after: None, ..drill });
        let seed = exam::fresh_seed(&task, &self.session.home.store.history()?)?;
        Ok(Goal::Open(Choice { seed: Some(seed), ..Choice::of(task.id()) }))
    }

    fn find(&self, id: &str) -> Result<Listed> {
        self.session.catalog()?.find(id)
    }

    fn plan<'a>(&self, lab: &'a Listed, choice: &Choice) -> Result<Plan<'a>> {
        Ok(Plan { conditions: self.conditions, ..Plan::chosen(lab, choice.seed, None)? })
    }

    /// Starts a task's clock once it can be worked on.
    async fn follow(&self) -> Result<Goal> {
        let has_just_begun = |view: &View| {
            view.lab.is_some()
                && view.status == Status::Ready
                && view.drill.as_ref().is_some_and(|it| it.began.is_none())
        };
        while self.view.watch().wait_for(has_just_begun).await.is_ok() {
            self.update(|drill| drill.began = Some(Timestamp::now()));
        }
        Ok(Goal::End)
    }

    async fn close(&self, departure: Departure) -> Result<()> {
        let home = &self.session.home;
        let counted = self.count(false);
        self.view.set_ending(Ending::Drill(self.view.get().drill.unwrap_or_default().results));
        if departure == Departure::Detached {
            // The task stays, and `podlab` takes it up as a lab.
            return counted;
        }
        counted.and(self.release())?;
        let swept = sweep(home, &self.link, RemovalWait::UntilGone, &self.session.progress).await;
        drop(self.lock.take());
        if let Some(enrolment) = Enrolment::find(home)?.filter(Enrolment::is_shared) {
            // This points open shells at the class again. If its server is away, the next command that reaches it does.
            let _ = tokio::time::timeout(BRIEFLY, enrolment.borrow_cluster()).await;
        }
        swept.map_err(|error| error.hint("`podlab clean` removes what is left"))
    }
}
