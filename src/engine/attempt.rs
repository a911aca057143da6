//! An attempt as stored: its lab, its site and where the learner stands. Loading one needs no cluster.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Home;
use crate::cluster::NodeReadings;
use crate::error::{Error, Result};
use crate::lab::{Lab, Pictures, Rendered, Step};
use crate::paths::Lock;
use crate::progress::Progress;
use crate::store::{AttemptRecord, Purpose, Site};

pub(super) const LAB_NOTE: &str = "lab";
/// The lab's folder, as a path below the home. A site without this note has the folder inside its own.
pub(super) const FOLDER_NOTE: &str = "folder";
const SITES: &str = "sites";
const SITE_LOCK: &str = "lock";
const SETUP_LOCK: &str = "setup.lock";
const DRILL_LOCK: &str = "drill.lock";

#[derive(Debug, Clone)]
pub struct Attempt {
    pub home: Home,
    pub record: AttemptRecord,
    pub site: Site,
    pub lab: Arc<Lab>,
    /// How long an outcome or a solution may take to show.
    pub wait_limit: Duration,
    /// Where the nodes' load is read. Attempts that start together can share one.
    pub readings: NodeReadings,
    /// Whether its setup may create objects outside its namespace, and if not, why.
    pub(super) consent: Result<()>,
    /// Whether its setup notes the first state, so that its changes can be shown and saved.
    pub tracks_changes: bool,
    /// Whether its setup gives the lab's own files afresh, in place of the learner's edits of them.
    pub(super) is_reset: bool,
    pub(super) folder: PathBuf,
    pub(super) rendered: Arc<Rendered>,
    /// Held while this podlab builds or plays the site, so that no other takes it for abandoned.
    pub(super) lock: Option<Arc<Lock>>,
}

pub(super) fn site_folder(home: &Home, site: &str) -> PathBuf {
    home.settings.paths.home.join(SITES).join(site)
}

/// Where a site has its files unless it has a `FOLDER_NOTE`.
pub(super) fn folder_inside_site(home: &Home, site: &str) -> PathBuf {
    site_folder(home, site).join("files")
}

pub(super) fn folder_of(home: &Home, site: &Site) -> Result<PathBuf> {
    let noted: Option<PathBuf> = home.store.note(&site.id, FOLDER_NOTE)?;
    Ok(noted.map_or_else(|| folder_inside_site(home, &site.id), |path| home.settings.paths.home.join(path)))
}

/// Takes the site's lock, or gives `None` while a living podlab is working on the site.
pub(super) fn site_lock(home: &Home, site: &str) -> Result<Option<Lock>> {
    Lock::try_take(&site_folder(home, site).join(SITE_LOCK))
}

impl Home {
    pub fn is_in_use(&self, site: &Site) -> Result<bool> {
        Lock::is_held(&site_folder(self, &site.id).join(SITE_LOCK))
    }

    /// The ids of the sites that have a folder under `home`, for when its store cannot be read.
    pub fn site_ids_in(home: &Path) -> Vec<String> {
        let entries = std::fs::read_dir(home.join(SITES)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// This lock is held while the learner's lab is chosen and set up, so that two podlabs take turns.
    pub async fn lock_setup(&self, progress: &Progress) -> Result<Lock> {
        let wait = || progress.awaiting("Waiting for another podlab to finish setting up");
        Lock::take(&self.settings.paths.home.join(SETUP_LOCK), wait).await
    }

    /// This lock is held for as long as a drill runs.
    pub async fn lock_drill(&self, progress: &Progress) -> Result<Lock> {
        let wait = || progress.awaiting("Waiting for the drill in another terminal to end");
        Lock::take(&self.settings.paths.home.join(DRILL_LOCK), wait).await
    }

    pub fn is_drilling(&self) -> Result<bool> {
        Lock::is_held(&self.settings.paths.home.join(DRILL_LOCK))
    }

    /// The site that commands act on: the learner's, or else one that a killed `demo` or `verify --keep` left.
    pub fn current_site(&self) -> Result<Option<Site>> {
        let mut sites = self.store.sites()?;
        sites.retain(|(site, purpose)| site.phase.is_occupied() && !matches!(purpose, Purpose::Verify | Purpose::Exam));
        sites.sort_by_key(|(_, purpose)| *purpose != Purpose::Learner);
        for (site, purpose) in sites {
            if purpose == Purpose::Learner || !self.is_in_use(&site)? {
                return Ok(Some(site));
            }
        }
        Ok(None)
    }
}

impl Attempt {
    pub fn load(home: &Home, site: Site) -> Result<Self> {
        let rendered: Option<Rendered> = home.store.note(&site.id, LAB_NOTE)?;
        let rendered = rendered.ok_or_else(|| Error::environment("another podlab has just stopped this lab"))?;
        let record = home.store.attempt(site.attempt)?;
        let lab = Arc::new(rendered.lab()?);
        Ok(Self {
            home: home.clone(),
            tracks_changes: matches!(record.purpose, Purpose::Learner | Purpose::Exam),
            folder: folder_of(home, &site)?,
            record,
            site,
            wait_limit: lab.wait_limit(),
            lab,
            readings: NodeReadings::default(),
            consent: Ok(()),
            is_reset: false,
            rendered: Arc::new(rendered),
            lock: None,
        })
    }

    pub fn running(home: &Home) -> Result<Option<Self>> {
        home.current_site()?.map(|site| Self::load(home, site)).transpose()
    }

    /// False once another podlab has passed this step, or has reset or stopped the lab.
    pub fn is_current(&self) -> Result<bool> {
        let record = self.home.store.attempt(self.record.id)?;
        let is_here = self.home.current_site()?.is_some_and(|site| site.id == self.site.id);
        Ok(is_here && (&record.step, record.is_finished) == (&self.record.step, self.record.is_finished))
    }

    /// The lab's folder, with its files and those that the learner hands in.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn pictures(&self) -> &Pictures {
        &self.rendered.pictures
    }

    pub fn step_index(&self) -> usize {
        self.lab.steps.iter().position(|step| step.id == self.record.step).unwrap_or(0)
    }

    pub fn step(&self) -> &Step {
        &self.lab.steps[self.step_index()]
    }

    /// Records the current step as passed, and moves on.
    pub fn advance(&mut self, earned: u32) -> Result<()> {
        let next = self.lab.steps.get(self.step_index() + 1).map(|step| step.id.as_str());
        self.home.store.pass_step(self.record.id, &self.record.step, earned, next)?;
        self.record = self.home.store.attempt(self.record.id)?;
        Ok(())
    }

    pub(super) fn note<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.home.store.note(&self.site.id, name)
    }

    pub(super) fn set_note(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.home.store.set_note(&self.site.id, name, value)
    }

    /// The name of a note about the current step.
    pub(super) fn of_step(&self, name: &str) -> String {
        format!("{}/{name}", self.record.step)
    }
}
