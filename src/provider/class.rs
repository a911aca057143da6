//! The shared cluster of a class, reached with the credentials that its server lends.

use std::path::PathBuf;
use std::process::Command;

use async_trait::async_trait;

use super::{Abilities, Provider, Status, ready};
use crate::cluster::{Access, Cluster};
use crate::error::{Error, Result};
use crate::progress::Progress;

pub struct Class {
    pub kubeconfig: PathBuf,
}

#[async_trait]
impl Provider for Class {
    fn abilities(&self) -> Abilities {
        Abilities { lent: true, ..Abilities::FOREIGN }
    }

    fn access(&self) -> Result<Option<Access>> {
        ready::stored_access(&self.kubeconfig)
    }

    async fn status(&self) -> Result<Status> {
        let Some(access) = self.access()? else { return Ok(Status::Absent) };
        let answer = Cluster::connect(&access).await?.version().await;
        Ok(answer.map_or_else(|error| Status::Down(error.to_string()), |_| Status::Running))
    }

    async fn node_shell(&self, _: &str, _: &str, _: bool, _: &Progress) -> Result<Command> {
        Err(Error::input("a class's shared cluster gives learners no shell on its nodes"))
    }

    async fn up(&self, _: Option<usize>, _: &Progress) -> Result<Access> {
        Access::from_file(&self.kubeconfig)
    }

    async fn down(&self, _: &Progress) -> Result<()> {
        Err(Error::input("the class's cluster is the instructor's to remove").hint("`podlab class leave` leaves it"))
    }
}
