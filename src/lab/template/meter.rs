//! A filter that counts the values which pass through it, and stops a template that has handled too much.

use std::cell::Cell;

use tera::{Kwargs, State, TeraResult, Value};

pub const NAME: &str = "podlab_meter";
/// For all the templates of a lab together.
pub const MOST_WORK: usize = 8 << 20;
/// What an item of a list, or a turn of a loop, counts as.
pub const ITEM: usize = 16;
/// One tag may name a loop's variable hundreds of times with no meter in between.
const LARGEST_ITEM: usize = 32 << 10;

thread_local! {
    /// Tera gives a filter no state of its own, and a thread runs one template at a time.
    pub static WORK_LEFT: Cell<usize> = const { Cell::new(0) };
}

/// What is left of `room` once `value` is in it. It stops early, since shared lists can make a value vast.
fn room_after(value: &Value, room: usize) -> Option<usize> {
    let room = room.checked_sub(ITEM + value.as_str().map_or(0, str::len))?;
    match (value.as_array(), value.as_map()) {
        (Some(items), _) => items.iter().try_fold(room, |room, item| room_after(item, room)),
        (_, Some(entries)) => entries
            .iter()
            .try_fold(room, |room, (key, item)| room_after(item, room.checked_sub(key.as_str().map_or(0, str::len))?)),
        _ => Some(room),
    }
}

fn has_large_item(value: &Value) -> bool {
    let is_large = |item: &Value| room_after(item, LARGEST_ITEM).is_none();
    value.as_array().is_some_and(|items| items.iter().any(is_large))
        || value.as_map().is_some_and(|map| map.iter().any(|(key, item)| is_large(&key.as_value()) || is_large(item)))
}

/// With `each`, the value is about to be taken apart, and each item or character costs that much more.
pub fn meter(value: Value, arguments: Kwargs, _: &State) -> TeraResult<Value> {
    let each = arguments.get::<usize>("each")?;
    let turns = each.map_or(0, |each| each.saturating_mul(value.len().unwrap_or(0)));
    let left = WORK_LEFT.get().checked_sub(turns).and_then(|room| room_after(&value, room));
    WORK_LEFT.set(left.ok_or_else(|| {
        tera::Error::message(format!(
            "a lab's loops and filters may handle {} MiB in all; use fewer or shorter loops",
            MOST_WORK >> 20
        ))
    })?);
    if each.is_some() && has_large_item(&value) {
        return Err(tera::Error::message(format!("one item of a loop may hold {} KiB at most", LARGEST_ITEM >> 10)));
    }
    Ok(value)
}
