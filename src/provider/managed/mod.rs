//! The life cycle of a cluster that another tool runs: create, reuse, restart, load images, delete.

mod driver;
mod engine;
mod furniture;
mod kind;
mod minikube;
#[cfg(test)]
mod tests;

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use self::driver::{Driver, Found, TOOL_KUBECONFIG};
pub use self::engine::Engine;
pub use self::kind::Kind;
pub use self::minikube::Minikube;
use super::interface::lock_cluster;
use super::tools::{SearchPath, Toolbox};
use super::{Abilities, KubeadmCluster, Layout, Maker, Provider, Requirement, Settings, Status, Target, ready, record};
use crate::addon::{self, Addon};
use crate::cluster::{Access, Cluster};
use crate::error::{Doing, Error, Result};
use crate::image::{self, Image, ImageStore};
use crate::network;
use crate::paths::remove_dir;
use crate::progress::Progress;
use crate::remedy::Remedy;

const READY_LIMIT: Duration = Duration::from_mins(10);

/// Written before the cluster is created, so that podlab knows a half-made one for its own.
#[derive(Default, Serialize, Deserialize)]
struct Record {
    /// `None` until creation has finished. It must be present, so that a record that lost it is seen to be damaged.
    #[serde(deserialize_with = "Option::deserialize")]
    identity: Option<String>,
    /// What the cluster is made to carry. Until it has an `identity`, nothing else shows that it is podlab's.
    #[serde(default)]
    mark: Option<String>,
    /// Where the images came from, once they are loaded.
    images: Option<String>,
    #[serde(default)]
    has_second_node: bool,
    /// The added images that have been loaded, each as its name and digest.
    #[serde(default)]
    added_images: Vec<(String, String)>,
}

impl Record {
    fn nodes(&self) -> usize {
        1 + usize::from(self.has_second_node)
    }

    /// Whether an added image is still to be loaded. An archive cannot give an image a digest for a name.
    fn is_owed(&self, image: &Image) -> bool {
        !image.name.contains('@') && !self.added_images.contains(&(image.name.clone(), image.digest.clone()))
    }

    fn has_images(&self, wanted_archive: Option<&String>) -> bool {
        self.images.is_some() && (wanted_archive.is_none() || self.images.as_ref() == wanted_archive)
    }
}

pub struct Managed<D> {
    driver: D,
    folder: PathBuf,
    image_archive: Option<PathBuf>,
    added_images: ImageStore,
    /// The layout of a cluster that one lab has to itself.
    layout: Option<Layout>,
    /// Who makes the clusters of control-plane labs.
    maker: Option<Maker>,
}

impl Managed<Kind> {
    pub fn for_lab(settings: &Settings, toolbox: Toolbox, cluster: &KubeadmCluster) -> Self {
        let folder = cluster.folder(&settings.paths);
        let shared = Self::new(settings, toolbox);
        let driver = shared.driver.for_lab(cluster, &folder);
        Self { driver, folder, layout: Some(cluster.layout), maker: Some(Maker::Kind), ..shared }
    }
}

impl<D: Driver> Managed<D> {
    pub fn new(settings: &Settings, toolbox: Toolbox) -> Self {
        let folder = settings.paths.home.join("clusters").join(D::NAME);
        Self {
            maker: best_maker(&D::TARGET, &toolbox.search_path),
            driver: D::new(settings, toolbox, &folder),
            folder,
            image_archive: settings.image_archive.clone(),
            added_images: ImageStore::added(&settings.paths),
            layout: None,
        }
    }

    /// The kubeconfig appears once the cluster has been ready with its images.
    fn kubeconfig(&self) -> PathBuf {
        self.folder.join("kubeconfig")
    }

    async fn working_access(&self) -> Option<Access> {
        let access = self.access().ok()??;
        (ready::status(&access).await.ok()? == Status::Running).then_some(access)
    }

    async fn owns(&self, record: &Record, found: &Found) -> Result<bool> {
        match (&record.identity, &record.mark) {
            (Some(identity), _) => Ok(*identity == found.identity),
            // The name of a lab's own cluster was drawn at random.
            _ if self.layout.is_some() => Ok(true),
            (None, Some(mark)) => self.driver.has_mark(found, mark).await,
            (None, None) => Ok(false),
        }
    }

    async fn find_own(&self, record: &Record) -> Result<Option<Found>> {
        let Some(found) = self.driver.find(&Progress::silent()).await? else { return Ok(None) };
        Ok(self.owns(record, &found).await?.then_some(found))
    }

