//! A drill's clock and its results, as lines.

use super::exam::domain_scores;
use super::{Line, Tone, step};
use crate::check::Verdict;
use crate::engine::Score;
use crate::exam::{Domain, by_domain};
use crate::text::minutes_and_seconds;
use crate::tutor::{DrillResult, DrillView};

pub const NOTHING_COUNTED: &str = "No task was finished, so none is counted.";

/// "task 2/5  1:07 of 4:00"
pub fn pace(drill: &DrillView, seconds: u32) -> String {
    let clock = |seconds: u32| format!("{}:{:02}", seconds / 60, seconds % 60);
    format!("task {}/{}  {} of {}", drill.number, drill.of, clock(seconds), clock(drill.target_seconds))
}

pub fn summary(done: &[DrillResult]) -> Vec<Line> {
    if done.is_empty() {
        return vec![Line::plain(NOTHING_COUNTED)];
    }
    let pace = |seconds: u32, target: u32| {
        let (tone, word) = if seconds > target { (Tone::Unsure, "over") } else { (Tone::Plain, "within") };
        Line::new(tone, format!("{}, {word} the target of {} min", minutes_and_seconds(seconds), target / 60))
    };
    let id_width = done.iter().map(|it| it.lab.len()).max().unwrap_or(0);
    let row = |DrillResult { lab, score, seconds, target_seconds, .. }: &DrillResult| {
        step::mark(if score.earned == score.possible { Verdict::Pass } else { Verdict::Fail })
            .and(Tone::Code, format!("{lab:id_width$}  "))
            .and(Tone::Plain, format!("{} of {} in ", score.earned, score.possible))
            .then(pace(*seconds, *target_seconds))
    };
    let seconds = done.iter().map(|it| it.seconds).sum();
    let target = done.iter().map(|it| it.target_seconds).sum();
    let scores: Vec<(Domain, Score)> = done.iter().map(|it| (it.domain, it.score)).collect();
    let mut lines: Vec<Line> = done.iter().map(row).collect();
    lines.extend([Line::new(Tone::Strong, "In all: ").then(pace(seconds, target)), Line::default()]);
    lines.extend(domain_scores(&by_domain(&scores)));
    lines.extend([Line::default(), Line::new(Tone::Faint, "`podlab progress` shows your readiness.")]);
    lines
}
