//! A cluster from the user's own kubeconfig. podlab neither makes nor removes it.

use std::process::Command;

use async_trait::async_trait;

use super::{Abilities, Provider, Requirement, Status};
use crate::cluster::{Access, Cluster};
use crate::error::{Error, Result};
use crate::progress::Progress;

pub struct Context {
    pub name: String,
}

impl Context {
    /// The server's version, which even a user with few rights may ask for.
    async fn answer(&self, access: &Access) -> Result<String> {
        let version = Cluster::connect(access).await?.version().await.map_err(|error| {
            Error::environment(error)
                .within(format!("context `{}`", self.name))
                .hint("start that cluster or sign in to it again, or leave out --context")
        })?;
        Ok(format!("Kubernetes {}", version.git_version))
    }
}

#[async_trait]
impl Provider for Context {
    fn abilities(&self) -> Abilities {
        Abilities::FOREIGN
    }

    fn access(&self) -> Result<Option<Access>> {
        Access::from_user_context(&self.name).map(Some)
    }

    async fn status(&self) -> Result<Status> {
        let access = Access::from_user_context(&self.name)?;
        Ok(self.answer(&access).await.map_or_else(|error| Status::Down(error.cause), |_| Status::Running))
    }

    async fn node_shell(&self, _: &str, _: &str, _: bool, _: &Progress) -> Result<Command> {
        Err(Error::input(format!(
            "podlab did not make the cluster of context `{}`, so has no shell on its nodes",
            self.name
        ))
        .hint("leave out --context, or reach the node as you usually do"))
    }

    async fn up(&self, _: Option<usize>, progress: &Progress) -> Result<Access> {
        let access = Access::from_user_context(&self.name)?;
        progress.awaiting(format!("Connecting to context {}", self.name));
        self.answer(&access).await?;
        Ok(access)
    }

    async fn down(&self, _: &Progress) -> Result<()> {
        Err(Error::input(format!("podlab did not make the cluster of context `{}`, so will not remove it", self.name))
            .hint("`podlab clean` removes what podlab put in it"))
    }

    async fn requirements(&self) -> Vec<Requirement> {
        let state = async { self.answer(&Access::from_user_context(&self.name)?).await }.await;
        vec![Requirement::new(&format!("context {}", self.name), state)]
    }
}
