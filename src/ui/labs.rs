//! Labs to choose from, as lines.

use super::{Line, Tone, step};
use crate::class::{Bulletin, ClassLab};
use crate::tutor::{LabProgress, LabRow};

pub fn id_width(rows: &[LabRow]) -> usize {
    rows.iter().map(|row| row.id.len()).max().unwrap_or(0)
}

/// One line of at most `width`, after a column of ids `id_width` wide.
pub fn line(row: &LabRow, id_width: usize, width: usize) -> Line {
    let (tone, mark, note) = match &row.progress {
        _ if row.holds_work => (Tone::Unsure, if row.is_finished() { "✓" } else { "…" }, "work saved".to_owned()),
        Some(LabProgress { finished: true, tally, .. }) => {
            (Tone::Good, "✓", format!("{}/{}", tally.earned, tally.possible))
        }
        _ if row.lack.is_some() => (Tone::Faint, "-", "not here".to_owned()),
        Some(progress) => (Tone::Unsure, "…", format!("at {}", progress.step)),
        None if row.unverified => (Tone::Plain, " ", "unverified".to_owned()),
        None => (Tone::Plain, " ", format!("{} min", row.minutes)),
    };
    let title =
        console::pad_str(&row.title, width.saturating_sub(id_width + 17).min(56), console::Alignment::Left, Some("…"));
    Line::new(tone, format!("{mark} "))
        .and(Tone::Code, format!("{:id_width$}  ", row.id))
        .and(Tone::Plain, title)
        .and(Tone::Faint, format!("  {note}"))
}

pub fn class_line(class_lab: &ClassLab, bulletin: &Bulletin) -> Line {
    let width = bulletin.labs.iter().map(|class_lab| class_lab.id.len()).max().unwrap_or(0);
    let mark =
        if bulletin.finished.contains(&class_lab.id) { Line::new(Tone::Good, "✓ ") } else { Line::plain("  ") };
    mark.and(Tone::Code, format!("{:width$}  ", class_lab.id))
        .and(Tone::Plain, &class_lab.title)
        .and(Tone::Faint, if bulletin.holding_work.contains(&class_lab.id) { "  (work saved)" } else { "" })
        .and(Tone::Unsure, if class_lab.is_open { "" } else { "  (locked)" })
}

pub fn by_track(rows: &[LabRow], width: usize) -> Vec<Line> {
    let id_width = id_width(rows);
    let mut tracks: Vec<&str> = Vec::new();
    for row in rows {
        tracks.extend(Some(row.track.as_str()).filter(|track| !tracks.contains(track)));
    }
    let mut lines = Vec::new();
    for track in tracks {
        let of_track = || rows.iter().filter(|row| row.track == track);
        let possible = of_track().filter(|row| row.lack.is_none() || row.is_finished()).count();
        let done = format!("  {} of {possible} done", of_track().filter(|row| row.is_finished()).count());
        lines.push(Line::new(Tone::Strong, track).and(Tone::Faint, done));
        for row in of_track() {
            lines.push(line(row, id_width, width));
            let detail = match (&row.progress, &row.lack) {
                (Some(progress), _) if progress.finished => Some(step::tally(&progress.tally)),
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
    lines
}
