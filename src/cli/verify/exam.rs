//! `podlab verify --exam`: a whole exam must score nothing untouched, and everything when solved.

use std::time::Instant;

use crate::cli::App;
use crate::engine::{Conditions, Link, RemovalWait, sweep};
use crate::error::Result;
use crate::exam::{Marks, Staging, Task};
use crate::text::joined;
use crate::verify::{CaseResult, Status};

/// Each task that was not judged, or did not score `percent`.
fn misses(marks: &Marks, percent: u32) -> Vec<String> {
    let missed = marks.tasks.iter().filter(|task| task.not_judged.is_some() || task.score.percent() != percent);
    let describe = |task: &crate::exam::TaskMarks| {
        let faults = joined(task.faults().map(|check| format!("; \"{}\": {}", check.says, check.observed)), "");
        let score = format!("earned {} of {}{faults}", task.score.earned, task.score.possible);
        format!("{} (seed {}): {}", task.lab, task.seed, task.not_judged.clone().unwrap_or(score))
    };
    missed.map(describe).collect()
}

pub async fn rehearse(app: &App, link: &Link, tasks: &[Task<'_>], seed: u32, tell: &dyn Fn(&CaseResult)) -> Result<()> {
    let mut began = Instant::now();
    let mut record = |case: &str, faults: Vec<String>| {
        let status = if faults.is_empty() { Status::Passed } else { Status::Failed };
        let reason = (!faults.is_empty()).then(|| faults.join("\n"));
        let seconds = std::mem::replace(&mut began, Instant::now()).elapsed().as_secs() as f64;
        let result = CaseResult { seconds, ..CaseResult::new("exam", case, seed, status, reason) };
        tell(&result);
    };
    let (survey, progress) = (app.survey(link).await?, &app.progress);
    let staging =
        Staging::set_up(&app.home, link, &survey, tasks, (seed, 120), Conditions::default(), progress).await?;
    let failed = staging
        .exam
        .assigned_tasks
        .iter()
        .filter_map(|assigned| Some(format!("{}: {}", assigned.lab, assigned.problem.as_ref()?)));
    let strays = staging.strays(&survey).await?.into_iter().map(|lab| format!("{lab} has a pod on the second node"));
    record("set up", failed.chain(strays).collect());
    record("untouched, it scores 0%", misses(&staging.exam.mark(Ok(link), progress).await?, 0));
    record("the solutions run", staging.solve(progress).await.err().map(|error| error.cause).into_iter().collect());
    record("solved, it scores 100%", misses(&staging.exam.mark(Ok(link), progress).await?, 100));
    app.home.store.discard_exam()?;
    sweep(&app.home, link, RemovalWait::UntilGone, progress).await
}
