//! A folder with `podlab` and `ssh`, for the PATH of a lab's commands and of the learner's shell.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use crate::error::{Doing, Result};
use crate::paths::make_private_dir;

/// Each file is put in place whole, since a shell that is open may be using the folder.
pub fn provide_programs(folder: &Path) -> Result<()> {
    make_private_dir(folder)?;
    let provide = || {
        let draft = tempfile::tempdir_in(folder)?;
        symlink(std::env::current_exe()?, draft.path().join("podlab"))?;
        fs::write(draft.path().join("ssh"), include_str!("ssh.sh"))?;
        fs::set_permissions(draft.path().join("ssh"), Permissions::from_mode(0o700))?;
        ["podlab", "ssh"].iter().try_for_each(|name| fs::rename(draft.path().join(name), folder.join(name)))
    };
    provide().doing("put podlab and ssh on PATH")
}
