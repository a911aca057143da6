//! What the builtin cluster needs from this machine.

use std::fs;

use super::kvm;
use crate::error::{Error, Result};
use crate::provider::interface::{Requirement, USE_KIND};
use crate::provider::tools::SearchPath;

pub fn program(name: &str) -> Result<String> {
    which::which(name).map(|path| path.display().to_string()).map_err(|_| {
        Error::environment(format!("the builtin cluster is unsupported without {name}, which Debian and Ubuntu have"))
            .hint(USE_KIND)
    })
}

/// The programs that fetch and unpack Debian's packages.
pub const BUILD_PROGRAMS: [&str; 3] = ["apt-get", "apt-cache", "dpkg-deb"];

pub fn can_be_built(search_path: &SearchPath) -> bool {
    BUILD_PROGRAMS.iter().all(|name| search_path.find(name).is_some())
}

pub fn build_requirements() -> Vec<Requirement> {
    BUILD_PROGRAMS.map(|name| Requirement::new(name, program(name))).into()
}

/// Describes all of this machine that a guest's CPU depends on.
pub fn cpu() -> String {
    let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let first = |key| cpuinfo.lines().find(|line| line.starts_with(key));
    format!("{:?}", (kvm::is_used(), std::thread::available_parallelism().ok(), first("model name"), first("flags")))
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// How many programs have wanted each CPU over the last minute, and at least one.
pub fn slowdown() -> f64 {
    let load = fs::read_to_string("/proc/loadavg").ok().and_then(|text| text.split(' ').next()?.parse::<f64>().ok());
    (load.unwrap_or_default() / cores() as f64).max(1.0)
}
