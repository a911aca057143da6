//! Proves that a whole exam scores nothing untouched, and everything when solved.

use std::time::Instant;

use super::{CaseResult, Status};
use crate::engine::{Conditions, Home, Link, RemovalWait, Survey, sweep};
use crate::error::Result;
use crate::exam::{Marks, Staging, Task, TaskMarks};
use crate::progress::Progress;
use crate::text::joined;

/// The exam's length. Its clock is never started.
const MINUTES: u32 = 120;

/// Describes each task that was not judged, or did not score `percent`.
fn misses(marks: &Marks, percent: u32) -> Vec<String> {
    let missed = marks.tasks.iter().filter(|task| task.not_judged.is_some() || task.score.percent() != percent);
    let describe = |task: &TaskMarks| {
        let faults = joined(task.faults().map(|check| format!("; \"{}\": {}", check.says, check.observed)), "");
        let score = format!("earned {} of {}{faults}", task.score.earned, task.score.possible);
        format!("{} (seed {}): {}", task.lab, task.seed, task.not_judged.clone().unwrap_or(score))
    };
    missed.map(describe).collect()
}

pub async fn rehearse(
    home: &Home,
    link: &Link,
    survey: &Survey,
    tasks: &[Task<'_>],
    seed: u32,
    progress: &Progress,
    tell: &dyn Fn(&CaseResult),
) -> Result<()> {
    let mut began = Instant::now();
    let mut record = |case: &str, faults: Vec<String>| {
        let status = if faults.is_empty() { Status::Passed } else { Status::Failed };
        let reason = (!faults.is_empty()).then(|| faults.join("\n"));
        let seconds = std::mem::replace(&mut began, Instant::now()).elapsed().as_secs() as f64;
        tell(&CaseResult { seconds, ..CaseResult::new("exam", case, seed, status, reason) });
    };
    let staging = Staging::set_up(home, link, survey, tasks, (seed, MINUTES), Conditions::default(), progress).await?;
    let assigned = staging.exam.assigned_tasks.iter();
    let failed = assigned.filter_map(|task| Some(format!("{}: {}", task.lab, task.problem.as_ref()?)));
    let misplaced = staging.tasks_on_the_wrong_node(survey).await?;
    record("set up", failed.chain(misplaced.iter().map(|lab| format!("{lab} has a pod on the second node"))).collect());
    record("untouched, it scores 0%", misses(&staging.exam.mark(Ok(link), progress).await?, 0));
    record("the solutions run", staging.solve(progress).await.err().map(|error| error.cause).into_iter().collect());
    record("solved, it scores 100%", misses(&staging.exam.mark(Ok(link), progress).await?, 100));
    home.store.discard_exam()?;
    sweep(home, link, RemovalWait::UntilGone, progress).await
}
