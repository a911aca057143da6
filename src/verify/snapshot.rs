//! All that a lab's commands can change, to tell whether a cheat did anything and how solutions differ.

use std::path::Path;

use super::inventory::Inventory;
use crate::crypto::digest;
use crate::engine::{Attempt, Link, run_on_node};
use crate::error::{Doing, Result};
use crate::paths::files_below;
use crate::store::Site;

pub struct Snapshot {
    site: Site,
    /// `None` while the API server of a lab's own cluster does not answer.
    objects: Option<Inventory>,
    /// A digest of the lab's folder, and of the files and units on the machines that it has a shell on.
    files: String,
}

fn digest_of(folder: &Path, namespace: &str) -> std::io::Result<String> {
    let mut files = files_below(folder, Path::new(""))?;
    files.sort();
    let with_text = |file| {
        let text = String::from_utf8_lossy(&std::fs::read(folder.join(&file))?).replace(namespace, "");
        Ok((file, text))
    };
    Ok(digest(format!("{:?}", files.into_iter().map(with_text).collect::<std::io::Result<Vec<_>>>()?)))
}

async fn nodes_with_a_shell(attempt: &Attempt, link: &Link) -> Result<Vec<String>> {
    if link.abilities.wreckable {
        return link.node_names().await;
    }
    Ok(if attempt.lab.has_node_shell() { attempt.lab.learner.nodes.clone() } else { Vec::new() })
}

impl Snapshot {
    pub async fn take(attempt: &Attempt, link: &Link) -> Result<Self> {
        let site = attempt.site.clone();
        let mut files = digest_of(attempt.folder(), &site.namespace).doing("read the lab's folder")?;
        for node in nodes_with_a_shell(attempt, link).await? {
            files += &run_on_node(link.provider.as_ref(), &node, include_str!("machine_digest.sh")).await?.1;
        }
        let objects = Inventory::take(&link.cluster).await;
        let objects = if link.abilities.wreckable { objects.ok() } else { Some(objects?) };
        Ok(Self { objects, files, site })
    }

    pub fn differs_from(&self, later: &Self) -> bool {
        self.files != later.files
            || match (&self.objects, &later.objects) {
                (Some(before), Some(after)) => before.was_changed_for(&self.site.id, after),
                (before, after) => before.is_some() != after.is_some(),
            }
    }

    /// A digest that is equal for two sites with equal objects and files, whatever their own names.
    pub fn end_state(&self) -> String {
        let objects = self.objects.as_ref().map(|objects| objects.end_state(&self.site.id, &self.site.namespace));
        digest(objects.unwrap_or_default() + &self.files)
    }
}
