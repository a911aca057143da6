//! The difference between a step's first state and now, without what controllers and the API server wrote.

mod addresses;
mod between;
mod defaults;
mod diff;
mod merge;
pub mod mutants;
mod state;
#[cfg(test)]
mod tests;
mod written;

pub use addresses::Addresses;
#[cfg(test)]
pub use between::FileChange;
pub use between::{Changes, ObjectChange};
pub use diff::{Difference, as_text};
pub use merge::merge;
pub use state::{Content, Machine, State};
pub use written::{NodeParts, as_written, node_as_written};