    async fn create_or_resume(&self, record: Option<Record>, nodes: usize, progress: &Progress) -> Result<Record> {
        let Some(found) = self.driver.find(progress).await? else { return self.create(nodes, progress).await };
        let is_own = if let Some(record) = &record { self.owns(record, &found).await? } else { false };
        let Some(record) = record.filter(|_| is_own) else {
            let name = self.driver.cluster_name();
            let cause = format!("{} has a cluster named `{name}` that this podlab did not create", D::NAME);
            return Err(Error::environment(cause)
                .hint(format!("delete it with `{} {name}`, or use it as it is with --context", D::DELETE_COMMAND)));
        };
        if record.identity.is_none() || record.nodes() != nodes {
            let why =
                if record.identity.is_none() { "its creation was cut short" } else { "it has another number of nodes" };
            progress.note(format!("Replacing the {} cluster: {why}", D::NAME));
            return match (self.driver.delete(progress).await, record.mark.filter(|_| record.identity.is_none())) {
                (Ok(()), _) => self.create(nodes, progress).await,
                // A half-made cluster holds no work, and the tool may be able to finish what it cannot delete.
                (Err(error), Some(mark)) => {
                    progress.note(format!("It could not be deleted, so podlab goes on from what is there: {error}"));
                    self.create_with_mark(nodes, mark, progress).await
                }
                (Err(error), None) => Err(error),
            };
        }
        progress.awaiting(format!("Starting the {} cluster", D::NAME));
        self.driver.resume(progress).await.map_err(|error| error.hint(ready::START_AFRESH))?;
        Ok(record)
    }

    /// Brings back a lab's own cluster. Its API server is the lab's to break, so nothing is waited for.
    async fn wake(&self, record: &Record, progress: &Progress) -> Result<()> {
        if self.find_own(record).await?.is_none() {
            // A new one would pass for the learner's, with neither the lab's fault nor their work.
            return Err(Error::environment("the lab's own cluster has been deleted").remedy(Remedy::Reset));
        }
        progress.awaiting("Resuming the task's own cluster");
        self.driver.start_machines().await?;
        furniture::after_a_pause(&self.driver).await
    }

    async fn create(&self, nodes: usize, progress: &Progress) -> Result<Record> {
        remove_dir(&self.folder)?;
        self.create_with_mark(nodes, crate::crypto::secret(16)?, progress).await
    }

    async fn create_with_mark(&self, nodes: usize, mark: String, progress: &Progress) -> Result<Record> {
        record::write(&self.folder, &Record { mark: Some(mark.clone()), ..Record::default() })?;
        if let Err(error) = self.driver.create(nodes, &mark, progress).await {
            progress.awaiting("Removing what was created");
            let error = error.within(format!("could not create the {} cluster", D::NAME));
            // If this fails too, the record stays, and the next `up` or `down` tries again.
            if self.delete_if_recorded(progress).await.is_err() {
                let by_hand = format!("{} {}", D::DELETE_COMMAND, self.driver.cluster_name());
                return Err(error.hint(format!("what it left could not be deleted; `{by_hand}` shows why")));
            }
            remove_dir(&self.folder)?;
            return Err(error);
        }
        let found = self.driver.find(progress).await?;
        let found = found.ok_or_else(|| Error::environment(format!("{} succeeded, but made no cluster", D::NAME)))?;
        let record = Record { identity: Some(found.identity), has_second_node: nodes == 2, ..Record::default() };
        record::write(&self.folder, &record)?;
        Ok(record)
    }

    /// Loading comes first, because a registry limits how often a class behind one address may pull.
    async fn provide_images(&self, progress: &Progress) -> Result<()> {
        progress.awaiting("Loading the labs' images");
        let Err(unloaded) = self.driver.load_images(self.image_archive.as_deref(), super::LAB_IMAGE, progress).await
        else {
            return Ok(());
        };
        progress.awaiting("Pulling the labs' images on the node");
        let pulled = async {
            network::require_online(&format!("pull {}", super::LAB_IMAGE))?;
            self.driver.pull_images(progress).await
        };
        pulled.await.map_err(|unpulled| {
            Error::environment(format!(
                "could not load the labs' images: {unloaded}\nnor pull them on the node: {unpulled}"
            ))
            .hint("try again; where nothing can be pulled, name a `docker save` file with --image-archive")
        })?;
        progress.note(format!("The node pulled {} by itself, because loading failed: {unloaded}", super::LAB_IMAGE));
        Ok(())
    }

