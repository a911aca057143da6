//! Where a class listens, and what its learners are told to connect to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, UdpSocket};
use std::path::{Path, PathBuf};

use crate::class::room::Class;
use crate::class::tls::Identity;
use crate::class::{Address, JoinCode};
use crate::error::{Doing, Error, Result};

const PORT: u16 = 8138;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Options {
    /// Where to listen, such as 0.0.0.0 for every network. Beyond loopback it uses TLS [default: 127.0.0.1:8138]
    #[arg(long, value_name = "IP[:PORT]")]
    listen: Option<Address>,
    /// The address to put in the join code, when learners reach this machine by another
    #[arg(long, value_name = "HOST[:PORT]")]
    advertise: Option<Address>,
    /// A certificate chain in PEM, in place of one that podlab makes
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
}

pub struct Opened {
    pub listener: TcpListener,
    pub identity: Option<Identity>,
    pub code: JoinCode,
    pub dashboard: String,
}

/// The address of the interface that leads out. Connecting a UDP socket only looks the route up, and sends nothing.
fn outward_address() -> Result<IpAddr> {
    let look_up = || -> std::io::Result<IpAddr> {
        let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, 0))?;
        socket.connect((Ipv4Addr::new(192, 0, 2, 1), 9))?;
        Ok(socket.local_addr()?.ip())
    };
    look_up().doing("find this machine's address").map_err(|error| error.hint("name it with --advertise HOST"))
}

fn bind(wanted: Option<&Address>, before: Option<SocketAddr>) -> Result<TcpListener> {
    let not_an_ip = |address| {
        Error::input(format!("--listen takes an IP address, and not `{address}`")).hint("give a name with --advertise")
    };
    let ip = wanted.map(|address| address.ip().ok_or_else(|| not_an_ip(address))).transpose()?;
    let ip = ip.or(before.map(|before| before.ip())).unwrap_or(Ipv4Addr::LOCALHOST.into());
    // Port 0 means any, and for a class under way the one that its learners know is the best.
    let port = match (wanted.and_then(|address| address.port), before) {
        (None | Some(0), Some(before)) => before.port(),
        (port, _) => port.unwrap_or(PORT),
    };
    let address = SocketAddr::new(ip, port);
    TcpListener::bind(address)
        .doing(format!("listen on {address}"))
        .map_err(|error| error.hint("choose another with --listen IP:PORT"))
}

/// What `options` leave out is as it was the last time that this class was served.
pub fn open(options: &Options, class: &mut Class, folder: &Path) -> Result<Opened> {
    let listening = &mut class.listening;
    let listener = bind(options.listen.as_ref(), listening.listen)?;
    let bound = listener.local_addr().doing("find the class's port")?;
    listening.listen = Some(bound);
    listening.advertise = options.advertise.clone().or(listening.advertise.take());
    if let Some((cert, key)) = options.cert.as_ref().zip(options.key.as_ref()) {
        let absolute = |path| std::path::absolute(path).doing("find the certificate");
        listening.certificate = Some((absolute(cert)?, absolute(key)?));
    }
    let mut address = match &listening.advertise {
        Some(address) => address.clone(),
        None => Address::of(if bound.ip().is_unspecified() { outward_address()? } else { bound.ip() }, None),
    };
    address.port.get_or_insert(bound.port());
    let identity = match &listening.certificate {
        Some((cert, key)) => Some(Identity::read(cert, key)?),
        None if bound.ip().is_loopback() && address.is_loopback() => None,
        None => Some(Identity::own(folder, &address.host)?),
    };
    let fingerprint = identity.as_ref().map(|identity| identity.fingerprint.clone());
    let code = JoinCode { address, secret: class.secret.clone(), fingerprint };
    let on_loopback = |ip| JoinCode { address: Address::of(ip, Some(bound.port())), fingerprint: None, ..code.clone() };
    let nearby = match bound.ip() {
        ip if ip.is_loopback() => on_loopback(ip),
        IpAddr::V4(Ipv4Addr::UNSPECIFIED) => on_loopback(Ipv4Addr::LOCALHOST.into()),
        IpAddr::V6(Ipv6Addr::UNSPECIFIED) => on_loopback(Ipv6Addr::LOCALHOST.into()),
        _ => code.clone(),
    };
    let dashboard = format!("{}/#key={}", nearby.origin(), class.instructor_key);
    listening.nearby = Some(nearby);
    Ok(Opened { listener, identity, code, dashboard })
}
