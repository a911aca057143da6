//! Sets all of an exam's tasks up at once. Until its clock is started, it lasts only as long as this process.

use std::cell::Cell;

use futures::{StreamExt, TryStreamExt, stream};

use super::draw::{TASK_COUNT, draw};
use super::machines;
use super::sitting::{Paper, lock_path};
use super::{AssignedTask, Exam, Task};
use crate::cluster::Served;
use crate::engine::{Attempt, Conditions, ExamSite, Home, Link, Plan, Survey};
use crate::error::{Error, Result};
use crate::lab::{Lab, Need, Role};
use crate::object::{KubeObject, Pod};
use crate::paths::Lock;
use crate::progress::Progress;
use crate::store::Purpose;

/// How many tasks are set up at once. More would only queue on the node, and run into their own time limits.
const AT_ONCE: usize = 6;

pub struct Staging<'a> {
    pub exam: Exam<'a>,
    link: &'a Link,
    _lock: Lock,
}

/// An exam gives no verdicts, so there is no way on to a second step, or to learn that an answer was taken.
pub(super) fn suits_an_exam(lab: &Lab) -> bool {
    matches!(&lab.steps[..], [step] if step.is_hands_on() && step.graded().all(|(role, _)| role != Role::Question))
}

impl<'a> Staging<'a> {
    /// Records an exam drawn from the tasks that this cluster can run, and sets it up.
    pub async fn set_up(
        home: &'a Home,
        link: &'a Link,
        survey: &Survey,
        tasks: &[Task<'_>],
        (seed, minutes): (u32, u32),
        conditions: Conditions,
        progress: &Progress,
    ) -> Result<Self> {
        survey.require("an exam", &[Need::TwoNodes, Need::ClusterWide])?;
        let mut pool = Vec::new();
        for task in tasks.iter().filter(|task| survey.lack(task.needs()).is_none()) {
            pool.extend(suits_an_exam(&task.lab.example(0)?).then_some(*task));
        }
        let drawn = draw(seed, &pool)?;
        let taken = || Error::input("another podlab has begun an exam").hint("`podlab exam status` shows it");
        let lock = Lock::try_take(&lock_path(home))?.ok_or_else(taken)?;
        if home.store.unfinished_exam()?.is_some() {
            return Err(taken());
        }
        let exam_site = ExamSite::prepare(home, link)?;
        home.store.add_exam(seed, minutes, &exam_site.site.id)?;
        let id = home.store.unfinished_exam()?.ok_or_else(taken)?.id;
        for node in survey.schedulable().skip(1) {
            exam_site.reserve(link, node).await?;
        }

        let setting_up = format!("Setting up {TASK_COUNT} tasks");
        progress.awaiting(&setting_up);
        let (apart, mut numbered): (Vec<_>, Vec<_>) =
            (1..).zip(drawn).partition(|(_, (task, _))| task.has_own_cluster());
        // The task that uses the second node begins first. It takes longest, since a node must be seen to fail.
        numbered.sort_by_key(|(_, (task, _))| !task.uses_second_node());
        let done = Cell::new(0);
        let set_up_one = async |(number, (task, seed)): (u32, (Task, u32))| {
            let plan = Plan { conditions, ..Plan::new(task.lab, Purpose::Exam, seed) };
            let (mut attempt, its_link) = if task.has_own_cluster() {
                Attempt::prepare_with_cluster(home, &link.target, &plan, progress).await?
            } else {
                (Attempt::prepare(home, link, survey, &plan)?, link.clone())
            };
            let built = async {
                attempt.build(&its_link, &Progress::silent()).await?;
                attempt.open_step(&its_link, &Progress::silent()).await
            };
            let problem = built.await.err().map(|error| format!("it could not be set up: {error}"));
            // A failed setup is the task's own problem only if the cluster is still there.
            link.cluster.identity().await?;
            if task.has_own_cluster() {
                machines::suspend(&attempt, progress).await?;
                progress.awaiting(&setting_up);
            }
            let assigned = AssignedTask {
                number,
                lab: task.id().to_owned(),
                seed,
                title: attempt.lab.title.clone(),
                domain: task.domain,
                site: attempt.site.id.clone(),
                problem,
                paper: Some(Paper::of(&attempt)),
                is_flagged: false,
            };
            done.set(done.get() + 1);
            progress.detail(format!("{} are ready", done.get()));
            home.store.add_exam_task(id, number, &assigned)
        };
        // Each control plane takes a core, so those tasks are set up one at a time, before the others' pods run.
        stream::iter(apart).then(&set_up_one).try_collect::<()>().await?;
        stream::iter(numbered).map(&set_up_one).buffer_unordered(AT_ONCE).try_collect::<()>().await?;
        Ok(Self { exam: Exam::open(home)?.ok_or_else(taken)?, link, _lock: lock })
    }

    /// Issues the credentials, and starts the clock.
    pub async fn start(self) -> Result<()> {
        let exam_site = self.exam.exam_site()?;
        exam_site.note_what_is_there(self.link).await?;
        exam_site.issue_credentials(self.link, self.exam.length()).await?;
        self.exam.home.store.start_exam(self.exam.record.id)
    }

    /// Plays each task's first solution, as a candidate would: one after another, and with no wait for a verdict.
    pub async fn solve(&self, progress: &Progress) -> Result<()> {
        for assigned in self.exam.assigned_tasks.iter().filter(|assigned| assigned.problem.is_none()) {
            progress.awaiting(format!("Solving {}", assigned.lab));
            let attempt = self.exam.attempt(assigned)?;
            let has_own_cluster = attempt.site.target.kubeadm().is_some();
            let link =
                if has_own_cluster { machines::resume(&attempt, None, progress).await? } else { self.link.clone() };
            for solution in attempt.step().solutions.iter().take(1) {
                attempt
                    .run_script(&link, &solution.run, progress)
                    .await
                    .map_err(|error| error.within(&assigned.lab))?;
            }
            if has_own_cluster {
                // The cluster gets no time to settle here, which proves that grading gives it that time.
                machines::suspend(&attempt, progress).await?;
            }
        }
        Ok(())
    }

    /// The tasks that have a pod on another node than the first, and no business there.
    pub async fn tasks_on_the_wrong_node(&self, survey: &Survey) -> Result<Vec<String>> {
        let pods = self.link.cluster.list(&Pod::all()).await?;
        let mut strays = Vec::new();
        for assigned in &self.exam.assigned_tasks {
            let attempt = self.exam.attempt(assigned)?;
            let on_others = survey.schedulable().skip(1).flat_map(|node| crate::pod::on_node(&pods, node.name()));
            let has_strayed = on_others.into_iter().any(|pod| pod.namespace() == attempt.site.namespace);
            strays.extend((has_strayed && !attempt.lab.needs.contains(&Need::TwoNodes)).then(|| assigned.lab.clone()));
        }
        Ok(strays)
    }
}
