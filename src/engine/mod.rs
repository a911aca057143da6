//! One attempt: set up, watch, grade, clean up. It reports through values and callbacks, and never prints.

mod attempt;
mod blockers;
mod cleaner;
mod cleanup;
mod commands;
mod conditions;
mod direct;
mod exam_site;
mod files_alone;
mod folder;
mod folder_setup;
mod forcing;
mod gathering;
mod grader;
mod grading;
mod help;
mod inspection;
mod inventory;
mod journal;
mod kubeadm;
mod kubectl;
mod link;
mod meter;
mod misplaced;
mod outcome;
mod outside;
mod plan;
mod programs;
mod repair;
mod report;
mod settle;
mod setup;
mod strays;
mod survey;
#[cfg(test)]
pub mod tests;
mod timeline;
mod work;

pub use attempt::Attempt;
pub use cleaner::{Cleaned, Cleaner, InUse, Purge, take_down};
pub use cleanup::{RemovalWait, clean_up, forget, remove_site, sweep, sweep_own_clusters};
pub use conditions::Conditions;
pub use direct::run_on_node;
pub use exam_site::ExamSite;
pub use folder::{LARGEST_TEXT, LabFolder, MOST_LISTED, Saving, TextFile, folder_by_variable};
pub use folder_setup::{FolderSetup, lab_folder};
pub use grader::Grader;
pub use help::{Hinted, RightAnswer, Solution};
pub use inventory::{ClusterObject, Inventory};
pub use journal::SITE_LABEL;
pub use kubectl::Kubectl;
pub use link::Link;
pub use meter::Meter;
pub use plan::{Plan, random_seed};
pub use programs::provide_programs;
pub use report::{CheckReport, Report, Score};
pub use setup::soon;
pub use strays::Strays;
pub use survey::Survey;
pub use timeline::timeline;
pub use work::{Diff, note_container_entered, save_labs_on, unsaved_parts};

use crate::provider::Settings;
use crate::store::Store;

/// What podlab keeps on this machine.
#[derive(Debug, Clone)]
pub struct Home {
    pub settings: Settings,
    pub store: Store,
}
