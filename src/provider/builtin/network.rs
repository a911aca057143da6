//! Addresses and ports. The scripts in `guest/` use the same addresses.

use std::net::Ipv4Addr;
use std::ops::{Range, RangeInclusive};
use std::os::fd::{AsFd, OwnedFd};

use serde::{Deserialize, Serialize};
use tokio::net::TcpSocket;

use crate::error::{Doing, Error, Result};

/// Where a node finds the API server. QEMU relays it to the host's loopback.
pub const API_ADDRESS_IN_GUEST: &str = "10.0.2.100";
/// Where a node finds its registry.
pub const REGISTRY_IN_GUEST: &str = "10.0.2.101:5000";
pub const SERVICE_RANGE: &str = "10.96.0.0/16";
pub const API_SERVICE_ADDRESS: &str = "10.96.0.1";
/// These lie below the ports that the kernel gives to outgoing connections, any of which could otherwise take one that
/// a saved guest counts on.
const OWN_PORTS: Range<u16> = 20000..30000;

/// A node's address on the link between the two nodes.
pub fn node_address(number: u8) -> String {
    format!("192.168.77.{number}")
}

pub fn api_url(host: &str, port: u16) -> String {
    format!("https://{host}:{port}")
}

/// A port on loopback, which is the only place where the cluster listens.
///
/// While the socket is open, no other podlab takes the port for a free one. A process of the cluster can still listen
/// on it, since this socket does not.
pub struct ReservedPort {
    pub number: u16,
    pub socket: OwnedFd,
}

impl ReservedPort {
    /// The number 0 stands for any free port.
    pub fn new(number: u16) -> Result<Self> {
        if number != 0 {
            return Self::bind(number, true).doing(format!("take port {number}"));
        }
        let drawn = getrandom::u32().doing("find a free port")? as usize % OWN_PORTS.len();
        let free = OWN_PORTS.cycle().skip(drawn).take(OWN_PORTS.len()).find_map(|port| Self::bind(port, false).ok());
        free.ok_or_else(|| Error::environment(format!("no port of {OWN_PORTS:?} is free")))
    }

    /// With `shares`, a port is taken although it is reserved, or a connection of its last listener lingers.
    fn bind(number: u16, shares: bool) -> std::io::Result<Self> {
        let socket = TcpSocket::new_v4()?;
        socket.set_reuseaddr(shares)?;
        socket.bind((Ipv4Addr::LOCALHOST, number).into())?;
        socket.set_reuseaddr(true)?;
        Ok(Self { number, socket: socket.as_fd().try_clone_to_owned()? })
    }

    /// Reserves `port`, or changes it to a free one if another program has taken it.
    pub fn keep_or_move(port: &mut u16) -> Result<OwnedFd> {
        let reserved = Self::new(*port).or_else(|_| Self::new(0))?;
        *port = reserved.number;
        Ok(reserved.socket)
    }

    /// Connections wait on the socket until a process accepts them.
    pub fn listening(self) -> Result<OwnedFd> {
        let listener = TcpSocket::from_std_stream(self.socket.into()).listen(128).and_then(|it| it.into_std());
        listener.map(OwnedFd::from).doing(format!("listen on port {}", self.number))
    }
}

/// Every port of a cluster. A confinement cannot be widened later, so the second node's are there from the start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PortSet {
    pub api: u16,
    pub metrics: u16,
    pub kubelets: [u16; 2],
    pub shells: [u16; 2],
}

impl PortSet {
    pub fn each(&mut self) -> impl Iterator<Item = &mut u16> {
        [&mut self.api, &mut self.metrics].into_iter().chain(&mut self.kubelets).chain(&mut self.shells)
    }

    /// Reserves each port for as long as the sockets are kept. The default set takes any ports that are free.
    pub fn reserve(mut self) -> Result<(Self, Vec<OwnedFd>)> {
        let mut sockets = Vec::new();
        for port in self.each() {
            let reserved = ReservedPort::new(*port)?;
            *port = reserved.number;
            sockets.push(reserved.socket);
        }
        Ok((self, sockets))
    }
}

/// The ports from which the kernel chooses a free one.
pub fn automatic_ports() -> Result<RangeInclusive<u16>> {
    const SETTING: &str = "/proc/sys/net/ipv4/ip_local_port_range";
    let text = std::fs::read_to_string(SETTING).doing(format!("read {SETTING}"))?;
    match text.split_whitespace().flat_map(str::parse).collect::<Vec<u16>>()[..] {
        [first, last] => Ok(first..=last),
        _ => Err(Error::environment(format!("{SETTING} is not a range of ports"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn free_ports_differ_can_be_listened_on_and_are_none_that_a_connection_would_get() {
        let reserved: Vec<_> = (0..300).map(|_| ReservedPort::new(0).unwrap()).collect();

        let numbers: std::collections::HashSet<u16> = reserved.iter().map(|port| port.number).collect();
        assert_eq!(numbers.len(), 300);
        // Linux begins to hand ports out at 32768, unless it is told otherwise.
        assert!(numbers.iter().all(|number| *number < 32768));
        std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, reserved[0].number)).unwrap();
    }
}
