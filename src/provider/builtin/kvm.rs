//! Whether the machines run on this computer's own CPU, through KVM, or on an emulated one.

use std::ffi::{CStr, CString};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

use kvm_ioctls::Kvm;

use crate::error::{Error, Result};
use crate::paths::{Paths, write_private};
use crate::progress::Progress;

pub const DEVICE: &str = "/dev/kvm";
/// With these, QEMU reports a guest that KVM cannot run. It then stays alive, and the guest stands still.
const FAILURES: [&str; 2] = ["KVM: entry failed", "KVM internal error"];

static IS_USED: LazyLock<AtomicBool> = LazyLock::new(|| why_unused().is_none().into());

pub fn is_used() -> bool {
    IS_USED.load(Ordering::Relaxed)
}

/// This file is there once a cluster has failed to start with KVM, and has started without.
fn failure_mark(paths: &Paths) -> PathBuf {
    paths.home.join("clusters/kvm-failed")
}

/// Some virtual machines offer the device on a CPU that cannot run guests, so both are checked.
pub fn why_unused() -> Option<String> {
    if std::env::var_os("PODLAB_NO_KVM").is_some_and(|value| !value.is_empty()) {
        return Some("PODLAB_NO_KVM is set".to_owned());
    }
    if let Some(mark) = Paths::from_environment().ok().map(|paths| failure_mark(&paths)).filter(|mark| mark.exists()) {
        return Some(format!("a cluster failed to start with KVM. Delete {} to try it again", mark.display()));
    }
    let is_usable = fs::read_to_string("/proc/cpuinfo").is_ok_and(|cpuinfo| can_run_guests(&cpuinfo))
        && CString::new(DEVICE).is_ok_and(|device| makes_machines(&device));
    (!is_usable).then(|| "KVM is not usable here".to_owned())
}

/// Whether QEMU's log says that KVM has given its guest up.
pub fn has_failed(log: &Path) -> bool {
    is_used() && fs::read_to_string(log).is_ok_and(|log| FAILURES.iter().any(|failure| log.contains(failure)))
}

/// Runs `start`, which leaves nothing behind when it fails. If it fails with KVM, it runs again without.
pub async fn or_else_emulated<T, F>(paths: &Paths, start: impl Fn() -> F, progress: &Progress) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    with_fallback(&IS_USED, &failure_mark(paths), start, progress).await
}

/// Whether a node's QEMU ended or halted, or its guest never came up. Any other failure may well pass by itself.
fn may_be_the_cause(error: &Error) -> bool {
    let signs = ["node exited", "node2 exited", "is still booting", "no node is Ready"];
    signs.iter().any(|sign| error.cause.contains(sign))
}

async fn with_fallback<T, F>(is_used: &AtomicBool, mark: &Path, start: impl Fn() -> F, progress: &Progress) -> Result<T>
where
    F: Future<Output = Result<T>>,
{
    let error = match start().await {
        Err(error) if may_be_the_cause(&error) && is_used.swap(false, Ordering::Relaxed) => error,
        started => return started,
    };
    progress.note(format!("Trying an emulated CPU, since the start with KVM failed: {error}"));
    // A second failure shows that KVM was not the cause.
    let started = start().await.inspect_err(|_| is_used.store(true, Ordering::Relaxed))?;
    write_private(mark, "").map(|()| started)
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

    #[tokio::test]
    async fn kvm_is_given_up_only_if_a_start_fails_with_it_and_works_without() {
        // Whether KVM is there, and whether a start works with it and without; then its tries, and whether KVM is kept.
        for (has_kvm, works, tries, is_kept) in [
            (true, [true, true], 1, true),
            (true, [false, true], 2, false),
            (true, [false, false], 2, true),
            (false, [true, false], 1, false),
        ] {
            let folder = tempfile::tempdir().unwrap();
            let (is_used, mark, count) =
                (AtomicBool::new(has_kvm), folder.path().join("mark"), std::cell::Cell::new(0));
            let start = || async {
                count.set(count.get() + 1);
                if works[usize::from(!is_used.load(Ordering::Relaxed))] {
                    Ok(())
                } else {
                    Err(Error::environment("node exited"))
                }
            };

            let started = with_fallback(&is_used, &mark, start, &Progress::silent()).await;

            assert_eq!((started.is_ok(), count.get()), (works[1], tries));
            assert_eq!((is_used.into_inner(), mark.exists()), (is_kept, has_kvm && !is_kept));
        }
    }

    #[tokio::test]
    async fn a_failure_of_another_kind_does_not_cost_the_user_kvm() {
        let is_used = AtomicBool::new(true);
        let start = || async { Err::<(), _>(Error::environment("etcd exited")) };
        let progress = Progress::new(|update| panic!("{update:?}"));

        with_fallback(&is_used, Path::new("/nowhere"), start, &progress).await.unwrap_err();

        assert!(is_used.into_inner());
    }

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
