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
    /// A digest of the lab's folder, and of the files and units on its own cluster's machines.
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

impl Snapshot {
    pub async fn take(attempt: &Attempt, link: &Link) -> Result<Self> {
        let site = attempt.site.clone();
        let mut files = digest_of(&attempt.folder(), &site.namespace).doing("read the lab's folder")?;
        if !link.abilities.wreckable {
            return Ok(Self { objects: Some(Inventory::take(&link.cluster).await?), files, site });
        }
        for node in link.node_names().await? {
            files += &run_on_node(link.provider.as_ref(), &node, include_str!("machine_digest.sh")).await?.1;
        }
        Ok(Self { objects: Inventory::take(&link.cluster).await.ok(), files, site })
    }

    pub fn differs_from(&self, later: &Self) -> bool {
        self.files != later.files
            || match (&self.objects, &later.objects) {
                (Some(before), Some(after)) => before.was_changed_for(&self.site.id, after),
                (before, after) => before.is_some() != after.is_some(),
            }
    }

    /// The same for two sites that hold the same, whatever their names.
    pub fn end_state(&self) -> String {
        let objects = self.objects.as_ref().map(|objects| objects.end_state(&self.site.id, &self.site.namespace));
        digest(objects.unwrap_or_default() + &self.files)
    }
}
