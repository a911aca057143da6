//! Addresses and ports. The scripts in `guest/` use the same addresses.

use std::net::{Ipv4Addr, TcpListener};

use crate::error::{Doing, Result};

/// Where a node finds the API server. QEMU relays it to the host's loopback.
pub const API_ADDRESS_IN_GUEST: &str = "10.0.2.100";
pub const SERVICE_RANGE: &str = "10.96.0.0/16";
pub const API_SERVICE_ADDRESS: &str = "10.96.0.1";

/// On the link between the two nodes.
pub fn node_address(number: u8) -> String {
    format!("192.168.77.{number}")
}

pub fn api_url(host: &str, port: u16) -> String {
    format!("https://{host}:{port}")
}

/// Ports on loopback, which is the only place where the cluster listens.
pub fn free_ports<const COUNT: usize>() -> Result<[u16; COUNT]> {
    let (mut ports, mut held) = ([0; COUNT], Vec::new());
    for port in &mut ports {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).doing("find a free port")?;
        *port = listener.local_addr().doing("find a free port")?.port();
        // All are held at once, so that they differ.
        held.push(listener);
    }
    Ok(ports)
}
