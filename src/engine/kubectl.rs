//! The environment in which `kubectl` reaches one cluster and one namespace, and no other.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::{Conditions, Home, Link};
use crate::cluster::Access;
use crate::error::{Doing, Result};
use crate::paths::{Paths, write_private};
use crate::progress::Progress;
use crate::provider::{self, Target};

#[derive(Debug, Clone)]
pub struct Kubectl {
    pub program: PathBuf,
    pub variables: Vec<(&'static str, OsString)>,
}

impl Kubectl {
    /// For the learner. The file is the same for every lab, so a shell that is open follows a reset.
    pub async fn for_learner(
        home: &Home,
        target: &Target,
        namespace: Option<&str>,
        progress: &Progress,
    ) -> Result<Self> {
        let access = Link::access(home, target)?;
        // A look at another cluster must not swing those shells round to it.
        let is_aside = namespace.is_none() && (matches!(target, Target::Context(_)) || home.current_site()?.is_some());
        let kubeconfig = if is_aside {
            let path = home.settings.paths.home.join("kubeconfigs").join(crate::crypto::digest(target.to_string()));
            access.write(&path, None).map(|()| path)?
        } else {
            Self::point_learner_at(home, &access, namespace)?
        };
        Self::using(home, &kubeconfig, None, progress).await
    }

    /// As `for_learner`, with credentials that are not the cluster's own.
    pub async fn with_access(home: &Home, access: &Access, namespace: &str, progress: &Progress) -> Result<Self> {
        Self::using(home, &Self::point_learner_at(home, access, Some(namespace))?, None, progress).await
    }

    /// A namespace that the learner has chosen with `kubectl config set-context` stays until the lab changes.
    pub fn point_learner_at(home: &Home, access: &Access, lab_namespace: Option<&str>) -> Result<PathBuf> {
        let (kubeconfig, lab_file) =
            (home.settings.paths.home.join("kubeconfig"), Self::lab_file(&home.settings.paths));
        let is_same_lab =
            lab_namespace.is_some() && std::fs::read_to_string(&lab_file).ok().as_deref() == lab_namespace;
        let chosen = Access::from_file(&kubeconfig).ok().filter(|_| is_same_lab).and_then(|access| access.namespace());
        let site = home.store.sites()?.into_iter().find(|(site, _)| Some(site.namespace.as_str()) == lab_namespace);
        let conditions = site.map(|(site, _)| Conditions::of(&home.store, site.attempt)).transpose()?;
        let first = if conditions.is_some_and(|it| it.is_strict) { Some("default") } else { lab_namespace };
        access.write(&kubeconfig, chosen.as_deref().or(first))?;
        if !is_same_lab {
            write_private(&lab_file, lab_namespace.unwrap_or_default())?;
        }
        Ok(kubeconfig)
    }

    /// Holds the namespace of the lab that the learner's kubeconfig was last written for.
    pub fn lab_file(paths: &Paths) -> PathBuf {
        paths.home.join("shell/lab")
    }

    /// kubectl would otherwise keep it in the user's ~/.kube.
    pub fn cache(paths: &Paths) -> PathBuf {
        paths.home.join("kubectl-cache")
    }

    pub(super) async fn using(
        home: &Home,
        kubeconfig: &Path,
        more_programs: Option<&Path>,
        progress: &Progress,
    ) -> Result<Self> {
        let paths = &home.settings.paths;
        let program = provider::kubectl_for(paths, kubeconfig, progress).await?;
        let mut variables = vec![("KUBECONFIG", kubeconfig.into()), ("KUBECACHEDIR", Self::cache(paths).into())];
        let mut folders: Vec<PathBuf> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
        let helm = provider::found_helm(paths);
        let wanted = [more_programs, program.parent(), helm.as_deref().and_then(Path::parent)].into_iter().flatten();
        let missing: Vec<PathBuf> = wanted.map(Path::to_owned).filter(|folder| !folders.contains(folder)).collect();
        if !missing.is_empty() {
            folders.splice(0..0, missing);
            variables.push(("PATH", std::env::join_paths(folders).doing("put kubectl on PATH")?));
        }
        Ok(Self { program, variables })
    }
}
