//! An exam's tasks and its marks, as lines.

use super::{Line, Tone, markdown, step};
use crate::check::Verdict;
use crate::exam::{DomainScore, Marks, TaskMarks};
use crate::text::{counted, minutes_and_seconds};
use crate::tutor::exam_gate::{WAY_ON, strays_text};
use crate::tutor::{ExamTask, ExamView, LabView};

pub const ABANDONED: &str = "The exam is abandoned, and does not count.";

const BAR_WIDTH: u32 = 20;

pub fn bar(percent: u32) -> Line {
    let filled = (percent.min(100) * BAR_WIDTH / 100) as usize;
    Line::plain("█".repeat(filled)).and(Tone::Faint, "░".repeat(BAR_WIDTH as usize - filled))
}

pub fn domain_scores(domains: &[DomainScore]) -> Vec<Line> {
    let row = |DomainScore { domain, score }: &DomainScore| {
        Line::plain(format!("{:<26}", domain.title()))
            .then(bar(score.percent()))
            .and(Tone::Plain, format!(" {:>3}%", score.percent()))
            .and(Tone::Faint, format!("  {} of {}", score.earned, score.possible))
    };
    domains.iter().map(row).collect()
}

pub fn clock(exam: &ExamView) -> Line {
    let left = exam.seconds_left();
    Line::new(if left < 10 * 60 { Tone::Unsure } else { Tone::Plain }, format!("{} left", minutes_and_seconds(left)))
}

pub fn task_line(task: &ExamTask) -> Line {
    let note = match (&task.problem, task.is_flagged) {
        (Some(_), _) => "left out",
        (None, true) => "flagged",
        (None, false) => "",
    };
    Line::new(Tone::Code, format!("{:>2}  ", task.number))
        .and(Tone::Unsure, format!("{note:<9}"))
        .and(Tone::Plain, &task.title)
}

pub fn task_list(exam: &ExamView, width: usize) -> Vec<Line> {
    let row = |task: &ExamTask| {
        Line::new(Tone::Strong, if task.number == exam.current { "> " } else { "  " }).then(task_line(task)).clip(width)
    };
    exam.tasks.iter().map(row).collect()
}

pub fn overview(exam: &ExamView, width: usize) -> Vec<Line> {
    let heading = Line::new(Tone::Strong, format!("Mock exam, seed {}: ", exam.seed)).then(clock(exam));
    [vec![heading], task_list(exam, width)].concat()
}

pub fn task_title(exam: &ExamView) -> Line {
    let Some(task) = exam.task() else { return Line::default() };
    Line::new(Tone::Strong, format!("Task {} of {}: {}", task.number, exam.tasks.len(), task.title))
        .and(Tone::Unsure, if task.is_flagged { "  flagged" } else { "" })
}

/// The current task's domain and points.
pub fn task_worth(exam: &ExamView, lab: &LabView) -> Line {
    let domain = exam.task().map_or("", |task| task.domain.title());
    Line::new(Tone::Faint, format!("{domain}, {}. ", counted(lab.record.tally.possible as usize, "point")))
}

pub fn task_text(exam: &ExamView, lab: &LabView, width: usize) -> Vec<Line> {
    match exam.task().and_then(|task| task.problem.as_ref()) {
        Some(problem) => {
            Line::new(Tone::Unsure, format!("Skip this task, which does not count: {problem}")).wrap(width, 0)
        }
        None => markdown::render(&lab.text, width),
    }
}

pub fn task(exam: &ExamView, lab: &LabView, width: usize) -> Vec<Line> {
    let mut lines = task_title(exam).wrap(width, 0);
    lines.extend(task_worth(exam, lab).then(clock(exam)).wrap(width, 0));
    if !lab.conditions.is_strict {
        lines.push(Line::new(Tone::Faint, "kubectl now points at ").and(Tone::Code, &lab.namespace));
    }
    [lines, vec![Line::default()], task_text(exam, lab, width)].concat()
}

fn task_marks(task: &TaskMarks, width: usize) -> Vec<Line> {
    let title = step::mark(task.verdict).and(Tone::Strong, format!("Task {}: {}", task.number, task.title));
    let mut lines = title.and(Tone::Faint, format!("  {}", task.result())).wrap(width, 2);
    if task.verdict == Verdict::Pass {
        return lines;
    }
    let indented = |line: Line| Line::plain("  ").then(line);
    lines.extend(task.doubt().into_iter().flat_map(|doubt| indented(Line::new(Tone::Unsure, doubt)).wrap(width, 2)));
    lines.extend(task.faults().flat_map(|check| step::check(check, width.saturating_sub(2))).map(indented));
    // An earlier podlab kept none for a task whose cluster was gone.
    if let Some(changes) = task.changes.as_ref().filter(|changes| !changes.is_empty()) {
        lines.push(Line::plain("  Your changes:"));
        lines.extend(super::diff::all(changes, width.saturating_sub(4)).map(|line| Line::plain("    ").then(line)));
    }
    if !task.solution.is_empty() {
        lines.push(Line::plain("  One solution:"));
        // Not wrapped, so that it can be pasted.
        lines.extend(task.solution.lines().map(|line| Line::new(Tone::Code, format!("    {line}"))));
        lines.extend(task.docs.iter().map(|url| indented(step::further_reading(url))));
        lines.push(Line::new(Tone::Faint, "  Try it again: ").and(Tone::Code, task.replay_command()));
    }
    lines.push(Line::default());
    lines
}

/// What the exam has left on the cluster, and what to do about it.
pub fn what_remains(marks: &Marks) -> Option<String> {
    if marks.open { Some(format!("Your work is kept, and locked. {WAY_ON}.")) } else { strays_text(&marks.strays) }
}

/// The total comes last, where it stays on the screen.
pub fn marks(marks: &Marks, width: usize) -> Vec<Line> {
    let mut lines: Vec<Line> = marks.tasks.iter().flat_map(|task| task_marks(task, width)).collect();
    lines.extend(lines.last().is_some_and(|line| line.width() > 0).then(Line::default));
    lines.extend(domain_scores(&marks.domains));
    lines.push(Line::default());
    lines.extend(step::mark(marks.verdict).and(Tone::Strong, marks.summary()).wrap(width, 2));
    lines.extend(what_remains(marks).into_iter().flat_map(|text| Line::plain(text).wrap(width, 0)));
    lines
}
