//! The tasks of one exam. One seed and one pool always give the same.

use super::{Domain, Task};
use crate::error::{Error, Result};
use crate::lab::drawn_below;

pub const TASK_COUNT: u32 = 16;

/// Each domain's share, rounded up or down with the odds that keep its average true to its weight.
fn shares(seed: u32) -> [(Domain, usize); 5] {
    let mut reached = drawn_below(100, seed, "rounding") as u32;
    let mut given = 0;
    Domain::ALL.map(|domain| {
        reached += TASK_COUNT * domain.weight();
        let count = reached / 100 - given;
        given += count;
        (domain, count as usize)
    })
}

/// Each task with the seed of its variant. Exactly one uses the second node, and two or three have a control plane
/// of their own if the pool has such tasks.
pub fn draw<'a>(seed: u32, pool: &[Task<'a>]) -> Result<Vec<(Task<'a>, u32)>> {
    let lot = |purpose: &str, task: &Task| drawn_below(u64::MAX, seed, &format!("{purpose}/{}", task.id()));
    let (on_second, mut others): (Vec<Task>, Vec<Task>) = pool.iter().partition(|task| task.uses_second_node());
    others.sort_by_cached_key(|task| lot("choice", task));
    let (mut with_own, others): (Vec<Task>, Vec<Task>) = others.into_iter().partition(Task::has_own_cluster);
    with_own.truncate(2 + drawn_below(2, seed, "control planes") as usize);
    let node_task = on_second.into_iter().min_by_key(|task| lot("choice", task));
    let mut drawn = Vec::new();
    for (domain, count) in shares(seed) {
        let before = drawn.len();
        drawn.extend(node_task.iter().chain(&with_own).chain(&others).filter(|task| task.domain == domain).take(count));
        if drawn.len() - before < count {
            let cause = format!("this cluster can run too few tasks of the domain \"{}\" for an exam", domain.title());
            return Err(Error::environment(cause).hint("`podlab list` says what each task lacks"));
        }
    }
    drawn.sort_by_cached_key(|task| lot("order", task));
    Ok(drawn.into_iter().map(|task: Task| (task, (lot("variant", &task) % 100_000) as u32)).collect())
}
