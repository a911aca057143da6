//! `podlab demo`

use super::{App, Exit};
use crate::check::Verdict;
use crate::error::Result;
use crate::tutor::{Scene, play_demo};
use crate::ui::{self, Line, Tone, markdown, step};

pub async fn run(app: &App) -> Result<Exit> {
    let link = app.until_interrupted(app.bring_up(&app.target().await?, &app.progress)).await?;
    let results = app.then_sweep(&link, play_demo(app, &link, &|scene| ui::print(lines(scene)))).await?;
    ui::print(results.iter().map(|(verdict, record)| {
        step::mark(*verdict).and(Tone::Plain, format!("{}: {}", record.lab, step::tally(&record.tally)))
    }));
    let stop = if link.abilities.disposable { " `podlab cluster down` stops the cluster." } else { "" };
    ui::print([
        Line::default(),
        Line::plain(format!("The labs are cleaned up. Run `podlab` to take the course yourself.{stop}")),
    ]);
    Ok(results
        .iter()
        .map(|(verdict, _)| *verdict)
        .find(|verdict| *verdict != Verdict::Pass)
        .map_or(Exit::Pass, Exit::from))
}

fn lines(scene: Scene) -> Vec<Line> {
    let width = ui::width();
    let gap = vec![Line::default()];
    match scene {
        Scene::Lab(lab) if lab.record.is_finished => [markdown::render(&lab.text, width), gap].concat(),
        Scene::Lab(lab) => step::introduction(lab, width),
        Scene::Typed(command) => {
            let prompts = std::iter::once("$ ").chain(std::iter::repeat("  "));
            command
                .lines()
                .zip(prompts)
                .map(|(line, prompt)| Line::new(Tone::Code, format!("{prompt}{line}")))
                .collect()
        }
        Scene::Output(text) => text.lines().map(Line::plain).collect(),
        Scene::Graded(report) => [step::verdicts(report, width), gap].concat(),
    }
}
