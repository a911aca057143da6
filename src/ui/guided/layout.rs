//! The guided screen as lines: a heading, the text, the live checks, the timeline and the keys.

use super::keys::{Controls, Mode};
use super::{Choice, View};
use crate::check::Verdict;
use crate::engine::Report;
use crate::lab::Role;
use crate::ui::{Line, Tone, markdown, step};

/// The text keeps this many rows, however much the checks have to say.
const FEWEST_TEXT_ROWS: usize = 6;

/// Wrapped to at most `rows`, with a mark where the rest was cut.
fn within_rows(line: &Line, width: usize, hang: usize, rows: usize) -> Vec<Line> {
    let mut lines = line.wrap(width, hang);
    let is_cut = lines.len() > rows;
    lines.truncate(rows);
    if let Some(last) = lines.last_mut().filter(|_| is_cut) {
        last.push(Tone::Faint, " …");
    }
    lines
}

fn rule(label: &str, width: usize) -> Line {
    Line::new(
        Tone::Faint,
        format!("── {label} {}", "─".repeat(width.saturating_sub(console::measure_text_width(label) + 4))),
    )
}

fn keys(pairs: &[(&str, &str)]) -> Line {
    pairs
        .iter()
        .fold(Line::default(), |line, (key, does)| line.and(Tone::Code, key).and(Tone::Plain, format!(" {does}  ")))
}

fn footer(view: &View, controls: &Controls, width: usize) -> Line {
    match &controls.mode {
        Mode::Answering(text) => {
            let shown: String = text.chars().skip(text.chars().count().saturating_sub(width / 2)).collect();
            let has_choices = view.open_question().is_some_and(|question| !question.choices.is_empty());
            Line::new(Tone::Strong, if has_choices { "Letter: " } else { "Answer: " })
                .and(Tone::Plain, format!("{shown}_  "))
                .then(keys(&[("Enter", "send"), ("Esc", "back")]))
        }
        Mode::Confirming(_, question) => {
            Line::new(Tone::Strong, format!("{question} ")).then(keys(&[("y", "yes"), ("n", "no")]))
        }
        Mode::Choosing(..) => keys(&[("↑↓", "move"), ("Enter", "start"), ("Esc", "back")]),
        Mode::Reading if view.attempt.is_none() => keys(&[("q", "quit")]),
        Mode::Reading if view.is_finished() && view.pace.is_some() => {
            keys(&[("Enter", "go on"), ("s", "shell"), ("q", "quit")])
        }
        Mode::Reading if view.is_finished() => {
            keys(&[("Enter", "go on"), ("s", "shell"), ("l", "labs"), ("q", "quit")])
        }
        Mode::Reading => {
            let answer = view.open_question().map(|_| ("a", "answer"));
            let away = if view.pace.is_some() { ("n", "next") } else { ("l", "labs") };
            let rest = [("h", "hint"), ("w", "why"), ("o", "solution"), ("r", "reset"), away, ("q", "quit")];
            keys(&[("s", "shell")].into_iter().chain(answer).chain(rest).collect::<Vec<_>>())
        }
    }
}

/// With as much evidence as fits in `rows`.
fn checks(report: &Report, width: usize, rows: usize) -> Vec<Line> {
    let with_evidence_rows = |most: usize| -> Vec<Line> {
        let of_check = |check: &crate::engine::CheckReport| {
            let is_telling = check.role == Role::Outcome || check.verdict != Verdict::Pass;
            // The timeline names the pods, and the room is better spent on what was seen.
            let observed = check
                .object
                .as_ref()
                .filter(|object| object.starts_with("pod/"))
                .and_then(|pod| check.observed.strip_prefix(&format!("{pod}: ")));
            let evidence = Line::new(Tone::Faint, format!("    {}", observed.unwrap_or(&check.observed)));
            if check.role == Role::Question && check.verdict != Verdict::Pass {
                return Line::new(Tone::Unsure, "? ")
                    .then(markdown::inline(&check.says))
                    .and(Tone::Code, "  (press a)")
                    .wrap(width, 2);
            }
            let evidence = within_rows(&evidence, width, 4, if is_telling { most } else { 0 });
            step::check_title(check, width).into_iter().chain(evidence).collect()
        };
        report.checks.iter().flat_map(of_check).chain(step::remarks(report, width)).collect()
    };
    let mut lines = [3, 1]
        .into_iter()
        .map(with_evidence_rows)
        .find(|lines| lines.len() <= rows)
        .unwrap_or_else(|| with_evidence_rows(0));
    lines.truncate(rows);
    lines
}

