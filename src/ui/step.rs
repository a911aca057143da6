//! A step, its verdicts and a lab's result, as lines.

use super::{Line, Tone, markdown};
use crate::check::{Verdict, letter};
use crate::engine::{CheckReport, Report};
use crate::error::Error;
use crate::lab::Role;
use crate::store::{AttemptRecord, Tally};
use crate::text::{counted, minutes_and_seconds};
use crate::tutor::{Answered, LabView, Question};

/// Under `    expected  `.
const EVIDENCE_HANG: usize = 14;

pub fn choices(question: &Question, width: usize) -> Vec<Line> {
    let choice =
        |(index, text): (usize, &String)| Line::plain(format!("    {}) ", letter(index))).then(markdown::inline(text));
    question.choices.iter().enumerate().flat_map(|entry| choice(entry).wrap(width, 7)).collect()
}

/// The heading, the text and the questions; or the score and the debrief of a lab that is finished.
pub fn introduction(lab: &LabView, width: usize) -> Vec<Line> {
    if lab.record.is_finished {
        return [conclusion(lab, width), vec![Line::default()]].concat();
    }
    let place = format!("  {}, step {} of {}: {}", lab.record.lab, lab.step_number, lab.step_count, lab.record.step);
    let mut lines = Line::new(Tone::Strong, &lab.title).and(Tone::Faint, place).wrap(width, 0);
    lines.push(Line::default());
    lines.extend(markdown::render(&lab.text, width));
    for question in &lab.questions {
        lines.push(Line::default());
        lines.extend(Line::new(Tone::Strong, "Question: ").then(markdown::inline(&question.says)).wrap(width, 2));
        lines.extend(choices(question, width));
    }
    lines.push(Line::default());
    lines
}

pub fn mark(verdict: Verdict) -> Line {
    match verdict {
        Verdict::Pass => Line::new(Tone::Good, "✓ "),
        Verdict::Fail => Line::new(Tone::Bad, "✗ "),
        Verdict::Unknown => Line::new(Tone::Unsure, "? "),
    }
}

pub fn check_title(check: &CheckReport, width: usize) -> Vec<Line> {
    let mark = if check.is_pending { Line::new(Tone::Unsure, "… ") } else { mark(check.verdict) };
    let role = if check.role == Role::Guard { " (must stay true)" } else { "" };
    mark.then(markdown::inline(&check.says)).and(Tone::Faint, role).wrap(width, 2)
}

pub fn evidence(label: &str, text: &str, width: usize) -> Vec<Line> {
    Line::new(Tone::Faint, format!("    {label:<8}  ")).and(Tone::Plain, text).wrap(width, EVIDENCE_HANG)
}

pub fn check(check: &CheckReport, width: usize) -> Vec<Line> {
    let mut lines = check_title(check, width);
    if check.verdict != Verdict::Pass && check.role != Role::Question {
        lines.extend(evidence("expected", &check.expected, width));
    }
    if check.verdict != Verdict::Pass || check.role != Role::Guard {
        lines.extend(evidence("observed", &check.observed, width));
    }
    lines
}

pub fn remarks(report: &Report, width: usize) -> Vec<Line> {
    report
        .remarks
        .iter()
        .flat_map(|remark| Line::new(Tone::Faint, "· ").and(Tone::Plain, remark).wrap(width, 2))
        .collect()
}

/// What the setup was seen to cause.
pub fn outcome(report: &Report, width: usize) -> Vec<Line> {
    let seen = report.checks.iter().filter(|seen| seen.role == Role::Outcome && !seen.is_pending);
    seen.flat_map(|seen| check(seen, width)).chain(remarks(report, width)).collect()
}

pub fn score(report: &Report) -> Line {
    let points = format!("{} of {}", report.score.earned, counted(report.score.possible as usize, "point"));
    match report.verdict {
        Verdict::Pass => Line::new(Tone::Good, format!("Step {} passed: {points}", report.step)),
        Verdict::Fail => Line::new(Tone::Bad, format!("Step {} is not passed yet: {points}", report.step)),
        Verdict::Unknown => {
            Line::new(Tone::Unsure, format!("Step {} could not be judged. That is no mistake of yours.", report.step))
        }
    }
}

pub fn verdicts(report: &Report, width: usize) -> Vec<Line> {
    let checks = report.checks.iter().flat_map(|one| check(one, width));
    checks.chain(remarks(report, width)).chain([score(report)]).collect()
}

pub fn answered(answered: &Answered, width: usize) -> Vec<Line> {
    if !answered.is_right {
        return vec![mark(Verdict::Fail).and(Tone::Plain, "That is not it. Look again, or ask for a hint.")];
    }
    let explanation = markdown::inline(answered.explanation.as_deref().unwrap_or_default());
    mark(Verdict::Pass).and(Tone::Plain, "Right. ").then(explanation).wrap(width, 2)
}

/// Why a request could not be met.
pub fn refusal(error: &Error, width: usize) -> Vec<Line> {
    let hints = error.next_steps().map(|hint| Line::new(Tone::Faint, hint));
    [Line::new(Tone::Unsure, &error.cause)].into_iter().chain(hints).flat_map(|line| line.wrap(width, 0)).collect()
}

/// The page that ends a step, with what its right answer teaches.
pub fn passed(report: &Report, explanation: Option<&str>, width: usize) -> Vec<Line> {
    let explained =
        explanation.map(|text| [vec![Line::default()], markdown::render(&format!("Right. {text}"), width)].concat());
    [vec![mark(Verdict::Pass).then(score(report))], explained.unwrap_or_default()].concat()
}

/// A finished lab, in one line.
pub fn result(record: &AttemptRecord) -> Line {
    mark(Verdict::Pass).and(Tone::Plain, format!("{}: {}", record.lab, tally(&record.tally)))
}

pub fn message(text: &str) -> Line {
    Line::new(Tone::Unsure, "Instructor: ").and(Tone::Strong, text)
}

/// "3 of 3 points in 4 min 10 s, with 1 hint".
pub fn tally(tally: &Tally) -> String {
    let time = minutes_and_seconds(tally.seconds);
    let used = [(tally.hints, "hint"), (tally.solutions, "solution"), (tally.wrong_answers, "wrong answer")];
    let used: Vec<String> =
        used.iter().filter(|(count, _)| *count > 0).map(|(count, what)| counted(*count as usize, what)).collect();
    let help = if used.is_empty() { String::new() } else { format!(", with {}", used.join(", ")) };
    format!("{} of {} in {time}{help}", tally.earned, counted(tally.possible as usize, "point"))
}

/// The score, and the debrief.
pub fn conclusion(lab: &LabView, width: usize) -> Vec<Line> {
    let mut lines =
        Line::new(Tone::Strong, format!("{} is done: {}", lab.record.lab, tally(&lab.record.tally))).wrap(width, 0);
    lines.push(Line::default());
    lines.extend(markdown::render(&lab.text, width));
    lines.extend(lab.docs.iter().flat_map(|url| [Line::default(), further_reading(url)]));
    lines
}

pub fn further_reading(url: &str) -> Line {
    Line::new(Tone::Faint, "Read more: ").and(Tone::Code, url)
}
