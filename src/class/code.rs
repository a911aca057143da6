//! The join code: `v1/HOST:PORT/SECRET`, and then `/FINGERPRINT` when the server uses TLS.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::error::Error;

const VERSION: &str = "v1";
pub const SECRET_BYTES: usize = 6;
/// Of SHA-256. Forging another certificate with the same start would take 2^128 tries.
pub const FINGERPRINT_BYTES: usize = 16;

/// A host, and perhaps a port. An IPv6 host keeps its brackets.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    pub host: String,
    pub port: Option<u16>,
}

impl Address {
    pub fn of(ip: IpAddr, port: Option<u16>) -> Self {
        Self { host: if ip.is_ipv6() { format!("[{ip}]") } else { ip.to_string() }, port }
    }

    pub fn ip(&self) -> Option<IpAddr> {
        if self.host == "localhost" {
            return Some(std::net::Ipv4Addr::LOCALHOST.into());
        }
        self.host.trim_matches(['[', ']']).parse().ok()
    }

    pub fn is_loopback(&self) -> bool {
        self.ip().is_some_and(|ip| ip.is_loopback())
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if let Ok(ip) = text.parse() {
            return Ok(Self::of(ip, None));
        }
        let (host, port) = match text.rsplit_once(':').filter(|_| !text.ends_with(']')) {
            Some((host, port)) => (host, Some(port.parse().map_err(|_| "a port is a number up to 65535")?)),
            None => (text, None),
        };
        let bracketed = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let is_name =
            (1..=253).contains(&host.len()) && host.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
        if !is_name && bracketed.is_none_or(|ip| ip.parse::<std::net::Ipv6Addr>().is_err()) {
            return Err("expected HOST or HOST:PORT, such as 192.168.1.20:8138".to_owned());
        }
        Ok(Self { host: host.to_ascii_lowercase(), port })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.host)?;
        self.port.map_or(Ok(()), |port| write!(f, ":{port}"))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct JoinCode {
    pub address: Address,
    pub secret: String,
    pub fingerprint: Option<String>,
}

impl JoinCode {
    pub fn origin(&self) -> String {
        format!("{}://{}", if self.fingerprint.is_some() { "https" } else { "http" }, self.address)
    }
}

impl fmt::Display for JoinCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{VERSION}/{}/{}", self.address, self.secret)?;
        self.fingerprint.as_ref().map_or(Ok(()), |fingerprint| write!(f, "/{fingerprint}"))
    }
}

impl FromStr for JoinCode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let bad = |why: &str| {
            Error::input(format!("that is not a join code: {why}"))
                .hint("copy the whole of it from the instructor's screen")
        };
        let hex_of = |text: &str, bytes: usize, what: &str| match hex::decode(text) {
            Ok(decoded) if decoded.len() == bytes => Ok(text.to_owned()),
            _ => Err(bad(&format!("its {what} should have {} characters, from 0 to 9 and a to f", 2 * bytes))),
        };
        let text = text.trim().to_ascii_lowercase();
        let (address, secret, fingerprint) = match text.split('/').collect::<Vec<_>>()[..] {
            [VERSION, address, secret] => (address, secret, None),
            [VERSION, address, secret, fingerprint] => (address, secret, Some(fingerprint)),
            [version, _, ..] if version.strip_prefix('v').is_some_and(|n| n.parse().is_ok_and(|n: u32| n > 1)) => {
                return Err(Error::input("this join code is from a newer podlab").hint("upgrade podlab"));
            }
            _ => return Err(bad("one looks like v1/HOST:PORT/SECRET")),
        };
        let code = Self {
            address: address.parse().map_err(|why: String| bad(&why))?,
            secret: hex_of(secret, SECRET_BYTES, "secret")?,
            fingerprint: fingerprint.map(|text| hex_of(text, FINGERPRINT_BYTES, "fingerprint")).transpose()?,
        };
        match code {
            Self { address: Address { port: None, .. }, .. } => Err(bad("it names no port")),
            // A code that was cut short must not turn into a class without encryption.
            Self { fingerprint: None, .. } if !code.address.is_loopback() => Err(bad("its last part is missing")),
            code => Ok(code),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn refusal(text: &str) -> String {
        text.parse::<JoinCode>().unwrap_err().cause
    }

    #[test]
    fn a_code_without_its_fingerprint_is_good_only_on_loopback() {
        assert!("v1/127.0.0.1:8138/0123456789AB ".parse::<JoinCode>().is_ok());
        assert!(refusal("v1/192.168.1.20:8138/0123456789ab").contains("last part is missing"));
        assert!(refusal("v1/192.168.1.20:8138/0123456789ab/3fa9").contains("32 characters"));
    }

    #[test]
    fn a_later_version_asks_for_an_upgrade() {
        assert!(refusal("v2/anything").contains("newer podlab"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_code_reads_back_as_it_was_written(
            host in prop_oneof!["[a-z][a-z0-9.-]{0,30}", any::<IpAddr>().prop_map(|ip| Address::of(ip, None).host)],
            port: u16, secret in "[0-9a-f]{12}", fingerprint in "[0-9a-f]{32}",
        ) {
            let code = JoinCode { address: Address { host, port: Some(port) }, secret, fingerprint: Some(fingerprint) };
            prop_assert_eq!(code.to_string().parse::<JoinCode>().unwrap(), code);
        }

        #[test]
        fn no_address_can_smuggle_anything_into_a_url(address in "[a-c0-9:@?#\\[\\]\\\\. é]{0,12}(:80)?") {
            if let Ok(code) = format!("v1/{address}/0123456789ab/{}", "0".repeat(32)).parse::<JoinCode>() {
                prop_assert!(!code.origin().contains(['@', '?', '#', '\\', ' ', 'é']));
            }
        }

        #[test]
        fn anything_else_is_refused_with_a_next_step(text in "(v1/)?\\PC{0,40}") {
            prop_assert!(!text.parse::<JoinCode>().unwrap_err().hints.is_empty());
        }
    }
}
