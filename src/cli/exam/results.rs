//! The last exam's report: in the terminal, as JSON and as a page.

use std::path::PathBuf;

use serde_json::json;

use crate::cli::{App, Exit};
use crate::error::{Error, Result};
use crate::exam::Marks;
use crate::paths::write_private;
use crate::report::exam_page;
use crate::tutor::exam_gate::{WAY_ON, latest_marks};
use crate::tutor::no_exam;
use crate::ui::{self, Line, Tone};

#[derive(Debug, Default, clap::Args)]
pub struct Args {
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// Write the report's page to this file, in place of one in podlab's own folder
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Args {
    /// Finds a bad --html while the exam can still go on.
    pub fn try_file(&self) -> Result<()> {
        self.html.iter().try_for_each(|path| {
            let opened = std::fs::File::options().create(true).append(true).open(path);
            opened.map(drop).map_err(|error| Error::input(format!("{}: {error}", path.display())))
        })
    }
}

fn last(app: &App) -> Result<Marks> {
    latest_marks(app)?.ok_or_else(no_exam)
}

pub fn report(app: &App, args: &Args) -> Result<Exit> {
    let marks = last(app)?;
    let own = app.home.settings.paths.home.join(format!("reports/exam-{}.html", marks.id));
    match &args.html {
        Some(path) => std::fs::write(path, exam_page(&marks))
            .map_err(|error| Error::input(format!("{}: {error}", path.display())))?,
        None => write_private(&own, exam_page(&marks))?,
    }
    let page = args.html.as_ref().unwrap_or(&own).to_string_lossy();
    if args.json {
        ui::json(&marks)?;
        ui::exam::what_remains(&marks).into_iter().for_each(|text| app.progress.note(text));
        app.progress.note(format!("The report is also in {page}"));
    } else {
        ui::print(ui::exam::marks(&marks, ui::width()));
        ui::print([Line::new(Tone::Faint, "The report is also in ").and(Tone::Code, page)]);
    }
    Ok(marks.verdict.into())
}

pub fn last_score(app: &App, as_json: bool) -> Result<Exit> {
    let marks = last(app)?;
    if as_json {
        let Marks { seed, verdict, score, percent, at_best, open, .. } = marks;
        ui::json(&json!({
            "state": if open { "unjudged" } else { "finished" },
            "seed": seed, "verdict": verdict, "score": score, "percent": percent, "atBest": at_best,
        }))?;
    } else {
        let text = if marks.open {
            format!("The exam is handed in. {} {}.", marks.summary(), WAY_ON)
        } else {
            format!("No exam is running. The last one: {} `podlab exam report` has the details.", marks.summary())
        };
        ui::print(Line::plain(text).wrap(ui::width(), 0));
    }
    Ok(Exit::Pass)
}
