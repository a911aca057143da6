//! An exam's tasks and its marks, as lines.

use std::time::Duration;

use super::{Line, Tone, markdown, step};
use crate::check::Verdict;
use crate::engine::Attempt;
use crate::exam::{AssignedTask, DomainScore, Exam, Marks, TaskMarks};
use crate::text::{counted, minutes_and_seconds};

const BAR_WIDTH: u32 = 20;

/// What can be done with an exam that is handed in.
pub const WAY_ON: &str =
    "`podlab exam finish` judges the rest, and `podlab exam finish --accept` closes the exam as it stands";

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

fn clock(exam: &Exam) -> Line {
    let left = exam.time_left().unwrap_or_default();
    let tone = if left < Duration::from_mins(10) { Tone::Unsure } else { Tone::Plain };
    Line::new(tone, format!("{} left", minutes_and_seconds(left.as_secs() as u32)))
}

pub fn overview(exam: &Exam, width: usize) -> Vec<Line> {
    let row = |assigned: &AssignedTask| {
        let note = match (&assigned.problem, assigned.is_flagged) {
            (Some(_), _) => "left out",
            (None, true) => "flagged",
            (None, false) => "",
        };
        Line::new(Tone::Strong, if assigned.number == exam.record.current { "> " } else { "  " })
            .and(Tone::Code, format!("{:>2}  ", assigned.number))
            .and(Tone::Unsure, format!("{note:<9}"))
            .and(Tone::Plain, &assigned.title)
            .clip(width)
    };
    let heading = Line::new(Tone::Strong, format!("Mock exam, seed {}: ", exam.record.seed)).then(clock(exam));
    [heading].into_iter().chain(exam.assigned_tasks.iter().map(row)).collect()
}

pub fn task(exam: &Exam, assigned: &AssignedTask, attempt: &Attempt, width: usize) -> Vec<Line> {
    let title = Line::new(
        Tone::Strong,
        format!("Task {} of {}: {}", assigned.number, exam.assigned_tasks.len(), assigned.title),
    );
    let mut lines = title.and(Tone::Unsure, if assigned.is_flagged { "  flagged" } else { "" }).wrap(width, 0);
    let about = format!("{}, {}. ", assigned.domain.title(), counted(attempt.lab.possible() as usize, "point"));
    lines.extend(Line::new(Tone::Faint, about).then(clock(exam)).wrap(width, 0));
    lines.push(Line::new(Tone::Faint, "kubectl now points at ").and(Tone::Code, &attempt.site.namespace));
    lines.push(Line::default());
    lines.extend(match &assigned.problem {
        Some(problem) => {
            Line::new(Tone::Unsure, format!("Skip this task, which does not count: {problem}")).wrap(width, 0)
        }
        None => markdown::render(&attempt.step().text, width),
    });
    lines
}

fn task_marks(task: &TaskMarks, width: usize) -> Vec<Line> {
    let title = step::mark(task.verdict).and(Tone::Strong, format!("Task {}: {}", task.number, task.title));
    let mut lines = title.and(Tone::Faint, format!("  {}", task.result())).wrap(width, 2);
    if task.verdict == Verdict::Pass {
        return lines;
    }
    let indented = |line: Line| Line::plain("  ").then(line);
    lines.extend(task.doubt().into_iter().flat_map(|doubt| indented(Line::new(Tone::Unsure, doubt)).wrap(width, 2)));
    if task.verdict == Verdict::Fail {
        lines.extend(task.faults().flat_map(|check| step::check(check, width.saturating_sub(2))).map(indented));
        lines.push(Line::plain("  One solution:"));
        // Not wrapped, so that it can be pasted.
        lines.extend(task.solution.lines().map(|line| Line::new(Tone::Code, format!("    {line}"))));
        lines.extend(task.docs.iter().map(|url| indented(step::further_reading(url))));
        lines.push(Line::new(Tone::Faint, "  Try it again: ").and(Tone::Code, task.replay_command()));
    }
    lines.push(Line::default());
    lines
}

pub fn strays(references: &[String]) -> Option<String> {
    let all = references.join(", ");
    let text = format!("The exam left these outside its tasks: {all}. `podlab clean` offers to remove them.");
    (!references.is_empty()).then_some(text)
}

/// What the exam has left on the cluster, and what to do about it.
pub fn what_remains(marks: &Marks) -> Option<String> {
    if marks.open { Some(format!("Your work is kept, and locked. {WAY_ON}.")) } else { strays(&marks.strays) }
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
