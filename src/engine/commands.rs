//! Runs a lab's own commands, and ends what they leave running.

use std::time::Duration;

use super::attempt::site_folder;
use super::folder::FOLDER_VARIABLE;
use super::{Attempt, Home, Kubectl, Link, provide_programs};
use crate::error::{Doing, Error, Result};
use crate::lab::Step;
use crate::paths::{Lock, remove_file};
use crate::progress::Progress;
use crate::store::Site;
use crate::{process, text};

const SCRIPT_LIMIT: Duration = Duration::from_mins(5);
/// This file is in the site's folder for as long as the lab's commands may go on in the background.
const BACKGROUND: &str = "background";

/// Has what the lab's commands left running end within a second.
pub fn end_background(home: &Home, site: &Site) -> Result<()> {
    remove_file(&site_folder(home, &site.id).join(BACKGROUND))
}

impl Attempt {
    /// Runs the step's `before` and notes its first state, unless that has been done. Several podlabs may come at once.
    pub(super) async fn begin_step(&self, step: &Step, link: &Link, progress: &Progress) -> Result<()> {
        let note = format!("{}/begun", step.id);
        if self.note::<bool>(&note)?.is_some() {
            return Ok(());
        }
        let tell = || progress.awaiting(format!("Setting up the step `{}`", step.id));
        let _turn = Lock::take(&site_folder(&self.home, &self.site.id).join("step.lock"), tell).await?;
        if self.note::<bool>(&note)?.is_some() {
            return Ok(());
        }
        let mut first = self.close_step_before(step, link).await?;
        if let Some(script) = &step.before {
            tell();
            self.run_script(link, script, progress).await?;
            if first.is_some() {
                first = Some(self.read_state(link).await?);
            }
        }
        first.into_iter().try_for_each(|state| self.set_first_state(step, state))?;
        self.set_note(&note, &true)
    }

    /// Runs a lab's own commands in an empty folder. They must succeed.
    pub async fn run_script(&self, link: &Link, script: &str, progress: &Progress) -> Result<String> {
        let folder = site_folder(&self.home, &self.site.id);
        let kubeconfig = folder.join("kubeconfig");
        link.access.write(&kubeconfig, Some(&self.site.namespace))?;
        let make_folder = || tempfile::tempdir_in(&folder).doing("make a folder for the lab's commands");
        let scratch = make_folder()?;
        let programs = make_folder()?;
        let kubectl =
            Kubectl::using(&self.home, &kubeconfig, &folder.join("helm"), Some(programs.path()), progress).await?;
        let mut shell = tokio::process::Command::new("/bin/sh");
        if self.lab.has_node_shell() {
            provide_programs(programs.path())?;
            shell.envs(self.home.settings.paths.variables()).env("PODLAB_SITE", &self.site.id);
            shell.env("PODLAB_PROVIDER", link.target.chosen().to_string()).env_remove("PODLAB_CONTEXT");
        }
        // The user's preferences for kubectl, such as asking before each deletion, would change what the commands do.
        shell.env("KUBERC", "off");
        shell.env(FOLDER_VARIABLE, self.folder());
        shell.args(["-e", "-c", script]).envs(kubectl.variables).current_dir(&scratch);
        let limit = SCRIPT_LIMIT.max(self.wait_limit);
        let (finished, goes_on) = process::capture_own(&mut shell, limit, &folder.join(BACKGROUND)).await?;
        // A command in the background may need these folders, which then go with the site's.
        [scratch, programs].iter_mut().for_each(|folder| folder.disable_cleanup(goes_on));
        if finished.code != 0 {
            let command = text::shorten(script, 60);
            let said = text::tail(&finished.stderr, 5);
            return Err(Error::environment(format!("`{command}` exited {}: {said}", finished.code)));
        }
        Ok(finished.stdout)
    }
}
