//! Everything that can be found wrong with a lab with no cluster.

use super::disk::Manifests;
use super::facts::Facts;
use super::file::LabFile;
use super::source::Warning;
use super::{rules, warnings};
use crate::error::{Error, Result};

/// Seeds that lint renders with, so that a mistake in one variant is likely to be met.
pub const SEEDS: std::ops::Range<u32> = 0..8;
/// Finding a warning's line reads the whole file again, so only this many are given.
const MOST_WARNINGS: usize = 50;

#[derive(Debug, Default)]
pub struct Linted {
    pub problems: Vec<Error>,
    /// A warning does not keep the lab from running.
    pub warnings: Vec<Error>,
}

/// Whether the cluster that labs are written for lacks an image.
pub type LacksImage<'a> = &'a dyn Fn(&str) -> bool;

pub fn lint(file: &LabFile, manifests: &dyn Manifests, lacks: LacksImage) -> Linted {
    lint_variants(file, manifests, lacks).unwrap_or_else(|error| Linted { problems: vec![error], warnings: Vec::new() })
}

fn lint_variants(file: &LabFile, manifests: &dyn Manifests, lacks: LacksImage) -> Result<Linted> {
    let facts = Facts::example(&file.header.needs);
    let mut unproven = Vec::new();
    let mut warned = Vec::<Warning>::new();
    for seed in SEEDS {
        let (rendered, about_pictures) = file.render_with_warnings(seed, &facts, manifests)?;
        let lab = rendered.lab()?;
        unproven = rules::unproven(&lab);
        let mut found = warnings::about_checks(&rendered, &lab);
        found.extend(warnings::about_cheats(&lab));
        found.extend(warnings::about_proof(&lab).into_iter().chain(about_pictures));
        if !file.declares_cluster_wide() {
            found.extend(warnings::about_reach(&rendered, &lab, &facts.namespace));
            found.extend(warnings::about_namespaces(&lab, &facts.namespace));
        }
        // A lab that waits for a failed pull breaks its image on purpose.
        if !file.source.text.contains("ImagePull") {
            found.extend(warnings::about_images(&rendered, &lab, &|image| {
                image != facts.podlab.dns_image && lacks(image)
            }));
        }
        // Variants word one mistake differently, so a place is reported for the first that has it.
        found.retain(|(place, _)| warned.iter().all(|(earlier, _)| earlier != place));
        found.dedup_by(|a, b| a.0 == b.0 && a.1.cause == b.1.cause);
        warned.extend(found);
        warned.truncate(MOST_WARNINGS);
    }
    if !file.header.wants.is_empty() && unproven.is_empty() {
        unproven = rules::unproven(&file.render(0, &facts.without_addons(), manifests)?.lab()?);
        unproven.iter_mut().for_each(|(_, cause)| cause.insert_str(0, "without its add-ons, "));
    }
    Ok(Linted {
        problems: unproven.into_iter().map(|(place, cause)| file.source.error_at(&place, cause)).collect(),
        warnings: warned.into_iter().map(|(place, warning)| file.source.placed(&place, warning)).collect(),
    })
}
