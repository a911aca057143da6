//! `podlab list`

use serde::Serialize;

use super::{App, Exit};
use crate::catalog::Entry;
use crate::error::Result;
use crate::lab::{Header, Need};
use crate::store::{AttemptRecord, Tally};
use crate::ui::{self, Line, Tone};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print an array of {id, title, track, domain, minutes, needs, progress}
    #[arg(long)]
    json: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct Row {
    pub id: String,
    pub title: String,
    pub track: String,
    domain: String,
    minutes: u32,
    pub needs: Vec<Need>,
    pub progress: Option<Standing>,
    /// Why the cluster that was last used cannot run it.
    #[serde(skip)]
    pub lack: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Standing {
    pub finished: bool,
    step: String,
    attempts: usize,
    /// Of the best finished attempt, or else of the latest.
    #[serde(flatten)]
    tally: Tally,
}

fn standing(attempts: &[&AttemptRecord]) -> Option<Standing> {
    let best = attempts.iter().filter(|attempt| attempt.is_finished).max_by_key(|attempt| attempt.tally.earned);
    let shown = best.or(attempts.last())?;
    Some(Standing {
        finished: shown.is_finished,
        step: shown.step.clone(),
        attempts: attempts.len(),
        tally: shown.tally,
    })
}

pub fn rows<'a>(app: &App, course: impl Iterator<Item = (&'a Entry, &'a Header)>) -> Result<Vec<Row>> {
    let (attempts, lacks) = (app.home.store.learner_attempts()?, app.known_lacks()?);
    let row = |(lab, header): (&Entry, &Header)| Row {
        id: lab.id.clone(),
        title: header.title.clone(),
        track: lab.track.clone(),
        domain: header.domain.clone(),
        minutes: header.minutes,
        needs: header.needs.clone(),
        progress: standing(&attempts.iter().filter(|attempt| attempt.lab == lab.id).collect::<Vec<_>>()),
        lack: lacks.iter().find(|(need, _)| header.needs.contains(need)).map(|(_, reason)| reason.clone()),
    };
    Ok(course.map(row).collect())
}

pub fn id_width(rows: &[Row]) -> usize {
    rows.iter().map(|row| row.id.len()).max().unwrap_or(0)
}

impl Row {
    pub fn is_finished(&self) -> bool {
        self.progress.as_ref().is_some_and(|standing| standing.finished)
    }

    /// One line of at most `width`, after a column of ids `id_width` wide.
    pub fn line(&self, id_width: usize, width: usize) -> Line {
        let (tone, mark, note) = match &self.progress {
            Some(Standing { finished: true, tally, .. }) => {
                (Tone::Good, "✓", format!("{}/{}", tally.earned, tally.possible))
            }
            _ if self.lack.is_some() => (Tone::Faint, "-", "not here".to_owned()),
            Some(standing) => (Tone::Unsure, "…", format!("at {}", standing.step)),
            None => (Tone::Plain, " ", format!("{} min", self.minutes)),
        };
        let title = console::pad_str(
            &self.title,
            width.saturating_sub(id_width + 17).min(56),
            console::Alignment::Left,
            Some("…"),
        );
        Line::new(tone, format!("{mark} "))
            .and(Tone::Code, format!("{:id_width$}  ", self.id))
            .and(Tone::Plain, title)
            .and(Tone::Faint, format!("  {note}"))
    }
}

pub fn run(app: &App, args: &Args) -> Result<Exit> {
    let catalog = app.catalog()?;
    let course = catalog.headers(&app.home.settings.paths.cache)?;
    let rows = rows(app, course.iter().map(|(entry, header)| (*entry, header)))?;
    if args.json {
        return ui::json(&rows).map(|()| Exit::Pass);
    }
    let (id_width, width) = (id_width(&rows), ui::width());
    let mut tracks: Vec<&str> = Vec::new();
    for row in &rows {
        tracks.extend(Some(row.track.as_str()).filter(|track| !tracks.contains(track)));
    }
    let mut lines = Vec::new();
    for track in tracks {
        let of_track = || rows.iter().filter(|row| row.track == track);
        let possible = of_track().filter(|row| row.lack.is_none() || row.is_finished()).count();
        let done = format!("  {} of {possible} done", of_track().filter(|row| row.is_finished()).count());
        lines.push(Line::new(Tone::Strong, track).and(Tone::Faint, done));
        for row in of_track() {
            lines.push(row.line(id_width, width));
            let detail = match (&row.progress, &row.lack) {
                (Some(standing), _) if standing.finished => Some(ui::step::tally(&standing.tally)),
                (_, lack) => lack.clone(),
            };
            lines.extend(
                detail.into_iter().flat_map(|text| {
                    Line::new(Tone::Faint, " ".repeat(id_width + 4) + &text).wrap(width, id_width + 4)
                }),
            );
        }
        lines.push(Line::default());
    }
    lines.push(Line::new(Tone::Faint, "`podlab` continues the course, and `podlab run LAB` takes any lab."));
    ui::print(lines);
    Ok(Exit::Pass)
}
