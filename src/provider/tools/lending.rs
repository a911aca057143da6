//! The pinned kubectl, passed from one podlab to another, for a learner who can reach nothing but their class.

use std::path::PathBuf;

use super::cache::write_program;
use super::{Channel, Draft, IS_LINUX_X86_64, KUBECTL, Toolbox, tools_dir};
use crate::error::{Doing, Error, Result};
use crate::paths::Paths;
use crate::progress::Progress;

/// The checksum of the program in `KUBECTL`'s package, with which the lender need not be trusted.
const SHA256: &str = "2b517868691cbf8eb1d628969c6233f8d82ea30397e9ccac92d5cf680e8ea83a";

pub async fn lend_kubectl(paths: &Paths) -> Result<PathBuf> {
    KUBECTL.fetch(&Channel::from_environment(), paths, &Progress::silent()).await
}

/// Awaits `lent` only if this machine has no kubectl, and can run the pinned one.
pub async fn borrow_kubectl(
    paths: &Paths,
    lent: impl Future<Output = Result<Vec<u8>>>,
    progress: &Progress,
) -> Result<()> {
    if !IS_LINUX_X86_64 || Toolbox::new(paths).find(&KUBECTL).is_some() {
        return Ok(());
    }
    let Some(draft) = Draft::begin(&tools_dir(paths), KUBECTL.package.build, progress).await? else { return Ok(()) };
    progress.awaiting("Fetching kubectl from the class");
    let program = lent.await?;
    if crate::crypto::digest(&program) != SHA256 {
        return Err(Error::environment("the class's kubectl is not the build that this podlab trusts"));
    }
    write_program(&draft.path().join(KUBECTL.name), program.as_slice())
        .doing("keep kubectl")
        .and_then(|()| draft.publish())
}
