//! What podlab's network clients share.

use std::net::IpAddr;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};

pub const USER_AGENT: &str = concat!("podlab/", env!("CARGO_PKG_VERSION"));

pub const OFFLINE_VARIABLE: &str = "PODLAB_OFFLINE";

static IS_OFFLINE: AtomicBool = AtomicBool::new(false);

/// From now on, this process fetches nothing.
pub fn go_offline() {
    IS_OFFLINE.store(true, Ordering::Relaxed);
}

pub fn is_offline() -> bool {
    IS_OFFLINE.load(Ordering::Relaxed)
}

/// Comes before every download. `activity` completes the words "podlab would have to".
pub fn require_online(activity: &str) -> Result<()> {
    if !is_offline() {
        return Ok(());
    }
    Err(Error::environment(format!("podlab is offline, and would have to {activity}"))
        .hint(format!("run this once without --offline and {OFFLINE_VARIABLE}")))
}

/// The address that the user has put in `variable`, or else `usual`. It has no slash at its end.
pub fn mirror(variable: &str, usual: &str) -> String {
    let chosen = std::env::var(variable).ok().filter(|url| !url.is_empty());
    chosen.as_deref().unwrap_or(usual).trim_end_matches('/').to_owned()
}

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
