//! What podlab's network clients share.

use std::net::IpAddr;

pub const USER_AGENT: &str = concat!("podlab/", env!("CARGO_PKG_VERSION"));

/// Whether the host of a URL is this machine, which no proxy could reach for podlab.
pub fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_only_begins_like_loopback_is_another_machine() {
        assert_eq!(["localhost", "127.0.0.1", "127.0.1.1", "[::1]"].map(is_loopback), [true; 4]);
        assert_eq!(["localhost.example", "127.0.0.1.example", "10.0.0.1", ""].map(is_loopback), [false; 4]);
    }
}
