//! A folder with `podlab` and `ssh`, for the PATH of a lab's commands and of the learner's shell.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use crate::error::{Doing, Result};
use crate::paths::make_private_dir;

/// Each file is put in place whole, since a shell that is open may be using the folder.
pub fn provide_programs(folder: &Path) -> Result<()> {
    provide_with(folder, std::env::current_exe().doing("find podlab's own program")?)
}

fn provide_with(folder: &Path, podlab: PathBuf) -> Result<()> {
    // On macOS, a podlab that was started through this folder's link is told that the link is its program.
    let podlab = podlab.canonicalize().unwrap_or(podlab);
    make_private_dir(folder)?;
    let provide = || {
        let draft = tempfile::tempdir_in(folder)?;
        symlink(&podlab, draft.path().join("podlab"))?;
        fs::write(draft.path().join("ssh"), include_str!("ssh.sh"))?;
        fs::set_permissions(draft.path().join("ssh"), Permissions::from_mode(0o700))?;
        ["podlab", "ssh"].iter().try_for_each(|name| fs::rename(draft.path().join(name), folder.join(name)))
    };
    provide().doing("put podlab and ssh on PATH")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_link_to_podlab_is_never_pointed_at_itself() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("podlab");
        provide_programs(folder.path()).unwrap();

        provide_with(folder.path(), link.clone()).unwrap();

        assert!(link.is_file());
    }
}
