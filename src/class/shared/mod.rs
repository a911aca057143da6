//! A class on one cluster: which labs it can take, and how its learners are kept apart.

mod ceiling;
mod cluster;
mod credentials;
mod fitness;
mod isolation;
mod policy;
mod removal;
mod rights;
mod shells;

use std::path::{Path, PathBuf};

pub use ceiling::{CEILING_PAUSE, Ceiling};
pub use cluster::{SharedCluster, sift};
pub use credentials::{Credentials, TOKEN_RENEWAL};
pub use isolation::LearnerIsolation;
pub use removal::clear_away;
pub use shells::{SHELL_AUTHORITY, SHELL_FILES, SHELL_HOME};

use crate::engine::Home;
use crate::error::Result;
use crate::store::Store;

pub fn learners_folder(class_folder: &Path) -> PathBuf {
    class_folder.join("learners")
}

pub fn learner_home(instructor: &Home, folder: PathBuf) -> Result<Home> {
    let mut home = Home { settings: instructor.settings.clone(), store: Store::open(&folder)? };
    home.settings.paths.home = folder;
    Ok(home)
}
