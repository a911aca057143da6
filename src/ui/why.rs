//! A diagnosis, as lines.

use super::step::evidence;
use super::{Line, Tone};
use crate::diagnose::{Diagnosis, Explanation};
use crate::text::{counted, joined};

/// Commands are left unwrapped, so that they can be copied.
pub fn diagnosis(diagnosis: &Diagnosis, width: usize) -> Vec<Line> {
    let mut blocks: Vec<Vec<Line>> = diagnosis.explanations.iter().map(|one| explanation(one, width)).collect();
    if let Some(text) = nothing_found(diagnosis) {
        blocks.insert(0, Line::plain(text).wrap(width, 2));
    }
    if !diagnosis.gaps.is_empty() {
        blocks.push(gaps(&diagnosis.gaps, width));
    }
    blocks.join(&Line::default())
}

/// `None` unless all is clear.
pub fn nothing_found(diagnosis: &Diagnosis) -> Option<String> {
    let place = format!("namespace {}", diagnosis.namespace);
    let text = match (&diagnosis.subject, diagnosis.pods) {
        (None, 0) => format!("There are no pods in {place}, and no workload was refused one."),
        (Some(subject), _) => format!("Found nothing wrong with {subject}."),
        (None, pods) => format!("Found nothing wrong with the {} in {place}.", counted(pods, "pod")),
    };
    diagnosis.is_all_clear().then_some(text)
}

pub(super) fn gaps(gaps: &[String], width: usize) -> Vec<Line> {
    let line = |gap| Line::new(Tone::Unsure, "? ").and(Tone::Plain, format!("Could not read {gap}"));
    gaps.iter().flat_map(|gap| line(gap).wrap(width, 2)).collect()
}

fn explanation(explanation: &Explanation, width: usize) -> Vec<Line> {
    let mark = if explanation.is_problem { Line::new(Tone::Bad, "✗ ") } else { Line::new(Tone::Faint, "· ") };
    let title = mark.and(Tone::Code, &explanation.object).and(Tone::Strong, format!(": {}", explanation.summary));
    let mut lines = title.wrap(width, 2);
    for (index, fact) in explanation.evidence.iter().enumerate() {
        lines.extend(evidence(if index == 0 { "evidence" } else { "" }, fact, width));
    }
    for (label, text) in [("also", &joined(&explanation.also, ", ")), ("meaning", &explanation.meaning)] {
        if !text.is_empty() {
            lines.extend(evidence(label, text, width));
        }
    }
    lines.extend(
        explanation
            .commands
            .iter()
            .map(|command| Line::new(Tone::Faint, "    $ ").and(Tone::of_command(command), command)),
    );
    lines
}
