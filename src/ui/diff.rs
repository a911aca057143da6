//! A learner's changes, as lines.

use super::{Line, Tone};
use crate::changes::Difference;
use crate::engine::Diff;

fn difference(difference: &Difference, width: usize) -> Vec<Line> {
    let line = |text: &String| {
        let tone = match text.chars().next() {
            Some('+') => Tone::Good,
            Some('-') => Tone::Bad,
            _ => Tone::Faint,
        };
        Line::new(tone, text).wrap(width, 4)
    };
    let heading = Line::new(Tone::Strong, difference.heading()).wrap(width, 2);
    heading.into_iter().chain(difference.lines.iter().flat_map(line)).collect()
}

pub fn all(differences: &[Difference], width: usize) -> impl Iterator<Item = Line> {
    differences.iter().flat_map(move |one| difference(one, width))
}

pub fn lines(diff: &Diff, width: usize) -> Vec<Line> {
    let mut blocks: Vec<Vec<Line>> = diff.changes.iter().map(|one| difference(one, width)).collect();
    if blocks.is_empty() {
        blocks.push(Line::plain(format!("You have changed nothing in the step `{}`.", diff.step)).wrap(width, 0));
    }
    if !diff.unread.is_empty() {
        blocks.push(super::why::gaps(&diff.unread, width));
    }
    blocks.join(&Line::default())
}
