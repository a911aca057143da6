//! A class's server: how it opens, and the tutor that it keeps for each learner on a shared cluster.

mod class;
mod classroom;
mod host;
mod opening;
mod place;
mod resources;

pub use class::SharedClass;
pub use opening::{ChosenClass, ClassOptions, OpenClass};