    /// An image that cannot be loaded stops nothing, since the nodes may still pull it.
    async fn load_added_images(&self, progress: &Progress) -> Result<()> {
        let Some(mut record) = record::read::<Record>(&self.folder)? else { return Ok(()) };
        for image in self.added_images.chosen().into_iter().chain(self.added_images.find(image::SHELL_IMAGE)) {
            if !record.is_owed(&image) {
                continue;
            }
            progress.awaiting(format!("Loading {}", image.short_name()));
            let scratch = tempfile::tempdir_in(&self.folder).doing(format!("write in {}", self.folder.display()))?;
            let archive = scratch.path().join("image.tar");
            image::export(&self.added_images, &image, &archive)?;
            match self.driver.load_images(Some(&archive), &image.name, progress).await {
                Ok(()) => record.added_images.push((image.name.clone(), image.digest.clone())),
                Err(error) => progress.note(format!("{} is not loaded into the cluster: {error}", image.short_name())),
            }
            record::write(&self.folder, &record)?;
        }
        Ok(())
    }

    async fn delete_if_recorded(&self, progress: &Progress) -> Result<()> {
        let Some(record) = record::read::<Record>(&self.folder)? else { return Ok(()) };
        match self.driver.find(progress).await? {
            Some(found) if self.owns(&record, &found).await? => return self.delete(progress).await,
            Some(_) => progress
                .note(format!("Left the cluster `{}`: this podlab did not create it", self.driver.cluster_name())),
            None => {}
        }
        Ok(())
    }

    /// With no usable record, only a cluster that accepts podlab's credentials is known to be podlab's.
    async fn delete_if_it_answers(&self, progress: &Progress) -> Result<()> {
        if self.working_access().await.is_some() {
            return self.delete(progress).await;
        }
        if self.driver.find(progress).await?.is_some() {
            let name = self.driver.cluster_name();
            progress.note(format!(
                "Left the cluster `{name}`: nothing shows that this podlab created it. `{} {name}` deletes it",
                D::DELETE_COMMAND
            ));
        }
        Ok(())
    }

    async fn delete(&self, progress: &Progress) -> Result<()> {
        progress.awaiting(format!("Deleting the {} cluster", D::NAME));
        self.driver.delete(progress).await
    }
}

/// The best that this computer can give a control-plane lab: a built-in machine, or else a second kind cluster.
fn best_maker(chosen: &Target, search_path: &SearchPath) -> Option<Maker> {
    if super::builtin::can_be_built(search_path) {
        return Some(Maker::Builtin);
    }
    (*chosen == Target::Kind || !Engine::installed(search_path).is_empty()).then_some(Maker::Kind)
}

/// A text that changes when the file does, so that a new archive is loaded into a cluster that is reused.
fn fingerprint(archive: &Path) -> Result<String> {
    let unusable = |cause: &dyn std::fmt::Display| {
        Error::input(format!("the image archive {}: {cause}", archive.display()))
            .hint(format!("make one with `docker save --output FILE {}`", super::LAB_IMAGE))
    };
    let file = archive.metadata().map_err(|error| unusable(&error))?;
    if !file.is_file() {
        return Err(unusable(&"not a file"));
    }
    Ok(format!("an archive of {} bytes from {}", file.len(), file.mtime()))
}

#[async_trait]
impl<D: Driver> Provider for Managed<D> {
    fn abilities(&self) -> Abilities {
        // The node reports, and can use, all of the host's memory.
        Abilities { wreckable: self.layout.is_some(), maker: self.maker, ..Abilities::OWN }
    }

    fn access(&self) -> Result<Option<Access>> {
        ready::stored_access(&self.kubeconfig())
    }

    async fn status(&self) -> Result<Status> {
        let Some(record) = record::read::<Record>(&self.folder)? else { return Ok(Status::Absent) };
        let found = match self.find_own(&record).await {
            Ok(found) => found,
            // A lab's cluster that is down is thrown away, and a silent engine does not show that it is.
            Err(error) if self.layout.is_some() => return Err(error),
            Err(error) => return Ok(Status::Down(error.in_one_line())),
        };
        match (found, self.access()?) {
            (None, _) => Ok(Status::Absent),
            (Some(Found { running: false, .. }), _) => Ok(Status::Down("it is stopped".to_owned())),
            (Some(_), None) => Ok(Status::Down("it has not finished starting".to_owned())),
            // Its API server is the lab's to break.
            (Some(_), Some(_)) if self.layout.is_some() => Ok(Status::Running),
            (Some(_), Some(access)) => ready::status(&access).await,
        }
    }

