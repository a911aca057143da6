//! The lab model: parse, render, lint, schema.

mod addon;
mod custom_kinds;
mod disk;
mod facts;
mod file;
#[cfg(test)]
mod fuzz;
mod lint;
mod manifest;
mod model;
mod need;
mod pictures;
mod reach;
mod rules;
mod source;
mod template;
#[cfg(test)]
mod tests;
mod topic;
mod variables;
mod warnings;
mod yaml;

pub use addon::Addon;
pub use custom_kinds::CustomKinds;
pub use disk::Manifests;
pub use facts::{Extras, Facts, NodeFacts};
pub use file::{Header, LabFile, Rendered};
pub use lint::{LacksImage, Linted, SEEDS, lint};
pub use model::{CONTROL_PLANE_NODE, Lab, Role, Solution, Step, WORKER_NODE};
pub use need::Need;
pub use pictures::Pictures;
pub use rules::{ID_RULE, LONGEST_ID, is_id, parse_taint};
pub use source::SourceFile;
pub use template::{literal, serve_templates_if_child};
pub use topic::Topic;
pub use variables::drawn_below;
pub use yaml::{LARGEST_FILE, Mistake, mistake_in_manifest};

pub fn schema() -> serde_json::Value {
    schemars::schema_for!(Lab).to_value()
}

/// The text of a new lab called `id`, and of its manifest.
pub fn scaffold(id: &str) -> (String, &'static str) {
    (include_str!("scaffold/lab.yaml").replace("NEW_LAB_ID", id), include_str!("scaffold/manifest.yaml"))
}
