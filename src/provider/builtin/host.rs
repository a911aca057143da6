//! What the builtin cluster needs from this machine.

use std::ffi::{CStr, CString};
use std::fs;
use std::sync::LazyLock;

use kvm_ioctls::Kvm;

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

pub const KVM_DEVICE: &str = "/dev/kvm";

pub fn is_kvm_off() -> bool {
    std::env::var_os("PODLAB_NO_KVM").is_some_and(|value| !value.is_empty())
}

/// Some virtual machines offer the device on a CPU that cannot run guests, so both are checked.
pub fn has_kvm() -> bool {
    static USABLE: LazyLock<bool> = LazyLock::new(|| {
        !is_kvm_off()
            && fs::read_to_string("/proc/cpuinfo").is_ok_and(|cpuinfo| can_run_guests(&cpuinfo))
            && CString::new(KVM_DEVICE).is_ok_and(|device| makes_machines(&device))
    });
    *USABLE
}

/// Describes all of this machine that a guest's CPU depends on.
pub fn cpu() -> String {
    let cpuinfo = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let first = |key| cpuinfo.lines().find(|line| line.starts_with(key));
    format!("{:?}", (has_kvm(), std::thread::available_parallelism().ok(), first("model name"), first("flags")))
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// How many programs have wanted each CPU over the last minute, and at least one.
pub fn slowdown() -> f64 {
    let load = fs::read_to_string("/proc/loadavg").ok().and_then(|text| text.split(' ').next()?.parse::<f64>().ok());
    (load.unwrap_or_default() / cores() as f64).max(1.0)
}

/// While another hypervisor such as VirtualBox has the CPU, the device opens, and only making a machine fails.
fn makes_machines(device: &CStr) -> bool {
    Kvm::new_with_path(device).and_then(|kvm| kvm.create_vm()).is_ok()
}

fn can_run_guests(cpuinfo: &str) -> bool {
    let flags = cpuinfo.lines().filter(|line| line.starts_with("flags"));
    flags.flat_map(str::split_whitespace).any(|flag| matches!(flag, "vmx" | "svm"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_device_that_opens_and_makes_no_machine_is_not_used() {
        assert!(Kvm::new_with_path(c"/dev/null").is_ok());
        assert!(!makes_machines(c"/dev/null"));
    }

    #[test]
    fn only_a_whole_vmx_or_svm_flag_counts() {
        assert!(can_run_guests("processor\t: 0\nflags\t\t: fpu vmx sse\n"));
        assert!(can_run_guests("flags\t\t: fpu svm\n"));
        assert!(!can_run_guests("model name\t: vmx\nflags\t\t: fpu svm_lock hypervisor\n"));
    }
}
