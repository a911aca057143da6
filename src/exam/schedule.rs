//! Spaced repetition: which tasks to drill next, and in which variant.

use std::cmp::Reverse;

use super::Task;
use crate::engine::random_seed;
use crate::error::Result;
use crate::lab::drawn_below;
use crate::store::Practice;

pub(super) const DAY: i64 = 24 * 60 * 60;
const LONGEST_REST: i64 = 32 * DAY;

/// How much of the task the learner showed that they can do, in percent.
pub(super) fn mastery(task: &Task, result: &Practice) -> u32 {
    let share = (result.earned * 100).checked_div(result.possible).unwrap_or(0);
    let was_slow = result.seconds.is_some_and(|seconds| seconds > task.target_seconds());
    match (result.saw_solution, result.took_hint || was_slow) {
        (true, _) => 0,
        (false, true) => share * 3 / 4,
        (false, false) => share,
    }
}

/// The variants are in order, with the most urgent first.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// The last go lost points or took the solution, and showed this mastery.
    Weak(u32),
    /// The task's rest is over. The number is the percentage of the rest that has gone by.
    Overdue(Reverse<i64>),
    Untried,
    Resting(Reverse<i64>),
}

fn urgency(task: &Task, history: &[Practice], now: i64) -> Urgency {
    let mut rest = 0;
    let mut last = None::<&Practice>;
    for result in history.iter().filter(|result| result.lab == task.id()) {
        // Doing it again the same afternoon shows nothing about remembering it.
        let has_rested = last.is_none_or(|last| result.at - last.at >= rest / 2);
        rest = match mastery(task, result) {
            100 if has_rested => (rest * 2).clamp(2 * DAY, LONGEST_REST),
            100 => rest,
            75.. if result.earned == result.possible => DAY,
            _ => 0,
        };
        last = Some(result);
    }
    let Some(last) = last else { return Urgency::Untried };
    match ((now - last.at) * 100).checked_div(rest) {
        None => Urgency::Weak(mastery(task, last)),
        Some(gone @ 100..) => Urgency::Overdue(Reverse(gone)),
        Some(gone) => Urgency::Resting(Reverse(gone)),
    }
}

/// Sorts the tasks by urgency. `seed` breaks ties.
pub fn most_due<'a>(tasks: &[Task<'a>], history: &[Practice], now: i64, seed: u32) -> Vec<Task<'a>> {
    let mut tasks = tasks.to_vec();
    tasks.sort_by_cached_key(|task| (urgency(task, history, now), drawn_below(u64::MAX, seed, task.id())));
    tasks
}

/// The seed of a variant that the learner has not met, as long as a few draws find one.
pub fn fresh_seed(task: &Task, history: &[Practice]) -> Result<u32> {
    let met = history.iter().filter(|result| result.lab == task.id()).map(|result| task.lab.file.variant(result.seed));
    let met = met.collect::<Result<Vec<_>>>()?;
    let mut seed = random_seed()?;
    for _ in 0..50 {
        if !met.contains(&task.lab.file.variant(seed)?) {
            break;
        }
        seed = random_seed()?;
    }
    Ok(seed)
}
