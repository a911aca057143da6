//! `podlab drill`

use super::tutor::{Ending, Tutor};
use super::{App, Exit, class};
use crate::check::Verdict;
use crate::engine::{Link, Plan, Score, random_seed};
use crate::error::{Error, Result};
use crate::exam::{self, Domain, Task};
use crate::store::{Phase, Practice, Purpose, now};
use crate::text::minutes_and_seconds;
use crate::ui::guided::Pace;
use crate::ui::{self, Line, Tone};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Only the tasks of this domain
    #[arg(long, value_name = "D")]
    domain: Option<Domain>,
    /// How many tasks
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=100))]
    count: u32,
}

struct Done<'a> {
    task: Task<'a>,
    score: Score,
    seconds: u32,
}

pub async fn run(app: &App, args: &Args) -> Result<Exit> {
    let course = app.catalog()?.course()?;
    let mut tasks = exam::tasks(&course);
    tasks.retain(|task| args.domain.is_none_or(|domain| domain == task.domain));
    let now = now();
    let mut tasks = exam::most_due(&tasks, &app.home.store.history()?, now, random_seed()?);
    let link = app.until_interrupted(async {
        for task in &tasks {
            app.require_trust(task.lab).await?;
        }
        let link = if tasks.iter().take(args.count as usize).any(Task::uses_second_node) {
            app.bring_up_with_two_nodes().await?
        } else {
            app.bring_up(&app.target().await?, &app.progress).await?
        };
        let survey = app.survey(&link).await?;
        tasks.retain(|task| survey.lack(task.needs()).is_none());
        Ok(link)
    });
    let link = link.await?;
    tasks.truncate(args.count as usize);
    if tasks.is_empty() {
        return Err(Error::environment("this cluster can run none of those tasks").hint("`podlab list` says why"));
    }
    let (drilling, mut done) = (app.until_interrupted(app.home.lock_drill(&app.progress)).await?, Vec::new());
    let drilled = app.then_sweep(&link, async {
        let _release = Release(app, &tasks);
        drill(app, &link, &tasks, &mut done).await
    });
    let drilled = drilled.await;
    ui::print(summary(&done));
    drop(drilling);
    drilled.and(class::return_to_class(app).await).map(|()| Exit::Pass)
}

/// However a drill ends, its task is given up for removal, and not left for the course to resume.
struct Release<'a>(&'a App, &'a [Task<'a>]);

impl Release<'_> {
    fn now(&self) -> Result<()> {
        let store = &self.0.home.store;
        for (site, purpose) in store.sites()? {
            let attempt = store.attempt(site.attempt)?;
            if purpose == Purpose::Learner && self.1.iter().any(|task| task.id() == attempt.lab) {
                store.set_phase(&site.id, Phase::Leaving)?;
                if !attempt.is_finished {
                    store.set_purpose(attempt.id, Purpose::GivenUp)?;
                }
            }
        }
        Ok(())
    }
}

impl Drop for Release<'_> {
    fn drop(&mut self) {
        // If this fails, the lab stays the learner's, and `podlab stop` removes it.
        let _ = self.now();
    }
}

async fn drill<'a>(app: &App, link: &Link, tasks: &[Task<'a>], done: &mut Vec<Done<'a>>) -> Result<()> {
    let (store, mut tutor) = (&app.home.store, Tutor::open(app, &[])?);
    for (index, task) in tasks.iter().enumerate() {
        let seed = exam::fresh_seed(task, &store.history()?)?;
        let pace = Pace::new(index + 1, tasks.len(), task.target_seconds());
        let ending = tutor.teach(&Plan::new(task.lab, Purpose::Learner, seed), &link.target, Some(pace)).await?;
        let (view, goes_on) = (tutor.view(), matches!(ending, Ending::Finished));
        match (&view.attempt, &view.report, view.pace.as_ref().and_then(Pace::seconds)) {
            (Some(attempt), ..) if attempt.record.is_finished => {
                let tally = attempt.record.tally;
                let score = Score { earned: tally.earned, possible: tally.possible };
                done.push(Done { task: *task, score, seconds: tally.seconds });
            }
            (Some(attempt), Some(report), Some(seconds)) if goes_on && report.verdict != Verdict::Unknown => {
                let (Score { earned, possible }, help) = (report.score, store.attempt(attempt.record.id)?.tally);
                store.add_practice(&Practice {
                    lab: task.id().to_owned(),
                    seed,
                    earned,
                    possible,
                    seconds: Some(seconds),
                    took_hint: help.hints > 0,
                    saw_solution: help.solutions > 0,
                    at: now(),
                })?;
                done.push(Done { task: *task, score: report.score, seconds });
            }
            _ => {}
        }
        Release(app, tasks).now()?;
        if !goes_on {
            break;
        }
    }
    Ok(())
}

fn summary(done: &[Done]) -> Vec<Line> {
    if done.is_empty() {
        return vec![Line::plain("No task was finished, so none is counted.")];
    }
    let pace = |seconds: u32, target: u32| {
        let (tone, word) = if seconds > target { (Tone::Unsure, "over") } else { (Tone::Plain, "within") };
        Line::new(tone, format!("{}, {word} the target of {} min", minutes_and_seconds(seconds), target / 60))
    };
    let id_width = done.iter().map(|it| it.task.id().len()).max().unwrap_or(0);
    let row = |Done { task, score, seconds }: &Done| {
        ui::step::mark(if score.earned == score.possible { Verdict::Pass } else { Verdict::Fail })
            .and(Tone::Code, format!("{:id_width$}  ", task.id()))
            .and(Tone::Plain, format!("{} of {} in ", score.earned, score.possible))
            .then(pace(*seconds, task.target_seconds()))
    };
    let (seconds, target) =
        (done.iter().map(|it| it.seconds).sum(), done.iter().map(|it| it.task.target_seconds()).sum());
    let scores: Vec<(Domain, Score)> = done.iter().map(|it| (it.task.domain, it.score)).collect();
    let mut lines: Vec<Line> = done.iter().map(row).collect();
    lines.extend([Line::new(Tone::Strong, "In all: ").then(pace(seconds, target)), Line::default()]);
    lines.extend(ui::exam::domain_scores(&exam::by_domain(&scores)));
    lines.extend([Line::default(), Line::new(Tone::Faint, "`podlab progress` shows your readiness.")]);
    lines
}
