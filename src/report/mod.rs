//! Results as files, and for programs.

mod exam;
pub mod gradebook;
mod junit;

pub use exam::exam_page;
pub use junit::junit;
