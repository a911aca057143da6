//! Shows things in a terminal. All text passes through `Line`, which strips whatever could steer one.

pub mod diff;
pub mod drill;
pub mod exam;
pub mod import;
pub mod labs;
mod line;
pub mod markdown;
mod output;
pub mod readiness;
mod redraw;
mod spinner;
pub mod step;
pub mod top;
pub mod why;

pub use line::{Line, Tone};
pub use output::{WIDEST, confirm, has_no_reader, json, print, raw, require_written, show_error, show_warning, width};
pub use redraw::redraw;
pub use spinner::{progress, stop as stop_spinner};
