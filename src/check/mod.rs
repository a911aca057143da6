//! Each check's definition, and pure functions from observations to findings. No I/O, no clock.

mod answer_source;
mod compare;
mod control_plane;
pub mod counters;
mod definition;
mod encoded;
mod finding;
mod handed_in;
mod hold;
mod kinds;
mod labels;
mod lists;
mod members;
mod path;
mod path_words;
mod question;
mod scalar;
mod selector;
mod subject;
#[cfg(test)]
mod tests;
pub mod tool;
pub mod trial;
mod validate;
mod value_words;
mod world;

pub use control_plane::{ControlPlane, LONGEST_START};
pub use definition::Check;
pub use finding::{Finding, Judged, State, Verdict};
pub use hold::Hold;
pub use kinds::policy::{Direction, Policies};
pub use kinds::routes::traefik;
pub use labels::{label_meets, selects};
pub use question::letter;
pub use scalar::{Scalar, Short, Span, parse_duration, plain};
pub use selector::{Selector, is_object_name};
pub use subject::{Subject, is_observed, runs_template_of};
pub use world::{Baseline, Direct, Instance, Probe, Reading, Scene, Source, Wants, World};
