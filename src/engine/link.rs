//! A connection to one cluster, with its identity.

use std::sync::Arc;

use super::Home;
use crate::addon::Addon;
use crate::cluster::{Access, Cluster, Served};
use crate::error::{Error, Result};
use crate::object::kinds::Kind;
use crate::object::{KubeObject, Node};
use crate::progress::Progress;
use crate::provider::{self, Abilities, ClusterSpec, Provider, Target};
use crate::remedy::Remedy;
use crate::store::{Phase, Site};

#[derive(Clone)]
pub struct Link {
    pub target: Target,
    pub provider: Arc<dyn Provider>,
    pub abilities: Abilities,
    pub access: Access,
    pub cluster: Cluster,
    pub identity: String,
    /// In a shared class, the only kinds that a learner may change.
    pub learner_kinds: Option<Vec<Kind>>,
}

impl Link {
    /// Starts the cluster if it is not running.
    pub async fn bring_up(home: &Home, target: &Target, spec: ClusterSpec, progress: &Progress) -> Result<Self> {
        let access = provider::open(target, &home.settings).up(spec.nodes, progress).await?;
        let link = Self::through(home, target, access).await?;
        link.provide(&spec.addons, progress).await.map(|()| link)
    }

    /// Installs the add-ons that are missing, where that is podlab's to do. A survey tells which it then has.
    pub async fn provide(&self, addons: &[Addon], progress: &Progress) -> Result<()> {
        provider::provide(self.provider.as_ref(), addons, &self.cluster, progress).await
    }

    /// Connects to the cluster as it is, and starts nothing.
    pub async fn existing(home: &Home, target: &Target) -> Result<Self> {
        Self::through(home, target, Self::access(home, target)?).await
    }

    /// As `existing`, for what only reads. Rights to one namespace are then enough, since no site is bound to the cluster.
    pub async fn for_reading(home: &Home, target: &Target) -> Result<Self> {
        Self::unidentified(home, target, Self::access(home, target)?).await
    }

    pub fn access(home: &Home, target: &Target) -> Result<Access> {
        let provider = provider::open(target, &home.settings);
        if crate::network::is_offline() {
            provider.follow_offline()?;
        }
        provider
            .access()?
            .ok_or_else(|| Error::environment(format!("there is no {target} cluster")).remedy(Remedy::StartCluster))
    }

    /// Connects to the very cluster that `site` was made on.
    pub async fn to(home: &Home, site: &Site) -> Result<Self> {
        let link = Self::existing(home, &site.target).await?;
        if link.identity != site.cluster {
            return Err(
                Error::environment("the cluster has been replaced since this lab was set up").remedy(Remedy::Reset)
            );
        }
        Ok(link)
    }

    /// A site on this cluster, with a name of its own and as yet no attempt.
    pub(super) fn new_site(&self, name: &str) -> Result<Site> {
        let id = crate::crypto::secret(4)?;
        Ok(Site {
            namespace: format!("podlab-{name}-{}", &id[..5]),
            id,
            attempt: 0,
            target: self.target.clone(),
            cluster: self.identity.clone(),
            phase: Phase::Building,
        })
    }

    /// The nodes of a lab's own cluster are known without its API server.
    pub async fn node_names(&self) -> Result<Vec<String>> {
        Ok(match self.target.kubeadm() {
            Some(own) => own.layout.node_names().iter().map(ToString::to_string).collect(),
            None => self.cluster.list(&Node::all()).await?.iter().map(|node| node.name().to_owned()).collect(),
        })
    }

    pub fn require_living_nodes(&self) -> Result<()> {
        self.provider.dead_node().map_or(Ok(()), |node| {
            let error = Error::environment(format!("the machine of the cluster's node {node} has stopped"));
            Err(if self.abilities.wreckable {
                error.hint("in an exam, `podlab exam task` starts it again").remedy(Remedy::Resume)
            } else {
                error.remedy(Remedy::RestartNode)
            })
        })
    }

    /// Tells a failure that the cluster's going caused from one that says something about a lab.
    pub async fn require_alive(&self) -> Result<()> {
        self.require_living_nodes()?;
        if self.abilities.wreckable { Ok(()) } else { Ok(self.cluster.identity().await.map(drop)?) }
    }

    async fn unidentified(home: &Home, target: &Target, access: Access) -> Result<Self> {
        let cluster = Cluster::connect(&access).await?;
        let provider: Arc<dyn Provider> = provider::open(target, &home.settings).into();
        let abilities = provider.abilities();
        Ok(Self {
            target: target.clone(),
            provider,
            abilities,
            identity: String::new(),
            access,
            cluster,
            learner_kinds: None,
        })
    }

    async fn through(home: &Home, target: &Target, access: Access) -> Result<Self> {
        let link = Self::unidentified(home, target, access).await?;
        let identity = match target.kubeadm() {
            // Its API server may be the very thing that is broken.
            Some(own) => own.id.clone(),
            // Lent credentials may not read `kube-system`, and there is no site to bind to it.
            None if link.abilities.lent => String::new(),
            None => link.cluster.identity().await?,
        };
        Ok(Self { identity, ..link })
    }
}
