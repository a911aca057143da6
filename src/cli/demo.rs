//! `podlab demo`

use super::{App, Exit};
use crate::catalog::{Catalog, Listed};
use crate::check::Verdict;
use crate::engine::{Attempt, Link, Plan, RemovalWait, Survey, remove_site, sweep};
use crate::error::Result;
use crate::store::Purpose;
use crate::text::shell_word;
use crate::ui::{self, Line, Tone};

pub async fn run(app: &App) -> Result<Exit> {
    let mut labs = Catalog::open(None)?.course()?;
    labs.retain(|lab| lab.file.header.demo);
    let link = app.until_interrupted(app.bring_up(&app.target().await?, &app.progress)).await?;
    let played = app.then_sweep(&link, async {
        sweep(&app.home, &link, RemovalWait::UntilVacant, &app.progress).await?;
        let (survey, mut summary) = (app.survey(&link).await?, Vec::new());
        for lab in &labs {
            summary.push((lab.id(), play(app, &link, &survey, lab).await?));
        }
        Ok(summary)
    });
    let summary = played.await?;
    ui::print(
        summary
            .iter()
            .map(|(lab, (verdict, result))| ui::step::mark(*verdict).and(Tone::Plain, format!("{lab}: {result}"))),
    );
    let stop = if link.abilities.disposable { " `podlab cluster down` stops the cluster." } else { "" };
    ui::print([
        Line::default(),
        Line::plain(format!("The labs are cleaned up. Run `podlab` to take the course yourself.{stop}")),
    ]);
    let verdicts = summary.iter().map(|(_, (verdict, _))| *verdict);
    Ok(verdicts.filter(|verdict| *verdict != Verdict::Pass).map(Exit::from).next().unwrap_or(Exit::Pass))
}

fn typed(command: &str) -> Vec<Line> {
    let prompts = std::iter::once("$ ").chain(std::iter::repeat("  "));
    command.lines().zip(prompts).map(|(line, prompt)| Line::new(Tone::Code, format!("{prompt}{line}"))).collect()
}

async fn play(app: &App, link: &Link, survey: &Survey, lab: &Listed) -> Result<(Verdict, String)> {
    let (progress, width) = (&app.progress, ui::width());
    let mut attempt = Attempt::prepare(&app.home, link, survey, &Plan::new(lab, Purpose::Demo, 0))?;
    attempt.build(link, progress).await?;
    let mut verdict = Verdict::Pass;
    while verdict == Verdict::Pass && !attempt.record.is_finished {
        ui::print(ui::step::introduction(&attempt, width));
        attempt.await_outcome(link, attempt.wait_limit, progress).await?;
        if let Some(solution) = attempt.step().solutions.first() {
            ui::print(typed(&solution.run));
            ui::print(attempt.run_script(link, &solution.run, progress).await?.lines().map(Line::plain));
        }
        for answer in attempt.answer_rightly(link, progress).await? {
            ui::print(typed(&format!("podlab answer {}", shell_word(&answer))));
        }
        ui::print(typed("podlab check"));
        let report = attempt.grade(link, Some(attempt.wait_limit), progress).await?;
        ui::print(ui::step::verdicts(&report, width).into_iter().chain([Line::default()]));
        verdict = report.verdict;
        if verdict == Verdict::Pass {
            attempt.advance(report.score.earned)?;
        }
    }
    if attempt.record.is_finished {
        ui::print(ui::markdown::render(&attempt.lab.debrief, width).into_iter().chain([Line::default()]));
    }
    remove_site(&app.home, link, &attempt.site, RemovalWait::UntilVacant, progress).await?;
    Ok((verdict, ui::step::tally(&attempt.record.tally)))
}
