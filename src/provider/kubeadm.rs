//! The clusters that control-plane labs have to themselves, whichever provider makes them.

use std::path::PathBuf;

use crate::cluster::{KubeadmCluster, Layout, Maker};
use crate::error::Result;
use crate::lab::Need;
use crate::paths::{Lock, Paths, remove_file};

const CLAIM: &str = "claim";

/// The kubeadm clusters that a provider can make.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum KubeadmSupport {
    None,
    /// A control plane with or without a joined worker, with no apt repository of Kubernetes' packages.
    Plain,
    /// Every layout, with all of podlab's tools on its nodes.
    Full,
}

impl KubeadmSupport {
    /// Why a lab with these needs cannot have its cluster.
    pub fn lack(self, needs: &[Need]) -> Option<String> {
        let lack = |need: &Need| match need {
            Need::ControlPlane | Need::Worker if self == Self::None => Some(
                "it needs a control plane to break, which podlab makes only for its own providers, on Debian, Ubuntu or Docker",
            ),
            _ if self == Self::Full => None,
            Need::UnjoinedWorker => {
                Some("it needs a machine to join, which podlab has only on Debian or Ubuntu for x86-64")
            }
            Need::Kubernetes133 => {
                Some("it needs Kubernetes 1.33, which podlab has only on Debian or Ubuntu for x86-64")
            }
            Need::NodeTools => Some("it needs tools on its nodes that podlab has only on Debian or Ubuntu for x86-64"),
            _ => None,
        };
        needs.iter().find_map(lack).map(str::to_owned)
    }
}

fn clusters_dir(paths: &Paths) -> PathBuf {
    paths.home.join("clusters/kubeadm")
}

impl KubeadmCluster {
    pub fn folder(&self, paths: &Paths) -> PathBuf {
        clusters_dir(paths).join(format!("{}-{}", self.maker.name(), self.id))
    }

    /// The claim is held from before the cluster is made until a site records it, and again while it is removed. The file outlasts a
    /// podlab that is killed, and so names every cluster that may still run.
    pub fn claim(&self, paths: &Paths) -> Result<Option<Lock>> {
        Lock::try_take(&self.folder(paths).with_extension(CLAIM))
    }

    /// Removes the lock files of a cluster that is down.
    pub fn forget(&self, paths: &Paths) -> Result<()> {
        ["lock", CLAIM].iter().try_for_each(|end| remove_file(&self.folder(paths).with_extension(end)))
    }

    /// Every cluster that has been claimed and not forgotten. Their layouts are not known.
    pub fn all(paths: &Paths) -> Vec<Self> {
        let parse = |file: String| {
            let (maker, id) = file.strip_suffix(CLAIM)?.strip_suffix('.')?.split_once('-')?;
            let maker = [Maker::Builtin, Maker::Kind].into_iter().find(|known| known.name() == maker)?;
            Some(Self { maker, id: id.to_owned(), layout: Layout::default(), chosen: None })
        };
        let entries = std::fs::read_dir(clusters_dir(paths)).into_iter().flatten().flatten();
        entries.filter_map(|entry| parse(entry.file_name().into_string().ok()?)).collect()
    }
}
