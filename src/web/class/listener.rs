//! Sorts the connections to the class's port by how they begin: plain HTTP, TLS for the class, or TLS for its cluster.
//!
//! The last kind is passed on untouched. So the API server itself checks the learner's token, and exec, port-forward
//! and any other client work, with nothing running on the learner's side.

use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustls::ServerConfig;
use rustls::server::{Accepted, Acceptor};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_rustls::server::StartHandshake;

use crate::class::limits::MOST_CONNECTIONS;
use crate::cluster::Endpoint;

const TLS_HANDSHAKE: u8 = 0x16;
const GREETING_LIMIT: Duration = Duration::from_secs(10);
/// For a request's head, and so also for a connection that stands idle.
const HEAD_LIMIT: Duration = Duration::from_secs(30);
const LARGEST_HEAD: usize = 16 << 10;
const NEEDS_TLS: &[u8] = b"HTTP/1.1 400 Bad Request\r\nconnection: close\r\n\r\nThis class is served over https.\n";

/// Where a request came from.
#[derive(Debug, Clone, Copy)]
pub struct Peer(pub IpAddr);

pub struct ClassListener {
    pub tls: Option<Arc<ServerConfig>>,
    pub cluster: Option<Endpoint>,
    pub routes: Router,
}

/// The usual allowance of 1,024 or 256 open files would stop a class at a few hundred learners.
pub fn allow_many_connections() {
    let limit = getrlimit(Resource::Nofile);
    let wanted = MOST_CONNECTIONS as u64 + 2000;
    if limit.current.is_some_and(|current| current < wanted) {
        let _ =
            setrlimit(Resource::Nofile, Rlimit { current: Some(limit.maximum.unwrap_or(wanted).min(wanted)), ..limit });
    }
}

/// The client's hello, and the bytes that it came in.
async fn read_hello(stream: &mut TcpStream) -> io::Result<(Accepted, Vec<u8>)> {
    let mut acceptor = Acceptor::default();
    let mut bytes = Vec::new();
    while bytes.len() < LARGEST_HEAD {
        let before = bytes.len();
        if stream.read_buf(&mut bytes).await? == 0 {
            break;
        }
        let mut fresh = &bytes[before..];
        while acceptor.read_tls(&mut fresh)? > 0 && !fresh.is_empty() {}
        if let Some(hello) = acceptor.accept().map_err(|(error, _)| io::Error::other(error))? {
            return Ok((hello, bytes));
        }
    }
    Err(io::ErrorKind::InvalidData.into())
}

impl ClassListener {
    pub async fn run(self, mut listener: TcpListener) {
        let class_listener = Arc::new(self);
        let places = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        while let Ok(place) = places.clone().acquire_owned().await {
            let ((stream, from), class_listener) =
                (axum::serve::Listener::accept(&mut listener).await, class_listener.clone());
            tokio::spawn(async move {
                // A connection that fails concerns only whoever made it.
                let _ = class_listener.admit(stream, Peer(from.ip().to_canonical())).await;
                drop(place);
            });
        }
    }

    async fn admit(&self, mut stream: TcpStream, peer: Peer) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut first = [0];
        timeout(GREETING_LIMIT, stream.peek(&mut first)).await??;
        if first != [TLS_HANDSHAKE] {
            // The instructor's own browser may do without TLS, and so without a warning about the certificate.
            return if peer.0.is_loopback() { self.serve(stream, peer).await } else { turn_away(stream).await };
        }
        let (hello, bytes) = timeout(GREETING_LIMIT, read_hello(&mut stream)).await??;
        let cluster = self.cluster.as_ref().filter(|cluster| hello.client_hello().server_name() == Some(&cluster.name));
        if let Some(cluster) = cluster {
            let mut server = timeout(GREETING_LIMIT, TcpStream::connect(&cluster.address)).await??;
            server.set_nodelay(true)?;
            server.write_all(&bytes).await?;
            return tokio::io::copy_bidirectional(&mut stream, &mut server).await.map(drop);
        }
        let config = self.tls.clone().ok_or(io::ErrorKind::Unsupported)?;
        self.serve(timeout(GREETING_LIMIT, StartHandshake::from_parts(hello, stream).into_stream(config)).await??, peer)
            .await
    }

    async fn serve(&self, stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static, peer: Peer) -> io::Result<()> {
        let routes = TowerToHyperService::new(self.routes.clone());
        let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
            request.extensions_mut().insert(peer);
            routes.call(request)
        });
        let mut http = hyper::server::conn::http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(HEAD_LIMIT).max_buf_size(LARGEST_HEAD);
        http.serve_connection(TokioIo::new(stream), service).with_upgrades().await.map_err(io::Error::other)
    }
}

async fn turn_away(mut stream: TcpStream) -> io::Result<()> {
    // Closing with the request unread would reset the connection, and the answer would be lost.
    let _request = stream.read(&mut [0; 2048]).await?;
    stream.write_all(NEEDS_TLS).await
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn plain_answer_for(peer: [u8; 4]) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        client.write_all(b"GET / HTTP/1.0\r\n\r\n").await.unwrap();
        let class_listener =
            ClassListener { tls: None, cluster: None, routes: Router::new().fallback(async || "welcome") };
        class_listener.admit(listener.accept().await.unwrap().0, Peer(peer.into())).await.unwrap();
        let mut answer = String::new();
        client.read_to_string(&mut answer).await.unwrap();
        answer
    }

    #[tokio::test]
    async fn plain_http_is_served_to_this_machine_only() {
        assert!(plain_answer_for([127, 0, 0, 1]).await.ends_with("welcome"));
        assert!(plain_answer_for([192, 168, 1, 7]).await.ends_with("over https.\n"));
    }
}
