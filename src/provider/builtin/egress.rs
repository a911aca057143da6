//! Makes the API server's outgoing connections for it, since any object can name the address of one.
//!
//! The API server asks for each by HTTP CONNECT, on a socket file. Only the kubelets and the metrics API are called on
//! the host. Every other connection is made from inside the first node, which reaches the cluster and nothing else.

use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpStream, UnixListener, UnixStream};
use tokio::process::Child;
use tokio::sync::Semaphore;

use super::daemons::Role;
use super::network::PortSet;
use super::node::FIRST;
use super::shell;
use crate::error::{Doing, Result};
use crate::paths::remove_file;
use crate::text::{printable, shell_word};

/// The socket's folder, in that of podlab's controllers.
pub const FOLDER: &str = "egress";
const SOCKET: &str = "egress/socket";
const DIAL: &str = include_str!("dial.sh");
const DIAL_LIMIT: Duration = Duration::from_secs(30);
const LONGEST_LINE: u64 = 1024;
/// A node's SSH server drops a sixth client that has yet to log in, and podlab's own shells need room too.
const LOGINS_AT_ONCE: usize = 3;

/// The API server's `--egress-selector-config-file`.
pub fn configuration() -> String {
    let socket = Role::Addons.folder(Path::new("..")).join(SOCKET);
    include_str!("egress.yaml").replace("$SOCKET", &socket.to_string_lossy())
}

#[derive(Debug, PartialEq, Eq)]
enum Route<'a> {
    OnHost(u16),
    FromNode { host: &'a str, port: u16 },
}

impl<'a> Route<'a> {
    fn of(request: &'a str, ports: PortSet) -> Option<Self> {
        let (host, port) = request.strip_prefix("CONNECT ")?.split(' ').next()?.rsplit_once(':')?;
        let port = port.parse().ok()?;
        if host == "127.0.0.1" && (ports.kubelets.contains(&port) || port == ports.metrics) {
            return Some(Self::OnHost(port));
        }
        let is_plain = host.chars().all(|c| c.is_ascii_alphanumeric() || c == '.' || c == '-');
        (is_plain && !host.is_empty()).then_some(Self::FromNode { host, port })
    }
}

trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

struct Connection {
    stream: Box<dyn Stream>,
    /// The SSH client that carries it, which ends when this is dropped.
    carrier: Option<Child>,
}

struct Proxy {
    /// The folder with the keys to the nodes' shells.
    keys: PathBuf,
    ports: PortSet,
    logins: Semaphore,
}

/// Runs in the folder of podlab's controllers. It returns only with an error.
pub async fn serve(keys: PathBuf, ports: PortSet) -> Result<()> {
    remove_file(Path::new(SOCKET))?;
    let listener = UnixListener::bind(SOCKET).doing("listen for the API server's connections")?;
    let proxy = Arc::new(Proxy { keys, ports, logins: Semaphore::new(LOGINS_AT_ONCE) });
    loop {
        let (client, _) = listener.accept().await.doing("take a connection of the API server's")?;
        let proxy = proxy.clone();
        // A connection that fails concerns only the API server, which reports it.
        tokio::spawn(async move { proxy.tunnel(client).await.ok() });
    }
}

async fn read_line(stream: impl AsyncBufRead + Unpin) -> io::Result<String> {
    let mut line = String::new();
    stream.take(LONGEST_LINE).read_line(&mut line).await?;
    if line.ends_with('\n') { Ok(line.trim_end().to_owned()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

impl Proxy {
    async fn tunnel(&self, client: UnixStream) -> io::Result<()> {
        let mut client = BufReader::new(client);
        let request = read_line(&mut client).await?;
        while !read_line(&mut client).await?.is_empty() {}
        let dialled = tokio::time::timeout(DIAL_LIMIT, self.dial(&request)).await;
        match dialled.unwrap_or_else(|_| Err(io::ErrorKind::TimedOut.into())) {
            Ok(Connection { stream, carrier: _carrier }) => {
                client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
                let (mut from_client, mut to_client) = tokio::io::split(client);
                let (mut from_server, mut to_server) = tokio::io::split(stream);
                // A pipe cannot be half closed, and neither side needs that.
                tokio::select! {
                    sent = tokio::io::copy(&mut from_client, &mut to_server) => sent.map(drop),
                    received = tokio::io::copy(&mut from_server, &mut to_client) => received.map(drop),
                }
            }
            // The API server puts the status line into its own error.
            Err(error) => {
                let reason = printable(&error.to_string());
                client.write_all(format!("HTTP/1.1 502 {reason}\r\nContent-Length: 0\r\n\r\n").as_bytes()).await
            }
        }
    }

    async fn dial(&self, request: &str) -> io::Result<Connection> {
        match Route::of(request, self.ports).ok_or_else(|| io::Error::other("that is no IPv4 address or name"))? {
            Route::OnHost(port) => {
                let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
                stream.set_nodelay(true)?;
                Ok(Connection { stream: Box::new(stream), carrier: None })
            }
            Route::FromNode { host, port } => self.dial_from_node(host, port).await,
        }
    }

    async fn dial_from_node(&self, host: &str, port: u16) -> io::Result<Connection> {
        let script = format!("exec bash -c {} dial {host} {port}", shell_word(DIAL));
        let command = shell::command(&self.keys, self.ports.shells[FIRST.index()], &script, false);
        let mut command = tokio::process::Command::from(command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true);

        let login = self.logins.acquire().await;
        let mut client = command.spawn()?;
        let (output, input) = client.stdout.take().zip(client.stdin.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        let mut output = BufReader::new(output);
        read_line(&mut output).await.map_err(|_| io::Error::other(format!("{} does not answer", FIRST.name)))?;
        drop(login);

        match read_line(&mut output).await?.as_str() {
            "connected" => Ok(Connection { stream: Box::new(tokio::io::join(output, input)), carrier: Some(client) }),
            refusal => Err(io::Error::other(refusal.rsplit(": ").next().unwrap_or(refusal))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_kubelets_and_the_metrics_api_are_called_on_the_host() {
        let ports = PortSet { api: 1, metrics: 2, kubelets: [3, 4], shells: [5, 6] };
        for port in 0..8 {
            let request = format!("CONNECT 127.0.0.1:{port} HTTP/1.1");
            let from_node = Route::FromNode { host: "127.0.0.1", port };
            let expected = if (2..=4).contains(&port) { Route::OnHost(port) } else { from_node };
            assert_eq!(Route::of(&request, ports), Some(expected));
        }
        for host in ["localhost", "127.0.0.2", "10.96.0.7", "hook.default.svc"] {
            let request = format!("CONNECT {host}:3 HTTP/1.1");
            assert_eq!(Route::of(&request, ports), Some(Route::FromNode { host, port: 3 }));
        }
        for request in
            ["", "GET / HTTP/1.1", "CONNECT :3", "CONNECT a", "CONNECT a:65536", "CONNECT a;b:3", "CONNECT [::1]:3"]
        {
            assert_eq!(Route::of(request, ports), None, "{request}");
        }
    }
}