    fn nodes(&self) -> Result<Option<usize>> {
        Ok(record::read::<Record>(&self.folder)?.map(|record| record.nodes()))
    }

    fn has_failed_to_load(&self, image: &Image) -> Result<bool> {
        Ok(record::read::<Record>(&self.folder)?.is_some_and(|record| record.is_owed(image)))
    }

    async fn node_shell(&self, node: &str, script: &str, on_terminal: bool, progress: &Progress) -> Result<Command> {
        self.driver.node_shell(node, script, on_terminal, progress).await
    }

    async fn up(&self, nodes: Option<usize>, progress: &Progress) -> Result<Access> {
        let archive = self.image_archive.as_deref().map(fingerprint).transpose()?;
        let _lock = lock_cluster(&self.folder, progress).await?;
        let record = record::read::<Record>(&self.folder)?;
        if let (Some(_), Some(record)) = (self.layout, &record)
            && let Some(access) = self.access()?
        {
            return self.wake(record, progress).await.map(|()| access);
        }
        let nodes = self.layout.map(|layout| layout.node_names().len()).or(nodes);
        let nodes = nodes.or(record.as_ref().map(Record::nodes)).unwrap_or(1);
        if record.as_ref().is_some_and(|record| record.has_images(archive.as_ref()) && record.nodes() == nodes)
            && let Some(access) = self.working_access().await
        {
            return self.load_added_images(progress).await.map(|()| access);
        }
        let mut record = self.create_or_resume(record, nodes, progress).await?;
        // On a cluster that has been used, a task may have broken a node, and only cleaning it up repairs that.
        let awaited = if self.kubeconfig().exists() { 1 } else { nodes };
        if !record.has_images(archive.as_ref()) {
            self.provide_images(progress).await?;
            record.images = archive.or_else(|| Some("the registry".to_owned()));
            record::write(&self.folder, &record)?;
        }
        let mut access = Access::from_file(&self.folder.join(TOOL_KUBECONFIG))?;
        if let Some(layout) = self.layout {
            access = furniture::furnish(&self.driver, layout, &access, progress).await?;
        }
        progress.awaiting("Waiting for the node");
        let cluster = Cluster::connect(&access).await?;
        let obstacle = || async {
            match ready::obstacle(&cluster, awaited).await {
                // A lab that breaks kube-proxy counts on the rules for DNS being there already.
                None if self.layout.is_some() => ready::dns_obstacle(&cluster).await,
                found => found,
            }
        };
        ready::until_clear(READY_LIMIT, progress, obstacle).await.map_err(ready::left_as_it_is)?;
        access.write(&self.kubeconfig(), None)?;
        self.load_added_images(progress).await?;
        if self.layout.is_some() {
            return Ok(access);
        }
        // The trial is made at each start, since a reboot may have brought another kernel.
        let trial = addon::network_policy::try_plugin(&cluster, super::LAB_IMAGE, progress);
        tokio::join!(super::provide(self, &[Addon::Metrics], &cluster, progress), trial).0.map(|()| access)
    }

    async fn suspend(&self, is_wanted: &(dyn Fn() -> bool + Sync), progress: &Progress) -> Result<()> {
        let _lock = lock_cluster(&self.folder, progress).await?;
        if !is_wanted() {
            return Ok(());
        }
        furniture::before_a_pause(&self.driver).await;
        match self.driver.pause_machines().await {
            Err(error) => furniture::after_a_pause(&self.driver).await.and(Err(error)),
            paused => paused,
        }
    }

    async fn install(&self, addon: Addon, cluster: &Cluster, progress: &Progress) -> Result<()> {
        match addon {
            Addon::Metrics => addon::metrics::install(cluster, progress).await,
            Addon::Ingress => addon::ingress::install(cluster, addon::ingress::UPSTREAM_IMAGE, progress).await,
            Addon::NetworkPolicy | Addon::Storage => {
                Err(Error::environment(format!("podlab uses only what {} ships for that", D::NAME)))
            }
        }
    }

    async fn down(&self, progress: &Progress) -> Result<()> {
        let _lock = lock_cluster(&self.folder, progress).await?;
        match record::keep_if_damaged::<Record>(&self.folder)? {
            Some(copy) => {
                self.delete_if_it_answers(progress).await?;
                record::tell_of_copy(&copy, progress);
            }
            None => self.delete_if_recorded(progress).await?,
        }
        remove_dir(&self.folder)
    }

    async fn requirements(&self) -> Vec<Requirement> {
        self.driver.requirements().await
    }
}