fn lower_half(view: &View, controls: &Controls, width: usize, rows: usize) -> Vec<Line> {
    let status = view.status.iter().flat_map(|status| Line::new(Tone::Unsure, status).wrap(width, 2)).take(3);
    let entries = view.timeline.iter().map(|entry| Line::new(Tone::Faint, format!("↳ {entry}")));
    let mut tail: Vec<Line> = match view.timeline.len() {
        1 => entries.flat_map(|entry| within_rows(&entry, width, 2, 2)).collect(),
        _ => entries.collect(),
    };
    if view.is_finished() {
        tail.clear();
    }
    tail.extend(status);
    let mut lines = Vec::new();
    match (&controls.mode, view.open_question(), &view.report) {
        (Mode::Answering(_), Some(question), _) => {
            lines.push(rule("Question", width));
            lines.extend(
                markdown::inline(&question.says()).wrap(width, 0).into_iter().chain(step::choices(question, width)),
            );
            return lines;
        }
        (_, _, Some(report)) if !view.is_finished() => {
            lines.push(rule(
                &format!(
                    "Checks: {} of {}",
                    report.score.earned,
                    crate::text::counted(report.score.possible as usize, "point")
                ),
                width,
            ));
            lines.extend(checks(report, width, rows.saturating_sub(tail.len() + 1)));
        }
        _ => {}
    }
    lines.extend(tail);
    lines
}

fn picker(labs: &[Choice], at: usize, width: usize, rows: usize) -> Vec<Line> {
    let first = at.saturating_sub(rows / 2).min(labs.len().saturating_sub(rows));
    let line = |(index, (_, line)): (usize, &Choice)| {
        Line::new(Tone::Strong, if index == at { "> " } else { "  " }).then(line(width.saturating_sub(2)))
    };
    labs.iter().enumerate().skip(first).take(rows).map(line).collect()
}

fn text(view: &View, controls: &mut Controls, width: usize, rows: usize) -> Vec<Line> {
    let lines = match (&controls.page, &view.attempt) {
        (Some(page), _) if view.is_finished() => page(width),
        (Some(page), _) => [page(width), vec![Line::default(), keys(&[("Enter", "shows the task")])]].concat(),
        (None, Some(attempt)) => markdown::render(&attempt.step().text, width),
        (None, None) => Vec::new(),
    };
    let mut messages: Vec<Line> = view.messages.iter().rev().map(|text| step::message(text)).collect();
    if !messages.is_empty() {
        messages.extend([keys(&[("x", "dismiss")]), Line::default()]);
    }
    let mut lines: Vec<Line> = messages.iter().chain(&lines).flat_map(|line| line.wrap(width, 4)).collect();
    if lines.len() <= rows {
        controls.scroll = 0;
        return lines;
    }
    let shown = rows.saturating_sub(1);
    controls.scroll = controls.scroll.min(lines.len() - shown);
    let below = lines.len() - shown - controls.scroll;
    lines = lines.into_iter().skip(controls.scroll).take(shown).collect();
    lines.push(Line::new(
        Tone::Unsure,
        if below > 0 { format!("↓ {below} more (arrow keys or space)") } else { "↑ back (arrow keys)".to_owned() },
    ));
    lines
}

/// On one line of `width`, with the place at its right end.
fn heading(view: &View, width: usize) -> Line {
    let Some(attempt) = &view.attempt else { return Line::new(Tone::Strong, "podlab") };
    let place = match &view.pace {
        Some(pace) if view.is_finished() => pace.label(attempt.record.tally.seconds),
        Some(pace) => pace.label(pace.seconds().unwrap_or(0)),
        None => format!("{}  {}/{}", attempt.record.lab, attempt.step_index() + 1, attempt.lab.steps.len()),
    };
    let title = Line::new(Tone::Strong, &attempt.lab.title).clip(width.saturating_sub(place.len() + 2));
    let gap = " ".repeat(width.saturating_sub(title.width() + place.len()).max(2));
    title.and(Tone::Faint, gap + &place)
}

/// Exactly `height` lines, none wider than `width`.
pub fn lay_out(view: &View, controls: &mut Controls, width: usize, height: usize) -> Vec<Line> {
    let rows = height.saturating_sub(3);
    let (mut body, lower) = if let Mode::Choosing(labs, at) = &controls.mode {
        (picker(labs, *at, width, rows), Vec::new())
    } else {
        let lower = lower_half(view, controls, width, rows.saturating_sub(FEWEST_TEXT_ROWS));
        (text(view, controls, width, rows.saturating_sub(lower.len())), lower)
    };
    body.resize(rows.saturating_sub(lower.len()), Line::default());
    let mut lines: Vec<Line> = [heading(view, width), view.banner.clone().unwrap_or_default()]
        .into_iter()
        .chain(body)
        .chain(lower)
        .take(height.saturating_sub(1))
        .collect();
    lines.push(footer(view, controls, width));
    lines.iter().take(height).map(|line| line.clip(width)).collect()
}
