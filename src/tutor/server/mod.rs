//! A shared class's server runs a tutor for each learner. The learner only borrows a namespace.

mod class;
mod learner;
mod relay;
mod resources;

pub use class::SharedClass;
