//! The parts of a learner's work that leaving their lab would drop.

use std::path::PathBuf;

use super::saving::keeps_work;
use super::suspension::displaced_by;
use crate::engine::attempt::FOLDER_NOTE;
use crate::engine::{Home, Kubectl};
use crate::error::Result;
use crate::paths::{Paths, write_private};
use crate::store::{Phase, Purpose, Site};

/// This file holds the namespace of the lab in which the learner last ran `kubectl exec` or `cp`. Their shell writes it too.
fn entered_file(paths: &Paths) -> PathBuf {
    paths.home.join("shell/entered")
}

pub fn note_container_entered(paths: &Paths) -> Result<()> {
    write_private(&entered_file(paths), std::fs::read(Kubectl::lab_file(paths)).unwrap_or_default())
}

/// For a setup, whose containers are all new.
pub fn forget_container_entered(paths: &Paths) -> Result<()> {
    crate::paths::remove_file(&entered_file(paths))
}

/// It asks no cluster. `next_lab` is the lab that the learner leaves for.
pub fn unsaved_parts(home: &Home, site: &Site, next_lab: Option<&str>) -> Result<Vec<String>> {
    let record = home.store.attempt(site.attempt)?;
    if site.phase != Phase::Ready || record.purpose != Purpose::Learner || record.is_finished {
        return Ok(Vec::new());
    }
    let lab = &record.lab;
    if !keeps_work(home, site)? {
        let is_of_earlier_podlab = home.store.note::<PathBuf>(&site.id, FOLDER_NOTE)?.is_none();
        let part = || format!("your changes to the objects of {lab}, which an earlier podlab set up");
        return Ok(is_of_earlier_podlab.then(part).into_iter().collect());
    }
    if site.target.kubeadm().is_none() {
        let entered = std::fs::read_to_string(entered_file(&home.settings.paths)).unwrap_or_default();
        let part = || format!("whatever you changed inside the containers and volumes of {lab}");
        return Ok((entered.trim() == site.namespace).then(part).into_iter().collect());
    }
    let describe = |other: Site| {
        Ok(format!(
            "the suspended cluster of {}, to make room for that of {lab}",
            home.store.attempt(other.attempt)?.lab
        ))
    };
    displaced_by(home, site, next_lab)?.into_iter().map(describe).collect()
}
