//! The lab model: parse, render, lint, schema.

mod custom_kinds;
mod facts;
mod file;
#[cfg(test)]
mod fuzz;
mod kinds;
mod manifest;
mod model;
mod rules;
mod source;
mod template;
#[cfg(test)]
mod tests;
mod variables;
mod yaml;

pub use custom_kinds::CustomKinds;
pub use facts::{Extras, Facts, NodeFacts};
pub use file::{Header, LabFile, Manifests, Rendered};
pub use model::{Lab, Need, Role, Step};
pub use rules::{ID_RULE, is_id, parse_taint};
pub use source::SourceFile;
pub use variables::drawn_below;
pub use yaml::LARGEST_FILE;

use crate::error::Error;

/// Seeds that lint renders with, so that a mistake in one variant is likely to be met.
const LINT_SEEDS: std::ops::Range<u32> = 0..8;

/// Everything wrong with a lab that can be found with no cluster.
pub fn lint(file: &LabFile, manifests: Manifests) -> Vec<Error> {
    let mut unproven = Vec::new();
    for seed in LINT_SEEDS {
        match file.render(seed, &Facts::example(&file.header.needs), manifests).and_then(|rendered| rendered.lab()) {
            Ok(lab) => unproven = rules::unproven(&lab),
            Err(error) => return vec![error],
        }
    }
    unproven.into_iter().map(|(place, cause)| file.source.error_at(&place, cause)).collect()
}

pub fn schema() -> serde_json::Value {
    schemars::schema_for!(Lab).to_value()
}

/// The text of a new lab called `id`, and of its manifest.
pub fn scaffold(id: &str) -> (String, &'static str) {
    (include_str!("scaffold/lab.yaml").replace("NEW_LAB_ID", id), include_str!("scaffold/manifest.yaml"))
}
