//! crictl for the machines. Neither Debian nor conda-forge packages it, so they may have to go without.

use std::fs;
use std::path::Path;

use crate::error::{Doing, Result};
use crate::progress::Progress;
use crate::provider::tools::{Release, SearchPath, origin};

const PLATFORM: &str = "linux-amd64";
const RELEASE: Release = Release {
    address: "github.com/kubernetes-sigs/cri-tools/releases/download/v1.34.0/crictl-v1.34.0-{os}-{arch}.tar.gz",
    sums: &[(PLATFORM, "a8ff2a3edb37a98daf3aba7c3b284fe0aa5bff24166d896ab9ef64c8913c9f51")],
};

/// Puts crictl in `folder`, from PATH or else from upstream, or notes that it could not.
pub async fn provide(folder: &Path, progress: &Progress) -> Result<()> {
    let program = folder.join("crictl");
    let is_usable = |path: &_| fs::read(path).is_ok_and(|bytes| is_static(&bytes));
    if let Some(own) = SearchPath::from_environment().find("crictl").filter(is_usable) {
        return fs::copy(own, program).map(drop).doing("copy crictl");
    }
    if let Err(error) = RELEASE.fetch(&origin(), PLATFORM, &program, progress).await {
        progress.note(format!("The machines go without crictl, which no task needs: {error}"));
    }
    Ok(())
}

/// A program that needs libraries names their loader on its first page. A script or a shim would not run there either.
fn is_static(program: &[u8]) -> bool {
    program.starts_with(b"\x7fELF") && !program[..program.len().min(4096)].windows(4).any(|bytes| bytes == b"/ld-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_and_a_program_that_needs_libraries_are_not_taken() {
        let linked = fs::read("/bin/sh").unwrap();
        assert_eq!([&b"#!/bin/sh\n"[..], &linked, &linked[..64]].map(is_static), [false, false, true]);
    }
}
