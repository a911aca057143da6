//! kubectl, Helm, kind and minikube: from PATH when they are there, and otherwise fetched into the cache.

mod cache;
mod conda;
mod download;
pub mod kubectl;
mod lending;
pub mod npm;
#[cfg(test)]
mod tests;
mod upstream;

use std::ffi::OsString;
use std::path::PathBuf;

#[cfg(test)]
pub use cache::write_program;
pub use cache::{Draft, clear};
pub use conda::{Channel, Package};
pub use lending::{borrow_kubectl, lend_kubectl};
pub use upstream::{Release, origin};

use super::Requirement;
use crate::error::{Error, Result};
use crate::paths::Paths;
use crate::progress::Progress;

/// On this platform the tools come from conda-forge, and on the others from their makers.
pub const IS_LINUX_X86_64: bool = cfg!(all(target_os = "linux", target_arch = "x86_64"));

pub struct Tool<'a> {
    name: &'static str,
    pub package: Package<'a>,
    release: Release<'a>,
    install_page: &'static str,
}

pub const KUBECTL: Tool = Tool {
    name: "kubectl",
    package: Package {
        build: "kubernetes-client-1.34.3-h6950dcc_0",
        sha256: "1d64241b9bc5bd6513094543b98e19ce80918b9df392cee6e001aebaafadcc8e",
        programs: &["kubectl"],
    },
    release: Release {
        address: "dl.k8s.io/release/v1.34.3/bin/{os}/{arch}/kubectl",
        sums: &[
            ("darwin-arm64", "e51367d2107d605f4edd7c2fb25897b0c0695a7de1a9f9d04cd6c9356b890b14"),
            ("darwin-amd64", "657afbd0e653c4ce3af1b5a645a4eaba282cf8eb2bcda7191ff60866e50e4d7f"),
            ("linux-arm64", "46913a7aa0327f6cc2e1cc2775d53c4a2af5e52f7fd8dacbfbfd098e757f19e9"),
        ],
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
    release: Release {
        address: "get.helm.sh/helm-v4.2.0-{os}-{arch}.tar.gz",
        sums: &[
            ("darwin-arm64", "f13f959015447b6bc309f9fd506509926543988a39035c088b52522ec95e2acb"),
            ("darwin-amd64", "1376ea697140e4db316736e760d5a47d12afc1524dce704476ef06fd7fdeddc6"),
            ("linux-arm64", "1f8de130dfbd04de64978e7b852a7a547be1404956a366608276d2520b678670"),
        ],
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
    release: Release {
        address: "github.com/kubernetes-sigs/kind/releases/download/v0.31.0/kind-{os}-{arch}",
        sums: &[
            ("darwin-arm64", "88bf554fe9da6311c9f8c2d082613c002911a476f6b5090e9420b35d84e70c5c"),
            ("darwin-amd64", "a8b3cf77b2ad77aec5bf710d1a2589d9117576132af812885cad41e9dede4d4e"),
            ("linux-arm64", "8e1014e87c34901cc422a1445866835d1e666f2a61301c27e722bdeab5a1f7e4"),
        ],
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
    release: Release {
        address: "github.com/kubernetes/minikube/releases/download/v1.38.1/minikube-{os}-{arch}",
        sums: &[
            ("darwin-arm64", "f9b0c70bb7daf38c683c0b6e46dc1b612600247ae826bf74576807746a919ee8"),
            ("darwin-amd64", "db11dffba835609988e4e98c3a91a38653ce66ddfa8ea3aaea92d87c54a0a348"),
            ("linux-arm64", "a0b8a1ebfc8c07a247271d8df98ac0ddd7c8c855b601d402463e2e50c08c6bab"),
        ],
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
            None => self.get_pinned(tool, progress).await,
        }
    }

    /// podlab's own build, whatever is on the search path.
    pub async fn get_pinned(&self, tool: &Tool<'_>, progress: &Progress) -> Result<PathBuf> {
        tool.fetch(&Channel::from_environment(), &self.paths, progress).await
    }

    pub fn requirement(&self, tool: &Tool) -> Requirement {
        let state = match self.find(tool) {
            Some(path) => Ok(path.display().to_string()),
            None => tool.require_build().map(|()| "not on PATH; podlab will download it".to_owned()),
        };
        Requirement::new(tool.name, state)
    }
}

impl Tool<'_> {
    fn cached(&self, paths: &Paths) -> PathBuf {
        tools_dir(paths).join(self.package.build).join(self.name)
    }

    async fn fetch(&self, channel: &Channel, paths: &Paths, progress: &Progress) -> Result<PathBuf> {
        self.require_build()?;
        if let Some(draft) = Draft::begin(&tools_dir(paths), self.package.build, progress).await? {
            if IS_LINUX_X86_64 {
                channel.fetch(self.package, draft.path(), progress).await?;
            } else {
                self.release
                    .fetch(&origin(), &upstream::own_platform(), &draft.path().join(self.name), progress)
                    .await?;
            }
            draft.publish()?;
        }
        Ok(self.cached(paths))
    }

    fn require_build(&self) -> Result<()> {
        let platform = upstream::own_platform();
        if IS_LINUX_X86_64 || self.release.sum(&platform).is_some() {
            return Ok(());
        }
        Err(Error::environment(format!("podlab cannot download {} for {platform}", self.name))
            .hint(format!("put it on PATH: {}", self.install_page)))
    }
}

pub fn tools_dir(paths: &Paths) -> PathBuf {
    paths.cache.join("tools")
}

/// Where the files of the builtin clusters are built.
pub fn builtin_dir(paths: &Paths) -> PathBuf {
    paths.cache.join("builtin")
}
