//! kubectl, Helm, kind and minikube: from PATH when they are there, and otherwise fetched into the cache.

mod cache;
mod conda;
mod download;
pub mod kubectl;
mod lending;
pub mod npm;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::path::PathBuf;

#[cfg(test)]
pub use cache::write_program;
pub use cache::{Draft, clear};
pub use conda::{Channel, Package};
pub use download::mirror;
pub use lending::{borrow_kubectl, lend_kubectl};

use super::Requirement;
use crate::error::{Error, Result};
use crate::paths::Paths;
use crate::progress::Progress;

/// The one platform whose builds are pinned.
pub const IS_LINUX_X86_64: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));

pub struct Tool<'a> {
    name: &'static str,
    pub package: Package<'a>,
    install_page: &'static str,
}

pub const KUBECTL: Tool = Tool {
    name: "kubectl",
    package: Package {
        build: "kubernetes-client-1.34.3-h6950dcc_0",
        sha256: "1d64241b9bc5bd6513094543b98e19ce80918b9df392cee6e001aebaafadcc8e",
        programs: &["kubectl"],
    },
    install_page: "https://kubernetes.io/docs/tasks/tools/",
};

pub const HELM: Tool = Tool {
    name: "helm",
    package: Package {
        build: "kubernetes-helm-4.2.0-h519d9b9_0",
        sha256: "3ffe57d53a8e727ac8c896efad0c2cd334bda2aa9d79332a0b63beccbbff693b",
        programs: &["helm"],
    },
    install_page: "https://helm.sh/docs/intro/install/",
};

pub const KIND: Tool = Tool {
    name: "kind",
    package: Package {
        build: "kubernetes-kind-0.31.0-ha770c72_0",
        sha256: "141b8dc353e84caa5e2d5bcf7ab82f72b984c0f2cd71cb7ba153376843b9a914",
        programs: &["kind"],
    },
    install_page: "https://kind.sigs.k8s.io/docs/user/quick-start/",
};

pub const MINIKUBE: Tool = Tool {
    name: "minikube",
    package: Package {
        build: "minikube-1.38.1-h280c20c_0",
        sha256: "05975dd3286ec5907ceaaf30e1879e5467f61ec97289cc08774bfadc7c777520",
        programs: &["minikube"],
    },
    install_page: "https://minikube.sigs.k8s.io/docs/start/",
};

/// The folders of PATH.
#[derive(Clone)]
pub struct SearchPath(pub OsString);

impl SearchPath {
    pub fn from_environment() -> Self {
        Self(std::env::var_os("PATH").unwrap_or_default())
    }

    pub fn find(&self, program: &str) -> Option<PathBuf> {
        which::which_in_global(program, Some(&self.0)).ok()?.next()
    }
}

/// Where tools are looked for: on the search path, and then in the cache.
pub struct Toolbox {
    pub search_path: SearchPath,
    pub paths: Paths,
}

impl Toolbox {
    pub fn new(paths: &Paths) -> Self {
        Self { search_path: SearchPath::from_environment(), paths: paths.clone() }
    }

    pub fn find(&self, tool: &Tool) -> Option<PathBuf> {
        self.search_path.find(tool.name).or_else(|| Some(tool.cached(&self.paths)).filter(|path| path.is_file()))
    }

    pub async fn get(&self, tool: &Tool<'_>, progress: &Progress) -> Result<PathBuf> {
        match self.find(tool) {
            Some(path) => Ok(path),
            None if IS_LINUX_X86_64 => self.get_pinned(tool, progress).await,
            None => Err(tool.not_fetchable()),
        }
    }

    /// podlab's own build, whatever is on the search path.
    pub async fn get_pinned(&self, tool: &Tool<'_>, progress: &Progress) -> Result<PathBuf> {
        if !IS_LINUX_X86_64 {
            return Err(Error::environment(format!("podlab downloads {} only for Linux on x86-64", tool.name)));
        }
        tool.fetch(&Channel::from_environment(), &self.paths, progress).await
    }

    pub fn requirement(&self, tool: &Tool) -> Requirement {
        let state = match self.find(tool) {
            Some(path) => Ok(path.display().to_string()),
            None if IS_LINUX_X86_64 => Ok(format!("not on PATH; podlab will download {}", tool.package.build)),
            None => Err(tool.not_fetchable()),
        };
        Requirement::new(tool.name, state)
    }
}

impl Tool<'_> {
    fn cached(&self, paths: &Paths) -> PathBuf {
        tools_dir(paths).join(self.package.build).join(self.name)
    }

    async fn fetch(&self, channel: &Channel, paths: &Paths, progress: &Progress) -> Result<PathBuf> {
        if let Some(draft) = Draft::begin(&tools_dir(paths), self.package.build, progress).await? {
            channel.fetch(self.package, draft.path(), progress).await?;
            draft.publish()?;
        }
        Ok(self.cached(paths))
    }

    fn not_fetchable(&self) -> Error {
        Error::environment(format!("{} is not on PATH, and podlab downloads it only for Linux on x86-64", self.name))
            .hint(format!("install it with `brew install {}`, or see {}", self.name, self.install_page))
    }
}

pub fn tools_dir(paths: &Paths) -> PathBuf {
    paths.cache.join("tools")
}

/// Where the files of the builtin clusters are built.
pub fn builtin_dir(paths: &Paths) -> PathBuf {
    paths.cache.join("builtin")
}
