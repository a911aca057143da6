//! What the confinement leaves open on a given kernel, in the words of `doctor`.

use landlock::ABI;

use crate::error::Error;
use crate::provider::Requirement;

/// `landlock` is the version that the kernel enforces.
pub fn protections(landlock: ABI) -> [Requirement; 2] {
    let files = if landlock >= ABI::V1 {
        let open = [(ABI::V3, "truncating a file"), (ABI::V9, "connecting to a socket file")];
        Ok(format!("each process of the cluster writes only its own state{}", still_open(landlock, &[], &open)))
    } else {
        Err(Error::environment(
            "this kernel has no Landlock, so the cluster's processes can read and write whatever you can. \
             Releasing a volume still deletes nothing of yours",
        )
        .hint("Linux 5.13 and later confine files, when `landlock` is among the kernel's security modules"))
    };
    let ports = if landlock >= ABI::V4 {
        let always = ["the same port numbers on other machines", "automatic ports, for QEMU itself and not its node"];
        let open = [(ABI::V6, "abstract sockets and signals"), (ABI::V10, "UDP, such as a name lookup for a webhook")];
        Ok(format!("the cluster connects only to its own TCP ports{}", still_open(landlock, &always, &open)))
    } else {
        Err(Error::environment(
            "this kernel cannot confine ports, so a webhook, an APIService or a proxy request can make the API server \
             call any port here or on your network. The nodes are still sealed",
        )
        .hint("Linux 6.7 and later confine ports"))
    };
    [Requirement::optional("your files", files), Requirement::optional("your ports", ports)]
}

/// `closed_since` pairs each opening with the version of Landlock that closes it.
fn still_open(landlock: ABI, always: &[&str], closed_since: &[(ABI, &str)]) -> String {
    let here = closed_since.iter().filter(|(version, _)| landlock < *version).map(|(_, opening)| opening);
    match crate::text::joined(always.iter().chain(here), "; ") {
        open if open.is_empty() => open,
        open => format!(". Still open: {open}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_is_told_what_it_leaves_open() {
        let enforced = |landlock| protections(landlock).map(|protection| protection.state.is_ok());
        assert_eq!([ABI::Unsupported, ABI::V3, ABI::V4].map(enforced), [[false, false], [true, false], [true, true]]);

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
        assert!(said(ABI::V10).contains("other machines"));
    }
}
