//! The TCP ports on which a pod listens, as its kernel lists them.

/// The second is missing where IPv6 is off, which makes `cat` fail after it has printed the first.
pub const LIST_SOCKETS: [&str; 3] = ["cat", "/proc/net/tcp", "/proc/net/tcp6"];
const LISTENING: &str = "0A";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Socket {
    pub port: u16,
    pub is_loopback: bool,
}

impl Socket {
    /// `None` if the output is not the kernel's table, as in an image with no `cat`.
    pub fn all_in(output: &str) -> Option<Vec<Self>> {
        let socket = |line: &str| {
            let [_, local, _, LISTENING, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
            let (address, port) = local.split_once(':')?;
            // Each four bytes are in little-endian order.
            let is_version_4 = address.len() == 8 || address.starts_with("0000000000000000FFFF0000");
            let is_loopback = is_version_4 && address.ends_with("7F") || address == "00000000000000000000000001000000";
            Some(Self { port: u16::from_str_radix(port, 16).ok()?, is_loopback })
        };
        output.contains("local_address").then(|| output.lines().filter_map(socket).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_listeners_count_and_loopback_is_told_in_both_families() {
        let table = "sl local_address rem_address st\n0: 0100007F:1F90 00000000:0000 0A 0\n1: 00000000:0050 00000000:0000 0A 0\n\
            2: 0A00F40A:0050 0B00F40A:9C40 01 0\n0: 00000000000000000000000001000000:0051 0:0 0A 0\ncat: no such file";
        let found: Vec<_> = Socket::all_in(table).unwrap().iter().map(|it| (it.port, it.is_loopback)).collect();
        assert_eq!(found, [(8080, true), (80, false), (81, true)]);
        assert_eq!(Socket::all_in("cat: not found"), None);
    }
}
