//! The environment in which kubectl and Helm reach one cluster and one namespace, and leave the user's settings alone.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use super::{Conditions, Home, Link};
use crate::cluster::Access;
use crate::error::{Doing, Result};
use crate::paths::{Paths, write_private};
use crate::progress::Progress;
use crate::provider::{self, Target};

/// The shells' start-up files read this, to follow a change of lab.
const FOLDER_FILE: &str = "shell/folder";

/// Each of Helm's places, below one folder. Helm derives most from the first three, unless the user has set them too.
const HELM_PLACES: [(&str, &str); 8] = [
    ("HELM_CONFIG_HOME", "config"),
    ("HELM_CACHE_HOME", "cache"),
    ("HELM_DATA_HOME", "data"),
    ("HELM_REPOSITORY_CONFIG", "config/repositories.yaml"),
    ("HELM_REGISTRY_CONFIG", "config/registry/config.json"),
    ("HELM_REPOSITORY_CACHE", "cache/repository"),
    ("HELM_CONTENT_CACHE", "cache/content"),
    ("HELM_PLUGINS", "data/plugins"),
];

/// With one of these, Helm would pass over the kubeconfig, or keep releases where no check looks. Empty means unset.
const HELM_OVERRIDES: [&str; 10] = [
    "HELM_DRIVER",
    "HELM_NAMESPACE",
    "HELM_KUBECONTEXT",
    "HELM_KUBEAPISERVER",
    "HELM_KUBECAFILE",
    "HELM_KUBETOKEN",
    "HELM_KUBEASUSER",
    "HELM_KUBEASGROUPS",
    "HELM_KUBETLS_SERVER_NAME",
    "HELM_KUBEINSECURE_SKIP_TLS_VERIFY",
];

#[derive(Debug, Clone)]
pub struct Kubectl {
    pub program: PathBuf,
    pub variables: Vec<(&'static str, OsString)>,
}

impl Kubectl {
    /// The learner's kubectl. Its kubeconfig is the same for every lab, so a shell that is open follows a reset.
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
        Self::in_shell(home, &kubeconfig, progress).await
    }

    /// As `for_learner`, with credentials that are not the cluster's own.
    pub async fn with_access(home: &Home, access: &Access, namespace: &str, progress: &Progress) -> Result<Self> {
        Self::in_shell(home, &Self::point_learner_at(home, access, Some(namespace))?, progress).await
    }

    /// A namespace that the learner has chosen with `kubectl config set-context` stays until the lab changes.
    pub fn point_learner_at(home: &Home, access: &Access, lab_namespace: Option<&str>) -> Result<PathBuf> {
        let kubeconfig = home.settings.paths.home.join("kubeconfig");
        let lab_file = Self::lab_file(&home.settings.paths);
        let is_same_lab =
            lab_namespace.is_some() && std::fs::read_to_string(&lab_file).ok().as_deref() == lab_namespace;
        let chosen = Access::from_file(&kubeconfig).ok().filter(|_| is_same_lab).and_then(|access| access.namespace());
        let site = home.store.sites()?.into_iter().find(|(site, _)| Some(site.namespace.as_str()) == lab_namespace);
        let folder = site.as_ref().map(|(site, _)| super::attempt::folder_of(home, site)).transpose()?;
        folder.iter().try_for_each(|folder| Self::point_shells_at(&home.settings.paths, folder))?;
        let conditions = site.map(|(site, _)| Conditions::of(&home.store, site.attempt)).transpose()?;
        let first = if conditions.is_some_and(|it| it.is_strict) { Some("default") } else { lab_namespace };
        access.write(&kubeconfig, chosen.as_deref().or(first))?;
        if !is_same_lab {
            write_private(&lab_file, lab_namespace.unwrap_or_default())?;
        }
        Ok(kubeconfig)
    }

    /// Has the learner's shells, open or not, work in this folder.
    pub fn point_shells_at(paths: &Paths, folder: &Path) -> Result<()> {
        if Self::shells_folder(paths).as_deref() == Some(folder) {
            return Ok(());
        }
        write_private(&paths.home.join(FOLDER_FILE), folder.as_os_str().as_encoded_bytes())
    }

    pub fn shells_folder(paths: &Paths) -> Option<PathBuf> {
        std::fs::read(paths.home.join(FOLDER_FILE)).ok().map(|bytes| OsString::from_vec(bytes).into())
    }

    /// The file that holds the namespace of the lab that the learner's kubeconfig was last written for.
    pub fn lab_file(paths: &Paths) -> PathBuf {
        paths.home.join("shell/lab")
    }

    /// The cache of kubectl and Helm's discovery, which they would otherwise keep in the user's ~/.kube.
    pub fn cache(paths: &Paths) -> PathBuf {
        paths.home.join("kubectl-cache")
    }

    async fn in_shell(home: &Home, kubeconfig: &Path, progress: &Progress) -> Result<Self> {
        Self::using(home, kubeconfig, &home.settings.paths.home.join("shell/helm"), None, progress).await
    }

    /// Helm keeps its repositories, logins and plugins in `helm_folder`.
    pub(super) async fn using(
        home: &Home,
        kubeconfig: &Path,
        helm_folder: &Path,
        more_programs: Option<&Path>,
        progress: &Progress,
    ) -> Result<Self> {
        let paths = &home.settings.paths;
        let program = provider::kubectl_for(paths, kubeconfig, progress).await?;
        let mut variables = vec![("KUBECONFIG", kubeconfig.into()), ("KUBECACHEDIR", Self::cache(paths).into())];
        variables.extend(HELM_PLACES.map(|(name, place)| (name, helm_folder.join(place).into())));
        variables.extend(HELM_OVERRIDES.map(|name| (name, OsString::new())));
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
