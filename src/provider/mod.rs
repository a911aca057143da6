//! The ways to a cluster. Callers ask what a provider can do, never which one it is.

#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod builtin;
mod class;
mod context;
mod interface;
mod kubeadm;
mod managed;
mod node_file;
mod ready;
mod record;
mod tools;
#[cfg(any(test, not(all(target_os = "linux", target_arch = "x86_64"))))]
#[cfg_attr(test, allow(dead_code))]
mod unsupported;

use std::path::{Path, PathBuf};

pub use self::builtin::{lacks_image, run_process};
pub use self::interface::{
    Abilities, BuiltinProcess, ClusterSpec, KUBERNETES_VERSION, LAB_IMAGE, Provider, Requirement, Settings, Status,
    provide,
};
use self::managed::{Engine, Kind, Managed, Minikube};
pub use self::node_file::NodeFile;
pub use self::ready::{dns_obstacle, has_started};
use self::tools::{Channel, HELM, KUBECTL, SearchPath, Toolbox};
pub use self::tools::{borrow_kubectl, lend_kubectl, npm};
#[cfg(not(all(target_os = "linux", target_arch = "x86_64")))]
use self::unsupported as builtin;
use crate::cluster::Worker;
pub use crate::cluster::{KubeadmCluster, Layout, Maker, Target};
use crate::error::{Error, Result};
use crate::image::{Image, ImageStore};
use crate::paths::Paths;
use crate::progress::Progress;

pub fn open(target: &Target, settings: &Settings) -> Box<dyn Provider> {
    match target {
        Target::Builtin | Target::Kubeadm(KubeadmCluster { maker: Maker::Builtin, .. }) => {
            builtin::open(&settings.paths, target.kubeadm())
        }
        Target::Kind => Box::new(Managed::<Kind>::new(settings, Toolbox::new(&settings.paths))),
        Target::Kubeadm(cluster) => Box::new(Managed::for_lab(settings, Toolbox::new(&settings.paths), cluster)),
        Target::Minikube => Box::new(Managed::<Minikube>::new(settings, Toolbox::new(&settings.paths))),
        Target::Context(name) => Box::new(context::Context { name: name.clone() }),
        Target::Class => Box::new(class::Class { kubeconfig: class_kubeconfig(&settings.paths) }),
    }
}

/// Removes all that providers have downloaded or built.
pub async fn clear_cache(paths: &Paths, progress: &Progress) -> Result<()> {
    tools::clear(&tools::tools_dir(paths), progress).await?;
    builtin::discard_saved_guests(paths, progress).await?;
    ImageStore::added(paths).pulled().clear(progress).await?;
    ImageStore::added(paths).clear(progress).await?;
    tools::clear(&tools::builtin_dir(paths), progress).await
}

/// The image of a class's shells, which only podlab's own clusters can be given.
pub async fn shell_image_for(target: &Target, settings: &Settings, progress: &Progress) -> Result<String> {
    if !open(target, settings).abilities().disposable {
        return Err(Error::input("this cluster has no image for their shells"));
    }
    builtin::add_shell_image(&settings.paths, progress).await.map(|()| crate::image::SHELL_IMAGE.to_owned())
}

/// Gives a running cluster the images that were just added, or says why it does not get them.
pub async fn hand_over_images(provider: &dyn Provider, added: &[Image], progress: &Progress) -> Result<()> {
    if !provider.abilities().disposable {
        progress.note("Only podlab's own clusters get it. This one pulls its images by itself.");
    } else if provider.status().await? == Status::Running {
        provider.up(None, progress).await?;
        for image in added {
            if provider.has_failed_to_load(image)? {
                let cause = format!("podlab has {}, but it did not reach the cluster", image.short_name());
                return Err(Error::environment(cause).hint("mend the cause above, and run `podlab cluster up`"));
            }
        }
    }
    Ok(())
}

/// Where the credentials that a class lends are kept.
pub fn class_kubeconfig(paths: &Paths) -> PathBuf {
    paths.home.join("kubeconfigs").join("class")
}

/// kind where a container engine answers, and otherwise the cluster that needs none.
pub async fn default_target() -> Target {
    if Engine::detect(&SearchPath::from_environment()).await.is_ok() { Target::Kind } else { Target::Builtin }
}

/// kubectl from PATH, or else a pinned build, fetched the first time.
pub async fn kubectl(paths: &Paths, progress: &Progress) -> Result<PathBuf> {
    Toolbox::new(paths).get(&KUBECTL, progress).await
}

/// As `kubectl`, but the pinned build also replaces one on PATH that does not suit the cluster of `kubeconfig`.
pub async fn kubectl_for(paths: &Paths, kubeconfig: &Path, progress: &Progress) -> Result<PathBuf> {
    tools::kubectl::choose(&Toolbox::new(paths), &Channel::from_environment(), kubeconfig, progress).await
}

/// Helm from PATH, or else a pinned build, fetched the first time.
pub async fn helm(paths: &Paths, progress: &Progress) -> Result<PathBuf> {
    Toolbox::new(paths).get(&HELM, progress).await
}

/// Helm, if it is on PATH or has been fetched.
pub fn found_helm(paths: &Paths) -> Option<PathBuf> {
    Toolbox::new(paths).find(&HELM)
}

pub async fn kubectl_requirement(target: &Target, settings: &Settings) -> Requirement {
    let running = async { tools::kubectl::server_minor(&open(target, settings).access().ok()??).await };
    // The version of any other cluster is known only once it runs.
    let planned = (*target == Target::Builtin).then_some(tools::kubectl::PINNED_MINOR);
    tools::kubectl::requirement(&Toolbox::new(&settings.paths), running.await.or(planned)).await
}
