//! What the confinement leaves open on a given kernel, in the words of `doctor`.

use landlock::ABI;

use crate::error::Error;
use crate::provider::Requirement;

/// `landlock` is the version that the kernel enforces.
pub fn protections(landlock: ABI) -> [Requirement; 2] {
    let files = if landlock >= ABI::V1 {
        let open = [(ABI::V3, "truncating a file"), (ABI::V9, "connecting to a socket file")];
        let confined = "each process of the cluster writes only its own state";
        Ok(match openings(landlock, &[], &open) {
            open if open.is_empty() => confined.to_owned(),
            open => format!("{confined}. Still open: {open}"),
        })
    } else {
        Err(Error::environment(
            "this kernel has no Landlock, so the cluster's processes can read and write whatever you can. \
             Releasing a volume still deletes nothing of yours",
        )
        .hint("Linux 5.13 and later confine files, when `landlock` is among the kernel's security modules"))
    };
    let always = ["automatic ports, for QEMU itself and not its node"];
    let open = [(ABI::V4, "any port"), (ABI::V6, "abstract sockets and signals"), (ABI::V10, "UDP")];
    let ports = Ok(format!(
        "webhooks, APIServices and proxy requests are called from inside node1, which is sealed. \
         Open only to a process of the cluster that has been broken into: {}",
        openings(landlock, &always, &open)
    ));
    [Requirement::optional("your files", files), Requirement::optional("your ports", ports)]
}

/// `closed_since` pairs each opening with the version of Landlock that closes it.
fn openings(landlock: ABI, always: &[&str], closed_since: &[(ABI, &str)]) -> String {
    let here = closed_since.iter().filter(|(version, _)| landlock < *version).map(|(_, opening)| opening);
    crate::text::joined(always.iter().chain(here), "; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_is_told_what_it_leaves_open() {
        let enforced = |landlock| protections(landlock).map(|protection| protection.state.is_ok());
        assert_eq!([ABI::Unsupported, ABI::V3, ABI::V4].map(enforced), [[false, true], [true, true], [true, true]]);

        let said = |landlock| {
            protections(landlock).map(|protection| protection.state.unwrap_or_else(|open| open.cause)).concat()
        };
        for (opening, last_version, closed_by) in [
            ("read and write whatever you can", ABI::Unsupported, ABI::V1),
            ("truncating", ABI::V2, ABI::V3),
            ("any port", ABI::V3, ABI::V4),
            ("signals", ABI::V5, ABI::V6),
            ("socket file", ABI::V8, ABI::V9),
            ("UDP", ABI::V9, ABI::V10),
        ] {
            assert!(said(last_version).contains(opening) && !said(closed_by).contains(opening), "{opening}");
        }
    }
}
