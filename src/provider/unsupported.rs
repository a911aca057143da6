//! What stands in for the module `builtin` on a platform that cannot run it.

use std::env::consts::{ARCH, OS};
use std::process::Command;

use async_trait::async_trait;

use super::interface::USE_KIND;
use super::tools::SearchPath;
use super::{Abilities, BuiltinProcess, KubeadmCluster, Provider, Requirement, Status};
use crate::cluster::Access;
use crate::error::{Error, Result};
use crate::paths::Paths;
use crate::progress::Progress;

pub struct Unsupported;

pub fn open(_: &Paths, _: Option<&KubeadmCluster>) -> Box<dyn Provider> {
    Box::new(Unsupported)
}

pub fn can_be_built(_: &SearchPath) -> bool {
    false
}

/// The other clusters pull what they need.
pub fn lacks_image(_: &str) -> bool {
    false
}

pub async fn run_process(_: BuiltinProcess) -> Result<()> {
    Err(refusal())
}

pub async fn add_shell_image(_: &Paths, _: &Progress) -> Result<()> {
    Err(Error::environment("podlab builds the shells' image only on Linux on x86-64"))
}

pub async fn discard_saved_guests(_: &Paths, _: &Progress) -> Result<()> {
    Ok(())
}

fn refusal() -> Error {
    Error::environment(format!("the builtin cluster is unsupported on {OS} {ARCH}: it needs Linux on x86-64"))
        .hint(USE_KIND)
}

#[async_trait]
impl Provider for Unsupported {
    fn abilities(&self) -> Abilities {
        Abilities::OWN
    }

    fn access(&self) -> Result<Option<Access>> {
        Ok(None)
    }

    async fn status(&self) -> Result<Status> {
        Ok(Status::Absent)
    }

    async fn up(&self, _: Option<usize>, _: &Progress) -> Result<Access> {
        Err(refusal())
    }

    async fn node_shell(&self, _: &str, _: &str, _: bool, _: &Progress) -> Result<Command> {
        Err(refusal())
    }

    async fn down(&self, _: &Progress) -> Result<()> {
        Ok(())
    }

    async fn requirements(&self) -> Vec<Requirement> {
        vec![Requirement::new("platform", Err(refusal()))]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn starting_it_points_to_kind() {
        let Err(error) = Unsupported.up(None, &Progress::silent()).await else { panic!("it started") };
        assert!(error.cause.contains("needs Linux on x86-64") && error.hints[0].contains("--provider kind"));
    }
}
