//! Results as files, and for programs.

mod exam;
pub mod gradebook;
mod verification;

pub use exam::exam_page;
pub use verification::Verification;
