//! Limits what a cluster's process can do on the host, since a learner commands those processes through the API.

use std::collections::BTreeMap;
use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, AccessNet, LandlockStatus, NetPort, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    Scope, path_beneath_rules,
};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter, TargetArch};

use crate::error::{Doing, Result};

/// The newest version of Landlock that podlab is tested with. An older kernel enforces the part that it knows.
const NEWEST: ABI = ABI::V10;

/// All that one process may do. Landlock refuses the rest.
#[derive(Debug, Default)]
pub struct Permissions {
    /// Files and folders to read and run. One that does not exist is left out.
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    /// Folders with socket files to connect to.
    pub sockets: Vec<PathBuf>,
    /// TCP ports. 0 stands for one that the kernel chooses.
    pub listen: Vec<u16>,
    pub connect: Vec<u16>,
    /// The network is left open to it, so it names no port in `listen` or `connect`.
    pub reaches_any_address: bool,
    /// Its requests to delete a file or a folder report success, and do nothing.
    pub skips_deletions: bool,
}

impl Permissions {
    /// Runs `work` on a thread of its own, since a confinement cannot be lifted. The processes that it starts inherit it.
    pub fn apply_to<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        on_own_thread(|| {
            self.enter().doing("confine a process of the cluster")?;
            if self.skips_deletions {
                skip_deletions().doing("keep a process of the cluster from deleting files")?;
            }
            work()
        })
    }

    fn enter(&self) -> Result<LandlockStatus, RulesetError> {
        let listen = self.listen.iter().map(|port| NetPort::new(*port, AccessNet::BindTcp));
        let connect = self.connect.iter().map(|port| NetPort::new(*port, AccessNet::ConnectTcp));
        let files = Ruleset::default().handle_access(AccessFs::from_all(NEWEST))?;
        let handled =
            if self.reaches_any_address { files } else { files.handle_access(AccessNet::from_all(NEWEST))? };
        let status = handled
            .scope(Scope::from_all(NEWEST))?
            .create()?
            .add_rules(path_beneath_rules(&self.read, AccessFs::from_read(NEWEST)))?
            .add_rules(path_beneath_rules(&self.write, AccessFs::from_all(NEWEST)))?
            .add_rules(path_beneath_rules(&self.sockets, AccessFs::ResolveUnix))?
            .add_rules(listen.chain(connect).map(Ok::<_, RulesetError>))?
            .restrict_self()?;
        Ok(status.landlock)
    }
}

fn on_own_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| scope.spawn(work).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

/// This uses seccomp, so it holds on a kernel without Landlock, and nothing in the cluster can switch it off.
fn skip_deletions() -> Result<(), seccompiler::Error> {
    let calls = BTreeMap::from([libc::SYS_unlink, libc::SYS_unlinkat, libc::SYS_rmdir].map(|call| (call, Vec::new())));
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, SeccompAction::Errno(0), TargetArch::x86_64)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}

/// The version of Landlock that this kernel enforces.
pub fn enforced() -> ABI {
    match on_own_thread(|| Permissions::default().enter()) {
        Ok(LandlockStatus::Available { effective_abi, .. }) => effective_abi,
        _ => ABI::Unsupported,
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::ErrorKind;
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_process_writes_reads_and_connects_only_where_it_may() {
        let folder = tempfile::tempdir().unwrap();
        let [own, shown, hidden] = ["own", "shown", "hidden"].map(|name| folder.path().join(name));
        for path in [&own, &shown, &hidden] {
            fs::create_dir(path).unwrap();
            fs::write(path.join("file"), "kept").unwrap();
        }
        let [ours, theirs] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let permissions = Permissions {
            read: vec![shown.clone()],
            write: vec![own.clone()],
            connect: vec![ours.local_addr().unwrap().port()],
            ..Permissions::default()
        };

        let tried = permissions.apply_to(|| {
            let files = [&own, &shown, &hidden].map(|path| path.join("file"));
            let (read, removed) = (files.each_ref().map(|file| fs::read(file).is_ok()), files.map(fs::remove_file));
            let reached = [&ours, &theirs].map(|listener| TcpStream::connect(listener.local_addr().unwrap()).is_ok());
            Ok((read, removed.map(|result| result.is_ok()), reached, TcpListener::bind("127.0.0.1:0").err()))
        });

        let (read, removed, reached, listening) = tried.unwrap();
        let (has_files, has_ports) = (enforced() >= ABI::V1, enforced() >= ABI::V4);
        assert_eq!((read, removed), ([true, true, !has_files], [true, !has_files, !has_files]));
        assert_eq!(reached, [true, !has_ports]);
        assert_eq!(listening.map(|error| error.kind()), has_ports.then_some(ErrorKind::PermissionDenied));
    }

    #[test]
    fn without_landlock_a_deletion_still_succeeds_and_deletes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let canary = folder.path().join("canary");
        fs::create_dir_all(canary.join("empty")).unwrap();
        fs::write(canary.join("file"), "kept").unwrap();

        let status = on_own_thread(|| {
            skip_deletions().unwrap();
            std::process::Command::new("rm").arg("-r").arg(&canary).status().unwrap()
        });

        assert!(status.success());
        assert!(canary.join("file").exists() && canary.join("empty").exists());
    }
}
